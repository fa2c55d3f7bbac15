//! Gullies, from a wave whose crests run down the slope.
//!
//! Each lattice point sends out a wave of random phase across the slope, and the four around a
//! cell are blended, as in Gabor noise. An octave of gullies is |sine| − |cosine| of the result:
//! sharp in both its ridges and its beds, and zero on average, so that leaving it out does not
//! move the ground.

use farfield_simd::vectorised;

use crate::field::Field;
use crate::floats::{ramp, round, set_strip, strip};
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
        vectorised!({
            let phases = Lattice::<1>::new(seed, window);
            for z in 0..side {
                for x in (0..side).step_by(LANES) {
                    let (at, row) = (z * side + x, z % TILE);
                    let (near, far) =
                        (phases.around(0, x, z / TILE), phases.around(0, x, z / TILE + 1));
                    let (gx, gz) = (strip(&slope_x.values, at), strip(&slope_z.values, at));
                    let rugged = strip(&ruggedness.values, at);
                    let [mut cosines, mut sines] = [[0.0; LANES]; 2];
                    for n in 0..LANES {
                        let steepness = (gx[n] * gx[n] + gz[n] * gz[n]).sqrt();
                        let scale = TURNS / (steepness + 0.002);
                        let (turns_x, turns_z) = (gz[n] * scale, -gx[n] * scale);
                        let turns = turns_x * CENTRES[n] + turns_z * CENTRES[row];
                        let wave = Wave::along(near, n, turns, turns_x)
                            .blend(Wave::along(far, n, turns - turns_z, turns_x), FADES[row]);
                        let steep = steepness * steepening + 0.5 * rugged[n] * rugged[n];
                        // Where the waves cancel, what is left is raised, so that a gully carries on.
                        let gain = ramp(steep, 0.0, 0.65) * depth_blocks
                            / (wave.cos * wave.cos + wave.sin * wave.sin + 0.15 / 256.0).sqrt();
                        (cosines[n], sines[n]) = (wave.cos * gain, wave.sin * gain);
                    }
                    set_strip(&mut cos.values, at, cosines);
                    set_strip(&mut sin.values, at, sines);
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

/// A sixteenth of the cosine and sine of an angle, roughly, from parabolas.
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

    /// In lane `n`, the blend of two points' waves: `turns` from the first, and `spacing` apart.
    #[inline(always)]
    fn along(phases: [[f32; LANES]; 2], n: usize, turns: f32, spacing: f32) -> Self {
        Self::at(turns + 0.5 * phases[0][n])
            .blend(Self::at(turns - spacing + 0.5 * phases[1][n]), FADES[n])
    }

    #[inline(always)]
    fn blend(self, other: Self, share: f32) -> Self {
        Self { cos: blend(self.cos, other.cos, share), sin: blend(self.sin, other.sin, share) }
    }
}
