//! A number for each cell of a window, and its passage from one level to the next.
//!
//! Only correctly rounded operations are used, and a value never depends on where its window
//! starts, so every CPU and every window gives the same bits.

use farfield_simd::vectorised;

use crate::floats::{Floats, Strip, lanes, max, min, set_strip, strip};
use crate::window::{LANES, Window};

/// A value for each cell of a window, in rows along x.
pub(crate) struct Field {
    pub(crate) window: Window,
    pub(crate) values: Floats,
}

/// Fills a slice with an expression of the fields that are named, which share a window. Within the
/// expression each name stands for its field's value at one cell.
macro_rules! fill {
    ($out:expr, |$($field:ident),*| $value:expr) => {{
        let out = &mut $out[..];
        farfield_simd::vectorised!({
            $(let $field = &$field.values[..out.len()];)*
            for at in 0..out.len() {
                $(let $field = $field[at];)*
                out[at] = $value;
            }
        })
    }};
}

/// A new field, as [`fill`] would make it.
macro_rules! cellwise {
    (|$first:ident $(, $field:ident)*| $value:expr) => {{
        let mut made = $crate::field::Field::unset($first.window);
        $crate::field::fill!(made.values, |$first $(, $field)*| $value);
        made
    }};
}
pub(crate) use {cellwise, fill};

impl Field {
    /// A field that holds anything until it is written.
    pub(crate) fn unset(window: Window) -> Self {
        Self { window, values: Floats::unset(window.side * window.side) }
    }

    pub(crate) fn zero(window: Window) -> Self {
        let mut field = Self::unset(window);
        field.values.fill(0.0);
        field
    }

    /// The field at the cell centres of `child`, whose parent is this field's window.
    ///
    /// This is Chaikin's subdivision, which tends to a quadratic B-spline. Each value is an average
    /// of four coarser ones, so the mean is kept and the coarser values bound all finer ones.
    pub(crate) fn refined(&self, child: Window) -> Self {
        let coarse = &self.values[self.window.index((child.first >> 1_u8) - 1)..];
        let mut fine = Self::unset(child);
        vectorised!(refine(coarse, self.window.side, &mut fine.values, child.side));
        fine
    }

    /// The change for each block along x and along z. It is meaningless in the outermost cells.
    pub(crate) fn slopes(&self) -> [Self; 2] {
        let (side, per_block) = (self.window.side, 0.5 / self.window.cell_blocks());
        [1, side].map(|step| {
            let mut slope = Self::unset(self.window);
            let (rim, last_row) = (&mut slope.values, side * (side - 1));
            vectorised!({
                let (inner, per_block) = (&mut rim[side..last_row], per_block);
                let pairs = self.values[side + step..].iter().zip(&self.values[side - step..]);
                for (slope, (after, before)) in inner.iter_mut().zip(pairs) {
                    *slope = (after - before) * per_block;
                }
                for x in (0..side).step_by(LANES) {
                    set_strip(rim, x, [0.0; LANES]);
                    set_strip(rim, last_row + x, [0.0; LANES]);
                }
            });
            slope
        })
    }

    /// The largest step between neighbours along x, plus the largest along z.
    pub(crate) fn largest_steps(&self) -> f32 {
        // Floats that are not negative are in the order of their bits.
        #[inline(always)]
        fn widen(most: &mut [u32; LANES], from: Strip, to: Strip) {
            (0..LANES).for_each(|n| most[n] = most[n].max((from[n] - to[n]).abs().to_bits()));
        }
        let (values, side) = (&*self.values, self.window.side);
        vectorised!({
            let mut along_x = [0; LANES];
            for row in values.chunks_exact(side) {
                for x in (0..side - LANES).step_by(LANES) {
                    widen(&mut along_x, strip(row, x), strip(row, x + 1));
                }
                let last = strip(row, side - LANES);
                widen(&mut along_x, last, std::array::from_fn(|n| last[(n + 1).min(LANES - 1)]));
            }
            let along_z = values.iter().zip(&values[side..]).map(|(a, b)| (a - b).abs().to_bits());
            f32::from_bits(along_x.into_iter().fold(0, u32::max))
                + f32::from_bits(along_z.fold(0, u32::max))
        })
    }

    /// The lowest and the highest value, without a `rim` of cells along each edge.
    pub(crate) fn range(&self, rim: usize) -> [f32; 2] {
        let side = self.window.side;
        vectorised!({
            let (mut lows, mut highs) = ([f32::MAX; LANES], [f32::MIN; LANES]);
            for row in self.values.chunks_exact(side).take(side - rim).skip(rim) {
                for x in (rim..side - rim).step_by(LANES) {
                    let values = strip(row, x.min(side - rim - LANES));
                    lows = lanes!(|n| min(lows[n], values[n]));
                    highs = lanes!(|n| max(highs[n], values[n]));
                }
            }
            [lows.into_iter().fold(f32::MAX, min), highs.into_iter().fold(f32::MIN, max)]
        })
    }
}

#[inline(always)]
fn refine(coarse: &[f32], stride: usize, fine: &mut [f32], side: usize) {
    #[inline(always)]
    fn widened(coarse: &[f32], at: usize) -> Strip {
        let six = strip(coarse, at);
        let (middle, beside) = (lanes!(|n| six[n / 2 + 1]), lanes!(|n| six[n / 2 + n % 2 * 2]));
        lanes!(|n| middle[n] + (beside[n] - middle[n]) * 0.25)
    }
    for x in (0..side).step_by(LANES) {
        let (mut before, mut middle) = (widened(coarse, x / 2), widened(coarse, x / 2 + stride));
        for z in 0..side / 2 {
            let after = widened(coarse, x / 2 + (z + 2) * stride);
            set_strip(fine, 2 * z * side + x, lanes!(|n| middle[n] * 0.75 + before[n] * 0.25));
            set_strip(fine, (2 * z + 1) * side + x, lanes!(|n| middle[n] * 0.75 + after[n] * 0.25));
            (before, middle) = (middle, after);
        }
    }
}
