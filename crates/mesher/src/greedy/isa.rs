//! The instruction sets that the mesher is compiled for, and the steps that differ among them.

use farfield_simd::{CpuPath, vectorised};
use farfield_storage::{EDGE, Plane, Slice};

use super::emit::{self, Looks, Shapes, Waiting};
use super::runs::{Runs, Surface};
use crate::Quad;

/// The provided methods are the portable path, and define what the others must do.
pub(super) trait Isa: Copy {
    /// Whether [`Self::dress`] gathers, and so gains by [regrouped](super::indices) planes.
    const GATHERS: bool = false;

    /// For [`farfield_simd::vectorised`].
    #[inline(always)]
    fn run<T>(self, step: impl FnOnce() -> T) -> T {
        CpuPath::PORTABLE.run(step)
    }

    /// Exchanges `u` and `w`.
    fn swap_bits_and_slices(self, from: &Plane, to: &mut Plane) {
        to.clone_from(from);
        to.swap_bits_and_slices();
    }

    /// Exchanges `v` and `w`.
    fn swap_rows_and_slices(self, from: &Plane, to: &mut Plane) {
        for w in 0..EDGE {
            to[w] = std::array::from_fn(|v| from[v][w]);
        }
    }

    /// Fills `waiting` with the rows in which a quad starts, and finds at least [`Runs::repeats`].
    fn list_rows(self, surface: &Surface<'_>, runs: &mut Runs, waiting: &mut Waiting) {
        vectorised!(self, runs.find(surface));
        emit::list_rows(runs, surface.faces.slices, waiting);
    }

    /// Adds a shape for the lowest run of each row of `now`. Rows with more go to `next`.
    fn round(self, now: &Waiting, next: &mut Waiting, shapes: &mut Shapes) {
        emit::round(now, next, shapes);
    }

    /// Adds a whole quad for each shape.
    fn dress(self, shapes: &Shapes, looks: &Looks<'_>, quads: &mut Vec<Quad>) {
        emit::dress(shapes, looks, quads);
    }

    /// How many of the leading `rows` have `bit` set. It is never all of them.
    #[inline(always)]
    fn streak(self, rows: &Slice, bit: usize) -> usize {
        rows.iter().take_while(|row| **row >> bit & 1 == 1).count()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Isa for Portable {}
