//! A world's quads, gathered by material.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_assets::Atlas;
use farfield_content::Error;
use farfield_jobs::Pool;
use farfield_mesher::{Mesh, MesherChoice, Quad};
use farfield_storage::{NodeKey, VoxelSource, occupied_nodes};
use farfield_view::Techniques;
use glam::IVec3;

use crate::materials::Surface;

/// The most quads that fit in a .glb file's 4 GiB, with room for its tables and textures.
const MAX_QUADS: usize = 24_000_000;
const MAX_CHUNKS: usize = 1 << 24;
const NODES_PER_BATCH: usize = 256;

/// The quads of a bounded world, at full detail.
pub struct Model {
    pub(crate) source: Arc<dyn VoxelSource>,
    pub(crate) atlas: Atlas,
    /// Each quad with the index of its node, in an order that does not depend on the number of
    /// threads.
    pub(crate) parts: BTreeMap<Surface, Vec<(IVec3, Quad)>>,
    pub(crate) has_ao: bool,
}

impl Model {
    /// Meshes a world on the workers, with the techniques in `off` switched off. `progress`
    /// receives the chunks done and the total.
    pub fn mesh_on_cpu(
        source: Arc<dyn VoxelSource>,
        mesher: MesherChoice,
        off: Techniques,
        pool: &Pool,
        progress: impl FnMut(u64, u64),
    ) -> Result<Self, Error> {
        let options = mesher.options(off);
        Self::mesh_with(&source, options.ao, progress, |batch| {
            let source = Arc::clone(&source);
            let mesh = move |key, scratch: &mut _| options.mesh(&source.node(key), scratch).clone();
            Ok(pool.map(batch.iter().copied(), mesh)?)
        })
    }

    /// Builds a model from any mesher. `mesh` is given a batch of nodes, and returns their meshes in
    /// the same order. `has_ao` says whether they have ambient occlusion.
    pub fn mesh_with<E: From<Error>>(
        source: &Arc<dyn VoxelSource>,
        has_ao: bool,
        mut progress: impl FnMut(u64, u64),
        mut mesh: impl FnMut(&[NodeKey]) -> Result<Vec<Mesh>, E>,
    ) -> Result<Self, E> {
        let choose = |why: &str| {
            let how = "choose a part with --region, such as --region 0,-64,0,256,512,256";
            Error::Usage(format!("the world {why}: {how}"))
        };
        let too_large = || choose("is too large for one glTF file");
        let bounds = source.bounds().ok_or_else(|| choose("is endless"))?;
        let keys = Vec::from_iter(occupied_nodes(&**source, bounds).take(MAX_CHUNKS + 1));
        if keys.len() > MAX_CHUNKS {
            return Err(too_large().into());
        }
        let (atlas, parts) = (Atlas::builtin(), BTreeMap::new());
        let mut model = Self { source: Arc::clone(source), atlas, parts, has_ao };
        for (n, batch) in keys.chunks(NODES_PER_BATCH).enumerate() {
            progress((n * NODES_PER_BATCH) as u64, keys.len() as u64);
            batch.iter().zip(&mesh(batch)?).for_each(|(key, mesh)| model.add(*key, mesh));
            if model.quads() > MAX_QUADS {
                return Err(too_large().into());
            }
        }
        source.check().map_err(Error::from)?;
        if model.parts.is_empty() { Err(Error::EmptyWorld.into()) } else { Ok(model) }
    }

    fn add(&mut self, key: NodeKey, mesh: &Mesh) {
        let alike = |a: &Quad, b: &Quad| (a.material(), a.facing()) == (b.material(), b.facing());
        for run in mesh.quads().chunk_by(alike) {
            let surface = Surface::of(run[0], self.source.materials(), &self.atlas);
            self.parts
                .entry(surface)
                .or_default()
                .extend(run.iter().map(|quad| (key.index, *quad)));
        }
    }

    /// The number of quads. Each becomes four vertices and two triangles.
    pub fn quads(&self) -> usize {
        self.parts.values().map(Vec::len).sum()
    }
}
