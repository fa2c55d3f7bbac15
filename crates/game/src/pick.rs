//! The block under the crosshair, by stepping from cell to cell (Amanatides and Woo).

use farfield_storage::{BlockPos, Facing};
use glam::{DVec3, I64Vec3};

use crate::Blocks;
use crate::body::is_solid;

/// How far the player can dig and build.
pub const REACH_BLOCKS: f64 = 8.0;

/// Where a ray enters a solid block.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// The block.
    pub block: BlockPos,
    /// The face that the ray came through.
    pub facing: Facing,
    /// The distance along the ray.
    pub distance_blocks: f64,
}

/// The first solid block within reach that the ray passes through. Liquid, the block that holds
/// the eye, and blocks that the ray only touches do not count.
pub fn pick(eye: DVec3, direction: DVec3, blocks: &mut impl Blocks) -> Option<Pick> {
    // Work relative to the eye's block, so that precision is the same anywhere in the world.
    let base = BlockPos::containing(eye).0;
    let (from, direction) = (eye - base.as_dvec3(), direction.try_normalize()?);
    let exits = |cell: I64Vec3| {
        let walls = cell.as_dvec3() + DVec3::from(direction.cmpgt(DVec3::ZERO));
        DVec3::select(direction.cmpeq(DVec3::ZERO), DVec3::INFINITY, (walls - from) / direction)
    };
    let mut cell = I64Vec3::ZERO;
    loop {
        let (axis, distance_blocks) = (exits(cell).min_position(), exits(cell).min_element());
        if !(..=REACH_BLOCKS).contains(&distance_blocks) {
            return None;
        }
        let forwards = direction[axis] > 0.0;
        cell[axis] += if forwards { 1 } else { -1 };
        let block = BlockPos(base + cell);
        if exits(cell).min_element() > distance_blocks && is_solid(blocks(block)) {
            let facing = Facing::ALL[2 * axis + usize::from(!forwards)];
            return Some(Pick { block, facing, distance_blocks });
        }
    }
}
