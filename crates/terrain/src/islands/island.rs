//! The shape of one island, as heights above and below its rim.
//!
//! Three fields of noise shape it. The `outline` says how far *inland* a column is, the `hills` raise
//! its top, and the `crags` hang spires under it and hollow out caverns between them. Every height
//! grows or shrinks steadily with each field, so the fields' bounds give the heights' bounds.

use farfield_storage::{BlockBox, BlockPos};
use glam::{I64Vec3, Vec2};

use super::materials::CLIMATES;
use super::scatter::LAYER;
use crate::floats::{max, min};
use crate::fractal::Fractal;
use crate::grove::{REACH_BLOCKS, TALLEST_BLOCKS};
use crate::hash::mix;

/// The most that an island reaches above and below its rim.
pub(super) const HIGHEST_RADII: f32 = 0.55;
pub(super) const DEEPEST_RADII: f32 = 1.5;
/// The coast of an island without noise.
const COAST_RADII: f32 = 0.72;
/// The depth of the caverns under the rim.
const CAVERN_RADII: f32 = 0.2;
/// Smaller islands have no caverns, arches or mountains.
const LEAST_CAVERNOUS_RADIUS: f32 = 40.0;
const LEAST_MOUNTAINOUS_RADIUS: f32 = 200.0;

#[derive(Clone, Copy)]
pub(super) struct Island {
    pub(super) seed: u64,
    /// The middle of the island, at the height of its rim.
    pub(super) centre: I64Vec3,
    /// No land lies further than this from the centre.
    pub(super) radius: f32,
    /// Radii for each block along x and z. One axis may be squeezed.
    pub(super) scale: Vec2,
    pub(super) climate: usize,
    /// The height of the mountain, the depth of the keel and its limit, in radii.
    peak: f32,
    keel: f32,
    deepest: f32,
    pub(super) arch: Option<Arch>,
}

/// Half a ring of rock that stands on an island.
#[derive(Clone, Copy)]
pub(super) struct Arch {
    /// The unit direction from one foot to the other.
    pub(super) along: Vec2,
    pub(super) span_blocks: f32,
    pub(super) thickest_blocks: f32,
}

impl Island {
    pub(super) fn new(seed: u64, centre: I64Vec3, radius_blocks: i64) -> Self {
        const BEARINGS: [[f32; 2]; 4] = [[1.0, 0.0], [0.0, 1.0], [0.6, 0.8], [0.8, -0.6]];
        let (random, radius) = (mix(seed).to_le_bytes(), radius_blocks as f32);
        let unit = |n: usize| f32::from(random[n]) / 256.0;
        let squeeze = 1.0 + 0.4 * unit(0);
        let has_peak = radius > LEAST_MOUNTAINOUS_RADIUS && unit(2) * 1500.0 < radius + 300.0;
        let has_arch = !has_peak && radius > LEAST_CAVERNOUS_RADIUS && random[3] < 112;
        let arch = || Arch {
            along: BEARINGS[usize::from(random[3] % 4)].into(),
            span_blocks: (0.26 + 0.12 * unit(4)) * radius,
            thickest_blocks: 0.085 * radius,
        };
        let deepest = min(DEEPEST_RADII, (centre.y - LAYER.start - 1) as f32 / radius);
        Self {
            seed,
            centre,
            radius,
            scale: if random[1] < 128 { Vec2::new(squeeze, 1.0) } else { Vec2::new(1.0, squeeze) }
                / radius,
            climate: usize::from(random[5]) * CLIMATES / 256,
            peak: if has_peak { 0.3 + 0.3 * unit(4) } else { 0.08 * unit(4) },
            keel: (0.36 + 0.22 * unit(6)) * deepest,
            deepest,
            arch: has_arch.then(arch),
        }
    }

    /// A box around the island and its trees.
    pub(super) fn bounds(&self) -> BlockBox {
        let [reach, above, below] =
            [1.0, HIGHEST_RADII, self.deepest].map(|radii| (radii * self.radius) as i64 + 1);
        let reach = reach + REACH_BLOCKS;
        BlockBox::new(
            BlockPos(self.centre - I64Vec3::new(reach, below, reach)),
            BlockPos(self.centre + I64Vec3::new(reach, above + TALLEST_BLOCKS, reach)),
        )
    }

    /// How good a subject for a picture the island is, from 0 to 1.
    pub(super) fn interest(&self) -> f64 {
        f64::from(self.peak)
    }

    /// The fields `outline`, `hills` and `crags`.
    pub(super) fn fields(&self) -> [Fractal; 3] {
        let level = (self.radius as u32).ilog2() as u8;
        let field = |n: u64, finer: u8, amplitude, gain| Fractal {
            seed: self.seed ^ n,
            coarsest: level.saturating_sub(finer),
            amplitude,
            gain,
        };
        [field(1, 1, 0.4, 0.5), field(2, 1, 1.0, 0.48), field(3, 3, 1.0, 0.5)]
    }

    /// How far inland the column is that lies `offset` blocks from the centre. Land is above 0.
    #[inline(always)]
    pub(super) fn inland(&self, [x, z]: [f32; 2], outline: f32) -> f32 {
        let (x, z) = (x * self.scale.x, z * self.scale.y);
        let radii = (x * x + z * z).sqrt();
        min(COAST_RADII - radii + outline, 2.0 - 2.0 * radii)
    }

    /// The height of the land above the rim, in blocks.
    #[inline(always)]
    pub(super) fn top(&self, inland: f32, hills: f32, crags: f32) -> f32 {
        let inland = max(inland, 0.0);
        let downs = min(4.0 * inland, 1.0) * 0.05 * max(0.7 + hills, 0.0);
        let foot = max(inland - 0.12, 0.0);
        let mountain =
            self.peak * foot * (0.35 + foot) * max(1.0 + 0.8 * hills + 0.42 * crags, 0.0);
        self.radius * min(downs + mountain, HIGHEST_RADII)
    }

    /// The depth of the underside below the rim, in blocks.
    #[inline(always)]
    pub(super) fn depth(&self, inland: f32, crags: f32) -> f32 {
        let inland = max(inland, 0.0);
        let cliff = 0.11 * min(14.0 * inland, 1.0).sqrt();
        let keel = self.keel * inland * (0.9 + inland) * max(1.0 + 0.9 * crags, 0.2);
        self.radius * min(cliff + keel, self.deepest)
    }

    /// The heights of a cavern's floor and ceiling above the rim. They are equal where there is none.
    #[inline(always)]
    pub(super) fn cavern(&self, crags: f32) -> [f32; 2] {
        let is_cavernous = f32::from(self.radius > LEAST_CAVERNOUS_RADIUS);
        let height = is_cavernous * min(0.17 * max(-0.04 - crags, 0.0).sqrt(), 0.12);
        [-CAVERN_RADII - 0.15 * height, height - CAVERN_RADII].map(|radii| radii * self.radius)
    }
}

impl Arch {
    /// The heights of the arch's underside and top above the rim, at `offset` blocks from the centre.
    #[inline(always)]
    pub(super) fn heights(&self, [x, z]: [f32; 2], crags: f32) -> [f32; 2] {
        let (along, across) =
            (x * self.along.x + z * self.along.y, z * self.along.x - x * self.along.y);
        let towards_foot = along * along / (self.span_blocks * self.span_blocks);
        let tube = self.thickest_blocks * min(0.5 + 0.4 * towards_foot + 0.3 * crags, 1.0);
        let half = max(tube * tube - across * across, 0.0).sqrt();
        [self.span_blocks - half, self.span_blocks + half]
            .map(|ring| max(ring * ring - along * along, 0.0).sqrt())
    }
}
