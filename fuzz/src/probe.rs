//! Reading a little of a world, at the places where arithmetic goes wrong.

use farfield_storage::{BlockPos, Fill, MaterialId, NodeKey, VoxelSource};

/// Makes the nodes around a block, from the finest to the coarsest.
pub(crate) fn levels(source: &dyn VoxelSource, block: BlockPos) {
    for level in [0, 2, NodeKey::MAX_LEVEL] {
        let key = block.locate(level).0;
        let chunk = source.node(key).chunk;
        let is_known = |id: &_| *id == MaterialId::AIR || source.materials().get(*id).is_some();
        assert!(chunk.materials().iter().all(is_known), "{key:?} has an unknown material");
        let is_air = source.fill(key) == Fill::Air && source.check().is_ok();
        assert!(!is_air || chunk.occupancy(key).0 == 0, "{key:?} is not air");
    }
}

/// The same at both ends of a bounded world.
pub(crate) fn corners(source: &dyn VoxelSource) {
    let bounds = source.bounds().expect("an import has bounds");
    if !bounds.is_empty() {
        assert!(bounds.min.0.abs().max(bounds.max.0.abs()).max_element() <= BlockPos::LIMIT);
        levels(source, bounds.min);
        levels(source, BlockPos(bounds.max.0 - 1));
    }
}
