//! Meshing a whole bounded world on the workers, and adding up what it holds.

use std::collections::BTreeSet;
use std::sync::Arc;

use farfield_jobs::{JobPanic, Pool, Scratch};
use farfield_profile::zone;
use farfield_storage::{BlockBox, Chunk, MaterialId, NodeKey, VoxelSource};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{Mesh, MeshOptions};

/// Splits `keys` into jobs. Long runs of neighbouring nodes share a generator's cached work, and
/// shorter runs at the end balance the load.
fn jobs(mut keys: &[NodeKey], workers: usize) -> impl Iterator<Item = Vec<NodeKey>> {
    std::iter::from_fn(move || {
        let count = (keys.len() / (3 * workers)).clamp(16, 1024).min(keys.len());
        keys.split_off(..count).filter(|run| !run.is_empty()).map(Vec::from)
    })
}

/// Totals over a set of chunks and their meshes. They do not depend on the order of the chunks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Survey {
    /// Cells that are not air.
    pub voxels: u64,
    /// The tight bounding box of those cells.
    pub bounds: BlockBox,
    /// The materials in use, air aside.
    pub materials: BTreeSet<MaterialId>,
    /// The memory of the chunks that are not all air.
    pub storage_bytes: u64,
    /// The total area of the quads.
    pub faces: u64,
    /// The number of quads.
    pub quads: u64,
    /// A hash of every quad's bytes, its index in its mesh, and its node.
    pub mesh_hash: u64,
}

impl Survey {
    /// Meshes the nodes `keys` of `source`. `progress` receives the number done.
    pub fn run(
        source: &Arc<dyn VoxelSource>,
        keys: &[NodeKey],
        options: MeshOptions,
        pool: &Pool,
        mut progress: impl FnMut(usize),
    ) -> Result<Self, JobPanic> {
        let source = Arc::clone(source);
        let job = move |keys: Vec<NodeKey>, scratch: &mut Scratch| {
            let mut part = Self::default();
            for &key in &keys {
                let node = source.node(key);
                part.add(key, &node.chunk, options.mesh(&node, scratch));
            }
            (keys.len(), part)
        };
        let (mut whole, mut done) = (Self::default(), 0);
        pool.for_each(jobs(keys, pool.threads()), job, |(count, part)| {
            whole.merge(part);
            done += count;
            progress(done);
            Ok::<(), JobPanic>(())
        })?;
        Ok(whole)
    }

    /// Adds one node to the totals.
    pub fn add(&mut self, key: NodeKey, chunk: &Chunk, mesh: &Mesh) {
        if *chunk == Chunk::AIR {
            return;
        }
        let _zone = zone!("survey");
        let (voxels, bounds) = chunk.occupancy(key);
        self.voxels += u64::from(voxels);
        self.bounds = self.bounds.union(bounds);
        self.materials.extend(chunk.materials().iter().filter(|id| **id != MaterialId::AIR));
        self.storage_bytes += chunk.bytes() as u64;
        self.faces += mesh.quads().iter().map(|quad| quad.area() as u64).sum::<u64>();
        self.quads += mesh.quads().len() as u64;
        if !mesh.quads().is_empty() {
            let seed = xxh3_64(bytemuck::bytes_of(&key.index.extend(key.level.into())));
            let hash = xxh3_64_with_seed(bytemuck::cast_slice(mesh.quads()), seed);
            self.mesh_hash = self.mesh_hash.wrapping_add(hash);
        }
    }

    fn merge(&mut self, other: Self) {
        self.voxels += other.voxels;
        self.bounds = self.bounds.union(other.bounds);
        self.materials.extend(other.materials);
        self.storage_bytes += other.storage_bytes;
        self.faces += other.faces;
        self.quads += other.quads;
        self.mesh_hash = self.mesh_hash.wrapping_add(other.mesh_hash);
    }
}
