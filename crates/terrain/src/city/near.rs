//! Paints a node of the near levels: the ground, the buildings, and what stands between them.

use glam::{I64Vec2, I64Vec3};

use super::building::{Building, lot_random};
use super::facade::{self, Storeys};
use super::materials::Materials;
use super::plan::{PAVEMENT_BLOCKS, PLOT_BLOCKS, Plot, STREET_BLOCKS, Zone, plots};
use super::river::{Bridge, QUAY_BLOCKS, River};
use crate::canvas::{Canvas, Rect};
use crate::grove::{Crown, REACH_BLOCKS, TALLEST_BLOCKS, Tree};
use crate::hash::hash;

/// Parks and woods have at most one tree in each square of this width, and streets one in each length.
const TREE_SPACING: i64 = 16;
/// Out of 256 such squares, how many have a tree.
const PARK_TREES: u8 = 130;

pub(super) fn paint(canvas: &mut Canvas<'_>, materials: &Materials, seed: u64) {
    let (key, ground, storeys) = (canvas.key, canvas.ground(), Storeys::new(canvas));
    let (plots, river) = (plots(seed, key), River::nearest(seed, ground.centre().x));
    let plots = || plots.iter().filter(|plot| plot.ground().meets(ground));
    let (has_ground, is_low) = (key.index.y <= 0, canvas.first.y << key.level < TALLEST_BLOCKS);
    if has_ground && plots().any(|plot| plot.is_on_bank(ground)) {
        river.paint(canvas, materials);
    }
    Bridge::all(seed, ground).for_each(|bridge| bridge.paint(canvas, materials));
    for plot in plots() {
        if key.index.y < 0 {
            surface(canvas, materials, plot);
        }
        for lot in plot.lots(ground) {
            let building = Building::on(plot, lot);
            building
                .iter()
                .for_each(|building| facade::paint(canvas, materials, &storeys, building));
            if is_low
                && matches!(plot.zone, Zone::Houses | Zone::Terraces)
                && !plot.is_on_bank(plot.lot(lot))
            {
                garden(canvas, materials, plot, lot, building.as_ref());
            }
        }
        if is_low {
            park_trees(canvas, materials, plot, river);
            if key.level <= 2 && !plot.is_on_bank(plot.ground().inset(-64)) {
                street_furniture(canvas, materials, plot);
            }
        }
    }
    canvas.paint(materials.stone, ground, canvas.cell_rows(-64..0));
}

/// Paints the top cell of the ground.
fn surface(canvas: &mut Canvas<'_>, materials: &Materials, plot: &Plot) {
    let (top, land) = (canvas.cell_rows(-1..0), plot.land());
    for (axis, road) in plot.roads() {
        if canvas.key.level == 0 && road.meets(canvas.ground()) {
            let mut mark = |across: std::ops::Range<i64>, along: std::ops::Range<i64>| {
                let rect =
                    if axis == 0 { Rect::new(across, along) } else { Rect::new(along, across) };
                canvas.paint(materials.marking, rect.moved(plot.corner), top);
            };
            (28..PLOT_BLOCKS - 12).step_by(8).for_each(|along| mark(8..9, along..along + 3));
            for across in (1..STREET_BLOCKS).step_by(2).filter(|_| plot.density > 0.0) {
                [17, 124].into_iter().for_each(|along| mark(across..across + 1, along..along + 3));
            }
        }
        canvas.paint(materials.asphalt, road, top);
    }
    match plot.zone {
        Zone::Woods | Zone::Houses => {}
        Zone::Park => {
            let (middle, whole) = (land.centre(), plot.ground());
            canvas.paint(
                materials.gravel,
                Rect::new(whole.low.x..whole.high.x, middle.y..middle.y + 4),
                top,
            );
            canvas.paint(
                materials.gravel,
                Rect::new(middle.x..middle.x + 4, whole.low.y..whole.high.y),
                top,
            );
        }
        Zone::Terraces | Zone::Towers => {
            if plot.zone == Zone::Terraces {
                canvas.paint(materials.lawn, land.inset(32), top);
            }
            for lot in plot
                .lots(canvas.ground())
                .map(|lot| plot.lot(lot))
                .filter(|lot| plot.is_on_bank(*lot))
            {
                canvas.paint(materials.lawn, lot, top);
            }
            canvas.paint(materials.paving, land, top);
        }
    }
    canvas.paint(materials.lawn, plot.ground(), top);
}

fn plant(canvas: &mut Canvas<'_>, materials: &Materials, root: I64Vec2, crown: Crown, random: u8) {
    let leaves = match canvas.key.level {
        ..3 => materials.leaves[if random < 5 { 3 } else { usize::from(random % 3) }],
        _ => materials.canopy,
    };
    let foot = I64Vec3::new(root.x, 0, root.y);
    Tree { foot, trunk_blocks: 3 + i64::from(random >> 2 & 3), crown, leaves }
        .paint(canvas, materials.log);
}

/// Plants a tree beside a house, or two on a lot without a building.
fn garden(
    canvas: &mut Canvas<'_>,
    materials: &Materials,
    plot: &Plot,
    lot: I64Vec2,
    building: Option<&Building>,
) {
    let (rect, random) = (plot.lot(lot), lot_random(plot, lot));
    let roots = [
        rect.low + I64Vec2::new(4 + i64::from(random[4] % 20), 23),
        rect.low + I64Vec2::new(23, 4 + i64::from(random[5] % 12)),
    ];
    for (root, random) in roots.into_iter().zip([random[5], random[4]]) {
        let is_free = building.is_none_or(|one| {
            !one.top_tier().rect.inset(-3).contains(root) && plot.zone == Zone::Houses
        });
        if is_free {
            plant(
                canvas,
                materials,
                root,
                [Crown::BROAD, Crown::ROUND][usize::from(random >> 7)],
                random,
            );
        }
    }
}

/// Plants the trees of parks, woods and river banks.
fn park_trees(canvas: &mut Canvas<'_>, materials: &Materials, plot: &Plot, river: River) {
    let (is_green, is_on_bank) =
        (matches!(plot.zone, Zone::Woods | Zone::Park), plot.is_on_bank(plot.ground()));
    if !is_green && !is_on_bank {
        return;
    }
    let low = plot.corner + I64Vec2::from(plot.streets.map(i64::from)) * STREET_BLOCKS;
    let seen = Rect { low, high: plot.ground().high }.intersection(canvas.ground());
    let [first, last] =
        [seen.low, seen.high - 1].map(|block| block.div_euclid(I64Vec2::splat(TREE_SPACING)));
    for z in first.y..=last.y {
        let water =
            if is_on_bank { river.water(z * TREE_SPACING + TREE_SPACING / 2) } else { 0..0 };
        for square in (first.x..=last.x).map(|x| I64Vec2::new(x, z)) {
            let random = hash(plot.random, square.to_array()).to_le_bytes();
            // A crown stays within its square.
            let (crown, reach) = if is_green && random[3] < 180 {
                (Crown::GREAT, 6)
            } else {
                (Crown::BROAD, REACH_BLOCKS)
            };
            let place =
                I64Vec2::new(random[0].into(), random[1].into()) % (TREE_SPACING - 2 * reach);
            let root = square * TREE_SPACING + reach + place;
            let margin = QUAY_BLOCKS + 8;
            let is_dry =
                !is_on_bank || !(water.start - margin..water.end + margin).contains(&root.x);
            let is_open = is_green || plot.banks.contains(&root.x) || plot.is_cleared(root);
            if is_dry && is_open && (plot.zone == Zone::Woods || random[2] < PARK_TREES) {
                plant(canvas, materials, root, crown, random[4]);
            }
        }
    }
}

/// Paints the trees, lamps and cars along a plot's streets.
fn street_furniture(canvas: &mut Canvas<'_>, materials: &Materials, plot: &Plot) {
    let (level, ground) = (canvas.key.level, canvas.ground());
    let is_urban = matches!(plot.zone, Zone::Terraces | Zone::Towers);
    for (axis, n) in
        (0..2).filter(|axis| plot.streets[*axis]).flat_map(|axis| (2..8).map(move |n| (axis, n)))
    {
        let at = |across: i64, along: i64| {
            plot.corner
                + if axis == 0 { I64Vec2::new(across, along) } else { I64Vec2::new(along, across) }
        };
        let (along, random) =
            (n * TREE_SPACING, hash(plot.random, [n, axis as i64, 1]).to_le_bytes());
        if !(Rect { low: at(0, along - 8), high: at(PLOT_BLOCKS, along + 8) }).meets(ground) {
            continue;
        }
        if is_urban {
            plant(canvas, materials, at(STREET_BLOCKS + 1, along), Crown::SLIM, random[0]);
            plant(
                canvas,
                materials,
                at(PLOT_BLOCKS - PAVEMENT_BLOCKS + 1, along),
                Crown::SLIM,
                random[1],
            );
        }
        if level == 0 && n % 2 == 0 {
            canvas.cuboid(
                materials.steel,
                Rect { low: at(STREET_BLOCKS, along + 6), high: at(STREET_BLOCKS + 1, along + 7) },
                0..7,
            );
            canvas.cuboid(
                materials.steel,
                Rect { low: at(STREET_BLOCKS - 2, along + 6), high: at(STREET_BLOCKS, along + 7) },
                6..7,
            );
        }
        for (lane, random) in [(4, random[2]), (10, random[3])] {
            if level <= 1 && random < if is_urban { 110 } else { 24 } {
                let (paint, start) = (
                    materials.cars[usize::from(random % 4)],
                    along - 6 + i64::from(random >> 2 & 6),
                );
                let part = |from: i64, to: i64| Rect {
                    low: at(lane, start + from),
                    high: at(lane + 2, start + to),
                };
                canvas.cuboid(paint, part(0, 5), 0..1);
                canvas.cuboid(paint, part(1, 4), 1..2);
            }
        }
    }
}
