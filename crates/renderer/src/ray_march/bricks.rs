//! Regroups a node's bit planes into *bricks* of 4³ cells, and finds the cells' exposed faces.

use farfield_simd::one_at_a_time;
use farfield_storage::{Apron, Class, EDGE, Facing, Plane, Slice};

/// The cells along each side of a brick.
pub(super) const BRICK: usize = 4;
/// The bricks of one level slab of a node.
const SLAB_BRICKS: usize = (EDGE / BRICK).pow(2);

/// The bricks of a slab, by z and then x. A brick's cell is bit `x + 4 z + 16 y` of its two words.
#[derive(Clone, Copy)]
pub(super) struct Bricks([[u32; SLAB_BRICKS]; 2]);

impl Bricks {
    pub(super) const EMPTY: Self = Self([[0; SLAB_BRICKS]; 2]);

    /// Regroups the four slices of a slab.
    #[inline(always)]
    pub(super) fn set(&mut self, slices: &[Slice]) {
        const NIBBLES: u32 = 0x0f0f_0f0f;
        for (words, [lower, upper]) in self.0.iter_mut().zip(slices.as_chunks().0) {
            for (z, row) in words.as_chunks_mut::<{ EDGE / BRICK }>().0.iter_mut().enumerate() {
                one_at_a_time();
                let mut bricks = [0; EDGE / BRICK];
                for (slice, shift) in [(lower, 0), (upper, 16)] {
                    for pair in 0..2 {
                        // Each byte gets one brick's cells of two rows.
                        let [near, far] = [0, 1].map(|n| slice[BRICK * z + 2 * pair + n]);
                        let even = near & NIBBLES | (far & NIBBLES) << 4;
                        let odd = near >> 4 & NIBBLES | far & !NIBBLES;
                        for (x, brick) in bricks.iter_mut().enumerate() {
                            let bytes = if x % 2 == 0 { even } else { odd };
                            *brick |= (bytes >> (x / 2 * 8) & 0xff) << (shift + 8 * pair);
                        }
                    }
                }
                *row = bricks;
            }
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> u64 {
        u64::from(self.0[0][index]) | u64::from(self.0[1][index]) << 32
    }

    /// A bit for each brick that has any cell.
    #[inline(always)]
    pub(super) fn occupied(&self) -> u64 {
        let half = |first: usize| {
            let has = |n: usize| self.0[0][first + n] | self.0[1][first + n] != 0;
            (0..32).fold(0_u32, |bits, n| bits | u32::from(has(n)) << n)
        };
        u64::from(half(0)) | u64::from(half(32)) << 32
    }
}

/// The cells of one class, and those that hide their faces.
pub(super) struct Exposure<'a> {
    cells: &'a Plane,
    hiding: &'a Plane,
    /// The hiding cells beyond each side of the node.
    walls: [Slice; 6],
}

impl<'a> Exposure<'a> {
    #[inline(always)]
    pub(super) fn new(class: Class, cells: &'a Plane, hiding: &'a Plane, apron: &Apron) -> Self {
        let mut walls = [[0; EDGE]; 6];
        for side in Facing::ALL {
            walls[side as usize] = apron.hiding(class, side);
        }
        Self { cells, hiding, walls }
    }

    /// Whether the whole shell around the node hides faces.
    #[inline(always)]
    pub(super) fn is_walled_in(&self) -> bool {
        self.walls.as_flattened().iter().fold(!0, |all, row| all & row) == !0
    }

    /// The cells of slice `y` that have an exposed face, for each facing.
    #[inline(always)]
    pub(super) fn faces(&self, y: usize) -> [Slice; 6] {
        let [left, right, bottom, top, back, front] = &self.walls;
        let (own, level) = (&self.cells[y], &self.hiding[y]);
        let below = if y == 0 { bottom } else { &self.hiding[y - 1] };
        let above = if y == EDGE - 1 { top } else { &self.hiding[y + 1] };
        let (mut behind, mut ahead) = ([back[y]; EDGE], [front[y]; EDGE]);
        behind[1..].copy_from_slice(&level[..EDGE - 1]);
        ahead[..EDGE - 1].copy_from_slice(&level[1..]);
        let mut faces = [[0; EDGE]; 6];
        for z in 0..EDGE {
            faces[0][z] = own[z] & !(level[z] << 1 | left[z] >> y & 1);
            faces[1][z] = own[z] & !(level[z] >> 1 | right[z] >> y << 31);
            faces[2][z] = own[z] & !below[z];
            faces[3][z] = own[z] & !above[z];
            faces[4][z] = own[z] & !behind[z];
            faces[5][z] = own[z] & !ahead[z];
        }
        faces
    }
}
