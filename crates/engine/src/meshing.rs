//! The choice of mesher.

use farfield_jobs::Scratch;
use farfield_mesher::{Algorithm, Mesh, MeshOptions, Mesher};
use farfield_storage::Node;

use crate::text::Named;
use crate::{Technique, Techniques};

/// What turns chunks into quads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MesherChoice {
    /// Six quads a cell.
    Naive,
    /// A quad for each exposed face.
    Culled,
    /// Merged faces, on the workers.
    #[default]
    Greedy,
    /// The same quads, in compute shaders.
    Compute,
}

impl Named for MesherChoice {
    const ALL: &'static [(&'static str, Self)] = &[
        ("naive", Self::Naive),
        ("culled", Self::Culled),
        ("greedy", Self::Greedy),
        ("compute", Self::Compute),
    ];
}

impl MesherChoice {
    /// The options that make this mesher's quads, without seam caps.
    pub fn options(self, off: Techniques) -> MeshOptions {
        let mut options = MeshOptions::default();
        options.ao = !off.contains(Technique::Ao);
        options.algorithm = match self {
            Self::Naive => Algorithm::Naive,
            Self::Culled => Algorithm::Culled,
            Self::Greedy | Self::Compute => Algorithm::Greedy,
        };
        options
    }

    /// This mesher's quads, made on the calling thread.
    pub(crate) fn mesh_on_cpu<'a>(
        self,
        node: &Node,
        options: MeshOptions,
        scratch: &'a mut Scratch,
    ) -> &'a Mesh {
        let (mesher, mesh) = scratch.get::<(Mesher, Mesh)>();
        mesher.mesh(node, options, mesh);
        mesh
    }
}
