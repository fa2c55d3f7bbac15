//! Making a coarse chunk from the next finer level: the choice of rule, and what a rule is given.

mod colour;
mod counting;
mod coverage;
mod grid;
mod shape;
mod water;

use farfield_profile::zone;
use glam::IVec3;

pub use self::counting::downsample;
use crate::{Cells, Chunk, Facing, MaterialTable, NodeKey, Registry};

/// A coarse node that is to be made, and the chunks of the next finer level in and around it.
pub struct Family<'a> {
    /// The node.
    pub key: NodeKey,
    /// What the ids mean.
    pub materials: &'a MaterialTable,
    /// By place in a cube of 4 × 4 × 4 around the children.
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

    /// Asks `finer` for each of the [`Self::members`]. It must know the children.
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
    /// −1 or 2 on one axis for a neighbour. Edits are made coarse without knowing the neighbours.
    pub fn chunk(&self, step: IVec3) -> Option<&'a Chunk> {
        (step.min_element() >= -1 && step.max_element() <= 2).then(|| self.finer[place(step)])?
    }
}

fn place(step: IVec3) -> usize {
    (step + 1).dot(IVec3::new(1, 4, 16)) as usize
}

/// A rule of your own. [`Downsample::register`] makes it a choice like the others.
pub trait CustomDownsample: Sync {
    /// What options and sweeps call it.
    fn name(&self) -> &'static str;

    /// The cells of the coarse node. One whose eight finer cells are all opaque must be opaque.
    /// Many threads call it at once, and the same family must always give the same cells.
    fn cells(&self, family: &Family<'_>) -> Cells;
}

static CUSTOM: Registry<&dyn CustomDownsample> = Registry::empty();

/// A registered [`CustomDownsample`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DownsampleId(usize);

/// How a stored world's coarse cells are made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Downsample {
    /// Keeps thin surfaces closed, ground and water at their height, and the colours that show.
    #[default]
    Coverage,
    /// Fills a cell if half of its children are filled.
    Majority,
    /// Fills a cell if any child is filled.
    Any,
    /// One of your own.
    Custom(DownsampleId),
}

impl Downsample {
    #[doc(hidden)]
    pub const BUILT_IN: &'static [(&'static str, Self)] =
        &[("coverage", Self::Coverage), ("majority", Self::Majority), ("any", Self::Any)];

    /// Adds a rule to those that this process knows by name. Panics if its name is taken.
    pub fn register(rule: &'static dyn CustomDownsample) -> Self {
        Self::Custom(DownsampleId(CUSTOM.add(
            rule.name(),
            rule,
            Self::BUILT_IN.iter().map(|one| one.0),
        )))
    }

    #[doc(hidden)]
    pub fn registered() -> impl Iterator<Item = (&'static str, Self)> {
        (0..).zip(CUSTOM.all()).map(|(n, one)| (one.0, Self::Custom(DownsampleId(n))))
    }

    /// The cells of a family's node.
    pub fn cells(self, family: &Family<'_>) -> Cells {
        let _zone = zone!("downsample");
        match self {
            Self::Coverage => coverage::cells(family),
            Self::Majority => counting::cells(family, counting::HALF_FILLED),
            Self::Any => counting::cells(family, 1),
            Self::Custom(DownsampleId(id)) => CUSTOM.get(id).cells(family),
        }
    }

    /// Those cells as a chunk.
    pub fn chunk(self, family: &Family<'_>) -> Chunk {
        let is_air =
            |child: NodeKey| family.chunk(child.index - 2 * family.key.index) == Some(&Chunk::AIR);
        // A small thing far from any other is air at most levels.
        if family.key.children().into_iter().all(is_air) {
            return Chunk::AIR;
        }
        Chunk::pack(&self.cells(family), family.materials, family.key.level)
    }
}
