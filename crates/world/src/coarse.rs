//! Downsamples edits to the coarse levels.
//!
//! A node's children are downsampled twice by the world's rule, with their edits and without. The
//! cells in which the two results differ replace the source's. So an edit that is too small to show
//! changes nothing, even in a world that generates its own coarse levels. A node depends only on
//! the edits inside it, and never on their order.

use farfield_profile::zone;
use farfield_storage::{
    BlockBox, BlockPos, CellPos, Chunk, Class, Family, Fill, MaterialId, MaterialTable, NodeKey,
    Plane, VoxelSource,
};
use glam::Vec3;

use crate::Edited;
use crate::patch::{ChangedCells, Changes};

/// How far around the edits, in coarse cells, the source's own cells are read.
const SIDEWAYS_CELLS: i64 = 4;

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
        // A rule may look far up and down, but the children off to the side need not be made.
        let reach = bounds.grown(SIDEWAYS_CELLS * key.cell_blocks());
        let is_read = |child: NodeKey| {
            [0, 1].into_iter().any(|y| {
                let in_column = NodeKey::new(child.level, child.index.with_y(2 * key.index.y + y));
                !in_column.blocks().intersection(reach).is_empty()
            })
        };
        let plain = children.map(|child| match is_read(child) && source.fill(child) != Fill::Air {
            true => source.node(child).chunk,
            false => Chunk::AIR,
        });
        let (mut edited, mut touched) = (plain.clone(), Plane::EMPTY);
        for (n, changes) in changes.iter().enumerate().filter_map(|(n, it)| Some((n, (*it)?))) {
            edited[n] = changes.over(&plain[n], materials, key.level - 1);
            changes.mark_in_parent(children[n].index - 2 * key.index, &mut touched);
        }
        let families = [&plain, &edited].map(|chunks| {
            let finer = |member| Some(&chunks[children.iter().position(|child| *child == member)?]);
            Family::new(key, materials, finer)
        });
        let mut differing = source.downsample().differences(families.each_ref(), &touched);
        // An edit too thin to fill a coarse cell can still recolour the cell beside it.
        let is_near = |cell: &CellPos| {
            let block = key.block_of(*cell);
            let around = BlockBox::new(block, BlockPos(block.0 + key.cell_blocks()))
                .grown(key.cell_blocks());
            !around.intersection(bounds).is_empty()
        };
        differing.retain(|(cell, [before, after])| {
            is_near(cell) && !looks_alike(materials, *before, *after)
        });
        Changes::new(differing.iter().map(|&(cell, [_, after])| (cell, after))).packed(materials)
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
