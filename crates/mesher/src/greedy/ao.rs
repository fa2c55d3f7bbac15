//! Ambient occlusion for a whole slice at once, from the opaque cells in front of its faces.

use farfield_storage::{Apron, Axis, Class, EDGE, Facing, Plane, Slice};

use super::transposed::Slices;
use crate::Occlusion;

const PADDED: usize = EDGE + 2;

/// One padded slice of opaque cells, and the AO that it casts on the faces that look at it.
#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct AoSlice {
    /// The faces whose AO varies along `u`, and along `v`. They cannot merge in that direction.
    pub(super) ao_edges: [Slice; 2],
    /// A padded row has 34 bits, so it is stored twice: as its low 32 bits, and as its high 32.
    pub(super) halves: [[u32; PADDED + 14]; 2],
}

impl AoSlice {
    /// A corner's AO, indexed by its diagonal cell at bit 0 or 2, and its two side cells at bits 1
    /// and 3.
    #[cfg(target_arch = "x86_64")]
    pub(super) const DARKNESS: [u8; 16] = [0, 1, 1, 2, 1, 0, 2, 0, 1, 2, 3, 3, 2, 0, 3, 0];

    /// The AO of the face at `u` and `v`.
    #[inline(always)]
    pub(super) fn ao(&self, u: usize, v: usize) -> Occlusion {
        static BY_WINDOW: [Occlusion; 512] = {
            let (mut table, mut window) = ([Occlusion(0); 512], 0);
            while window < 512 {
                table[window] = Occlusion::of_window(window as u16);
                window += 1;
            }
            table
        };
        let half = u >> 4 & 1;
        let three = |v: usize| (self.halves[half][v] >> (u - 2 * half) & 7) as usize;
        BY_WINDOW[three(v) | three(v + 1) << 3 | three(v + 2) << 6]
    }

    #[inline(always)]
    fn set_padded_row(&mut self, v: usize, row: u64) {
        (self.halves[0][v], self.halves[1][v]) = (row as u32, (row >> 2) as u32);
    }

    /// Finds the faces whose AO varies. Each corner's AO is computed as a bit-sliced 2-bit value,
    /// and compared with the neighbouring corners'.
    #[inline(always)]
    fn find_ao_edges(&mut self) {
        let corner = |side: u32, other_side: u32, diagonal: u32| {
            let (both, one) = (side & other_side, side ^ other_side);
            [both | (one ^ diagonal), both | (one & diagonal)]
        };
        let differ = |a: [u32; 2], b: [u32; 2]| (a[0] ^ b[0]) | (a[1] ^ b[1]);
        let [left, right] = &self.halves;
        for v in 0..EDGE {
            let (before, after) =
                (left[v] >> 1 | right[v] << 1, left[v + 2] >> 1 | right[v + 2] << 1);
            let c00 = corner(left[v + 1], before, left[v]);
            let c10 = corner(right[v + 1], before, right[v]);
            let c01 = corner(left[v + 1], after, left[v + 2]);
            let c11 = corner(right[v + 1], after, right[v + 2]);
            self.ao_edges[0][v] = differ(c00, c10) | differ(c01, c11);
            self.ao_edges[1][v] = differ(c00, c01) | differ(c10, c11);
        }
    }
}

/// The 34 padded slices across one axis. Each gives AO to the faces on both of its sides.
pub(super) struct AoSlices([AoSlice; PADDED]);

impl Default for AoSlices {
    fn default() -> Self {
        Self(std::array::from_fn(|_| AoSlice {
            ao_edges: [[0; EDGE]; 2],
            halves: [[0; PADDED + 14]; 2],
        }))
    }
}

impl AoSlices {
    /// For each slice of faces with this facing, the slice in front of it.
    #[inline(always)]
    pub(super) fn of(&self, facing: Facing) -> &[AoSlice; EDGE] {
        self.0[2 * usize::from(facing.is_positive())..].first_chunk().expect("32 of 34")
    }

    /// Builds the `wanted` slices. They are numbered from the apron, so slice 1 is the node's
    /// first.
    #[inline(always)]
    pub(super) fn prepare(&mut self, axis: Axis, opaque: &Plane, apron: &Apron, wanted: Slices) {
        let [u_axis, v_axis, _] = axis.to_uvw(Axis::ALL);
        let [lefts, rights] = u_axis.facings().map(|side| apron.hiding(Class::Opaque, side));
        let walls = v_axis.facings().map(|side| apron.opaque(side));
        let transposed;
        let ends: [&[u64]; 2] = if axis == Axis::X {
            transposed = columns(walls);
            [&transposed[0], &transposed[1]]
        } else {
            [&walls[0][1..=EDGE], &walls[1][1..=EDGE]]
        };
        for padded_w in wanted {
            let (front, w) = (&mut self.0[padded_w], padded_w.wrapping_sub(1));
            if w >= EDGE {
                let wall = apron.opaque(axis.facings()[usize::from(w == EDGE)]);
                (0..PADDED).for_each(|v| front.set_padded_row(v, wall[v]));
                continue;
            }
            // The walls around the slice are each in their own frame: see `Axis`.
            let (mut left, mut right) = ([0; EDGE], [0; EDGE]);
            if axis == Axis::Z {
                for v in 0..EDGE {
                    left[v] = u32::from(lefts[w] & 1 << v != 0);
                    right[v] = u32::from(rights[w] & 1 << v != 0);
                }
            } else {
                for v in 0..EDGE {
                    (left[v], right[v]) = (lefts[v] >> w & 1, rights[v] >> w);
                }
            }
            for v in 0..EDGE {
                front.halves[0][v + 1] = opaque[w][v] << 1 | left[v];
                front.halves[1][v + 1] = opaque[w][v] >> 1 | right[v] << 31;
            }
            for (rows, v) in ends.iter().zip([0, PADDED - 1]) {
                front.set_padded_row(v, rows[w]);
            }
        }
        // A second pass, so that the offset loads do not stall on the stores above.
        for padded_w in wanted {
            self.0[padded_w].find_ao_edges();
        }
    }
}

/// Transposes the 32 inner columns of two apron walls into padded rows, in one block transpose.
#[inline(always)]
fn columns([low, high]: [&[u64; PADDED]; 2]) -> [[u64; EDGE]; 2] {
    let mut both = [0; EDGE];
    for (n, row) in both.iter_mut().enumerate() {
        *row = low[n + 1] >> 1 & 0xffff_ffff | high[n + 1] >> 1 << 32;
    }
    let mut low_blocks = 0x0000_ffff_0000_ffff;
    for width in [16, 8, 4, 2, 1] {
        for n in (0..EDGE).filter(|n| n & width == 0) {
            let differing = (both[n] >> width ^ both[n + width]) & low_blocks;
            both[n + width] ^= differing;
            both[n] ^= differing << width;
        }
        low_blocks ^= low_blocks << (width / 2);
    }
    let mut columns = [[0; EDGE]; 2];
    for (half, wall) in [low, high].into_iter().enumerate() {
        for (n, column) in columns[half].iter_mut().enumerate() {
            let rim = |row: u64| row >> (n + 1) & 1;
            *column = rim(wall[0])
                | (both[n] >> (32 * half) & 0xffff_ffff) << 1
                | rim(wall[PADDED - 1]) << 33;
        }
    }
    columns
}
