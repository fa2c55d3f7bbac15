//! The coverage rule's view of a [`Family`]: bit masks for rows of coarse cells, and material
//! lookups for fine cells.
//!
//! Coarse coordinates start at the node's corner. They reach one cell into its neighbours, and
//! `HEADROOM` cells upwards. Coarse cell `c` has the fine cells `2c` and `2c + 1` as children.

use std::ops::Range;

use glam::IVec3;

use super::Family;
use crate::{CellPos, Cells, Chunk, Class, EDGE, MaterialId, Plane};

pub(super) const SIDE: i32 = EDGE as i32;
/// How many coarse cells above the node are read.
pub(super) const HEADROOM: i32 = 13;
const YS: Range<i32> = -1..SIDE + HEADROOM;
const ZS: Range<i32> = -1..SIDE + 1;

/// A value for each row of coarse cells along x. Cell x of a row is bit x + 1.
pub(super) struct Rows<T = u64>(Vec<T>);

/// A row mask for each of the eight children. Bits 0, 1 and 2 of the array index are the child's x,
/// y and z.
pub(super) type Children = [u64; 8];

impl<T: Copy + Default> Rows<T> {
    pub(super) fn from_fn(mut row: impl FnMut(i32, i32) -> T) -> Self {
        let mut rows = Vec::with_capacity(YS.len() * ZS.len());
        YS.for_each(|y| rows.extend(ZS.map(|z| row(y, z))));
        Self(rows)
    }

    #[inline]
    fn place(y: i32, z: i32) -> Option<usize> {
        (YS.contains(&y) && ZS.contains(&z)).then(|| (y + 1) as usize * ZS.len() + (z + 1) as usize)
    }

    /// The row at `y` and `z`, or an empty row outside the grid.
    #[inline]
    pub(super) fn at(&self, y: i32, z: i32) -> T {
        Self::place(y, z).map_or_else(T::default, |place| self.0[place])
    }

    pub(super) fn set(&mut self, y: i32, z: i32, row: T) {
        self.0[Self::place(y, z).expect("the row is in the grid")] = row;
    }
}

impl Rows {
    #[inline]
    pub(super) fn has(&self, cell: IVec3) -> bool {
        self.at(cell.y, cell.z) >> (cell.x + 1) & 1 == 1
    }
}

/// The bit positions that are set in at least `N` of `rows`.
#[inline]
pub(super) fn at_least<const N: usize>(rows: impl IntoIterator<Item = u64>) -> u64 {
    let mut reached = [0; N];
    for row in rows {
        (1..N).rev().for_each(|n| reached[n] |= reached[n - 1] & row);
        reached[0] |= row;
    }
    reached[N - 1]
}

/// Packs the even bits of a row together.
#[inline]
fn even_bits(row: u32) -> u64 {
    let row = row & 0x5555_5555;
    let row = (row | row >> 1) & 0x3333_3333;
    let row = (row | row >> 2) & 0x0f0f_0f0f;
    let row = (row | row >> 4) & 0x00ff_00ff;
    u64::from((row | row >> 8) & 0xffff)
}

pub(super) struct Grid<'a> {
    pub(super) family: &'a Family<'a>,
    /// The children that are neither air nor liquid, and those that are liquid.
    pub(super) solid: Rows<Children>,
    pub(super) liquid: Rows<Children>,
    /// The node's own children, once they are unpacked, unless they are of one material.
    cells: [Option<Cells>; 8],
}

impl<'a> Grid<'a> {
    pub(super) fn new(family: &'a Family<'a>) -> Self {
        let [mut solid, mut liquid] = [(); 2].map(|()| Rows(vec![[0; _]; YS.len() * ZS.len()]));
        let mut wet = Plane::EMPTY;
        for member in Family::members(family.key) {
            let step = member.index - 2 * family.key.index;
            let Some(chunk) = family.chunk(step).filter(|chunk| **chunk != Chunk::AIR) else {
                continue;
            };
            let mut dry = chunk.occupied();
            if chunk.has(Class::Liquid) {
                chunk.write_mask(Class::Liquid, &mut wet);
                dry.combine(&wet, |dry, wet| dry & !wet);
                enter(&mut liquid, &wet, step);
            }
            enter(&mut solid, &dry, step);
        }
        Self { family, solid, liquid, cells: Default::default() }
    }

    /// Unpacks the node's children, which makes reading many of their cells quicker.
    pub(super) fn unpack(&mut self) {
        let family = self.family;
        self.cells = family.key.children().map(|child| {
            let chunk = family.chunk(child.index - 2 * family.key.index);
            chunk.filter(|chunk| chunk.materials().len() > 1).map(Chunk::cells)
        });
    }

    /// Whether the node's neighbours are known.
    pub(super) fn has_neighbours(&self) -> bool {
        self.family.chunk(IVec3::NEG_X).is_some()
    }

    /// The material of a fine cell, or air if it is not known.
    #[inline]
    pub(super) fn material(&self, fine: IVec3) -> MaterialId {
        let (step, within) = (fine >> 5_u8, (fine & 31).as_usizevec3());
        let cell = CellPos::new(within.x, within.y, within.z);
        let child = (step & 1 == step).then(|| step.dot(IVec3::new(1, 2, 4)) as usize);
        match child.and_then(|child| self.cells[child].as_ref()) {
            Some(cells) => cells[cell],
            None => self.family.chunk(step).map_or(MaterialId::AIR, |chunk| chunk.material(cell)),
        }
    }

    /// The fine cells at even x in one of the node's own fine rows. The grid must be unpacked.
    pub(super) fn every_other(&self, y: i32, z: i32) -> [MaterialId; EDGE] {
        let mut row = [MaterialId::AIR; EDGE];
        for (x, half) in (0..).zip(row.as_chunks_mut::<{ EDGE / 2 }>().0) {
            match &self.cells[(x + y / SIDE * 2 + z / SIDE * 4) as usize] {
                Some(cells) => {
                    let fine = cells.row((y % SIDE) as usize, (z % SIDE) as usize);
                    *half = std::array::from_fn(|n| fine[2 * n]);
                }
                None => half.fill(self.material(IVec3::new(x * SIDE, y, z))),
            }
        }
        row
    }

    /// The class of a material as a block.
    #[inline]
    pub(super) fn class(&self, material: MaterialId) -> Option<Class> {
        self.family.materials.class(material, 0)
    }
}

/// Copies a fine chunk's mask into `rows`, clipped to the grid. `step` is as in [`Family::chunk`].
fn enter(rows: &mut Rows<Children>, plane: &Plane, step: IVec3) {
    let first = step * (SIDE / 2);
    let within =
        |first: i32, all: Range<i32>| first.max(all.start)..(first + SIDE / 2).min(all.end);
    for (y, z) in within(first.y, YS).flat_map(|y| within(first.z, ZS).map(move |z| (y, z))) {
        let mut row = rows.at(y, z);
        for (n, children) in (0..).zip(&mut row) {
            let fine = plane[(2 * (y - first.y) + (n >> 1 & 1)) as usize]
                [(2 * (z - first.z) + (n >> 2)) as usize];
            let bits = even_bits(fine >> (n & 1));
            *children |= match step.x {
                -1 => bits >> 15,
                2 => (bits & 1) << (SIDE + 1),
                _ => bits << (first.x + 1),
            };
        }
        rows.set(y, z, row);
    }
}
