//! Bit-plane transposes with AVX2.

use std::arch::x86_64::*;

use bytemuck::cast;
use farfield_storage::{Plane, Slice};

#[inline(always)]
pub(super) fn load(slice: &Slice, group: usize) -> __m256i {
    cast(slice.as_chunks::<8>().0[group])
}

#[inline(always)]
fn store(slice: &mut Slice, group: usize, rows: __m256i) {
    slice.as_chunks_mut::<8>().0[group] = cast(rows);
}

/// The block swaps of [`Plane::swap_bits_and_slices`], in two passes that stay in registers.
#[target_feature(enable = "avx2")]
pub(super) fn swap_bits_and_slices(from: &Plane, to: &mut Plane) {
    for group in 0..4 {
        // Blocks of 16 and 8 bits are whole bytes: a 4 × 4 transpose of bytes within each lane.
        for w in 0..8 {
            let [a, b, c, d] = [w, w + 8, w + 16, w + 24].map(|w| load(&from[w], group));
            let halves = |low, high| {
                [
                    _mm256_blend_epi16::<0xaa>(low, _mm256_slli_epi32::<16>(high)),
                    _mm256_blend_epi16::<0xaa>(_mm256_srli_epi32::<16>(low), high),
                ]
            };
            let ([a, c], [b, d]) = (halves(a, c), halves(b, d));
            let ([a, b], [c, d]) = (swap::<8>(a, b, 0x00ff_00ff), swap::<8>(c, d, 0x00ff_00ff));
            for (n, rows) in [a, b, c, d].into_iter().enumerate() {
                store(&mut to[w + 8 * n], group, rows);
            }
        }
        for slices in to.0.as_chunks_mut::<8>().0 {
            let mut r: [__m256i; 8] = std::array::from_fn(|n| load(&slices[n], group));
            for n in [0, 1, 2, 3] {
                [r[n], r[n + 4]] = swap::<4>(r[n], r[n + 4], 0x0f0f_0f0f);
            }
            for n in [0, 1, 4, 5] {
                [r[n], r[n + 2]] = swap::<2>(r[n], r[n + 2], 0x3333_3333);
            }
            for n in [0, 2, 4, 6] {
                [r[n], r[n + 1]] = swap::<1>(r[n], r[n + 1], 0x5555_5555);
            }
            for (slice, rows) in slices.iter_mut().zip(r) {
                store(slice, group, rows);
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn swap<const WIDTH: i32>(low: __m256i, high: __m256i, low_blocks: i32) -> [__m256i; 2] {
    let differing = _mm256_xor_si256(_mm256_srli_epi32::<WIDTH>(low), high);
    let differing = _mm256_and_si256(differing, _mm256_set1_epi32(low_blocks));
    [
        _mm256_xor_si256(low, _mm256_slli_epi32::<WIDTH>(differing)),
        _mm256_xor_si256(high, differing),
    ]
}

/// Sixteen 8 × 8 transposes of whole rows.
#[target_feature(enable = "avx2")]
pub(super) fn swap_rows_and_slices(from: &Plane, to: &mut Plane) {
    for (from_group, from) in from.0.as_chunks::<8>().0.iter().enumerate() {
        for (quarter, to) in to.0.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let four = |w: usize| from[w].as_chunks::<4>().0[quarter];
            let pair = |w: usize| cast::<_, __m256i>([four(w), four(w + 4)]);
            let (a, b, c, d) = (pair(0), pair(1), pair(2), pair(3));
            let (ab_low, ab_high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
            let (cd_low, cd_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
            store(&mut to[0], from_group, _mm256_unpacklo_epi64(ab_low, cd_low));
            store(&mut to[1], from_group, _mm256_unpackhi_epi64(ab_low, cd_low));
            store(&mut to[2], from_group, _mm256_unpacklo_epi64(ab_high, cd_high));
            store(&mut to[3], from_group, _mm256_unpackhi_epi64(ab_high, cd_high));
        }
    }
}
