//! Emits a group's quads: first their positions and widths (their *shapes*), then the heights of
//! those that span several rows, and last their materials and AO.
//!
//! Shapes are emitted in rounds: the first quad of every row, then the second of every row that has
//! one, and so on. Rows are ordered by `w` and then `v`. Looping over each row's few bits would
//! cause a branch misprediction in every row. A round has no data-dependent branch, and vectorises
//! over up to sixteen rows.

use farfield_storage::{Axis, Chunk, EDGE, Facing};

use super::ao::AoSlice;
use super::indices::Indices;
use super::isa::Isa;
use super::runs::{RunInputs, Runs};
use super::transposed::Slices;
use crate::{Layer, Mesh, Quad};

const ROWS: usize = EDGE * EDGE;
/// Padding at the end of each list, so that a SIMD store may overrun the last entry.
pub(super) const SLACK: usize = 16;

/// The inputs for emitting one group's quads.
pub(super) struct Group<'a> {
    pub(super) indices: Indices<'a>,
    pub(super) layer: Layer,
    pub(super) facing: Facing,
    pub(super) surface: RunInputs<'a>,
}

/// The rows that still have quads to emit, as a structure of arrays.
#[repr(C, align(64))]
pub(super) struct Pending {
    /// Each row's `v` and `w`, shifted to their bit positions in a quad.
    pub(super) rows: [u32; ROWS + SLACK],
    /// Each row's runs that start a quad and have not been emitted yet.
    pub(super) firsts: [u32; ROWS + SLACK],
    /// Each row's bits of [`Runs::joined`].
    pub(super) joined: [u32; ROWS + SLACK],
    /// The next row's bits of [`Runs::repeats`].
    pub(super) repeats: [u32; ROWS + SLACK],
    pub(super) count: usize,
}

/// The low words of a group's quads, without their facing.
#[repr(C, align(64))]
pub(super) struct Shapes {
    pub(super) words: [u32; ROWS * EDGE + SLACK],
    /// The indices in `words` of the quads that are more than one row high.
    pub(super) tall: [u16; ROWS * EDGE / 2 + SLACK],
    pub(super) count: usize,
    pub(super) tall_count: usize,
}

/// The data that completes a shape into a quad: its facing, material and AO.
pub(super) struct Attributes<'a> {
    pub(super) axis: Axis,
    /// The facing and the cap bit.
    pub(super) flags: u32,
    pub(super) indices: Indices<'a>,
    /// The palette, padded to at least 32 entries and to every index that the planes can encode.
    pub(super) palette: &'a [u32],
    pub(super) ao_slices: Option<&'a [AoSlice; EDGE]>,
}

pub(super) struct Emitter {
    runs: Runs,
    pending: [Pending; 2],
    shapes: Box<Shapes>,
    palette: Vec<u32>,
}

impl Default for Emitter {
    fn default() -> Self {
        let pending =
            || Pending { rows: [0; _], firsts: [0; _], joined: [0; _], repeats: [0; _], count: 0 };
        let shapes = Box::new(Shapes { words: [0; _], tall: [0; _], count: 0, tall_count: 0 });
        Self { runs: Runs::default(), pending: [pending(), pending()], shapes, palette: Vec::new() }
    }
}

impl Emitter {
    /// Readies the palette for the groups of one layer.
    pub(super) fn begin(&mut self, chunk: &Chunk, layer: Layer) {
        let (palette, plane_count) = match chunk.materials_of(layer.class()) {
            only @ [_] => (only, 0),
            _ => (chunk.palette(layer.class()), chunk.planes().len()),
        };
        self.palette.clear();
        self.palette.extend(palette.iter().map(|id| u32::from(id.0)));
        self.palette.resize((1 << plane_count).max(32), 0);
    }

    #[inline(always)]
    pub(super) fn emit(&mut self, isa: impl Isa, group: &Group<'_>, mesh: &mut Mesh) {
        let ([mut now, mut next], shapes) = (self.pending.each_mut(), &mut *self.shapes);
        (shapes.count, shapes.tall_count) = (0, 0);
        isa.list_rows(&group.surface, &mut self.runs, now);
        while now.count > 0 {
            isa.round(now, next, shapes);
            std::mem::swap(&mut now, &mut next);
        }
        for &at in &shapes.tall[..shapes.tall_count] {
            let word = &mut shapes.words[usize::from(at) % (ROWS * EDGE)];
            let (row, last) =
                (*word as usize >> 5, (*word + (*word >> Quad::WIDTH_SHIFT)) as usize);
            let taller = isa.streak(self.runs.repeats.from(row % ROWS + 1), last % EDGE);
            *word |= (taller as u32) << Quad::HEIGHT_SHIFT;
        }
        let cap = if group.layer == Layer::Cap { Quad::CAP as u32 } else { 0 };
        let attrs = Attributes {
            axis: group.facing.axis(),
            flags: (group.facing as u32) << Quad::FACING_SHIFT | cap,
            indices: group.indices,
            palette: &self.palette,
            ao_slices: group.surface.ao_slices,
        };
        let start = mesh.quads.len();
        isa.finish_quads(shapes, &attrs, &mut mesh.quads);
        mesh.end_group(group.layer, group.facing, start);
    }
}

/// The portable form of [`Isa::list_rows`].
pub(super) fn list_rows(runs: &Runs, slices: Slices, pending: &mut Pending) {
    let mut count = 0;
    for w in slices.map(|w| w % EDGE) {
        for (v, &firsts) in runs.firsts[w].iter().enumerate() {
            (pending.rows[count % ROWS], pending.firsts[count % ROWS]) =
                (((w * EDGE + v) << 5) as u32, firsts);
            count += usize::from(firsts != 0);
        }
    }
    for n in 0..count {
        let row = (pending.rows[n] >> 5) as usize % ROWS;
        [pending.joined[n], pending.repeats[n]] =
            [runs.joined.from::<1>(row)[0], runs.repeats.from::<1>(row + 1)[0]];
    }
    pending.count = count;
}

/// The portable form of [`Isa::round`].
pub(super) fn round(now: &Pending, next: &mut Pending, shapes: &mut Shapes) {
    let (mut kept, mut tall) = (0, shapes.tall_count);
    for (n, at) in (0..now.count.min(ROWS)).zip(shapes.count..) {
        let (row, firsts, joined, repeats) =
            (now.rows[n], now.firsts[n], now.joined[n], now.repeats[n]);
        let (rest, to) = (firsts & firsts.wrapping_sub(1), kept % ROWS);
        (next.rows[to], next.firsts[to], next.joined[to], next.repeats[to]) =
            (row, rest, joined, repeats);
        kept += usize::from(rest != 0);

        let last = firsts.trailing_zeros() % 32;
        let wider = (joined << (31 - last)).leading_ones();
        shapes.words[at] = (row + last - wider) | wider << Quad::WIDTH_SHIFT;
        shapes.tall[tall] = at as u16;
        tall += (repeats >> last & 1) as usize;
    }
    (next.count, shapes.count, shapes.tall_count) = (kept, shapes.count + now.count, tall);
}

/// The portable form of [`Isa::finish_quads`].
pub(super) fn finish_quads(shapes: &Shapes, attrs: &Attributes<'_>, quads: &mut Vec<Quad>) {
    quads.extend(shapes.words[..shapes.count].iter().map(|&word| {
        let [u, v, w] = [0, 5, 10].map(|shift| (word >> shift & 31) as usize);
        let ([x, y, z], planes) = (attrs.axis.to_xyz([u, v, w]), attrs.indices.planes);
        let index = planes.iter().rfold(0, |index, plane| index << 1 | plane[y][z] >> x & 1);
        let ao = attrs.ao_slices.map_or(0, |ao_slices| ao_slices[w].ao(u, v).0);
        let material = u64::from(attrs.palette[index as usize]) << Quad::MATERIAL_SHIFT;
        Quad(u64::from(word | attrs.flags) | material | u64::from(ao) << Quad::AO_SHIFT)
    }));
}
