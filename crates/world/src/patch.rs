//! The edits within one node, and what they come to at coarser levels.
//!
//! A coarse cell counts how much of it was built and how much was dug. It keeps the source's
//! material until one of the two reaches a half. A patch is a pure function of the changed blocks
//! under it, so the order of edits never shows.

use farfield_storage::{
    BlockBox, BlockPos, CellPos, Cells, Chunk, MaterialId, MaterialTable, NodeKey, Plane,
};
use glam::IVec3;

/// A cell within a node, with the bits of x, y and z interleaved. Sorted, the eight cells that
/// make a coarser one are adjacent, and dropping three bits names that one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Morton(u16);

impl Morton {
    fn of(cell: CellPos) -> Self {
        let spread = |c: usize| (0..5).fold(0, |bits, n| bits | (c >> n & 1) << (3 * n));
        let [x, y, z] = cell.xyz().map(spread);
        Self((x | y << 1 | z << 2) as u16)
    }

    fn cell(self) -> IVec3 {
        let gather = |bits: u16| (0..5).fold(0, |c, n| c | i32::from(bits >> (3 * n) & 1) << n);
        IVec3::from([0, 1, 2].map(|axis| gather(self.0 >> axis)))
    }
}

/// How one cell differs from the source.
#[derive(Clone, Copy, Debug)]
struct Change {
    at: Morton,
    /// What most of the built part is made of.
    material: MaterialId,
    /// Parts of the cell's volume.
    built: f32,
    dug: f32,
}

impl Change {
    /// What the cell becomes, unless it stays as the source has it.
    fn outcome(&self) -> Option<MaterialId> {
        if self.built >= 0.5 {
            Some(self.material)
        } else {
            (self.dug >= 0.5).then_some(MaterialId::AIR)
        }
    }
}

/// The same changes, in cells twice as wide.
fn halve(fine: &[Change]) -> Vec<Change> {
    let join = |parts: &[Change]| {
        let votes = |material| {
            parts
                .iter()
                .filter(|part| part.material == material)
                .map(|part| part.built)
                .sum::<f32>()
        };
        // Among equals the last wins, so a tie goes to the top.
        let winner = parts.iter().max_by(|a, b| {
            let upper = |part: &Change| part.at.0 & 2;
            votes(a.material).total_cmp(&votes(b.material)).then(upper(a).cmp(&upper(b)))
        });
        Change {
            at: Morton(parts[0].at.0 >> 3),
            material: winner.map_or(MaterialId::AIR, |part| part.material),
            built: parts.iter().map(|part| part.built).sum::<f32>() / 8.0,
            dug: parts.iter().map(|part| part.dug).sum::<f32>() / 8.0,
        }
    };
    fine.chunk_by(|a, b| a.at.0 >> 3 == b.at.0 >> 3).map(join).collect()
}

/// The blocks of one full-detail chunk that differ from the source.
#[derive(Debug)]
pub(crate) struct Blocks {
    changed: Plane,
    /// Air where nothing changed.
    chunk: Chunk,
    /// The cells of level 1 that this replaces.
    halves: Box<[(Morton, MaterialId)]>,
}

impl Blocks {
    pub(crate) fn get(&self, cell: CellPos) -> Option<MaterialId> {
        self.changed.get(cell).then(|| self.chunk.material(cell))
    }

    /// Every changed block, in the order of [`CellPos::all`].
    pub(crate) fn iter(&self) -> impl Iterator<Item = (CellPos, MaterialId)> {
        let cells = self.chunk.cells();
        let rows = self.changed.rows().iter().enumerate().filter(|(_, row)| **row != 0);
        rows.flat_map(|(n, row)| {
            (0..32).filter(move |x| row >> x & 1 == 1).map(move |x| CellPos::new(x, n / 32, n % 32))
        })
        .map(move |cell| (cell, cells[cell]))
    }

    /// The cells of level 1 that it replaces, counted from its own corner.
    pub(crate) fn halves(&self) -> impl Iterator<Item = (IVec3, MaterialId)> {
        self.halves.iter().map(|(at, material)| (at.cell(), *material))
    }
}

/// Everything that was changed within one node of any level.
#[derive(Debug)]
pub(crate) struct Patch {
    /// Around the changed blocks.
    pub(crate) bounds: BlockBox,
    /// At level 0 only.
    pub(crate) blocks: Option<Box<Blocks>>,
    /// In cells two levels up, of which the node spans 8³. The parent is made from this alone.
    quarters: Box<[Change]>,
}

impl Patch {
    /// The patch of a full-detail node, or `None` if nothing is changed.
    pub(crate) fn of_blocks(
        key: NodeKey,
        blocks: &[(CellPos, MaterialId)],
        materials: &MaterialTable,
    ) -> Option<Self> {
        blocks.first()?;
        let (mut changed, mut cells) = (Plane::EMPTY, Cells::default());
        let (mut bounds, mut changes) = (BlockBox::default(), Vec::with_capacity(blocks.len()));
        for &(cell, material) in blocks {
            let ([x, y, z], block) = (cell.xyz(), key.block_of(cell));
            changed[y][z] |= 1 << x;
            cells[cell] = material;
            bounds = bounds.union(BlockBox::new(block, BlockPos(block.0 + 1)));
            let dug = f32::from(material == MaterialId::AIR);
            changes.push(Change { at: Morton::of(cell), material, built: 1.0 - dug, dug });
        }
        changes.sort_unstable_by_key(|change| change.at);
        let halved = halve(&changes);
        let halves = halved.iter().filter_map(|change| Some((change.at, change.outcome()?)));
        let chunk = Chunk::pack(&cells, materials, 0);
        let blocks = Box::new(Blocks { changed, chunk, halves: halves.collect() });
        Some(Self { bounds, blocks: Some(blocks), quarters: halve(&halved).into() })
    }

    /// The patch of a coarse node, from those of its children.
    pub(crate) fn of_children(children: [Option<&Self>; 8]) -> Option<Self> {
        let bounds = children.iter().flatten().map(|child| child.bounds).reduce(BlockBox::union)?;
        let mut changes = Vec::new();
        for (octant, child) in (0..).zip(children) {
            let own = child.iter().flat_map(|child| &child.quarters);
            changes.extend(own.map(|c| Change { at: Morton(octant << 9 | c.at.0), ..*c }));
        }
        Some(Self { bounds, blocks: None, quarters: halve(&changes).into() })
    }

    /// The cells two levels up that it replaces, counted from its own corner.
    pub(crate) fn quarters(&self) -> impl Iterator<Item = (IVec3, MaterialId)> {
        self.quarters.iter().filter_map(|c| c.outcome().map(|material| (c.at.cell(), material)))
    }

    pub(crate) fn bytes(&self) -> usize {
        let blocks = self.blocks.as_ref().map_or(0, |blocks| {
            size_of::<Blocks>() + blocks.chunk.bytes() + size_of_val(&*blocks.halves)
        });
        size_of::<(NodeKey, Self)>() + size_of_val(&*self.quarters) + blocks
    }
}
