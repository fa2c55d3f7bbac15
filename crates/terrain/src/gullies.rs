//! Erosion gullies, made from a wave whose crests run down the slope.
//!
//! As in Gabor noise, each lattice point emits a wave of random phase across the slope, and the
//! four waves around a cell are blended. An octave of gullies is |sine| − |cosine| of the result.
//! That is sharp at both ridges and beds, and has a mean of zero, so coarse levels can leave it out
//! without moving the ground.

use farfield_simd::vectorised;

use crate::field::Field;
use crate::floats::{ramp, round};
use crate::noise::{Lattice, blend, centre, fade};
use crate::window::{TILE, Window};

/// Cycles of the wave in one lattice spacing.
const TURNS: f32 = 0.5;

/// One octave's wave, as its cosine and sine components.
pub(crate) struct Gullies {
    pub(crate) cos: Field,
    pub(crate) sin: Field,
}

impl Gullies {
    /// Computes one octave. Neither component exceeds `depth_blocks`, which is reached on steep or
    /// rugged ground. `steepening` scales the slopes.
    pub(crate) fn cut(
        seed: u64,
        slopes: [Field; 2],
        ruggedness: &Field,
        steepening: f32,
        depth_blocks: f32,
    ) -> Self {
        // These fields are reused: they hold the slopes, then the wave's frequency along x and z,
        // and last its components.
        let [mut cos, mut sin] = slopes;
        let (window, side, mut depths) = (cos.window, cos.window.side, Field::unset(cos.window));
        // Square roots and divisions have a long latency, which separate passes hide.
        vectorised!({
            let made = cos.values.iter_mut().zip(&mut *sin.values).zip(&mut *depths.values);
            for (((turns_x, turns_z), depth), rugged) in made.zip(&*ruggedness.values) {
                let (gx, gz) = (*turns_x, *turns_z);
                let steepness = (gx * gx + gz * gz).sqrt();
                let scale = TURNS / (steepness + 0.002);
                let steep = steepness * steepening + 0.5 * rugged * rugged;
                (*turns_x, *turns_z) = (gz * scale, -gx * scale);
                *depth = ramp(steep, 0.0, 0.65) * depth_blocks;
            }
        });
        vectorised!({
            let phases = Lattice::<1>::new(seed, window);
            let rows = cos.values.chunks_exact_mut(side).zip(sin.values.chunks_exact_mut(side));
            for (z, (cos, sin)) in rows.enumerate() {
                let [near, far] = [0, 1].map(|n| phases.row(0, z / TILE + n));
                let [near_before, near_after] = [&near[..side], &near[TILE..][..side]];
                let [far_before, far_after] = [&far[..side], &far[TILE..][..side]];
                for x in 0..side {
                    let (turns_x, turns_z, along) = (cos[x], sin[x], centre(x));
                    let near = turns_x * along + turns_z * centre(z);
                    let far = near - turns_z;
                    let near = Wave::along([near_before[x], near_after[x]], near, turns_x, along);
                    let far = Wave::along([far_before[x], far_after[x]], far, turns_x, along);
                    Wave { cos: cos[x], sin: sin[x] } = near.blend(far, fade(centre(z)));
                }
            }
        });
        vectorised!({
            let waves = cos.values.iter_mut().zip(&mut *sin.values);
            for ((cos, sin), depth) in waves.zip(&*depths.values) {
                // Normalise the amplitude where the waves cancel, so that gullies are not
                // interrupted.
                let gain = depth / (*cos * *cos + *sin * *sin + 0.15 / 256.0).sqrt();
                (*cos, *sin) = (*cos * gain, *sin * gain);
            }
        });
        Self { cos, sin }
    }

    /// Upsamples the wave. It is upsampled for a few levels before it joins the height, which keeps
    /// the creases sharp.
    pub(crate) fn upsampled(&self, window: Window) -> Self {
        Self { cos: self.cos.upsampled(window), sin: self.sin.upsampled(window) }
    }
}

/// What gullies add to the height.
#[inline(always)]
pub(crate) fn rise(cos: f32, sin: f32) -> f32 {
    sin.abs() - cos.abs()
}

/// A parabolic approximation of an angle's cosine and sine, each divided by 16.
struct Wave {
    cos: f32,
    sin: f32,
}

impl Wave {
    #[inline(always)]
    fn at(turns: f32) -> Self {
        let angle = turns - round(turns);
        let complement = 0.25 - angle.abs();
        Self { cos: complement * (0.5 - complement.abs()), sin: angle * (0.5 - angle.abs()) }
    }

    /// Blends the waves of two lattice points at `centre`. The phase is `turns` from the first
    /// point, and the points are `spacing` cycles apart.
    #[inline(always)]
    fn along(phases: [f32; 2], turns: f32, spacing: f32, centre: f32) -> Self {
        let first = Self::at(turns + 0.5 * phases[0]);
        first.blend(Self::at(turns - spacing + 0.5 * phases[1]), fade(centre))
    }

    #[inline(always)]
    fn blend(self, other: Self, share: f32) -> Self {
        Self { cos: blend(self.cos, other.cos, share), sin: blend(self.sin, other.sin, share) }
    }
}
