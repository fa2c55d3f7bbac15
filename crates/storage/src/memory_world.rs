//! A bounded world that is held in memory as chunks.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use farfield_profile::zone;
use farfield_simd::prefetch;
use glam::IVec3;
use rustc_hash::FxHashMap;

use crate::{
    Apron, BlockBox, BlockPos, CellPos, Cells, Chunk, Class, Downsample, EDGE, Facing, Family,
    Fill, MaterialId, MaterialTable, Node, NodeKey, VoxelSource,
};

/// Collects single blocks into a [`MemoryWorld`]. It holds 64 KiB for each chunk touched.
#[derive(Debug, Default)]
pub struct WorldBuilder {
    /// How the world's coarse levels will be made.
    pub rule: Downsample,
    cells: FxHashMap<NodeKey, Cells>,
}

impl WorldBuilder {
    /// Sets one block, over whatever was there.
    pub fn set(&mut self, block: BlockPos, material: MaterialId) {
        let (key, cell) = block.locate(0);
        self.cells.entry(key).or_default()[cell] = material;
    }

    /// Sets every block of a box to what `material` returns for it.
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
    pub fn finish(self, materials: MaterialTable) -> MemoryWorld {
        let pack = |(key, cells)| (key, Chunk::pack(&cells, &materials, 0));
        let chunks: Vec<_> = self.cells.into_iter().map(pack).collect();
        MemoryWorld::new(materials, chunks, self.rule)
    }
}

/// Chunks at full detail, with air around them. Coarse nodes are downsampled on first use.
#[derive(Debug)]
pub struct MemoryWorld {
    materials: MaterialTable,
    bounds: BlockBox,
    rule: Downsample,
    /// For each level up to the roots, the nodes that have anything but air in them at full detail.
    levels: Vec<Level>,
}

type Level = FxHashMap<IVec3, Entry>;

#[derive(Debug)]
struct Entry {
    chunk: OnceLock<Chunk>,
    deviation_blocks: OnceLock<u32>,
    /// Whether every block of the node is opaque, at full detail.
    solid: bool,
}

impl MemoryWorld {
    /// A world of these chunks, whose keys are of level 0. `rule` makes its coarse levels. The default
    /// rule adds materials of its own, which stand in for mixtures and for liquids at those levels.
    pub fn new(
        mut materials: MaterialTable,
        chunks: impl IntoIterator<Item = (NodeKey, Chunk)>,
        rule: Downsample,
    ) -> Self {
        let (mut bounds, mut finest) = (BlockBox::default(), Level::default());
        let mut surfaces = BTreeSet::new();
        for (key, chunk) in chunks.into_iter().filter(|(_, chunk)| *chunk != Chunk::AIR) {
            assert_eq!(key.level, 0, "a stored world is given at full detail");
            bounds = bounds.union(chunk.occupancy(key).1);
            surfaces.extend(chunk.surfaces(key));
            let solid = chunk.is_all(Class::Opaque);
            finest.insert(
                key.index,
                Entry { chunk: chunk.into(), deviation_blocks: 0.into(), solid },
            );
        }
        if rule == Downsample::Coverage {
            materials.add_blends();
            materials.add_surfaces(surfaces);
        }
        let mut world = Self { materials, bounds, rule, levels: vec![finest] };
        for level in 1..=NodeKey::ROOT_LEVEL {
            let mut parents = Level::default();
            for &child in world.levels[usize::from(level - 1)].keys() {
                let children = NodeKey::new(level, child >> 1).children();
                parents.entry(child >> 1).or_insert_with(|| Entry {
                    chunk: OnceLock::new(),
                    deviation_blocks: OnceLock::new(),
                    solid: children.into_iter().all(|child| world.is_solid(child)),
                });
            }
            world.levels.push(parents);
        }
        world
    }

    fn entry(&self, key: NodeKey) -> Option<&Entry> {
        self.levels[usize::from(key.level)].get(&key.index)
    }

    fn is_solid(&self, key: NodeKey) -> bool {
        self.entry(key).is_some_and(|entry| entry.solid)
    }

    /// A node's geometric error: its children's, plus one child cell if its shape differs from
    /// theirs.
    fn deviation(&self, key: NodeKey) -> u32 {
        let measure = || {
            let differs = |(n, child): (usize, NodeKey)| {
                let (coarse, fine) = (self.chunk(key), self.chunk(child));
                let corner = [n & 1, n >> 1 & 1, n >> 2].map(|half| half * EDGE);
                CellPos::all().any(|cell| {
                    let [x, y, z] = [0, 1, 2].map(|axis| (corner[axis] + cell.xyz()[axis]) / 2);
                    fine.class(cell) != coarse.class(CellPos::new(x, y, z))
                })
            };
            let finer = key.children().map(|child| self.deviation(child)).into_iter().max();
            let own = u32::from(key.children().into_iter().enumerate().any(differs));
            finer.unwrap_or(0) + (own << (key.level - 1))
        };
        self.entry(key).map_or(0, |entry| *entry.deviation_blocks.get_or_init(measure))
    }

    fn chunk(&self, key: NodeKey) -> &Chunk {
        let make =
            || self.rule.chunk(&Family::new(key, &self.materials, |finer| Some(self.chunk(finer))));
        self.entry(key).map_or(&Chunk::AIR, |entry| entry.chunk.get_or_init(make))
    }
}

impl VoxelSource for MemoryWorld {
    fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        Some(self.bounds)
    }

    fn fill(&self, key: NodeKey) -> Fill {
        let beside = |side: Facing| self.is_solid(key.offset(side.normal()));
        match self.entry(key) {
            None => Fill::Air,
            Some(entry) if entry.solid && Facing::ALL.into_iter().all(beside) => Fill::Solid,
            Some(_) => Fill::Mixed,
        }
    }

    fn is_air(&self, key: NodeKey) -> bool {
        self.entry(key).is_none()
    }

    fn node(&self, key: NodeKey) -> Node {
        let _zone = zone!("gather apron");
        if self.is_air(key) {
            return Node::AIR;
        }
        // The planes are seldom in cache, so prefetch each one a step before it is read.
        let chunk = self.chunk(key);
        prefetch(chunk.opaque());
        let mut node = Node { chunk: chunk.clone(), apron: Apron::AIR };
        node.apron.gather_in_place(|step| self.chunk(key.offset(step)));
        prefetch(chunk.planes());
        node
    }

    fn deviation_blocks(&self, key: NodeKey) -> f64 {
        self.deviation(key).into()
    }

    fn downsample(&self) -> Downsample {
        self.rule
    }

    fn resident_bytes(&self) -> usize {
        let tables = self.levels.iter().map(|nodes| nodes.capacity() * size_of::<(IVec3, Entry)>());
        let keys = (0..=NodeKey::MAX_LEVEL)
            .zip(&self.levels)
            .flat_map(|(level, nodes)| nodes.keys().map(move |&index| NodeKey::new(level, index)));
        tables.chain(keys.map(|key| self.chunk(key).bytes())).sum()
    }
}
