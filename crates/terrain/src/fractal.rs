//! Fractal noise by subdivision, at any level without the finer ones.
//!
//! Each level is the next coarser one, refined by Chaikin's corner cutting, plus white noise. Every
//! value is a weighted mean of its three coarser neighbours along each axis, so a level bounds all
//! finer ones, to within the amplitudes that it leaves out. Only sums and products are used, so the
//! values are the same on every CPU.

use std::ops::Range;

use farfield_simd::vectorised;

use crate::hash::hash;

/// The most cells along each side of a grid.
pub(crate) const GRID: usize = 40;
/// Values for a window of cells, as `[x][z]`.
pub(crate) type Grid<T = f32> = [[T; GRID]; GRID];
/// The finest level that adds noise. The two below it only smooth.
const FINEST_OCTAVE: u8 = 2;

#[derive(Clone, Copy)]
pub(crate) struct Fractal {
    pub(crate) seed: u64,
    /// The level of the widest octave, and that octave's amplitude.
    pub(crate) coarsest: u8,
    pub(crate) amplitude: f32,
    /// The ratio of each octave's amplitude to the next wider one's.
    pub(crate) gain: f32,
}

impl Fractal {
    /// Each octave's level and amplitude, from the widest.
    fn octaves(self) -> impl Iterator<Item = (u8, f32)> {
        let amplitudes = std::iter::successors(Some(self.amplitude), move |a| Some(a * self.gain));
        (FINEST_OCTAVE..=self.coarsest).rev().zip(amplitudes)
    }

    /// The most that finer levels can add to the values of `level`.
    pub(crate) fn left_out(self, level: u8) -> f32 {
        self.octaves().filter(|(own, _)| *own <= level).map(|(_, amplitude)| amplitude).sum()
    }

    /// The values of a window of cells of `level`, from the grid's corner. They hold the octaves
    /// of all coarser levels.
    pub(crate) fn grid(self, level: u8, xs: Range<i64>, zs: Range<i64>) -> Grid {
        let mut grid = [[0.0; GRID]; GRID];
        let window = |cells: &Range<i64>, at: u8| {
            (level..at).fold(cells.clone(), |cells, _| (cells.start - 1) >> 1..(cells.end >> 1) + 1)
        };
        let mut halfway = [[0.0; GRID + 4]; GRID / 2 + 2];
        let mut octaves = self.octaves();
        vectorised!(for at in (level + 1..=self.coarsest).rev() {
            let (coarse_xs, coarse_zs) = (window(&xs, at), window(&zs, at));
            let [width, depth] =
                [&coarse_xs, &coarse_zs].map(|cells| (cells.end - cells.start) as usize);
            let (seed, amplitude) =
                (hash(self.seed, [at.into()]) as u32, octaves.next().map_or(0.0, |it| it.1));
            for ((x, row), fine) in coarse_xs.zip(&mut grid).zip(&mut halfway) {
                let start = (x as u32).wrapping_mul(0x9e37_79b1).wrapping_add(seed);
                // Whole vectors are computed, and the values beyond the window are never read.
                for first in (0..depth).step_by(8) {
                    let (z, row) = (
                        (coarse_zs.start as u32).wrapping_add(first as u32),
                        &mut row[first..first + 8],
                    );
                    if amplitude > 0.0 {
                        for (n, value) in (0..8).zip(row) {
                            *value += amplitude * white(start, z.wrapping_add(n));
                        }
                    }
                }
                for (pair, &[a, b]) in
                    fine.as_chunks_mut().0.iter_mut().zip(row[..depth].array_windows())
                {
                    *pair = [0.75 * a + 0.25 * b, 0.25 * a + 0.75 * b];
                }
            }
            // The first refined cell is odd, so a window that starts at an even one skips it.
            let (fine_xs, fine_zs) = (window(&xs, at - 1), window(&zs, at - 1));
            let [skip_x, skip_z] = [fine_xs.start, fine_zs.start].map(|c| (!c & 1) as usize);
            let rows = grid.iter_mut().take((fine_xs.end - fine_xs.start) as usize);
            for (n, row) in (skip_x..2 * width - 2).zip(rows) {
                let (near, far) =
                    (&halfway[n / 2 + n % 2][skip_z..], &halfway[n / 2 + 1 - n % 2][skip_z..]);
                for ((value, near), far) in row.iter_mut().zip(&near[..GRID]).zip(&far[..GRID]) {
                    *value = 0.75 * near + 0.25 * far;
                }
            }
        });
        grid
    }
}

/// White noise from −1 to 1.
#[inline(always)]
fn white(start: u32, z: u32) -> f32 {
    let bits = start.wrapping_add(z.wrapping_mul(0x85eb_ca77));
    let bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
    let bits = (bits ^ bits >> 13).wrapping_mul(0x297a_2d39);
    ((bits ^ bits >> 16) as i32 >> 8) as f32 * (1.0 / (1 << 23) as f32)
}
