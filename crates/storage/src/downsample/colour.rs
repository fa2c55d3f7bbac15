//! Chooses a coarse cell's material under the coverage rule, from the mean colour of the fine cells
//! that are visible through its exposed faces.

use glam::{IVec3, Vec3};

use super::grid::{Grid, HEADROOM, Rows, SIDE};
use crate::{Class, EDGE, Facing, MaterialId};

/// The weight of a side face and of a bottom face, where a top face has 1. They approximate
/// projected area as seen from 35° above the horizon.
const SIDE_WEIGHT: f32 = 0.45;
const BOTTOM_WEIGHT: f32 = 0.1;
/// The extra weight factor of a face that has no sky above it, such as a room's wall.
const COVERED_WEIGHT: f32 = 0.1;
/// A visible material is used instead of a blend if its colour is this close to the mean (in square
/// roots of linear colour), or closer than any blend. That keeps faces mergeable.
const NEAR_ENOUGH: f32 = 0.05;
/// A looser `NEAR_ENOUGH` for a textured material. Its sides have a colour of their own, as those of
/// grass do, and a blend would lose that.
const NEAR_ENOUGH_TEXTURED: f32 = 0.15;
/// A looser `NEAR_ENOUGH` for cells with no face under the sky, which are seldom seen from afar.
const NEAR_ENOUGH_COVERED: f32 = 0.2;

pub(super) struct Painter<'a> {
    grid: &'a Grid<'a>,
    filled: &'a Rows,
    /// The cells with nothing filled at or above them.
    under_sky: Rows,
    /// Each material that is visible in the current cell, with its weight.
    seen: Vec<(MaterialId, f32)>,
}

impl<'a> Painter<'a> {
    pub(super) fn new(grid: &'a Grid<'a>, filled: &'a Rows) -> Self {
        let mut under_sky = Rows::from_fn(|y, z| !filled.at(y, z));
        for (y, z) in (-1..SIDE + HEADROOM - 1).rev().flat_map(|y| (-1..=SIDE).map(move |z| (y, z)))
        {
            under_sky.set(y, z, under_sky.at(y, z) & under_sky.at(y + 1, z));
        }
        Self { grid, filled, under_sky, seen: Vec::new() }
    }

    /// The cells of a row whose six neighbours are all filled.
    pub(super) fn buried(&self, y: i32, z: i32) -> u64 {
        let row = |dy, dz| self.filled.at(y + dy, z + dz);
        row(0, 0) << 1 & row(0, 0) >> 1 & row(-1, 0) & row(1, 0) & row(0, -1) & row(0, 1)
    }

    /// Applies [`Self::inner`] to some cells of a row, with a fast path for an opaque first child.
    pub(super) fn fill_inner(
        &self,
        cells: impl Iterator<Item = IVec3>,
        row: &mut [MaterialId; EDGE],
    ) {
        let (mut firsts, mut opaque) = (None, None);
        for cell in cells {
            let firsts =
                firsts.get_or_insert_with(|| self.grid.every_other(2 * cell.y + 1, 2 * cell.z));
            let first = firsts[cell.x as usize];
            if opaque == Some(first) || self.grid.class(first) == Some(Class::Opaque) {
                (row[cell.x as usize], opaque) = (first, Some(first));
            } else {
                row[cell.x as usize] = self.inner(cell);
            }
        }
    }

    /// The material of a buried cell: its first solid child from the top, preferring opaque ones.
    fn inner(&self, cell: IVec3) -> MaterialId {
        let mut found = MaterialId::AIR;
        for n in [2, 3, 6, 7, 0, 1, 4, 5] {
            let material = self.grid.material(2 * cell + IVec3::new(n & 1, n >> 1 & 1, n >> 2));
            match self.grid.class(material) {
                Some(Class::Opaque | Class::Cutout) => return material,
                Some(Class::Glass) => found = material,
                Some(Class::Liquid) | None => {}
            }
        }
        found
    }

    pub(super) fn outer(&mut self, cell: IVec3) -> MaterialId {
        // A cell with anything opaque in it stays opaque, or a wall would become a window.
        let inner = self.inner(cell);
        let is_glass = self.grid.class(inner) == Some(Class::Glass);
        self.seen.clear();
        for side in Facing::ALL.into_iter().filter(|side| !self.filled.has(cell + side.normal())) {
            self.look(cell, side, is_glass);
        }
        match self.seen[..] {
            [] => inner,
            [(only, ..)] => only,
            _ => self.mean(is_glass),
        }
    }

    fn weight(&self, cell: IVec3, side: Facing) -> f32 {
        let front = cell + side.normal();
        let weight = match side {
            Facing::PosY => 1.0,
            Facing::NegY => BOTTOM_WEIGHT,
            _ => SIDE_WEIGHT,
        };
        if self.under_sky.has(front) { weight } else { weight * COVERED_WEIGHT }
    }

    /// Casts four rays of fine cells into one face, and records the materials that they hit. They
    /// start in the empty coarse cell in front, because fine cells dropped there were the real
    /// surface.
    fn look(&mut self, cell: IVec3, side: Facing, sees_glass: bool) {
        let (grid, outwards, weight) = (self.grid, side.normal(), self.weight(cell, side));
        for [u, v] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
            let start = 2 * cell
                + IVec3::from(side.axis().to_xyz([u, v, if side.is_positive() { 3 } else { -2 }]));
            let shows = |material: &MaterialId| match grid.class(*material) {
                Some(Class::Opaque | Class::Cutout) => true,
                class => sees_glass && class == Some(Class::Glass),
            };
            let Some(id) = (0..4).map(|step| grid.material(start - step * outwards)).find(shows)
            else {
                continue;
            };
            match self.seen.iter_mut().find(|(known, ..)| *known == id) {
                Some((_, sum)) => *sum += weight,
                None => self.seen.push((id, weight)),
            }
        }
    }

    /// The material closest to the mean of the visible colours. Glass never becomes a blend.
    fn mean(&self, is_glass: bool) -> MaterialId {
        let materials = self.grid.family.materials;
        let light = |id| {
            Vec3::from(materials.get(id).map_or([0.0; 3], |material| material.colour.to_linear()))
        };
        let total: f32 = self.seen.iter().map(|(_, weight)| weight).sum();
        let mean = self.seen.iter().map(|&(id, weight)| weight * light(id)).sum::<Vec3>() / total;
        let off = |id| light(id).map(f32::sqrt).distance(mean.map(f32::sqrt));
        let rank = |&(id, weight): &(MaterialId, f32)| (id, off(id) - 1e-4 * weight);
        let (nearest, by) =
            self.seen.iter().map(rank).min_by(|a, b| a.1.total_cmp(&b.1)).expect("some show");
        let near_enough = match materials.get(nearest) {
            _ if total < SIDE_WEIGHT => NEAR_ENOUGH_COVERED,
            Some(material) if material.texture.is_some() => NEAR_ENOUGH_TEXTURED,
            _ => NEAR_ENOUGH,
        };
        let blend = materials
            .blend(mean.into())
            .filter(|blend| !is_glass && by > near_enough.max(off(*blend)));
        blend.unwrap_or(nearest)
    }
}
