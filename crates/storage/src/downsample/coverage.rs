//! The `coverage` rule. Any feature that is several cells wide survives to the next level, within
//! about a cell of its place and in about its colour. The rule chooses the shape, then the liquid,
//! then the materials.

use glam::IVec3;

use super::colour::Painter;
use super::grid::{Grid, Rows, SIDE};
use super::{Family, shape, water};
use crate::Cells;

pub(super) fn cells(family: &Family<'_>) -> Cells {
    let grid = Grid::new(family);
    let filled = shape::filled(&grid);
    let flooded = water::flooded(&grid, &filled);
    let filled = Rows::from_fn(|y, z| filled.at(y, z) & !flooded.at(y, z));
    let (mut cells, mut painter) = (Cells::default(), Painter::new(&grid, &filled));
    for (y, z) in (0..SIDE).flat_map(|y| (0..SIDE).map(move |z| (y, z))) {
        let (row, buried) = (cells.row_mut(y as usize, z as usize), painter.buried(y, z));
        let each = |bits: u64| {
            let rest = std::iter::successors(Some((bits >> 1) as u32), |bits| {
                Some(bits & bits.wrapping_sub(1))
            });
            rest.take_while(|bits| *bits != 0)
                .map(move |bits| IVec3::new(bits.trailing_zeros() as i32, y, z))
        };
        painter.fill_inner(each(filled.at(y, z) & buried), row);
        each(filled.at(y, z) & !buried).for_each(|cell| row[cell.x as usize] = painter.outer(cell));
        each(flooded.at(y, z)).for_each(|cell| row[cell.x as usize] = water::material(&grid, cell));
    }
    cells
}
