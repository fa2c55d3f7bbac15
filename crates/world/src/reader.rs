//! Single blocks at full detail, for physics and picking.

use std::sync::Arc;

use farfield_storage::{BlockPos, Chunk, Class, Fill, MaterialId, NodeKey, VoxelSource};
use rustc_hash::FxHashMap;

use crate::Edited;

/// The cache's size: several times the chunks that a player's box and reach can touch at once.
const MAX_CHUNKS: usize = 64;

/// Reads single blocks, with a cache of the source's chunks. A missing chunk is generated at once,
/// so no block is ever unknown.
#[derive(Default)]
pub struct BlockReader {
    /// The source that the chunks came from.
    source: Option<Arc<dyn VoxelSource>>,
    chunks: FxHashMap<NodeKey, Chunk>,
}

impl BlockReader {
    /// What a block is made of.
    pub fn material(&mut self, world: &Edited, block: BlockPos) -> MaterialId {
        let ((key, cell), source) = (block.locate(0), &world.base.source);
        if world.reach.contains(block)
            && let Some(edited) = world.blocks(key).and_then(|blocks| blocks.get(cell))
        {
            return edited;
        }
        let is_known = self.source.as_ref().is_some_and(|known| Arc::ptr_eq(known, source));
        if !is_known || self.chunks.len() > MAX_CHUNKS {
            self.source = Some(Arc::clone(source));
            self.chunks.clear();
        }
        let make = || match source.fill(key) {
            Fill::Air => Chunk::AIR,
            _ => source.node(key).chunk,
        };
        self.chunks.entry(key).or_insert_with(make).material(cell)
    }

    /// A block's class, or `None` for air.
    pub fn class(&mut self, world: &Edited, block: BlockPos) -> Option<Class> {
        world.materials().class(self.material(world, block), 0)
    }

    /// The first block that is not air, from `top` straight down to `lowest_y`.
    pub fn surface(&mut self, world: &Edited, top: BlockPos, lowest_y: i64) -> Option<BlockPos> {
        let mut block = top;
        while block.0.y >= lowest_y {
            let nodes = (0..=NodeKey::MAX_LEVEL).map(|level| block.locate(level).0);
            block.0.y = match nodes.take_while(|key| world.fill(*key) == Fill::Air).last() {
                Some(air) => air.origin().0.y - 1,
                None if self.class(world, block).is_some() => return Some(block),
                None => block.0.y - 1,
            };
        }
        None
    }
}
