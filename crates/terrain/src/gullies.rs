//! Gullies, from a wave whose crests run down the slope.
//!
//! Each lattice point sends out a wave of random phase across the slope, and the four around a
//! cell are blended, as in Gabor noise. An octave of gullies is |sine| − |cosine| of the result:
//! sharp in both its ridges and its beds, and zero on average, so that leaving it out does not
//! move the ground.

use farfield_simd::vectorised;

use crate::field::Field;
use crate::floats::{Strip, lanes, ramp, round, set_strip, strip};
use crate::noise::{CENTRES, FADES, Lattice, blend};
use crate::window::{LANES, TILE, Window};

/// Turns of the wave in one lattice spacing.
const TURNS: f32 = 0.5;

/// One octave's wave, as two parts a quarter turn apart.
pub(crate) struct Gullies {
    pub(crate) cos: Field,
    pub(crate) sin: Field,
}

impl Gullies {
    /// Neither part exceeds `depth_blocks`, which they reach on steep or rugged ground.
    /// `steepening` scales the slopes.
    pub(crate) fn cut(
        seed: u64,
        [slope_x, slope_z]: &[Field; 2],
        ruggedness: &Field,
        steepening: f32,
        depth_blocks: f32,
    ) -> Self {
        let (window, side) = (slope_x.window, slope_x.window.side);
        let (mut cos, mut sin) = (Field::unset(window), Field::unset(window));
        // Each step is a short loop of its own: one long loop over the lanes stays scalar.
        vectorised!({
            let phases = Lattice::<1>::new(seed, window);
            for z in 0..side {
                for x in (0..side).step_by(LANES) {
                    let (at, row) = (z * side + x, z % TILE);
                    let (gx, gz) = (strip(&slope_x.values, at), strip(&slope_z.values, at));
                    let steepness = lanes!(|n| (gx[n] * gx[n] + gz[n] * gz[n]).sqrt());
                    let scale = lanes!(|n| TURNS / (steepness[n] + 0.002));
                    let turns_x = lanes!(|n| gz[n] * scale[n]);
                    let turns_z = lanes!(|n| -gx[n] * scale[n]);
                    let near = lanes!(|n| turns_x[n] * CENTRES[n] + turns_z[n] * CENTRES[row]);
                    let far = lanes!(|n| near[n] - turns_z[n]);
                    let near = Wave::along(phases.around(0, x, z / TILE), near, turns_x);
                    let far = Wave::along(phases.around(0, x, z / TILE + 1), far, turns_x);
                    let wave = near.blend(far, [FADES[row]; LANES]);

                    let rugged = strip(&ruggedness.values, at);
                    let steep = lanes!(|n| steepness[n] * steepening + 0.5 * rugged[n] * rugged[n]);
                    // Where the waves cancel, what is left is raised, so that a gully carries on.
                    let power = lanes!(|n| wave.cos[n] * wave.cos[n] + wave.sin[n] * wave.sin[n]);
                    let size = lanes!(|n| (power[n] + 0.15 / 256.0).sqrt());
                    let gain = lanes!(|n| ramp(steep[n], 0.0, 0.65) * depth_blocks / size[n]);
                    set_strip(&mut cos.values, at, lanes!(|n| wave.cos[n] * gain[n]));
                    set_strip(&mut sin.values, at, lanes!(|n| wave.sin[n] * gain[n]));
                }
            }
        });
        Self { cos, sin }
    }

    /// The wave is refined for a few levels before it joins the sum, which keeps the creases sharp.
    pub(crate) fn refined(&self, window: Window) -> Self {
        Self { cos: self.cos.refined(window), sin: self.sin.refined(window) }
    }
}

/// What gullies add to the height.
#[inline(always)]
pub(crate) fn rise(cos: f32, sin: f32) -> f32 {
    sin.abs() - cos.abs()
}

/// A sixteenth of the cosines and sines of a strip of angles, roughly, from parabolas.
struct Wave {
    cos: Strip,
    sin: Strip,
}

impl Wave {
    #[inline(always)]
    fn at(turns: Strip) -> Self {
        let angle = lanes!(|n| turns[n] - round(turns[n]));
        let complement = lanes!(|n| 0.25 - angle[n].abs());
        Self {
            cos: lanes!(|n| complement[n] * (0.5 - complement[n].abs())),
            sin: lanes!(|n| angle[n] * (0.5 - angle[n].abs())),
        }
    }

    /// The blend of two points' waves: `turns` from the first, and `spacing` apart.
    #[inline(always)]
    fn along(phases: [Strip; 2], turns: Strip, spacing: Strip) -> Self {
        let first = Self::at(lanes!(|n| turns[n] + 0.5 * phases[0][n]));
        first.blend(Self::at(lanes!(|n| turns[n] - spacing[n] + 0.5 * phases[1][n])), FADES)
    }

    #[inline(always)]
    fn blend(self, other: Self, share: Strip) -> Self {
        Self {
            cos: lanes!(|n| blend(self.cos[n], other.cos[n], share[n])),
            sin: lanes!(|n| blend(self.sin[n], other.sin[n], share[n])),
        }
    }
}
