//! The AVX-512 forms of the mesher's steps.
#![expect(unsafe_code, reason = "SIMD intrinsics")]

mod emit;
mod transpose;

use std::arch::x86_64::*;

use bytemuck::cast;
use farfield_simd::Avx512;
use farfield_storage::{Plane, Slice};

use super::emit::{Attributes, Pending, Shapes};
use super::isa::Isa;
use super::runs::{RunInputs, Runs};
use crate::Quad;

impl Isa for Avx512 {
    const GATHERS: bool = true;

    #[inline(always)]
    fn run<T>(self, step: impl FnOnce() -> T) -> T {
        Avx512::run(self, step)
    }

    fn swap_bits_and_slices(self, from: &Plane, to: &mut Plane) {
        // SAFETY: `self` proves that the CPU has these features.
        unsafe { transpose::swap_bits_and_slices(from, to) }
    }

    fn swap_rows_and_slices(self, from: &Plane, to: &mut Plane) {
        // SAFETY: `self` proves that the CPU has these features.
        unsafe { transpose::swap_rows_and_slices(from, to) }
    }

    fn list_rows(self, surface: &RunInputs<'_>, runs: &mut Runs, pending: &mut Pending) {
        // SAFETY: `self` proves that the CPU has these features.
        unsafe { emit::list_rows(surface, runs, pending) }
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
        // SAFETY: `self` proves that the CPU has these features.
        let sixteen = |half: usize| unsafe {
            _mm512_test_epi32_mask(
                cast(rows.as_chunks::<16>().0[half]),
                _mm512_set1_epi32(1 << bit),
            )
        };
        match sixteen(0) {
            u16::MAX => 16 + sixteen(1).trailing_ones() as usize,
            first => first.trailing_ones() as usize,
        }
    }
}
