//! Filling small voids, which are groups of cells with no data, from the cells that touch them.

use std::sync::Arc;

use farfield_profile::zone;
use glam::IVec2;

use super::mip::Mip;
use super::pages::{AREA, SIDE};
use crate::ImportError;
use crate::heights::grid::{STEPS_PER_METRE, VOID, points};
use crate::heights::place::Shape;
use crate::request::Request;

/// The most cells, and metres, across a small void.
const WIDEST_CELLS: i32 = 100;
const WIDEST_METRES: f64 = 8000.0;
const SMOOTHING_ROUNDS: usize = 12;

/// Fills the small voids. Each page sees far enough around it to tell which those are.
pub(super) fn fill(
    mip: &mut Arc<Mip>,
    shape: &Shape,
    request: &Request,
) -> Result<(), ImportError> {
    let widest = ((WIDEST_METRES / shape.cell_metres.max_element()) as i32).clamp(2, WIDEST_CELLS);
    let widest = widest.min((mip.size.min_element() / 4).max(4));
    let grain = if shape.is_heightmap { STEPS_PER_METRE } else { 1.0 };
    // A page on the map's edge may be so narrow that a small void empties it.
    let last = (mip.size - 1) / SIDE;
    let mut keys =
        Vec::from_iter(mip.pages.keys().flat_map(|key| points(*key, (key + 1).min(last))));
    keys.retain(|key| {
        (mip.pages.contains_key(key) || key.cmpeq(last).any()) && mip.has_voids(*key)
    });
    mip.update(request, keys.into_iter(), move |mip, key| {
        let _zone = zone!("fill voids");
        let (first, last) = (key * SIDE, key * SIDE + mip.on_map(key) - 1);
        let mut window =
            mip.window((first - widest).max(IVec2::ZERO), (last + widest).min(mip.size - 1));
        fill_window(&mut window.heights, window.width, widest as usize, grain);
        let mut heights = vec![VOID; AREA];
        for cell in points(first, last) {
            heights[((cell.y % SIDE) * SIDE + cell.x % SIDE) as usize] = window.height(cell);
        }
        mip.write(key, heights)
    })
}

/// Fills each connected void that is at most `widest` cells across, in a grid of rows of `width`.
/// What a void becomes depends only on the cells that touch it, and is a multiple of `grain`.
fn fill_window(cells: &mut [i32], width: usize, widest: usize, grain: f64) {
    let mut is_seen = vec![false; cells.len()];
    for start in 0..cells.len() {
        if cells[start] != VOID || is_seen[start] {
            continue;
        }
        let (mut stack, mut void) = (vec![start], Vec::new());
        let [mut low, mut high] = [[start % width, start / width]; 2];
        let mut is_small = true;
        is_seen[start] = true;
        while let Some(at) = stack.pop() {
            let place = [at % width, at / width];
            (low, high) =
                ([0, 1].map(|n| low[n].min(place[n])), [0, 1].map(|n| high[n].max(place[n])));
            is_small &= high[0] - low[0] < widest && high[1] - low[1] < widest;
            void.extend(is_small.then_some(at));
            for next in (0..4).filter_map(|dir| step(at, dir, width, cells.len())) {
                if cells[next] == VOID && !std::mem::replace(&mut is_seen[next], true) {
                    stack.push(next);
                }
            }
        }
        if is_small {
            void.sort_unstable();
            interpolate(cells, width, &void, grain);
        }
    }
}

/// The cell to the west, east, north or south.
fn step(at: usize, dir: usize, width: usize, cells: usize) -> Option<usize> {
    match dir {
        0 => (!at.is_multiple_of(width)).then(|| at - 1),
        1 => (at % width + 1 < width).then_some(at + 1),
        2 => at.checked_sub(width),
        _ => (at + width < cells).then_some(at + width),
    }
}

/// Fills a void by inverse-distance weighting of the nearest data in four directions, which is
/// exact on a plane, and then smooths it.
fn interpolate(cells: &mut [i32], width: usize, void: &[usize], grain: f64) {
    let count = cells.len();
    let mean = |parts: &mut dyn Iterator<Item = (f64, f64)>| {
        let (sum, weight) =
            parts.fold((0.0, 0.0), |(sum, all), (y, weight)| (sum + y * weight, all + weight));
        (weight > 0.0).then(|| sum / weight)
    };
    let nearest = |at: usize, dir| {
        let line = std::iter::successors(Some(at), |&at| step(at, dir, width, count));
        let (steps, found) = line.enumerate().find(|(_, at)| cells[*at] != VOID)?;
        Some((f64::from(cells[found]), (steps as f64).recip()))
    };
    let first = void.iter().map(|&at| mean(&mut (0..4).filter_map(|dir| nearest(at, dir))));
    let mut heights = Vec::from_iter(first);
    for _ in 0..SMOOTHING_ROUNDS {
        let height = |at: usize| match cells[at] {
            VOID => heights[void.binary_search(&at).expect("a void has all its cells")],
            known => Some(known.into()),
        };
        let around = |at| (0..4).filter_map(move |dir| height(step(at, dir, width, count)?));
        heights = void.iter().map(|&at| mean(&mut around(at).map(|y| (y, 1.0)))).collect();
    }
    for (&at, height) in void.iter().zip(heights) {
        cells[at] = height.map_or(VOID, |height| ((height / grain).round() * grain) as i32);
    }
}
