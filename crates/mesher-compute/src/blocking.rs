//! Meshes many nodes and reads their quads back, for work outside a frame loop.

use std::collections::VecDeque;
use std::sync::Arc;

use farfield_gpu::{Budget, Buffer, Frames, Gpu, GpuError, Memory, vk};
use farfield_mesher::{Mesh, Quad};
use farfield_profile::zone;

use crate::{ComputeError, ComputeMesher, Job, PackedNode};

const INPUT_BYTES: u64 = 8 << 20;
/// The quads of one submission: five times the largest mesh.
const OUTPUT_QUADS: usize = 1 << 20;
const QUAD_BYTES: u64 = size_of::<Quad>() as u64;

/// A [`ComputeMesher`] that makes its own submissions and waits for them. It holds 33 MiB.
pub struct BlockingMesher {
    frames: Frames,
    mesher: ComputeMesher,
    quads: Buffer,
    readback: Buffer,
}

impl BlockingMesher {
    /// A mesher on `gpu`, outside any budget.
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self, GpuError> {
        let output = |memory| Buffer::new(gpu, "quads", OUTPUT_QUADS as u64 * QUAD_BYTES, memory);
        Ok(Self {
            frames: Frames::new(gpu)?,
            mesher: ComputeMesher::new(gpu, &Budget::new(u64::MAX), INPUT_BYTES)?,
            quads: output(Memory::Device)?,
            readback: output(Memory::Readback)?,
        })
    }

    /// The mesh of each node.
    pub fn mesh(&mut self, nodes: &[PackedNode]) -> Result<Vec<Mesh>, ComputeError> {
        let mut meshes = Vec::with_capacity(nodes.len());
        self.for_each(nodes, |_, mesh| meshes.push(mesh))?;
        Ok(meshes)
    }

    /// Gives `each` every node's number and mesh, in order, and holds only a few meshes at once.
    /// After an error, the meshes that it was given are not to be trusted.
    pub fn for_each(
        &mut self,
        nodes: &[PackedNode],
        each: impl FnMut(usize, Mesh),
    ) -> Result<(), ComputeError> {
        let _zone = zone!("mesh and read back");
        let mut jobs = VecDeque::new();
        let result = self.run(nodes, &mut jobs, each);
        jobs.into_iter().for_each(|job| self.mesher.discard(job));
        result
    }

    /// Each submission writes the meshes that were counted before it, and counts more.
    fn run(
        &mut self,
        nodes: &[PackedNode],
        jobs: &mut VecDeque<Job>,
        mut each: impl FnMut(usize, Mesh),
    ) -> Result<(), ComputeError> {
        let (mut waiting, mut done) = (nodes.iter().peekable(), 0);
        while done < nodes.len() || !self.mesher.is_idle() {
            let mut recorder = self.frames.begin()?;
            self.mesher.begin(&recorder)?;
            let (mut emitted, mut used) = (Vec::new(), 0);
            while let Some(counts) = jobs.front().and_then(|job| self.mesher.counts(job))
                && let Some(job) = jobs.pop_front_if(|_| used + counts.total() <= OUTPUT_QUADS)
            {
                let address = self.quads.writes().offset(used as u64 * QUAD_BYTES);
                self.mesher.emit(job, address, counts.total());
                emitted.push((used, counts));
                used += counts.total();
            }
            while let Some(node) = waiting.next_if(|node| self.mesher.has_room(&[node])) {
                jobs.push_back(self.mesher.submit(node));
            }
            self.mesher.record(&mut recorder);
            if used > 0 {
                let written = vk::BufferCopy::default().size(used as u64 * QUAD_BYTES);
                recorder.transfer(c"read quads", |pass| {
                    pass.copy(&self.quads, &self.readback, &[written]);
                });
            }
            let frame_index = recorder.submit()?;
            self.frames.finish(frame_index)?;
            for (first, counts) in emitted {
                let quads = self.readback.read()[first..][..counts.total()].to_vec();
                each(done, Mesh::from_groups(quads, counts));
                done += 1;
            }
        }
        Ok(())
    }
}
