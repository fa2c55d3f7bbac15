//! Bounded scenes that stress a mesher: 248 × 62 × 248 blocks from the origin.
//!
//! That is 4 × 4 chunks of the 62³ that other meshers use, so they can be given the same cells.

use farfield_profile::zone;
use farfield_storage::{
    BlockBox, BlockPos, Downsample, MaterialId, MaterialTable, MemoryWorld, WorldBuilder,
};

use crate::blocks::{self, Block};
use crate::hash::hash;

const BOUNDS: BlockBox = BlockBox::new(BlockPos::new(0, 0, 0), BlockPos::new(248, 62, 248));

fn volume(
    materials: MaterialTable,
    rule: Downsample,
    block: impl Fn([i64; 3]) -> Option<Block>,
) -> MemoryWorld {
    let filling = zone!("fill volume");
    let mut builder = WorldBuilder::default();
    builder.fill(BOUNDS, |at| block(at.0.to_array()).map_or(MaterialId::AIR, Block::id));
    drop(filling);
    builder.rule = rule;
    builder.finish(materials)
}

/// Rolling hills of sine waves, grass over dirt over stone: the mesher benchmark's `terrain`.
pub fn hills() -> MemoryWorld {
    let side = BOUNDS.size().x;
    let height = |n: i64| {
        let (x, z) = ((n % side) as f64, (n / side) as f64);
        30.999
            + 12.0 * (x / 29.0).sin() * (z / 37.0).cos()
            + 6.0 * (x / 11.0 + z / 17.0).sin()
            + 2.0 * (x / 4.3).sin() * (z / 5.1).sin()
    };
    let tops: Vec<_> = (0..side * side).map(|n| height(n).ceil() as i64).collect();
    volume(blocks::table(), Downsample::default(), |[x, y, z]| {
        match tops[(z * side + x) as usize] - y {
            ..=0 => None,
            1 => Some(Block::Grass),
            2..=4 => Some(Block::Dirt),
            _ => Some(Block::Stone),
        }
    })
}

/// A sponge of stone, in which 4% of the 2³ blocks are ore.
pub(crate) fn caves(materials: MaterialTable, rule: Downsample) -> MemoryWorld {
    let wave = |wave: fn(f64) -> f64, period: f64| -> Vec<f64> {
        (0..BOUNDS.size().x).map(|c| wave(c as f64 / period)).collect()
    };
    let sines = [9.0, 8.0, 10.0].map(|period| wave(f64::sin, period));
    let cosines = [6.0, 7.0, 11.0].map(|period| wave(f64::cos, period));
    volume(materials, rule, |at| {
        let term = |a: usize, b: usize| sines[a][at[a] as usize] * cosines[b][at[b] as usize];
        let ore = Block::ORES.get((hash(0, at.map(|c| c / 2)) % 100) as usize);
        (term(0, 1) + term(1, 2) + term(2, 0) < 0.5).then(|| *ore.unwrap_or(&Block::Stone))
    })
}

/// Sixteen balls of radius 30.
pub(crate) fn sphere(materials: MaterialTable, rule: Downsample) -> MemoryWorld {
    volume(materials, rule, |at| {
        let square: f64 = at.iter().map(|c| (c % 62) as f64 - 30.5).map(|c| c * c).sum();
        (square < 900.0).then_some(Block::Stone)
    })
}

/// Half of the blocks, each one of four materials.
pub(crate) fn random(materials: MaterialTable, rule: Downsample, seed: u64) -> MemoryWorld {
    let choices = [Block::Stone, Block::Dirt, Block::Grass, Block::Sand];
    volume(materials, rule, |at| choices.get((hash(seed, at) % 8) as usize).copied())
}

/// Every other block: the most faces that a volume can have.
pub(crate) fn checker(materials: MaterialTable, rule: Downsample) -> MemoryWorld {
    volume(materials, rule, |[x, y, z]| ((x + y + z) % 2 == 0).then_some(Block::Stone))
}
