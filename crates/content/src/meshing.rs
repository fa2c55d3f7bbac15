//! The choice of mesher, and the way to add one.

use farfield_jobs::Scratch;
use farfield_mesher::{Algorithm, CustomAlgorithm, Mesh, MeshOptions, Mesher, StoredMesh};
use farfield_options::{Named, Registry};
use farfield_profile::zone;
use farfield_storage::Node;

use crate::{Technique, Techniques};

/// A mesher of your own. [`MesherChoice::register`] makes it a choice like the others.
pub trait CustomMesher: Sync {
    /// What options and sweeps call it.
    fn name(&self) -> &'static str;

    /// The quads of one node, of any level. The workers call it, many at once.
    /// [`Mesh::from_quads`] sorts quads into a mesh.
    fn mesh(&self, node: &Node, options: MeshOptions) -> Mesh;
}

/// A registered [`CustomMesher`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MesherId(usize);

static CUSTOM: Registry<&dyn CustomMesher> = Registry::empty();

impl MesherId {
    fn choose_in(self, options: &mut MeshOptions) {
        options.algorithm = Algorithm::Custom;
        options.custom = Some(CustomAlgorithm::new(self.0, |id, node, options| {
            let _zone = zone!("custom mesh");
            CUSTOM.get(id).mesh(node, options)
        }));
    }
}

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
    /// One of your own, on the workers.
    Custom(MesherId),
}

impl Named for MesherChoice {
    const ALL: &'static [(&'static str, Self)] = &[
        ("naive", Self::Naive),
        ("culled", Self::Culled),
        ("greedy", Self::Greedy),
        ("compute", Self::Compute),
    ];

    fn known() -> Vec<(&'static str, Self)> {
        let custom = (0..).zip(CUSTOM.all()).map(|(n, one)| (one.0, Self::Custom(MesherId(n))));
        Self::ALL.iter().copied().chain(custom).collect()
    }
}

impl MesherChoice {
    /// Adds a mesher to those that this process knows by name. Panics if its name is taken.
    pub fn register(mesher: &'static dyn CustomMesher) -> Self {
        Self::Custom(MesherId(CUSTOM.add(mesher.name(), mesher, Self::ALL.iter().map(|one| one.0))))
    }

    /// The options that make this mesher's quads, without seam caps.
    pub fn options(self, off: Techniques) -> MeshOptions {
        let mut options = MeshOptions::default();
        options.ao = !off.contains(Technique::Ao);
        match self {
            Self::Naive => options.algorithm = Algorithm::Naive,
            Self::Culled => options.algorithm = Algorithm::Culled,
            Self::Greedy | Self::Compute => options.algorithm = Algorithm::Greedy,
            Self::Custom(id) => id.choose_in(&mut options),
        }
        options
    }

    /// This mesher's quads, made on the calling thread. `options` start from [`Self::options`].
    pub fn mesh_on_cpu<'a>(
        self,
        node: &Node,
        mut options: MeshOptions,
        scratch: &'a mut Scratch,
    ) -> &'a Mesh {
        let (mesher, mesh) = scratch.get::<(Mesher, Mesh)>();
        if let Self::Custom(id) = self {
            id.choose_in(&mut options);
        }
        mesher.mesh(node, options, mesh);
        mesh
    }

    /// [`Self::mesh_on_cpu`], for the arena. The scratch gives up a buffer that grew very large.
    #[doc(hidden)]
    pub fn mesh_to_store(
        self,
        node: &Node,
        options: MeshOptions,
        scratch: &mut Scratch,
    ) -> StoredMesh {
        const MOST_KEPT_QUADS: usize = 8192;
        let mesh = self.mesh_on_cpu(node, options, scratch);
        let stored = StoredMesh::new(mesh, node.chunk.materials(), options.ao);
        if mesh.quads().len() > MOST_KEPT_QUADS {
            scratch.get::<(Mesher, Mesh)>().1 = Mesh::default();
        }
        stored
    }
}
