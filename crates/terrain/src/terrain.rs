//! Endless generated land and sea, as a source of nodes.

use farfield_storage::{
    AppearanceMap, BlockBox, Class, Fill, MaterialTable, Node, NodeKey, VoxelSource,
};
use glam::DVec3;

use crate::appearance;
use crate::blocks::Block;
use crate::ground::Ground;
use crate::paint::paint;
use crate::relief::{HIGHEST, LOWEST};
use crate::underground::ORE_DEPTH_BLOCKS;
use crate::viewpoint::{scenic_seed, viewpoint};

pub(crate) struct Terrain {
    materials: MaterialTable,
    seed: u64,
}

impl Terrain {
    pub(crate) fn new(materials: MaterialTable, seed: u64) -> Self {
        Self { materials, seed: scenic_seed(seed) }
    }

    /// A node's [`Fill`], treating water as liquid even under `--solid`.
    fn natural_fill(&self, key: NodeKey) -> Fill {
        match fill_between(key, [LOWEST, HIGHEST]) {
            Fill::Mixed => fill_between(key, Ground::of(self.seed, key).span_blocks),
            known => known,
        }
    }

    fn has_ore(&self, key: NodeKey) -> bool {
        let reach = key.blocks().max.0.y + ORE_DEPTH_BLOCKS;
        key.level == 0
            && reach > LOWEST as i64
            && reach > Ground::of(self.seed, key).span_blocks[0] as i64
    }
}

/// A node's [`Fill`], given bounds on the height of the surface.
fn fill_between(key: NodeKey, [low, high]: [f32; 2]) -> Fill {
    let (floor, ceiling) = (key.blocks().min.0.y, key.blocks().max.0.y);
    let is_clear = floor as f32 >= high;
    if (ceiling + key.cell_blocks()) as f32 <= low {
        Fill::Solid
    } else if is_clear && floor >= 0 {
        Fill::Air
    } else if is_clear && ceiling < 0 {
        Fill::Submerged
    } else {
        Fill::Mixed
    }
}

impl VoxelSource for Terrain {
    fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        None
    }

    fn fill(&self, key: NodeKey) -> Fill {
        let is_solid = self.materials.class(Block::Water.id(), 0) == Some(Class::Opaque);
        match self.natural_fill(key) {
            Fill::Submerged if is_solid => Fill::Solid,
            fill => fill,
        }
    }

    fn node(&self, key: NodeKey) -> Node {
        match self.natural_fill(key) {
            Fill::Air => Node::AIR,
            Fill::Solid if !self.has_ore(key) => {
                Node::uniform(Block::Stone.id(), &self.materials, key.level)
            }
            _ => paint(self.seed, &Ground::of(self.seed, key), key, &self.materials),
        }
    }

    fn mapped_node(&self, key: NodeKey) -> (Node, Option<AppearanceMap>) {
        let is_mixed = self.natural_fill(key) == Fill::Mixed;
        let map = is_mixed.then(|| appearance::map(&Ground::of(self.seed, key), key));
        (self.node(key), map.flatten())
    }

    fn deviation_blocks(&self, key: NodeKey) -> f64 {
        Ground::of(self.seed, key).deviation_blocks(self.seed).into()
    }

    fn resident_bytes(&self) -> usize {
        size_of::<Self>()
    }

    fn viewpoint(&self) -> Option<[DVec3; 2]> {
        Some(viewpoint(self.seed))
    }
}
