//! The AVX2 forms of the mesher's steps.
#![expect(unsafe_code, reason = "SIMD intrinsics")]

use std::arch::x86_64::*;

use bytemuck::cast;
use farfield_storage::{Plane, Slice};

use super::emit::Waiting;
use super::isa::Isa;

/// Proof that the CPU has AVX2 and the bit instructions that come with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }
}

impl Isa for Avx2 {
    #[inline(always)]
    fn run<T>(self, step: impl FnOnce() -> T) -> T {
        #[inline(never)]
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn compiled<T>(step: impl FnOnce() -> T) -> T {
            step()
        }
        // SAFETY: `self` proves that the CPU has these features.
        unsafe { compiled(step) }
    }

    fn swap_bits_and_slices(self, from: &Plane, to: &mut Plane) {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { swap_bits_and_slices(from, to) }
    }

    fn swap_rows_and_slices(self, from: &Plane, to: &mut Plane) {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { swap_rows_and_slices(from, to) }
    }

    #[inline(always)]
    fn append_rows(
        self,
        slice: &Slice,
        first_row: usize,
        waiting: &mut Waiting,
        mut count: usize,
    ) -> usize {
        for group in 0..4 {
            let runs = load(slice, group);
            // SAFETY: `self` proves that the CPU has AVX2.
            let (rows, runs, kept) = unsafe {
                let empty = _mm256_cmpeq_epi32(runs, _mm256_setzero_si256());
                let kept = !_mm256_movemask_ps(_mm256_castsi256_ps(empty)) as u8;
                let lanes = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(SET_BITS[usize::from(kept)]));
                let first = _mm256_set1_epi32((first_row + 8 * group) as i32);
                (_mm256_add_epi32(first, lanes), _mm256_permutevar8x32_epi32(runs, lanes), kept)
            };
            let at = count % 1024;
            waiting.rows[at..at + 8].copy_from_slice(&cast::<_, [u32; 8]>(rows));
            waiting.runs[at..at + 8].copy_from_slice(&cast::<_, [u32; 8]>(runs));
            count += kept.count_ones() as usize;
        }
        count
    }

    #[inline(always)]
    fn streak(self, rows: &Slice, bit: usize) -> usize {
        // SAFETY: `self` proves that the CPU has AVX2.
        let eight = |group: usize| unsafe {
            let to_sign = _mm256_sll_epi32(load(rows, group), _mm_cvtsi32_si128(31 - bit as i32));
            (_mm256_movemask_ps(_mm256_castsi256_ps(to_sign)) as u32) << (8 * group)
        };
        let first = eight(0);
        if first != 0xff {
            return first.trailing_ones() as usize;
        }
        (first | eight(1) | eight(2) | eight(3)).trailing_ones() as usize
    }
}

/// The positions of the set bits of each byte, a byte each.
static SET_BITS: [i64; 256] = {
    let (mut table, mut byte) = ([0; 256], 1);
    while byte < 256 {
        table[byte] = table[byte & (byte - 1)] << 8 | byte.trailing_zeros() as i64;
        byte += 1;
    }
    table
};

#[inline(always)]
fn load(slice: &Slice, group: usize) -> __m256i {
    cast(slice.as_chunks::<8>().0[group])
}

#[inline(always)]
fn store(slice: &mut Slice, group: usize, rows: __m256i) {
    slice.as_chunks_mut::<8>().0[group] = cast(rows);
}

/// The block swaps of [`Plane::swap_bits_and_slices`], in two passes that stay in registers.
#[target_feature(enable = "avx2")]
fn swap_bits_and_slices(from: &Plane, to: &mut Plane) {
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
fn swap_rows_and_slices(from: &Plane, to: &mut Plane) {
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
