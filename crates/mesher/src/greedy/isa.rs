//! The instruction sets that the mesher is compiled for, and the steps that differ among them.

use farfield_simd::{CpuPath, vectorised};
use farfield_storage::{EDGE, Plane, Slice};

use super::emit::{self, Attributes, Pending, Shapes};
use super::runs::{RunInputs, Runs};
use crate::Quad;

/// An instruction set. The default methods are the portable path, which the others must match.
pub(super) trait Isa: Copy {
    /// Whether [`Self::finish_quads`] uses gathers, and so benefits from [interleaved](super::indices)
    /// planes.
    const GATHERS: bool = false;

    /// Runs `step` compiled for this instruction set. [`farfield_simd::vectorised`] calls it.
    #[inline(always)]
    fn run<T>(self, step: impl FnOnce() -> T) -> T {
        CpuPath::PORTABLE.run(step)
    }

    /// Transposes `u` and `w`.
    fn swap_bits_and_slices(self, from: &Plane, to: &mut Plane) {
        to.clone_from(from);
        to.swap_bits_and_slices();
    }

    /// Transposes `v` and `w`.
    fn swap_rows_and_slices(self, from: &Plane, to: &mut Plane) {
        for w in 0..EDGE {
            to[w] = std::array::from_fn(|v| from[v][w]);
        }
    }

    /// Fills `pending` with the rows in which a quad starts, and finds at least [`Runs::repeats`].
    fn list_rows(self, surface: &RunInputs<'_>, runs: &mut Runs, pending: &mut Pending) {
        vectorised!(self, runs.find(surface));
        emit::list_rows(runs, surface.faces.slices, pending);
    }

    /// Adds a shape for the lowest run of each row of `now`. Rows with more go to `next`.
    fn round(self, now: &Pending, next: &mut Pending, shapes: &mut Shapes) {
        emit::round(now, next, shapes);
    }

    /// Completes each shape with its facing, material and AO, and appends it to `quads`.
    fn finish_quads(self, shapes: &Shapes, attrs: &Attributes<'_>, quads: &mut Vec<Quad>) {
        emit::finish_quads(shapes, attrs, quads);
    }

    /// How many leading `rows` have `bit` set. At least one row must lack it.
    #[inline(always)]
    fn streak(self, rows: &Slice, bit: usize) -> usize {
        rows.iter().take_while(|row| **row >> bit & 1 == 1).count()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Isa for Portable {}
