//! A 2D field of floats over a window of cells, and its upsampling to the next finer level.
//!
//! Only correctly rounded operations are used, and a value never depends on where its window
//! starts, so every CPU and every window gives the same bits.

use farfield_simd::{one_at_a_time, vectorised};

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

/// Like [`fill`], but updates the first field in place, which keeps it in cache.
macro_rules! update {
    (|$own:ident $(, $field:ident)*| $value:expr) => {{
        let out = &mut *$own.values;
        farfield_simd::vectorised!({
            $(let $field = &$field.values[..out.len()];)*
            for at in 0..out.len() {
                let $own = out[at];
                $(let $field = $field[at];)*
                out[at] = $value;
            }
        })
    }};
}
pub(crate) use {cellwise, fill, update};

impl Field {
    /// A field with unspecified values.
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
    pub(crate) fn upsampled(&self, child: Window) -> Self {
        let (stride, side) = (self.window.side, child.side);
        let coarse = &self.values[self.window.index((child.first >> 1_u8) - 1)..];
        // Upsample whole rows, including their unused ends, so that this is one long loop.
        let cells = ((side / 2 + 1) * stride + side / 2).next_multiple_of(LANES);
        let (mut wide, mut fine) = (Floats::unset(2 * stride * stride), Self::unset(child));
        vectorised!({
            widen(coarse, &mut wide[..2 * cells]);
            deepen(&wide, 2 * stride, &mut fine.values, side);
        });
        fine
    }

    /// The gradient along x and along z, per block. It is unspecified in the outermost cells.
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
        // Non-negative floats compare like their bit patterns, and an integer maximum vectorises.
        #[inline(always)]
        fn raise(most: &mut [u32; LANES], from: Strip, to: Strip) {
            (0..LANES).for_each(|n| most[n] = most[n].max((from[n] - to[n]).abs().to_bits()));
        }
        let (values, side) = (&*self.values, self.window.side);
        vectorised!({
            let mut along_x = [0; LANES];
            for row in values.chunks_exact(side) {
                for x in (0..side - LANES).step_by(LANES) {
                    raise(&mut along_x, strip(row, x), strip(row, x + 1));
                }
                let last = strip(row, side - LANES);
                raise(&mut along_x, last, std::array::from_fn(|n| last[(n + 1).min(LANES - 1)]));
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

/// Upsamples along x: two values for each of `coarse`, except its first and its last.
#[inline(always)]
fn widen(coarse: &[f32], wide: &mut [f32]) {
    let threes = coarse.iter().zip(&coarse[1..]).zip(&coarse[2..]);
    for (two, ((before, middle), after)) in wide.as_chunks_mut().0.iter_mut().zip(threes) {
        *two = [middle + (before - middle) * 0.25, middle + (after - middle) * 0.25];
    }
}

/// Upsamples along z: two rows of `side` values for each row of `wide`, except its first and its
/// last.
#[inline(always)]
fn deepen(wide: &[f32], stride: usize, fine: &mut [f32], side: usize) {
    let (wide, stride, side) = (wide.as_chunks::<LANES>().0, stride / LANES, side / LANES);
    for (z, two) in fine.as_chunks_mut::<LANES>().0.chunks_exact_mut(2 * side).enumerate() {
        let (near, far) = two.split_at_mut(side);
        let row = |n: usize| &wide[(z + n) * stride..][..side];
        let (befores, middles, afters, far) = (row(0), row(1), row(2), &mut far[..side]);
        for x in 0..side {
            one_at_a_time();
            let (before, middle, after) = (befores[x], middles[x], afters[x]);
            near[x] = lanes!(|n| middle[n] * 0.75 + before[n] * 0.25);
            far[x] = lanes!(|n| middle[n] * 0.75 + after[n] * 0.25);
        }
    }
}
