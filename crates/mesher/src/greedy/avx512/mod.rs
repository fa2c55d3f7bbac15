//! The AVX-512 forms of the mesher's steps.
#![expect(unsafe_code, reason = "SIMD intrinsics")]

mod emit;
mod transpose;

use std::arch::x86_64::*;

use bytemuck::cast;
use farfield_simd::Avx512;
use farfield_storage::{Plane, Slice};

use super::emit::{Looks, Shapes, Waiting};
use super::isa::Isa;
use super::runs::{Runs, Surface};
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
        // SAFETY: likewise.
        unsafe { transpose::swap_rows_and_slices(from, to) }
    }

    fn list_rows(self, surface: &Surface<'_>, runs: &mut Runs, waiting: &mut Waiting) {
        // SAFETY: likewise.
        unsafe { emit::list_rows(surface, runs, waiting) }
    }

    #[inline(always)]
    fn round(self, now: &Waiting, next: &mut Waiting, shapes: &mut Shapes) {
        // SAFETY: likewise.
        unsafe { emit::round(now, next, shapes) }
    }

    #[inline(always)]
    fn dress(self, shapes: &Shapes, looks: &Looks<'_>, quads: &mut Vec<Quad>) {
        // SAFETY: likewise.
        unsafe { emit::dress(shapes, looks, quads) }
    }

    #[inline(always)]
    fn streak(self, rows: &Slice, bit: usize) -> usize {
        // SAFETY: likewise.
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
