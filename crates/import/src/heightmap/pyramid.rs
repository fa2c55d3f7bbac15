//! A heightmap's pixels, with their heights and extremes at every power of two.
//!
//! Positions are in pixels, with pixel `n` centred on `n + 0.5`. A texel of mip `k` covers 2ᵏ
//! pixels each way, and mip 0 is the pixels themselves.

use farfield_profile::zone;
use farfield_storage::Downsample;

use super::crest::{crest, ground};

/// A bound on the memory of a pyramid: the value, the steepness, and a third of a [`Summary`].
pub(super) const BYTES_PER_PIXEL: u64 = 7;

/// The stored steepness at which ground turns to rock.
const STEEP: f32 = 100.0;

pub(super) struct Grid<T> {
    /// Texels along x and z.
    pub(super) size: [usize; 2],
    pub(super) texels: Vec<T>,
}

impl<T: Copy> Grid<T> {
    fn from_fn([width, depth]: [usize; 2], texel: impl Fn(usize, usize) -> T) -> Self {
        let mut texels = Vec::with_capacity(width * depth);
        (0..depth).for_each(|z| texels.extend((0..width).map(|x| texel(x, z))));
        Self { size: [width, depth], texels }
    }

    #[inline]
    fn at(&self, x: usize, z: usize) -> T {
        self.texels[z * self.size[0] + x]
    }

    #[inline]
    fn interpolate(&self, x: Tap, z: Tap, channel: impl Fn(T) -> f64) -> f64 {
        let row = |z| x.blend(channel(self.at(x.before, z)), channel(self.at(x.after, z)));
        z.blend(row(z.before), row(z.after))
    }

    fn bytes(&self) -> usize {
        self.texels.capacity() * size_of::<T>()
    }
}

/// The two texels on either side of a position, along one axis.
#[derive(Clone, Copy)]
pub(super) struct Tap {
    before: usize,
    after: usize,
    fraction: f64,
}

impl Tap {
    #[inline]
    fn blend(self, before: f64, after: f64) -> f64 {
        before + (after - before) * self.fraction
    }
}

#[derive(Clone, Copy)]
struct Summary {
    lowest: u16,
    highest: u16,
    /// The mean of the finer texels, or the top of a thin wall among them.
    height: f32,
    /// The mean of the pixels' own steepness. The slope of the means would flatten with each
    /// mip, and cliffs would turn green in the distance.
    steepness: f32,
}

pub(super) struct Pyramid {
    values: Grid<u16>,
    steepness: Grid<u8>,
    /// Mips 1 and up, to a single texel.
    summaries: Vec<Grid<Summary>>,
}

impl Pyramid {
    /// `slope_scale` turns a difference between neighbouring values into rise over run.
    pub(super) fn new(values: Grid<u16>, slope_scale: f32, rule: Downsample) -> Self {
        let _zone = zone!("heightmap pyramid");
        let mut pyramid =
            Self { steepness: steepness(&values, slope_scale), values, summaries: Vec::new() };
        while pyramid.size(pyramid.top_mip()) != [1, 1] {
            let finer = pyramid.top_mip();
            let size = pyramid.size(finer).map(|side| side.div_ceil(2));
            // The width of a coarser texel, in the units of the values.
            let width = (2 << finer) as f32 / slope_scale;
            let texel = |x, z| {
                let sum = pyramid.merge(finer, x, z);
                let [lowest, highest] = [sum.lowest, sum.highest].map(f32::from);
                let height = match rule {
                    Downsample::Majority => sum.height,
                    Downsample::Any => highest,
                    _ if highest - lowest <= width / 2.0 => sum.height,
                    _ => pyramid.covering(finer, [x, z], width, sum.height),
                };
                Summary { height, ..sum }
            };
            pyramid.summaries.push(Grid::from_fn(size, texel));
        }
        pyramid
    }

    /// The height that the rule `coverage` gives a texel of the next mip after `finer`.
    fn covering(&self, finer: usize, texel: [usize; 2], width: f32, mean: f32) -> f32 {
        let height = |step: [isize; 2]| {
            let last = self.size(finer).map(|side| side - 1);
            let [x, z] = [0, 1].map(|n| (2 * texel[n]).saturating_add_signed(step[n]).min(last[n]));
            self.summary(finer, x, z).height
        };
        crest(height, width, finer.is_multiple_of(2)).unwrap_or_else(|| ground(height, width, mean))
    }

    /// Joins the up to four texels of mip `finer` that lie under a texel of the next.
    fn merge(&self, finer: usize, x: usize, z: usize) -> Summary {
        let mut sum = Summary { lowest: u16::MAX, highest: 0, height: 0.0, steepness: 0.0 };
        let (mut area, mut volume, mut steepness) = (0.0, 0.0, 0.0);
        for [x, z] in [0, 1, 2, 3].map(|n| [2 * x + (n & 1), 2 * z + (n >> 1)]) {
            let covered = |axis: usize, texel: usize| {
                self.values.size[axis].saturating_sub(texel << finer).min(1 << finer) as f64
            };
            let pixels = covered(0, x) * covered(1, z);
            if pixels > 0.0 {
                let part = self.summary(finer, x, z);
                sum.lowest = sum.lowest.min(part.lowest);
                sum.highest = sum.highest.max(part.highest);
                area += pixels;
                volume += pixels * f64::from(part.height);
                steepness += pixels * f64::from(part.steepness);
            }
        }
        Summary { height: (volume / area) as f32, steepness: (steepness / area) as f32, ..sum }
    }

    #[inline]
    fn summary(&self, mip: usize, x: usize, z: usize) -> Summary {
        if mip > 0 {
            return self.summaries[mip - 1].at(x, z);
        }
        let (value, steepness) = (self.values.at(x, z), self.steepness.at(x, z).into());
        Summary { lowest: value, highest: value, height: value.into(), steepness }
    }

    fn top_mip(&self) -> usize {
        self.summaries.len()
    }

    /// Texels along x and z.
    pub(super) fn size(&self, mip: usize) -> [usize; 2] {
        if mip == 0 { self.values.size } else { self.summaries[mip - 1].size }
    }

    /// The coarsest mip whose texels are no wider than `pixels`, or the finest there is.
    pub(super) fn mip_for(&self, pixels: f64) -> usize {
        ((pixels as u64).max(1).ilog2() as usize).min(self.top_mip())
    }

    /// Where to read for a position on `axis` (0 for x, 1 for z), clamped at the edges.
    pub(super) fn tap(&self, mip: usize, axis: usize, position: f64) -> Tap {
        let last = self.size(mip)[axis] - 1;
        let texel = (position / f64::from(1 << mip) - 0.5).clamp(0.0, last as f64);
        let before = texel as usize;
        Tap { before, after: (before + 1).min(last), fraction: texel - before as f64 }
    }

    #[inline]
    pub(super) fn value(&self, mip: usize, x: Tap, z: Tap) -> f64 {
        match mip {
            0 => self.values.interpolate(x, z, f64::from),
            _ => self.summaries[mip - 1].interpolate(x, z, |texel| texel.height.into()),
        }
    }

    /// The highest texel whose centre is within `reach` texels of a position. A cell that is wider
    /// than a texel could miss a thin wall by interpolation.
    pub(super) fn highest_within(&self, mip: usize, x: Tap, z: Tap, reach: f64) -> f64 {
        let near = |tap: Tap| {
            let both = [(tap.before, tap.fraction), (tap.after, 1.0 - tap.fraction)];
            both.into_iter().filter(move |(_, off)| *off <= reach).map(|(texel, _)| texel)
        };
        near(z)
            .flat_map(|z| near(x).map(move |x| self.summary(mip, x, z).height))
            .fold(0.0, f32::max)
            .into()
    }

    /// 0 on level ground, and 1 where it is steep enough for bare rock.
    #[inline]
    pub(super) fn steepness(&self, mip: usize, x: Tap, z: Tap) -> f32 {
        let stored = match mip {
            0 => self.steepness.interpolate(x, z, f64::from),
            _ => self.summaries[mip - 1].interpolate(x, z, |texel| texel.steepness.into()),
        };
        stored as f32 / STEEP
    }

    /// The lowest and highest pixel.
    pub(super) fn range(&self) -> [f64; 2] {
        let all = self.summary(self.top_mip(), 0, 0);
        [all.lowest.into(), all.highest.into()]
    }

    /// Bounds on [`Self::value`] between two taps of `mip` on each axis. They hold for finer
    /// mips too, which read no pixel that this one does not.
    pub(super) fn range_between(&self, mip: usize, x: [Tap; 2], z: [Tap; 2]) -> [f64; 2] {
        /// The most texels read along an axis, less one.
        const SPAN: usize = 12;
        /// More than the rounding error of an interpolation.
        const SLACK: f64 = 1e-9;
        let span = |[from, to]: [Tap; 2], up: usize| (to.after >> up) - (from.before >> up);
        let mut up = 0;
        while span(x, up).max(span(z, up)) > SPAN {
            up += 1;
        }
        let mut range = [f64::MAX, 0.0_f64];
        let mut include = |low: f64, high: f64| range = [range[0].min(low), range[1].max(high)];
        if mip + up == 0 {
            // A node may be far smaller than a pixel. A bilinear patch has its extremes at its
            // corners, so the ends and the pixel centres between them give the exact range.
            let stops = |[from, to]: [Tap; 2]| {
                let centre = |n| Tap { before: n, after: n, fraction: 0.0 };
                (from.before + 1..=to.before).map(centre).chain([from, to])
            };
            for value in stops(z).flat_map(|z| stops(x).map(move |x| self.value(0, x, z))) {
                include(value - SLACK, value + SLACK);
            }
        } else {
            for z in z[0].before >> up..=z[1].after >> up {
                for x in x[0].before >> up..=x[1].after >> up {
                    let texel = self.summary(mip + up, x, z);
                    include(f64::from(texel.lowest) - SLACK, f64::from(texel.highest) + SLACK);
                }
            }
        }
        range
    }

    pub(super) fn bytes(&self) -> usize {
        let summaries = self.summaries.iter().map(|grid| size_of_val(grid) + grid.bytes());
        self.values.bytes() + self.steepness.bytes() + summaries.sum::<usize>()
    }
}

/// Each pixel's true slope, as a share of the slope at which ground is bare.
fn steepness(values: &Grid<u16>, slope_scale: f32) -> Grid<u8> {
    /// Rise over run: about 31°.
    const BARE_SLOPE: f32 = 0.6;
    let [width, depth] = values.size;
    let slope = |x: usize, z: usize| {
        let around = |at: usize, side: usize| (at.saturating_sub(1), (at + 1).min(side - 1));
        let ((x0, x1), (z0, z1)) = (around(x, width), around(z, depth));
        let rise = |a: u16, b: u16, run: usize| f32::from(a.abs_diff(b)) / run.max(1) as f32;
        let along_x = rise(values.at(x0, z), values.at(x1, z), x1 - x0);
        let along_z = rise(values.at(x, z0), values.at(x, z1), z1 - z0);
        (along_x * along_x + along_z * along_z).sqrt() * slope_scale
    };
    // Where heights are exaggerated, nearly everything is that steep: bare only the top tenth.
    let sample = (0..width * depth).step_by(((width * depth) >> 16) | 1);
    let mut sample: Vec<f32> = sample.map(|n| slope(n % width, n / width)).collect();
    let rank = sample.len() * 9 / 10;
    let bare = sample.select_nth_unstable_by(rank, f32::total_cmp).1.max(BARE_SLOPE);
    Grid::from_fn(values.size, |x, z| (slope(x, z) * (STEEP / bare) + 0.5) as u8)
}
