//! The `coverage` rule. Any feature that is several cells wide survives to the next level, within
//! about a cell of its place and in about its colour. The rule chooses the shape, then the liquid,
//! then the materials.

use glam::IVec3;

use super::colour::Painter;
use super::grid::{Grid, Rows, SIDE};
use super::{Family, shape, water};
use crate::{Cells, EDGE, Plane};

/// With more cells than this to paint, unpacking the finer chunks is quicker than reading them cell by cell.
const FEW_CELLS: u32 = 1024;

/// A coarse node whose cells have their classes, and not yet their materials.
struct Unpainted<'a> {
    grid: Grid<'a>,
    filled: Rows,
    flooded: Rows,
}

pub(super) fn cells(family: &Family<'_>) -> Cells {
    Unpainted::new(family).paint(&Plane::FULL)
}

/// Paints two families only beside the `touched` cells, and beside those whose shape differs. Returns the
/// cells that were painted, and the two results.
pub(super) fn cells_near(families: [&Family<'_>; 2], touched: &Plane) -> (Plane, [Cells; 2]) {
    let ([before, after], mut wanted) = (families.map(Unpainted::new), touched.clone());
    for (y, z) in rows() {
        let differs = (before.filled.at(y, z) ^ after.filled.at(y, z))
            | (before.flooded.at(y, z) ^ after.flooded.at(y, z));
        wanted[y as usize][z as usize] |= (differs >> 1) as u32;
    }
    let wanted = dilated(&wanted);
    let cells = [before, after].map(|node| node.paint(&wanted));
    (wanted, cells)
}

fn rows() -> impl Iterator<Item = (i32, i32)> {
    (0..SIDE).flat_map(|y| (0..SIDE).map(move |z| (y, z)))
}

/// The cells that are set, and their 26 neighbours.
fn dilated(cells: &Plane) -> Plane {
    let (mut wider, around) = (Plane::EMPTY, |n: usize| n.saturating_sub(1)..(n + 2).min(EDGE));
    for (n, row) in cells.rows().iter().enumerate().filter(|(_, row)| **row != 0) {
        for slice in &mut wider.0[around(n / EDGE)] {
            slice[around(n % EDGE)].iter_mut().for_each(|own| *own |= row | row << 1 | row >> 1);
        }
    }
    wider
}

impl<'a> Unpainted<'a> {
    fn new(family: &'a Family<'a>) -> Self {
        let grid = Grid::new(family);
        let filled = shape::filled(&grid);
        let flooded = water::flooded(&grid, &filled);
        let filled = Rows::from_fn(|y, z| filled.at(y, z) & !flooded.at(y, z));
        Self { grid, filled, flooded }
    }

    /// The materials of the `wanted` cells. The others are left as air.
    fn paint(self, wanted: &Plane) -> Cells {
        let Self { mut grid, filled, flooded } = self;
        let is_dense = wanted.rows().iter().map(|row| row.count_ones()).sum::<u32>() > FEW_CELLS;
        if is_dense {
            grid.unpack();
        }
        let (mut cells, mut painter) = (Cells::default(), Painter::new(&grid, &filled));
        for (y, z) in rows().filter(|&(y, z)| wanted[y as usize][z as usize] != 0) {
            let row = cells.row_mut(y as usize, z as usize);
            let buried = if is_dense { painter.buried(y, z) } else { 0 };
            let each = |bits: u64| {
                let bits = (bits >> 1) as u32 & wanted[y as usize][z as usize];
                let rest =
                    std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
                rest.take_while(|bits| *bits != 0)
                    .map(move |bits| IVec3::new(bits.trailing_zeros() as i32, y, z))
            };
            painter.fill_inner(each(filled.at(y, z) & buried), row);
            each(filled.at(y, z) & !buried)
                .for_each(|cell| row[cell.x as usize] = painter.outer(cell));
            each(flooded.at(y, z))
                .for_each(|cell| row[cell.x as usize] = water::material(&grid, cell));
        }
        cells
    }
}
