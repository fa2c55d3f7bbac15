//! What the blocks under a column of `terrain` are expected to look like.
//!
//! The finer octaves are not computed. They count as roughness, and as a distribution of the values
//! that choose the cover.

use std::cell::OnceCell;
use std::hint::select_unpredictable;

use farfield_profile::zone;
use farfield_simd::{one_at_a_time, vectorised};
use farfield_storage::{AppearanceMap, Cover, EDGE, NodeKey, Texel};

use crate::blocks::Block;
use crate::cover::{Climate, SILT_LIMIT, WOODS, choose};
use crate::expected::{CoarseCell, Expectation};
use crate::floats::{max, min};
use crate::ground::Ground;
use crate::relief::Relief;
use crate::trees;

// These are fitted to pictures of much finer cells.
/// From this level up, the missing octaves have their whole effect.
const WHOLE_EFFECT_LEVEL: f32 = 9.0;
/// The roughness of all ground, and what mountains, a slope of 1 and a canopy each add to it.
const ROUGHNESS: [f32; 4] = [0.23, 0.33, 0.075, 1.3];
/// Steep ground shows more than its share, so covers are chosen this many standard deviations steeper.
const STEEP_BIAS: f32 = 0.22;
/// How much ribs and woods vary with steepness. The first is per unit of steepness, and the second is a
/// share of the woods' missing octaves.
const RIBS_PER_STEEPNESS: f32 = 0.72;
const WOODS_SPREAD: f32 = 0.7;
/// A mountain's cover is chosen this many cells lower. Its lower slopes show more than its summit does.
const COVER_DROP_CELLS: f32 = 0.3;

/// The texels of a column of nodes, and what they are made from when they are first needed.
pub(crate) struct Looks {
    relief: Relief,
    climate: Climate,
    texels: OnceCell<AppearanceMap>,
}

impl Looks {
    pub(crate) fn new(relief: Relief, climate: Climate) -> Self {
        Self { relief, climate, texels: OnceCell::new() }
    }

    fn make(&self, ground: &Ground) -> AppearanceMap {
        let _zone = zone!("filter ground");
        let Relief { height, steepness, ribs, ruggedness, .. } = &self.relief;
        let (Climate { moisture, woods }, window) = (&self.climate, ground.window);
        let (per_block, has_canopy) =
            (0.5 / window.cell_blocks(), window.level > trees::COARSEST_LEVEL);
        let finer = min(f32::from(window.level) / WHOLE_EFFECT_LEVEL, 1.0);
        let drop_blocks = COVER_DROP_CELLS * min(window.cell_blocks(), 512.0);
        let expectation = Expectation::at(window.level);
        let woods_spread = WOODS_SPREAD * WOODS.finer_deviation(window.level);
        let mut map = AppearanceMap::default();
        vectorised!(for (z, texels) in map.0.iter_mut().enumerate() {
            one_at_a_time();
            let at = ground.column(1, z + 1);
            let [west, east, north, south] = beside(&height.values, at, window.side);
            let [height, steepness, ribs, ruggedness, moisture, woods] =
                [height, steepness, ribs, ruggedness, moisture, woods]
                    .map(|it| row(&it.values, at));
            for x in 0..EDGE {
                let slope = [(east[x] - west[x]) * per_block, (south[x] - north[x]) * per_block];
                let steep = (slope[0] * slope[0] + slope[1] * slope[1]).sqrt();
                let expected = expectation.under(&CoarseCell {
                    height: height[x],
                    slope: steep,
                    steepness: steepness[x],
                    ribs: ribs[x],
                    ruggedness: ruggedness[x],
                });
                let rugged = finer * max(ruggedness[x], 0.0);
                // Shores keep their sand.
                let height = max(height[x] - drop_blocks * rugged, 0.75 * height[x]);
                macro_rules! cover_at {
                    ($deviations:expr) => {{
                        let steeper = ($deviations + STEEP_BIAS) * expected.spread;
                        let steepness = expected.steepness + steeper;
                        let ribs = expected.ribs + RIBS_PER_STEEPNESS * steeper;
                        let woods = woods[x] - $deviations * woods_spread;
                        let block = choose(height, steepness, ribs, moisture[x], woods);
                        select_unpredictable(has_canopy, canopy_of(block), block)
                    }};
                }
                // These are the medians of the four quarters of a normal distribution.
                let (cover, wooded) =
                    mixture([cover_at!(-1.15), cover_at!(-0.32), cover_at!(0.32), cover_at!(1.15)]);
                let roughness = (ROUGHNESS[0] + ROUGHNESS[2] * steep) * finer
                    + ROUGHNESS[1] * rugged
                    + ROUGHNESS[3] * wooded;
                let texel = Texel::new(slope, roughness, cover);
                texels[x] = select_unpredictable(height < SILT_LIMIT, Texel::NONE, texel);
            }
        });
        // Single trees are lit by their faces.
        for [x, z] in ground.trees.iter().map(|tree| tree.footprint(window.level)) {
            map.0[z].iter_mut().for_each(|row| row[x.clone()].fill(Texel::NONE));
        }
        // So are the walls of tunnels.
        let own = 1..=EDGE;
        for (x, z, _) in ground.hollows().filter(|(x, z, _)| own.contains(x) && own.contains(z)) {
            map.0[z - 1][x - 1] = Texel::NONE;
        }
        map
    }
}

#[inline(always)]
fn row<T>(values: &[T], at: usize) -> &[T; EDGE] {
    values[at..].first_chunk().expect("the window has a margin")
}

/// The rows to the west, east, north and south of the one that starts `at`.
#[inline(always)]
fn beside<T>(values: &[T], at: usize, side: usize) -> [&[T; EDGE]; 4] {
    [row(values, at - 1), row(values, at + 1), row(values, at - side), row(values, at + side)]
}

/// Two of four covers, from the gentlest to the steepest, and the share of the ground that is canopy.
#[inline(always)]
fn mixture([gentlest, gentle, steep, steepest]: [Block; 4]) -> (Cover, f32) {
    let (is_even, is_mostly_gentle) = (gentle != steep, gentle == gentlest);
    let steep = select_unpredictable(!is_even & is_mostly_gentle, steepest, steep);
    let gentle = select_unpredictable(is_even, gentle, gentlest);
    let quarters = select_unpredictable(is_even, 2, select_unpredictable(is_mostly_gentle, 3, 1));
    let (is_gentle_wooded, is_steep_wooded) = (is_canopy(gentle), is_canopy(steep));
    let wooded =
        u32::from(is_gentle_wooded) * quarters + u32::from(is_steep_wooded) * (4 - quarters);
    (Cover::mixed(steep.id(), gentle.id(), quarters), wooded as i32 as f32 / 4.0)
}

#[inline(always)]
fn is_canopy(block: Block) -> bool {
    (block == Block::OakCanopy) | (block == Block::PineCanopy)
}

#[inline(always)]
fn canopy_of(block: Block) -> Block {
    let block = select_unpredictable(block == Block::OakFloor, Block::OakCanopy, block);
    select_unpredictable(block == Block::PineFloor, Block::PineCanopy, block)
}

/// The texels of the columns whose ground shows a face in a node.
pub(crate) fn map(ground: &Ground, key: NodeKey) -> Option<AppearanceMap> {
    let floor = i64::from(key.index.y) * EDGE as i64;
    let [lowest, highest] = ground.cells.map(i64::from);
    let looks =
        ground.looks.as_ref().filter(|_| floor < highest && floor + EDGE as i64 >= lowest)?;
    let (floor, side) = (floor as i32, ground.window.side);
    let mut map = looks.texels.get_or_init(|| looks.make(ground)).clone();
    vectorised!(for (z, texels) in map.0.iter_mut().enumerate() {
        one_at_a_time();
        let at = ground.column(1, z + 1);
        let (tops, [west, east, north, south]) =
            (row(&ground.tops, at), beside(&ground.tops, at, side));
        for x in 0..EDGE {
            let bare_from = (tops[x] - 1).min(west[x]).min(east[x]).min(north[x]).min(south[x]);
            let shows = (tops[x] > floor) & (bare_from < floor + EDGE as i32);
            texels[x] = select_unpredictable(shows, texels[x], Texel::NONE);
        }
    });
    Some(map)
}
