//! What a resident node holds, and how that gets into GPU memory.
//!
//! A payload is a mesh of quads, made on a worker or in compute, or else the ray marcher's tree. A
//! node may also have an appearance map. The rest of the loader treats payloads as opaque.

use std::sync::Arc;
use std::task::Poll;

use farfield_gpu::{Gpu, Recorder};
use farfield_jobs::Scratch;
use farfield_mesher::{MeshOptions, PackedMesh};
use farfield_mesher_compute::{ComputeMesher, Job, PackedNode};
use farfield_renderer::{MeshStore, NodePart, NodeTree, Reservation};
use farfield_storage::{AppearanceMap, BlockBox, Node, NodeKey};
use farfield_stream::MeshSlot;
use farfield_view::Technique;

use super::memory::MemoryPlan;
use crate::{Error, MesherChoice, Settings};

/// The settings that decide a node's payload. When they change, every resident node is renewed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PayloadFormat {
    /// `None` for a tree.
    mesh: Option<MeshFormat>,
    pub(super) has_appearance: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct MeshFormat {
    options: MeshOptions,
    /// The coarsest level that has ambient occlusion.
    ao_level: u32,
    is_in_compute: bool,
}

impl PayloadFormat {
    pub(super) fn new(settings: &Settings) -> Self {
        let mut options = settings.mesher.options(settings.off);
        options.caps = true;
        let is_in_compute = settings.mesher == MesherChoice::Compute;
        let mesh = MeshFormat { options, ao_level: settings.ao_level, is_in_compute };
        Self {
            mesh: settings.draw.draws_quads().then_some(mesh),
            has_appearance: settings.uses(Technique::Smoothing),
        }
    }

    /// Whether payloads of `other` can still be drawn once this format is in use.
    pub(crate) fn can_draw(self, other: Self) -> bool {
        self.mesh.is_some() == other.mesh.is_some()
    }

    /// The format that gives the same bytes without help from the GPU.
    pub(super) fn on_cpu(self) -> Self {
        Self { mesh: self.mesh.map(|mesh| MeshFormat { is_in_compute: false, ..mesh }), ..self }
    }

    pub(super) fn make(
        self,
        node: &Node,
        map: Option<AppearanceMap>,
        level: u8,
        scratch: &mut Scratch,
    ) -> Payload {
        let geometry = match self.mesh {
            None => Geometry::Tree(NodeTree::new(node, scratch)),
            Some(MeshFormat { mut options, ao_level, is_in_compute }) => {
                options.ao &= u32::from(level) <= ao_level;
                match is_in_compute {
                    true => Geometry::Cells(PackedNode::new(node, options)),
                    false => Geometry::Mesh(options.mesh_and_pack(node, scratch)),
                }
            }
        };
        let appearance = map.map(|map| map.packed()).unwrap_or_default();
        Payload { geometry, appearance, staged_words: [0; 2] }
    }
}

/// The part of a node's payload that has yet to reach the arena.
#[derive(Default)]
pub(super) struct Payload {
    geometry: Geometry,
    appearance: Box<[u32]>,
    /// How much of each of the two has been staged.
    staged_words: [usize; 2],
}

#[derive(Default)]
enum Geometry {
    #[default]
    Nothing,
    /// A mesh that a worker made.
    Mesh(PackedMesh),
    /// A tree that a worker made.
    Tree(NodeTree),
    /// Cells that wait for the compute mesher.
    Cells(PackedNode),
    /// Cells whose quads the compute mesher is counting.
    Counting(Job),
}

impl Geometry {
    /// The words that a worker made for the arena.
    fn words(&self) -> &[u32] {
        match self {
            Self::Mesh(PackedMesh { words, .. }) | Self::Tree(NodeTree { words, .. }) => words,
            _ => &[],
        }
    }
}

impl Payload {
    pub(super) fn heap_bytes(&self) -> u64 {
        let cells = if let Geometry::Cells(cells) = &self.geometry { cells.bytes() } else { 0 };
        cells + (size_of_val(self.geometry.words()) + size_of_val(&*self.appearance)) as u64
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
        let waiting = payloads.iter().filter_map(|payload| match &payload.geometry {
            Geometry::Cells(cells) => Some(cells),
            _ => None,
        });
        if !compute.has_room(&Vec::from_iter(waiting)) {
            return false;
        }
        for payload in payloads {
            if let Geometry::Cells(cells) = &payload.geometry {
                payload.geometry = Geometry::Counting(compute.submit(cells));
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
        let mapped = |geometry: Reservation| geometry.with_appearance(&payload.appearance);
        let size = match (&payload.geometry, &self.compute) {
            (Geometry::Nothing, _) => return Poll::Ready(None),
            (Geometry::Tree(tree), _) => {
                let tree = (tree.classes != 0).then(|| Reservation::of_tree(key, bounds, tree));
                return Poll::Ready(tree.map(mapped));
            }
            (Geometry::Mesh(mesh), _) => Some((mesh.counts, mesh.format)),
            (Geometry::Counting(job), Some(compute)) => {
                compute.counts(job).zip(compute.stored_format(job))
            }
            _ => None,
        };
        let Some((counts, format)) = size else { return Poll::Pending };
        let mesh = (counts.total() > 0).then(|| Reservation::new(key, bounds, counts, format));
        Poll::Ready(mesh.map(mapped))
    }

    /// Writes as much of a payload to its slot as this submission's upload cap allows, and returns
    /// whether all of it is there. A payload with no slot is discarded.
    pub(super) fn write(&mut self, payload: &mut Payload, slot: Option<MeshSlot>) -> bool {
        if let Some(slot) = slot {
            let parts = [
                (NodePart::Geometry, payload.geometry.words()),
                (NodePart::Appearance, &payload.appearance),
            ];
            for ((part, words), staged) in parts.into_iter().zip(&mut payload.staged_words) {
                *staged += self.meshes.write(slot, part, words, *staged);
                if *staged < words.len() {
                    return false;
                }
            }
        }
        if let (Geometry::Counting(job), Some(compute)) =
            (std::mem::take(payload).geometry, &mut self.compute)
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
