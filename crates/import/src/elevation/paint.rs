//! Painting a landscape's node, column by column at any level.

use std::array::from_fn;

use farfield_profile::zone;
use farfield_storage::{ColumnPainter, EDGE, MaterialId, Node, NodeKey, Surface};
use glam::DVec2;

use super::STEPS_PER_METRE;
use super::cover::{self, Climate, ROCK, Site, WATER};
use super::pyramid::{Pyramid, UNIT_SLOPE};
use super::sampling::{SIDE, centre_blocks, sample};
use super::source::Landscape;
use crate::noise;

/// Cells of surface material below the lowest that a slope exposes.
pub(super) const SOIL_CELLS: i64 = 2;
/// The mip whose texels a place is compared with, to tell how far it stands out.
const SURROUNDINGS_MIP: usize = 4;

/// The heights that hold for a whole level, in its cells.
#[derive(Clone, Copy)]
struct Strata {
    level: u8,
    floor: i64,
    /// The sea level in blocks, and the top of the cell that holds the surface.
    sea: Option<(i64, i64)>,
}

impl Strata {
    /// The top of a column's ground in cells, and whether there is water on it. Land stays land
    /// and sea stays sea, however coarse the cells.
    #[inline]
    fn column(self, blocks: i64) -> (i64, bool) {
        let nearest = (blocks + ((1 << self.level) >> 1)) >> self.level;
        let (top, is_wet) = match self.sea {
            Some((sea, surface)) if blocks <= sea => (nearest.min(surface - 1), true),
            Some((_, surface)) => (nearest.max(surface), false),
            None => (nearest, false),
        };
        (top.max(self.floor + 1), is_wet)
    }
}

impl Landscape {
    fn strata(&self, level: u8) -> Strata {
        let sea = self.shape.sea_blocks.map(|sea| (sea, ((sea - 1) >> level) + 1));
        let floor = self.bounds.min.0.y >> level;
        // The sea needs a bed, which may lie under the floor but not in a node under it.
        let node_floor = floor.div_euclid(EDGE as i64) * EDGE as i64;
        Strata {
            level,
            sea,
            floor: sea.map_or(floor, |(_, top)| floor.min(top - 2).max(node_floor)),
        }
    }

    /// What gives the land's material from its column, height in steps and stored slope.
    fn land_cover(&self, key: NodeKey) -> impl Fn([usize; 2], f64, f64) -> MaterialId {
        let shape = &self.shape;
        let map_blocks = shape.cells.as_dvec2() * shape.cell_blocks;
        let drape =
            self.drape.as_ref().map(|it| (it, it.mip_for(key.cell_blocks() as f64 / map_blocks)));
        let metre_blocks = shape.cell_blocks.y / shape.cell_metres.y;
        let woods_blocks = (4000.0 * metre_blocks).max(4.0 * shape.cell_blocks.y);
        let patches = noise::ripples(key, woods_blocks, 0..4);
        let crowns = noise::ripples(key, 70.0 * metre_blocks, 8..11);
        // The ground around, for telling ridges from valleys.
        let wide_mip = self.mip(key).max(SURROUNDINGS_MIP).min(self.pyramid.mips.len() - 1);
        let ([xs, zs], wide) = self.taps(key, wide_mip, Pyramid::heights);
        let climates: [_; SIDE] = from_fn(|z| {
            let rows = centre_blocks(key, 1, z) / shape.cell_blocks.y;
            Climate::at(
                shape
                    .placement
                    .as_ref()
                    .and_then(|it| it.latitude(rows))
                    .unwrap_or(cover::USUAL_LATITUDE),
            )
        });
        // Grey has no zero of its own.
        let zero_metres = shape.sea_blocks.filter(|_| shape.is_grey).unwrap_or(0) as f64;
        move |[x, z], steps, slope| match drape {
            Some((drape, mip)) => {
                let place = DVec2::new(centre_blocks(key, 0, x), centre_blocks(key, 1, z));
                cover::draped(drape.colour(mip, place / map_blocks))
            }
            None => {
                let around = sample(&wide, xs[x], zs[z]).map_or(steps, |(steps, _)| steps);
                let step_metres = shape.unit_metres / STEPS_PER_METRE;
                climates[z].surface(Site {
                    metres: (steps * step_metres - zero_metres) as f32,
                    slope: slope as f32 / UNIT_SLOPE,
                    prominence: ((steps - around) * step_metres / shape.cell_metres.y) as f32,
                    patches: patches[x - 1][z - 1],
                    crowns: crowns[x - 1][z - 1],
                })
            }
        }
    }

    /// The stand-in for the surface of water that is this deep.
    fn surface(&self, depth_blocks: i64) -> MaterialId {
        let borders = Surface::DEPTHS.array_windows().map(|[a, b]| i64::from(a + b));
        let deeper = borders.filter(|twice| 2 * depth_blocks > *twice).count() as u16;
        self.first_surface.map_or(WATER, |first| MaterialId(first.0 + deeper))
    }

    pub(super) fn paint(&self, key: NodeKey) -> Node {
        let _zone = zone!("landscape node");
        let (mip, strata) = (self.mip(key), self.strata(key.level));
        let first = key.index.as_i64vec3() * EDGE as i64;
        let ([xs, zs], window) = self.taps(key, mip, Pyramid::window);
        let samples = xs.map(|x| zs.map(|z| sample(&window, x, z)));
        let column = |(steps, _)| strata.column(self.shape.blocks(steps));
        let columns = samples.map(|row| row.map(|sample| sample.map(column)));
        // The columns that overlap the map. The others have its edge's height, but stay air.
        let on_map = |axis: usize| {
            let column = |cell: i64| (cell - first[axis] + 1).clamp(0, SIDE as i64) as usize;
            column(0)..column(((self.bounds.max.0[axis] - 1) >> key.level) + 1)
        };
        let run =
            |from: i64, to: i64| ColumnPainter::run(from.max(strata.floor) - first.y..to - first.y);
        let (sea, surface) = strata.sea.unwrap_or_default();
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
        for (x, z) in on_map(0).flat_map(|x| on_map(2).map(move |z| (x, z))) {
            let (Some((steps, slope)), Some((top, is_wet))) = (samples[x][z], columns[x][z]) else {
                continue;
            };
            if (1..=EDGE).contains(&x) && (1..=EDGE).contains(&z) {
                let beside =
                    [columns[x - 1][z], columns[x + 1][z], columns[x][z - 1], columns[x][z + 1]];
                let lowest = beside.into_iter().flatten().fold(top - 1, |low, it| low.min(it.0));
                let soil = run(lowest - SOIL_CELLS, top);
                if is_wet {
                    let depth = sea as f64 / self.shape.height_scale - steps / STEPS_PER_METRE;
                    // A survey of the land gives all the sea one height: zero, or the lowest there is.
                    let is_open = steps <= self.pyramid.range[0].into() || depth.abs() < 0.01;
                    let depth = if is_open { f64::MAX } else { depth * self.shape.unit_metres };
                    paint(cover::bed(depth as f32), x, z, soil);
                } else if soil != 0 {
                    let cover = land_cover.get_or_insert_with(|| self.land_cover(key));
                    paint(cover([x, z], steps, slope), x, z, soil);
                }
            }
            paint(ROCK, x, z, run(strata.floor, top));
        }
        for (x, z) in on_map(0).flat_map(|x| on_map(2).map(move |z| (x, z))) {
            if let (Some((steps, _)), Some((_, true)), 1..) =
                (samples[x][z], columns[x][z], key.level)
            {
                paint(
                    self.surface(sea - self.shape.blocks(steps)),
                    x,
                    z,
                    run(surface - 1, surface),
                );
            }
        }
        for (x, z) in on_map(0).flat_map(|x| on_map(2).map(move |z| (x, z))) {
            if let Some((top, true)) = columns[x][z] {
                paint(WATER, x, z, run(top, surface));
            }
        }
        painter.finish()
    }
}
