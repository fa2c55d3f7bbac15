//! The height of the ground: the continents, with hills and gullies added a level at a time.
//!
//! Gullies run down the slope of all that is coarser, so they branch like those that water cuts.
//! An octave of them is |sine| − |cosine| of a wave: sharp in both its ridges and its beds, and
//! zero on average, so that leaving it out does not move the ground. The wave itself is refined
//! for a few levels before it joins the sum, which keeps the creases sharp.

use glam::Vec4;

use crate::continents::{self, Continents};
use crate::field::{Field, Window, ramp};
use crate::noise::{OCTAVE_BOUND, Stream, add_octave, gullies};
use crate::recent::Recent;

/// The ground is always between these heights.
pub(crate) const LOWEST: f32 = -900.0;
pub(crate) const HIGHEST: f32 = 4950.0;

/// Octaves of gullies whose creases are still sharp.
const SHARP_OCTAVES: usize = 4;

/// Ribs count as steeper than they are and beds as gentler, so snow and trees gather in gullies.
const RIB_STEEPNESS: f32 = 0.9;

/// What one level adds. Amplitudes are in its cells.
struct Octave {
    /// Rounded noise on plains, and what is added to that in a range.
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

/// By level.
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
    /// In blocks above the sea.
    pub(crate) height: Field,
    /// The slope that full detail is expected to have. Meaningless in the outermost cells.
    pub(crate) steepness: Field,
    /// Positive on ribs and negative in the beds of gullies, about ±0.3 in a range.
    pub(crate) ribs: Field,
    slopes: [Field; 2],
    ruggedness: Field,
    /// The elevation is this plus the gullies of `waves`, coarsest first.
    smooth: Field,
    waves: Vec<[Field; 2]>,
}

impl Relief {
    pub(crate) fn sample(seed: u64, window: Window) -> Self {
        thread_local!(static ANCESTORS: Recent<Relief, 32> = const { Recent::new() });
        let parent = window.parent();
        let coarser = || Self::sample(seed, parent);
        if window.level >= continents::LEVEL {
            Self::uneroded(seed, window)
        } else if parent.is_shared() {
            ANCESTORS.with(|known| known.get(seed, parent, coarser)).refined(seed, window)
        } else {
            coarser().refined(seed, window)
        }
    }

    fn uneroded(seed: u64, window: Window) -> Self {
        let Continents { elevation, ruggedness } = Continents::sample(seed, window);
        let height = Field::zip([&elevation], |[elevation]| height_at(elevation));
        let steepness = Field::zip([&ruggedness], |[ruggedness]| 0.04 + 0.88 * ruggedness);
        let slopes = height.slopes();
        let ribs = Field::zero(window);
        Self { height, steepness, ribs, slopes, ruggedness, smooth: elevation, waves: Vec::new() }
    }

    fn refined(&self, seed: u64, window: Window) -> Self {
        let (octave, cell) = (&OCTAVES[usize::from(window.level)], window.cell_blocks());
        let (blunt, sharp) = self.waves.split_at(usize::from(self.waves.len() == SHARP_OCTAVES));
        let mut smooth = self.smooth.clone();
        blunt.iter().for_each(|wave| add_gullies(&mut smooth, wave, 1.0));
        let (mut smooth, mut ruggedness) =
            (smooth.refined(window), self.ruggedness.refined(window));
        let inherited = self.steepness.refined(window);
        add_octave(&mut smooth, Stream::Hills.seed(seed, window.level), |at| {
            (octave.hills + octave.crags * ruggedness.vectors[at]) * cell
        });
        let refined = |[a, b]: &[Field; 2]| [a.refined(window), b.refined(window)];
        let mut waves = Vec::with_capacity(SHARP_OCTAVES);
        waves.extend(sharp.iter().map(refined));
        if octave.gullies > 0.0 {
            let slopes = refined(&self.slopes);
            waves.push(gullies(Stream::Gullies.seed(seed, window.level), &slopes, |at, slope| {
                ramp(
                    slope * octave.steepening
                        + 0.5 * ruggedness.vectors[at] * ruggedness.vectors[at],
                    0.0,
                    0.65,
                ) * (octave.gullies * cell)
            }));
        }
        let mut height = smooth.clone();
        waves.iter().for_each(|wave| add_gullies(&mut height, wave, 1.0));
        height.vectors.iter_mut().for_each(|elevation| *elevation = height_at(*elevation));
        // Valley floors are smoother than the range around them.
        for (rugged, height) in ruggedness.vectors.iter_mut().zip(&height.vectors) {
            *rugged = rugged.min(0.1 + ramp(*height, 0.0, 1300.0));
        }
        let slopes = height.slopes();
        // Fine levels have little say, so that rock and snow lie in patches and not in specks.
        let say = if window.level < 2 { 0.15 } else { 0.35 };
        let mut steepness =
            Field::zip([&inherited, &slopes[0], &slopes[1]], |[inherited, x, z]| {
                inherited + (Vec4::sqrt(x * x + z * z) * octave.steepening - inherited) * say
            });
        let mut ribs = self.ribs.refined(window);
        if octave.gullies > 0.0
            && let Some(newest) = waves.last()
        {
            add_gullies(&mut steepness, newest, RIB_STEEPNESS / cell);
            if window.level >= 2 {
                ribs.vectors.iter_mut().for_each(|coarser| *coarser *= 0.82);
                add_gullies(&mut ribs, newest, 1.0 / cell);
            }
        }
        Self { height, steepness, ribs, slopes, ruggedness, smooth, waves }
    }

    /// Widens a range of this level's heights to hold the heights that every finer level has
    /// among the same cells, the outermost ones aside.
    pub(crate) fn bound_finer(&self, [low, high]: [f32; 2]) -> [f32; 2] {
        let level = usize::from(self.height.window.level);
        let Some(finer) = OCTAVES.get(..level) else { return [LOWEST, HIGHEST] };
        let rugged =
            self.ruggedness.vectors.iter().fold(Vec4::ZERO, |most, v| most.max(*v)).max_element();
        let reach = |(level, octave): (usize, &Octave)| {
            (OCTAVE_BOUND * (octave.hills + octave.crags * rugged) + octave.gullies)
                * (1 << level) as f32
        };
        // Rounding errors are far below the tenth of a block.
        let added = finer.iter().enumerate().map(reach).sum::<f32>() + 0.1;
        // A crease between samples stands out from their average by at most half a step.
        let [ridges, beds] = [0, 1].map(|part| {
            self.waves.iter().map(|wave| 0.5 * wave[part].largest_steps()).sum::<f32>()
        });
        // `height_at` never stretches, so a bound on elevations holds for heights too.
        [(low - added - beds).max(LOWEST), (high + added + ridges).min(HIGHEST)]
    }
}

fn add_gullies(field: &mut Field, [cos, sin]: &[Field; 2], scale: f32) {
    for ((sum, cos), sin) in field.vectors.iter_mut().zip(&cos.vectors).zip(&sin.vectors) {
        *sum += (sin.abs() - cos.abs()) * scale;
    }
}

/// Flattens shores and valley floors, and eases the extremes into their limits.
/// It rises everywhere, and nowhere faster than its argument.
#[inline]
fn height_at(elevation: Vec4) -> Vec4 {
    const SHORE_BLOCKS: f32 = 160.0;
    const EASED_BLOCKS: f32 = 850.0;
    let size = elevation.abs();
    let height = elevation * (size + 0.3 * SHORE_BLOCKS) / (size + SHORE_BLOCKS);
    let plain =
        height.clamp(Vec4::splat(LOWEST + EASED_BLOCKS), Vec4::splat(HIGHEST - EASED_BLOCKS));
    let excess = height - plain;
    plain + excess * EASED_BLOCKS / (excess.abs() + EASED_BLOCKS)
}

#[cfg(test)]
mod tests {
    use glam::I64Vec2;

    use super::*;

    fn range(relief: &Relief) -> [f32; 2] {
        let heights = relief.height.values().iter();
        heights
            .fold([f32::MAX, f32::MIN], |[low, high], &height| [low.min(height), high.max(height)])
    }

    /// A node's 32 cells hide a loose bound, so this takes the smallest windows.
    #[test]
    fn bounds_hold_three_levels_down() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..4000 {
            let (seed, level) = (rng.u64(..), rng.u8(3..=continents::LEVEL));
            let coarse = Relief::sample(seed, Window::around(level, I64Vec2::ZERO, 4));
            let fine = Relief::sample(seed, Window::around(level - 3, I64Vec2::splat(8), 16));
            let ([low, high], [lowest, highest]) =
                (coarse.bound_finer(range(&coarse)), range(&fine));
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
                    .map(|field| field.values()[window.index(cell)].to_bits())
            });
            assert_eq!(small, large, "level {level}");
        }
    }
}
