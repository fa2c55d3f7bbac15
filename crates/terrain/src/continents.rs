//! The broad shape of the world: oceans, plains, and mountain ranges with their main valleys.

use glam::Vec4;

use crate::field::{Field, Window, ramp, smooth_ramp};
use crate::noise::{Fractal, Stream};

/// The finest level at which the broad shape is worked out. Finer ones refine it.
pub(crate) const LEVEL: u8 = 10;

/// Land where it is positive.
const CONTINENTS: Fractal = Fractal {
    stream: Stream::Continents,
    top_level: 20,
    amplitudes: &[0.04, 0.06, 0.1, 0.2, 0.8, 0.75, 0.45, 0.26, 0.14, 0.07, 0.03],
};
/// Ranges follow the lines where it is zero.
const BELTS: Fractal =
    Fractal { stream: Stream::Belts, top_level: 15, amplitudes: &[1.0, 0.45, 0.22, 0.1] };
/// How high the ranges rise, if at all.
const UPLIFT: Fractal =
    Fractal { stream: Stream::Uplift, top_level: 15, amplitudes: &[0.8, 0.7, 0.3] };
/// Main valleys follow the lines where it is zero.
const VALLEYS: Fractal =
    Fractal { stream: Stream::Valleys, top_level: 12, amplitudes: &[1.0, 0.5, 0.15] };
/// Main ridges follow the lines where it is zero.
const CRESTS: Fractal =
    Fractal { stream: Stream::Crests, top_level: 12, amplitudes: &[0.7, 0.8, 0.3] };

/// The ground before erosion.
pub(crate) struct Continents {
    pub(crate) elevation: Field,
    /// From 0 on plains to 1 in the heart of a range.
    pub(crate) ruggedness: Field,
}

impl Continents {
    pub(crate) fn sample(seed: u64, window: Window) -> Self {
        let [land, belts, uplift, valleys, crests] =
            [CONTINENTS, BELTS, UPLIFT, VALLEYS, CRESTS].map(|noise| noise.sample(seed, window));
        // Where the belts are too fine to draw, their absence must not read as one endless range.
        let has_belts = f32::from(window.level <= BELTS.top_level);
        let ranges = Field::zip([&land, &belts, &uplift], |[land, belts, uplift]| {
            let core = smooth_ramp(belts.abs(), 0.24, -0.02) * has_belts;
            let foothills = smooth_ramp(belts.abs(), 0.55, 0.0);
            (0.8 * core + 0.2 * foothills)
                * smooth_ramp(uplift, -0.45, 0.25)
                * smooth_ramp(land, -0.2, 0.08)
        });
        let elevation =
            Field::zip([&land, &ranges, &valleys, &crests], |[land, ranges, valleys, crests]| {
                let plains = 520.0 * ramp(land, 0.0, 1.2)
                    + 3000.0 * land.min(Vec4::ZERO) * ramp(land, 0.08, -0.4);
                let rise = (valleys.abs() + 0.02) / (valleys.abs() + crests.abs() + 0.04);
                let rise = 0.55 * rise + 0.45 * ramp(valleys.abs(), 0.0, 0.45);
                plains + 30.0 + ranges * (4700.0 * rise - 350.0)
            });
        let ruggedness = Field::zip([&ranges, &elevation], |[ranges, elevation]| {
            ramp(ranges, 0.0, 0.6) * (0.3 + 0.7 * ramp(elevation, 0.0, 1600.0))
        });
        Self { elevation, ruggedness }
    }
}
