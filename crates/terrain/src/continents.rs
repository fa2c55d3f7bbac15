//! The broad shape of the world: oceans, plains, and mountain ranges.

use crate::field::{Field, cellwise};
use crate::floats::{min, ramp, smooth_ramp};
use crate::noise::{Fractal, Stream};
use crate::window::Window;

/// The finest level at which continents are computed. Finer levels refine this one.
pub(crate) const LEVEL: u8 = 12;

/// Noise that is positive on land.
const CONTINENTS: Fractal = Fractal {
    stream: Stream::Continents,
    top_level: 20,
    amplitudes: &[0.04, 0.06, 0.1, 0.3, 0.9, 0.7, 0.42, 0.27, 0.17],
};
/// Noise whose zero lines mountain ranges follow.
const BELTS: Fractal =
    Fractal { stream: Stream::Belts, top_level: 15, amplitudes: &[1.0, 0.5, 0.22, 0.12] };
/// Noise that sets the height of the ranges.
const UPLIFT: Fractal =
    Fractal { stream: Stream::Uplift, top_level: 15, amplitudes: &[0.8, 0.6, 0.35, 0.3] };

/// The ground before erosion.
pub(crate) struct Continents {
    pub(crate) elevation: Field,
    /// From 0 on plains to 1 in the heart of a range.
    pub(crate) ruggedness: Field,
}

impl Continents {
    pub(crate) fn sample(seed: u64, window: Window) -> Self {
        let [land, belts, uplift] =
            [CONTINENTS, BELTS, UPLIFT].map(|noise| noise.sample(seed, window));
        let ranges = cellwise!(|land, belts, uplift| {
            // At levels too coarse to sample the belts, use their average.
            let nearness =
                if window.level <= BELTS.top_level { ramp(belts.abs(), 0.46, 0.0) } else { 0.55 };
            nearness * nearness * smooth_ramp(uplift, -0.55, 0.2) * smooth_ramp(land, -0.16, 0.1)
        });
        let elevation = cellwise!(|land, ranges| {
            let ocean = 3000.0 * min(land, 0.0) * ramp(land, 0.1, -0.5);
            let inland = 420.0 * ramp(land, 0.0, 1.0);
            ocean + inland + ranges * (2000.0 + 600.0 * ranges)
        });
        let ruggedness = cellwise!(|ranges| {
            let share = ramp(ranges, 0.0, 0.75);
            share * (2.0 - share)
        });
        Self { elevation, ruggedness }
    }
}
