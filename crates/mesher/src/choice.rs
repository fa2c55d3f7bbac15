//! The choice of mesher, and the way to add one.

use farfield_jobs::Scratch;
use farfield_options::named;
use farfield_storage::Node;
use farfield_view::{Technique, Techniques};

use crate::{Algorithm, Mesh, MeshOptions, Mesher, PackedMesh};

/// A mesher of your own. [`MesherChoice::register`] makes it a choice like the others.
pub trait CustomMesher: Sync {
    /// The mesher's name in options and sweeps.
    fn name(&self) -> &'static str;

    /// Meshes one node of any level. Many workers call this at once. [`Mesh::from_quads`] builds a
    /// mesh from unsorted quads.
    fn mesh(&self, node: &Node, options: MeshOptions) -> Mesh;
}

named! {
    /// The mesher that `--mesher` chooses.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum MesherChoice {
        /// Six quads a cell.
        Naive = "naive",
        /// A quad for each exposed face.
        Culled = "culled",
        /// Greedy meshing, on the CPU's workers.
        #[default]
        Greedy = "greedy",
        /// Greedy meshing in compute shaders, with the same output.
        Compute = "compute",
        ..CustomMesher
    }
}

impl MesherChoice {
    /// The options that make this mesher's quads, without seam caps.
    pub fn options(self, off: Techniques) -> MeshOptions {
        let algorithm = match self {
            Self::Naive => Algorithm::Naive,
            Self::Culled => Algorithm::Culled,
            Self::Greedy | Self::Compute => Algorithm::Greedy,
            Self::Custom(mesher) => Algorithm::Custom(mesher),
        };
        MeshOptions { algorithm, ao: !off.contains(Technique::Ao), caps: false }
    }
}

impl MeshOptions {
    /// Meshes a node on the calling thread, in a worker's reused memory.
    pub fn mesh<'a>(self, node: &Node, scratch: &'a mut Scratch) -> &'a Mesh {
        let (mesher, mesh) = scratch.get::<(Mesher, Mesh)>();
        mesher.mesh(node, self, mesh);
        mesh
    }

    /// Meshes a node and packs the quads for the GPU. A scratch buffer that grew very large is freed.
    pub fn mesh_and_pack(self, node: &Node, scratch: &mut Scratch) -> PackedMesh {
        const MOST_KEPT_QUADS: usize = 8192;
        let mesh = self.mesh(node, scratch);
        let packed = PackedMesh::new(mesh, node.chunk.materials(), self.ao);
        if mesh.quads().len() > MOST_KEPT_QUADS {
            scratch.get::<(Mesher, Mesh)>().1 = Mesh::default();
        }
        packed
    }
}
