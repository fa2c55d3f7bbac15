//! The trees of `city` and `islands`, as a few boxes each.

use farfield_storage::MaterialId;
use glam::{I64Vec2, I64Vec3, Vec3Swizzles};

use crate::canvas::{Canvas, Rect};

/// No tree is taller than this, and no leaf but those of a `GREAT` crown is further from its trunk.
pub(crate) const TALLEST_BLOCKS: i64 = 20;
pub(crate) const REACH_BLOCKS: i64 = 4;

/// A box of leaves: its reach from the trunk along x and z, and its heights above the crown's base.
type Bough = ([i64; 2], [i64; 2]);

/// The shape of a crown. The first box is the one that coarse levels keep.
#[derive(Clone, Copy)]
pub(crate) struct Crown(&'static [Bough]);

impl Crown {
    pub(crate) const BROAD: Self =
        Self(&[([3, 3], [0, 6]), ([4, 2], [1, 5]), ([2, 4], [1, 5]), ([2, 2], [6, 7])]);
    pub(crate) const GREAT: Self =
        Self(&[([5, 5], [1, 8]), ([6, 3], [2, 7]), ([3, 6], [2, 7]), ([3, 3], [0, 10])]);
    pub(crate) const ROUND: Self = Self(&[([3, 3], [1, 6]), ([2, 2], [0, 8])]);
    pub(crate) const SLIM: Self = Self(&[([2, 2], [0, 5]), ([1, 1], [5, 7])]);
    pub(crate) const CONE: Self =
        Self(&[([2, 2], [0, 8]), ([3, 3], [0, 3]), ([1, 1], [8, 11]), ([0, 0], [11, 13])]);
}

pub(crate) struct Tree {
    /// The lowest block of the trunk.
    pub(crate) foot: I64Vec3,
    /// From 3 to 7.
    pub(crate) trunk_blocks: i64,
    pub(crate) crown: Crown,
    pub(crate) leaves: MaterialId,
}

impl Tree {
    pub(crate) fn paint(&self, canvas: &mut Canvas<'_>, log: MaterialId) {
        let (level, base) = (canvas.key.level, self.foot.y + self.trunk_blocks);
        let reaching = |reach: [i64; 2]| {
            let (root, reach) = (self.foot.xz(), I64Vec2::from(reach));
            Rect { low: root - reach, high: root + reach + 1 }
        };
        if level >= 2 {
            // No trunk is thin enough, so the crown reaches down to the ground.
            let (reach, [_, top]) = self.crown.0[0];
            let rows = canvas.rows(self.foot.y..(base + top + 1).max(self.foot.y + 9));
            return canvas.paint(self.leaves, reaching(reach), rows);
        }
        for &(reach, [bottom, top]) in self.crown.0 {
            canvas.cuboid(self.leaves, reaching(reach), base + bottom..base + top);
        }
        let trunk = Rect { low: self.foot.xz(), high: self.foot.xz() + (1 << level) };
        canvas.cuboid(log, trunk, self.foot.y..base + 1);
    }
}
