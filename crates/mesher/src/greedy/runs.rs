//! Exposed faces, their runs along `u`, and the runs that repeat from row to row.

use farfield_simd::one_at_a_time;
use farfield_storage::{EDGE, Plane, Slice};

use super::ao::AoSlice;
use super::transposed::Slices;

/// The faces of one group: the cells of `own` that have none of `hiding` in front.
#[derive(Clone, Copy)]
pub(super) struct Faces<'a> {
    own: &'a Plane,
    /// The slice in front of each slice of `own`. The outermost slice has `wall` in front instead.
    hiding: &'a [Slice],
    first: usize,
    wall: &'a Slice,
    /// The slices that have any face.
    pub(super) slices: Slices,
}

impl<'a> Faces<'a> {
    /// The exposed faces of both facings of an axis. `walls` holds the apron's hiding cells at each
    /// end.
    #[inline(always)]
    pub(super) fn exposed(own: &'a Plane, hiding: &'a Plane, walls: &'a [Slice; 2]) -> [Self; 2] {
        let mut negative = u64::from(any_without(&own[0], &walls[0]));
        let mut positive = u64::from(any_without(&own[EDGE - 1], &walls[1])) << (EDGE - 1);
        for w in 1..EDGE {
            one_at_a_time();
            negative |= u64::from(any_without(&own[w], &hiding[w - 1])) << w;
            positive |= u64::from(any_without(&own[w - 1], &hiding[w])) << (w - 1);
        }
        let (before, after) = (&hiding.0[..EDGE - 1], &hiding.0[1..]);
        [
            Self { own, hiding: before, first: 1, wall: &walls[0], slices: Slices(negative) },
            Self { own, hiding: after, first: 0, wall: &walls[1], slices: Slices(positive) },
        ]
    }

    /// The cap faces of the boundary slice `w`: its cells that the apron hides. `gaps` marks where
    /// the apron does not hide.
    #[inline(always)]
    pub(super) fn cap(own: &'a Plane, w: usize, gaps: &'a Slice) -> Self {
        let slices = Slices(u64::from(any_without(&own[w], gaps)) << w);
        Self { own, hiding: &[], first: 0, wall: gaps, slices }
    }

    /// A slice's cells, and those that hide them.
    #[inline(always)]
    pub(super) fn of(&self, w: usize) -> [&'a Slice; 2] {
        [&self.own[w], self.hiding.get(w.wrapping_sub(self.first)).unwrap_or(self.wall)]
    }
}

#[inline(always)]
fn any_without(own: &Slice, hiding: &Slice) -> bool {
    let mut any = 0;
    for v in 0..EDGE {
        any |= own[v] & !hiding[v];
    }
    any != 0
}

/// The inputs for finding one group's runs.
pub(super) struct RunInputs<'a> {
    pub(super) faces: Faces<'a>,
    /// The changes of material along `u` and `v`.
    pub(super) edges: [&'a Plane; 2],
    pub(super) ao_slices: Option<&'a [AoSlice; EDGE]>,
}

/// A plane with padding at both ends, so that SIMD loads may overrun it.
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

/// The runs of one group. Each run is marked by the bit of its last cell.
#[derive(Default)]
pub(super) struct Runs {
    /// Faces that merge with the one before them in their row.
    pub(super) joined: Rows,
    /// Faces whose AO allows merging along `v`.
    stackable: Rows,
    /// Runs that repeat the row before. The first row of every slice is always empty.
    pub(super) repeats: Rows,
    /// Runs that do not repeat the previous row. Each starts a quad.
    pub(super) firsts: Plane,
}

impl Runs {
    #[inline(always)]
    pub(super) fn find(&mut self, &RunInputs { faces, edges, ao_slices }: &RunInputs<'_>) {
        for w in faces.slices.map(|w| w % EDGE) {
            let ao_edges = ao_slices.map_or(&[[0; EDGE]; 2], |ao_slices| &ao_slices[w].ao_edges);
            let (mut joined, mut stackable, [own, hiding]) = ([0; EDGE], [0; EDGE], faces.of(w));
            for v in 0..EDGE {
                let cells = own[v] & !hiding[v];
                let flat = cells & !ao_edges[0][v];
                joined[v] = flat & flat << 1 & !edges[0][w][v];
                stackable[v] = cells & !ao_edges[1][v];
            }
            (*self.joined.slice_mut(w), *self.stackable.slice_mut(w)) = (joined, stackable);
        }
        // `black_box` stops the optimiser from peeling off the first row, which would break
        // vectorisation.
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
            let (mut repeats, mut firsts, [own, hiding]) = ([0; EDGE], [0; EDGE], faces.of(w));
            for v in 0..EDGE {
                let cells = own[v] & !hiding[v];
                let (starts, ends) = (cells & !joined[0][v], cells & !(joined[0][v] >> 1));
                let cut_apart = joined[0][v] ^ joined[1][v];
                let alike = stackable[0][v] & stackable[1][v] & has_row_before[v];
                let alike = alike & !(edges[1][w][v] | cut_apart | cut_apart >> 1);
                // Adding 1 at a run's start carries to its end only if every cell matches the
                // previous row.
                repeats[v] = (alike & !ends).wrapping_add(starts) & ends & alike;
                firsts[v] = ends & !repeats[v];
            }
            (*self.repeats.slice_mut(w), self.firsts[w]) = (repeats, firsts);
        }
    }
}
