//! The edits within one node, as cells of that node's level.

use std::sync::OnceLock;

use farfield_storage::{
    AppearanceMap, BlockBox, BlockPos, CellPos, Cells, Chunk, EDGE, MaterialId, MaterialTable,
    NodeKey, Plane, Texel,
};
use glam::IVec3;

use crate::edited::indices;

/// The cells of one node that differ from the source's.
#[derive(Debug)]
pub(crate) struct ChangedCells {
    changed: Plane,
    /// The new materials, with air in the unchanged cells.
    chunk: Chunk,
}

impl ChangedCells {
    /// Packs the changed cells, or returns `None` if there are none.
    pub(crate) fn new(
        cells: &[(CellPos, MaterialId)],
        materials: &MaterialTable,
    ) -> Option<Box<Self>> {
        cells.first()?;
        let (mut changed, mut all) = (Plane::EMPTY, Cells::default());
        for &(cell, material) in cells {
            let [x, y, z] = cell.xyz();
            changed[y][z] |= 1 << x;
            all[cell] = material;
        }
        Some(Box::new(Self { changed, chunk: Chunk::pack(&all, materials, 0) }))
    }

    pub(crate) fn get(&self, cell: CellPos) -> Option<MaterialId> {
        self.changed.get(cell).then(|| self.chunk.material(cell))
    }

    /// Every changed cell, in the order of [`CellPos::all`].
    pub(crate) fn iter(&self) -> impl Iterator<Item = (CellPos, MaterialId)> {
        self.changed.cells().map(|cell| (cell, self.chunk.material(cell)))
    }

    /// The changed cells that lie in the apron of the node from which this one is `step` away, at their
    /// coordinates in that node.
    pub(crate) fn in_apron(&self, step: IVec3) -> impl Iterator<Item = (IVec3, MaterialId)> {
        let [first, last] = [IVec3::NEG_ONE, IVec3::splat(EDGE as i32)]
            .map(|end| (end - 32 * step).clamp(IVec3::ZERO, IVec3::splat(31)));
        let changed =
            move |cell: IVec3| Some((cell + 32 * step, self.get(CellPos::checked(cell)?)?));
        indices(first, last).filter_map(changed)
    }

    /// Marks the cells of the parent that hold a changed cell. This node is the child at `half`.
    pub(crate) fn mark_in_parent(&self, half: IVec3, parent: &mut Plane) {
        for cell in self.changed.cells() {
            let coarse = ((cell.to_ivec3() + 32 * half) / 2).as_usizevec3();
            parent[coarse.y][coarse.z] |= 1 << coarse.x;
        }
    }

    /// Removes the texels of the changed columns, and of those beside them, whose sides may now be bare.
    pub(crate) fn erase_texels(&self, map: &mut AppearanceMap) {
        for z in 0..EDGE {
            let near = z.saturating_sub(1)..(z + 2).min(EDGE);
            let rows = self.changed.0.iter().flat_map(|slice| &slice[near.clone()]);
            let columns = rows.fold(0, |columns, row| columns | row | row << 1 | row >> 1);
            (0..EDGE).filter(|x| columns >> x & 1 == 1).for_each(|x| map.0[z][x] = Texel::NONE);
        }
    }

    /// The source's chunk of `level`, with these changes.
    pub(crate) fn over(&self, source: &Chunk, materials: &MaterialTable, level: u8) -> Chunk {
        let mut cells = source.cells();
        self.iter().for_each(|(cell, material)| cells[cell] = material);
        Chunk::pack(&cells, materials, level)
    }
}

/// Everything that was changed within one node of any level.
#[derive(Debug)]
pub(crate) struct Patch {
    /// A bounding box of the changed blocks.
    pub(crate) bounds: BlockBox,
    /// The patch's memory, or an estimate for cells that have not been computed yet.
    pub(crate) bytes: usize,
    /// The changed cells. A coarse node's are computed when it is first read.
    pub(crate) cells: OnceLock<Option<Box<ChangedCells>>>,
}

impl Patch {
    /// The patch of a full-detail node, or `None` if nothing is changed.
    pub(crate) fn of_blocks(
        key: NodeKey,
        blocks: &[(CellPos, MaterialId)],
        materials: &MaterialTable,
    ) -> Option<Self> {
        let cells = ChangedCells::new(blocks, materials)?;
        let boxes = blocks
            .iter()
            .map(|(cell, _)| key.block_of(*cell))
            .map(|block| BlockBox::new(block, BlockPos(block.0 + 1)));
        let bytes = size_of::<(NodeKey, Self, ChangedCells)>() + cells.chunk.bytes();
        Some(Self { bounds: boxes.reduce(BlockBox::union)?, bytes, cells: Some(cells).into() })
    }

    /// The patch of a coarse node, from those of its children.
    pub(crate) fn of_children(key: NodeKey, children: [Option<&Self>; 8]) -> Option<Self> {
        let bounds = children.iter().flatten().map(|child| child.bounds).reduce(BlockBox::union)?;
        let has_cells = bounds.size().max_element() >= key.cell_blocks();
        let cell_bytes =
            if has_cells { size_of::<ChangedCells>() + 2 * EDGE.pow(3) / 8 } else { 0 };
        Some(Self {
            bounds,
            bytes: size_of::<(NodeKey, Self)>() + cell_bytes,
            cells: OnceLock::new(),
        })
    }
}
