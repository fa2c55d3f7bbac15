//! Filling the voids that data surrounds, whatever their size, with a membrane stretched from the rim.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_profile::zone;
use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::mip::{Mip, in_order};
use super::pages::{AREA, SIDE};
use super::region::{Region, cells, select};
use crate::ImportError;
use crate::heights::grid::{VOID, bilinear, points, steps};
use crate::request::Request;

const SMOOTHING_ROUNDS: i32 = 6;
/// The most missing pages that are filled: as many cells as a map may have.
const MAX_PAGES: usize = 1 << 20;

/// The sum and the count of the rim's heights under each texel of a mip.
type Pins = FxHashMap<IVec2, DVec2>;

pub(super) fn fill(mip: &mut Arc<Mip>, request: &Request) -> Result<(), ImportError> {
    let _zone = zone!("fill large voids");
    let holed = mip.pages.keys().copied().filter(|key| mip.has_voids(*key));
    let (keys, mut voids) = (in_order(holed.chain(hemmed_in(mip))), Region::default());
    keys.iter().for_each(|key| voids.set(*key, select(mip, *key, |height| height == VOID)));
    for key in keys {
        while let Some(seed) = cells(*voids.mask(key)).next() {
            let void = Region::default().with([key * SIDE + seed]).flooded(|key| *voids.mask(key));
            voids.combine(&void, |all, own| all & !own);
            let rim = void.shore(mip).map(|(cell, y)| (y != VOID).then_some((cell, y)));
            let Some(rim) = rim.collect::<Option<Vec<_>>>() else { continue };
            // Surveys leave out the tiles that are all sea.
            if 2 * rim.iter().filter(|(_, y)| y.abs() < steps(0.5)).count() > rim.len() {
                continue;
            }
            let rim =
                Pins::from_iter(rim.into_iter().map(|(at, y)| (at, DVec2::new(y.into(), 1.0))));
            let pins = Vec::from_iter(std::iter::successors(Some(rim), halved));
            mip.update(request, in_order(void.0.keys().copied()).into_iter(), move |mip, key| {
                let mut heights = mip.page(key).map_or(vec![VOID; AREA], |it| it.heights.clone());
                let membrane = membrane(&pins, key * SIDE, key * SIDE + mip.on_map(key) - 1);
                for cell in cells(*void.mask(key)) {
                    heights[(cell.y * SIDE + cell.x) as usize] = membrane(key * SIDE + cell) as i32;
                }
                mip.write(key, heights)
            })?;
        }
    }
    Ok(())
}

/// The missing pages that have data somewhere to their west, east, north and south.
fn hemmed_in(mip: &Mip) -> Vec<IVec2> {
    let [columns, rows] = [0, 1].map(|axis| {
        let mut spans = BTreeMap::new();
        for key in mip.pages.keys() {
            let (from, to) = spans.entry(key[axis]).or_insert((i32::MAX, 0));
            (*from, *to) = (key[1 - axis].min(*from), key[1 - axis].max(*to));
        }
        spans
    });
    let within = rows.iter().flat_map(|(&y, &(west, east))| {
        let crossed = columns.range(west..=east).filter(move |(_, it)| (it.0..it.1).contains(&y));
        crossed.map(move |(&x, _)| IVec2::new(x, y))
    });
    within.filter(|key| !mip.pages.contains_key(key)).take(MAX_PAGES).collect()
}

fn halved(pins: &Pins) -> Option<Pins> {
    let mut coarser = Pins::default();
    pins.iter().for_each(|(at, pin)| *coarser.entry(*at >> 1).or_default() += pin);
    (pins.len() > 1).then_some(coarser)
}

/// The membrane's height from `first` to `last`, by cascadic multigrid: each mip starts from the
/// coarser one, and is smoothed. A height does not depend on the rectangle, so pages join.
fn membrane(pins: &[Pins], first: IVec2, last: IVec2) -> impl Fn(IVec2) -> f64 + use<> {
    let (first, last) = (first - SMOOTHING_ROUNDS, last + SMOOTHING_ROUNDS);
    let (width, mean) = ((last.x - first.x + 1) as usize, |pin: &DVec2| pin.x / pin.y);
    let coarser = (pins.len() > 1).then(|| membrane(&pins[1..], (first - 1) >> 1, (last + 1) >> 1));
    let guess = |at: IVec2| match &coarser {
        Some(coarser) => {
            let share = 0.75 - 0.5 * (at & 1).as_dvec2();
            let four = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|n| ((at - 1) >> 1) + IVec2::from(n));
            bilinear(four.map(coarser), share.x, share.y)
        }
        None => pins[0].values().map(mean).sum(),
    };
    let pinned = Vec::from_iter(points(first, last).map(|at| pins[0].get(&at).map(mean)));
    let start = points(first, last).zip(&pinned).map(|(at, pin)| pin.unwrap_or_else(|| guess(at)));
    let mut heights = Vec::from_iter(start);
    for _ in 0..SMOOTHING_ROUNDS {
        let old = heights.clone();
        for at in (width..old.len() - width).filter(|at| pinned[*at].is_none()) {
            let around = old[at - 1] + old[at + 1] + old[at - width] + old[at + width];
            heights[at] = (old[at] + around) / 5.0;
        }
    }
    move |at| heights[(at.y - first.y) as usize * width + (at.x - first.x) as usize]
}
