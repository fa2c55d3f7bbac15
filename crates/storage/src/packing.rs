//! The kernels that turn cells into bit planes.

use farfield_simd::vectorised;

use crate::{EDGE, Plane};

/// Whether a row is all one value, as most are.
#[inline(always)]
pub(crate) fn is_uniform<T: PartialEq>(row: &[T; EDGE]) -> bool {
    row.iter().fold(true, |all, one| all & (*one == row[0]))
}

/// The distinct numbers that occur in `rows`, in ascending order. All must be under `limit`.
pub(crate) fn used<T: Copy + PartialEq>(
    rows: &[[T; EDGE]],
    number: impl Fn(T) -> usize,
    limit: usize,
) -> Vec<usize> {
    let mut is_used = vec![false; limit.next_multiple_of(EDGE)];
    vectorised!({
        let is_used = &mut is_used[..];
        for row in rows {
            if is_uniform(row) {
                is_used[number(row[0])] = true;
                continue;
            }
            for cell in row {
                is_used[number(*cell)] = true;
            }
        }
    });
    // Skip unused runs, because with blends a table has thousands of materials.
    let runs =
        is_used.as_chunks::<EDGE>().0.iter().enumerate().filter(|(_, run)| **run != [false; _]);
    runs.flat_map(|(n, _)| n * EDGE..(n + 1) * EDGE).filter(|n| is_used[*n]).collect()
}

/// Fills each plane with one bit of the cells' codes, from the lowest.
pub(crate) fn split<'a, T: Copy + PartialEq>(
    rows: &[[T; EDGE]],
    code: impl Fn(T) -> u16,
    planes: impl Iterator<Item = &'a mut Plane>,
) {
    let mut bytes = vec![[0_u8; EDGE]; EDGE * EDGE];
    for (k, plane) in (0..).zip(planes) {
        if k % 8 == 0 {
            vectorised!(for (bytes, row) in bytes.iter_mut().zip(rows) {
                let code = |cell: T| (code(cell) >> k) as u8;
                if is_uniform(row) {
                    *bytes = [code(row[0]); EDGE];
                    continue;
                }
                for (byte, cell) in bytes.iter_mut().zip(row) {
                    *byte = code(*cell);
                }
            });
        }
        let mut bits = [0_u8; size_of::<Plane>()];
        vectorised!({
            for (bits, eight) in bits.iter_mut().zip(bytes.as_flattened().as_chunks().0) {
                // The multiplication gathers the lowest bit of each byte into the product's top
                // byte.
                let lowest = u64::from_le_bytes(*eight) >> (k % 8) & 0x0101_0101_0101_0101;
                *bits = (lowest.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
            }
            for (row, bits) in plane.rows_mut().iter_mut().zip(bits.as_chunks().0) {
                *row = u32::from_le_bytes(*bits);
            }
        });
    }
}
