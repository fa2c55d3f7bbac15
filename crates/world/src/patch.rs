//! The edits within one node, as cells of that node's level.

use std::sync::OnceLock;

use farfield_storage::{
    AppearanceMap, BlockBox, BlockPos, CellPos, Cells, Chunk, EDGE, MaterialId, MaterialTable,
    NodeKey, Plane, Texel,
};
use glam::IVec3;

use crate::edited::indices;

/// The cells of one node that differ from the source's, unpacked so that they can be changed.
pub(crate) struct Changes {
    changed: Plane,
    /// The new materials, with air in the unchanged cells.
    cells: Cells,
}

impl Changes {
    pub(crate) fn new(cells: impl IntoIterator<Item = (CellPos, MaterialId)>) -> Self {
        let mut changes = Self { changed: Plane::EMPTY, cells: Cells::default() };
        cells.into_iter().for_each(|(cell, material)| _ = changes.replace(cell, Some(material)));
        changes
    }

    /// Gives a cell a new material, or with `None` the source's. Returns what the cell had before.
    pub(crate) fn replace(&mut self, cell: CellPos, new: Option<MaterialId>) -> Option<MaterialId> {
        let ([x, y, z], old) = (cell.xyz(), self.changed.get(cell).then(|| self.cells[cell]));
        self.changed[y][z] = self.changed[y][z] & !(1 << x) | u32::from(new.is_some()) << x;
        self.cells[cell] = new.unwrap_or(MaterialId::AIR);
        old
    }

    /// The packed form, or `None` if no cell is changed.
    pub(crate) fn packed(&self, materials: &MaterialTable) -> Option<Box<ChangedCells>> {
        self.changed.cells().next()?;
        let chunk = Chunk::pack(&self.cells, materials, 0);
        Some(Box::new(ChangedCells { changed: self.changed.clone(), chunk }))
    }

    /// The bounding box of the changed blocks of the full-detail node `key`.
    fn bounds(&self, key: NodeKey) -> BlockBox {
        let (mut low, mut high) = (IVec3::MAX, IVec3::MIN);
        for (n, row) in (0..).zip(self.changed.rows()).filter(|(_, row)| **row != 0) {
            let at = |x: u32| IVec3::new(x as i32, n / EDGE as i32, n % EDGE as i32);
            (low, high) = (low.min(at(row.trailing_zeros())), high.max(at(row.ilog2()) + 1));
        }
        let [low, high] = [low, high].map(|cell| BlockPos(key.origin().0 + cell.as_i64vec3()));
        BlockBox::new(low, high)
    }
}

/// The packed form of [`Changes`].
#[derive(Debug)]
pub(crate) struct ChangedCells {
    changed: Plane,
    chunk: Chunk,
}

impl ChangedCells {
    pub(crate) fn unpacked(&self) -> Changes {
        Changes { changed: self.changed.clone(), cells: self.chunk.cells() }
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
        let (mut cells, new) = (source.cells(), self.chunk.cells());
        self.changed.cells().for_each(|cell| cells[cell] = new[cell]);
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
        blocks: &Changes,
        materials: &MaterialTable,
    ) -> Option<Self> {
        let cells = blocks.packed(materials)?;
        let bytes = size_of::<(NodeKey, Self, ChangedCells)>() + cells.chunk.bytes();
        Some(Self { bounds: blocks.bounds(key), bytes, cells: Some(cells).into() })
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
