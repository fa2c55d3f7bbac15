//! The rivers, which wind along Z, and the suspension bridges that cross them.

use std::ops::Range;

use super::materials::Materials;
use super::plan::STREET_BLOCKS;
use crate::canvas::{Canvas, Rect};
use crate::hash::hash;

/// Each strip of this level's width has one river, which stays inside it.
pub(super) const STRIP_LEVEL: u8 = 13;
pub(super) const BRIDGE_SPACING: i64 = 1024;
/// The width of the paved walk along each bank.
pub(super) const QUAY_BLOCKS: i64 = 8;
/// No bridge crosses wider water.
const LONGEST_SPAN_BLOCKS: i64 = 440;
/// A bridge's ramps start this far from the water, and rise to this height.
const RAMP_BLOCKS: i64 = 72;
const DECK_BLOCKS: i64 = 12;
const PYLON_BLOCKS: i64 = 84;

#[derive(Clone, Copy)]
pub(super) struct River {
    seed: u64,
    index: i64,
}

impl River {
    pub(super) fn new(seed: u64, index: i64) -> Self {
        Self { seed, index }
    }

    pub(super) fn nearest(seed: u64, x: i64) -> Self {
        Self::new(seed, x >> STRIP_LEVEL)
    }

    /// The x of the blocks of water at `z`.
    pub(super) fn water(self, z: i64) -> Range<i64> {
        let [bend, width] = self.spline(z, 10, |[bend, width, ..]| {
            [5 * i64::from(bend as i8), 90 + i64::from(width / 4)]
        });
        let [drift, lake] = self.spline(z, 12, |[drift, lake, ..]| {
            [9 * i64::from(drift as i8), 16 * i64::from(lake.saturating_sub(196))]
        });
        let middle = (self.index << STRIP_LEVEL) + (1 << (STRIP_LEVEL - 1)) + bend + drift;
        middle - width - lake..middle + width + lake
    }

    /// Two quadratic B-splines along Z, whose knots are a cell of `level` apart.
    fn spline(self, z: i64, level: u8, knot: impl Fn([u8; 8]) -> [i64; 2]) -> [i64; 2] {
        let (whole, part) = (1_i64 << level, z & ((1 << level) - 1));
        let [before, after] = [(whole - part).pow(2), part.pow(2)];
        let weights = [(-1, before), (0, 2 * whole * whole - before - after), (1, after)];
        let sums = weights.into_iter().fold([0; 2], |sums, (step, weight)| {
            let values = knot(
                hash(self.seed, [self.index, (z >> level) + step, level.into()]).to_le_bytes(),
            );
            [sums[0] + weight * values[0], sums[1] + weight * values[1]]
        });
        sums.map(|sum| sum >> (2 * level + 1))
    }

    /// Paints the water and the quays.
    pub(super) fn paint(self, canvas: &mut Canvas<'_>, materials: &Materials) {
        let (ground, width) = (canvas.ground(), canvas.key.cell_blocks());
        for z in (ground.low.y..ground.high.y).step_by(width as usize) {
            let water = Rect::new(self.water(z + width / 2), z..z + width);
            for (material, cells) in materials.river.layers(canvas.key.level) {
                canvas.paint(material, water, canvas.cell_rows(cells));
            }
            let quays =
                Rect::new(water.low.x - QUAY_BLOCKS..water.high.x + QUAY_BLOCKS, z..z + width);
            canvas.paint(materials.gravel, quays, canvas.cell_rows(-1..0));
        }
    }
}

pub(super) struct Bridge {
    /// The roadway, with its ramps.
    pub(super) deck: Rect,
}

impl Bridge {
    pub(super) const TALLEST_BLOCKS: i64 = PYLON_BLOCKS + 4;

    /// The bridge of the street that starts at `z`, unless the river is too wide there.
    pub(super) fn new(river: River, z: i64) -> Option<Self> {
        let water = river.water(z + STREET_BLOCKS / 2);
        let deck = Rect::new(
            (water.start - RAMP_BLOCKS) & !7..(water.end + RAMP_BLOCKS + 7) & !7,
            z..z + STREET_BLOCKS,
        );
        (water.end - water.start <= LONGEST_SPAN_BLOCKS).then_some(Self { deck })
    }

    /// The bridges that meet `ground`, which is narrower than the space between rivers.
    pub(super) fn all(seed: u64, ground: Rect) -> impl Iterator<Item = Self> {
        let river = River::nearest(seed, ground.centre().x);
        let streets = (ground.low.y - 2 * STREET_BLOCKS).div_euclid(BRIDGE_SPACING) + 1
            ..=(ground.high.y + STREET_BLOCKS).div_euclid(BRIDGE_SPACING);
        let bridges = streets.filter_map(move |n| Self::new(river, n * BRIDGE_SPACING));
        bridges.filter(move |bridge| bridge.deck.inset(-4).meets(ground))
    }

    pub(super) fn paint(&self, canvas: &mut Canvas<'_>, materials: &Materials) {
        let (Rect { low, high }, width, steel) =
            (self.deck, canvas.key.cell_blocks(), materials.red_steel);
        let pylons = [low.x + RAMP_BLOCKS + 24, high.x - RAMP_BLOCKS - 24];
        for x in pylons {
            for z in [low.y - 4, high.y] {
                canvas.cuboid(steel, Rect::new(x - 4..x + 4, z..z + 4), 0..Self::TALLEST_BLOCKS);
            }
            for y in [32, 56, PYLON_BLOCKS - 4] {
                canvas.cuboid(steel, Rect::new(x - 2..x + 2, low.y..high.y), y..y + 4);
            }
        }
        let seen = self.deck.intersection(canvas.ground());
        for x in (seen.low.x & !(width - 1)..seen.high.x).step_by(width as usize) {
            let (middle, across) = (x + width / 2, |z: Range<i64>| Rect::new(x..x + width, z));
            let from_end = (middle - low.x).min(high.x - 1 - middle);
            let road = (from_end / 6 + 1).min(DECK_BLOCKS);
            let top = ((road + width / 2) >> canvas.key.level).max(1);
            canvas.paint(materials.asphalt, across(low.y..high.y), canvas.cell_rows(top - 1..top));
            canvas.cuboid(steel, across(low.y - 2..high.y + 2), (road - 3).max(0)..road);
            // The cables are straight from the ends to the pylons, and a parabola between those.
            let cable = |x: i64| match (x - low.x).min(high.x - x) {
                from_end if from_end < pylons[0] - low.x => {
                    from_end * PYLON_BLOCKS / (pylons[0] - low.x)
                }
                _ => {
                    20 + (PYLON_BLOCKS - 20) * (2 * x - low.x - high.x).pow(2)
                        / (pylons[1] - pylons[0]).pow(2)
                }
            };
            let [a, b] = [cable(x), cable(x + width)];
            let bottom = if width == 1 && x % 8 == 0 { road } else { a.min(b) };
            for z in [low.y - width, high.y].into_iter().filter(|_| width <= 4) {
                canvas.cuboid(steel, across(z..z + width), bottom.max(0)..a.max(b) + 2);
            }
        }
    }
}
