//! A bounded world that is held in memory as chunks.

use std::sync::OnceLock;

use farfield_profile::zone;
use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::downsample::downsample;
use crate::{
    Apron, BlockBox, BlockPos, Cells, Chunk, Class, Facing, Fill, MaterialId, MaterialTable, Node,
    NodeKey, VoxelSource,
};

/// Collects single blocks into a [`StoredWorld`]. It holds 64 KiB for each chunk touched.
#[derive(Debug, Default)]
pub struct WorldBuilder(FxHashMap<NodeKey, Cells>);

impl WorldBuilder {
    /// Sets one block, over whatever was there.
    pub fn set(&mut self, block: BlockPos, material: MaterialId) {
        let (key, cell) = block.locate(0);
        self.0.entry(key).or_default()[cell] = material;
    }

    /// Sets every block of a box as `material` says.
    pub fn fill(&mut self, blocks: BlockBox, mut material: impl FnMut(BlockPos) -> MaterialId) {
        let (min, max) = (blocks.min.0, blocks.max.0);
        for y in min.y..max.y {
            for z in min.z..max.z {
                for block in (min.x..max.x).map(|x| BlockPos::new(x, y, z)) {
                    self.set(block, material(block));
                }
            }
        }
    }

    /// Packs the chunks.
    pub fn finish(self, materials: MaterialTable) -> StoredWorld {
        let pack = |(key, cells)| (key, Chunk::pack(&cells, &materials, 0));
        let chunks: Vec<_> = self.0.into_iter().map(pack).collect();
        StoredWorld::new(materials, chunks)
    }
}

/// Chunks at full detail, with air around them. Coarse levels are downsampled on first use.
#[derive(Debug)]
pub struct StoredWorld {
    materials: MaterialTable,
    bounds: BlockBox,
    levels: [OnceLock<Level>; NodeKey::MAX_LEVEL as usize + 1],
}

/// The nodes of one level that have anything but air in them at full detail.
type Level = FxHashMap<IVec3, Entry>;

#[derive(Debug)]
struct Entry {
    chunk: Chunk,
    /// Whether every block of the node is opaque, at full detail.
    solid: bool,
}

impl StoredWorld {
    /// A world of these chunks, whose keys are of level 0.
    pub fn new(
        materials: MaterialTable,
        chunks: impl IntoIterator<Item = (NodeKey, Chunk)>,
    ) -> Self {
        let (mut bounds, mut level) = (BlockBox::default(), Level::default());
        for (key, chunk) in chunks.into_iter().filter(|(_, chunk)| *chunk != Chunk::AIR) {
            assert_eq!(key.level, 0, "a stored world is given at full detail");
            bounds = bounds.union(chunk.occupancy(key).1);
            level.insert(key.index, Entry { solid: chunk.is_all(Class::Opaque), chunk });
        }
        let mut levels: [OnceLock<Level>; _] = Default::default();
        levels[0] = level.into();
        Self { materials, bounds, levels }
    }

    fn level(&self, level: u8) -> &Level {
        self.levels[usize::from(level)].get_or_init(|| {
            let _zone = zone!("coarse level");
            let finer = self.level(level - 1);
            let parents: FxHashSet<_> = finer.keys().map(|&index| index >> 1).collect();
            let entry = |key: NodeKey| Entry {
                chunk: downsample(key, |child| chunk_of(finer, child), &self.materials),
                solid: key.children().iter().all(|&child| is_solid(finer, child)),
            };
            parents.into_iter().map(|index| (index, entry(NodeKey::new(level, index)))).collect()
        })
    }
}

fn chunk_of(level: &Level, key: NodeKey) -> &Chunk {
    level.get(&key.index).map_or(&Chunk::AIR, |entry| &entry.chunk)
}

fn is_solid(level: &Level, key: NodeKey) -> bool {
    level.get(&key.index).is_some_and(|entry| entry.solid)
}

impl VoxelSource for StoredWorld {
    fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        Some(self.bounds)
    }

    fn fill(&self, key: NodeKey) -> Fill {
        // Walking down to full detail must not cost the downsampling of every level above it.
        let Some(level) = self.levels[usize::from(key.level)].get() else {
            let outside = key.blocks().intersection(self.bounds).is_empty();
            return if outside { Fill::Air } else { Fill::Mixed };
        };
        let beside = |side: Facing| is_solid(level, key.offset(side.normal()));
        match level.get(&key.index) {
            None => Fill::Air,
            Some(entry) if entry.solid && Facing::ALL.into_iter().all(beside) => Fill::Solid,
            Some(_) => Fill::Mixed,
        }
    }

    fn node(&self, key: NodeKey) -> Node {
        let _zone = zone!("gather apron");
        let level = self.level(key.level);
        let Some(entry) = level.get(&key.index) else { return Node::AIR };
        let apron = Apron::gather(|step| chunk_of(level, key.offset(step)));
        Node { chunk: entry.chunk.clone(), apron }
    }

    fn resident_bytes(&self) -> usize {
        let bytes = |level: &Level| {
            level.capacity() * size_of::<(IVec3, Entry)>()
                + level.values().map(|entry| entry.chunk.bytes()).sum::<usize>()
        };
        (0..=NodeKey::MAX_LEVEL).map(|level| bytes(self.level(level))).sum()
    }
}
