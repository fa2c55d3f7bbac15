//! Exposed faces, their runs along `u`, and the runs that repeat from row to row.

use farfield_simd::one_at_a_time;
use farfield_storage::{EDGE, Plane, Slice};

use super::ao::Front;
use super::frames::Slices;

/// The faces of one group. Only `slices` hold any, and only they are written.
#[derive(Default)]
pub(super) struct Faces {
    pub(super) cells: Plane,
    pub(super) slices: Slices,
}

impl Faces {
    /// The cells of `own` with neither of `hiding` in front, for both facings of an axis.
    /// `walls` are the hiding cells beyond the first and the last slice.
    #[inline(always)]
    pub(super) fn find_exposed(
        both: &mut [Self; 2],
        own: &Plane,
        hiding: [&Plane; 2],
        walls: &[Slice; 2],
    ) {
        let [negative, positive] = both;
        (negative.slices, positive.slices) = (Slices(0), Slices(0));
        negative.keep(0, |v| own[0][v] & !walls[0][v]);
        for w in 1..EDGE {
            one_at_a_time();
            negative.keep(w, |v| own[w][v] & !(hiding[0][w - 1][v] | hiding[1][w - 1][v]));
            positive.keep(w - 1, |v| own[w - 1][v] & !(hiding[0][w][v] | hiding[1][w][v]));
        }
        positive.keep(EDGE - 1, |v| own[EDGE - 1][v] & !walls[1][v]);
    }

    /// The cells of the boundary slice `w` that `wall` hides.
    #[inline(always)]
    pub(super) fn find_cap(&mut self, own: &Plane, w: usize, wall: &Slice) {
        self.slices = Slices(0);
        self.keep(w, |v| own[w][v] & wall[v]);
    }

    #[inline(always)]
    fn keep(&mut self, w: usize, row: impl Fn(usize) -> u32) {
        let (mut rows, mut any) = ([0; EDGE], 0);
        for (v, slot) in rows.iter_mut().enumerate() {
            *slot = row(v);
            any |= *slot;
        }
        self.cells[w] = rows;
        self.slices.0 |= u64::from(any != 0) << w;
    }
}

/// All that the runs of a group depend on.
pub(super) struct Surface<'a> {
    pub(super) faces: &'a Faces,
    /// The changes of material along `u` and `v`.
    pub(super) edges: [&'a Plane; 2],
    pub(super) fronts: Option<&'a [Front; EDGE]>,
}

/// A plane with room before and after, so that loads may run over either end.
#[repr(C, align(64))]
pub(super) struct Rows([u32; 16 + EDGE * EDGE + 48]);

impl Default for Rows {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Rows {
    /// `N` rows from `row` on, counted through the whole plane. `row` may be −1.
    #[inline(always)]
    pub(super) fn from<const N: usize>(&self, row: usize) -> &[u32; N] {
        self.0[row.wrapping_add(16)..].first_chunk().expect("the padding is wide enough")
    }

    #[inline(always)]
    pub(super) fn slice_mut(&mut self, w: usize) -> &mut Slice {
        self.0[16 + w * EDGE..].first_chunk_mut().expect("the slice is in the plane")
    }
}

/// The runs of one group. A run is known by its last cell.
#[derive(Default)]
pub(super) struct Runs {
    /// Faces that merge with the one before them in their row.
    pub(super) joined: Rows,
    /// Faces whose shading lets them merge along `v`.
    stackable: Rows,
    /// Runs that repeat the row before. The first row of every slice is always empty.
    pub(super) repeats: Rows,
    /// The other runs. Each starts a quad.
    pub(super) firsts: Plane,
}

impl Runs {
    #[inline(always)]
    pub(super) fn find(&mut self, &Surface { faces, edges, fronts }: &Surface<'_>) {
        for w in faces.slices.map(|w| w % EDGE) {
            let bends = fronts.map_or(&[[0; EDGE]; 2], |fronts| &fronts[w].bends);
            let (mut joined, mut stackable) = ([0; EDGE], [0; EDGE]);
            for v in 0..EDGE {
                let flat = faces.cells[w][v] & !bends[0][v];
                joined[v] = flat & flat << 1 & !edges[0][w][v];
                stackable[v] = faces.cells[w][v] & !bends[1][v];
            }
            (*self.joined.slice_mut(w), *self.stackable.slice_mut(w)) = (joined, stackable);
        }
        // Opaque to the optimiser, which would else peel the first row off and lose the vectors.
        let has_row_before: &Slice = std::hint::black_box(
            &const {
                let mut rows = [!0; EDGE];
                rows[0] = 0;
                rows
            },
        );
        for w in faces.slices.map(|w| w % EDGE) {
            let [row, before] = [w * EDGE, (w * EDGE).wrapping_sub(1)];
            let joined: [&Slice; 2] = [self.joined.from(row), self.joined.from(before)];
            let stackable: [&Slice; 2] = [self.stackable.from(row), self.stackable.from(before)];
            let (mut repeats, mut firsts) = ([0; EDGE], [0; EDGE]);
            for v in 0..EDGE {
                let cells = faces.cells[w][v];
                let (starts, ends) = (cells & !joined[0][v], cells & !(joined[0][v] >> 1));
                let cut_apart = joined[0][v] ^ joined[1][v];
                let alike = stackable[0][v] & stackable[1][v] & has_row_before[v];
                let alike = alike & !(edges[1][w][v] | cut_apart | cut_apart >> 1);
                // A carry from a run's start reaches its end only through cells that are alike.
                repeats[v] = (alike & !ends).wrapping_add(starts) & ends & alike;
                firsts[v] = ends & !repeats[v];
            }
            (*self.repeats.slice_mut(w), self.firsts[w]) = (repeats, firsts);
        }
    }
}
