//! Writing a group's quads.
//!
//! They come out in rounds: the first quad of every row, then the second of every row that has
//! one, and so on, with rows in the order of `w` and then `v`. A loop over each row's few bits
//! would mispredict once a row; a round has no branch that depends on the cells.

use std::mem::MaybeUninit;

use farfield_storage::{Axis, Chunk, EDGE, Facing, MaterialId, Plane};

use super::isa::Isa;
use super::occlusion::Front;
use super::runs::{Runs, Slices};
use crate::{Layer, Mesh, Quad};

const ROWS: usize = EDGE * EDGE;

/// All that the quads of one group are made from.
pub(super) struct Group<'a> {
    pub(super) chunk: &'a Chunk,
    pub(super) layer: Layer,
    pub(super) facing: Facing,
    pub(super) runs: &'a Runs,
    pub(super) fronts: Option<&'a [Front; EDGE]>,
}

/// The rows that still have quads to give: their numbers, and their remaining runs.
pub(super) struct Waiting {
    pub(super) rows: [u32; ROWS + 8],
    pub(super) runs: [u32; ROWS + 8],
}

pub(super) struct Emitter([Waiting; 2]);

impl Default for Emitter {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Waiting { rows: [0; _], runs: [0; _] }))
    }
}

impl Emitter {
    #[inline(always)]
    #[expect(unsafe_code, reason = "quads are written straight into the mesh's spare room")]
    pub(super) fn emit(
        &mut self,
        isa: impl Isa,
        group: &Group<'_>,
        slices: Slices,
        mesh: &mut Mesh,
    ) {
        let [mut now, mut next] = self.0.each_mut();
        let mut count = 0;
        for w in slices.map(|w| w % EDGE) {
            count = isa.append_rows(&group.runs.firsts[w], w * EDGE, now, count);
        }
        let start = mesh.quads.len();
        while count > 0 {
            mesh.quads.reserve(count);
            let len = mesh.quads.len() + count;
            count = round(isa, group, now, next, &mut mesh.quads.spare_capacity_mut()[..count]);
            // SAFETY: `round` wrote every element of the room that it was given.
            unsafe { mesh.quads.set_len(len) };
            std::mem::swap(&mut now, &mut next);
        }
        mesh.end_group(group.layer, group.facing, start);
    }
}

/// Fills `quads` with the lowest run of each row of `now`. Returns how many rows are in `next`.
#[inline(always)]
fn round(
    isa: impl Isa,
    group: &Group<'_>,
    now: &Waiting,
    next: &mut Waiting,
    quads: &mut [MaybeUninit<Quad>],
) -> usize {
    let class = group.layer.class();
    let (palette, planes) = match group.chunk.materials_of(class) {
        only @ [_] => (only, &[][..]),
        _ => (group.chunk.palette(class), group.chunk.planes()),
    };
    let flags = (group.facing as u64) << Quad::FACING_SHIFT
        | if group.layer == Layer::Cap { Quad::CAP } else { 0 };
    let mut count = 0;
    for (n, quad) in quads.iter_mut().enumerate() {
        let (row, runs) = (now.rows[n % ROWS] as usize % ROWS, now.runs[n % ROWS]);
        let rest = runs & runs.wrapping_sub(1);
        (next.rows[count % ROWS], next.runs[count % ROWS]) = (row as u32, rest);
        count += usize::from(rest != 0);

        let (last, v, w) = (runs.trailing_zeros() as usize % EDGE, row % EDGE, row / EDGE);
        let wider = (group.runs.joined.from::<1>(row)[0] << (31 - last)).leading_ones() as usize;
        let taller = isa.streak(group.runs.repeats.from(row + 1), last);
        let shape =
            ((row << 5 | last) - wider) | wider << Quad::WIDTH_SHIFT | taller << Quad::HEIGHT_SHIFT;
        let material = material(palette, planes, group.facing.axis(), [last, v, w]);
        let occlusion = group.fronts.map_or(0, |fronts| fronts[w].occlusion(last, v).0);
        quad.write(Quad(
            flags
                | shape as u64
                | u64::from(material.0) << Quad::MATERIAL_SHIFT
                | u64::from(occlusion) << Quad::OCCLUSION_SHIFT,
        ));
    }
    count
}

#[inline(always)]
fn material(palette: &[MaterialId], planes: &[Plane], axis: Axis, cell: [usize; 3]) -> MaterialId {
    let [x, y, z] = axis.to_xyz(cell);
    let mut index = 0;
    for plane in planes.iter().rev() {
        index = index << 1 | plane[y][z] >> x & 1;
    }
    palette[index as usize]
}
