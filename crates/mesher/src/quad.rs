//! The 8-byte quad, as meshers make it.

use bytemuck::{Pod, Zeroable};
use farfield_layout::{
    CELL_BITS, QUAD_AO_SHIFT, QUAD_CAP_SHIFT, QUAD_FACING_SHIFT, QUAD_HEIGHT_SHIFT,
    QUAD_WIDTH_SHIFT,
};
use farfield_storage::{CellPos, Facing, MaterialId};

/// The ambient occlusion of a face's four corners, each from 0 (open) to 3, in two bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Occlusion(pub u8);

impl Occlusion {
    /// Computes a face's AO from the opaque cells in the 3 × 3 window in front of it. The cell at
    /// `(du, dv)`, each from 0 to 2, is bit `du + 3 * dv`.
    pub const fn of_window(window: u16) -> Self {
        const fn corner(window: u16, du: u16, dv: u16) -> u16 {
            let (beside_u, beside_v) = (window >> (3 + du) & 1, window >> (1 + 3 * dv) & 1);
            // Two opaque sides fully occlude the corner, whatever the diagonal cell is.
            if beside_u & beside_v == 1 {
                3
            } else {
                beside_u + beside_v + (window >> (du + 3 * dv) & 1)
            }
        }
        let low = corner(window, 0, 0) | corner(window, 2, 0) << 2;
        let high = corner(window, 0, 2) | corner(window, 2, 2) << 2;
        Self((low | high << 4) as u8)
    }

    /// The corner at `du` and `dv`, each 0 or 1.
    pub fn corner(self, du: u8, dv: u8) -> u8 {
        self.0 >> (2 * du + 4 * dv) & 3
    }
}

/// A rectangle of equal faces, placed in the `(u, v, w)` frame of its facing's axis.
///
/// | bits | field |
/// | --- | --- |
/// | 0–14 | `u`, `v` and `w` of its first cell, 5 bits each |
/// | 15–24 | cells along `u` and along `v`, less one, 5 bits each |
/// | 25–27 | facing |
/// | 28 | set on a seam cap |
/// | 32–47 | material |
/// | 48–55 | ambient occlusion |
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Quad(pub(crate) u64);

impl Quad {
    pub(crate) const WIDTH_SHIFT: u32 = QUAD_WIDTH_SHIFT;
    pub(crate) const HEIGHT_SHIFT: u32 = QUAD_HEIGHT_SHIFT;
    pub(crate) const FACING_SHIFT: u32 = QUAD_FACING_SHIFT;
    pub(crate) const CAP: u64 = 1 << QUAD_CAP_SHIFT;
    pub(crate) const MATERIAL_SHIFT: u32 = 32;
    pub(crate) const AO_SHIFT: u32 = 32 + QUAD_AO_SHIFT;

    /// A quad that covers `size` faces along `u` and `v`, starting at the cell `first`. Panics if
    /// it does not fit in the node.
    pub fn new(
        first: CellPos,
        size: [usize; 2],
        facing: Facing,
        material: MaterialId,
        occlusion: Occlusion,
    ) -> Self {
        let [u, v, w] = facing.axis().to_uvw(first.xyz());
        assert!((1..=32 - u).contains(&size[0]) && (1..=32 - v).contains(&size[1]));
        let shape = (size[0] - 1) << Self::WIDTH_SHIFT | (size[1] - 1) << Self::HEIGHT_SHIFT;
        Self(
            (u | v << CELL_BITS | w << (2 * CELL_BITS) | shape) as u64
                | (facing as u64) << Self::FACING_SHIFT
                | u64::from(material.0) << Self::MATERIAL_SHIFT
                | u64::from(occlusion.0) << Self::AO_SHIFT,
        )
    }

    fn five_bits(self, shift: u32) -> usize {
        (self.0 >> shift & 31) as usize
    }

    /// The quad's size in cells, along `u` and along `v`.
    pub fn size(self) -> [usize; 2] {
        [Self::WIDTH_SHIFT, Self::HEIGHT_SHIFT].map(|shift| self.five_bits(shift) + 1)
    }

    /// The number of faces that the quad covers.
    pub fn area(self) -> usize {
        self.size().into_iter().product()
    }

    /// The cells whose faces the quad covers, starting at its lowest corner.
    pub fn cells(self) -> impl Iterator<Item = CellPos> {
        let ([u, v, w], [width, _]) =
            ([0, 1, 2].map(|n| self.five_bits(n * CELL_BITS)), self.size());
        (0..self.area()).map(move |n| {
            let [x, y, z] = self.facing().axis().to_xyz([u + n % width, v + n / width, w]);
            CellPos::new(x, y, z)
        })
    }

    /// The direction in which the quad faces.
    pub fn facing(self) -> Facing {
        Facing::ALL[(self.0 >> Self::FACING_SHIFT & 7) as usize]
    }

    /// Whether the quad belongs to [`Layer::Cap`](crate::Layer::Cap).
    pub fn is_cap(self) -> bool {
        self.0 & Self::CAP != 0
    }

    /// The material of the quad's cells.
    pub fn material(self) -> MaterialId {
        MaterialId((self.0 >> Self::MATERIAL_SHIFT) as u16)
    }

    /// The AO of the quad's corners. Each face that it covers has the same AO.
    pub fn occlusion(self) -> Occlusion {
        Occlusion((self.0 >> Self::AO_SHIFT) as u8)
    }
}
