//! Where the islands are. Each size has a grid of plots of its own, with at most one island in each.

use std::ops::Range;

use farfield_storage::BlockBox;
use glam::{I64Vec2, I64Vec3, Vec3Swizzles};

use super::island::{DEEPEST_RADII, HIGHEST_RADII, Island};
use crate::grove::TALLEST_BLOCKS;
use crate::hash::hash;

/// The heights between which all islands lie.
pub(super) const LAYER: Range<i64> = 256..7424;
/// The highest that an island's rim may be.
const HIGHEST_RIM: i64 = 5200;
/// Each size of island is twice as wide as the one before.
pub(super) const SIZES: usize = 9;
const SMALLEST_RADIUS: i64 = 7;
/// Islands of this size and above are kept at every level.
const LANDMARK_SIZE: usize = 5;
/// For each size, the base-2 logarithm of a plot's width, and the number of plots above one another.
const PLOTS: [(u8, i64); SIZES] =
    [(10, 6), (10, 3), (11, 5), (11, 2), (12, 5), (12, 3), (13, 5), (13, 2), (14, 1)];

/// The sizes that a level shows, from the largest. It leaves out those under half a cell wide, which
/// together cover a small share of the view.
pub(super) fn sizes_at(level: u8) -> impl Iterator<Item = usize> {
    (0..SIZES)
        .rev()
        .filter(move |&size| size >= LANDMARK_SIZE || (8 * SMALLEST_RADIUS) << size >= 1 << level)
}

/// The islands of one size that meet `within`, in a fixed order. Of those that are narrower than a
/// cell of `level`, only the ones over the centre of a cell are sure to be listed.
pub(super) fn islands(
    seed: u64,
    size: usize,
    within: BlockBox,
    level: u8,
) -> impl Iterator<Item = Island> {
    let ((plot_level, storeys), least_radius) = (PLOTS[size], SMALLEST_RADIUS << size);
    let [above, below] =
        [HIGHEST_RADII, DEEPEST_RADII].map(|radii| (radii * (2 * least_radius) as f32) as i64 + 1);
    let lowest_rim = (LAYER.start + below).min(HIGHEST_RIM - 1400);
    let storey_blocks = (HIGHEST_RIM - lowest_rim) / storeys;
    let storey = move |y: i64| (y - lowest_rim).div_euclid(storey_blocks);
    let storeys = storey(within.min.0.y - above - TALLEST_BLOCKS).max(0)
        ..(storey(within.max.0.y + below) + 1).min(storeys);
    // Where a cell is wider than a plot, only the plot under its centre counts.
    let step_level = plot_level.max(level);
    let [first, last] = [within.min.0.xz(), within.max.0.xz() - 1].map(|block| block >> step_level);
    let plots = storeys.flat_map(move |y| {
        (first.y..=last.y)
            .flat_map(move |z| (first.x..=last.x).map(move |x| (y, I64Vec2::new(x, z))))
    });
    plots.filter_map(move |(storey, step)| {
        let plot = ((2 * step + 1) << step_level) >> (plot_level + 1);
        let random = hash(seed, [plot.x, plot.y, storey * SIZES as i64 + size as i64]);
        let part = |n: u32, whole: i64| ((random >> (14 * n) & 0x3fff) as i64 * whole) >> 14;
        let radius = least_radius + part(0, least_radius);
        let (margin, rim) =
            (radius + 8, lowest_rim + storey * storey_blocks + part(1, storey_blocks));
        let room = (1 << plot_level) - 2 * margin;
        let place = (plot << plot_level) + margin + I64Vec2::new(part(2, room), part(3, room));
        // The cheap test of the footprint comes first, since most plots fail it.
        let half_cell = (1 << level) / 2;
        let sample = ((place + margin - half_cell) >> level << level) + half_cell;
        let is_near =
            (place + margin).cmpgt(within.min.0.xz()) & (place - margin).cmplt(within.max.0.xz());
        (random >> 61 != 0 && (is_near & sample.cmpge(place - margin)).all())
            .then(|| Island::new(random, I64Vec3::new(place.x, rim, place.y), radius))
            .filter(|island| !island.bounds().intersection(within).is_empty())
    })
}
