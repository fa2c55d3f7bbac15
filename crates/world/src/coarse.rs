//! Downsamples edits to the coarse levels.
//!
//! A node's children are downsampled twice by the world's rule, with their edits and without. The
//! cells in which the two results differ replace the source's. So an edit that is too small to show
//! changes nothing, even in a world that generates its own coarse levels. A node depends only on
//! the edits inside it, and never on their order.

use farfield_profile::zone;
use farfield_storage::{
    BlockBox, BlockPos, CellPos, Chunk, Class, Family, Fill, MaterialId, MaterialTable, NodeKey,
    VoxelSource,
};
use glam::Vec3;

use crate::Edited;
use crate::patch::ChangedCells;

impl Edited {
    /// The cells of a node of any level that differ from the source's.
    pub(crate) fn blocks(&self, key: NodeKey) -> Option<&ChangedCells> {
        let patch = self.patch(key)?;
        patch.cells.get_or_init(|| self.downsample_edits(key, patch.bounds)).as_deref()
    }

    fn downsample_edits(&self, key: NodeKey, bounds: BlockBox) -> Option<Box<ChangedCells>> {
        let (children, source, materials) = (key.children(), &self.base.source, self.materials());
        let changes = children.map(|child| self.blocks(child));
        changes.iter().flatten().next()?;
        let _zone = zone!("downsample edits");
        let plain = children.map(|child| match source.fill(child) {
            Fill::Air => Chunk::AIR,
            _ => source.node(child).chunk,
        });
        let edited: [Chunk; 8] = std::array::from_fn(|n| match changes[n] {
            Some(changes) => changes.over(&plain[n], materials, key.level - 1),
            None => plain[n].clone(),
        });
        let [before, after] = [&plain, &edited].map(|chunks| {
            let finer = |member| Some(&chunks[children.iter().position(|child| *child == member)?]);
            source.downsample().cells(&Family::new(key, materials, finer))
        });
        // An edit too thin to fill a coarse cell can still recolour the cell beside it.
        let is_near = |cell: &CellPos| {
            let block = key.block_of(*cell);
            let around = BlockBox::new(block, BlockPos(block.0 + key.cell_blocks()))
                .grown(key.cell_blocks());
            !around.intersection(bounds).is_empty()
        };
        let differs = |cell: &CellPos| !looks_alike(materials, before[*cell], after[*cell]);
        let differing = CellPos::all().filter(differs).filter(is_near);
        ChangedCells::new(&Vec::from_iter(differing.map(|cell| (cell, after[cell]))), materials)
    }
}

/// Whether two materials look the same. Ignoring one step between blends stops a slight change from
/// spreading up through every level.
fn looks_alike(materials: &MaterialTable, before: MaterialId, after: MaterialId) -> bool {
    /// The distance between diagonally adjacent blends, in square roots of linear colour.
    const ONE_STEP: f32 = 0.13;
    let root = |id| {
        let opaque = materials.get(id).filter(|material| material.class == Class::Opaque)?;
        Some(Vec3::from(opaque.colour.to_linear()).map(f32::sqrt))
    };
    let is_near = || root(before).zip(root(after)).is_some_and(|(a, b)| a.distance(b) < ONE_STEP);
    before == after || materials.blends().contains(&after.0) && is_near()
}
