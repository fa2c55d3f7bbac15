//! The player's box, and its collisions.
//!
//! Positions are whole millionths of a block, so contact is exact, needs no tolerance, and is the
//! same at any distance from the origin.

use farfield_storage::{BlockBox, BlockPos, Class};
use glam::{BVec3, DVec3, I64Vec3};

/// Fixed-point units in one block.
const BLOCK: i64 = 1_000_000;
/// The corners of the player's box, relative to the centre of its base.
const LOW: I64Vec3 = I64Vec3::new(-300_000, 0, -300_000);
const HIGH: I64Vec3 = I64Vec3::new(300_000, 1_800_000, 300_000);
/// The longest sub-step along one axis. A longer move is split, and alternates among the axes.
const STRIDE: i64 = 200_000;
/// How far from the origin the box may go.
const LIMIT: i64 = (BlockPos::LIMIT + (1 << 24)) * BLOCK;

/// A query for the class of any block, or `None` for air.
pub trait Blocks: FnMut(BlockPos) -> Option<Class> {}

impl<T: FnMut(BlockPos) -> Option<Class>> Blocks for T {}

/// Whether a block stops the player and the picking ray.
pub(crate) fn is_solid(class: Option<Class>) -> bool {
    class.is_some_and(|class| class != Class::Liquid)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Body(I64Vec3);

fn units(blocks: DVec3) -> I64Vec3 {
    (blocks * BLOCK as f64)
        .round()
        .as_i64vec3()
        .clamp(I64Vec3::splat(-LIMIT), I64Vec3::splat(LIMIT))
}

fn any_solid(within: BlockBox, blocks: &mut impl Blocks) -> bool {
    let (min, max) = (within.min.0, within.max.0);
    (min.y..max.y).any(|y| {
        (min.z..max.z).any(|z| (min.x..max.x).any(|x| is_solid(blocks(BlockPos::new(x, y, z)))))
    })
}

impl Body {
    pub(crate) fn at(feet: DVec3) -> Self {
        Self(units(feet))
    }

    pub(crate) fn feet(self) -> DVec3 {
        self.0.as_dvec3() / BLOCK as f64
    }

    /// The blocks that the box overlaps, not counting those that it only touches.
    pub(crate) fn blocks(self) -> BlockBox {
        let block = |point: I64Vec3| point.div_euclid(I64Vec3::splat(BLOCK));
        BlockBox::new(BlockPos(block(self.0 + LOW)), BlockPos(block(self.0 + HIGH - 1) + 1))
    }

    pub(crate) fn is_stuck(self, blocks: &mut impl Blocks) -> bool {
        any_solid(self.blocks(), blocks)
    }

    /// The body, raised to the next whole-block height.
    pub(crate) fn lifted(self) -> Self {
        Self(self.0.with_y((self.0.y.div_euclid(BLOCK) + 1) * BLOCK))
    }

    /// Moves with sliding collision, and returns the axes on which a block stopped the move.
    pub(crate) fn slide(&mut self, by_blocks: DVec3, blocks: &mut impl Blocks) -> BVec3 {
        let (total, mut stopped) = (units(by_blocks), [false; 3]);
        let strides = (total.abs().max_element() + STRIDE - 1) / STRIDE;
        for stride in 0..strides {
            let part = total * (stride + 1) / strides - total * stride / strides;
            for axis in [1, 0, 2] {
                stopped[axis] = stopped[axis] || !self.shift(axis, part[axis], blocks);
            }
        }
        stopped.into()
    }

    /// Moves less than a block along one axis, stopping flush against any solid block.
    fn shift(&mut self, axis: usize, by: i64, blocks: &mut impl Blocks) -> bool {
        let (before, mut moved) = (self.blocks(), *self);
        moved.0[axis] = (self.0[axis] + by).clamp(-LIMIT, LIMIT);
        // Only the layer of blocks that the move newly enters needs testing. It is usually empty.
        let mut entered = moved.blocks();
        let flush = if by > 0 {
            entered.min.0[axis] = before.max.0[axis];
            before.max.0[axis] * BLOCK - HIGH[axis]
        } else {
            entered.max.0[axis] = before.min.0[axis];
            before.min.0[axis] * BLOCK - LOW[axis]
        };
        let is_free = !any_solid(entered, blocks);
        self.0[axis] = if is_free { moved.0[axis] } else { flush };
        is_free
    }
}
