//! The store of resident meshes. To the store, a ray marcher's tree is a mesh with no quads.
//!
//! Within each submission, call [`MeshStore::begin`], make any changes, and call
//! [`MeshStore::flush`]. A frame then borrows the store through [`FrameLists`](crate::FrameLists).

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use farfield_gpu::{
    Account, Address, Arena, ArenaRange, Budget, Buffer, Charge, Gpu, GpuError, Recorder, Result,
    Staging,
};
use farfield_profile::zone;
use farfield_shaders::constants::CULL_GROUP;
use farfield_shaders::shared::NodeRecord;
use farfield_stream::MeshSlot;

use super::reservation::Summary;
use super::tables::{Demand, Tables};
use crate::{ByLevel, DrawMode, Reservation};

const FIRST_CAPACITY: u32 = 1024;
const RECORD_BYTES: u64 = size_of::<NodeRecord>() as u64;
/// What the CPU keeps for each slot: the mesh, and its place in the free or the retiring list.
const SLOT_BYTES: u64 = size_of::<(Option<Resident>, [MeshSlot; 2])>() as u64;

/// What the store holds of one level.
#[derive(Clone, Copy, Debug, Default)]
pub struct LevelUsage {
    /// The meshes that have not been released.
    pub nodes: usize,
    /// The quads of those meshes, caps included.
    pub quads: u64,
    /// The size of the level's meshes in the arena, including released ones that the GPU may still
    /// use.
    pub bytes: u64,
}

/// One of the two things that a slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodePart {
    /// A packed mesh, or a tree.
    Geometry,
    /// A packed appearance map.
    Appearance,
}

struct Resident {
    range: ArenaRange,
    mesh: Summary,
}

/// The resident meshes, each in a numbered slot. All their memory is charged to one budget.
pub struct MeshStore {
    /// Differs from that of every other store.
    pub(super) id: u64,
    gpu: Arc<Gpu>,
    budget: Budget,
    arena: Arena,
    staging: Staging,
    pub(super) tables: Tables,
    /// The records as they were before the tables grew in this submission.
    outgrown: Option<Buffer>,
    /// The records that are still to be staged.
    new_records: Vec<(MeshSlot, NodeRecord<Address>)>,
    slots: Vec<Option<Resident>>,
    slots_charge: Charge,
    free: Vec<MeshSlot>,
    /// Released slots, the oldest first.
    retiring: VecDeque<MeshSlot>,
    /// Each submission that released slots in `retiring`, and how many it released.
    releases: VecDeque<(u64, usize)>,
    usage: ByLevel<LevelUsage>,
    /// The most that drawing all unreleased meshes can need.
    pub(crate) demand: Demand,
}

impl MeshStore {
    /// An empty store that uploads at most `upload_bytes` in each submission.
    pub fn new(gpu: &Arc<Gpu>, budget: &Budget, upload_bytes: u64) -> Result<Self> {
        static STORES: AtomicU64 = AtomicU64::new(0);
        let slots_charge = budget.charge(Account::Cpu, u64::from(FIRST_CAPACITY) * SLOT_BYTES);
        Ok(Self {
            id: STORES.fetch_add(1, Ordering::Relaxed),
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
            releases: VecDeque::new(),
            usage: ByLevel::default(),
            demand: Demand::default(),
        })
    }

    /// Starts a submission, and frees what the GPU has finished with.
    pub fn begin(&mut self, recorder: &Recorder<'_>) -> Result<()> {
        self.staging.begin(recorder);
        let finished = self.gpu.finished_submission()?;
        let done =
            std::iter::from_fn(|| self.releases.pop_front_if(|(after, _)| *after <= finished));
        for slot in self.retiring.drain(..done.map(|(_, slots)| slots).sum::<usize>()) {
            let resident = self.slots[slot.0 as usize].take().expect("a slot is released once");
            self.usage[usize::from(resident.mesh.key.level)].bytes -= resident.range.bytes();
            self.arena.free(resident.range);
            self.free.push(slot);
        }
        Ok(())
    }

    /// Whether this submission can still take the records of `meshes` more meshes.
    pub fn can_reserve(&self, meshes: usize) -> bool {
        self.staging_room_bytes() >= meshes as u64 * RECORD_BYTES
    }

    fn staging_room_bytes(&self) -> u64 {
        self.staging.room_bytes() - self.new_records.len() as u64 * RECORD_BYTES
    }

    /// Makes room for all the meshes, or for none if that would leave less than `spare_bytes`.
    /// A slot must not be drawn before its quads are written.
    pub fn reserve(&mut self, meshes: &[Reservation], spare_bytes: u64) -> Option<Vec<MeshSlot>> {
        let slots_needed = (self.slots.len() + meshes.len()).saturating_sub(self.free.len());
        // A merge of nodes needs a new slot before it frees any, so some slots are kept spare too.
        let slots_needed = slots_needed + if spare_bytes > 0 { 16 } else { 0 };
        if slots_needed > self.tables.capacity as usize {
            self.grow_tables()?;
        }
        let mut demand = self.demand;
        meshes.iter().for_each(|mesh| demand.add(&mesh.summary));
        // A merge also needs spare indirect commands.
        let needed = demand.commands().map(|needed| needed + if spare_bytes > 0 { 32 } else { 0 });
        self.tables.commands.grow_to(&self.budget, needed).ok()?;
        let bytes: u64 = meshes.iter().map(Reservation::bytes).sum();
        if spare_bytes > 0 && self.room_bytes() < bytes + spare_bytes {
            return None;
        }
        let ranges: Vec<_> =
            meshes.iter().map_while(|mesh| self.arena.allocate(mesh.bytes())).collect();
        if ranges.len() < meshes.len() {
            ranges.into_iter().for_each(|range| self.arena.free(range));
            return None;
        }
        Some(meshes.iter().zip(ranges).map(|(mesh, range)| self.occupy(mesh, range)).collect())
    }

    fn grow_tables(&mut self) -> Option<()> {
        let _zone = zone!("grow tables");
        let capacity = (self.tables.capacity / 8 * 9).next_multiple_of(CULL_GROUP);
        self.slots_charge.resize(u64::from(capacity) * SLOT_BYTES).then_some(())?;
        let old = self.tables.grow(&self.gpu, &self.budget, capacity).ok()?;
        self.slots.reserve_exact(capacity as usize - self.slots.len());
        self.outgrown.get_or_insert(old);
        Some(())
    }

    fn occupy(&mut self, mesh: &Reservation, range: ArenaRange) -> MeshSlot {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            MeshSlot(self.slots.len() as u32 - 1)
        });
        self.new_records.push((slot, mesh.record(range.writes())));
        let mesh = &mesh.summary;
        self.demand.add(mesh);
        let usage = &mut self.usage[usize::from(mesh.key.level)];
        (usage.nodes, usage.bytes) = (usage.nodes + 1, usage.bytes + range.bytes());
        usage.quads += mesh.quads();
        self.slots[slot.0 as usize] = Some(Resident { range, mesh: *mesh });
        slot
    }

    /// Stages the `words` of a node's `part` from index `first` on, as far as this submission has room.
    /// Returns how many words it staged.
    pub fn write(&mut self, slot: MeshSlot, part: NodePart, words: &[u32], first: usize) -> usize {
        let count = (words.len() - first).min(self.staging_room_bytes() as usize / 4);
        if count > 0 {
            let Resident { range, mesh } =
                self.slots[slot.0 as usize].as_ref().expect("the slot is reserved");
            let start = if part == NodePart::Appearance { mesh.appearance_at_bytes } else { 0 };
            let offset = u64::from(start) + 4 * first as u64;
            self.arena.write(&mut self.staging, range, offset, &words[first..][..count]);
        }
        count
    }

    /// The address of a mesh, for a shader to write it.
    pub fn address_of(&self, slot: MeshSlot) -> Address {
        self.resident(slot).range.writes()
    }

    /// Releases a mesh. Its memory is freed once the GPU has finished this submission.
    pub fn release(&mut self, slot: MeshSlot) {
        let mesh = *self.mesh(slot);
        self.demand.remove(&mesh);
        let usage = &mut self.usage[usize::from(mesh.key.level)];
        usage.nodes -= 1;
        usage.quads -= mesh.quads();
        self.retiring.push_back(slot);
        match self.releases.back_mut() {
            Some((submission, slots)) if *submission == self.gpu.next_submission() => *slots += 1,
            _ => self.releases.push_back((self.gpu.next_submission(), 1)),
        }
    }

    /// Records the copies of everything that changed.
    pub fn flush(&mut self, recorder: &mut Recorder<'_>) {
        if let Some(old) = self.outgrown.take() {
            recorder.transfer(c"grow", |pass| pass.copy_all(&old, &self.tables.records));
        }
        // Sorting lets neighbouring records share a copy.
        self.new_records.sort_unstable_by_key(|(slot, _)| slot.0);
        let mut copies = Vec::new();
        for (slot, record) in std::mem::take(&mut self.new_records) {
            self.staging.stage(&mut copies, &[record], u64::from(slot.0) * RECORD_BYTES);
        }
        if self.staging.used_bytes() > 0 {
            recorder.transfer(c"upload", |pass| {
                self.arena.flush(&self.staging, pass);
                pass.copy(self.staging.buffer(), &self.tables.records, &copies);
            });
        }
    }

    pub(super) fn tables_for_drawing(&mut self, mode: DrawMode) -> Result<&mut Tables> {
        assert!(self.new_records.is_empty() && self.outgrown.is_none(), "the store is not flushed");
        self.tables.allocate(&self.gpu, mode.draws_quads()).map(|()| &mut self.tables)
    }

    fn resident(&self, slot: MeshSlot) -> &Resident {
        self.slots[slot.0 as usize].as_ref().expect("the slot is reserved")
    }

    pub(crate) fn mesh(&self, slot: MeshSlot) -> &Summary {
        &self.resident(slot).mesh
    }

    /// The number of meshes that have not been released.
    pub fn mesh_count(&self) -> usize {
        self.slots.len() - self.free.len() - self.retiring.len()
    }

    /// The quads of the meshes that have not been released, caps included.
    pub fn quads(&self) -> u64 {
        self.usage.iter().map(|level| level.quads).sum()
    }

    /// What the store holds of each level.
    pub fn usage(&self) -> &ByLevel<LevelUsage> {
        &self.usage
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

    /// The bytes that this submission has staged.
    pub fn upload_bytes(&self) -> u64 {
        self.staging.used_bytes()
    }
}
