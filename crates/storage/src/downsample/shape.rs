//! Which coarse cells the coverage rule fills.
//!
//! Two filled children cover half of their cell along some axis, and a surface that light cannot
//! pass leaves such a cell in every row that it crosses. Those are kept, but for two kinds:
//!
//! - A *skin* lies flat against a neighbour that is mostly filled, or ends a sheet there.
//! - A *wire* has no neighbour beside it. It would otherwise stay a cell wide at every level.
//!
//! A cell that is exactly half full counts as mostly filled at odd levels, and not at even ones. So
//! ground stays within two thirds of a cell of its height, however many levels are made.

use glam::IVec3;

use super::grid::{Grid, HEADROOM, Rows, SIDE, at_least};
use crate::Facing;

/// Whether a half is kept at this level.
pub(super) fn rounds_up(grid: &Grid<'_>) -> bool {
    grid.family.key.level % 2 == 1
}

pub(super) fn filled(grid: &Grid<'_>) -> Rows {
    let children = |y, z| grid.solid.at(y, z);
    let bulk = Rows::from_fn(|y, z| match rounds_up(grid) {
        true => at_least::<4>(children(y, z)),
        false => at_least::<5>(children(y, z)),
    });
    let covered = Rows::from_fn(|y, z| at_least::<2>(children(y, z)));
    // Bulk backs a skin only across its face. Beside a sheet's edge, the same children are more sheet.
    let backing = Rows::from_fn(|y, z| {
        let along = [
            bulk.at(y, z) << 1 | bulk.at(y, z) >> 1,
            bulk.at(y - 1, z) | bulk.at(y + 1, z),
            bulk.at(y, z - 1) | bulk.at(y, z + 1),
        ];
        [0, 1, 2].map(|axis| bulk.at(y, z) & along[(axis + 1) % 3] & along[(axis + 2) % 3])
    });
    let touched = Rows::from_fn(|y, z| at_least::<1>(children(y, z)));
    let mut filled = Rows::from_fn(|y, z| {
        let undecided = covered.at(y, z) & !bulk.at(y, z);
        if undecided == 0 {
            return bulk.at(y, z);
        }
        // Beyond the node's edges nothing is known.
        let (edge, is_blind) = (on_an_edge(y, z), !grid.has_neighbours());
        let is_backed = |side: Facing| {
            let IVec3 { x: dx, y: dy, z: dz } = side.normal();
            let ends_here = !any_across(&touched, y, z, side.opposite()) & !edge;
            let (wide, any) =
                (backing.at(y + dy, z + dz)[side.axis() as usize], bulk.at(y + dy, z + dz));
            shifted(wide, dx) | shifted(any, dx) & if is_blind { 0 } else { ends_here }
        };
        let backed = Facing::ALL.map(is_backed);
        let stands_free = |(n, child): (usize, u64)| {
            child & !(backed[n & 1] | backed[2 + (n >> 1 & 1)] | backed[4 + (n >> 2)])
        };
        let free = at_least::<1>(children(y, z).into_iter().enumerate().map(stands_free));
        bulk.at(y, z)
            | undecided & free & (in_a_sheet(&covered, y, z) | if is_blind { edge } else { 0 })
    });
    keep_supports(grid, &mut filled);
    filled
}

/// Each cell has the bit of its neighbour at `dx`.
fn shifted(row: u64, dx: i32) -> u64 {
    row << 1 >> (dx + 1)
}

/// The cells that have any of the nine on one side of them set.
fn any_across(cells: &Rows, y: i32, z: i32, side: Facing) -> u64 {
    let nine =
        (0..9).map(|n| IVec3::from(side.axis().to_xyz([n % 3 - 1, n / 3 - 1, 0])) + side.normal());
    at_least::<1>(nine.map(|step| shifted(cells.at(y + step.y, z + step.z), step.x)))
}

/// The cells that have a neighbour in each of the three planes through them, as all of a sheet do.
fn in_a_sheet(cells: &Rows, y: i32, z: i32) -> u64 {
    let row = |dy: i32, dz: i32| cells.at(y + dy, z + dz);
    let beside = |row: u64| row << 1 | row >> 1;
    let (along_y, along_z) = (row(-1, 0) | row(1, 0), row(0, -1) | row(0, 1));
    let across_x = along_y | along_z | row(-1, -1) | row(-1, 1) | row(1, -1) | row(1, 1);
    across_x & (along_y | beside(along_y | row(0, 0))) & (along_z | beside(along_z | row(0, 0)))
}

/// The cells on the node's twelve edges, where a sheet may go on in its neighbours alone.
fn on_an_edge(y: i32, z: i32) -> u64 {
    let is_outermost = |n: i32| if n == 0 || n == SIDE - 1 { !0 } else { 0 };
    at_least::<2>([1 << 1 | 1 << SIDE, is_outermost(y), is_outermost(z)])
}

/// Keeps the upright wires under filled cells, so that crowns and roofs do not float.
fn keep_supports(grid: &Grid<'_>, filled: &mut Rows) {
    let upright = Rows::from_fn(|y, z| {
        let children = grid.solid.at(y, z);
        let columns = [0, 1, 4, 5].map(|n| children[n] & children[n + 2]);
        let beside =
            filled.at(y, z) << 1 | filled.at(y, z) >> 1 | filled.at(y, z - 1) | filled.at(y, z + 1);
        // Two against a filled cell are the skin of a wall, which its eaves must not thicken.
        at_least::<1>(columns) & !(at_least::<2>(columns) & beside)
    });
    // Each round adds a cell, and the nodes above and below must agree on how many there are.
    for _ in 1..HEADROOM {
        *filled = Rows::from_fn(|y, z| filled.at(y, z) | upright.at(y, z) & filled.at(y + 1, z));
    }
}
