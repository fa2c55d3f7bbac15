//! One bit for each cell of a node.

use std::ops::{Index, IndexMut};

use farfield_simd::vectorised;

use crate::{CellPos, EDGE};

/// 32 rows of 32 bits, in the frame of an [`Axis`](crate::Axis).
pub type Slice = [u32; EDGE];

/// A bit plane of 32 slices. A chunk's planes are in the frame of Y: bit x of `plane[y][z]`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct Plane(pub [Slice; EDGE]);

impl Plane {
    /// No bit set.
    pub const EMPTY: Self = Self([[0; EDGE]; EDGE]);
    /// Every bit set.
    pub const FULL: Self = Self([[!0; EDGE]; EDGE]);

    /// The 1,024 rows, slice after slice.
    #[inline(always)]
    pub fn rows(&self) -> &[u32; EDGE * EDGE] {
        self.0.as_flattened().try_into().expect("32 slices of 32 rows")
    }

    /// The 1,024 rows, mutably.
    #[inline(always)]
    pub fn rows_mut(&mut self) -> &mut [u32; EDGE * EDGE] {
        self.0.as_flattened_mut().try_into().expect("32 slices of 32 rows")
    }

    /// A cell's bit.
    #[inline]
    pub fn get(&self, cell: CellPos) -> bool {
        let [x, y, z] = cell.xyz();
        self[y][z] >> x & 1 == 1
    }

    /// The cells whose bits are set, in the order of [`CellPos::all`].
    pub fn cells(&self) -> impl Iterator<Item = CellPos> {
        self.rows().iter().enumerate().flat_map(|(n, &row)| {
            let rest = std::iter::successors(Some(row), |bits| Some(bits & bits.wrapping_sub(1)));
            let xs = rest.take_while(|bits| *bits != 0).map(u32::trailing_zeros);
            xs.map(move |x| CellPos::new(x as usize, n / EDGE, n % EDGE))
        })
    }

    /// Replaces each row with `combine(row, other's row)`.
    #[inline(always)]
    pub fn combine(&mut self, other: &Self, combine: impl Fn(u32, u32) -> u32) {
        for (row, other) in self.rows_mut().iter_mut().zip(other.rows()) {
            *row = combine(*row, *other);
        }
    }

    /// Exchanges `u` and `w`, which turns the frame of Y into that of X, and back.
    ///
    /// This is 32 transpositions of a 32 × 32 bit matrix side by side (the recursive block swap
    /// of Hacker's Delight, 7-3). It needs no shuffle, so it vectorises on any CPU.
    #[inline(always)]
    pub fn swap_bits_and_slices(&mut self) {
        self.swap_blocks::<16>(0x0000_ffff);
        self.swap_blocks::<8>(0x00ff_00ff);
        self.swap_blocks::<4>(0x0f0f_0f0f);
        self.swap_blocks::<2>(0x3333_3333);
        self.swap_blocks::<1>(0x5555_5555);
    }

    #[inline(always)]
    fn swap_blocks<const WIDTH: usize>(&mut self, low_blocks: u32) {
        for pair in self.0.chunks_exact_mut(2 * WIDTH) {
            let (low, high) = pair.split_at_mut(WIDTH);
            for (low, high) in low.as_flattened_mut().iter_mut().zip(high.as_flattened_mut()) {
                let differing = (*low >> WIDTH ^ *high) & low_blocks;
                *high ^= differing;
                *low ^= differing << WIDTH;
            }
        }
    }

    /// The outermost slice on each side, in the frame of that side's axis.
    pub(crate) fn sides(&self) -> [Slice; 6] {
        const LAST: usize = EDGE - 1;
        vectorised!({
            let [mut left, mut right] = [[0; EDGE]; 2];
            for (from_below, from_above) in self.0.iter().zip(self.0.iter().rev()) {
                for z in 0..EDGE {
                    left[z] = left[z] << 1 | from_above[z] & 1;
                    right[z] = right[z] >> 1 | from_below[z] & 1 << LAST;
                }
            }
            let [back, front] = [0, LAST].map(|z| std::array::from_fn(|y| self[y][z]));
            [left, right, self[0], self[LAST], back, front]
        })
    }
}

impl Default for Plane {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Index<usize> for Plane {
    type Output = Slice;

    #[inline(always)]
    fn index(&self, w: usize) -> &Slice {
        &self.0[w]
    }
}

impl IndexMut<usize> for Plane {
    #[inline(always)]
    fn index_mut(&mut self, w: usize) -> &mut Slice {
        &mut self.0[w]
    }
}
