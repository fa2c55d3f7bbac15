//! Liquid under the coverage rule. A coarse cell that holds a liquid's surface gets a stand-in
//! material, which records the surface's true height and the true depth under it.

use glam::IVec3;

use super::grid::{Grid, Rows, at_least};
use super::shape::rounds_up;
use crate::{Class, MaterialId, Surface};

/// The child index of the lower cell in each of a cell's four columns. Add 2 for the upper one.
const COLUMNS: [usize; 4] = [0, 1, 4, 5];

/// The cells that become liquid. They override `filled`.
pub(super) fn flooded(grid: &Grid<'_>, filled: &Rows) -> Rows {
    Rows::from_fn(|y, z| {
        let [wet, wet_above] = [y, y + 1].map(|y| grid.liquid.at(y, z));
        if wet == [0; 8] {
            return 0;
        }
        let [dry, dry_above] = [y, y + 1].map(|y| grid.solid.at(y, z));
        let open = COLUMNS.map(|n| {
            wet[n] & !(wet[n + 2] | dry[n + 2]) | wet[n + 2] & !(wet_above[n] | dry_above[n])
        });
        // A wall that rises out of the water must stay closed.
        let rising = at_least::<1>(COLUMNS.map(|n| dry[n + 2] & dry_above[n]));
        let occupied = (0..8).map(|n| wet[n] | dry[n]);
        let (mostly_open, mostly_full) = match rounds_up(grid) {
            true => (at_least::<2>(open), at_least::<4>(occupied)),
            false => (at_least::<3>(open), at_least::<5>(occupied)),
        };
        let in_the_clear = at_least::<2>(open) | at_least::<1>(wet) & mostly_full;
        mostly_open & !rising | in_the_clear & !filled.at(y, z)
    })
}

/// The material of a flooded cell.
pub(super) fn material(grid: &Grid<'_>, cell: IVec3) -> MaterialId {
    let materials = grid.family.materials;
    let is_wet = |fine: IVec3| {
        let child = (fine & 1).dot(IVec3::new(1, 2, 4)) as usize;
        grid.liquid.at(fine.y >> 1, fine.z >> 1)[child] >> ((fine.x >> 1) + 1) & 1 == 1
    };
    let tops = COLUMNS.map(|n| {
        let lower = 2 * cell + IVec3::new(n as i32 & 1, 0, n as i32 >> 2);
        [lower + IVec3::Y, lower].into_iter().find(|fine| is_wet(*fine))
    });
    let tops = || tops.into_iter().flatten();
    let first = grid.material(tops().next().expect("a flooded cell has liquid in it"));
    let liquid =
        materials.get(first).and_then(|material| material.surface).map_or(first, |one| one.liquid);
    let ends = || tops().filter(|top| !is_wet(top + IVec3::Y));
    if 2 * ends().count() < tops().count() {
        return liquid;
    }
    let surfaces = Vec::from_iter(ends().map(|top| surface(grid, top)));
    let like = |one: Surface| {
        surfaces.iter().filter(move |other| (other.liquid, other.y) == (one.liquid, one.y))
    };
    let commonest =
        *surfaces.iter().max_by_key(|one| (like(**one).count(), one.y)).expect("some columns end");
    let depths = like(commonest).map(|one| f32::from(one.depth_blocks));
    let mean = depths.sum::<f32>() / like(commonest).count() as f32;
    // Ties between two depths round up and down at alternate levels, as the shape does.
    let mean = mean + if rounds_up(grid) { 0.01 } else { -0.01 };
    let off = |depth: &u8| (f32::from(*depth) - mean).abs();
    let depth_blocks =
        Surface::DEPTHS.into_iter().min_by(|a, b| off(a).total_cmp(&off(b))).unwrap_or(1);
    materials.of_surface(Surface { depth_blocks, ..commonest }).unwrap_or(commonest.liquid)
}

/// The liquid surface of the fine cell `top`, which is the top of a column of liquid.
fn surface(grid: &Grid<'_>, top: IVec3) -> Surface {
    let (key, liquid) = (grid.family.key, grid.material(top));
    let measured = || {
        let (fine_blocks, deepest) = (key.cell_blocks() / 2, i64::from(Surface::DEPTHS[15]));
        let column = (0..(deepest / fine_blocks).max(1) as i32)
            .map(|down| grid.material(top - down * IVec3::Y));
        let cells =
            column.take_while(|material| grid.class(*material) == Some(Class::Liquid)).count();
        let y = key.origin().0.y + i64::from(top.y + 1) * fine_blocks;
        Surface {
            liquid,
            y: y as i32,
            depth_blocks: (cells as i64 * fine_blocks).min(deepest) as u8,
        }
    };
    grid.family.materials.get(liquid).and_then(|material| material.surface).unwrap_or_else(measured)
}
