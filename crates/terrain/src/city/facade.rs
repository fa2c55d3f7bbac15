//! Paints a building. At full detail it is hollow, with floors behind glass. At coarse levels it is
//! solid, and each cell has the mean colour of the wall and the windows that it stands for.

use farfield_storage::MaterialId;
use glam::I64Vec2;

use super::building::{Building, Roof, Tier};
use super::materials::{Materials, Style};
use crate::canvas::{Canvas, Rect};

const STOREY_BLOCKS: i64 = 4;
/// A tower has a windowless belt of two storeys at this spacing.
const BELT_SPACING: i64 = 64;
const BELT_BLOCKS: i64 = 8;
/// The depth of the rooms between the windows and the core.
const ROOM_BLOCKS: i64 = 7;

/// The rows of a canvas by their place in a storey, which is the same in every building.
pub(super) struct Storeys {
    slabs: u64,
    sills: u64,
    belts: u64,
}

impl Storeys {
    pub(super) fn new(canvas: &Canvas<'_>) -> Self {
        let is_fine = canvas.key.cell_blocks() <= BELT_BLOCKS;
        Self {
            slabs: canvas.rows_where(|y| y & (STOREY_BLOCKS - 1) == STOREY_BLOCKS - 1),
            sills: canvas.rows_where(|y| y & (STOREY_BLOCKS - 1) == 0),
            belts: canvas
                .rows_where(|y| is_fine && y & (BELT_SPACING - 1) >= BELT_SPACING - BELT_BLOCKS),
        }
    }
}

pub(super) fn paint(
    canvas: &mut Canvas<'_>,
    materials: &Materials,
    storeys: &Storeys,
    building: &Building,
) {
    let (style, level) = (&materials.styles[building.style], canvas.key.level);
    let Tier { rect, heights } = building.top_tier().clone();
    let ridge = heights.end + building.roof_blocks();
    if building.roof != Roof::Flat && level >= 3 && building.roof_blocks() < 8 {
        // The roof is under a cell high, so the top cell stands for both roof and wall.
        let width = canvas.key.cell_blocks();
        let top = ((heights.end + building.roof_blocks() / 2 + width / 2) >> level).max(1);
        // A cell that is wider than a house also stands for the trees around it.
        let is_small = rect.size().min_element() < width;
        let material =
            if is_small { materials.suburbs[building.tiles] } else { style.roofed[building.tiles] };
        canvas.paint(material, rect, canvas.cell_rows(top - 1..top));
    } else if building.roof != Roof::Flat && canvas.rows(heights.end..ridge) != 0 {
        pitched_roof(canvas, materials, building);
    }
    for tier in building.tiers().iter().chain(&building.overhang) {
        if canvas.rows(tier.heights.clone()) != 0 && tier.rect.meets(canvas.ground()) {
            match level {
                0 => hollow(canvas, materials, style, storeys, tier),
                _ => solid(canvas, materials, style, storeys, tier),
            }
        }
    }
    if building.mast_blocks > 0 {
        let (centre, tip) = (rect.centre(), ridge + building.mast_blocks);
        let waist = ridge + building.mast_blocks / 3;
        canvas.cuboid(materials.steel, Rect::around(centre, 2), heights.end..waist);
        let thin = Rect { low: centre, high: centre + if level == 1 { 2 } else { 1 } };
        canvas.cuboid(materials.red_steel, thin, tip - 8..tip);
        canvas.cuboid(materials.steel, thin, waist..tip);
    } else if building.roof == Roof::Flat && level <= 2 {
        let plant_room =
            Rect { low: rect.centre() & !3, high: (rect.centre() & !3) + I64Vec2::new(8, 4) };
        canvas.cuboid(materials.steel, plant_room.intersection(rect), heights.end..heights.end + 3);
    }
}

/// Paints a roof that steps inwards by one block for each that it rises, from eaves that overhang.
fn pitched_roof(canvas: &mut Canvas<'_>, materials: &Materials, building: &Building) {
    let (Tier { rect, heights }, width) = (building.top_tier(), canvas.key.cell_blocks());
    let tiles = if heights.end > 64 { materials.copper } else { materials.tiles[building.tiles] };
    for rise in (width / 2..building.roof_blocks()).step_by(width as usize) {
        let (rows, mut course) =
            (canvas.rows(heights.end + rise..heights.end + rise + 1), rect.inset(rise - 1));
        if let Roof::Gabled(axis) = building.roof {
            (course.low[1 - axis], course.high[1 - axis]) =
                (rect.low[1 - axis], rect.high[1 - axis]);
            if width == 1 {
                let mut gable = course;
                (gable.low[axis], gable.high[axis]) = (course.low[axis] + 2, course.high[axis] - 2);
                canvas.paint(materials.styles[building.style].wall, gable, rows);
                (course.low[1 - axis], course.high[1 - axis]) =
                    (rect.low[1 - axis] - 1, rect.high[1 - axis] + 1);
            }
        }
        canvas.paint(tiles, course, rows);
    }
}

/// Paints `rows` of the piers of a tier's four walls, `reach` blocks to each side of their middles.
fn piers(
    canvas: &mut Canvas<'_>,
    material: MaterialId,
    style: &Style,
    rect: Rect,
    reach: i64,
    rows: u64,
) {
    let ground = canvas.ground();
    for (n, wall) in rect
        .edges(canvas.key.cell_blocks())
        .into_iter()
        .enumerate()
        .filter(|(_, wall)| wall.meets(ground))
    {
        let (axis, seen) = (n / 2, wall.intersection(ground));
        let first = (seen.low[axis] - reach) & !(style.bay_blocks - 1);
        for middle in (first..seen.high[axis] + reach).step_by(style.bay_blocks as usize) {
            let mut pier = wall;
            (pier.low[axis], pier.high[axis]) = (middle - reach, middle + reach);
            canvas.paint(material, pier.intersection(wall), rows);
        }
    }
}

fn hollow(
    canvas: &mut Canvas<'_>,
    materials: &Materials,
    style: &Style,
    storeys: &Storeys,
    tier: &Tier,
) {
    let (Tier { rect, heights }, rows) = (tier, canvas.rows(tier.heights.clone()));
    let belts = if style.has_belts { storeys.belts } else { 0 };
    let walled = rows & (storeys.slabs | belts | if style.has_sills { storeys.sills } else { 0 });
    canvas.cuboid(materials.flat_roof, rect.inset(1), heights.end - 1..heights.end);
    canvas.paint(materials.interior, rect.inset(1), rows & storeys.slabs);
    canvas.paint(materials.interior, rect.inset(ROOM_BLOCKS), rows);
    if heights.start == 0 {
        let door = Rect::new(rect.low.x + 5..rect.low.x + 7, rect.low.y..rect.low.y + 1);
        canvas.cuboid(materials.door, door, 0..3);
    }
    rect.edges(1).into_iter().for_each(|wall| canvas.paint(style.wall, wall, walled));
    if style.pier_blocks > 0 {
        piers(canvas, style.wall, style, *rect, style.pier_blocks / 2, rows);
    }
    rect.edges(1).into_iter().for_each(|wall| canvas.paint(style.glass, wall, rows));
}

fn solid(
    canvas: &mut Canvas<'_>,
    materials: &Materials,
    style: &Style,
    storeys: &Storeys,
    tier: &Tier,
) {
    let (Tier { rect, heights }, width) = (tier, canvas.key.cell_blocks());
    let rows = canvas.rows(heights.clone());
    let top_row = canvas.rows(heights.end - width..heights.end) & rows;
    canvas.paint(materials.flat_roof, rect.inset(width), top_row);
    if width >= 8 {
        canvas.paint(style.flat_roofed, *rect, top_row);
    }
    if style.has_belts {
        canvas.paint(style.wall, *rect, rows & storeys.belts);
    }
    // The share of a cell's height that is window. Only level 1 has two kinds of row.
    let bands = match (width, style.has_sills) {
        (2, false) => [(rows & storeys.slabs, 0.5), (rows & !storeys.slabs, 1.0)],
        _ => [(rows, style.window_height()), (0, 0.0)],
    };
    for (rows, height) in bands.into_iter().filter(|(rows, _)| *rows != 0) {
        let reach = width.max(style.pier_blocks / 2);
        if style.pier_blocks > 0 && style.bay_blocks > 2 * reach {
            let beside_pier = 1.0 - (style.pier_blocks / 2) as f32 / reach as f32;
            piers(canvas, style.mix(height * beside_pier), style, *rect, reach, rows);
            canvas.paint(style.mix(height), *rect, rows);
        } else {
            canvas.paint(style.mix(height * style.window_width()), *rect, rows);
        }
    }
}
