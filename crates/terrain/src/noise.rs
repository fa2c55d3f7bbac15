//! Noise on an integer lattice with a point at every fourth cell of a level.
//!
//! Each level adds one octave to the refined sum of the coarser ones, so a window costs little
//! more than one octave of its own size, and each lattice point is hashed once for 16 cells.
//! Floats only ever hold offsets within a tile, so the noise is the same at any distance.

use glam::Vec4;

use crate::field::{Field, TILE, Window, sqrt};
use crate::hash::hash;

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
    Valleys,
    Crests,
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
        let mut sum = match octave {
            0 => Field::zero(window),
            _ => self.sample(seed, window.parent()).refined(window),
        };
        if let Some(&amplitude) = self.amplitudes.get(usize::from(octave)) {
            add_octave(&mut sum, self.stream.seed(seed, window.level), |_| Vec4::splat(amplitude));
        }
        sum
    }
}

/// Adds an octave of gradient noise. `amplitude` is asked for each of the field's vectors.
#[inline]
pub(crate) fn add_octave(sum: &mut Field, seed: u64, amplitude: impl Fn(usize) -> Vec4) {
    let (first, tiles) = (sum.window.first / TILE as i64, sum.window.side / TILE);
    let (centres, fades) = (Vec4::from(CENTRES), Vec4::from(FADES));
    let rests = 1.0 - fades;
    for x in 0..tiles {
        // Along one edge of a tile: the noise, and its gradient across the edge.
        let edge = |z: usize| {
            let [a, b] = [x, x + 1].map(|x| hash(seed, [first.x + x as i64, first.y + z as i64]));
            let plane =
                |bits, dx: Vec4| signed(bits, 0) * MAX_VALUE + signed(bits, 1) * MAX_GRADIENT * dx;
            (
                plane(a, centres) * rests + plane(b, centres - 1.0) * fades,
                (signed(a, 2) * rests + signed(b, 2) * fades) * MAX_GRADIENT,
            )
        };
        let mut near = edge(0);
        for z in 0..tiles {
            let far = edge(z + 1);
            for (row, (dz, fade)) in CENTRES.into_iter().zip(FADES).enumerate() {
                let noise =
                    (near.0 + near.1 * dz) * (1.0 - fade) + (far.0 + far.1 * (dz - 1.0)) * fade;
                let at = (z * TILE + row) * tiles + x;
                sum.vectors[at] += noise * amplitude(at);
            }
            near = far;
        }
    }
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
    let window = slope_x.window;
    let (first, tiles) = (window.first / TILE as i64, window.side / TILE);
    let (centres, fades) = (Vec4::from(CENTRES), Vec4::from(FADES));
    let mut parts = [Field::zero(window), Field::zero(window)];
    for x in 0..tiles {
        let phases = |z: usize| {
            [x, x + 1]
                .map(|x| 0.5 * signed(hash(seed, [first.x + x as i64, first.y + z as i64]), 0))
        };
        let mut near = phases(0);
        for z in 0..tiles {
            let far = phases(z + 1);
            for (row, (dz, fade)) in CENTRES.into_iter().zip(FADES).enumerate() {
                let at = (z * TILE + row) * tiles + x;
                let (gx, gz) = (slope_x.vectors[at], slope_z.vectors[at]);
                let steepness = sqrt(gx * gx + gz * gz);
                let scale = TURNS / (steepness + 0.002);
                let (turns_x, turns_z) = (gz * scale, -gx * scale);
                let edge = |phases: [f32; 2], turns: Vec4| {
                    let [a, b] = [wave(turns + phases[0]), wave(turns - turns_x + phases[1])];
                    [0, 1].map(|part| a[part] + (b[part] - a[part]) * fades)
                };
                let turns = turns_x * centres + turns_z * dz;
                let (a, b) = (edge(near, turns), edge(far, turns - turns_z));
                let [cos, sin] = [0, 1].map(|part| a[part] + (b[part] - a[part]) * fade);
                // Where the waves cancel, what is left is raised, so that a gully carries on.
                let gain = amplitude(at, steepness) / sqrt(cos * cos + sin * sin + 0.15);
                (parts[0].vectors[at], parts[1].vectors[at]) = (cos * gain, sin * gain);
            }
            near = far;
        }
    }
    parts
}

/// The cosine and sine of an angle in turns, roughly, from parabolas.
#[inline(always)]
fn wave(turns: Vec4) -> [Vec4; 2] {
    // Adding 1.5 × 2²³ leaves no bits for a fraction, so it rounds to a whole number.
    const ROUNDER: f32 = 12_582_912.0;
    let angle = turns - ((turns + ROUNDER) - ROUNDER);
    [0.25 - angle.abs(), angle].map(|angle| angle * (8.0 - 16.0 * angle.abs()))
}
