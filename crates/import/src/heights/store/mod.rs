//! Storing: from placed tiles to a pyramid of pages, with its voids filled and its water found.

mod coarsen;
mod crest;
mod large_voids;
mod mip;
mod pages;
mod pyramid;
mod region;
mod small_voids;
mod tiles;
mod water;

use std::sync::Arc;

use farfield_storage::Downsample;
use glam::{IVec2, Vec2};

pub(super) use self::mip::Window;
use self::mip::{Mip, in_order, joined};
pub(super) use self::pages::Kind;
use self::pages::{PageFile, SIDE};
pub(super) use self::pyramid::{Pyramid, UNIT_SLOPE};
use super::grid::{STEPS_PER_METRE, VOID, points, steps};
use super::place::{Setting, Shape, Tile};
use crate::ImportError;
use crate::request::{Request, counted};

/// Land that comes this near to sea level has a coast, so the voids that stay are sea.
const COAST_METRES: f64 = 10.0;

/// Reads the tiles, and completes `shape` with what only their heights can tell.
pub(super) fn build(
    tiles: Vec<Tile>,
    shape: &mut Shape,
    request: &mut Request,
) -> Result<Pyramid, ImportError> {
    let file = Arc::new(PageFile::new(request.path));
    let mut mip = Mip { file: file.clone(), size: shape.cells, pages: Default::default() };
    tiles::read(&mut mip, tiles, request)?;
    let known = |mip: &Mip| mip.pages.values().map(|page| page.known as u64).sum::<u64>();
    let (given, mut mip) = (known(&mip), Arc::new(mip));
    small_voids::fill(&mut mip, shape, request)?;
    if shape.is_interpreted {
        large_voids::fill(&mut mip, request)?;
    }
    let Some(lowest) = mip.pages.values().map(|page| page.lowest).min() else {
        return Err(
            request.unsupported("it has no heights: every cell is marked as having no data")
        );
    };
    let highest =
        mip.pages.values().flat_map(|it| it.bounds.map(|it| it[1])).fold(lowest, i32::max);
    let (filled, left) =
        (known(&mip) - given, mip.size.as_u64vec2().element_product() - known(&mip));

    let sea = shape.sea_blocks.map_or(VOID, |y| steps(y as f64 / shape.height_scale));
    let is_inland = shape.finds_sea && shape.setting == Setting::Depression;
    let is_sea = left > 0 && sea != VOID && lowest <= sea + steps(COAST_METRES) && !is_inland;
    let void_height = if is_sea {
        sea
    } else if left > 0 && shape.is_heightmap {
        0
    } else {
        VOID
    };
    let range =
        joined([lowest, highest], [if void_height == VOID { lowest } else { void_height }; 2]);
    let noun = if shape.is_heightmap { "transparent pixel" } else { "cell" };
    request.warnings.extend(void_warning(filled, left, noun, if is_sea { "sea" } else { "holes" }));

    let has_water = shape.is_interpreted && shape.setting != Setting::OtherBody;
    let lakes = has_water.then(|| water::mark(&mut mip, shape, is_sea, request)).transpose()?;
    if shape.is_heightmap {
        shape.fit_cover(range, steep_rise(&mip));
    }
    let slope_scale = (shape.unit_metres / STEPS_PER_METRE / shape.cell_metres).as_vec2();
    let (lakes, slope_scale) = (lakes.unwrap_or_default(), Vec2::splat(UNIT_SLOPE) * slope_scale);
    let mut pyramid = Pyramid {
        mips: vec![mip],
        default_mips: Vec::new(),
        lakes,
        void_height,
        range,
        slope_scale,
    };
    coarsen::add_mips(&mut pyramid, shape, Downsample::default(), request)?;
    pyramid.default_mips = pyramid.mips.clone();
    if let rule @ (Downsample::Any | Downsample::Majority) = request.options.downsample {
        pyramid.mips.truncate(1);
        coarsen::add_mips(&mut pyramid, shape, rule, request)?;
    }
    file.failure()?;
    (request.progress)(1, 1);
    Ok(pyramid)
}

/// The warning about the voids, if there were any. `fate` says what those that are `left` became.
fn void_warning(filled: u64, left: u64, noun: &str, fate: &str) -> Option<String> {
    let what = match (filled, left) {
        (0, 0) => return None,
        (_, 0) => "filled from around".into(),
        (0, _) => format!("left as {fate}"),
        _ => format!("{filled} filled from around, and {left} left as {fate}"),
    };
    Some(format!("no data in {}: {what}", counted(filled + left, noun)))
}

/// The rise from cell to cell, in steps, that a tenth of the map exceeds. It is judged by a sample.
fn steep_rise(mip: &Mip) -> f64 {
    let (keys, mut rises) = (in_order(mip.pages.keys().copied()), Vec::new());
    for key in keys.iter().step_by((keys.len() / 64) | 1) {
        let (first, last) = (key * SIDE, key * SIDE + mip.on_map(*key) - 1);
        let window = mip.window(first - 1, last + 1);
        let height = |at| f64::from(window.height(at).max(0));
        let rise = |at: IVec2| IVec2::AXES.map(|way| (height(at + way) - height(at - way)) / 2.0);
        rises.extend(points(first, last).step_by(7).map(rise).map(|[x, z]| x.hypot(z)));
    }
    let rank = rises.len() * 9 / 10;
    *rises.select_nth_unstable_by(rank, f64::total_cmp).1
}
