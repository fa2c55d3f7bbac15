//! Tunnels and veins of ore, which exist at full detail only.

use std::ops::Range;

use farfield_simd::vectorised;
use farfield_storage::NodeKey;

use crate::blocks::Block;
use crate::ground::Ground;
use crate::hash::hash;
use crate::noise::{Fractal, Stream};

/// No tunnel reaches farther below the ground's height, rounding included.
pub(crate) const DEEPEST_BLOCKS: f32 = 28.0;
/// Nodes that lie deeper than this under the ground are plain stone.
pub(crate) const ORE_DEPTH_BLOCKS: i64 = 128;

/// Noise whose zero lines the tunnels follow.
const COURSE: Fractal =
    Fractal { stream: Stream::Tunnels, top_level: 6, amplitudes: &[1.0, 0.3, 0.12, 0.04] };
/// Noise for the tunnels' depth. They break the surface where it is low, and close where it is
/// high.
const DEPTH: Fractal =
    Fractal { stream: Stream::TunnelDepth, top_level: 6, amplitudes: &[0.8, 0.5] };
const HALF_WIDTH: f32 = 0.014;
const HALF_HEIGHT_BLOCKS: f32 = 3.2;
const VEINS_IN_A_NODE: i64 = 20;

/// The hollow cells under each cell of a [`Ground`].
pub(crate) struct Tunnels(Vec<[i16; 2]>);

impl Tunnels {
    /// The tunnels under the ground of a level-0 column, if it has any.
    pub(crate) fn dig(seed: u64, ground: &Ground) -> Option<Self> {
        let course = COURSE.sample(seed, ground.window);
        let is_near = |course: &f32| course.abs() < HALF_WIDTH;
        if vectorised!(!course.values.iter().fold(false, |any, course| any | is_near(course))) {
            return None;
        }
        let depth = DEPTH.sample(seed, ground.window);
        let hollow = |((course, depth), top): ((&f32, &f32), &i32)| {
            let (across, closing) = (course / HALF_WIDTH, (5.0 * depth).max(0.0));
            let openness = 1.0 - across * across - closing * closing;
            if openness < 0.1 {
                return [0; 2];
            }
            let middle = *top as f32 - (17.0 + 30.0 * depth).max(1.0);
            let half = HALF_HEIGHT_BLOCKS * openness.sqrt();
            // Staying above the sea's level keeps every tunnel away from water.
            [middle - half, middle + half].map(|y| ((y + 0.5) as i16).max(1))
        };
        Some(Self(course.values.iter().zip(&*depth.values).zip(&ground.tops).map(hollow).collect()))
    }

    /// The heights that are hollow under the ground's cell number `at`.
    #[inline]
    pub(crate) fn hollow(&self, at: usize) -> Range<i32> {
        self.0[at][0].into()..self.0[at][1].into()
    }

    pub(crate) fn lowest(&self) -> i32 {
        self.0
            .iter()
            .filter(|[start, end]| start < end)
            .map(|[start, _]| i32::from(*start))
            .fold(i32::MAX, i32::min)
    }
}

/// The ore in a node of level 0, as the painter's x, z and bits. It only ever replaces stone.
pub(crate) fn veins(seed: u64, key: NodeKey) -> impl Iterator<Item = (Block, usize, usize, u64)> {
    let seed = hash(Stream::Ores.seed(seed, 0), key.index.as_i64vec3().to_array());
    (0..VEINS_IN_A_NODE).flat_map(move |vein| {
        let random = hash(seed, [vein]).to_le_bytes().map(usize::from);
        // Each ore is half as common as the one before.
        let ore = Block::ORES[random[3].trailing_zeros() as usize % Block::ORES.len()];
        let [x, y, z] = [0, 1, 2].map(|axis| 2 + random[axis] % 28);
        (0..4).map(move |n| (ore, x + n % 2, z + n / 2, [2, 3, 6, 7][random[4 + n] % 4] << y))
    })
}
