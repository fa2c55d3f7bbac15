//! Chooses which coarse cells the coverage rule fills.
//!
//! A cell is filled if, seen along some axis, its children cover at least half of it. A closed
//! surface leaves such a cell in every row that it crosses, so it stays closed. There are two
//! exceptions:
//!
//! - A *skin* lies flat against a mostly filled neighbour, or ends a sheet there.
//! - A *wire* has no neighbour beside it, and would otherwise stay a cell wide at every level.
//!
//! A cell that is exactly half full counts as mostly filled at odd levels, but not at even ones. So
//! ground stays within two thirds of a cell of its height, however many levels are made.

use glam::IVec3;

use super::crowds;
use super::grid::{Grid, HEADROOM, Rows, SIDE, at_least};
use crate::Facing;

/// Whether a half-full cell counts as mostly filled at this level.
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
    // A filled cell supports a skin only if it extends along both axes of the shared face.
    // Otherwise it is the edge of a sheet, which the skin continues.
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
        // Cells beyond the node's twelve edges are unknown.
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
    crowds::keep_a_share(grid, &mut filled);
    filled
}

/// Shifts a row so that each cell has the bit of its neighbour at `dx`.
fn shifted(row: u64, dx: i32) -> u64 {
    row << 1 >> (dx + 1)
}

/// The cells for which any of the 3 × 3 neighbours on `side` is set.
fn any_across(cells: &Rows, y: i32, z: i32, side: Facing) -> u64 {
    let nine =
        (0..9).map(|n| IVec3::from(side.axis().to_xyz([n % 3 - 1, n / 3 - 1, 0])) + side.normal());
    at_least::<1>(nine.map(|step| shifted(cells.at(y + step.y, z + step.z), step.x)))
}

/// The cells that have a neighbour in each of the three planes through them. Every cell of a sheet
/// does.
fn in_a_sheet(cells: &Rows, y: i32, z: i32) -> u64 {
    let row = |dy: i32, dz: i32| cells.at(y + dy, z + dz);
    let beside = |row: u64| row << 1 | row >> 1;
    let (along_y, along_z) = (row(-1, 0) | row(1, 0), row(0, -1) | row(0, 1));
    let across_x = along_y | along_z | row(-1, -1) | row(-1, 1) | row(1, -1) | row(1, 1);
    across_x & (along_y | beside(along_y | row(0, 0))) & (along_z | beside(along_z | row(0, 0)))
}

/// The cells on the node's twelve edges, where a sheet may continue into unknown neighbours.
fn on_an_edge(y: i32, z: i32) -> u64 {
    let is_outermost = |n: i32| if n == 0 || n == SIDE - 1 { !0 } else { 0 };
    at_least::<2>([1 << 1 | 1 << SIDE, is_outermost(y), is_outermost(z)])
}

/// Keeps vertical wires that stand between filled cells, such as trunks and posts, so that crowns and
/// roofs do not float.
fn keep_supports(grid: &Grid<'_>, filled: &mut Rows) {
    let beside = |y, z| {
        filled.at(y, z) << 1 | filled.at(y, z) >> 1 | filled.at(y, z - 1) | filled.at(y, z + 1)
    };
    // The wires that stand on something. What lies under the node is unknown, and is trusted.
    let mut standing = Rows::from_fn(|_, _| 0);
    for (y, z) in (-1..SIDE + HEADROOM).flat_map(|y| (-1..=SIDE).map(move |z| (y, z))) {
        let children = grid.solid.at(y, z);
        let upright = at_least::<1>([0, 1, 4, 5].map(|n| children[n] & children[n + 2]));
        let wet = at_least::<1>(grid.liquid.at(y - 1, z));
        let under = if y < 0 { !0 } else { standing.at(y - 1, z) | filled.at(y - 1, z) | wet };
        let foot =
            at_least::<1>([2, 3, 6, 7].map(|n| grid.solid.at(y - 1, z)[n])) & filled.at(y - 2, z);
        standing.set(y, z, upright & (under | foot));
    }
    // Each round extends the supports by one cell. The count is fixed, so that stacked nodes agree.
    let mut held = Rows::from_fn(|y, z| filled.at(y, z));
    for _ in 1..HEADROOM {
        held = Rows::from_fn(|y, z| held.at(y, z) | standing.at(y, z) & held.at(y + 1, z));
    }
    // A wire against a filled cell needs none of its own, which would thicken walls under eaves.
    *filled = Rows::from_fn(|y, z| filled.at(y, z) | held.at(y, z) & !beside(y, z));
}
