//! A heightmap's nodes, painted column by column at any level.

use std::array::from_fn;

use farfield_profile::zone;
use farfield_storage::{
    BlockBox, BlockPos, ColumnPainter, Downsample, EDGE, Fill, MaterialTable, Node, NodeKey,
    VoxelSource,
};
use glam::I64Vec3;

use super::cover::{self, ROCK};
use super::pyramid::{Grid, Pyramid, Tap};
use crate::noise;

const SIDE: usize = ColumnPainter::SIDE;
/// Cells of surface material below the lowest that a slope exposes.
const SOIL_CELLS: i64 = 2;

pub(crate) struct Heightmap {
    pyramid: Pyramid,
    materials: MaterialTable,
    pixel_blocks: f64,
    height_scale: f64,
    size_blocks: I64Vec3,
    rule: Downsample,
}

impl Heightmap {
    pub(super) fn new(
        values: Grid<u16>,
        pixel_blocks: f64,
        height_scale: f64,
        rule: Downsample,
    ) -> Self {
        let [width, depth] = values.size.map(|side| (side as f64 * pixel_blocks).round() as i64);
        let pyramid = Pyramid::new(values, (height_scale / pixel_blocks) as f32, rule);
        let height = column_cells(pyramid.range()[1] * height_scale, 0);
        let size_blocks = I64Vec3::new(width.max(1), height, depth.max(1));
        Self {
            pyramid,
            materials: cover::materials(),
            pixel_blocks,
            height_scale,
            size_blocks,
            rule,
        }
    }

    pub(super) fn size_blocks(&self) -> I64Vec3 {
        self.size_blocks
    }

    fn mip(&self, key: NodeKey) -> usize {
        self.pyramid.mip_for(key.cell_blocks() as f64 / self.pixel_blocks)
    }

    /// The tap at the centre of one of the painter's columns, along x (0) or z (1).
    fn tap(&self, key: NodeKey, mip: usize, axis: usize, column: usize) -> Tap {
        let cell = first_cell(key)[2 * axis] + column as i64 - 1;
        let centre_blocks = (cell as f64 + 0.5) * key.cell_blocks() as f64;
        self.pyramid.tap(mip, axis, centre_blocks / self.pixel_blocks)
    }

    /// The node's [`Fill`], and a bound on its lowest column, in cells above its floor.
    fn classify(&self, key: NodeKey) -> (Fill, i64) {
        let blocks = key.blocks();
        let (min, max) = (blocks.min.0, blocks.max.0);
        if min.min_element() < 0 || min.cmpge(self.size_blocks).any() {
            return (Fill::Air, 0);
        }
        let mip = self.mip(key);
        let [x, z] = [0, 1].map(|axis| [0, SIDE - 1].map(|end| self.tap(key, mip, axis, end)));
        let [low, high] = self.pyramid.range_between(mip, x, z).map(|v| v * self.height_scale);
        let lowest = column_cells(low, key.level) - first_cell(key).y;
        // The map's underside and its four walls have faces too.
        let inland =
            min.min_element() > 0 && max.x < self.size_blocks.x && max.z < self.size_blocks.z;
        // No level has a cell whose floor is at or above the height in blocks.
        let fill = if min.y >= column_cells(high, 0) {
            Fill::Air
        } else if inland && lowest > EDGE as i64 {
            Fill::Solid
        } else {
            Fill::Mixed
        };
        (fill, lowest)
    }

    fn paint(&self, key: NodeKey) -> Node {
        let _zone = zone!("heightmap node");
        let (mip, first) = (self.mip(key), first_cell(key));
        let [xs, zs] = [0, 1].map(|axis| from_fn::<_, SIDE, _>(|n| self.tap(key, mip, axis, n)));
        let cell_blocks = key.cell_blocks() as f64;
        let cell_texels = cell_blocks / self.pixel_blocks / f64::from(1 << mip);
        let may_miss_walls =
            key.level > 0 && cell_texels > 1.0 && self.rule != Downsample::Majority;
        let value = |x, z| {
            let value = self.pyramid.value(mip, x, z);
            let wall =
                may_miss_walls.then(|| self.pyramid.highest_within(mip, x, z, cell_texels / 2.0));
            wall.filter(|wall| (wall - value) * self.height_scale > cell_blocks).unwrap_or(value)
        };
        let values = xs.map(|x| zs.map(|z| value(x, z)));
        let top = |value| column_cells(value * self.height_scale, key.level) - first.y;
        let tops = values.map(|row| row.map(top));
        // The columns that overlap the map. The others have its edge's height, but stay air.
        let on_map = |axis: usize| {
            let column = |cell: i64| (cell - first[axis] + 1).clamp(0, SIDE as i64) as usize;
            column(0)..column(((self.size_blocks[axis] - 1) >> key.level) + 1)
        };
        let [lowest_value, highest_value] = self.pyramid.range();
        let per_value = (highest_value - lowest_value).max(1.0).recip();
        let ripple_blocks = (self.size_blocks.x.max(self.size_blocks.z) as f64 / 40.0).max(24.0);
        let mut ripples = None;

        let mut painter = ColumnPainter::new(&self.materials, key.level);
        let rock = painter.brush(ROCK);
        for x in on_map(0) {
            for z in on_map(2) {
                let top = tops[x][z];
                let ground = ColumnPainter::run(-first.y..top);
                if top > 0 && (1..=EDGE).contains(&x) && (1..=EDGE).contains(&z) {
                    let beside = [tops[x - 1][z], tops[x + 1][z], tops[x][z - 1], tops[x][z + 1]];
                    let soil = beside.into_iter().fold(top - 1, i64::min) - SOIL_CELLS;
                    if soil < EDGE as i64 {
                        let ripples =
                            ripples.get_or_insert_with(|| noise::ripples(key, ripple_blocks, 0..6));
                        let surface = painter.brush(cover::surface(
                            ((values[x][z] - lowest_value) * per_value) as f32,
                            self.pyramid.steepness(mip, xs[x], zs[z]),
                            ripples[x - 1][z - 1],
                        ));
                        painter.paint(surface, x, z, ground & ColumnPainter::run(soil..top));
                    }
                }
                painter.paint(rock, x, z, ground);
            }
        }
        painter.finish()
    }
}

/// The node's lowest cell, counted among the cells of its level.
fn first_cell(key: NodeKey) -> I64Vec3 {
    key.index.as_i64vec3() * EDGE as i64
}

/// The cells in a column: every block below the height, or the nearest number of coarse cells,
/// and at least one wherever there is ground.
#[inline]
fn column_cells(height_blocks: f64, level: u8) -> i64 {
    /// Keeps a product such as 30 × 0.1 from counting as more than 3.
    const ROUNDING_BLOCKS: f64 = 1e-6;
    if height_blocks <= ROUNDING_BLOCKS {
        0
    } else if level == 0 {
        (height_blocks - ROUNDING_BLOCKS) as i64 + 1
    } else {
        ((height_blocks as i64 + (1 << (level - 1))) >> level).max(1)
    }
}

impl VoxelSource for Heightmap {
    fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        Some(BlockBox::new(BlockPos::default(), BlockPos(self.size_blocks)))
    }

    fn fill(&self, key: NodeKey) -> Fill {
        self.classify(key).0
    }

    fn node(&self, key: NodeKey) -> Node {
        match self.classify(key) {
            (Fill::Air, _) => Node::AIR,
            (Fill::Solid, lowest) if lowest > EDGE as i64 + SOIL_CELLS => {
                Node::uniform(ROCK, &self.materials, key.level)
            }
            _ => self.paint(key),
        }
    }

    fn deviation_blocks(&self, key: NodeKey) -> f64 {
        let (mip, cell, blocks) = (self.mip(key), key.cell_blocks() as f64, key.blocks());
        let [x, z] = [0, 1].map(|axis| [0, SIDE - 1].map(|end| self.tap(key, mip, axis, end)));
        let [low, high] = self.pyramid.range_between(mip, x, z).map(|v| v * self.height_scale);
        let [least, most] = [low, high].map(|y| column_cells(y, key.level) as f64 * cell);
        // The map's walls and the edges of its holes are rounded to whole cells.
        let has_walls = blocks.max.0.with_y(0).cmpgt(self.size_blocks).any() || low <= 0.0;
        if has_walls { cell } else { (high.ceil() - least).max(most - low).min(cell) }
    }

    fn downsample(&self) -> Downsample {
        self.rule
    }

    fn resident_bytes(&self) -> usize {
        size_of::<Self>() + self.pyramid.bytes() + table_bytes(&self.materials)
    }
}

pub(crate) fn table_bytes(materials: &MaterialTable) -> usize {
    // The table holds each name twice: in its material, and as a key.
    let bytes = materials.iter().map(|(_, material)| {
        size_of_val(material) + size_of::<(String, usize)>() + 2 * material.name.len()
    });
    bytes.sum()
}
