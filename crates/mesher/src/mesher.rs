//! The choice of algorithm, and the memory that it reuses.

use farfield_profile::zone;
use farfield_storage::{Chunk, Node};

use crate::cellwise::Cellwise;
use crate::greedy::Greedy;
use crate::{CpuPath, Mesh};

/// How faces become quads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// Six quads for every cell, hidden or not.
    Naive,
    /// One quad for every exposed face, found cell by cell: the reference for the others.
    Culled,
    /// Exposed faces as maximal runs in a row, stacked where consecutive rows have equal runs.
    #[default]
    Greedy,
}

/// What a mesh should hold. The default is greedy, with occlusion and without caps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshOptions {
    /// How faces become quads.
    pub algorithm: Algorithm,
    /// Whether corners are darkened. Faces then merge only where their shading stays the same.
    pub ao: bool,
    /// Whether to make [`Layer::Cap`](crate::Layer::Cap). A naive mesh is closed without it.
    pub caps: bool,
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self { algorithm: Algorithm::default(), ao: true, caps: false }
    }
}

/// A mesher for one thread. Once warm, it allocates nothing but room in its output.
pub struct Mesher {
    path: CpuPath,
    greedy: Box<Greedy>,
    cellwise: Cellwise,
}

impl Mesher {
    /// A mesher that uses the instructions of `path`. All paths give the same bytes.
    pub fn new(path: CpuPath) -> Self {
        Self { path, greedy: Box::default(), cellwise: Cellwise::default() }
    }

    /// Replaces `mesh` with the quads of `node`.
    pub fn mesh(&mut self, node: &Node, options: MeshOptions, mesh: &mut Mesh) {
        mesh.clear();
        if node.chunk == Chunk::AIR {
            return;
        }
        let _zone = zone!("mesh");
        match options.algorithm {
            Algorithm::Greedy => self.path.mesh(&mut self.greedy, node, options, mesh),
            Algorithm::Naive | Algorithm::Culled => self.cellwise.mesh(node, options, mesh),
        }
    }
}

impl Default for Mesher {
    fn default() -> Self {
        Self::new(CpuPath::fastest())
    }
}
