//! A grid in its place, which gives its rows as they lie on the map.

use super::Slot;
use crate::ImportError;
use crate::heights::grid::VOID;
use crate::heights::read::{Grid, Rows};

pub(in crate::heights) struct Tile {
    pub(in crate::heights) slot: Slot,
    pub(super) grid: Grid,
}

impl Tile {
    /// Gives every row from west to east, with its number from the north. Returns the warnings.
    pub(in crate::heights) fn read(&self, rows: Rows<'_>) -> Result<Vec<String>, ImportError> {
        let Slot { columns, resampling, flips: [runs_west, runs_north], values, .. } = self.slot;
        self.grid.read(values, &mut |row, heights| {
            let row = if runs_north { self.grid.size.y as usize - 1 - row } else { row };
            let reversed = runs_west.then(|| Vec::from_iter(heights.iter().rev().copied()));
            let heights = reversed.as_deref().unwrap_or(heights);
            let Some([first, step]) = resampling else { return rows(row, heights) };
            let columns = (0..columns).map(|n| between(heights, first + f64::from(n) * step));
            rows(row, &Vec::from_iter(columns))
        })
    }
}

/// The height at a fractional column: interpolated, or beside a void the nearest.
fn between(heights: &[i32], column: f64) -> i32 {
    let column = column.clamp(0.0, (heights.len() - 1) as f64);
    let [west, east] = [column.floor(), column.ceil()].map(|at| heights[at as usize]);
    match west.min(east) {
        VOID => heights[column.round() as usize],
        _ => west + (f64::from(east - west) * column.fract()).round() as i32,
    }
}
