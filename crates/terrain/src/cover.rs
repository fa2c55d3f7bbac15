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
    amplitudes: &[0.3, 0.35, 0.4, 0.4, 0.4, 0.38, 0.34, 0.26, 0.18, 0.12, 0.07],
};

/// No tree stands on higher ground.
pub(crate) const TREE_LIMIT: f32 = 1900.0;

/// The top block of each cell of the relief's window. Forests are given as their floor.
pub(crate) fn cover(seed: u64, relief: &Relief) -> Vec<Block> {
    let window = relief.height.window;
    let [moisture, woods] = [MOISTURE, WOODS].map(|noise| noise.sample(seed, window));
    let ground = relief.height.vectors.iter().zip(&relief.steepness.vectors);
    let climate = moisture.vectors.iter().zip(&woods.vectors);
    let blocks = ground.zip(climate).map(|((&height, &steepness), (&moisture, &woods))| {
        choose(height, steepness, moisture, woods).to_array().map(|n| Block::ALL[n as usize])
    });
    blocks.collect::<Vec<_>>().into_flattened()
}

/// The numbers of four cells' blocks. Each rule covers those before it.
#[inline]
fn choose(height: Vec4, steepness: Vec4, moisture: Vec4, woods: Vec4) -> Vec4 {
    let above = |value: Vec4, limit: f32| value.cmpgt(Vec4::splat(limit));
    let below = |value: Vec4, limit: f32| value.cmplt(Vec4::splat(limit));
    let mut blocks = Vec4::splat(f32::from(Block::Steppe as u8));
    let mut lay = |block: Block, place: BVec4A| {
        blocks = Vec4::select(place, Vec4::splat(f32::from(block as u8)), blocks);
    };
    // The height at which the climate would be the same on ordinary ground.
    let altitude = height + 260.0 * moisture - 220.0 * woods;
    let damp = moisture + 0.25 * woods + 0.3 * ramp(steepness, 0.0, 0.4);
    lay(Block::Prairie, above(damp, -0.42));
    lay(Block::Pasture, above(damp, -0.18));
    lay(Block::Meadow, above(damp, 0.1));
    lay(Block::Heath, above(altitude + 400.0 * steepness, 1500.0));

    let vigour = woods + 0.75 * damp - 1.3 * ramp(altitude, 850.0, 1650.0);
    let forest = above(vigour, 0.1) & above(height, 4.0) & below(height, TREE_LIMIT);
    lay(Block::OakFloor, forest);
    lay(Block::PineFloor, forest & above(altitude + 500.0 * moisture, 520.0));

    let bareness = steepness + 0.9 * ramp(altitude, 700.0, 2300.0);
    lay(Block::Scree, above(bareness, 1.15));
    lay(Block::Stone, above(bareness, 1.1) & above(steepness, 0.66));
    lay(Block::Crag, above(steepness, 1.0));
    // Snow holds on steeper ground the higher it lies.
    lay(
        Block::Snow,
        above(altitude, 1750.0)
            & above(0.3 + 0.72 * ramp(altitude, 1600.0, 3200.0) - steepness, 0.0),
    );

    lay(Block::Sand, below(height + 2.5 * woods, 2.2) | below(height, 0.0));
    lay(Block::Silt, below(height, -14.0));
    blocks
}
