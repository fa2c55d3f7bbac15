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
        let vectors = (0..count).map(|n| f(std::array::from_fn(|k| inputs[k][n]))).collect();
        Self { window: fields[0].window, vectors }
    }

    /// The field at the cell centres of `child`, whose parent is this field's window.
    ///
    /// This is Chaikin's subdivision, which tends to a quadratic B-spline. Each value is an average
    /// of four coarser ones, so the mean is kept and the coarser values bound all finer ones.
    pub(crate) fn refined(&self, child: Window) -> Self {
        let (stride, tiles) = (self.window.side, child.side / TILE);
        let start = self.window.index((child.first >> 1_u8) - 1);
        let mut rows = self.values()[start..].chunks(stride);
        let mut widened = || {
            let row = rows.next().expect("the parent window has a margin");
            row[..2 * tiles + 2].array_windows().step_by(2).map(|four| {
                let four = Vec4::from_array(*four);
                four.yyzz() * 0.75 + four.xzyw() * 0.25
            })
        };
        // Each pair of coarse rows gives the two fine rows between them. The second of those
        // holds the last coarse row until the next one is known.
        let mut vectors = vec![Vec4::ZERO; (child.side + 1) * tiles];
        let (first, rest) = vectors.split_at_mut(tiles);
        for (((out, held), before), after) in
            first.iter_mut().zip(&mut *rest).zip(widened()).zip(widened())
        {
            (*out, *held) = (before * 0.25 + after * 0.75, after);
        }
        for pair in 0..child.side / 2 {
            let (near, rest) = rest[2 * pair * tiles..].split_at_mut(tiles);
            let (far, next) = rest.split_at_mut(tiles);
            for (n, after) in widened().enumerate() {
                let before = near[n];
                (near[n], far[n]) = (before * 0.75 + after * 0.25, before * 0.25 + after * 0.75);
                if let Some(held) = next.get_mut(n) {
                    *held = after;
                }
            }
        }
        vectors.truncate(child.side * tiles);
        Self { window: child, vectors }
    }

    /// The change for each block along x and along z. It is meaningless in the outermost cells.
    pub(crate) fn slopes(&self) -> [Self; 2] {
        let (values, side) = (self.values(), self.window.side);
        let per_block = 0.5 / self.window.cell_blocks();
        [1, side].map(|step| {
            let mut slope = Self::zero(self.window);
            let fours = |from: usize| values[from..].as_chunks().0.iter().map(|v| Vec4::from(*v));
            let pairs = fours(side + step).zip(fours(side - step));
            for (out, (after, before)) in slope.vectors[side / TILE..].iter_mut().zip(pairs) {
                *out = (after - before) * per_block;
            }
            slope
        })
    }

    /// The largest step between neighbours along x, plus the largest along z.
    pub(crate) fn largest_steps(&self) -> f32 {
        let tiles = self.window.side / TILE;
        let (mut along_x, mut along_z) = (Vec4::ZERO, Vec4::ZERO);
        for (row, below) in self.values().chunks(self.window.side).zip(self.vectors.chunks(tiles)) {
            for (four, next) in below.iter().zip(row[1..].as_chunks().0) {
                along_x = along_x.max((*four - Vec4::from(*next)).abs());
            }
            along_x = along_x.max((below[tiles - 1] - below[tiles - 1].yzww()).abs());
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

#[inline]
pub(crate) fn sqrt(value: Vec4) -> Vec4 {
    value.map(f32::sqrt)
}
