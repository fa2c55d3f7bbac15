//! Gradient noise on an integer lattice with a point at every fourth cell of a level.
//!
//! Each level adds one octave to the upsampled sum of the coarser ones. So a window costs little
//! more than one octave of its own size, and each lattice point is hashed once for 16 cells. Floats
//! hold only offsets within a tile, so precision is the same at any distance from the origin.

use farfield_simd::vectorised;

use crate::field::Field;
use crate::floats::{Floats, Strip, lanes, set_strip, strip};
use crate::hash::{hash, mix, unmixed};
use crate::recent::RecentCache;
use crate::window::{LANES, TILE, Window};

/// Perlin noise is zero at every lattice point, which is visible. Adding a random value at each
/// point hides that.
const MAX_VALUE: f32 = 0.5;
const MAX_GRADIENT: f32 = 1.3;
/// No octave of amplitude 1 exceeds this.
pub(crate) const OCTAVE_BOUND: f32 = MAX_VALUE + MAX_GRADIENT;
/// The standard deviation of an octave of amplitude 1.
const OCTAVE_DEVIATION: f32 = 0.3;

/// The independent random streams that are derived from a world's seed.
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

/// The centre of a window's `n`th cell within its tile, as a fraction of the lattice spacing.
#[inline(always)]
pub(crate) fn centre(n: usize) -> f32 {
    (n as i32 & (TILE as i32 - 1)) as f32 * 0.25 + 0.125
}

/// The smoothstep weight of the farther lattice point.
#[inline(always)]
pub(crate) fn fade(centre: f32) -> f32 {
    centre * centre * (3.0 - 2.0 * centre)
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
        thread_local!(static ANCESTORS: RecentCache<Field, 160> = const { RecentCache::new() });
        let parent = window.parent();
        let coarser = || self.sample(seed, parent);
        let mut sum = if octave == 0 {
            Field::zero(window)
        } else if window.shares_parent() {
            ANCESTORS
                .with(|known| known.get(self.stream.seed(seed, 0), parent, coarser))
                .upsampled(window)
        } else {
            coarser().upsampled(window)
        };
        if let Some(&amplitude) = self.amplitudes.get(usize::from(octave)) {
            add_octave(&mut sum, self.stream.seed(seed, window.level), |_| [amplitude; LANES]);
        }
        sum
    }

    /// The standard deviation of the octaves that are finer than `level`.
    pub(crate) fn finer_deviation(&self, level: u8) -> f32 {
        let finer = self.amplitudes.iter().skip((self.top_level + 1).saturating_sub(level).into());
        OCTAVE_DEVIATION * finer.map(|amplitude| amplitude * amplitude).sum::<f32>().sqrt()
    }
}

/// `N` random numbers from −1 to 1 at each corner of a window's tiles.
pub(crate) struct Lattice<const N: usize> {
    /// Each point's number is repeated along x for every cell of its tile.
    numbers: [Floats; N],
    stride: usize,
}

impl<const N: usize> Lattice<N> {
    #[inline(always)]
    pub(crate) fn new(seed: u64, window: Window) -> Self {
        let (first, points) = (window.first / TILE as i64, window.side / TILE + 1);
        let mut numbers = [(); N].map(|()| Floats::unset(points * points * TILE));
        let mut room = Floats::unset(2 * points * points);
        let bits: &mut [u64] = bytemuck::cast_slice_mut(&mut room);
        for (z, row) in (first.y..).zip(bits.chunks_exact_mut(points).take(points)) {
            for (x, bits) in (first.x..).zip(row) {
                *bits = unmixed(seed, [x, z]);
            }
        }
        for bits in &mut *bits {
            *bits = mix(*bits);
        }
        for (n, numbers) in (0..).zip(&mut numbers) {
            for (tile, bits) in numbers.as_chunks_mut::<TILE>().0.iter_mut().zip(&*bits) {
                *tile = [signed(*bits, n); TILE];
            }
        }
        Self { numbers, stride: points * TILE }
    }

    /// The `n`th number of the lattice point before each cell, in lattice row `z`. The point after
    /// a cell is one tile further along.
    #[inline(always)]
    pub(crate) fn row(&self, n: usize, z: usize) -> &[f32] {
        &self.numbers[n][z * self.stride..][..self.stride]
    }
}

/// Adds an octave of gradient noise. `amplitude` gives the amplitudes of the strip at an index.
pub(crate) fn add_octave(sum: &mut Field, seed: u64, amplitude: impl Fn(usize) -> Strip) {
    let (window, side) = (sum.window, sum.window.side);
    let Lattice::<3> { numbers, stride } = vectorised!(Lattice::new(seed, window));
    // The noise along each row of lattice points, and its gradient along z.
    let [mut noise, mut gradients] = [(); 2].map(|()| Floats::unset(numbers[0].len()));
    vectorised!({
        let cells = numbers[0].len() - TILE;
        let around = |n: usize| [&numbers[n][..cells], &numbers[n][TILE..][..cells]];
        let [value, along_x, along_z] = [around(0), around(1), around(2)];
        let (noise, gradients) = (&mut noise[..cells], &mut gradients[..cells]);
        for at in 0..cells {
            let before = value[0][at] * MAX_VALUE + along_x[0][at] * MAX_GRADIENT * centre(at);
            let after =
                value[1][at] * MAX_VALUE + along_x[1][at] * MAX_GRADIENT * (centre(at) - 1.0);
            noise[at] = blend(before, after, fade(centre(at)));
            gradients[at] = blend(along_z[0][at], along_z[1][at], fade(centre(at))) * MAX_GRADIENT;
        }
    });
    vectorised!({
        let (sum, noise, gradients) = (&mut *sum.values, &*noise, &*gradients);
        for z in 0..side / TILE {
            for x in (0..side).step_by(LANES) {
                let [near, far] = [z * stride + x, (z + 1) * stride + x];
                let (near_gradient, far_gradient) = (strip(gradients, near), strip(gradients, far));
                let (near, far) = (strip(noise, near), strip(noise, far));
                for row in 0..TILE {
                    let at = (z * TILE + row) * side + x;
                    let (before, amplitude) = (strip(sum, at), amplitude(at));
                    let after = lanes!(|n| {
                        let from_near = near[n] + near_gradient[n] * centre(row);
                        let from_far = far[n] + far_gradient[n] * (centre(row) - 1.0);
                        before[n] + blend(from_near, from_far, fade(centre(row))) * amplitude[n]
                    });
                    set_strip(sum, at, after);
                }
            }
        }
    });
}

#[inline(always)]
pub(crate) fn blend(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}
