//! Meshing a whole bounded world on the GPU, and adding up what it holds.

use std::sync::Arc;

use farfield_gpu::Gpu;
use farfield_jobs::{Pool, Scratch};
use farfield_mesher::{Algorithm, MeshOptions, Survey};
use farfield_storage::{NodeKey, VoxelSource};

use crate::{BlockingMesher, ComputeError, PackedNode};

/// Enough nodes that a job's overhead is small beside its work.
const NODES_PER_JOB: usize = 16;
/// Enough nodes to fill a GPU, and to make the wait for it small beside its work.
const NODES_PER_BATCH: usize = 256;

/// [`Survey::run`] in compute: `pool` makes and packs the nodes, and `gpu` meshes them.
/// Only the greedy algorithm has shaders, so any other runs on `pool`.
pub fn survey(
    gpu: &Arc<Gpu>,
    source: &Arc<dyn VoxelSource>,
    keys: &[NodeKey],
    options: MeshOptions,
    pool: &Pool,
    mut progress: impl FnMut(usize),
) -> Result<Survey, ComputeError> {
    if options.algorithm != Algorithm::Greedy {
        return Ok(Survey::run(source, keys, options, pool, progress)?);
    }
    let source = Arc::clone(source);
    let pack = move |key| {
        let node = source.node(key);
        let packed = PackedNode::new(&node, options);
        (key, node.chunk, packed)
    };
    let job =
        move |keys: Vec<NodeKey>, _: &mut Scratch| Vec::from_iter(keys.into_iter().map(&pack));

    let (mut mesher, mut whole) = (BlockingMesher::new(gpu)?, Survey::default());
    let (mut chunks, mut batch, mut taken) = (Vec::new(), Vec::new(), 0);
    pool.for_each(keys.chunks(NODES_PER_JOB).map(Vec::from), job, |nodes| {
        taken += nodes.len();
        for (key, chunk, packed) in nodes {
            chunks.push((key, chunk));
            batch.push(packed);
        }
        if batch.len() >= NODES_PER_BATCH || taken == keys.len() {
            mesher.for_each(&batch, |n, mesh| whole.add(chunks[n].0, &chunks[n].1, &mesh))?;
            chunks.clear();
            batch.clear();
            progress(taken);
        }
        Ok::<(), ComputeError>(())
    })?;

    Ok(whole)
}
