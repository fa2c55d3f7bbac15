//! Downsampling, which makes a coarse chunk from the next finer level: the rules, and their input.

mod colour;
mod counting;
mod coverage;
mod crowds;
mod grid;
mod shape;
mod water;

use farfield_options::named;
use farfield_profile::zone;
use glam::IVec3;

use crate::{CellPos, Cells, Chunk, Facing, MaterialId, MaterialTable, NodeKey, Plane};

/// The input of a downsampling rule: a coarse node, and the next finer level's chunks in and around
/// it.
pub struct Family<'a> {
    /// The coarse node to make.
    pub key: NodeKey,
    /// The world's materials.
    pub materials: &'a MaterialTable,
    /// The finer chunks, in a grid of 4 × 4 × 4 centred on the children.
    finer: [Option<&'a Chunk>; 64],
}

impl<'a> Family<'a> {
    /// The nodes that `key` is made from: its children, then the 24 that share a face with them.
    pub fn members(key: NodeKey) -> impl Iterator<Item = NodeKey> {
        let beside = move |side: Facing| {
            let nodes = key.children().map(|child| child.offset(side.normal()));
            nodes.into_iter().filter(move |node| node.parent() != key)
        };
        key.children().into_iter().chain(Facing::ALL.into_iter().flat_map(beside))
    }

    /// Calls `finer` for each of the [`Self::members`]. It may return `None` for a neighbour, but
    /// not for a child.
    pub fn new(
        key: NodeKey,
        materials: &'a MaterialTable,
        finer: impl Fn(NodeKey) -> Option<&'a Chunk>,
    ) -> Self {
        let mut family = Self { key, materials, finer: [None; 64] };
        for member in Self::members(key) {
            family.finer[place(member.index - 2 * key.index)] = finer(member);
        }
        family
    }

    /// The chunk that is `step` nodes from the lowest child: 0 or 1 on each axis for a child, and
    /// −1 or 2 on one axis for a neighbour. Neighbours are `None` when edits are downsampled.
    pub fn chunk(&self, step: IVec3) -> Option<&'a Chunk> {
        (step.min_element() >= -1 && step.max_element() <= 2).then(|| self.finer[place(step)])?
    }
}

fn place(step: IVec3) -> usize {
    (step + 1).dot(IVec3::new(1, 4, 16)) as usize
}

/// A downsampling rule of your own. [`Downsample::register`] makes it a choice like the others.
pub trait CustomDownsample: Sync {
    /// The rule's name in options and sweeps.
    fn name(&self) -> &'static str;

    /// Computes the coarse node's cells. A cell whose eight children are all opaque must be opaque.
    /// Many threads call this at once, and the same family must always give the same cells.
    fn cells(&self, family: &Family<'_>) -> Cells;
}

named! {
    /// The rule that makes coarse cells, for worlds that do not generate their own.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Downsample {
        /// Keeps thin surfaces closed, keeps ground and water at their height, and averages the
        /// visible colours.
        #[default]
        Coverage = "coverage",
        /// Fills a cell if half of its children are filled.
        Majority = "majority",
        /// Fills a cell if any child is filled.
        Any = "any",
        ..CustomDownsample
    }
}

impl Downsample {
    /// The cells of a family's node.
    pub fn cells(self, family: &Family<'_>) -> Cells {
        let _zone = zone!("downsample");
        match self {
            Self::Coverage => coverage::cells(family),
            Self::Majority => counting::cells(family, counting::HALF_FILLED),
            Self::Any => counting::cells(family, 1),
            Self::Custom(rule) => rule.cells(family),
        }
    }

    /// The cells that differ between two families of one node, each with its material in both. The
    /// families must differ only within the `touched` coarse cells. The default rule leaves out changes
    /// of colour that are not beside those.
    pub fn differences(
        self,
        families: [&Family<'_>; 2],
        touched: &Plane,
    ) -> Vec<(CellPos, [MaterialId; 2])> {
        let (compared, [before, after]) = match self {
            Self::Coverage => coverage::cells_near(families, touched),
            _ => (Plane::FULL, families.map(|family| self.cells(family))),
        };
        let pairs = compared.cells().map(|cell| (cell, [before[cell], after[cell]]));
        pairs.filter(|(_, [before, after])| before != after).collect()
    }

    /// Like [`Self::cells`], but packed into a chunk.
    pub fn chunk(self, family: &Family<'_>) -> Chunk {
        let is_air =
            |child: NodeKey| family.chunk(child.index - 2 * family.key.index) == Some(&Chunk::AIR);
        // A fast path for sparse worlds, whose small objects vanish at most coarse levels.
        if family.key.children().into_iter().all(is_air) {
            return Chunk::AIR;
        }
        Chunk::pack(&self.cells(family), family.materials, family.key.level)
    }
}
