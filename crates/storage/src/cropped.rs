//! A box cut out of another source, with air outside.

use std::sync::Arc;

use glam::IVec3;

use crate::terraces::with_terraces;
use crate::{
    AppearanceMap, Apron, BlockBox, BlockPos, CellPos, Chunk, Downsample, Fill, MaterialId,
    MaterialTable, Node, NodeKey, SourceError, VoxelSource,
};

/// The part of a source inside a box. A coarse cell is kept if any of it is inside.
pub struct Cropped {
    source: Arc<dyn VoxelSource>,
    keep: BlockBox,
}

impl Cropped {
    /// Keeps the blocks of `source` that are in `keep`.
    pub fn new(source: Arc<dyn VoxelSource>, keep: BlockBox) -> Self {
        Self { source, keep }
    }

    fn misses(&self, blocks: BlockBox) -> bool {
        blocks.intersection(self.keep).is_empty()
    }

    fn holds_with_apron(&self, key: NodeKey) -> bool {
        let padded = key.blocks().grown(key.cell_blocks());
        padded.intersection(self.keep) == padded
    }
}

impl VoxelSource for Cropped {
    fn materials(&self) -> &MaterialTable {
        self.source.materials()
    }

    fn bounds(&self) -> Option<BlockBox> {
        Some(self.source.bounds().map_or(self.keep, |bounds| bounds.intersection(self.keep)))
    }

    fn fill(&self, key: NodeKey) -> Fill {
        if self.misses(key.blocks()) {
            return Fill::Air;
        }
        match self.source.fill(key) {
            Fill::Solid | Fill::Submerged if !self.holds_with_apron(key) => Fill::Mixed,
            fill => fill,
        }
    }

    fn is_air(&self, key: NodeKey) -> bool {
        self.misses(key.blocks()) || self.source.is_air(key)
    }

    fn node(&self, key: NodeKey) -> Node {
        if self.misses(key.blocks()) {
            return Node::AIR;
        }
        let node = self.source.node(key);
        if self.holds_with_apron(key) {
            return node;
        }
        let is_cut = |cell: IVec3| {
            let min = key.origin().0 + cell.as_i64vec3() * key.cell_blocks();
            self.misses(BlockBox::new(BlockPos(min), BlockPos(min + key.cell_blocks())))
        };
        let mut cells = node.chunk.cells();
        for cell in CellPos::all().filter(|cell| is_cut(cell.to_ivec3())) {
            cells[cell] = MaterialId::AIR;
        }
        Node {
            chunk: Chunk::pack(&cells, self.materials(), key.level),
            apron: Apron::from_fn(|cell| node.apron.class(cell).filter(|_| !is_cut(cell))),
        }
    }

    fn mapped_node(&self, key: NodeKey) -> (Node, Option<AppearanceMap>) {
        match self.holds_with_apron(key) {
            true => self.source.mapped_node(key),
            false => with_terraces(self.node(key), key.level),
        }
    }

    fn deviation_blocks(&self, key: NodeKey) -> f64 {
        match self.holds_with_apron(key) {
            true => self.source.deviation_blocks(key),
            false => key.cell_blocks() as f64,
        }
    }

    fn downsample(&self) -> Downsample {
        self.source.downsample()
    }

    fn check(&self) -> Result<(), SourceError> {
        self.source.check()
    }

    fn resident_bytes(&self) -> usize {
        self.source.resident_bytes()
    }
}
