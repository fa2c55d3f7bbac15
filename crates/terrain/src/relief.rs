//! The height of the ground: the continents, with hills and gullies added a level at a time.
//!
//! Gullies run down the slope of all that is coarser, so they branch like those that water cuts.
//! An octave of them is |sine| − |cosine| of a wave: sharp in both its ridges and its beds, and
//! zero on average, so that leaving it out does not move the ground. The wave itself is refined
//! for a few levels before it joins the sum, which keeps the creases sharp.

use glam::Vec4;

use crate::continents::{self, Continents};
use crate::field::{Field, Window, ramp, sqrt};
use crate::noise::{OCTAVE_BOUND, Stream, add_octave, gullies};

/// The ground is always between these heights.
pub(crate) const LOWEST: f32 = -900.0;
pub(crate) const HIGHEST: f32 = 4950.0;

/// Octaves of gullies whose creases are still sharp.
const SHARP_OCTAVES: usize = 3;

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
    octave(0.10, 0.10, 0.00, 1.00),
    octave(0.12, 0.12, 0.10, 1.00),
    octave(0.15, 0.12, 0.14, 1.01),
    octave(0.20, 0.10, 0.18, 1.02),
    octave(0.26, 0.10, 0.22, 1.04),
    octave(0.32, 0.10, 0.26, 1.07),
    octave(0.34, 0.15, 0.30, 1.12),
    octave(0.30, 0.25, 0.35, 1.20),
    octave(0.22, 0.45, 0.42, 1.35),
    octave(0.14, 0.75, 0.50, 1.60),
];

/// The ground over one window.
pub(crate) struct Relief {
    /// In blocks above the sea.
    pub(crate) height: Field,
    /// The slope that full detail is expected to have. Meaningless in the outermost cells.
    pub(crate) steepness: Field,
    slopes: [Field; 2],
    ruggedness: Field,
    /// The elevation is this plus the gullies of `waves`, coarsest first.
    smooth: Field,
    waves: Vec<[Field; 2]>,
}

impl Relief {
    pub(crate) fn sample(seed: u64, window: Window) -> Self {
        if window.level < continents::LEVEL {
            return Self::sample(seed, window.parent()).refined(seed, window);
        }
        let Continents { elevation, ruggedness } = Continents::sample(seed, window);
        let height = Field::zip([&elevation], |[elevation]| height_at(elevation));
        let steepness = Field::zip([&ruggedness], |[ruggedness]| 0.05 + 0.75 * ruggedness);
        let slopes = height.slopes();
        Self { height, steepness, slopes, ruggedness, smooth: elevation, waves: Vec::new() }
    }

    fn refined(mut self, seed: u64, window: Window) -> Self {
        let (octave, cell) = (&OCTAVES[usize::from(window.level)], window.cell_blocks());
        if self.waves.len() == SHARP_OCTAVES {
            add_gullies(&mut self.smooth, &self.waves.remove(0));
        }
        let [mut smooth, ruggedness, inherited] =
            [&self.smooth, &self.ruggedness, &self.steepness].map(|field| field.refined(window));
        add_octave(&mut smooth, Stream::Hills.seed(seed, window.level), |at| {
            (octave.hills + octave.crags * ruggedness.vectors[at]) * cell
        });
        let mut waves = self.waves;
        waves.iter_mut().flatten().for_each(|part| *part = part.refined(window));
        if octave.gullies > 0.0 {
            let slopes = self.slopes.each_ref().map(|slope| slope.refined(window));
            waves.push(gullies(Stream::Gullies.seed(seed, window.level), &slopes, |at, slope| {
                ramp(slope + 0.12 * ruggedness.vectors[at], 0.0, 0.45) * (octave.gullies * cell)
            }));
        }
        let mut height = smooth.clone();
        waves.iter().for_each(|wave| add_gullies(&mut height, wave));
        height.vectors.iter_mut().for_each(|elevation| *elevation = height_at(*elevation));
        let slopes = height.slopes();
        // Fine levels have little say, so that rock and snow lie in patches and not in specks.
        let say = if window.level < 2 { 0.2 } else { 0.5 };
        let steepness = Field::zip([&inherited, &slopes[0], &slopes[1]], |[inherited, x, z]| {
            inherited + (sqrt(x * x + z * z) * octave.steepening - inherited) * say
        });
        Self { height, steepness, slopes, ruggedness, smooth, waves }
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

fn add_gullies(elevation: &mut Field, [cos, sin]: &[Field; 2]) {
    for ((sum, cos), sin) in elevation.vectors.iter_mut().zip(&cos.vectors).zip(&sin.vectors) {
        *sum += sin.abs() - cos.abs();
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
