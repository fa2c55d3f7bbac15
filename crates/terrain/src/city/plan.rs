//! The street plan. A *plot* is the square between four streets, with the streets on its two low
//! sides. A field of noise gives each plot a density, and that gives it a zone.

use std::ops::Range;
use std::rc::Rc;

use farfield_storage::NodeKey;
use glam::I64Vec2;

use super::building::Building;
use super::materials::PITCHED_ROOFS;
use super::river::River;
use crate::canvas::Rect;
use crate::fractal::{Fractal, Grid};
use crate::hash::hash;
use crate::recent::RecentCache;
use crate::window::Window;

/// The level whose cells are as wide as a plot.
pub(super) const PLOT_LEVEL: u8 = 7;
pub(super) const PLOT_BLOCKS: i64 = 1 << PLOT_LEVEL;
pub(super) const STREET_BLOCKS: i64 = 16;
pub(super) const PAVEMENT_BLOCKS: i64 = 4;
/// A *quarter* is 4 × 4 plots. The streets around it are always there.
const QUARTER_LEVEL: u8 = 2;
/// No building stands this close to a river.
const BANK_BLOCKS: i64 = 20;
/// The densities at which houses, terraces and towers begin.
const HOUSES: f32 = -0.62;
pub(super) const TERRACES: f32 = 0.22;
pub(super) const TOWERS: f32 = 0.68;

thread_local!(static RECENT: RecentCache<Vec<Plot>, 16> = const { RecentCache::new() });

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Zone {
    Woods,
    Park,
    Houses,
    Terraces,
    Towers,
}

pub(super) struct Plot {
    pub(super) corner: I64Vec2,
    pub(super) random: u64,
    /// The random bits that the plots of a quarter share.
    pub(super) quarter: u64,
    pub(super) density: f32,
    pub(super) zone: Zone,
    /// Whether the plot has its street along Z, and its street along X.
    pub(super) streets: [bool; 2],
    /// The x of the blocks that a river and its banks may take.
    pub(super) banks: Range<i64>,
}

fn density_field(seed: u64) -> Fractal {
    Fractal { seed: hash(seed, [0]), coarsest: 5, amplitude: 0.85, gain: 0.9 }
}

/// The densities of a square of `side` cells from `first`. A cell is 2^`level` plots wide.
pub(super) fn densities(seed: u64, level: u8, first: I64Vec2, side: i64) -> Grid {
    density_field(seed).grid(level, first.x..first.x + side, first.y..first.y + side)
}

/// How far a plot's density may stray from the field's at `level`. It makes up for the octaves that
/// the level leaves out, so that each zone keeps its share of the ground.
pub(super) fn scatter(level: u8) -> f32 {
    [0.14, 0.14, 0.38, 0.55, 0.72, 0.9][usize::from(level).min(5)]
}

/// The plots under a node of a near level and its apron.
pub(super) fn plots(seed: u64, key: NodeKey) -> Rc<Vec<Plot>> {
    let ground = Rect::under(key).inset(-key.cell_blocks());
    let [first, last] = [ground.low, ground.high - 1].map(|block| block >> PLOT_LEVEL);
    let side = (last - first).max_element() + 1;
    let make = || {
        let densities = densities(seed, 0, first, side);
        let plot = |n: i64| {
            let (index, density) = (
                first + I64Vec2::new(n / side, n % side),
                densities[(n / side) as usize][(n % side) as usize],
            );
            let mut plot = Plot::new(seed, index, density, scatter(0));
            plot.find_banks(seed);
            plot
        };
        (0..side * side).map(plot).collect()
    };
    RECENT.with(|recent| recent.get(seed, Window { level: 0, first, side: side as usize }, make))
}

impl Plot {
    /// A plot, without its `banks`.
    #[inline]
    pub(super) fn new(seed: u64, index: I64Vec2, density: f32, scatter: f32) -> Self {
        let random = hash(seed, index.to_array());
        let quarter = hash(!seed, (index >> QUARTER_LEVEL).to_array());
        let [stray, more, green, along_z, along_x, ..] = random.to_le_bytes();
        let density = density + scatter * (f32::from(stray) - f32::from(more)) / 200.0;
        let is_in_large_park = (quarter as u8) < 14;
        let zone = match density {
            ..HOUSES => Zone::Woods,
            _ if is_in_large_park || green < 14 => Zone::Park,
            ..TERRACES => Zone::Houses,
            ..TOWERS => Zone::Terraces,
            _ => Zone::Towers,
        };
        let has_street = |index: i64, random: u8| match zone {
            _ if index % (1 << QUARTER_LEVEL) == 0 => true,
            Zone::Woods => false,
            Zone::Park => !is_in_large_park,
            Zone::Houses => random < 190,
            Zone::Terraces | Zone::Towers => true,
        };
        let streets = [has_street(index.x, along_z), has_street(index.y, along_x)];
        Self { corner: index << PLOT_LEVEL, random, quarter, density, zone, streets, banks: 0..0 }
    }

    pub(super) fn find_banks(&mut self, seed: u64) {
        let river = River::nearest(seed, self.corner.x);
        let waters = [0, 1, 2].map(|n| river.water(self.corner.y + n * PLOT_BLOCKS / 2));
        let [start, end] =
            waters.iter().fold([i64::MAX, i64::MIN], |[a, b], it| [a.min(it.start), b.max(it.end)]);
        self.banks = start - BANK_BLOCKS..end + BANK_BLOCKS;
    }

    /// The whole plot.
    pub(super) fn ground(&self) -> Rect {
        Rect { low: self.corner, high: self.corner + PLOT_BLOCKS }
    }

    /// The plot without the room for its streets.
    pub(super) fn land(&self) -> Rect {
        Rect { low: self.corner + STREET_BLOCKS, high: self.corner + PLOT_BLOCKS }
    }

    /// The streets that the plot has.
    pub(super) fn roads(&self) -> impl Iterator<Item = (usize, Rect)> {
        let [along_x, _, along_z, _] = self.ground().edges(STREET_BLOCKS);
        [(0, along_z), (1, along_x)].into_iter().filter(|(axis, _)| self.streets[*axis])
    }

    /// Whether a rectangle of the plot may be too near a river to build on.
    pub(super) fn is_on_bank(&self, rect: Rect) -> bool {
        rect.low.x < self.banks.end && self.banks.start < rect.high.x
    }

    /// Whether a block lies well inside a lot that is left empty for the river's sake.
    pub(super) fn is_cleared(&self, block: I64Vec2) -> bool {
        let lot = self.lot(self.lot_at(block));
        self.is_on_bank(lot) && lot.inset(PAVEMENT_BLOCKS).contains(block)
    }

    /// The lot that holds a block of the plot, or is nearest to it.
    pub(super) fn lot_at(&self, block: I64Vec2) -> I64Vec2 {
        (block - self.land().low).max(I64Vec2::ZERO) * self.lots_across()
            / (PLOT_BLOCKS - STREET_BLOCKS)
    }

    /// The material of most pitched roofs in the plot's quarter.
    pub(super) fn usual_tiles(&self) -> usize {
        usize::from((self.quarter >> 8) as u8) % PITCHED_ROOFS
    }

    /// The number of lots along each side of the plot's land.
    pub(super) fn lots_across(&self) -> i64 {
        match self.zone {
            Zone::Woods | Zone::Park => 1,
            Zone::Towers if self.density > TOWERS + 0.2 && ((self.random >> 40) as u8) < 56 => 1,
            Zone::Towers => 2,
            Zone::Houses | Zone::Terraces => 4,
        }
    }

    pub(super) fn lot(&self, index: I64Vec2) -> Rect {
        let width = (PLOT_BLOCKS - STREET_BLOCKS) >> self.lots_across().ilog2();
        let low = self.land().low + index * width;
        Rect { low, high: low + width }
    }

    /// The lots that meet `within`.
    pub(super) fn lots(&self, within: Rect) -> impl Iterator<Item = I64Vec2> {
        let across = if self.ground().meets(within) { self.lots_across() } else { 0 };
        let lots = (0..across).flat_map(move |x| (0..across).map(move |z| I64Vec2::new(x, z)));
        // A tower's skybridge reaches into the next lot.
        lots.filter(move |&index| self.zone == Zone::Towers || self.lot(index).meets(within))
    }

    /// The buildings that may meet `within`.
    pub(super) fn buildings(&self, within: Rect) -> impl Iterator<Item = Building> {
        self.lots(within).filter_map(|index| Building::on(self, index))
    }
}
