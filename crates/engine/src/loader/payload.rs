//! What a resident node holds, and how that gets into GPU memory.
//!
//! A payload is a mesh of quads, made on a worker or in compute, or else the ray marcher's tree. The
//! rest of the loader treats payloads as opaque.

use std::sync::Arc;
use std::task::Poll;

use farfield_gpu::{Gpu, Recorder};
use farfield_jobs::Scratch;
use farfield_mesher::{MeshOptions, PackedMesh};
use farfield_mesher_compute::{ComputeMesher, Job, PackedNode};
use farfield_renderer::{MeshStore, NodeTree, Reservation};
use farfield_storage::{BlockBox, Node, NodeKey};
use farfield_stream::MeshSlot;

use super::memory::MemoryPlan;
use crate::{Error, MesherChoice, Settings};

/// The settings that decide a node's payload. When they change, every resident node is renewed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PayloadFormat {
    Mesh {
        options: MeshOptions,
        /// The coarsest level that has ambient occlusion.
        ao_level: u32,
        is_in_compute: bool,
    },
    Tree,
}

impl PayloadFormat {
    pub(super) fn new(settings: &Settings) -> Self {
        if !settings.draw.draws_quads() {
            return Self::Tree;
        }
        let mut options = settings.mesher.options(settings.off);
        options.caps = true;
        let is_in_compute = settings.mesher == MesherChoice::Compute;
        Self::Mesh { options, ao_level: settings.ao_level, is_in_compute }
    }

    /// Whether payloads of `other` can still be drawn once this format is in use.
    pub(crate) fn can_draw(self, other: Self) -> bool {
        (self == Self::Tree) == (other == Self::Tree)
    }

    /// The format that gives the same bytes without help from the GPU.
    pub(super) fn on_cpu(mut self) -> Self {
        if let Self::Mesh { is_in_compute, .. } = &mut self {
            *is_in_compute = false;
        }
        self
    }

    pub(super) fn make(self, node: &Node, level: u8, scratch: &mut Scratch) -> Payload {
        let Self::Mesh { mut options, ao_level, is_in_compute } = self else {
            return Payload::Tree { tree: NodeTree::new(node, scratch), staged_words: 0 };
        };
        options.ao &= u32::from(level) <= ao_level;
        if is_in_compute {
            Payload::Cells(PackedNode::new(node, options))
        } else {
            Payload::Mesh { mesh: options.mesh_and_pack(node, scratch), staged_words: 0 }
        }
    }
}

/// The part of a node's payload that has yet to reach the arena.
#[derive(Default)]
pub(super) enum Payload {
    #[default]
    Nothing,
    /// A mesh that a worker made.
    Mesh { mesh: PackedMesh, staged_words: usize },
    /// A tree that a worker made.
    Tree { tree: NodeTree, staged_words: usize },
    /// Cells that wait for the compute mesher.
    Cells(PackedNode),
    /// Cells whose quads the compute mesher is counting.
    Counting(Job),
}

impl Payload {
    pub(super) fn heap_bytes(&self) -> u64 {
        match self {
            Self::Mesh { mesh, .. } => size_of_val(&*mesh.words) as u64,
            Self::Tree { tree, .. } => size_of_val(&*tree.words) as u64,
            Self::Cells(cells) => cells.bytes(),
            Self::Nothing | Self::Counting(_) => 0,
        }
    }
}

/// Puts payloads into the mesh store.
pub(crate) struct PayloadStore {
    pub(crate) meshes: MeshStore,
    gpu: Arc<Gpu>,
    /// The compute mesher is made when it is first needed, and is then kept.
    compute: Option<ComputeMesher>,
}

impl PayloadStore {
    pub(super) fn new(gpu: &Arc<Gpu>, memory: &MemoryPlan) -> Result<Self, Error> {
        let meshes = MeshStore::new(gpu, &memory.budget, memory.upload_bytes)?;
        Ok(Self { meshes, gpu: Arc::clone(gpu), compute: None })
    }

    /// Makes whatever is needed to store payloads of `format`.
    pub(super) fn prepare_for(
        &mut self,
        format: PayloadFormat,
        memory: &MemoryPlan,
    ) -> Result<(), Error> {
        if format != format.on_cpu() && self.compute.is_none() {
            self.compute =
                Some(ComputeMesher::new(&self.gpu, &memory.budget, 2 * memory.upload_bytes)?);
        }
        Ok(())
    }

    /// Returns whether any shader that makes payloads was reloaded.
    pub(crate) fn reload_shaders(&mut self) -> Result<bool, Error> {
        self.compute.iter_mut().try_for_each(ComputeMesher::reload_shaders)?;
        Ok(self.compute.is_some())
    }

    /// Starts a submission.
    pub(super) fn begin(&mut self, recorder: &Recorder<'_>) -> Result<(), Error> {
        self.meshes.begin(recorder)?;
        Ok(self.compute.iter_mut().try_for_each(|compute| compute.begin(recorder))?)
    }

    /// Starts the GPU's work on all of `payloads`, or on none if it has no room for them yet.
    /// Returns whether it did.
    pub(super) fn start<'a>(&mut self, payloads: impl Iterator<Item = &'a mut Payload>) -> bool {
        let Some(compute) = &mut self.compute else { return true };
        let payloads = Vec::from_iter(payloads);
        let waiting = payloads.iter().filter_map(|payload| match payload {
            Payload::Cells(cells) => Some(cells),
            _ => None,
        });
        if !compute.has_room(&Vec::from_iter(waiting)) {
            return false;
        }
        for payload in payloads {
            if let Payload::Cells(cells) = payload {
                *payload = Payload::Counting(compute.submit(cells));
            }
        }
        true
    }

    /// The room that a payload needs in the arena, if any. It is pending while the GPU counts.
    pub(super) fn reservation(
        &self,
        payload: &Payload,
        key: NodeKey,
        bounds: BlockBox,
    ) -> Poll<Option<Reservation>> {
        let size = match (payload, &self.compute) {
            (Payload::Nothing, _) => return Poll::Ready(None),
            (Payload::Tree { tree, .. }, _) => {
                let reservation =
                    (tree.classes != 0).then(|| Reservation::of_tree(key, bounds, tree));
                return Poll::Ready(reservation);
            }
            (Payload::Mesh { mesh, .. }, _) => Some((mesh.counts, mesh.format)),
            (Payload::Counting(job), Some(compute)) => {
                compute.counts(job).zip(compute.stored_format(job))
            }
            _ => None,
        };
        let Some((counts, format)) = size else { return Poll::Pending };
        Poll::Ready((counts.total() > 0).then(|| Reservation::new(key, bounds, counts, format)))
    }

    /// Writes as much of a payload to its slot as this submission's upload cap allows, and returns
    /// whether all of it is there. A payload with no slot is discarded.
    pub(super) fn write(&mut self, payload: &mut Payload, slot: Option<MeshSlot>) -> bool {
        if let Payload::Mesh { mesh: PackedMesh { words, .. }, staged_words }
        | Payload::Tree { tree: NodeTree { words, .. }, staged_words } = &mut *payload
            && let Some(slot) = slot
        {
            *staged_words += self.meshes.write(slot, words, *staged_words);
            if *staged_words < words.len() {
                return false;
            }
        }
        if let (Payload::Counting(job), Some(compute)) =
            (std::mem::take(payload), &mut self.compute)
        {
            match slot {
                Some(slot) => compute.store(job, self.meshes.address_of(slot)),
                None => compute.discard(job),
            }
        }
        true
    }

    /// Records this submission's uploads and meshing, and returns the bytes uploaded.
    pub(crate) fn record(&mut self, recorder: &mut Recorder<'_>) -> u64 {
        self.meshes.flush(recorder);
        let compute_bytes = self.compute.as_mut().map_or(0, |compute| {
            compute.record(recorder);
            compute.upload_bytes()
        });
        self.meshes.upload_bytes() + compute_bytes
    }

    /// Whether the GPU has finished every payload that it was given.
    pub(crate) fn is_idle(&self) -> bool {
        self.compute.as_ref().is_none_or(ComputeMesher::is_idle)
    }
}
