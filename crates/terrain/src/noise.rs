//! Noise on an integer lattice with a point at every fourth cell of a level.
//!
//! Each level adds one octave to the refined sum of the coarser ones, so a window costs little
//! more than one octave of its own size, and each lattice point is hashed once for 16 cells.
//! Floats only ever hold offsets within a tile, so the noise is the same at any distance.

use glam::Vec4;

use crate::field::{Field, TILE, Window};
use crate::hash::hash;
use crate::recent::Recent;

/// The centres of a tile's cells, as fractions of the lattice spacing.
const CENTRES: [f32; TILE] = [0.125, 0.375, 0.625, 0.875];
/// The weight of the farther lattice point at each centre: 3t² − 2t³.
const FADES: [f32; TILE] = [0.04296875, 0.31640625, 0.68359375, 0.95703125];

/// Perlin's noise is zero at every lattice point, which shows. A value at each point hides it.
const MAX_VALUE: f32 = 0.5;
const MAX_GRADIENT: f32 = 1.3;
/// No octave of amplitude 1 exceeds this. Its standard deviation is about 0.3.
pub(crate) const OCTAVE_BOUND: f32 = MAX_VALUE + MAX_GRADIENT;

/// The independent uses of a seed.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Continents,
    Belts,
    Uplift,

    Hills,
    Gullies,
    Moisture,
    Woods,
    Trees,
    Tunnels,
    TunnelDepth,
    Ores,
}

impl Stream {
    pub(crate) fn seed(self, world_seed: u64, level: u8) -> u64 {
        hash(world_seed, [self as i64, i64::from(level)])
    }
}

/// The `n`th 16 bits of a hash, as a number from −1 to 1.
#[inline]
pub(crate) fn signed(bits: u64, n: u32) -> f32 {
    f32::from((bits >> (16 * n)) as i16) / 32768.0
}

/// A sum of octaves of gradient noise.
pub(crate) struct Fractal {
    pub(crate) stream: Stream,
    /// The level of the first octave, whose lattice spacing is 4 × 2^level blocks.
    pub(crate) top_level: u8,
    /// The amplitude at that level and at each finer one.
    pub(crate) amplitudes: &'static [f32],
}

impl Fractal {
    /// The sum of the octaves that are no finer than the window's level.
    pub(crate) fn sample(&self, seed: u64, window: Window) -> Field {
        let Some(octave) = self.top_level.checked_sub(window.level) else {
            return Field::zero(window);
        };
        thread_local!(static ANCESTORS: Recent<Field, 64> = const { Recent::new() });
        let parent = window.parent();
        let coarser = || self.sample(seed, parent);
        let mut sum = if octave == 0 {
            Field::zero(window)
        } else if parent.is_shared() {
            ANCESTORS
                .with(|known| known.get(self.stream.seed(seed, 0), parent, coarser))
                .refined(window)
        } else {
            coarser().refined(window)
        };
        if let Some(&amplitude) = self.amplitudes.get(usize::from(octave)) {
            add_octave(&mut sum, self.stream.seed(seed, window.level), |_| Vec4::splat(amplitude));
        }
        sum
    }
}

/// Random bits for the lattice points at the corners of a window's tiles, in columns along z.
fn lattice(seed: u64, window: Window) -> Vec<u64> {
    let (first, points) = (window.first / TILE as i64, (window.side / TILE + 1) as i64);
    let mut bits = Vec::with_capacity((points * points) as usize);
    for x in first.x..first.x + points {
        bits.extend((first.y..first.y + points).map(|z| hash(seed, [x, z])));
    }
    bits
}

/// Adds an octave of gradient noise. `amplitude` is asked for each of the field's vectors.
#[inline]
pub(crate) fn add_octave(sum: &mut Field, seed: u64, amplitude: impl Fn(usize) -> Vec4) {
    let (points, tiles) = (lattice(seed, sum.window), sum.window.side / TILE);
    for x in 0..tiles {
        let edge = |z: usize| (x * (tiles + 1) + z, (x + 1) * (tiles + 1) + z);
        let (mut near, mut near_gradient) = noise_along(points[edge(0).0], points[edge(0).1]);
        for z in 0..tiles {
            let (far, far_gradient) = noise_along(points[edge(z + 1).0], points[edge(z + 1).1]);
            for row in 0..TILE {
                let (from_near, from_far) = (
                    near + near_gradient * CENTRES[row],
                    far + far_gradient * (CENTRES[row] - 1.0),
                );
                let at = (z * TILE + row) * tiles + x;
                sum.vectors[at] +=
                    (from_near + (from_far - from_near) * FADES[row]) * amplitude(at);
            }
            (near, near_gradient) = (far, far_gradient);
        }
    }
}

/// The noise along x between two lattice points, and its gradient along z.
#[inline(always)]
fn noise_along(a: u64, b: u64) -> (Vec4, Vec4) {
    let (centres, fades) = (Vec4::from(CENTRES), Vec4::from(FADES));
    let from_a = signed(a, 0) * MAX_VALUE + signed(a, 1) * MAX_GRADIENT * centres;
    let from_b = signed(b, 0) * MAX_VALUE + signed(b, 1) * MAX_GRADIENT * (centres - 1.0);
    let gradient = signed(a, 2) + (signed(b, 2) - signed(a, 2)) * fades;
    (from_a + (from_b - from_a) * fades, gradient * MAX_GRADIENT)
}

/// Turns of the gullies' wave in one lattice spacing.
const TURNS: f32 = 0.5;

/// A wave whose crests run down the slope, as two parts a quarter turn apart.
///
/// Each lattice point sends out a wave of random phase across the slope, and the four around a
/// cell are blended, as in Gabor noise. Neither part exceeds `amplitude`, which is given the place
/// of a vector and its steepness.
#[inline]
pub(crate) fn gullies(
    seed: u64,
    [slope_x, slope_z]: &[Field; 2],
    amplitude: impl Fn(usize, Vec4) -> Vec4,
) -> [Field; 2] {
    let (window, tiles) = (slope_x.window, slope_x.window.side / TILE);
    let points = lattice(seed, window);
    let phase = |x: usize, z: usize| 0.5 * signed(points[x * (tiles + 1) + z], 0);
    let (centres, fades) = (Vec4::from(CENTRES), Vec4::from(FADES));
    let (mut cosines, mut sines) = (Field::zero(window), Field::zero(window));
    for z in 0..tiles {
        for x in 0..tiles {
            let phases = [phase(x, z), phase(x + 1, z), phase(x, z + 1), phase(x + 1, z + 1)];
            for row in 0..TILE {
                let at = (z * TILE + row) * tiles + x;
                let (gx, gz) = (slope_x.vectors[at], slope_z.vectors[at]);
                let steepness = Vec4::sqrt(gx * gx + gz * gz);
                let scale = TURNS / (steepness + 0.002);
                let (turns_x, turns_z) = (gz * scale, -gx * scale);
                let near = turns_x * centres + turns_z * CENTRES[row];
                let far = near - turns_z;
                let near =
                    Wave::at(near + phases[0]).blend(Wave::at(near - turns_x + phases[1]), fades);
                let far =
                    Wave::at(far + phases[2]).blend(Wave::at(far - turns_x + phases[3]), fades);
                let Wave { cos, sin } = near.blend(far, Vec4::splat(FADES[row]));
                // Where the waves cancel, what is left is raised, so that a gully carries on.
                let gain =
                    amplitude(at, steepness) / Vec4::sqrt(cos * cos + sin * sin + 0.15 / 256.0);
                (cosines.vectors[at], sines.vectors[at]) = (cos * gain, sin * gain);
            }
        }
    }
    [cosines, sines]
}

/// A sixteenth of the cosine and sine of an angle, roughly, from parabolas.
struct Wave {
    cos: Vec4,
    sin: Vec4,
}

impl Wave {
    #[inline(always)]
    fn at(turns: Vec4) -> Self {
        // Adding 1.5 × 2²³ leaves no bits for a fraction, so it rounds to a whole number.
        const ROUNDER: f32 = 12_582_912.0;
        let angle = turns - ((turns + ROUNDER) - ROUNDER);
        let complement = 0.25 - angle.abs();
        Self { cos: complement * (0.5 - complement.abs()), sin: angle * (0.5 - angle.abs()) }
    }

    #[inline(always)]
    fn blend(self, other: Self, share: Vec4) -> Self {
        Self {
            cos: self.cos + (other.cos - self.cos) * share,
            sin: self.sin + (other.sin - self.sin) * share,
        }
    }
}
