//! Noise on an integer lattice with a point at every fourth cell of a level.
//!
//! Each level adds one octave to the refined sum of the coarser ones, so a window costs little
//! more than one octave of its own size, and each lattice point is hashed once for 16 cells.
//! Floats only ever hold offsets within a tile, so the noise is the same at any distance.

use farfield_simd::vectorised;

use crate::field::Field;
use crate::floats::{Floats, Strip, lanes, set_strip, strip};
use crate::hash::hash;
use crate::recent::Recent;
use crate::window::{LANES, TILE, Window};

/// The centres of a strip's cells, as fractions of the lattice spacing.
pub(crate) const CENTRES: Strip = [0.125, 0.375, 0.625, 0.875, 0.125, 0.375, 0.625, 0.875];
/// The weight of the farther lattice point at each centre: 3t² − 2t³.
pub(crate) const FADES: Strip = [
    0.04296875, 0.31640625, 0.68359375, 0.95703125, 0.04296875, 0.31640625, 0.68359375, 0.95703125,
];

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
#[inline(always)]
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
        thread_local!(static ANCESTORS: Recent<Field, 160> = const { Recent::new() });
        let parent = window.parent();
        let coarser = || self.sample(seed, parent);
        let mut sum = if octave == 0 {
            Field::zero(window)
        } else if window.shares_parent() {
            ANCESTORS
                .with(|known| known.get(self.stream.seed(seed, 0), parent, coarser))
                .refined(window)
        } else {
            coarser().refined(window)
        };
        if let Some(&amplitude) = self.amplitudes.get(usize::from(octave)) {
            add_octave(&mut sum, self.stream.seed(seed, window.level), |_| [amplitude; LANES]);
        }
        sum
    }
}

/// `N` random numbers from −1 to 1 at each corner of a window's tiles.
pub(crate) struct Lattice<const N: usize> {
    /// Each number is repeated along x for the cells of the tile that its point starts.
    numbers: [Floats; N],
    stride: usize,
}

impl<const N: usize> Lattice<N> {
    #[inline(always)]
    pub(crate) fn new(seed: u64, window: Window) -> Self {
        let (first, points) = (window.first / TILE as i64, window.side / TILE + 1);
        let mut numbers = [(); N].map(|()| Floats::unset(points * points * TILE));
        let mut tiles = numbers.each_mut().map(|numbers| numbers.as_chunks_mut::<TILE>().0);
        for z in 0..points {
            for x in 0..points {
                let bits = hash(seed, [first.x + x as i64, first.y + z as i64]);
                (0..N).for_each(|n| tiles[n][z * points + x] = [signed(bits, n as u32); TILE]);
            }
        }
        Self { numbers, stride: points * TILE }
    }

    /// The `n`th number before and after each cell of the strip at `x`, in row `z` of points.
    #[inline(always)]
    pub(crate) fn around(&self, n: usize, x: usize, z: usize) -> [Strip; 2] {
        let (numbers, at) = (&self.numbers[n], z * self.stride + x);
        [strip(numbers, at), strip(numbers, at + TILE)]
    }
}

/// Adds an octave of gradient noise. `amplitude` is asked for the strip at each place.
pub(crate) fn add_octave(sum: &mut Field, seed: u64, amplitude: impl Fn(usize) -> Strip) {
    let window = sum.window;
    vectorised!({
        let (lattice, side, sum) = (Lattice::new(seed, window), window.side, &mut *sum.values);
        for x in (0..side).step_by(LANES) {
            let (mut near, mut near_gradient) = noise_along(&lattice, x, 0);
            for z in 0..side / TILE {
                let (far, far_gradient) = noise_along(&lattice, x, z + 1);
                for row in 0..TILE {
                    let at = (z * TILE + row) * side + x;
                    let (before, amplitude) = (strip(sum, at), amplitude(at));
                    let after = lanes!(|n| {
                        let from_near = near[n] + near_gradient[n] * CENTRES[row];
                        let from_far = far[n] + far_gradient[n] * (CENTRES[row] - 1.0);
                        before[n] + blend(from_near, from_far, FADES[row]) * amplitude[n]
                    });
                    set_strip(sum, at, after);
                }
                (near, near_gradient) = (far, far_gradient);
            }
        }
    });
}

/// The noise along a row of lattice points, and its gradient along z.
#[inline(always)]
fn noise_along(lattice: &Lattice<3>, x: usize, z: usize) -> (Strip, Strip) {
    let (value, along_x, along_z) =
        (lattice.around(0, x, z), lattice.around(1, x, z), lattice.around(2, x, z));
    let noise = lanes!(|n| {
        let before = value[0][n] * MAX_VALUE + along_x[0][n] * MAX_GRADIENT * CENTRES[n];
        let after = value[1][n] * MAX_VALUE + along_x[1][n] * MAX_GRADIENT * (CENTRES[n] - 1.0);
        blend(before, after, FADES[n])
    });
    (noise, lanes!(|n| blend(along_z[0][n], along_z[1][n], FADES[n]) * MAX_GRADIENT))
}

#[inline(always)]
pub(crate) fn blend(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}
