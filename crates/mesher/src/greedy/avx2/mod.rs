//! The AVX2 forms of the mesher's steps.
#![expect(unsafe_code, reason = "SIMD intrinsics")]

mod emit;
mod transpose;

use std::arch::x86_64::*;

use farfield_simd::{Avx2, vectorised};
use farfield_storage::{Plane, Slice};

use self::transpose::{load, swap_bits_and_slices, swap_rows_and_slices};
use super::emit::{Attributes, Pending, Shapes};
use super::isa::Isa;
use super::runs::{RunInputs, Runs};
use crate::Quad;

impl Isa for Avx2 {
    const GATHERS: bool = true;

    #[inline(always)]
    fn run<T>(self, step: impl FnOnce() -> T) -> T {
        Avx2::run(self, step)
    }

    fn swap_bits_and_slices(self, from: &Plane, to: &mut Plane) {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { swap_bits_and_slices(from, to) }
    }

    fn swap_rows_and_slices(self, from: &Plane, to: &mut Plane) {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { swap_rows_and_slices(from, to) }
    }

    fn list_rows(self, surface: &RunInputs<'_>, runs: &mut Runs, pending: &mut Pending) {
        vectorised!(self, runs.find(surface));
        // SAFETY: `self` proves that the CPU has these features.
        unsafe { emit::list_rows(runs, surface.faces.slices, pending) }
    }

    #[inline(always)]
    fn round(self, now: &Pending, next: &mut Pending, shapes: &mut Shapes) {
        // SAFETY: `self` proves that the CPU has these features.
        unsafe { emit::round(now, next, shapes) }
    }

    #[inline(always)]
    fn finish_quads(self, shapes: &Shapes, attrs: &Attributes<'_>, quads: &mut Vec<Quad>) {
        // SAFETY: `self` proves that the CPU has these features.
        unsafe { emit::finish_quads(shapes, attrs, quads) }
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
