//! A square of ground at one level, and the coarser square that it is refined from.

use glam::I64Vec2;

/// The spacing of the noise lattice, in cells. Windows start on it.
pub(crate) const TILE: usize = 4;
/// The number of cells that are processed at once. A window's side is a multiple of it.
pub(crate) const LANES: usize = 8;

/// The side of a cached ancestor window: a square of a fixed grid, plus a rim of one tile. Each
/// such window is the parent of four others.
const ANCESTOR_SIDE: usize = 24;
const ANCESTOR_GRID: i64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    pub(crate) level: u8,
    /// The lowest cell, as x and z.
    pub(crate) first: I64Vec2,
    /// Cells along each side.
    pub(crate) side: usize,
}

impl Window {
    /// The smallest window that holds the square of `side` cells from `first`.
    pub(crate) fn around(level: u8, first: I64Vec2, side: usize) -> Self {
        Self::widened(level, first, side, first & (TILE as i64 - 1))
    }

    fn widened(level: u8, first: I64Vec2, side: usize, skipped: I64Vec2) -> Self {
        let side = (side + skipped.max_element() as usize).next_multiple_of(LANES);
        Self { level, first: first - skipped, side }
    }

    /// The window of the next coarser level that this one is upsampled from, with one more cell for
    /// slopes.
    pub(crate) fn parent(self) -> Self {
        let first = (self.first >> 1_u8) - 2;
        let skipped = (first + TILE as i64) & (ANCESTOR_GRID - 1);
        let parent = Self::widened(self.level + 1, first, self.side / 2 + 4, skipped);
        Self { side: parent.side.max(ANCESTOR_SIDE), ..parent }
    }

    /// Whether other windows have the same parent.
    pub(crate) fn shares_parent(self) -> bool {
        self.side <= ANCESTOR_SIDE
    }

    pub(crate) fn cell_blocks(self) -> f32 {
        (1_u32 << self.level) as f32
    }

    /// The index in a field of a cell inside the window.
    pub(crate) fn index(self, cell: I64Vec2) -> usize {
        let within = cell - self.first;
        within.y as usize * self.side + within.x as usize
    }
}
