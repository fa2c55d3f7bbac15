//! The instruction sets that the mesher is compiled for, and the steps that differ among them.

use std::fmt;

use farfield_storage::{EDGE, Node, Plane, Slice};

use super::Greedy;
use super::emit::{self, Looks, Shapes, Waiting};
use super::runs::{Runs, Slices};
use crate::{Mesh, MeshOptions, Quad};

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CpuPath(Path);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Path {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(super::avx2::Avx2),
}

impl CpuPath {
    /// The path that runs on every CPU.
    pub const PORTABLE: Self = Self(Path::Portable);

    /// The fastest path that this CPU can run.
    pub fn fastest() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = super::avx2::Avx2::detect() {
            return Self(Path::Avx2(avx2));
        }
        Self::PORTABLE
    }

    pub(crate) fn mesh(
        self,
        greedy: &mut Greedy,
        node: &Node,
        options: MeshOptions,
        mesh: &mut Mesh,
    ) {
        match self.0 {
            Path::Portable => greedy.mesh(Portable, node, options, mesh),
            #[cfg(target_arch = "x86_64")]
            Path::Avx2(avx2) => greedy.mesh(avx2, node, options, mesh),
        }
    }
}

impl fmt::Display for CpuPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::PORTABLE { "portable" } else { "avx2" })
    }
}

/// Evaluates an expression in a function of its own, compiled for `$isa`.
/// All that the expression calls must be `#[inline(always)]`.
macro_rules! compiled {
    ($isa:expr, $step:expr) => {
        $isa.run(
            #[inline(always)]
            || $step,
        )
    };
}
pub(super) use compiled;

/// The provided methods are the portable path, and define what the others must do.
pub(super) trait Isa: Copy {
    /// See [`compiled`].
    #[inline(never)]
    fn run<T>(self, step: impl FnOnce() -> T) -> T {
        step()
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

    /// Fills `waiting` with the rows of `slices` in which a quad starts.
    fn list_rows(self, runs: &Runs, slices: Slices, waiting: &mut Waiting) {
        emit::list_rows(runs, slices, waiting);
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
struct Portable;

impl Isa for Portable {}
