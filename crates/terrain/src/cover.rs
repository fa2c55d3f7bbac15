//! What the ground is covered with, by height, steepness and climate.

use crate::blocks::Block;
use crate::field::{Field, fill};
use crate::floats::{min, ramp};
use crate::noise::{Fractal, Stream};
use crate::relief::Relief;

const MOISTURE: Fractal = Fractal {
    stream: Stream::Moisture,
    top_level: 15,
    amplitudes: &[0.6, 0.5, 0.36, 0.27, 0.2, 0.17, 0.14, 0.12, 0.1, 0.08, 0.06, 0.05, 0.04],
};
/// Noise for forests and clearings. It also roughens the borders of the other covers.
pub(crate) const WOODS: Fractal = Fractal {
    stream: Stream::Woods,
    top_level: 12,
    amplitudes: &[0.22, 0.25, 0.3, 0.36, 0.42, 0.4, 0.4, 0.36, 0.26, 0.15, 0.07],
};

/// No tree stands on higher ground.
pub(crate) const TREE_LIMIT: f32 = 1700.0;
/// All lower ground is silt, whatever the climate.
pub(crate) const SILT_LIMIT: f32 = -14.0;

/// The noise that decides the cover, beside the relief.
pub(crate) struct Climate {
    pub(crate) moisture: Field,
    pub(crate) woods: Field,
}

impl Climate {
    /// The climate of a relief's window, unless all of it is silt.
    pub(crate) fn of(seed: u64, Relief { height, .. }: &Relief) -> Option<Self> {
        (height.values[0] >= SILT_LIMIT || height.range(0)[1] >= SILT_LIMIT).then(|| {
            let [moisture, woods] =
                [MOISTURE, WOODS].map(|noise| noise.sample(seed, height.window));
            Self { moisture, woods }
        })
    }
}

/// The top block of each cell of the relief's window. Forests are given as their floor.
pub(crate) fn cover(relief: &Relief, climate: Option<&Climate>) -> Vec<Block> {
    let Relief { height, steepness, ribs, .. } = relief;
    let mut blocks = vec![Block::Silt; height.values.len()];
    if let Some(Climate { moisture, woods }) = climate {
        fill!(blocks, |height, steepness, ribs, moisture, woods| {
            choose(height, steepness, ribs, moisture, woods)
        });
    }
    blocks
}

/// Chooses one cell's cover. Later rules override earlier ones. There are no branches, so that the
/// caller's loop vectorises.
#[inline(always)]
pub(crate) fn choose(height: f32, steepness: f32, ribs: f32, moisture: f32, woods: f32) -> Block {
    let mut top = Block::Steppe;
    let mut lay = |block, is_here| top = std::hint::select_unpredictable(is_here, block, top);
    // The effective altitude, adjusted for the local climate.
    let altitude = height + 260.0 * moisture - 220.0 * woods;
    let damp = moisture + 0.25 * woods + 0.22 * ramp(steepness, 0.0, 0.4) - 0.5 * ribs;
    lay(Block::Prairie, damp > -0.42);
    lay(Block::Pasture, damp > -0.18);
    lay(Block::Meadow, damp > 0.1);
    lay(Block::Fen, damp > 0.38);
    lay(Block::Heath, altitude + 400.0 * steepness > 1350.0);

    let vigour = woods + 0.6 * min(damp, 0.2) - 1.3 * ramp(altitude, 800.0, 1450.0);
    let forest = (vigour > 0.05) & (height > 4.0) & (height < TREE_LIMIT);
    lay(Block::OakFloor, forest);
    lay(Block::PineFloor, forest & (altitude + 500.0 * moisture > 520.0));

    let bareness = steepness + 1.1 * ramp(altitude, 550.0, 1950.0);
    // Pale ridges and dark gullies show the shape of a cliff whose faces all get the same light.
    let (rock, paleness) = (bareness > 1.22, ribs + 0.12 * woods);
    lay(Block::Shale, rock);
    lay(Block::Crag, rock & (paleness > -0.2));
    lay(Block::Stone, rock & (paleness > 0.0));
    lay(Block::Granite, rock & (paleness > 0.2));
    lay(Block::Scree, rock & (steepness < 0.62));
    // Snow holds on steeper ground the higher it lies.
    let hold = 1.22 * ramp(altitude, 1100.0, 2200.0).sqrt();
    let snow = (altitude > 1350.0) & (hold > steepness);
    lay(Block::Firn, snow);
    lay(Block::Snow, snow & (ribs > -0.12));

    lay(Block::Sand, (height + 2.5 * woods < 2.2) | (height < 0.0));
    lay(Block::Silt, height < SILT_LIMIT);
    top
}
