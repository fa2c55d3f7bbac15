//! The meshes that are on the GPU, and the list of those to draw.
//!
//! Within each submission: [`Scene::begin`], any changes, [`Scene::flush`], and then the drawing.

use std::collections::VecDeque;
use std::sync::Arc;

use farfield_gpu::{
    Account, Arena, ArenaRange, Budget, Buffer, Charge, FRAMES_IN_FLIGHT, Gpu, GpuError, Recorder,
    Staging,
};
use farfield_mesher::{DrawItem, FadeWindow, MeshSlot};
use farfield_profile::zone;
use farfield_shaders::constants::CULL_GROUP;
use farfield_shaders::shared::NodeRecord;

use crate::reservation::Summary;
use crate::tables::{Batch, Commands, Demand, Tables};
use crate::{ByLevel, Reservation};

const FIRST_CAPACITY: u32 = 1024;
const RECORD_BYTES: u64 = size_of::<NodeRecord>() as u64;
/// What the CPU keeps for each slot: the mesh, and its place in the free or the retiring list.
const SLOT_BYTES: u64 = size_of::<(Option<Resident>, [MeshSlot; 2])>() as u64;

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
    mesh: Summary,
}

/// Resident meshes. All its memory is charged to one budget.
pub struct Scene {
    gpu: Arc<Gpu>,
    budget: Budget,
    arena: Arena,
    staging: Staging,
    pub(crate) tables: Tables,
    pub(crate) commands: Commands,
    /// The records as they were before the tables grew in this submission.
    outgrown: Option<Buffer>,
    /// The records that are still to be staged.
    new_records: Vec<(MeshSlot, NodeRecord)>,
    slots: Vec<Option<Resident>>,
    slots_charge: Charge,
    free: Vec<MeshSlot>,
    /// Released slots, the oldest first.
    retiring: VecDeque<MeshSlot>,
    /// Each submission that released some of them, and how many.
    releases: VecDeque<(u64, usize)>,
    held: ByLevel<Held>,
    /// What the meshes that have not been released can need.
    pub(crate) demand: Demand,
    /// The version of the draw list that each frame in flight holds.
    list_versions: [Option<u64>; FRAMES_IN_FLIGHT],
    pub(crate) item_count: u32,
    /// The windows that this submission sets, and whether any is that of a fade under way.
    pub(crate) window_count: u32,
    is_fading: bool,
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
            commands: Commands::new(budget, [4 * FIRST_CAPACITY, FIRST_CAPACITY, 64, 256])?,
            outgrown: None,
            new_records: Vec::new(),
            slots: Vec::with_capacity(FIRST_CAPACITY as usize),
            slots_charge: slots_charge.ok_or(GpuError::OutOfMemory("node records"))?,
            free: Vec::new(),
            retiring: VecDeque::new(),
            releases: VecDeque::new(),
            held: ByLevel::default(),
            demand: Demand::default(),
            list_versions: [None; FRAMES_IN_FLIGHT],
            item_count: 0,
            window_count: 0,
            is_fading: false,
        })
    }

    /// Starts a submission, and frees what the GPU has finished with.
    pub fn begin(&mut self, recorder: &Recorder<'_>) -> Result<(), GpuError> {
        self.staging.begin(recorder);
        let finished = self.gpu.finished_submission()?;
        let done =
            std::iter::from_fn(|| self.releases.pop_front_if(|(after, _)| *after <= finished));
        for slot in self.retiring.drain(..done.map(|(_, slots)| slots).sum::<usize>()) {
            let resident = self.slots[slot.0 as usize].take().expect("a slot is released once");
            self.held[usize::from(resident.mesh.key.level)].bytes -= resident.range.bytes();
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
        // A merge needs a slot before it frees any, so that is kept spare too.
        let slots_needed = slots_needed + if spare_bytes > 0 { 16 } else { 0 };
        if slots_needed > self.tables.capacity as usize {
            self.grow_tables()?;
        }
        let mut demand = self.demand;
        meshes.iter().for_each(|mesh| demand.add(&mesh.summary));
        // Likewise, it needs commands.
        let needed = demand.commands().map(|needed| needed + if spare_bytes > 0 { 32 } else { 0 });
        self.commands.grow_to(&self.budget, needed).ok()?;
        if spare_bytes > 0
            && self.room_bytes() < meshes.iter().map(Reservation::bytes).sum::<u64>() + spare_bytes
        {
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
        self.list_versions = [None; FRAMES_IN_FLIGHT];
        Some(())
    }

    fn occupy(&mut self, mesh: &Reservation, range: ArenaRange) -> MeshSlot {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            MeshSlot(self.slots.len() as u32 - 1)
        });
        self.new_records.push((slot, mesh.record(range.address())));
        let mesh = &mesh.summary;
        self.demand.add(mesh);
        let held = &mut self.held[usize::from(mesh.key.level)];
        (held.nodes, held.bytes) = (held.nodes + 1, held.bytes + range.bytes());
        held.quads += mesh.quads();
        self.slots[slot.0 as usize] = Some(Resident { range, mesh: *mesh });
        slot
    }

    /// Stages as many of a stored mesh's `words` from `first` on as this submission has room for,
    /// and returns how many.
    pub fn write(&mut self, slot: MeshSlot, words: &[u32], first: usize) -> usize {
        let count = (words.len() - first).min(self.staging_room_bytes() as usize / 4);
        if count > 0 {
            let range = &self.slots[slot.0 as usize].as_ref().expect("the slot is reserved").range;
            self.arena.write(&mut self.staging, range, 4 * first as u64, &words[first..][..count]);
        }
        count
    }

    /// The address of a mesh, for a shader to write it.
    pub fn address_of(&self, slot: MeshSlot) -> u64 {
        self.resident(slot).range.address()
    }

    /// Gives up a mesh. Its memory is freed once the GPU has finished this submission.
    pub fn release(&mut self, slot: MeshSlot) {
        let mesh = *self.mesh(slot);
        self.demand.remove(&mesh);
        let held = &mut self.held[usize::from(mesh.key.level)];
        held.nodes -= 1;
        held.quads -= mesh.quads();
        self.retiring.push_back(slot);
        match self.releases.back_mut() {
            Some((submission, slots)) if *submission == self.gpu.next_submission() => *slots += 1,
            _ => self.releases.push_back((self.gpu.next_submission(), 1)),
        }
    }

    /// Records the copies of everything that changed.
    pub fn flush(&mut self, recorder: &mut Recorder<'_>) {
        if let Some(old) = self.outgrown.take() {
            recorder.transfer(c"grow", [&[]; 2], |pass| pass.copy_all(&old, &self.tables.records));
        }
        // In order, so that neighbours share a copy.
        self.new_records.sort_unstable_by_key(|(slot, _)| slot.0);
        let mut copies = Vec::new();
        for (slot, record) in std::mem::take(&mut self.new_records) {
            self.staging.stage_among(&mut copies, &[record], u64::from(slot.0) * RECORD_BYTES);
        }
        if self.staging.used_bytes() > 0 {
            recorder.transfer(c"upload", [&[]; 2], |pass| {
                self.arena.flush(&self.staging, pass);
                pass.copy(self.staging.buffer(), &self.tables.records, &copies);
            });
        }
    }

    /// Makes the tables that only drawing needs. It comes before the list and the windows are set.
    pub fn prepare_to_draw(&mut self) -> Result<(), GpuError> {
        let Tables { items, windows, choices, group_totals, casters, has_casters, .. } =
            &mut self.tables;
        if items.make(&self.gpu)? {
            self.list_versions = [None; FRAMES_IN_FLIGHT];
        }
        if casters.make(&self.gpu)? {
            has_casters.set(false);
        }
        let others = [windows, choices, group_totals, &mut self.commands.buffer];
        others.into_iter().try_for_each(|buffer| buffer.make(&self.gpu).map(drop))
    }

    /// Has this submission draw the first `count` of `items`. A `version` that it already holds is
    /// not copied again.
    pub fn set_list(
        &mut self,
        recorder: &Recorder<'_>,
        items: &[DrawItem],
        count: usize,
        version: u64,
    ) {
        assert!(items.len() <= self.tables.capacity as usize, "a slot is listed at most once");
        self.item_count = count as u32;
        if self.list_versions[recorder.slot()].replace(version) != Some(version) {
            let offset = self.tables.items_offset(recorder.slot());
            self.tables.items.write(offset, items);
        }
    }

    /// Sets the windows of fading from this submission on. A slot keeps its own until it gets another.
    pub fn set_windows(&mut self, recorder: &Recorder<'_>, windows: &[FadeWindow]) {
        assert!(windows.len() <= self.tables.capacity as usize, "a slot has at most one window");
        self.window_count = windows.len() as u32;
        self.is_fading = windows.iter().any(|window| !window.is_whole());
        let offset = self.tables.windows_offset(recorder.slot());
        self.tables.windows.write(offset, windows);
    }

    pub(crate) fn is_fading(&self) -> bool {
        self.is_fading
    }

    fn resident(&self, slot: MeshSlot) -> &Resident {
        self.slots[slot.0 as usize].as_ref().expect("the slot is reserved")
    }

    pub(crate) fn mesh(&self, slot: MeshSlot) -> &Summary {
        &self.resident(slot).mesh
    }

    /// A dispatch with an invocation for each item of the list.
    pub(crate) fn item_workgroups(&self) -> [u32; 2] {
        [self.item_count.div_ceil(CULL_GROUP).max(1), 1]
    }

    pub(crate) fn has(&self, batch: Batch) -> bool {
        self.demand.node_commands[batch as usize] > 0
    }

    /// A bound on the chunks of one batch: each command and each group of clusters may end in a part of one.
    pub(crate) fn most_chunks(&self) -> u64 {
        let commands = self.demand.node_commands.into_iter().max().unwrap_or(0);
        self.quads() / u64::from(farfield_shaders::constants::CHUNK_QUADS) + 3 * u64::from(commands)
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
