//! An endless plain whose surface is y = 0.

use farfield_storage::{
    BlockBox, ColumnPainter, EDGE, Fill, MaterialTable, Node, NodeKey, VoxelSource,
};
use glam::DVec3;

use crate::blocks::Block;

/// The combined depth of the grass and the dirt.
const SOIL_BLOCKS: i64 = 4;

pub(crate) struct Flat {
    materials: MaterialTable,
    /// For each level, the node that lies just under the surface.
    surface: Vec<Node>,
}

impl Flat {
    pub(crate) fn new(materials: MaterialTable) -> Self {
        let surface = (0..=NodeKey::MAX_LEVEL).map(|level| surface(&materials, level)).collect();
        Self { materials, surface }
    }
}

fn surface(materials: &MaterialTable, level: u8) -> Node {
    let (mut painter, top) = (ColumnPainter::new(materials, level), EDGE as i64);
    let layers = [(Block::Grass, 1), (Block::Dirt, SOIL_BLOCKS >> level), (Block::Stone, top + 1)];
    for (block, depth_cells) in layers {
        let (brush, cells) =
            (painter.brush(block.id()), ColumnPainter::run(top - depth_cells..top));
        for x in 0..ColumnPainter::SIDE {
            (0..ColumnPainter::SIDE).for_each(|z| painter.paint(brush, x, z, cells));
        }
    }
    painter.finish()
}

impl VoxelSource for Flat {
    fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        None
    }

    fn fill(&self, key: NodeKey) -> Fill {
        match key.index.y {
            0.. => Fill::Air,
            -1 => Fill::Mixed,
            _ => Fill::Solid,
        }
    }

    fn node(&self, key: NodeKey) -> Node {
        match key.index.y {
            0.. => Node::AIR,
            -1 => self.surface[usize::from(key.level)].clone(),
            _ => Node::uniform(Block::Stone.id(), &self.materials, key.level),
        }
    }

    fn deviation_blocks(&self, _: NodeKey) -> f64 {
        0.0
    }

    fn resident_bytes(&self) -> usize {
        self.surface.iter().map(|node| size_of::<Node>() + node.chunk.bytes()).sum()
    }

    fn viewpoint(&self) -> Option<[DVec3; 2]> {
        Some([DVec3::new(0.5, 24.0, 0.5), DVec3::new(120.5, 0.0, -200.5)])
    }
}
