//! Writing a group's quads: first their shapes, then the heights of the tall ones, then their looks.
//!
//! Shapes come out in rounds: the first quad of every row, then the second of every row that has
//! one, and so on, with rows in the order of `w` and then `v`. A loop over each row's few bits
//! would mispredict once a row. A round has no branch that depends on the cells, and takes sixteen
//! rows at a time as well as one.

use farfield_storage::{Axis, Chunk, EDGE, Facing};

use super::ao::Front;
use super::frames::Slices;
use super::indices::Indices;
use super::isa::Isa;
use super::runs::{Runs, Surface};
use crate::{Layer, Mesh, Quad};

const ROWS: usize = EDGE * EDGE;
/// Lists have this much room beyond their longest, so that a SIMD store may run over the end.
pub(super) const SLACK: usize = 16;

/// All that the quads of one group are made from.
pub(super) struct Group<'a> {
    pub(super) indices: Indices<'a>,
    pub(super) layer: Layer,
    pub(super) facing: Facing,
    pub(super) surface: Surface<'a>,
}

/// The rows that still have quads to give.
#[repr(C, align(64))]
pub(super) struct Waiting {
    /// Each row's number, as the bits of `v` and `w` in a quad.
    pub(super) rows: [u32; ROWS + SLACK],
    /// Its runs that start a quad and have not had their turn.
    pub(super) firsts: [u32; ROWS + SLACK],
    /// Its bits of [`Runs::joined`].
    pub(super) joined: [u32; ROWS + SLACK],
    /// The next row's bits of [`Runs::repeats`].
    pub(super) repeats: [u32; ROWS + SLACK],
    pub(super) count: usize,
}

/// The low words of a group's quads, without their facing.
#[repr(C, align(64))]
pub(super) struct Shapes {
    pub(super) words: [u32; ROWS * EDGE + SLACK],
    /// The places in `words` of the quads that are more than one row high.
    pub(super) tall: [u16; ROWS * EDGE / 2 + SLACK],
    pub(super) count: usize,
    pub(super) tall_count: usize,
}

/// How to find the rest of a quad from its shape.
pub(super) struct Looks<'a> {
    pub(super) axis: Axis,
    /// The facing and the cap bit.
    pub(super) flags: u32,
    pub(super) indices: Indices<'a>,
    /// Every index that their planes can spell has an entry, and there are at least 32.
    pub(super) palette: &'a [u32],
    pub(super) fronts: Option<&'a [Front; EDGE]>,
}

pub(super) struct Emitter {
    runs: Runs,
    waiting: [Waiting; 2],
    shapes: Box<Shapes>,
    palette: Vec<u32>,
}

impl Default for Emitter {
    fn default() -> Self {
        let waiting =
            || Waiting { rows: [0; _], firsts: [0; _], joined: [0; _], repeats: [0; _], count: 0 };
        let shapes = Box::new(Shapes { words: [0; _], tall: [0; _], count: 0, tall_count: 0 });
        Self { runs: Runs::default(), waiting: [waiting(), waiting()], shapes, palette: Vec::new() }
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
        let ([mut now, mut next], shapes) = (self.waiting.each_mut(), &mut *self.shapes);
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
        let looks = Looks {
            axis: group.facing.axis(),
            flags: (group.facing as u32) << Quad::FACING_SHIFT | cap,
            indices: group.indices,
            palette: &self.palette,
            fronts: group.surface.fronts,
        };
        let start = mesh.quads.len();
        isa.dress(shapes, &looks, &mut mesh.quads);
        mesh.end_group(group.layer, group.facing, start);
    }
}

/// The portable form of [`Isa::list_rows`].
pub(super) fn list_rows(runs: &Runs, slices: Slices, waiting: &mut Waiting) {
    let mut count = 0;
    for w in slices.map(|w| w % EDGE) {
        for (v, &firsts) in runs.firsts[w].iter().enumerate() {
            (waiting.rows[count % ROWS], waiting.firsts[count % ROWS]) =
                (((w * EDGE + v) << 5) as u32, firsts);
            count += usize::from(firsts != 0);
        }
    }
    for n in 0..count {
        let row = (waiting.rows[n] >> 5) as usize % ROWS;
        [waiting.joined[n], waiting.repeats[n]] =
            [runs.joined.from::<1>(row)[0], runs.repeats.from::<1>(row + 1)[0]];
    }
    waiting.count = count;
}

/// The portable form of [`Isa::round`].
pub(super) fn round(now: &Waiting, next: &mut Waiting, shapes: &mut Shapes) {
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

/// The portable form of [`Isa::dress`].
pub(super) fn dress(shapes: &Shapes, looks: &Looks<'_>, quads: &mut Vec<Quad>) {
    quads.extend(shapes.words[..shapes.count].iter().map(|&word| {
        let [u, v, w] = [0, 5, 10].map(|shift| (word >> shift & 31) as usize);
        let ([x, y, z], planes) = (looks.axis.to_xyz([u, v, w]), looks.indices.planes);
        let index = planes.iter().rfold(0, |index, plane| index << 1 | plane[y][z] >> x & 1);
        let ao = looks.fronts.map_or(0, |fronts| fronts[w].ao(u, v).0);
        let material = u64::from(looks.palette[index as usize]) << Quad::MATERIAL_SHIFT;
        Quad(u64::from(word | looks.flags) | material | u64::from(ao) << Quad::AO_SHIFT)
    }));
}
