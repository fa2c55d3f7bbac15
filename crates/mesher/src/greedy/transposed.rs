//! Transposes bit planes into the frame of each axis, so that one kernel serves all six facings.

use farfield_simd::one_at_a_time;
use farfield_storage::{Axis, EDGE, Plane};

use super::isa::Isa;

/// A chunk's plane, transposed into the frames of X and Z. The original is in the frame of Y.
#[derive(Default)]
pub(super) struct Transposed {
    x: Plane,
    z: Plane,
}

impl Transposed {
    #[inline(always)]
    pub(super) fn transpose(&mut self, isa: impl Isa, original: &Plane) {
        isa.swap_bits_and_slices(original, &mut self.x);
        isa.swap_rows_and_slices(original, &mut self.z);
    }

    #[inline(always)]
    pub(super) fn get<'a>(&'a self, axis: Axis, original: &'a Plane) -> &'a Plane {
        match axis {
            Axis::X => &self.x,
            Axis::Y => original,
            Axis::Z => &self.z,
        }
    }
}

/// The cells whose palette index differs from the previous cell's, along each axis. The bit of the
/// first cell in each line is unspecified.
#[derive(Default)]
pub(super) struct MaterialEdges {
    along: [Plane; 3],
    transposed: [Plane; 2],
}

impl MaterialEdges {
    /// Finds the edges by XOR of each plane with its shifted self, without reading any single cell.
    #[inline(always)]
    pub(super) fn find(&mut self, planes: &[Plane]) {
        let [along_x, along_y, along_z] = &mut self.along;
        for y in 0..EDGE {
            one_at_a_time();
            let [mut dx, mut dy, mut dz] = [[0; EDGE]; 3];
            for plane in planes {
                one_at_a_time();
                // The very first row has no previous row, so slice 0 is handled after this loop.
                let before = &plane.rows()[(y * EDGE).max(1) - 1..][..EDGE];
                let (rows, below) = (&plane[y], &plane[y.max(1) - 1]);
                for z in 0..EDGE {
                    dx[z] |= rows[z] ^ rows[z] << 1;
                    dy[z] |= rows[z] ^ below[z];
                    dz[z] |= rows[z] ^ before[z];
                }
            }
            (along_x[y], along_y[y], along_z[y]) = (dx, dy, dz);
        }
        for plane in planes {
            one_at_a_time();
            for z in 1..EDGE {
                along_z[0][z] |= plane[0][z] ^ plane[0][z - 1];
            }
        }
    }

    /// The edges along `u` and along `v`, in the frame of `axis`.
    #[inline(always)]
    pub(super) fn across(&mut self, isa: impl Isa, axis: Axis) -> [&Plane; 2] {
        let [u, v, _] = axis.to_uvw(self.along.each_ref());
        if axis == Axis::Y {
            return [u, v];
        }
        for (original, transposed) in [u, v].into_iter().zip(&mut self.transposed) {
            match axis {
                Axis::X => isa.swap_bits_and_slices(original, transposed),
                _ => isa.swap_rows_and_slices(original, transposed),
            }
        }
        self.transposed.each_ref()
    }
}

/// A set of slices, a bit each. Iterates from the lowest.
#[derive(Clone, Copy, Default)]
pub(super) struct Slices(pub(super) u64);

impl Iterator for Slices {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lowest = (self.0 != 0).then_some(self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        lowest
    }
}
