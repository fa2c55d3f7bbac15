//! Turns the islands that meet a node into its cells.

use std::ops::Range;

use farfield_simd::{one_at_a_time, vectorised};
use glam::{I64Vec2, I64Vec3, Vec3Swizzles};

use super::island::Island;
use super::materials::Materials;
use super::patch::{CANOPY_LEVEL, Cover, Patch};
use crate::canvas::{ALL_ROWS, Canvas, Columns, SIDE};
use crate::fractal::Grid;
use crate::grove::{Crown, REACH_BLOCKS, Tree};
use crate::hash::hash;
use crate::strata::rows_by_tone;

/// A wood has a tree in each square of this width.
const PLOT_BLOCKS: i64 = 11;
/// The thickness of the soil under the turf.
const SOIL_BLOCKS: i16 = 3;
const COVERS: [Cover; 5] = [Cover::Meadow, Cover::Pasture, Cover::Wood, Cover::Rock, Cover::Snow];

/// Paints all the land before any tree, so that no leaves lie inside another island.
pub(super) fn paint(canvas: &mut Canvas<'_>, materials: &Materials, islands: &[Island]) {
    let (key, mut wooded) = (canvas.key, Vec::new());
    let mut scratch = [[[0; SIDE]; SIDE]; 2];
    for island in islands {
        match Patch::of(island, key) {
            None => islet(canvas, materials, island),
            Some(patch) if patch.reaches(key) => {
                land(canvas, materials, island, &patch, &mut scratch);
                wooded.extend((key.level < CANOPY_LEVEL).then_some((island, patch)));
            }
            Some(_) => {}
        }
    }
    wooded.iter().for_each(|(island, patch)| trees(canvas, materials, island, patch));
}

/// Paints an island that is only a few cells wide, without noise and in its mean colour. It is at
/// least one cell thick wherever it lies over the centre of a column, so such islands together keep
/// the share of the view that they cover, however small they are.
fn islet(canvas: &mut Canvas<'_>, materials: &Materials, island: &Island) {
    let (level, bounds, width) = (canvas.key.level, island.bounds(), canvas.key.cell_blocks());
    let [low, high] = [bounds.min.0.xz(), bounds.max.0.xz() + width].map(|block| {
        ((block >> level) - canvas.first.xz()).clamp(I64Vec2::ZERO, I64Vec2::splat(SIDE as i64))
    });
    let climate = &materials.climates[island.climate];
    for (x, z) in (low.x..high.x).flat_map(|x| (low.y..high.y).map(move |z| (x, z))) {
        let sample = ((canvas.first.xz() + I64Vec2::new(x, z)) << level) + width / 2;
        let inland = island.inland((sample - island.centre.xz()).as_vec2().into(), 0.0);
        if inland > 0.0 {
            let [bottom, top] = [-island.depth(inland, 0.0), island.top(inland, 0.0, 0.0)]
                .map(|y| island.centre.y + y as i64);
            let [start, end] = [bottom, top].map(|y| (y + width / 2) >> level);
            let end = if start < end { end } else { ((bottom + top) >> (level + 1)) + 1 };
            for (material, cells) in [(climate.islet, end - 1..end), (climate.keel, start..end - 1)]
            {
                let rows = canvas.cell_rows(cells);
                if rows != 0 {
                    let brush = canvas.brush(material);
                    canvas.painter.paint(brush, x as usize, z as usize, rows);
                }
            }
        }
    }
}

/// The columns that a patch and a canvas share, as the canvas numbers them and as the patch does.
struct Overlap {
    canvas: [Range<usize>; 2],
    patch: [Range<usize>; 2],
    /// The height in cells of the canvas's lowest row.
    floor: i16,
}

impl Overlap {
    fn new(canvas: &Canvas<'_>, patch: &Patch) -> Self {
        let range = |axis: usize, origin: I64Vec2| {
            let (first, own) = (canvas.first.xz()[axis], patch.first[axis]);
            let (start, end) =
                (first.max(own), (first + SIDE as i64).min(own + patch.size[axis] as i64));
            (start - origin[axis]) as usize..(end.max(start) - origin[axis]) as usize
        };
        Self {
            canvas: [0, 1].map(|axis| range(axis, canvas.first.xz())),
            patch: [0, 1].map(|axis| range(axis, patch.first)),
            floor: canvas.first.y as i16,
        }
    }

    /// Sets each shared column from itself and from the patch's values there, and returns the union
    /// of the results.
    #[inline(always)]
    fn update(
        &self,
        columns: &mut Columns,
        [a, b]: [&Grid<i16>; 2],
        update: impl Fn(u64, i16, i16) -> u64,
    ) -> u64 {
        vectorised!({
            let mut any = 0;
            for (x, from) in self.canvas[0].clone().zip(self.patch[0].clone()) {
                one_at_a_time();
                let values =
                    a[from][self.patch[1].clone()].iter().zip(&b[from][self.patch[1].clone()]);
                for (column, (a, b)) in columns[x][self.canvas[1].clone()].iter_mut().zip(values) {
                    *column = update(*column, *a, *b);
                    any |= *column;
                }
            }
            any
        })
    }

    /// The bits of a column for the cells from `start` up to `end`.
    #[inline(always)]
    fn run(&self, start: i16, end: i16) -> u64 {
        let below = |y: i16| {
            !u64::MAX.wrapping_shl(y.wrapping_sub(self.floor).clamp(0, SIDE as i16) as u32)
        };
        below(end) & !below(start)
    }
}

fn land(
    canvas: &mut Canvas<'_>,
    materials: &Materials,
    island: &Island,
    patch: &Patch,
    scratch: &mut [Columns; 2],
) {
    let (overlap, level, climate) =
        (Overlap::new(canvas, patch), canvas.key.level, &materials.climates[island.climate]);
    let (xs, [rock, layer]) = (overlap.canvas[0].clone(), scratch);
    if xs.is_empty() || overlap.canvas[1].is_empty() {
        return;
    }
    [&mut *rock, &mut *layer].into_iter().for_each(|columns| columns[xs.clone()].fill([0; SIDE]));
    let [starts, ends] = &*patch.land;
    let mut rows = overlap.update(rock, [starts, ends], |_, start, end| overlap.run(start, end));

    // The top cell of each column, and at the finest levels the soil under it.
    let soil_cells = SOIL_BLOCKS >> level;
    let (mut has_top, mut present) = (false, 0_u32);
    for x in overlap.patch[0].clone().filter(|_| rows != 0) {
        let columns =
            ends[x][overlap.patch[1].clone()].iter().zip(&patch.cover[x][overlap.patch[1].clone()]);
        for (end, cover) in columns {
            let is_near = (end.wrapping_sub(overlap.floor) as u16) < SIDE as u16 + 4;
            (has_top, present) =
                (has_top | is_near, present | u32::from(is_near).wrapping_shl(*cover as u32));
        }
    }
    for cover in COVERS.into_iter().filter(|cover| present >> *cover as u32 & 1 == 1) {
        let material = match cover {
            Cover::Meadow => climate.meadow,
            Cover::Pasture => climate.pasture,
            Cover::Wood if level >= CANOPY_LEVEL => climate.canopy,
            Cover::Wood => climate.floor,
            Cover::Rock => materials.crag,
            Cover::Snow => materials.snow,
        };
        // Mountains are steep, so their cover must be thick to show on the sides.
        let cells = if cover as i16 >= Cover::Rock as i16 { 3 } else { 1 };
        let rows = overlap.update(layer, [ends, &patch.cover], |_, end, own| {
            if own == cover as i16 { overlap.run(end.wrapping_sub(cells).max(0), end) } else { 0 }
        });
        canvas.columns(material, xs.clone(), layer, rows);
    }
    if has_top && soil_cells > 0 {
        let rows = overlap.update(layer, [starts, ends], |_, start, end| {
            overlap.run(start.max(end.wrapping_sub(1 + soil_cells)), end)
        });
        canvas.columns(materials.soil, xs.clone(), layer, rows);
    }
    if let Some([floors, ceilings]) = patch.cavern.as_deref().filter(|_| rows != 0) {
        rows = overlap.update(rock, [floors, ceilings], |rock, floor, ceiling| {
            rock & !overlap.run(floor, ceiling)
        });
        if level < CANOPY_LEVEL {
            layer[xs.clone()].copy_from_slice(&rock[xs.clone()]);
            let moss = overlap.update(layer, [floors, ceilings], |rock, floor, ceiling| {
                if floor < ceiling { rock & overlap.run(floor.wrapping_sub(1), floor) } else { 0 }
            });
            canvas.columns(climate.floor, xs.clone(), layer, moss);
        }
    }
    if let Some([unders, tops]) = patch.arch.as_deref() {
        rows =
            overlap.update(rock, [unders, tops], |rock, under, top| rock | overlap.run(under, top));
    }
    if rows != 0 {
        let thickest_bed_level = ((island.radius as u32).ilog2() as u8).saturating_sub(3).max(1);
        for (material, tone) in
            climate.rocks.into_iter().zip(rows_by_tone(canvas, island.seed, thickest_bed_level))
        {
            canvas.columns(material, xs.clone(), rock, tone & rows & ALL_ROWS);
        }
    }
}

/// Paints the trees that reach the canvas, in the same order for neighbouring nodes.
fn trees(canvas: &mut Canvas<'_>, materials: &Materials, island: &Island, patch: &Patch) {
    let (level, climate, bounds) =
        (canvas.key.level, &materials.climates[island.climate], island.bounds());
    let around = canvas.ground().inset(-REACH_BLOCKS);
    let [first, last] = [around.low.max(bounds.min.0.xz()), around.high.min(bounds.max.0.xz())]
        .map(|block| block.div_euclid(I64Vec2::splat(PLOT_BLOCKS)));
    let top_row = canvas.first.y + SIDE as i64;
    for plot in (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |z| I64Vec2::new(x, z)))
    {
        let random = hash(island.seed, plot.to_array()).to_le_bytes();
        let root = plot * PLOT_BLOCKS
            + I64Vec2::new(random[0].into(), random[1].into()) * (PLOT_BLOCKS - 2) / 256;
        // Roots avoid the places from which leaves would reach a node whose patch lacks the root.
        let root = root.map(|c| c + i64::from(c & 31 == 4) - i64::from(c & 31 == 27));
        let [x, z] = ((root >> level) - patch.first).to_array().map(|c| c as usize);
        if x >= patch.size[0] || z >= patch.size[1] {
            continue;
        }
        let (foot, cover) = (i64::from(patch.land[1][x][z]), patch.cover[x][z]);
        let stands =
            cover == Cover::Wood as i16 || (cover == Cover::Meadow as i16 && random[2] < 8);
        if stands && foot > 0 && foot < top_row {
            let is_conifer = random[3] < climate.conifers;
            let tree = Tree {
                foot: I64Vec3::new(root.x, foot << level, root.y),
                trunk_blocks: 3 + i64::from(random[4] % 4),
                crown: if is_conifer {
                    Crown::CONE
                } else {
                    [Crown::BROAD, Crown::ROUND][usize::from(random[5] % 2)]
                },
                leaves: if is_conifer {
                    materials.needles
                } else {
                    climate.leaves[usize::from(random[6] < 90)]
                },
            };
            tree.paint(canvas, materials.log);
        }
    }
}
