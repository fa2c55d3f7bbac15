//! A world's quads, gathered by material.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_assets::Atlas;
use farfield_content::{Error, MesherChoice, Techniques};
use farfield_jobs::{Pool, Scratch};
use farfield_mesher::{Mesh, Quad};
use farfield_storage::{NodeKey, VoxelSource, occupied_nodes};
use glam::IVec3;

use crate::materials::Surface;

/// What fits the 4 GiB of a .glb file, with room for its tables and textures.
const MAX_QUADS: usize = 24_000_000;
const MAX_CHUNKS: usize = 1 << 24;
const NODES_PER_BATCH: usize = 256;

/// The quads of a bounded world, at full detail.
pub struct Model {
    pub(crate) source: Arc<dyn VoxelSource>,
    pub(crate) atlas: Atlas,
    /// Each quad with the index of its node, in an order that no thread count changes.
    pub(crate) parts: BTreeMap<Surface, Vec<(IVec3, Quad)>>,
    pub(crate) has_ao: bool,
}

impl Model {
    /// Meshes a world on the workers, with a mesher and without some techniques. `progress` is
    /// given the chunks done and the total.
    pub fn mesh_on_cpu(
        source: Arc<dyn VoxelSource>,
        mesher: MesherChoice,
        off: Techniques,
        pool: &Pool,
        progress: impl FnMut(u64, u64),
    ) -> Result<Self, Error> {
        let options = mesher.options(off);
        Self::gather(&source, options.ao, progress, |batch| {
            let source = Arc::clone(&source);
            in_order(pool, batch, move |key, scratch| {
                mesher.mesh_on_cpu(&source.node(key), options, scratch).clone()
            })
        })
    }

    /// The same, but with `gpu`, greedy meshing is done in compute.
    #[cfg(feature = "vulkan")]
    pub fn mesh(
        source: Arc<dyn VoxelSource>,
        (mesher, off): (MesherChoice, Techniques),
        gpu: Option<&Arc<farfield_gpu::Gpu>>,
        pool: &Pool,
        progress: impl FnMut(u64, u64),
    ) -> Result<Self, Error> {
        use farfield_mesher_compute::{BlockingMesher, PackedNode};
        let options = mesher.options(off);
        let Some(gpu) = gpu.filter(|_| options.algorithm == farfield_mesher::Algorithm::Greedy)
        else {
            return Self::mesh_on_cpu(source, mesher, off, pool, progress);
        };
        let mut compute = BlockingMesher::new(gpu)?;
        let model = Self::gather(&source, options.ao, progress, |batch| {
            let source = Arc::clone(&source);
            let pack = move |key, _: &mut _| PackedNode::new(&source.node(key), options);
            Ok(compute.mesh(&in_order(pool, batch, pack)?)?)
        });
        gpu.check_validation()?;
        model
    }

    fn gather(
        source: &Arc<dyn VoxelSource>,
        has_ao: bool,
        mut progress: impl FnMut(u64, u64),
        mut mesh: impl FnMut(&[NodeKey]) -> Result<Vec<Mesh>, Error>,
    ) -> Result<Self, Error> {
        let choose = |why: &str| {
            let how = "choose a part with --region, such as --region 0,-64,0,256,512,256";
            Error::Usage(format!("the world {why}: {how}"))
        };
        let too_large = || choose("is too large for one glTF file");
        let bounds = source.bounds().ok_or_else(|| choose("is endless"))?;
        let keys = Vec::from_iter(occupied_nodes(&**source, bounds).take(MAX_CHUNKS + 1));
        if keys.len() > MAX_CHUNKS {
            return Err(too_large());
        }
        let (atlas, parts) = (Atlas::builtin(), BTreeMap::new());
        let mut model = Self { source: Arc::clone(source), atlas, parts, has_ao };
        for (n, batch) in keys.chunks(NODES_PER_BATCH).enumerate() {
            progress((n * NODES_PER_BATCH) as u64, keys.len() as u64);
            batch.iter().zip(&mesh(batch)?).for_each(|(key, mesh)| model.add(*key, mesh));
            if model.quads() > MAX_QUADS {
                return Err(too_large());
            }
        }
        source.check()?;
        if model.parts.is_empty() { Err(Error::EmptyWorld) } else { Ok(model) }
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

    /// The number of its quads. Each becomes four vertices and two triangles.
    pub fn quads(&self) -> usize {
        self.parts.values().map(Vec::len).sum()
    }
}

fn in_order<T: Send + 'static>(
    pool: &Pool,
    keys: &[NodeKey],
    job: impl Fn(NodeKey, &mut Scratch) -> T + Send + Sync + 'static,
) -> Result<Vec<T>, Error> {
    let mut results = BTreeMap::new();
    let numbered = move |(n, key), scratch: &mut Scratch| (n, job(key, scratch));
    pool.for_each(keys.iter().copied().enumerate(), numbered, |(n, result)| {
        results.insert(n, result);
        Ok::<(), Error>(())
    })?;
    Ok(results.into_values().collect())
}
