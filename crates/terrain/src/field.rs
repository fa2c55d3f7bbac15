//! A number for each cell of a square of ground, and its passage from one level to the next.
//!
//! Values are worked on four at a time. Only correctly rounded operations are used, and a value
//! never depends on where its window starts, so every CPU and every window gives the same bits.

use glam::{I64Vec2, Vec4, Vec4Swizzles};

/// Cells along each side of a tile: the lanes of a vector, and the spacing of the noise lattice.
pub(crate) const TILE: usize = 4;

/// A square of whole tiles at one level.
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
        let skipped = first & (TILE as i64 - 1);
        let side = (side + skipped.max_element() as usize).next_multiple_of(TILE);
        Self { level, first: first - skipped, side }
    }

    /// The coarser cells that this window is refined from, and one more for their slopes.
    pub(crate) fn parent(self) -> Self {
        Self::around(self.level + 1, (self.first >> 1_u8) - 2, self.side / 2 + 4)
    }

    /// Whether it is as small as ancestors get. Many nodes have such a window in common.
    pub(crate) fn is_shared(self) -> bool {
        self.side <= 3 * TILE
    }

    pub(crate) fn cell_blocks(self) -> f32 {
        (1_u32 << self.level) as f32
    }

    /// The place in a field of a cell that is inside.
    pub(crate) fn index(self, cell: I64Vec2) -> usize {
        let within = cell - self.first;
        within.y as usize * self.side + within.x as usize
    }
}

/// A value for each cell of a window, in rows along x.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) window: Window,
    pub(crate) vectors: Vec<Vec4>,
}

impl Field {
    pub(crate) fn zero(window: Window) -> Self {
        Self { window, vectors: vec![Vec4::ZERO; window.side * window.side / TILE] }
    }

    #[inline]
    pub(crate) fn values(&self) -> &[f32] {
        bytemuck::cast_slice(&self.vectors)
    }

    /// Applies `f` at each place of fields that share a window.
    #[inline]
    pub(crate) fn zip<const N: usize>(fields: [&Self; N], f: impl Fn([Vec4; N]) -> Vec4) -> Self {
        let count = fields[0].vectors.len();
        let inputs = fields.map(|field| &field.vectors[..count]);
        let at = |n: usize| {
            let mut values = [Vec4::ZERO; N];
            (0..N).for_each(|k| values[k] = inputs[k][n]);
            f(values)
        };
        let vectors = (0..count).map(at).collect();
        Self { window: fields[0].window, vectors }
    }

    /// The field at the cell centres of `child`, whose parent is this field's window.
    ///
    /// This is Chaikin's subdivision, which tends to a quadratic B-spline. Each value is an average
    /// of four coarser ones, so the mean is kept and the coarser values bound all finer ones.
    pub(crate) fn refined(&self, child: Window) -> Self {
        let (stride, tiles) = (self.window.side, child.side / TILE);
        let start = self.window.index((child.first >> 1_u8) - 1);
        let coarse = &self.values()[start..];
        let mut fine = Self::zero(child);
        for x in 0..tiles {
            let widened = |row: &[f32]| {
                let four = Vec4::from_slice(&row[..TILE]);
                let middle = four.yyzz();
                middle + (four.xzyw() - middle) * 0.25
            };
            let strip = &coarse[2 * x..];
            let (mut before, mut middle) = (widened(strip), widened(&strip[stride..]));
            for z in 0..child.side / 2 {
                let after = widened(&strip[(z + 2) * stride..]);
                let (at, kept) = (2 * z * tiles + x, middle * 0.75);
                fine.vectors[at] = kept + before * 0.25;
                fine.vectors[at + tiles] = kept + after * 0.25;
                (before, middle) = (middle, after);
            }
        }
        fine
    }

    /// The change for each block along x and along z. It is meaningless in the outermost cells.
    pub(crate) fn slopes(&self) -> [Self; 2] {
        let (values, side) = (self.values(), self.window.side);
        let per_block = 0.5 / self.window.cell_blocks();
        let slope = |step: usize| {
            let mut slope = Self::zero(self.window);
            let (after, before) =
                (values[side + step..].as_chunks().0, values[side - step..].as_chunks().0);
            for ((out, after), before) in
                slope.vectors[side / TILE..].iter_mut().zip(after).zip(before)
            {
                *out = (Vec4::from(*after) - Vec4::from(*before)) * per_block;
            }
            slope
        };
        [slope(1), slope(side)]
    }

    /// The largest step between neighbours along x, plus the largest along z.
    pub(crate) fn largest_steps(&self) -> f32 {
        let tiles = self.window.side / TILE;
        let (mut along_x, mut along_z) = (Vec4::ZERO, Vec4::ZERO);
        for row in self.vectors.chunks_exact(tiles) {
            let values: &[f32] = bytemuck::cast_slice(row);
            let (shifted, last) = (values[1..].as_chunks().0, row[tiles - 1]);
            let steps = row.iter().zip(shifted).map(|(four, next)| *four - Vec4::from(*next));
            along_x = along_x
                .max(steps.fold((last - last.yzww()).abs(), |most, step| most.max(step.abs())));
        }
        for (four, next) in self.vectors.iter().zip(&self.vectors[tiles..]) {
            along_z = along_z.max((*four - *next).abs());
        }
        along_x.max_element() + along_z.max_element()
    }
}

/// Rises from 0 at `from` to 1 at `to`, and is level beyond them.
#[inline]
pub(crate) fn ramp(value: Vec4, from: f32, to: f32) -> Vec4 {
    ((value - from) * (1.0 / (to - from))).clamp(Vec4::ZERO, Vec4::ONE)
}

/// A [`ramp`] with rounded ends.
#[inline]
pub(crate) fn smooth_ramp(value: Vec4, from: f32, to: f32) -> Vec4 {
    let t = ramp(value, from, to);
    t * t * (3.0 - 2.0 * t)
}
