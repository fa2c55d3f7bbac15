//! What the ground is covered with, by height, steepness and climate.

use glam::{BVec4A, Vec4};

use crate::blocks::Block;
use crate::field::ramp;
use crate::noise::{Fractal, Stream};
use crate::relief::Relief;

const MOISTURE: Fractal = Fractal {
    stream: Stream::Moisture,
    top_level: 15,
    amplitudes: &[0.6, 0.5, 0.36, 0.27, 0.2, 0.17, 0.14, 0.12, 0.1, 0.08, 0.06, 0.05, 0.04],
};
/// Forests and clearings. It also frays the edges of the other covers.
const WOODS: Fractal = Fractal {
    stream: Stream::Woods,
    top_level: 12,
    amplitudes: &[0.22, 0.25, 0.3, 0.36, 0.42, 0.4, 0.4, 0.36, 0.26, 0.15, 0.07],
};

/// No tree stands on higher ground.
pub(crate) const TREE_LIMIT: f32 = 1700.0;

/// The top block of each cell of the relief's window. Forests are given as their floor.
pub(crate) fn cover(seed: u64, relief: &Relief) -> Vec<Block> {
    let window = relief.height.window;
    let [moisture, woods] = [MOISTURE, WOODS].map(|noise| noise.sample(seed, window));
    let ground =
        relief.height.vectors.iter().zip(&relief.steepness.vectors).zip(&relief.ribs.vectors);
    let climate = moisture.vectors.iter().zip(&woods.vectors);
    let mut blocks = Vec::with_capacity(window.side * window.side);
    for (((&height, &steepness), &ribs), (&moisture, &woods)) in ground.zip(climate) {
        let numbers = choose(height, steepness, ribs, moisture, woods).to_array();
        blocks.extend(numbers.iter().map(|number| Block::ALL[number.to_bits() as usize]));
    }
    blocks
}

/// Four cells' blocks, as the bits of each lane. Each rule covers those before it.
#[inline]
fn choose(height: Vec4, steepness: Vec4, ribs: Vec4, moisture: Vec4, woods: Vec4) -> Vec4 {
    let above = |value: Vec4, limit: f32| value.cmpgt(Vec4::splat(limit));
    let below = |value: Vec4, limit: f32| value.cmplt(Vec4::splat(limit));
    let number = |block: Block| Vec4::splat(f32::from_bits(block as u32));
    let mut blocks = number(Block::Steppe);
    let mut lay = |block: Block, place: BVec4A| {
        blocks = Vec4::select(place, number(block), blocks);
    };
    // The height at which the climate would be the same on ordinary ground.
    let altitude = height + 260.0 * moisture - 220.0 * woods;
    let damp = moisture + 0.25 * woods + 0.22 * ramp(steepness, 0.0, 0.4) - 0.5 * ribs;
    lay(Block::Prairie, above(damp, -0.42));
    lay(Block::Pasture, above(damp, -0.18));
    lay(Block::Meadow, above(damp, 0.1));
    lay(Block::Fen, above(damp, 0.38));
    lay(Block::Heath, above(altitude + 400.0 * steepness, 1350.0));

    let vigour = woods + 0.6 * damp.min(Vec4::splat(0.2)) - 1.3 * ramp(altitude, 800.0, 1450.0);
    let forest = above(vigour, 0.05) & above(height, 4.0) & below(height, TREE_LIMIT);
    lay(Block::OakFloor, forest);
    lay(Block::PineFloor, forest & above(altitude + 500.0 * moisture, 520.0));

    let bareness = steepness + 1.1 * ramp(altitude, 550.0, 1950.0);
    // Pale ribs and dark beds show the shape of a cliff whose faces are all lit alike.
    let (rock, paleness) = (above(bareness, 1.22), ribs + 0.12 * woods);
    lay(Block::Shale, rock);
    lay(Block::Crag, rock & above(paleness, -0.2));
    lay(Block::Stone, rock & above(paleness, 0.0));
    lay(Block::Granite, rock & above(paleness, 0.2));
    lay(Block::Scree, rock & below(steepness, 0.62));
    // Snow holds on steeper ground the higher it lies.
    let hold = 1.22 * Vec4::sqrt(ramp(altitude, 1100.0, 2200.0));
    let snow = above(altitude, 1350.0) & hold.cmpgt(steepness);
    lay(Block::Firn, snow);
    lay(Block::Snow, snow & above(ribs, -0.12));

    lay(Block::Sand, below(height + 2.5 * woods, 2.2) | below(height, 0.0));
    lay(Block::Silt, below(height, -14.0));
    blocks
}
