//! The renderer's oracle: rays through full-detail blocks, on the CPU. It shares no code with the
//! mesher or the shaders.

use farfield_storage::{
    BlockBox, BlockPos, Chunk, Class, Facing, Fill, MaterialId, NodeKey, VoxelSource,
};
use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;

/// Where a ray enters an opaque or cut-out block.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The distance along the ray.
    pub distance_blocks: f64,
    /// The block.
    pub block: BlockPos,
    /// The face that the ray came through.
    pub facing: Facing,
    /// What the block is made of.
    pub material: MaterialId,
}

/// Where a ray passes from one class of block, or air, into another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crossing {
    /// The distance along the ray.
    pub distance_blocks: f64,
    /// The block.
    pub block: BlockPos,
    /// The face that the ray came through.
    pub facing: Facing,
    /// The block's class. `None` is air.
    pub class: Option<Class>,
}

/// Casts rays through one world, and caches the chunks that they meet.
pub struct RayCaster<'a> {
    source: &'a dyn VoxelSource,
    fills: FxHashMap<NodeKey, Fill>,
    chunks: FxHashMap<NodeKey, Chunk>,
}

impl<'a> RayCaster<'a> {
    /// A caster for `source`.
    pub fn new(source: &'a dyn VoxelSource) -> Self {
        Self { source, fills: FxHashMap::default(), chunks: FxHashMap::default() }
    }

    /// The first hit within `reach_blocks`. Glass, liquid and the block that it starts in are
    /// passed through.
    pub fn cast(&mut self, from: DVec3, direction: DVec3, reach_blocks: f64) -> Option<Hit> {
        let Crossing { distance_blocks, block, facing, .. } = self
            .steps(from, direction, reach_blocks)
            .find(|step| matches!(step.class, Some(Class::Opaque | Class::Cutout)))?;
        let (key, cell) = block.locate(0);
        Some(Hit { distance_blocks, block, facing, material: self.chunk(key).material(cell) })
    }

    /// Each place within `reach_blocks` where the ray passes from one class, or air, into another.
    pub fn crossings(
        &mut self,
        from: DVec3,
        direction: DVec3,
        reach_blocks: f64,
    ) -> impl Iterator<Item = Crossing> {
        let mut class = self.class_at(from);
        self.steps(from, direction, reach_blocks)
            .filter(move |step| std::mem::replace(&mut class, step.class) != step.class)
    }

    /// The class of the block that holds `point`. `None` is air.
    pub fn class_at(&mut self, point: DVec3) -> Option<Class> {
        self.uniform_box(BlockPos::containing(point)).1
    }

    /// Warns if `eye` is inside an opaque block.
    pub fn burial_warning(&mut self, eye: DVec3) -> Option<String> {
        (self.class_at(eye) == Some(Class::Opaque)).then(|| {
            format!(
                "the eye is inside the ground at {:.0},{:.0},{:.0}, so it sees through the back of \
                 the surface: raise --camera",
                eye.x, eye.y, eye.z
            )
        })
    }

    /// A 3D DDA that yields the ray's entry into each block after the first. A uniform node is one
    /// step.
    fn steps(
        &mut self,
        from: DVec3,
        direction: DVec3,
        reach_blocks: f64,
    ) -> impl Iterator<Item = Crossing> {
        // Work relative to the first block, so that precision is the same anywhere in the world.
        let base = BlockPos::containing(from).0;
        let (from, direction) = (from - base.as_dvec3(), direction.normalize());
        let (mut low, mut high) = (I64Vec3::ZERO, I64Vec3::ZERO);
        std::iter::from_fn(move || {
            // Leave the box of blocks from `low` to `high`, which is all of one class.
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
            let (blocks, class) = self.uniform_box(block);
            (low, high) = (blocks.min.0 - base, blocks.max.0 - 1 - base);
            let facing = Facing::ALL[2 * axis + usize::from(!forwards)];
            Some(Crossing { distance_blocks, block, facing, class })
        })
    }

    /// The largest node around `block` that is known to be of one class, or else the block alone.
    fn uniform_box(&mut self, block: BlockPos) -> (BlockBox, Option<Class>) {
        let (key, cell) = block.locate(0);
        let fill = self.fill(key);
        let class = match fill {
            Fill::Air => None,
            Fill::Solid => Some(Class::Opaque),
            Fill::Submerged => Some(Class::Liquid),
            Fill::Mixed => {
                return (BlockBox::new(block, BlockPos(block.0 + 1)), self.chunk(key).class(cell));
            }
        };
        let ancestors = (1..=NodeKey::MAX_LEVEL).map(|level| block.locate(level).0);
        let largest = ancestors.take_while(|&ancestor| self.fill(ancestor) == fill).last();
        (largest.unwrap_or(key).blocks(), class)
    }

    fn fill(&mut self, key: NodeKey) -> Fill {
        *self.fills.entry(key).or_insert_with(|| self.source.fill(key))
    }

    fn chunk(&mut self, key: NodeKey) -> &Chunk {
        self.chunks.entry(key).or_insert_with(|| self.source.node(key).chunk)
    }
}
