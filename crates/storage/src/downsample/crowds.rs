//! Stochastic simplification for the coverage rule: where many things are too small for a cell, a
//! share of them is kept, so that together they cover about as much of the view as before.

use glam::IVec3;

use super::grid::{Children, Grid, Rows, SIDE, at_least};
use crate::scramble::scramble;

/// The fewest separate things in a node that make a crowd.
const CROWD: u32 = 8;
/// The bits of a row that are the node's own cells.
const OWN: u64 = ((1 << SIDE) - 1) << 1;

/// Fills a share of the cells that hold something, yet are not filled and touch no filled cell.
pub(super) fn keep_a_share(grid: &Grid<'_>, filled: &mut Rows) {
    let wide = |row: u64| row | row << 1 | row >> 1;
    let touched = |y, z| at_least::<1>(grid.solid.at(y, z));
    let lost = Rows::from_fn(|y, z| match touched(y, z) & !filled.at(y, z) & OWN {
        dropped if dropped == 0 || !(0..SIDE).contains(&y) || !(0..SIDE).contains(&z) => 0,
        dropped => {
            dropped & !wide((0..9).fold(0, |any, n| any | filled.at(y + n / 3 - 1, z + n % 3 - 1)))
        }
    });
    let rows = || (0..SIDE).rev().flat_map(|y| (0..SIDE).map(move |z| (y, z)));
    // A thing is counted by its cells that follow no other. Things that lie in neighbouring cells
    // are told apart by their children, so that a dense crowd does not count as one thing.
    let things = rows().filter(|&(y, z)| lost.at(y, z) != 0).map(|(y, z)| {
        let before = [(-1, -1), (-1, 0), (-1, 1), (0, -1)].map(|(dy, dz)| lost.at(y + dy, z + dz));
        let follows = wide(at_least::<1>(before)) | lost.at(y, z) << 1;
        let is_amid = lost.at(y, z) << 1 & lost.at(y, z) >> 1;
        let in_a_field = at_least::<2>([
            is_amid,
            lost.at(y - 1, z) & lost.at(y + 1, z),
            lost.at(y, z - 1) & lost.at(y, z + 1),
        ]);
        (lost.at(y, z) & (!follows | in_a_field)).count_ones()
    });
    if things.sum::<u32>() < CROWD {
        return;
    }
    let (key, mut kept) = (grid.family.key, Rows::from_fn(|_, _| 0));
    for (y, z) in rows().filter(|&(y, z)| touched(y, z) != 0) {
        // What is kept reaches down to the ground that it stands on.
        let mut row = kept.at(y + 1, z) & touched(y, z) & !lost.at(y, z);
        for x in (0..SIDE).filter(|&x| lost.has(IVec3::new(x, y, z))) {
            let (share, along) = silhouette(grid.solid.at(y, z), x);
            let place = (key.index * SIDE + IVec3::new(x, y, z)) * (1 - along);
            row |= u64::from(threshold(place, key.level) < share) << (x + 1);
        }
        kept.set(y, z, row);
        filled.set(y, z, filled.at(y, z) | row);
    }
}

/// The share of a cell that its children cover, as a mean over the three axes. Also returns a 1 for
/// each axis along which they span the cell, so that a whole wire can share one threshold.
fn silhouette(children: Children, x: i32) -> (f32, IVec3) {
    let has = |n: usize| children[n] >> (x + 1) & 1 == 1;
    let pairs = |axis: usize| {
        (0..8).filter(move |n| n >> axis & 1 == 0).map(move |n| [has(n), has(n | 1 << axis)])
    };
    let blocked = (0..3).flat_map(pairs).filter(|pair| *pair != [false; 2]).count();
    let along = [0, 1, 2].map(|axis| i32::from(pairs(axis).any(|pair| pair == [true; 2])));
    (blocked as f32 / 12.0, along.into())
}

/// A random threshold from 0 to 1. An ordered dither would correlate with that of the level before.
fn threshold(place: IVec3, level: u8) -> f32 {
    (scramble(place, level) >> 40) as f32 / (1 << 24) as f32
}
