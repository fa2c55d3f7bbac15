//! Paints a node of the far levels, from one sample of the plan in each column.
//!
//! Where buildings are under half a cell high, rounding would flatten them, and the city would lose
//! the walls and shadows that give it its tone. So there the ground between them is lowered by a
//! cell instead. Roofs, walls and streets then keep their shares of the view, at about their height.

use std::ops::Range;

use farfield_profile::zone;
use farfield_storage::MaterialId;
use glam::{I64Vec2, Vec3Swizzles};

use super::building::Building;
use super::materials::Materials;
use super::plan::{PLOT_BLOCKS, PLOT_LEVEL, Plot, STREET_BLOCKS, Zone, densities, scatter};
use super::river::{BRIDGE_SPACING, Bridge, River, STRIP_LEVEL};
use crate::canvas::{Canvas, SIDE};
use crate::hash::hash;
use crate::recent::RecentCache;
use crate::window::Window;

/// A plot that is further than this from the water, at any z of its own, has no bank.
const NEAR_RIVER_BLOCKS: i64 = 448;

thread_local!(static RECENT: RecentCache<Samples, 16> = const { RecentCache::new() });

#[derive(Clone, Copy, Default)]
struct Sample {
    /// The height in cells of the column's top.
    top: i16,
    /// The material of the top cell, or air for water.
    cap: MaterialId,
    /// The material of the cells under the top one, down to the lowered ground.
    wall: MaterialId,
}

type Samples = Box<[[Sample; SIDE]; SIDE]>;

pub(super) fn paint(canvas: &mut Canvas<'_>, materials: &Materials, seed: u64) {
    let window = Window { level: canvas.key.level, first: canvas.first.xz(), side: SIDE };
    let samples =
        RECENT.with(|recent| recent.get(seed, window, || samples(materials, seed, window)));
    let (is_ground, water) = (canvas.key.index.y < 0, materials.river.layers(window.level)[0].0);
    for (x, row) in samples.iter().enumerate() {
        for (z, sample) in row.iter().enumerate().filter(|(_, sample)| is_ground || sample.top >= 0)
        {
            let top = i64::from(sample.top);
            let cap = canvas.brush(if sample.cap == MaterialId::AIR { water } else { sample.cap });
            let rows = canvas.cell_rows(top - 1..top);
            canvas.painter.paint(cap, x, z, rows);
            if top > 0 {
                let (wall, rows) = (canvas.brush(sample.wall), canvas.cell_rows(-1..top - 1));
                canvas.painter.paint(wall, x, z, rows);
            }
        }
    }
    let (ground, below) = (canvas.ground(), canvas.cell_rows(-64..-1));
    canvas.paint(materials.stone, ground, below);
}

fn samples(materials: &Materials, seed: u64, window: Window) -> Samples {
    let _zone = zone!("sample city");
    let (level, width) = (window.level, 1_i64 << window.level);
    // The density has a value for each plot, or for each cell if those are wider.
    let (above_plots, within_plot) =
        (level.saturating_sub(PLOT_LEVEL), PLOT_LEVEL.saturating_sub(level));
    let first_density = window.first >> within_plot;
    let densities = densities(seed, above_plots, first_density, (SIDE as i64 >> within_plot) + 2);
    let mut samples = Box::new([[Sample::default(); SIDE]; SIDE]);
    for z in 0..SIDE {
        let (mut known_plot, mut known_water) = (None::<Plot>, None::<(i64, Range<i64>)>);
        for x in 0..SIDE {
            let cell = window.first + I64Vec2::new(x as i64, z as i64);
            let (corner, random) = (cell << level, hash(seed, [cell.x, cell.y, level.into()]));
            let jitter = I64Vec2::new(random as i64, (random >> 20) as i64) & (width - 1);
            let index = (corner + jitter) >> PLOT_LEVEL;
            let across =
                if level > PLOT_LEVEL { corner.x + jitter.x } else { corner.x + width / 2 };
            let river = River::nearest(seed, across);
            let water =
                match known_water.take().filter(|(strip, _)| *strip == across >> STRIP_LEVEL) {
                    Some((_, water)) => water,
                    None => river.water(corner.y + width / 2),
                };
            known_water = Some((across >> STRIP_LEVEL, water.clone()));
            if water.contains(&across) {
                let street = corner.y.div_euclid(BRIDGE_SPACING) * BRIDGE_SPACING;
                let is_bridged = corner.y + sample_z(seed, corner.y, width) - street
                    < STREET_BLOCKS
                    && Bridge::new(river, street).is_some();
                samples[x][z].cap = if is_bridged { materials.asphalt } else { MaterialId::AIR };
                continue;
            }
            let plot = known_plot
                .take()
                .filter(|plot| plot.corner == index << PLOT_LEVEL)
                .unwrap_or_else(|| {
                    let at = ((cell >> within_plot) - first_density).as_usizevec2();
                    let mut plot =
                        Plot::new(seed, index, densities[at.x][at.y], scatter(above_plots));
                    if (water.start - NEAR_RIVER_BLOCKS..water.end + NEAR_RIVER_BLOCKS)
                        .contains(&plot.corner.x)
                    {
                        plot.find_banks(seed);
                    }
                    plot
                });
            // A plot's samples share one offset, which keeps its towers square and their sizes fair.
            let offset = I64Vec2::new((plot.random >> 48) as i64, (plot.random >> 56) as i64);
            let block = corner.max(plot.corner) + (offset & (width.min(PLOT_BLOCKS) - 1));
            samples[x][z] = sample(materials, &plot, block, level, (random >> 56) as u8);
            known_plot = Some(plot);
        }
    }
    samples
}

/// Where the samples of bridges lie within the cells that start at `z`.
fn sample_z(seed: u64, z: i64, cell_blocks: i64) -> i64 {
    hash(seed, [z]) as i64 & (cell_blocks - 1)
}

/// The column that stands for the plan at `block`.
#[inline]
fn sample(materials: &Materials, plot: &Plot, block: I64Vec2, level: u8, random: u8) -> Sample {
    let flat = |top, cap| Sample { top, cap, wall: cap };
    // For each zone: the first level at which its ground is lowered, that ground, what stands on it,
    // and how many of 256 columns that covers.
    let (lowered_level, ground, cover, share) = match plot.zone {
        _ if plot.banks.contains(&block.x) => (u8::MAX, materials.lawn, materials.canopy, 30),
        Zone::Woods => (5, materials.lawn, materials.canopy, 120),
        Zone::Park => (5, materials.lawn, materials.canopy, 62),
        Zone::Houses => (5, materials.gardens, materials.suburbs[plot.usual_tiles()], 76),
        Zone::Terraces => (6, materials.verge, materials.terraces[plot.usual_tiles()], 136),
        Zone::Towers => (8, materials.paving, materials.paving, 0),
    };
    let (low, within) = (-i16::from(level >= lowered_level), block - plot.corner);
    // Whether the sample lies in the first `blocks` beyond the low edge of one of the plot's streets.
    let is_by_street = |blocks: i64| (0..2).any(|axis| plot.streets[axis] && within[axis] < blocks);
    if plot.zone == Zone::Towers || (plot.zone == Zone::Terraces && level < lowered_level) {
        let building = Building::on(plot, plot.lot_at(block));
        let tier =
            building.iter().flat_map(Building::tiers).rfind(|tier| tier.rect.contains(block));
        let Some((building, tier)) = building.as_ref().zip(tier) else {
            return flat(low, if is_by_street(STREET_BLOCKS) { materials.verge } else { ground });
        };
        let (style, top) =
            (&materials.styles[building.style], (tier.heights.end + (1 << level) / 2) >> level);
        return match plot.zone {
            Zone::Terraces => flat(top as i16, cover),
            _ => Sample { top: top as i16, cap: style.flat_roofed, wall: style.mean() },
        };
    }
    // While a plot is four cells wide, its streets are whole rows of them.
    let has_streets = level == PLOT_LEVEL - 2;
    if has_streets && is_by_street(1 << level) {
        flat(low, materials.verge)
    } else if random < share + if has_streets && plot.zone == Zone::Houses { share / 2 } else { 0 }
    {
        flat(0, cover)
    } else {
        flat(low, ground)
    }
}
