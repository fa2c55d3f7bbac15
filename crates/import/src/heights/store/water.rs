//! Finding the water: which low ground is sea and which is a dry basin, and which level patches
//! are lakes.

use std::collections::BTreeSet;
use std::sync::Arc;

use farfield_profile::zone;
use glam::IVec2;
use rustc_hash::FxHashMap;

use super::mip::{BLOCK, BLOCKS, Entry, Mip, in_order};
use super::pages::{AREA, Kind, Page, SIDE};
use super::region::{FULL, Region, beside, columns, combined, select, shared};
use crate::ImportError;
use crate::heights::grid::{FOUR_WAYS, VOID, points, steps};
use crate::heights::place::{Setting, Shape};
use crate::request::Request;

/// No dry land lies this deep, so such ground is sea even where a coarse grid closes its strait.
const ABYSS_METRES: f64 = -1000.0;
/// Polders lie between these heights. They are level, and have a dyke for a shore.
const POLDER_METRES: [f64; 2] = [-10.0, -1.5];
/// A lake has an aligned level square of this side, and at least this area.
const SPRING: i32 = 4;
const SMALLEST_LAKE_CELLS: u32 = 32;
const SMALLEST_LAKE_SQUARE_METRES: f64 = 10_000.0;

/// Marks basins and lakes in the finest mip, and takes the sea out of a `shape` that has none.
/// Returns the heights of the lakes.
pub(super) fn mark(
    mip: &mut Arc<Mip>,
    shape: &mut Shape,
    are_voids_sea: bool,
    request: &Request,
) -> Result<BTreeSet<i32>, ImportError> {
    let _zone = zone!("find water");
    let (coast, finds_sea, read) = (shape.coast(), shape.finds_sea, mip.clone());
    let surveys = request.map(in_order(mip.pages.keys().copied()), move |key| {
        let is_low = |y: i32| y < coast && (y != VOID || are_voids_sea);
        let has_low = read.pages[&key].lowest < coast || (are_voids_sea && read.has_voids(key));
        let low = (finds_sea && has_low).then(|| select(&read, key, is_low));
        let surely_sea = low.and_then(|low| {
            let abyss = steps(ABYSS_METRES);
            let has_seeds = read.pages[&key].lowest < abyss || read.has_voids(key);
            let mut seeds = if has_seeds { select(&read, key, |y| y < abyss) } else { [0; _] };
            for way in FOUR_WAYS.into_iter().filter(|way| read.contains((key + way) * SIDE)) {
                if are_voids_sea && !read.pages.contains_key(&(key + way)) {
                    seeds = combined(&seeds, &beside(&[0; _], &FULL, way), |a, b| a | b);
                }
            }
            shared(combined(&seeds, &low, |a, b| a & b))
        });
        (key, low.and_then(shared), surely_sea, springs(&read, key))
    })?;
    let (mut basins, mut sea, mut springs) = (Region::default(), Region::default(), Vec::new());
    for (key, low, surely_sea, own) in surveys {
        basins.0.extend(low.map(|mask| (key, mask)));
        sea.0.extend(surely_sea.map(|mask| (key, mask)));
        springs.extend(own);
    }
    let seeds = sea_at_the_edge(mip, &basins, shape.setting, are_voids_sea || !sea.0.is_empty());
    let sea = sea.with(seeds).flooded(|key| *basins.mask(key));
    basins.combine(&sea, |low, sea| low & !sea);
    let polders = steps(POLDER_METRES[0])..steps(POLDER_METRES[1]);
    springs.retain(|(at, y)| *y >= coast || (basins.contains(*at) && !polders.contains(y)));
    if finds_sea && sea.0.is_empty() && !are_voids_sea {
        (shape.sea_blocks, basins) = (None, Region::default());
    }
    drop(sea);

    let (mut lakes, mut seen, mut levels) = (Region::default(), Region::default(), BTreeSet::new());
    for (spring, level) in springs {
        if !seen.contains(spring) {
            let mut open = FxHashMap::default();
            let patch = Region::default().with([spring]).flooded(|key| {
                let find = || shared(select(mip, key, |y| y == level));
                let mask =
                    mip.pages.contains_key(&key).then(|| open.entry(key).or_insert_with(find));
                mask.and_then(|mask| mask.as_deref().copied()).unwrap_or([0; _])
            });
            seen.combine(&patch, |a, b| a | b);
            if is_lake(mip, &patch, level, shape) {
                lakes.combine(&patch, |a, b| a | b);
                levels.insert(level);
            }
        }
    }
    let keys = in_order(basins.0.keys().chain(lakes.0.keys()).copied());
    mip.update(request, keys.into_iter(), move |mip, key| {
        let (entry, mut kinds) = (&mip.pages[&key], vec![Kind::Open; AREA]);
        let mut bounds = *entry.bounds;
        for (region, kind) in [(&basins, Kind::Basin), (&lakes, Kind::Lake)] {
            for (row, bits) in kinds.chunks_mut(SIDE as usize).zip(region.mask(key)) {
                match *bits {
                    u128::MAX => row.fill(kind),
                    bits => columns(bits).for_each(|x| row[x as usize] = kind),
                }
            }
        }
        // A block with a basin counts as reaching the coast, so that no node in it is called submerged.
        for (n, [_, high]) in bounds.iter_mut().enumerate() {
            let rows = &basins.mask(key)[n / BLOCKS * BLOCK..][..BLOCK];
            let has_basin = rows.iter().any(|row| (row >> (n % BLOCKS * BLOCK)) as u16 != 0);
            *high = if has_basin { coast.max(*high) } else { *high };
        }
        let heights = mip.file.read(entry.extent).heights.clone();
        let extent = mip.file.write(&Page { heights, kinds, slopes: Vec::new() })?;
        Ok(Some(Entry { extent, bounds: bounds.into(), ..*entry }))
    })?;
    Ok(levels)
}

/// The `low` cells on the map's edge that are sea. A survey of the land shows its sea as level at
/// zero, and then any other low ground is a basin that the edge cuts. A survey with soundings has
/// its sea deeper than any polder. With neither, and no other sea, the lowest ground is taken.
fn sea_at_the_edge(mip: &Mip, low: &Region, setting: Setting, has_sea: bool) -> Vec<IVec2> {
    let mut edge = FxHashMap::default();
    for (key, way) in low.0.keys().flat_map(|key| FOUR_WAYS.map(|way| (*key, way))) {
        if !mip.contains((key + way) * SIDE) {
            let (near, far) = (key * SIDE, key * SIDE + mip.on_map(key) - 1);
            let first = IVec2::select(way.cmpgt(IVec2::ZERO), far, near);
            let last = IVec2::select(way.cmplt(IVec2::ZERO), near, far);
            let heights = points(first, last).zip(mip.window(first, last).heights);
            edge.extend(heights.filter(|(at, y)| *y != VOID && low.contains(*at)));
        }
    }
    let all = |test: &dyn Fn(IVec2, i32) -> bool| {
        Vec::from_iter(edge.iter().filter(|(at, y)| test(**at, **y)).map(|(at, _)| *at))
    };
    let is_level = |at: IVec2, way: IVec2| (0..8).all(|n| edge.get(&(at + n * way)) == Some(&0));
    let level = all(&|at, _| FOUR_WAYS.into_iter().any(|way| is_level(at, way)));
    let (deep, lowest) = (all(&|_, y| y < steps(POLDER_METRES[0])), edge.values().min());
    if setting == Setting::Depression || 4 * level.len() > deep.len() {
        level
    } else if deep.is_empty() && !has_sea {
        all(&|_, y| Some(&y) == lowest)
    } else {
        [level, deep].concat()
    }
}

/// The cells of a page from which a lake may spread, with their heights: the corners of level
/// squares from which no lower ground is in sight. That rules out the steps of a gentle slope.
fn springs(mip: &Mip, key: IVec2) -> Vec<(IVec2, i32)> {
    let (Some(page), on_map) = (mip.page(key), mip.on_map(key)) else { return Vec::new() };
    let height = |at: IVec2| page.heights[(at.y * SIDE + at.x) as usize];
    let (mut found, mut levels) = (Vec::new(), [VOID; (SIDE / SPRING) as usize + 1]);
    for square in points(IVec2::ZERO, on_map / SPRING - 1) {
        let (corner, x) = (square * SPRING, square.x as usize);
        let level = height(corner);
        let is_level = level != VOID
            && height(corner + SPRING - 1) == level
            && page.heights[(corner.y * SIDE + corner.x) as usize..]
                .chunks(SIDE as usize)
                .take(SPRING as usize)
                .all(|row| row[..SPRING as usize] == [level; SPRING as usize]);
        let falls = |way: IVec2| {
            let line = (1..=8).map(|n| corner + n * SPRING * way);
            let line = line.take_while(|at| at.min_element() >= 0 && at.cmplt(on_map).all());
            line.map(height).find(|y| *y != level).is_some_and(|y| y < level && y != VOID)
        };
        // A square that joins the spring to its west or north needs none of its own.
        let is_joined = is_level && levels[x..=x + 1].contains(&level);
        let is_new = is_level && !is_joined && !FOUR_WAYS.into_iter().any(falls);
        found.extend(is_new.then_some((key * SIDE + corner, level)));
        levels[x + 1] = if is_joined || is_new { level } else { VOID };
    }
    found
}

/// Whether a level patch lies within a shore. A dam or an outlet may be lower, and the map's edge
/// may cut a lake, but a plain runs off the map for much of its outline.
fn is_lake(mip: &Mip, patch: &Region, level: i32, shape: &Shape) -> bool {
    let rows = patch.0.values().flat_map(|mask| mask.iter());
    let area: f64 = rows.map(|row| f64::from(row.count_ones())).sum();
    let least = SMALLEST_LAKE_SQUARE_METRES / shape.cell_metres.element_product();
    let [mut open, mut lower, mut higher] = [0.0; 3];
    for (_, y) in patch.shore(mip) {
        *(if y == VOID {
            &mut open
        } else if y < level {
            &mut lower
        } else {
            &mut higher
        }) += 1.0;
    }
    area >= least.max(SMALLEST_LAKE_CELLS.into())
        && higher >= 0.6 * (open + lower + higher)
        && lower <= 0.15 * (lower + higher)
        && open <= 0.8 * mip.size.as_dvec2().element_sum()
}
