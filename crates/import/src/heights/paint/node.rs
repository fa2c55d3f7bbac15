//! Painting a landscape's node, column by column at any level.

use farfield_profile::zone;
use farfield_storage::{
    AppearanceMap, ColumnPainter, Cover, Downsample, EDGE, MaterialId, Node, NodeKey, Surface,
    Texel,
};
use glam::DVec2;

use super::cover::{self, ROCK, Site, WATER};
use super::sampling::{SIDE, Sample, centre_blocks, highest_within, sample};
use super::{Landscape, noise};
use crate::heights::grid::STEPS_PER_METRE;
use crate::heights::place::{Setting, Shape};
use crate::heights::store::{Pyramid, UNIT_SLOPE};

/// Cells of surface material below the lowest that a slope exposes.
pub(super) const SOIL_CELLS: i64 = 2;
/// The mip whose texels a place is compared with, to tell how far it stands out.
const SURROUNDINGS_MIP: usize = 4;
/// Ordered dither, with which texels keep a mean colour that lies between two mixtures.
const BAYER: [[f32; 2]; 2] = [[0.125, 0.625], [0.875, 0.375]];

/// A column of cells at some level.
#[derive(Clone, Copy)]
struct Column {
    sample: Sample,
    /// The top of the ground, in cells.
    top: i64,
    /// The height in blocks of the water on it, and whether that is a lake.
    water: Option<(i64, bool)>,
}

/// The top of the cell that holds a surface of water at this height in blocks.
fn surface_cells(water_blocks: i64, level: u8) -> i64 {
    ((water_blocks - 1) >> level) + 1
}

impl Landscape {
    /// The bottom of the ground, in the cells of a level.
    fn floor(&self, level: u8) -> i64 {
        let floor = self.bounds.min.0.y >> level;
        // Water needs a bed, which may lie under the floor but not in a node under it.
        let node_floor = floor.div_euclid(EDGE as i64) * EDGE as i64;
        let bed = |water| floor.min(surface_cells(water, level) - 2).max(node_floor);
        let lake = self.pyramid.lakes.first().map(|steps| self.shape.blocks((*steps).into()));
        lake.into_iter().chain(self.shape.sea_blocks).min().map_or(floor, bed)
    }

    /// The cells of a heightmap's column: every block below the height, or the nearest number of
    /// coarse cells, and at least one wherever there is ground.
    fn heightmap_cells(&self, steps: f64, level: u8) -> i64 {
        let whole = (steps * self.shape.height_scale / STEPS_PER_METRE) as i64;
        match self.shape.blocks(steps) {
            blocks if level == 0 || blocks <= 0 => blocks,
            _ => ((whole + (1 << (level - 1))) >> level).max(1),
        }
    }

    /// Land stays land and water stays water, however coarse the cells.
    #[inline]
    fn column(&self, sample: Sample, level: u8, mip: usize, floor: i64) -> Column {
        if self.shape.is_heightmap {
            return Column { sample, top: self.heightmap_cells(sample.steps, level), water: None };
        }
        let blocks = self.shape.blocks(sample.steps);
        let nearest = (blocks + ((1 << level) >> 1)) >> level;
        let lake =
            sample.lake.map(|(steps, is_nearest)| (self.shape.blocks(steps.into()), is_nearest));
        let (top, water) = match (lake, self.shape.sea_blocks) {
            // A lake takes the place of the top of the ground, wherever that is at its height.
            (Some((lake, is_nearest)), _) if blocks == lake || (is_nearest && mip > 0) => {
                (surface_cells(lake, level) - 1, Some((lake, true)))
            }
            (Some((lake, _)), _) if blocks > lake => {
                (nearest.max(surface_cells(lake, level)), None)
            }
            (_, Some(sea)) if blocks > sea => (nearest.max(surface_cells(sea, level)), None),
            (_, Some(sea)) if !sample.is_inland => {
                (nearest.min(surface_cells(sea, level) - 1), Some((sea, false)))
            }
            _ => (nearest, None),
        };
        Column { sample, top: top.max(floor + 1), water }
    }

    /// What gives the land's material from its column and its sample: that of its cells, and that of
    /// its texel, which has finer noise.
    fn land_cover(
        &self,
        key: NodeKey,
        has_texels: bool,
    ) -> impl Fn([usize; 2], Sample) -> [MaterialId; 2] {
        let (shape, map_blocks) = (&self.shape, self.shape.map_blocks());
        let drape =
            self.drape.as_ref().map(|it| (it, it.mip_for(key.cell_blocks() as f64 / map_blocks)));
        let metre_blocks = shape.cell_blocks.y / shape.cell_metres.y;
        let woods_blocks = (4000.0 * metre_blocks).max(4.0 * shape.cell_blocks.y);
        let noises = |fade| {
            [(woods_blocks, 0..4), (70.0 * metre_blocks, 8..11)]
                .map(|(longest_blocks, octaves)| noise::ripples(key, longest_blocks, octaves, fade))
        };
        let (in_cells, in_texels) =
            (noises(noise::IN_CELLS), has_texels.then(|| noises(noise::IN_TEXELS)));
        // The ground around, for telling ridges from valleys.
        let wide_mip = self.mip(key).max(SURROUNDINGS_MIP).min(self.pyramid.mips.len() - 1);
        let ([xs, zs], wide) = self.taps(key, wide_mip, Pyramid::surroundings);
        let step_metres = shape.unit_metres / STEPS_PER_METRE;
        move |[x, z], Sample { steps, slope, .. }| {
            let place = DVec2::new(centre_blocks(key, 0, x), centre_blocks(key, 1, z)) / map_blocks;
            if let Some(colour) = drape.and_then(|(drape, mip)| drape.colour(mip, place)) {
                return [cover::draped(colour); 2];
            }
            let around = sample(&wide, xs[x], zs[z]).map_or(steps, |around| around.steps);
            let latitude = shape.latitude(place);
            let material = |[patches, crowns]: &[[[f32; EDGE]; EDGE]; 2], dither| {
                let site = Site {
                    metres: (steps * step_metres - shape.zero_metres) as f32,
                    slope: slope as f32 / UNIT_SLOPE,
                    prominence: ((steps - around) * step_metres / shape.cell_metres.y) as f32,
                    patches: patches[x - 1][z - 1],
                    crowns: crowns[x - 1][z - 1],
                    dither,
                };
                match shape.setting {
                    Setting::OtherBody => cover::barren(site),
                    _ => cover::surface(site, latitude),
                }
            };
            let own = material(&in_cells, 0.5);
            [own, in_texels.as_ref().map_or(own, |noises| material(noises, BAYER[x % 2][z % 2]))]
        }
    }

    /// The stand-in for the surface of a sea that is this deep.
    fn surface(&self, depth_blocks: i64) -> MaterialId {
        let borders = Surface::DEPTHS.array_windows().map(|[a, b]| i64::from(a + b));
        let deeper = borders.filter(|twice| 2 * depth_blocks > *twice).count() as u16;
        self.first_surface.map_or(WATER, |first| MaterialId(first.0 + deeper))
    }

    /// The texel of a column of land, from the four columns beside it: west, east, north and south.
    #[inline]
    fn texel(&self, key: NodeKey, own: Sample, beside: [Sample; 4], cover: MaterialId) -> Texel {
        let Shape { height_scale, cell_blocks, cell_metres, unit_metres, .. } = self.shape;
        let per_step = height_scale / STEPS_PER_METRE / (2 * key.cell_blocks()) as f64;
        let [west, east, north, south] = beside.map(|sample| sample.steps);
        let slope = [east - west, south - north].map(|steps| (steps * per_step) as f32);
        // The stored slope is the mean of the map's own cells', so it has the relief that a mip has lost.
        let exaggeration = height_scale / unit_metres * cell_metres.y / cell_blocks.y;
        let steepness = (own.slope * exaggeration) as f32 / UNIT_SLOPE;
        let lost = (steepness * steepness - slope[0] * slope[0] - slope[1] * slope[1]).max(0.0);
        let is_filtered = key.cell_blocks() as f64 > cell_blocks.y / 2.0;
        let roughness = if is_filtered { (0.8 * lost).sqrt() } else { 0.0 };
        Texel::new(slope, roughness, Cover::of(cover))
    }

    /// Paints a node, and gives its land's texels to `map`.
    pub(super) fn paint(&self, key: NodeKey, mut map: Option<&mut AppearanceMap>) -> Node {
        let _zone = zone!("landscape node");
        let (mip, floor) = (self.mip(key), self.floor(key.level));
        let first = key.index.as_i64vec3() * EDGE as i64;
        let ([xs, zs], window) = self.taps(key, mip, Pyramid::window);
        let cell_texels = key.cell_blocks() as f64 / self.shape.cell_blocks.x / f64::from(1 << mip);
        let cell_steps = key.cell_blocks() as f64 / self.shape.height_scale * STEPS_PER_METRE;
        let may_miss_walls = self.shape.is_heightmap
            && key.level > 0
            && cell_texels > 1.0
            && self.rule != Downsample::Majority;
        let column = |x, z| {
            let mut sample = sample(&window, x, z)?;
            let wall = may_miss_walls.then(|| highest_within(&window, x, z, cell_texels / 2.0));
            sample.steps =
                wall.filter(|wall| wall - sample.steps > cell_steps).unwrap_or(sample.steps);
            Some(self.column(sample, key.level, mip, floor))
        };
        let columns = xs.map(|x| zs.map(|z| column(x, z)));
        // The columns that overlap the map. The others have its edge's height, but stay air.
        let on_map = |axis: usize| {
            let column = |cell: i64| (cell - first[axis] + 1).clamp(0, SIDE as i64) as usize;
            column(0)..column(((self.bounds.max.0[axis] - 1) >> key.level) + 1)
        };
        let run = |from: i64, to: i64| ColumnPainter::run(from.max(floor) - first.y..to - first.y);
        let inner = [0, 2].map(on_map).map(|all| all.start + 1..all.end.saturating_sub(1));
        let is_inside = |column: usize, axis: usize| inner[axis / 2].contains(&column);
        let mut land_cover = None;

        let mut painter = ColumnPainter::new(&self.materials, key.level);
        let mut last = (ROCK, painter.brush(ROCK));
        let rock = last.1;
        let mut paint = |material: MaterialId, x, z, bits| {
            if material != ROCK && material != last.0 && bits != 0 {
                last = (material, painter.brush(material));
            }
            painter.paint(if material == ROCK { rock } else { last.1 }, x, z, bits);
        };
        let all = on_map(0).flat_map(|x| on_map(2).map(move |z| (x, z)));
        let all = all.filter_map(|(x, z)| Some((x, z, columns[x][z].as_ref()?)));
        for (x, z, &Column { sample, top, water }) in all.clone() {
            if (1..=EDGE).contains(&x) && (1..=EDGE).contains(&z) {
                let beside = [
                    &columns[x - 1][z],
                    &columns[x + 1][z],
                    &columns[x][z - 1],
                    &columns[x][z + 1],
                ];
                let lowest = beside.into_iter().flatten().fold(top - 1, |low, it| low.min(it.top));
                let soil = run(lowest - SOIL_CELLS, top);
                if let Some((level, is_lake)) = water {
                    let depth =
                        level as f64 / self.shape.height_scale - sample.steps / STEPS_PER_METRE;
                    // A survey of the land gives all the sea one height: zero, or the lowest there is.
                    let is_open = is_lake
                        || sample.steps <= self.pyramid.range[0].into()
                        || depth.abs() < 0.01;
                    let depth = if is_open { f64::MAX } else { depth * self.shape.unit_metres };
                    paint(cover::bed(depth as f32), x, z, soil);
                } else if soil != 0 {
                    let cover =
                        land_cover.get_or_insert_with(|| self.land_cover(key, map.is_some()));
                    let [of_cells, of_texel] = cover([x, z], sample);
                    paint(of_cells, x, z, soil);
                    // The map's walls and the edges of its holes are lit by their faces.
                    if let (Some(map), [Some(west), Some(east), Some(north), Some(south)]) =
                        (&mut map, beside)
                        && is_inside(x, 0)
                        && is_inside(z, 2)
                        && top > first.y
                        && lowest < first.y + EDGE as i64
                    {
                        let beside = [west.sample, east.sample, north.sample, south.sample];
                        map.0[z - 1][x - 1] = self.texel(key, sample, beside, of_texel);
                    }
                }
            }
            paint(ROCK, x, z, run(floor, top));
        }
        let wet = all.filter_map(|(x, z, column)| Some((x, z, column, column.water?)));
        for (x, z, column, (level, is_lake)) in wet.clone().filter(|_| key.level > 0) {
            let stand_in = match is_lake {
                true => self.lake_surfaces.get(&level).copied().unwrap_or(WATER),
                false => self.surface(level - self.shape.blocks(column.sample.steps)),
            };
            let surface = surface_cells(level, key.level);
            paint(stand_in, x, z, run(surface - 1, surface));
        }
        for (x, z, column, (level, _)) in wet {
            paint(WATER, x, z, run(column.top, surface_cells(level, key.level)));
        }
        painter.finish()
    }
}
