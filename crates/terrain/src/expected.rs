//! What finer levels are expected to make of a coarse cell's steepness and ribs.
//!
//! Both fields are running means that favour their latest octave. So a level's own gullies, which
//! dominate its values, count for little once finer octaves have been added.

use crate::floats::{max, ramp};

/// A linear model of the finer cells under one coarse cell.
#[derive(Clone, Copy)]
pub(crate) struct Expectation {
    /// The weights in their mean steepness: of the coarse cell's steepness and of its slope.
    steepness: [f32; 2],
    /// What mountains and what all ground well above the shore add to that mean.
    added: [f32; 2],
    /// What the same two add to the standard deviation of their steepness.
    spread: [f32; 2],
    /// The share of the coarse cell's ribs that is left.
    ribs: f32,
}

const fn fit(steepness: [f32; 2], added: [f32; 2], spread: [f32; 2], ribs: f32) -> Expectation {
    Expectation { steepness, added, spread, ribs }
}

/// Least-squares fits to the cells four levels finer, from level 0 on. The last serves all coarser levels.
const FITS: [Expectation; 13] = [
    fit([1.00, 0.00], [0.00, 0.00], [0.00, 0.00], 1.00),
    fit([0.80, 0.18], [0.00, 0.01], [0.01, 0.01], 0.99),
    fit([0.62, 0.34], [0.02, 0.02], [0.02, 0.02], 0.90),
    fit([0.41, 0.55], [0.02, 0.02], [0.03, 0.04], 0.71),
    fit([0.26, 0.68], [0.02, 0.06], [0.02, 0.08], 0.57),
    fit([0.22, 0.75], [0.04, 0.05], [0.05, 0.09], 0.46),
    fit([0.17, 0.78], [0.06, 0.07], [0.06, 0.12], 0.37),
    fit([0.18, 0.77], [0.09, 0.08], [0.08, 0.12], 0.36),
    fit([0.19, 0.77], [0.11, 0.10], [0.08, 0.14], 0.35),
    fit([0.20, 0.78], [0.17, 0.10], [0.14, 0.12], 0.33),
    fit([0.20, 0.78], [0.29, 0.08], [0.21, 0.10], 0.31),
    fit([0.21, 0.84], [0.40, 0.06], [0.25, 0.08], 0.28),
    fit([0.00, 1.20], [0.72, 0.02], [0.27, 0.07], 0.00),
];

/// The height from which ground counts as well above the shore.
const INLAND_BLOCKS: f32 = 300.0;

/// The fields of a relief at one cell.
pub(crate) struct CoarseCell {
    pub(crate) height: f32,
    pub(crate) slope: f32,
    pub(crate) steepness: f32,
    pub(crate) ribs: f32,
    pub(crate) ruggedness: f32,
}

/// The distribution of the finer cells under a coarse one.
pub(crate) struct FinerCells {
    pub(crate) steepness: f32,
    /// The standard deviation of their steepness.
    pub(crate) spread: f32,
    pub(crate) ribs: f32,
}

impl Expectation {
    pub(crate) fn at(level: u8) -> Self {
        FITS[usize::from(level).min(FITS.len() - 1)]
    }

    #[inline(always)]
    pub(crate) fn under(&self, cell: &CoarseCell) -> FinerCells {
        let (rugged, inland) = (max(cell.ruggedness, 0.0), ramp(cell.height, 0.0, INLAND_BLOCKS));
        FinerCells {
            steepness: self.steepness[0] * cell.steepness
                + self.steepness[1] * cell.slope
                + self.added[0] * rugged
                + self.added[1] * inland,
            spread: self.spread[0] * rugged + self.spread[1] * inland,
            ribs: self.ribs * cell.ribs,
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::I64Vec2;

    use super::*;
    use crate::relief::Relief;
    use crate::window::Window;

    /// The squared errors of a cell's own steepness and ribs, and of the expected ones, against the means of
    /// its cells four levels finer. There are none under the sea.
    fn squared_errors(seed: u64, level: u8, cell: I64Vec2) -> Option<[[f32; 2]; 2]> {
        let window = Window::around(level, cell - 1, 3);
        let (coarse, at) = (Relief::sample(seed, window), window.index(cell));
        let [x, z] = coarse.height.slopes().map(|slope| slope.values[at]);
        let [height, steepness, ribs, ruggedness] =
            [&coarse.height, &coarse.steepness, &coarse.ribs, &coarse.ruggedness]
                .map(|field| field.values[at]);
        (height > 0.0).then_some(())?;
        let own = CoarseCell { height, slope: x.hypot(z), steepness, ribs, ruggedness };
        let expected = Expectation::at(level).under(&own);

        let window = Window::around(level - 4, 16 * cell - 1, 18);
        let fine = Relief::sample(seed, window);
        let cells = || (0..256).map(|n| window.index(16 * cell + I64Vec2::new(n % 16, n / 16)));
        let means = [&fine.steepness, &fine.ribs]
            .map(|field| cells().map(|at| field.values[at]).sum::<f32>() / 256.0);
        let errors = |guess: [f32; 2]| [0, 1].map(|n| (guess[n] - means[n]).powi(2));
        Some([errors([steepness, ribs]), errors([expected.steepness, expected.ribs])])
    }

    #[test]
    fn the_fits_predict_finer_cells_better_than_a_cells_own_values_do() {
        let mut rng = fastrand::Rng::with_seed(1);
        for level in 4..=11 {
            let random = std::iter::repeat_with(|| {
                squared_errors(rng.u64(..), level, I64Vec2::new(rng.i64(0..9999), rng.i64(0..9999)))
            });
            let errors = Vec::from_iter(random.flatten().take(300));
            for field in 0..2 {
                let [own, expected] =
                    [0, 1].map(|n| errors.iter().map(|it| it[n][field]).sum::<f32>());
                assert!(
                    expected < 0.6 * own,
                    "level {level}, field {field}: {expected} against {own}"
                );
            }
        }
    }
}
