//! Bit-plane transposes with AVX-512.

use std::arch::x86_64::*;

use bytemuck::cast;
use farfield_storage::{Plane, Slice};

#[inline(always)]
fn load(slice: &Slice, half: usize) -> __m512i {
    cast(slice.as_chunks::<16>().0[half])
}

#[inline(always)]
fn store(slice: &mut Slice, half: usize, rows: __m512i) {
    slice.as_chunks_mut::<16>().0[half] = cast(rows);
}

/// Interleaves the bytes of `low` and `high`. The first result has the low half of each 128-bit
/// lane, and the second the high half.
#[inline]
#[target_feature(enable = "avx512bw")]
fn zip_bytes(low: __m512i, high: __m512i) -> [__m512i; 2] {
    [_mm512_unpacklo_epi8(low, high), _mm512_unpackhi_epi8(low, high)]
}

/// One perfect-shuffle step of a byte transpose. The top bit of the register index becomes the low
/// bit of the byte index within a 128-bit lane, and vice versa. It is unrolled to stay in
/// registers.
#[inline]
#[target_feature(enable = "avx512bw")]
fn rotate_8(all: [__m512i; 8]) -> [__m512i; 8] {
    let zip = |n: usize| zip_bytes(all[n], all[n + 4]);
    cast([zip(0), zip(1), zip(2), zip(3)])
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn rotate_16(all: [__m512i; 16]) -> [__m512i; 16] {
    let zip = |n: usize| zip_bytes(all[n], all[n + 8]);
    cast([zip(0), zip(1), zip(2), zip(3), zip(4), zip(5), zip(6), zip(7)])
}

/// Transposes with GFNI, which transposes the 8 × 8 bits of a 64-bit word. Byte shuffles gather
/// each word from eight slices, and then scatter its bytes to their new slices.
#[target_feature(enable = "avx512bw,gfni")]
pub(super) fn swap_bits_and_slices(from: &Plane, to: &mut Plane) {
    let each_bit = _mm512_set1_epi64(0x8040_2010_0804_0201_u64 as i64);
    for half in 0..2 {
        // Within each 128-bit lane, word `n` of a group's register `r` holds byte `2 * (r % 2) + n`
        // of row `r / 2`.
        let mut words = [[_mm512_setzero_si512(); 8]; 4];
        for (group, words) in words.iter_mut().enumerate() {
            let mut slices = *words;
            for (rows, slice) in slices.iter_mut().rev().zip(&from.0[8 * group..]) {
                *rows = load(slice, half);
            }
            for (word, bytes) in words.iter_mut().zip(rotate_8(rotate_8(rotate_8(slices)))) {
                *word = _mm512_gf2p8affine_epi64_epi8::<0>(each_bit, bytes);
            }
        }
        for (upper, to) in to.0.as_chunks_mut::<16>().0.iter_mut().enumerate() {
            let mut by_row_and_group = [each_bit; 16];
            for (n, word) in by_row_and_group.iter_mut().enumerate() {
                *word = words[n % 4][n / 4 * 2 + upper];
            }
            let by_slice = rotate_16(rotate_16(rotate_16(rotate_16(by_row_and_group))));
            for (slice, rows) in to.iter_mut().zip(by_slice) {
                store(slice, half, rows);
            }
        }
    }
}

/// Four 16 × 16 transposes of whole rows.
#[target_feature(enable = "avx512f")]
pub(super) fn swap_rows_and_slices(from: &Plane, to: &mut Plane) {
    for (from_half, from) in from.0.as_chunks::<16>().0.iter().enumerate() {
        for (quarter, to) in to.0.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let four = |w: usize| from[w].as_chunks::<4>().0[quarter];
            let all = |w: usize| cast([four(w), four(w + 4), four(w + 8), four(w + 12)]);
            let [a, b, c, d] = [all(0), all(1), all(2), all(3)];
            let (ab_low, ab_high) = (_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
            let (cd_low, cd_high) = (_mm512_unpacklo_epi32(c, d), _mm512_unpackhi_epi32(c, d));
            store(&mut to[0], from_half, _mm512_unpacklo_epi64(ab_low, cd_low));
            store(&mut to[1], from_half, _mm512_unpackhi_epi64(ab_low, cd_low));
            store(&mut to[2], from_half, _mm512_unpacklo_epi64(ab_high, cd_high));
            store(&mut to[3], from_half, _mm512_unpackhi_epi64(ab_high, cd_high));
        }
    }
}
