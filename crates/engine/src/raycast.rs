//! The renderer's oracle: rays through full-detail blocks, on the CPU. It shares no code with the
//! mesher or the shaders.

use farfield_storage::{BlockPos, Chunk, Class, Facing, Fill, MaterialId, NodeKey, VoxelSource};
use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;

/// Where a ray enters an opaque or cut-out block.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// How far along the ray.
    pub distance_blocks: f64,
    /// The block.
    pub block: BlockPos,
    /// The face that the ray came through.
    pub facing: Facing,
    /// What the block is made of.
    pub material: MaterialId,
}

/// Casts rays through one world, and keeps the chunks that they meet.
pub struct RayCaster<'a> {
    source: &'a dyn VoxelSource,
    clear: FxHashMap<NodeKey, bool>,
    chunks: FxHashMap<NodeKey, Chunk>,
}

impl<'a> RayCaster<'a> {
    /// A caster for `source`.
    pub fn new(source: &'a dyn VoxelSource) -> Self {
        Self { source, clear: FxHashMap::default(), chunks: FxHashMap::default() }
    }

    /// The first hit within `reach_blocks`. Glass, liquid and the block that it starts in are
    /// passed through.
    pub fn cast(&mut self, from: DVec3, direction: DVec3, reach_blocks: f64) -> Option<Hit> {
        // Relative to the first block, so that precision does not depend on the place.
        let base = BlockPos::containing(from).0;
        let (from, direction) = (from - base.as_dvec3(), direction.normalize());
        let (mut low, mut high) = (I64Vec3::ZERO, I64Vec3::ZERO);
        loop {
            // Leave the box of blocks from `low` to `high`, which is known to be clear.
            let walls =
                DVec3::select(direction.cmpgt(DVec3::ZERO), (high + 1).as_dvec3(), low.as_dvec3());
            let exits = DVec3::select(
                direction.cmpeq(DVec3::ZERO),
                DVec3::INFINITY,
                (walls - from) / direction,
            );
            let (axis, distance_blocks) = (exits.min_position(), exits.min_element());
            if distance_blocks > reach_blocks {
                return None;
            }
            let forwards = direction[axis] > 0.0;
            let mut next =
                (from + direction * distance_blocks).floor().as_i64vec3().clamp(low, high);
            next[axis] = if forwards { high[axis] + 1 } else { low[axis] - 1 };

            let block = BlockPos(base + next);
            (low, high) = (next, next);
            if let Some(key) = self.clear_node(block) {
                (low, high) = (key.blocks().min.0 - base, key.blocks().max.0 - 1 - base);
            } else if let Some(material) = self.solid_material(block) {
                let facing = Facing::ALL[2 * axis + usize::from(!forwards)];
                return Some(Hit { distance_blocks, block, facing, material });
            }
        }
    }

    /// The largest node around `block` that is known to stop no ray.
    fn clear_node(&mut self, block: BlockPos) -> Option<NodeKey> {
        let is_clear = |key: &NodeKey| {
            *self
                .clear
                .entry(*key)
                .or_insert_with(|| matches!(self.source.fill(*key), Fill::Air | Fill::Submerged))
        };
        (0..=NodeKey::MAX_LEVEL).map(|level| block.locate(level).0).take_while(is_clear).last()
    }

    fn solid_material(&mut self, block: BlockPos) -> Option<MaterialId> {
        let (key, cell) = block.locate(0);
        let chunk = self.chunks.entry(key).or_insert_with(|| self.source.node(key).chunk);
        matches!(chunk.class(cell), Some(Class::Opaque | Class::Cutout))
            .then(|| chunk.material(cell))
    }
}
