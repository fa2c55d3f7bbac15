//! A landscape as a voxel source: its bounds, and what is known of a node without painting it.

use farfield_storage::{
    AppearanceMap, BlockBox, BlockPos, Downsample, Fill, Material, MaterialId, MaterialTable, Node,
    NodeKey, SourceError, Surface, VoxelSource,
};
use glam::{DVec3, I64Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::cover::{self, ROCK, WATER};
use super::node::SOIL_CELLS;
use super::{Drape, Landscape, viewpoint};
use crate::WorldOptions;
use crate::heights::place::Shape;
use crate::heights::store::Pyramid;

/// How far the ground goes on below the lowest point.
const BASE_BLOCKS: i64 = 16;
/// Lakes at more heights than this are drawn at the tops of their coarse cells.
const MOST_LAKE_SURFACES: usize = 20_000;

impl Landscape {
    pub(in crate::heights) fn new(
        pyramid: Pyramid,
        mut shape: Shape,
        drape: Option<Drape>,
        options: &WorldOptions,
    ) -> Self {
        let [lowest, highest] = pyramid.range.map(|steps| shape.blocks(steps.into()));
        shape.sea_blocks = shape.sea_blocks.filter(|sea| *sea >= lowest);
        let bed = shape.sea_blocks.map_or(lowest, |sea| lowest.min(sea - 1));
        let floor = match () {
            () if shape.is_heightmap => 0,
            () if shape.is_grey => 0.min(bed - 1),
            () => bed - BASE_BLOCKS,
        };
        let top = highest.max(shape.sea_blocks.unwrap_or(highest));
        let mut materials = cover::materials(drape.as_ref().map_or(&[], |drape| &drape.palette));
        let next = MaterialId(materials.iter().len() as u16 + 1);
        let surface = shape.sea_blocks.filter(|_| !options.solid).map(|sea| (WATER, sea as i32));
        materials.add_surfaces(surface);
        let mut lake_surfaces = FxHashMap::from_iter(surface.map(|(_, sea)| (sea.into(), next)));
        let water = materials.get(WATER).expect("the cover has water").clone();
        for y in pyramid.lakes.iter().map(|steps| shape.blocks((*steps).into())) {
            if !options.solid && lake_surfaces.len() < MOST_LAKE_SURFACES {
                let surface = Some(Surface { liquid: WATER, y: y as i32, depth_blocks: 1 });
                let mut stand_in = water.clone();
                (stand_in.name, stand_in.surface) = (format!("lake at {y}"), surface);
                lake_surfaces
                    .entry(y)
                    .or_insert_with(|| materials.add(stand_in).expect("ids are spare"));
            }
        }
        Self {
            materials: if options.solid { materials.all_opaque() } else { materials },
            first_surface: surface.map(|_| next),
            lake_surfaces,
            bounds: BlockBox::new(
                BlockPos(I64Vec3::Y * floor),
                BlockPos(shape.footprint_blocks().with_y(top)),
            ),
            rule: options.downsample,
            viewpoint: (!shape.is_grey).then(|| viewpoint::find(&pyramid, &shape)).flatten(),
            pyramid,
            shape,
            drape,
        }
    }

    /// Its size, or its reach from zero where that is more than a world may have.
    pub(in crate::heights) fn size_blocks(&self) -> I64Vec3 {
        let (min, max) = (self.bounds.min.0, self.bounds.max.0);
        let reach = min.y.saturating_abs().max(max.y);
        if reach > BlockPos::LIMIT { max.with_y(reach) } else { max - min }
    }

    /// Whether the node and the cells around it lie within the map's walls and above its underside.
    fn is_inland(&self, key: NodeKey) -> bool {
        let (min, max) = (key.blocks().min.0, key.blocks().max.0);
        min.cmpgt(self.bounds.min.0).all() && max.xz().cmplt(self.bounds.max.0.xz()).all()
    }

    /// A node is called solid only if it has this many cells of ground over it.
    fn classify(&self, key: NodeKey, cover_cells: i64) -> Fill {
        let (blocks, cell) = (key.blocks(), key.cell_blocks());
        if blocks.intersection(self.bounds).is_empty() {
            return Fill::Air;
        }
        let (bottom, top) = (blocks.min.0.y, blocks.max.0.y);
        let sea = self.shape.sea_blocks.unwrap_or(i64::MIN);
        match self.range(key) {
            [_, high] if high.is_none_or(|high| bottom >= high.max(sea)) => Fill::Air,
            _ if !self.is_inland(key) => Fill::Mixed,
            [Some(low), _] if top + cover_cells * cell < low => Fill::Solid,
            [Some(_), Some(high)] if high <= bottom && top < sea => match self.first_surface {
                Some(_) if top + cell < sea => Fill::Submerged,
                _ => Fill::Mixed,
            },
            _ => Fill::Mixed,
        }
    }
}

impl VoxelSource for Landscape {
    fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        Some(self.bounds)
    }

    fn fill(&self, key: NodeKey) -> Fill {
        self.classify(key, 2)
    }

    fn node(&self, key: NodeKey) -> Node {
        match self.classify(key, 2 + SOIL_CELLS) {
            Fill::Air => Node::AIR,
            Fill::Solid => Node::uniform(ROCK, &self.materials, key.level),
            _ => self.paint(key, None),
        }
    }

    fn mapped_node(&self, key: NodeKey) -> (Node, Option<AppearanceMap>) {
        if self.fill(key) != Fill::Mixed {
            return (self.node(key), None);
        }
        let mut map = AppearanceMap::default();
        (self.paint(key, Some(&mut map)), Some(map))
    }

    fn deviation_blocks(&self, key: NodeKey) -> f64 {
        let (blocks, map) = (key.blocks(), self.bounds);
        let has_walls = blocks.max.0.xz().cmpgt(map.max.0.xz()).any();
        let cell = key.cell_blocks();
        if self.shape.is_heightmap
            && !has_walls
            && let [Some(low @ 2..), Some(high)] = self.range(key)
        {
            // The map's walls and the edges of its holes are rounded to whole cells, and so are heights.
            let [least, most] = [low - 1, high].map(|y| ((y + cell / 2) / cell).max(1) * cell);
            return (high - least).max(most - low + 1).min(cell) as f64;
        }
        let deepest_seen = i64::from(Surface::DEPTHS[Surface::DEPTHS.len() - 1]);
        // The sea is drawn at its true height, and an even or a deep bed looks the same at any level.
        let is_open_sea = |sea: i64| match self.range(key) {
            [Some(low), Some(high)] => high <= sea && (low == high || high < sea - deepest_seen),
            _ => false,
        };
        let sea = self.shape.sea_blocks.filter(|_| self.first_surface.is_some() && !has_walls);
        if sea.is_some_and(is_open_sea) { 0.0 } else { cell as f64 }
    }

    fn downsample(&self) -> Downsample {
        self.rule
    }

    fn check(&self) -> Result<(), SourceError> {
        self.pyramid.mips[0].file.check()
    }

    fn viewpoint(&self) -> Option<[DVec3; 2]> {
        self.viewpoint
    }

    fn resident_bytes(&self) -> usize {
        let drape_bytes = self.drape.as_ref().map_or(0, Drape::resident_bytes);
        // The table holds each name twice: in its material, and as a key.
        let material_bytes = |(_, one): (_, &Material)| {
            size_of_val(one) + size_of::<(String, usize)>() + 2 * one.name.len()
        };
        let table_bytes: usize = self.materials.iter().map(material_bytes).sum();
        size_of::<Self>() + self.pyramid.resident_bytes() + drape_bytes + table_bytes
    }
}
