//! The one interface between a world and everything that reads it.

use std::error::Error;
use std::sync::Arc;

use glam::{DVec3, IVec3};

use crate::terraces::with_terraces;
use crate::{
    AppearanceMap, Apron, BlockBox, CellPos, Chunk, Class, Downsample, MaterialId, MaterialTable,
    NodeKey,
};

/// A chunk and the shell around it: a mesher's whole input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// The node's own cells.
    pub chunk: Chunk,
    /// The cells of the same level that surround them.
    pub apron: Apron,
}

impl Node {
    /// Air, within and around.
    pub const AIR: Self = Self { chunk: Chunk::AIR, apron: Apron::AIR };

    /// A node of `level` that is one material, within and around.
    pub fn uniform(material: MaterialId, materials: &MaterialTable, level: u8) -> Self {
        let apron = Apron::uniform(materials.class(material, level));
        Self { chunk: Chunk::uniform(material, materials, level), apron }
    }

    /// The class of a cell of the chunk or of the apron, at coordinates from −1 to 32.
    pub fn class(&self, cell: IVec3) -> Option<Class> {
        match CellPos::checked(cell) {
            Some(cell) => self.chunk.class(cell),
            None => self.apron.class(cell),
        }
    }
}

/// What is known of a node without making it. It holds for the node and all its descendants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    /// Every cell is air.
    Air,
    /// Every cell is opaque, and so is every cell that shares a face with one.
    Solid,
    /// Every cell is liquid, and every cell that shares a face with one is liquid or opaque.
    Submerged,
    /// The node may have faces. This answer is always safe, but costs generating the node.
    Mixed,
}

/// Why a source could not answer.
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct SourceError(Arc<dyn Error + Send + Sync>);

impl SourceError {
    /// A failure whose message names the file, the cause and what to do.
    pub fn new(cause: impl Error + Send + Sync + 'static) -> Self {
        Self(Arc::new(cause))
    }
}

/// A world that can be read at any level up to [`NodeKey::MAX_LEVEL`], from many threads at once.
/// The same query must always get the same answer, until [`Self::check`] fails.
pub trait VoxelSource: Send + Sync {
    /// The materials that the ids in the world's chunks refer to.
    fn materials(&self) -> &MaterialTable;

    /// A box outside which all is air, or `None` for an endless world.
    fn bounds(&self) -> Option<BlockBox>;

    /// A cheap and conservative summary of a node.
    fn fill(&self, key: NodeKey) -> Fill;

    /// Whether a node is known to be all air. Unlike [`Self::fill`], it answers for every level up
    /// to [`NodeKey::ROOT_LEVEL`]. A source whose parts may lie far apart should answer from an
    /// index, so that a search of the octree does not visit the space between them.
    fn is_air(&self, key: NodeKey) -> bool {
        self.bounds().is_some_and(|bounds| key.blocks().intersection(bounds).is_empty())
            || (key.level <= NodeKey::MAX_LEVEL && self.fill(key) == Fill::Air)
    }

    /// A node's exact cells, whatever its [`Fill`]. The apron agrees with the neighbours' chunks,
    /// except that it may be anything around a chunk of air.
    fn node(&self, key: NodeKey) -> Node;

    /// A node, with a map of what the blocks of its ground look like. By default the map is estimated
    /// from the node's cells. Ground without a map is lit by its cells' faces.
    fn mapped_node(&self, key: NodeKey) -> (Node, Option<AppearanceMap>) {
        with_terraces(self.node(key), key.level)
    }

    /// A coarse node's geometric error: how far, in blocks, its visible surface may lie from that
    /// of any finer level. A LOD metric can keep a node coarse where this is small. The width of a
    /// cell is always a safe answer.
    fn deviation_blocks(&self, key: NodeKey) -> f64 {
        key.cell_blocks() as f64
    }

    /// The downsampling rule for edits to this world, and for tiling it.
    fn downsample(&self) -> Downsample {
        Downsample::default()
    }

    /// Fails permanently once a read has failed and the source has answered with air instead. Call
    /// it after reading, and before showing or saving anything that was read.
    fn check(&self) -> Result<(), SourceError> {
        Ok(())
    }

    /// The memory that the source holds once every level has been read.
    fn resident_bytes(&self) -> usize;

    /// An eye and its target that show the world well. An endless world's is within 200 blocks of the
    /// ground. A bounded world without one is seen whole.
    fn viewpoint(&self) -> Option<[DVec3; 2]> {
        None
    }

    /// For an endless world with surfaces above one another: an eye among them that sees far, and
    /// its target. Benchmarks then start there instead of on a summit, and fly between the surfaces
    /// instead of over them.
    fn vista(&self) -> Option<[DVec3; 2]> {
        None
    }
}

/// The full-detail nodes within `bounds` that may hold anything but air, in a fixed order.
pub fn occupied_nodes(source: &dyn VoxelSource, bounds: BlockBox) -> impl Iterator<Item = NodeKey> {
    let mut stack = NodeKey::roots().to_vec();
    std::iter::from_fn(move || {
        loop {
            let key = stack.pop()?;
            if key.blocks().intersection(bounds).is_empty() || source.is_air(key) {
                continue;
            } else if key.level == 0 {
                return Some(key);
            }
            stack.extend(key.children());
        }
    })
}
