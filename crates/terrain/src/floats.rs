//! Pooled buffers of floats, and arithmetic that vectorises.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

use crate::window::LANES;

/// A thread pools at most `MOST_SPARE` buffers of each length, up to `LONGEST_SPARE` cache lines.
const MOST_SPARE: usize = 32;
const LONGEST_SPARE: usize = 128;
/// The floats in a cache line.
const LINE: usize = 16;

/// One SIMD vector of adjacent values in a row.
pub(crate) type Strip = [f32; LANES];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; LINE]);

/// A thread's free buffers, indexed by length. Windows have few sizes, so most lists stay empty.
type Spare = [Vec<Box<[Line]>>; LONGEST_SPARE + 1];

thread_local!(static SPARE: RefCell<Spare> = const { RefCell::new([const { Vec::new() }; _]) });

/// A pooled buffer of floats. A node needs dozens, and reuse saves allocating and zeroing them, and
/// keeps them in cache.
pub(crate) struct Floats(Box<[Line]>);

impl Floats {
    /// A buffer of at least `count` floats, with unspecified values.
    pub(crate) fn unset(count: usize) -> Self {
        let lines = count.div_ceil(LINE);
        let spare = SPARE.with_borrow_mut(|spare| spare.get_mut(lines)?.pop());
        Self(spare.unwrap_or_else(|| vec![Line::zeroed(); lines].into()))
    }
}

impl Drop for Floats {
    fn drop(&mut self) {
        // This fails only if the thread is exiting, and then the buffer is freed.
        let _ = SPARE.try_with(|spare| match spare.borrow_mut().get_mut(self.0.len()) {
            Some(spare) if spare.len() < MOST_SPARE => spare.push(std::mem::take(&mut self.0)),
            _ => {}
        });
    }
}

impl Deref for Floats {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Floats {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// A copy of the strip that starts at `at`.
#[inline(always)]
pub(crate) fn strip(values: &[f32], at: usize) -> Strip {
    values[at..at + LANES].try_into().expect("the range is a strip long")
}

/// Overwrites the strip that starts at `at`.
#[inline(always)]
pub(crate) fn set_strip(values: &mut [f32], at: usize, strip: Strip) {
    values[at..at + LANES].copy_from_slice(&strip);
}

/// A strip from an expression for each lane. Unlike a closure, the expression is always inlined.
macro_rules! lanes {
    (|$lane:ident| $value:expr) => {{
        let mut strip = [0.0; $crate::window::LANES];
        for $lane in 0..$crate::window::LANES {
            strip[$lane] = $value;
        }
        strip
    }};
}
pub(crate) use lanes;

/// A minimum that compiles to one instruction. [`f32::min`] does not, because it handles NaN.
#[inline(always)]
pub(crate) fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Rises linearly from 0 at `from` to 1 at `to`, and is clamped outside them.
#[inline(always)]
pub(crate) fn ramp(value: f32, from: f32, to: f32) -> f32 {
    min(max((value - from) * (1.0 / (to - from)), 0.0), 1.0)
}

/// A [`ramp`] eased by smoothstep.
#[inline(always)]
pub(crate) fn smooth_ramp(value: f32, from: f32, to: f32) -> f32 {
    let t = ramp(value, from, to);
    t * t * (3.0 - 2.0 * t)
}

/// Adding 1.5 × 2²³ to a float rounds it to a whole number.
const ROUNDER: f32 = 12_582_912.0;

/// The nearest whole number to a value under 2²².
#[inline(always)]
pub(crate) fn round(value: f32) -> f32 {
    (value + ROUNDER) - ROUNDER
}

/// The floor of a value under 2²². An `as` cast saturates, which prevents vectorisation.
#[inline(always)]
pub(crate) fn floor(value: f32) -> i32 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
        - i32::from(round(value) > value)
}
