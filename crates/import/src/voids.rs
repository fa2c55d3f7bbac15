//! Cells without data, and filling small groups of them from the cells around.

use crate::request::counted;

/// The height of a cell without data. It is below every other.
pub(crate) const VOID: i32 = i32::MIN;
/// The most cells across any void that is filled.
pub(crate) const WIDEST_SMALL: usize = 100;
const SMOOTHING_ROUNDS: usize = 12;

/// How many cells had no data.
#[derive(Clone, Copy, Default)]
pub(crate) struct Voids {
    pub(crate) filled: u64,
    pub(crate) left: u64,
}

impl Voids {
    /// `fate` is what the large voids have become.
    pub(crate) fn warning(self, noun: &str, fate: &str) -> Option<String> {
        let Self { filled, left } = self;
        let what = match (filled, left) {
            (0, 0) => return None,
            (_, 0) => "filled from around".into(),
            (0, _) => format!("left as {fate}"),
            _ => format!("{filled} filled from around, and {left} left as {fate}"),
        };
        Some(format!("no data in {}: {what}", counted(filled + left, noun)))
    }
}

/// The most cells across a void that is filled, on a map of `size` cells that are `cell_metres` wide.
pub(crate) fn widest_small(size: [usize; 2], cell_metres: f64) -> usize {
    const WIDEST_METRES: f64 = 8000.0;
    let on_the_map = (size[0].min(size[1]) / 4).max(4);
    ((WIDEST_METRES / cell_metres) as usize).clamp(2, WIDEST_SMALL).min(on_the_map)
}

/// Fills each connected void that is at most `widest` cells across, in a grid of rows of `width`.
/// What a void becomes depends only on the cells that touch it.
pub(crate) fn fill(cells: &mut [i32], width: usize, widest: usize) {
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
            for next in (0..4).filter_map(|way| step(at, way, width, cells.len())) {
                if cells[next] == VOID && !std::mem::replace(&mut is_seen[next], true) {
                    stack.push(next);
                }
            }
        }
        if is_small {
            void.sort_unstable();
            interpolate(cells, width, &void);
        }
    }
}

/// The cell to the west, east, north or south.
fn step(at: usize, way: usize, width: usize, cells: usize) -> Option<usize> {
    match way {
        0 => (!at.is_multiple_of(width)).then(|| at - 1),
        1 => (at % width + 1 < width).then_some(at + 1),
        2 => at.checked_sub(width),
        _ => (at + width < cells).then_some(at + width),
    }
}

/// Weighs the nearest data each way by its distance, which is exact on a plane, and then smooths.
fn interpolate(cells: &mut [i32], width: usize, void: &[usize]) {
    let count = cells.len();
    let mean = |parts: &mut dyn Iterator<Item = (f64, f64)>| {
        let (sum, weight) =
            parts.fold((0.0, 0.0), |(sum, all), (y, weight)| (sum + y * weight, all + weight));
        (weight > 0.0).then(|| sum / weight)
    };
    let nearest = |at: usize, way| {
        let line = std::iter::successors(Some(at), |&at| step(at, way, width, count));
        let (steps, found) = line.enumerate().find(|(_, at)| cells[*at] != VOID)?;
        Some((f64::from(cells[found]), (steps as f64).recip()))
    };
    let first = void.iter().map(|&at| mean(&mut (0..4).filter_map(|way| nearest(at, way))));
    let mut heights = Vec::from_iter(first);
    for _ in 0..SMOOTHING_ROUNDS {
        let height = |at: usize| match cells[at] {
            VOID => heights[void.binary_search(&at).expect("a void has all its cells")],
            known => Some(known.into()),
        };
        let around = |at| (0..4).filter_map(move |way| height(step(at, way, width, count)?));
        heights = void.iter().map(|&at| mean(&mut around(at).map(|y| (y, 1.0)))).collect();
    }
    for (&at, height) in void.iter().zip(heights) {
        cells[at] = height.map_or(VOID, |height| height.round() as i32);
    }
}
