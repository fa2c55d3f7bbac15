//! A view that shows a landscape well: from the air, over its boldest relief, with land behind.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, IVec2};

use crate::heights::grid::{VOID, points};
use crate::heights::place::Shape;
use crate::heights::store::{Kind, Pyramid};

/// The texels along the longer side of the mip that is searched, at most.
const SEARCHED: i32 = 256;
/// A map with fewer cells along a side is better seen whole.
const NARROWEST_CELLS: i32 = 100;
/// How far the view looks down, as rise over run.
const DIP: f64 = 0.27;

/// An eye and its target.
pub(super) fn find(pyramid: &Pyramid, shape: &Shape) -> Option<[DVec3; 2]> {
    let mip = pyramid.mips.iter().position(|mip| mip.size.max_element() <= SEARCHED)?;
    let size = pyramid.mips[mip].size;
    let window = pyramid.heights(mip, IVec2::ZERO, size - 1);
    let texel_blocks = shape.cell_blocks * f64::from(1 << mip);
    let map_blocks = texel_blocks * size.as_dvec2();
    let sea = shape.sea_blocks.unwrap_or(i64::MIN);
    // The height in blocks at a place, and whether that is land.
    let look = |place: DVec2| {
        let texel = (place / texel_blocks).floor().as_ivec2();
        let at = (texel == texel.clamp(IVec2::ZERO, size - 1)).then(|| window.index(texel))?;
        let blocks = shape.blocks(Some(window.heights[at]).filter(|it| *it != VOID)?.into());
        let is_land = blocks > sea || window.kinds[at] != Kind::Open;
        Some((if is_land { blocks } else { sea } as f64, is_land))
    };
    let ground = |place: DVec2| look(place).map(|(blocks, _)| blocks);
    let is_land = |place: DVec2| look(place).is_some_and(|(_, is_land)| is_land);
    let around = |place: DVec2, step: DVec2| {
        points(IVec2::splat(-3), IVec2::splat(3))
            .filter_map(move |at| look(place + at.as_dvec2() * step))
    };
    let relief = |place: DVec2| {
        // The drop to the sea does not count, since it may be the edge of a missing tile.
        let all = around(place, texel_blocks).filter(|it| it.1).map(|it| it.0);
        (all.clone().fold(f64::MIN, f64::max) - all.fold(f64::MAX, f64::min)).max(0.0)
    };
    let centres =
        points(IVec2::ZERO, size - 1).map(|texel| (texel.as_dvec2() + 0.5) * texel_blocks);
    let merit = |place: DVec2| {
        (1.0 + relief(place)) * (1.0 - 2.0 * (place / map_blocks - 0.5).length()).max(0.05)
    };
    let mut subject = best(centres.filter(|place| is_land(*place)), merit)?;
    // Where tiles lie far apart, most of a texel may be missing. Its highest part is not.
    if pyramid.mips[0].is_sparse() {
        let highest_part = |texel: IVec2, mip| {
            let four = pyramid.heights(mip, 2 * texel, 2 * texel + 1);
            points(2 * texel, (2 * texel + 1).min(pyramid.mips[mip].size - 1))
                .max_by_key(|at| four.height(*at))
                .unwrap_or(texel)
        };
        let cell = (0..mip).rev().fold((subject / texel_blocks).as_ivec2(), highest_part);
        subject = (cell.as_dvec2() + 0.5) * shape.cell_blocks;
    }
    let [lowest, highest] = pyramid.range.map(|steps| shape.blocks(steps.into()) as f64);
    let lowest = lowest.max(sea as f64);
    let width = map_blocks.min_element();
    if pyramid.mips[0].size.min_element() < NARROWEST_CELLS || width < 4.0 * (highest - lowest) {
        return None;
    }

    let reach =
        (7.0 * relief(subject)).max(40.0 * shape.cell_blocks.max_element()).min(0.3 * width);
    let ways = (0..32).map(|n| DVec2::from_angle(TAU * (f64::from(n) + 0.5) / 32.0));
    // Low land in front of the subject, and as much land as may be behind it.
    let merit = |way: DVec2| {
        let depth = (1..=40).filter(|n| is_land(subject + way * width * f64::from(*n) / 40.0));
        let front =
            (1..=8).map(|n| ground(subject - way * reach * f64::from(n) / 6.0).unwrap_or(highest));
        let is_over_land = is_land(subject - way * reach / 2.0);
        f64::from(is_over_land) + depth.count() as f64 / 20.0
            - front.sum::<f64>() / 8.0 / (1.0 + relief(subject))
    };
    let way = best(ways, merit)?;
    let place = subject - way * reach;
    let clear = around(place, texel_blocks).map(|it| it.0).fold(lowest, f64::max) + 0.1 * reach;
    let eye = DVec3::new(place.x, clear.max(ground(subject)? + 0.2 * reach), place.y);
    Some([eye, eye + DVec3::new(way.x, -DIP, way.y) * reach])
}

fn best(choices: impl Iterator<Item = DVec2>, merit: impl Fn(DVec2) -> f64) -> Option<DVec2> {
    choices.map(|one| (merit(one), one)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, one)| one)
}
