//! The meshes that are on the GPU, and the list of those to draw.
//!
//! Within each submission: [`Scene::begin`], any changes, [`Scene::flush`], and then the drawing.

use std::collections::VecDeque;
use std::sync::Arc;

use farfield_gpu::{
    Account, Arena, ArenaRange, Budget, Buffer, Charge, FRAMES_IN_FLIGHT, Gpu, GpuError, Recorder,
    Staging, vk,
};
use farfield_mesher::{DrawItem, Layer, MeshSlot, Quad, QuadCounts};
use farfield_profile::zone;
use farfield_shaders::shared::NodeRecord;
use farfield_storage::{BlockBox, NodeKey};

use crate::ByLevel;
use crate::tables::{Batch, Tables};

const FIRST_CAPACITY: u32 = 1024;
const QUAD_BYTES: u64 = size_of::<Quad>() as u64;
const RECORD_BYTES: u64 = size_of::<NodeRecord>() as u64;
/// What the CPU keeps for each slot: the mesh, and its place in the free or the retiring list.
const SLOT_BYTES: u64 = size_of::<(Option<Resident>, MeshSlot, (u64, MeshSlot))>() as u64;

/// A mesh that needs room.
#[derive(Clone, Copy, Debug)]
pub struct Reservation {
    /// Its node.
    pub key: NodeKey,
    /// The blocks that the node's occupied cells span.
    pub bounds: BlockBox,
    /// Its groups, which are not all empty.
    pub counts: QuadCounts,
}

impl Reservation {
    /// Whether it has quads in each batch.
    fn batches(&self) -> [bool; 4] {
        let used = |layer: &Layer| self.counts.0[*layer as usize] != [0; 6];
        Batch::ALL
            .map(|batch| Layer::ALL.into_iter().filter(used).any(|layer| Batch::of(layer) == batch))
    }
}

/// What a scene holds of one level.
#[derive(Clone, Copy, Debug, Default)]
pub struct Held {
    /// Meshes that have not been released.
    pub nodes: usize,
    /// Their quads, caps included.
    pub quads: u64,
    /// The size of its meshes in the arena, retiring ones included.
    pub bytes: u64,
}

struct Resident {
    range: ArenaRange,
    mesh: Reservation,
}

/// Resident meshes. All its memory is charged to one budget.
pub struct Scene {
    gpu: Arc<Gpu>,
    budget: Budget,
    arena: Arena,
    staging: Staging,
    pub(crate) tables: Tables,
    /// The records as they were before the tables grew in this submission.
    outgrown: Option<Buffer>,
    new_records: Vec<vk::BufferCopy>,
    slots: Vec<Option<Resident>>,
    slots_charge: Charge,
    free: Vec<MeshSlot>,
    /// Released slots, with the submission after which the GPU is done with them.
    retiring: VecDeque<(u64, MeshSlot)>,
    held: ByLevel<Held>,
    /// How many meshes have quads in each batch.
    batch_users: [u32; 4],
    /// The version of the draw list that each frame in flight holds.
    list_versions: [Option<u64>; FRAMES_IN_FLIGHT],
    pub(crate) item_count: u32,
}

impl Scene {
    /// An empty scene that uploads at most `upload_bytes` in each submission.
    pub fn new(gpu: &Arc<Gpu>, budget: &Budget, upload_bytes: u64) -> Result<Self, GpuError> {
        let slots_charge = budget.charge(Account::Cpu, u64::from(FIRST_CAPACITY) * SLOT_BYTES);
        Ok(Self {
            gpu: Arc::clone(gpu),
            budget: budget.clone(),
            arena: Arena::new(gpu, budget),
            staging: Staging::new(gpu, budget, upload_bytes)?,
            tables: Tables::new(gpu, budget, FIRST_CAPACITY)?,
            outgrown: None,
            new_records: Vec::new(),
            slots: Vec::with_capacity(FIRST_CAPACITY as usize),
            slots_charge: slots_charge.ok_or(GpuError::OutOfMemory("node records"))?,
            free: Vec::new(),
            retiring: VecDeque::new(),
            held: ByLevel::default(),
            batch_users: [0; 4],
            list_versions: [None; FRAMES_IN_FLIGHT],
            item_count: 0,
        })
    }

    /// Starts a submission, and frees what the GPU has finished with.
    pub fn begin(&mut self, recorder: &Recorder<'_>) -> Result<(), GpuError> {
        self.staging.begin(recorder);
        let finished = self.gpu.finished_submission()?;
        while let Some((_, slot)) = self.retiring.pop_front_if(|(after, _)| *after <= finished) {
            let resident = self.slots[slot.0 as usize].take().expect("a slot is released once");
            self.held[usize::from(resident.mesh.key.level)].bytes -= resident.range.bytes();
            self.arena.free(resident.range);
            self.free.push(slot);
        }
        Ok(())
    }

    /// Whether this submission can still take the records of `meshes` more meshes.
    pub fn can_reserve(&self, meshes: usize) -> bool {
        self.staging.room_bytes() >= meshes as u64 * RECORD_BYTES
    }

    /// Makes room for all the meshes, or for none if that would leave less than `spare_bytes`.
    /// A slot must not be drawn before its quads are written.
    pub fn reserve(&mut self, meshes: &[Reservation], spare_bytes: u64) -> Option<Vec<MeshSlot>> {
        let bytes = |mesh: &Reservation| mesh.counts.total() as u64 * QUAD_BYTES;
        let slots_needed = (self.slots.len() + meshes.len()).saturating_sub(self.free.len());
        // A merge needs a slot before it frees any, so that is kept spare too.
        let slots_needed = slots_needed + if spare_bytes > 0 { 16 } else { 0 };
        if slots_needed > self.tables.capacity as usize {
            self.grow_tables()?;
        }
        if spare_bytes > 0
            && self.room_bytes() < meshes.iter().map(bytes).sum::<u64>() + spare_bytes
        {
            return None;
        }
        let ranges: Vec<_> =
            meshes.iter().map_while(|mesh| self.arena.allocate(bytes(mesh))).collect();
        if ranges.len() < meshes.len() {
            ranges.into_iter().for_each(|range| self.arena.free(range));
            return None;
        }
        Some(meshes.iter().zip(ranges).map(|(mesh, range)| self.occupy(mesh, range)).collect())
    }

    fn grow_tables(&mut self) -> Option<()> {
        let _zone = zone!("grow tables");
        let tables = Tables::new(&self.gpu, &self.budget, self.tables.capacity / 2 * 3).ok()?;
        self.slots_charge.resize(u64::from(tables.capacity) * SLOT_BYTES).then_some(())?;
        self.slots.reserve_exact(tables.capacity as usize - self.slots.len());
        let old = std::mem::replace(&mut self.tables, tables);
        self.outgrown.get_or_insert(old.records);
        self.list_versions = [None; FRAMES_IN_FLIGHT];
        Some(())
    }

    fn occupy(&mut self, mesh: &Reservation, range: ArenaRange) -> MeshSlot {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            MeshSlot(self.slots.len() as u32 - 1)
        });
        let origin = mesh.key.origin().0;
        let [first, last] = [mesh.bounds.min.0, mesh.bounds.max.0 - 1].map(|block| {
            let cell = ((block - origin) >> mesh.key.level).as_uvec3();
            cell.x | cell.y << 5 | cell.z << 10
        });
        let mut record = NodeRecord {
            origin: origin.as_ivec3().into(),
            level: mesh.key.level.into(),
            quads: range.address(),
            bounds: first | last << 15,
            // A new node most likely replaces one that was an occluder.
            visible: 1,
            counts: [0; 16],
        };
        bytemuck::cast_slice_mut(&mut record.counts)[..30]
            .copy_from_slice(mesh.counts.0.as_flattened());
        self.new_records.push(self.staging.stage(&[record], u64::from(slot.0) * RECORD_BYTES));

        self.batch_users
            .iter_mut()
            .zip(mesh.batches())
            .for_each(|(users, used)| *users += u32::from(used));
        let held = &mut self.held[usize::from(mesh.key.level)];
        (held.nodes, held.bytes) = (held.nodes + 1, held.bytes + range.bytes());
        held.quads += range.bytes() / QUAD_BYTES;
        self.slots[slot.0 as usize] = Some(Resident { range, mesh: *mesh });
        slot
    }

    /// Stages as many of a mesh's `quads` from `first` on as this submission has room for, and
    /// returns how many.
    pub fn write(&mut self, slot: MeshSlot, quads: &[Quad], first: usize) -> usize {
        let count = (quads.len() - first).min((self.staging.room_bytes() / QUAD_BYTES) as usize);
        if count > 0 {
            let range = &self.slots[slot.0 as usize].as_ref().expect("the slot is reserved").range;
            self.arena.write(
                &mut self.staging,
                range,
                first as u64 * QUAD_BYTES,
                &quads[first..][..count],
            );
        }
        count
    }

    /// The address of a mesh's quads and how many it has room for, for a shader to write them.
    pub fn place_of(&self, slot: MeshSlot) -> (u64, usize) {
        let range = &self.slots[slot.0 as usize].as_ref().expect("the slot is reserved").range;
        (range.address(), (range.bytes() / QUAD_BYTES) as usize)
    }

    /// Gives up a mesh. Its memory is freed once the GPU has finished this submission.
    pub fn release(&mut self, slot: MeshSlot) {
        let resident = self.slots[slot.0 as usize].as_ref().expect("the slot is reserved");
        self.batch_users
            .iter_mut()
            .zip(resident.mesh.batches())
            .for_each(|(users, used)| *users -= u32::from(used));
        let held = &mut self.held[usize::from(resident.mesh.key.level)];
        held.nodes -= 1;
        held.quads -= resident.range.bytes() / QUAD_BYTES;
        self.retiring.push_back((self.gpu.next_submission(), slot));
    }

    /// Records the copies of everything that changed.
    pub fn flush(&mut self, recorder: &mut Recorder<'_>) {
        if let Some(old) = self.outgrown.take() {
            recorder.transfer(c"grow", [&[]; 2], |pass| pass.copy_all(&old, &self.tables.records));
        }
        if self.staging.used_bytes() > 0 {
            recorder.transfer(c"upload", [&[]; 2], |pass| {
                self.arena.flush(&self.staging, pass);
                pass.copy(self.staging.buffer(), &self.tables.records, &self.new_records);
            });
            self.new_records.clear();
        }
    }

    /// Sets what this submission draws. A `version` that it already holds is not copied again.
    pub fn set_list(&mut self, recorder: &Recorder<'_>, items: &[DrawItem], version: u64) {
        assert!(items.len() <= self.tables.capacity as usize, "a slot is listed at most once");
        self.item_count = items.len() as u32;
        if self.list_versions[recorder.slot()].replace(version) != Some(version) {
            let offset = self.tables.items_offset(recorder.slot());
            self.tables.items.write(offset, items);
        }
    }

    pub(crate) fn mesh(&self, slot: MeshSlot) -> &Reservation {
        &self.slots[slot.0 as usize].as_ref().expect("the slot is reserved").mesh
    }

    pub(crate) fn has(&self, batch: Batch) -> bool {
        self.batch_users[batch as usize] > 0
    }

    /// The meshes that have not been released.
    pub fn meshes(&self) -> usize {
        self.slots.len() - self.free.len() - self.retiring.len()
    }

    /// Their quads, caps included.
    pub fn quads(&self) -> u64 {
        self.held.iter().map(|level| level.quads).sum()
    }

    /// What it holds of each level.
    pub fn held(&self) -> &ByLevel<Held> {
        &self.held
    }

    /// Whether released meshes are still waiting for the GPU.
    pub fn is_retiring(&self) -> bool {
        !self.retiring.is_empty()
    }

    /// The size of all meshes in the arena, retiring ones included.
    pub fn arena_bytes(&self) -> u64 {
        self.arena.used_bytes()
    }

    /// About how much more the arena can take.
    pub fn room_bytes(&self) -> u64 {
        self.arena.room_bytes()
    }

    /// What this submission has staged.
    pub fn upload_bytes(&self) -> u64 {
        self.staging.used_bytes()
    }
}
