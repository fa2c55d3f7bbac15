//! The height of the ground: the continents, with hills and gullies added a level at a time.
//!
//! Gullies run down the slope of all that is coarser, so they branch like those that water cuts.

use crate::continents::{self, Continents};
use crate::field::{Field, cellwise, update};
use crate::floats::{lanes, max, min, ramp, strip};
use crate::gullies::{Gullies, rise};
use crate::noise::{OCTAVE_BOUND, Stream, add_octave, blend};
use crate::recent::RecentCache;
use crate::window::Window;

/// The ground is always between these heights.
pub(crate) const LOWEST: f32 = -900.0;
pub(crate) const HIGHEST: f32 = 4950.0;

/// Octaves of gullies whose creases are still sharp.
const SHARP_OCTAVES: usize = 4;

/// Ridges count as steeper than they are and gully beds as gentler, so snow and trees gather in
/// gullies.
const RIB_STEEPNESS: f32 = 0.9;

/// The detail that one level adds. Amplitudes are in cells of that level.
struct Octave {
    /// The amplitude of smooth noise on plains. `crags` is the extra amplitude in mountains.
    hills: f32,
    crags: f32,
    /// The depth of gullies on steep ground.
    gullies: f32,
    /// How much steeper the ground will be once all finer octaves are added.
    steepening: f32,
}

const fn octave(hills: f32, crags: f32, gullies: f32, steepening: f32) -> Octave {
    Octave { hills, crags, gullies, steepening }
}

/// The octave of each level, from level 0.
const OCTAVES: [Octave; continents::LEVEL as usize] = [
    octave(0.05, 0.05, 0.00, 1.00),
    octave(0.10, 0.08, 0.10, 1.00),
    octave(0.12, 0.12, 0.17, 1.01),
    octave(0.15, 0.10, 0.21, 1.03),
    octave(0.18, 0.08, 0.24, 1.06),
    octave(0.21, 0.06, 0.26, 1.10),
    octave(0.22, 0.05, 0.29, 1.16),
    octave(0.20, 0.05, 0.31, 1.25),
    octave(0.17, 0.10, 0.34, 1.40),
    octave(0.12, 0.18, 0.40, 1.65),
    octave(0.08, 0.30, 0.46, 2.10),
    octave(0.05, 0.50, 0.54, 3.00),
];

/// The ground over one window.
pub(crate) struct Relief {
    /// The height, in blocks above the sea.
    pub(crate) height: Field,
    /// The slope that full detail is expected to have. Meaningless in the outermost cells.
    pub(crate) steepness: Field,
    /// Positive on ridges and negative in the beds of gullies, about ±0.3 in mountains.
    pub(crate) ribs: Field,
    pub(crate) ruggedness: Field,
    /// How far gully beds and ridges may overshoot this level's samples at finer levels.
    creases: [f32; 2],
    /// Kept only by a relief that will be refined. Otherwise these buffers are freed at once, and
    /// reused while they are still in cache.
    parts: Option<Parts>,
}

struct Parts {
    slopes: [Field; 2],
    /// The elevation is this plus the gullies of `waves`, coarsest first.
    smooth: Field,
    waves: Vec<Gullies>,
}

impl Relief {
    pub(crate) fn sample(seed: u64, window: Window) -> Self {
        Self::new(seed, window, false)
    }

    fn new(seed: u64, window: Window, keeps_parts: bool) -> Self {
        thread_local!(static ANCESTORS: RecentCache<Relief, 64> = const { RecentCache::new() });
        let parent = window.parent();
        let coarser = || Self::new(seed, parent, true);
        if window.level >= continents::LEVEL {
            Self::uneroded(seed, window)
        } else if window.shares_parent() {
            let coarser = ANCESTORS.with(|known| known.get(seed, parent, coarser));
            coarser.upsampled(seed, window, keeps_parts)
        } else {
            coarser().upsampled(seed, window, keeps_parts)
        }
    }

    fn uneroded(seed: u64, window: Window) -> Self {
        let Continents { elevation, ruggedness } = Continents::sample(seed, window);
        let height = cellwise!(|elevation| height_at(elevation));
        let steepness = cellwise!(|ruggedness| 0.04 + 0.88 * ruggedness);
        let parts = Some(Parts { slopes: height.slopes(), smooth: elevation, waves: Vec::new() });
        Self { height, steepness, ribs: Field::zero(window), ruggedness, creases: [0.0; 2], parts }
    }

    fn upsampled(&self, seed: u64, window: Window, keeps_parts: bool) -> Self {
        let Octave { hills, crags, gullies, steepening } = OCTAVES[usize::from(window.level)];
        let (cell, coarse) = (window.cell_blocks(), self.parts.as_ref().expect("it is a parent"));
        let (blunt, sharp) =
            coarse.waves.split_at(usize::from(coarse.waves.len() == SHARP_OCTAVES));
        let mut height = match blunt {
            [Gullies { cos, sin }] => {
                let smooth = &coarse.smooth;
                cellwise!(|smooth, cos, sin| smooth + rise(cos, sin)).upsampled(window)
            }
            _ => coarse.smooth.upsampled(window),
        };
        let mut ruggedness = self.ruggedness.upsampled(window);
        let rugged = &*ruggedness.values;
        add_octave(&mut height, Stream::Hills.seed(seed, window.level), move |at| {
            let rugged = strip(rugged, at);
            lanes!(|n| (hills + crags * rugged[n]) * cell)
        });
        let smooth = keeps_parts.then(|| cellwise!(|height| height));

        let newest = (gullies > 0.0).then_some(()).into_iter().map(|()| {
            let seed = Stream::Gullies.seed(seed, window.level);
            let slopes = coarse.slopes.each_ref().map(|slope| slope.upsampled(window));
            Gullies::cut(seed, slopes, &ruggedness, steepening, gullies * cell)
        });
        let count = sharp.len() + newest.len();
        let (mut waves, mut creases) = (Vec::with_capacity(count), [0.0; 2]);
        for (n, wave) in sharp.iter().map(|wave| wave.upsampled(window)).chain(newest).enumerate() {
            let Gullies { cos, sin } = &wave;
            update!(|height, cos, sin| height + rise(cos, sin));
            if !keeps_parts && window.level > 0 {
                // A crease between samples stands out from their average by at most half a step.
                creases[0] += 0.5 * sin.largest_steps();
                creases[1] += 0.5 * cos.largest_steps();
            }
            if keeps_parts || n + 1 == count {
                waves.push(wave);
            }
        }
        update!(|height| height_at(height));
        // Valley floors are smoother than the range around them.
        update!(|ruggedness, height| min(ruggedness, 0.1 + ramp(height, 0.0, 1300.0)));

        let slopes = height.slopes();
        let ([x, z], mut steepness) = (&slopes, self.steepness.upsampled(window));
        let Gullies { cos, sin } = &waves[waves.len() - 1];
        // Fine levels get little weight, so that rock and snow lie in patches and not in specks.
        let weight = if window.level < 2 { 0.15 } else { 0.35 };
        let rib_steepness = if gullies > 0.0 { RIB_STEEPNESS / cell } else { 0.0 };
        update!(|steepness, x, z, cos, sin| {
            blend(steepness, (x * x + z * z).sqrt() * steepening, weight)
                + rise(cos, sin) * rib_steepness
        });
        let mut ribs = self.ribs.upsampled(window);
        if window.level >= 2 {
            let per_block = 1.0 / cell;
            update!(|ribs, cos, sin| ribs * 0.82 + rise(cos, sin) * per_block);
        }
        let parts = smooth.map(|smooth| Parts { slopes, smooth, waves });
        Self { height, steepness, ribs, ruggedness, creases, parts }
    }

    /// Widens a range of this level's heights so that it bounds every finer level's heights over
    /// the same cells, excluding the outermost ones.
    pub(crate) fn bound_finer(&self, [low, high]: [f32; 2]) -> [f32; 2] {
        let level = usize::from(self.height.window.level);
        let Some(finer) = OCTAVES.get(..level) else { return [LOWEST, HIGHEST] };
        let rugged = self.ruggedness.range(0)[1].max(0.0);
        let reach = |(level, octave): (usize, &Octave)| {
            (OCTAVE_BOUND * (octave.hills + octave.crags * rugged) + octave.gullies)
                * (1 << level) as f32
        };
        // The extra tenth of a block covers rounding errors.
        let added = finer.iter().enumerate().map(reach).sum::<f32>() + 0.1;
        let [beds, ridges] = self.creases;
        // `height_at` has a slope of at most 1, so a bound on elevations also bounds heights.
        [(low - added - beds).max(LOWEST), (high + added + ridges).min(HIGHEST)]
    }

    /// Estimates how far the finer octaves move the cell `at`. They are independent, so they add in
    /// quadrature.
    pub(crate) fn finer_blocks(&self, at: usize) -> f32 {
        let rugged = self.ruggedness.values[at].max(0.0);
        let finer = OCTAVES.iter().take(self.height.window.level.into()).zip(0..);
        let amplitude = |(octave, level): (&Octave, u32)| {
            (octave.hills + (octave.crags + octave.gullies) * rugged) * (1 << level) as f32
        };
        finer.map(amplitude).map(|blocks| blocks * blocks).sum::<f32>().sqrt()
    }
}

/// Maps elevation to height: flattens shores and valley floors, and eases the extremes into their
/// limits. It is monotonic, with a slope of at most 1.
#[inline(always)]
fn height_at(elevation: f32) -> f32 {
    const SHORE_BLOCKS: f32 = 160.0;
    const EASED_BLOCKS: f32 = 850.0;
    let size = elevation.abs();
    let height = elevation * (size + 0.3 * SHORE_BLOCKS) / (size + SHORE_BLOCKS);
    let plain = min(max(height, LOWEST + EASED_BLOCKS), HIGHEST - EASED_BLOCKS);
    let excess = height - plain;
    plain + excess * EASED_BLOCKS / (excess.abs() + EASED_BLOCKS)
}

#[cfg(test)]
mod tests {
    use glam::I64Vec2;

    use super::*;

    /// The heights in the square of `side` cells at a window's first corner.
    fn range(relief: &Relief, side: usize) -> [f32; 2] {
        let rows = relief.height.values.chunks(relief.height.window.side).take(side);
        rows.flat_map(|row| &row[..side])
            .fold([f32::MAX, f32::MIN], |[low, high], &height| [low.min(height), high.max(height)])
    }

    /// Uses the smallest windows, because a whole node's 32 cells would hide a wrong bound.
    #[test]
    fn bounds_hold_three_levels_down() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..4000 {
            let (seed, level) = (rng.u64(..), rng.u8(3..=continents::LEVEL));
            let coarse = Relief::sample(seed, Window::around(level, I64Vec2::ZERO, 4));
            let fine = Relief::sample(seed, Window::around(level - 3, I64Vec2::splat(8), 16));
            let ([low, high], [lowest, highest]) =
                (coarse.bound_finer(range(&coarse, 4)), range(&fine, 16));
            assert!(low <= lowest && highest <= high, "seed {seed}, level {level}");
        }
    }

    #[test]
    fn a_height_does_not_depend_on_its_window() {
        for level in 0..=20 {
            let cell = I64Vec2::new(-1_000_000_007, 999_999_937) >> level;
            let [small, large] = [1, 50].map(|radius| {
                let window = Window::around(level, cell - radius, 2 * radius as usize + 1);
                let relief = Relief::sample(9, window);
                [relief.height, relief.steepness]
                    .map(|field| field.values[window.index(cell)].to_bits())
            });
            assert_eq!(small, large, "level {level}");
        }
    }
}
