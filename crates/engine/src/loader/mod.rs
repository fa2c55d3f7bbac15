//! The streamer's backend: requests go to the workers, and the nodes that they build go to the GPU.

mod build;
mod builder;
mod memory;
mod payload;

use std::collections::VecDeque;
use std::sync::Arc;

use farfield_gpu::{Account, Charge, Gpu, GpuError, Recorder};
use farfield_jobs::{Pool, Priority, Scratch};
use farfield_profile::zone;
use farfield_storage::{NodeKey, VoxelSource};
use farfield_stream::{Backend, Content, Delivery, MeshSlot, Request};

pub(crate) use self::build::{Build, BuildPlan};
use self::builder::Builder;
pub(crate) use self::builder::Pacing;
use self::memory::{MemoryPlan, Overflow};
use self::payload::{PayloadFormat, PayloadStore};
use crate::levels::BuildTimes;
use crate::{Error, LevelStats, Settings};

/// The requests that each worker starts with. That keeps it busy for about one frame at 60 FPS.
const REQUESTS_PER_WORKER: usize = 32;
/// The most requests that are outstanding in lockstep, which must not depend on the workers' number.
const REQUESTS_IN_LOCKSTEP: usize = 256;
/// One frame may deliver this many requests, and more if its upload cap is over the default.
const LEAST_DELIVERIES: usize = 256;
/// The part of the upload cap that allows one delivery.
const DELIVERY_BYTES: u64 = 8 << 10;

pub(crate) struct Loader {
    pub(crate) source: Arc<dyn VoxelSource>,
    pub(crate) plan: BuildPlan,
    pub(crate) builder: Builder,
    pub(crate) store: PayloadStore,
    pub(crate) memory: MemoryPlan,
    times: Arc<BuildTimes>,
    workers: usize,
    /// How many builds the last step took from the workers.
    last_taken: usize,
    ready: VecDeque<Delivery>,
    /// The size of the largest recent build.
    build_bytes: u64,
    tree_charge: Charge,
}

impl Loader {
    pub(crate) fn new(
        gpu: &Arc<Gpu>,
        pool: &Pool,
        source: Arc<dyn VoxelSource>,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let memory = MemoryPlan::new(settings, source.resident_bytes() as u64)?;
        let tree_charge = memory.budget.charge(Account::Cpu, 0);
        let mut loader = Self {
            source,
            plan: BuildPlan::new(settings),
            builder: Builder::new(pool, memory.in_flight_bytes),
            store: PayloadStore::new(gpu, &memory)?,
            memory,
            times: Arc::default(),
            workers: pool.threads(),
            last_taken: 0,
            ready: VecDeque::new(),
            build_bytes: 128 << 10,
            tree_charge: tree_charge.ok_or(GpuError::OutOfMemory("the tree"))?,
        };
        loader.prepare_for(settings).map(|()| loader)
    }

    /// Makes whatever building by `settings` needs, without switching to them yet.
    pub(crate) fn prepare_for(&mut self, settings: &Settings) -> Result<(), Error> {
        self.store.prepare_for(PayloadFormat::new(settings), &self.memory)
    }

    /// Starts a submission.
    pub(crate) fn begin(&mut self, recorder: &Recorder<'_>, pacing: Pacing) -> Result<(), Error> {
        self.builder.pacing = pacing;
        self.store.begin(recorder)
    }

    /// Builds one node on this thread.
    pub(crate) fn make_now(
        &self,
        key: NodeKey,
        source: &dyn VoxelSource,
        scratch: &mut Scratch,
    ) -> Build {
        let plan = BuildPlan { format: self.plan.format.on_cpu(), ..self.plan };
        let charge = self.memory.build_ledgers().open(Overflow::Allowed);
        Build::make(Request::Renew(key), source, plan, charge, &self.times, scratch)
    }

    /// Moves finished builds into the mesh store, as far as this submission's limits allow.
    pub(crate) fn upload(&mut self) -> Result<(), Error> {
        let waiting = self.builder.arrived.len();
        self.builder.collect(self.lookahead())?;
        self.last_taken = self.builder.arrived.len() - waiting;
        let _zone = zone!("upload");
        // Builds start in order, so that the front of the queue is never starved of room.
        self.builder.arrived.iter_mut().all(|build| self.store.start(build.payloads()));
        while self.ready.len() < self.most_deliveries()
            && let Some(mut build) = self.builder.arrived.pop_front()
        {
            let may_merge = matches!(build.request, Request::Node(_));
            let spare_bytes = if may_merge { 0 } else { self.build_bytes };
            let Some(delivery) = build.place(&mut self.store, spare_bytes) else {
                self.builder.arrived.push_front(build);
                break;
            };
            self.build_bytes = (self.build_bytes - self.build_bytes / 64).max(build.bytes);
            self.ready.push_back(delivery);
            build.dispose(&mut self.store);
        }
        self.builder.resume(self.lookahead());
        Ok(())
    }

    /// What the CPU knows of each level's cost.
    pub(crate) fn levels(&self) -> Vec<LevelStats> {
        self.times.levels(&self.store.meshes)
    }

    /// How many builds of the recent size fit the budget's in-flight share. It is at least one.
    fn affordable_requests(&self) -> usize {
        (self.memory.in_flight_bytes / self.build_bytes).max(1) as usize
    }

    /// How many of the outstanding requests the workers have at once.
    fn lookahead(&self) -> usize {
        let least = REQUESTS_PER_WORKER * self.workers;
        self.affordable_requests().min(match self.builder.pacing {
            // Workers that finish all they have within a frame get twice as much for the next. So
            // the workers and the uploads limit streaming, however long a frame takes.
            Pacing::Free => (2 * self.last_taken).min(2 * self.most_deliveries()).max(least),
            Pacing::Lockstep => least,
            Pacing::Paced(_) => 0,
        })
    }

    fn most_deliveries(&self) -> usize {
        LEAST_DELIVERIES.max((self.memory.upload_bytes / DELIVERY_BYTES) as usize)
    }
}

impl Backend for Loader {
    fn max_requests(&self) -> usize {
        match self.builder.pacing {
            Pacing::Free => self.lookahead(),
            Pacing::Lockstep => self.affordable_requests().min(REQUESTS_IN_LOCKSTEP),
            Pacing::Paced(_) => self.affordable_requests(),
        }
    }

    fn max_nodes(&self) -> usize {
        if let Pacing::Paced(nodes) = self.builder.pacing { nodes } else { usize::MAX }
    }

    fn request(&mut self, request: Request, urgency: f32) {
        let (source, ledgers) = (Arc::clone(&self.source), self.memory.build_ledgers());
        let (plan, times) = (self.plan, Arc::clone(&self.times));
        let job = move |overflow, scratch: &mut _| {
            Build::make(request, &*source, plan, ledgers.open(overflow), &times, scratch)
        };
        self.builder.schedule(request, Priority(urgency), self.lookahead(), job);
    }

    fn cancel(&mut self, request: Request) {
        if let Some(build) = self.builder.withdraw(request) {
            build.dispose(&mut self.store);
        }
        let at = self.ready.iter().position(|delivery| delivery.request == request);
        if let Some(contents) = at.and_then(|at| self.ready.remove(at)?.contents) {
            contents
                .into_iter()
                .filter_map(Content::slot)
                .for_each(|slot| self.store.meshes.release(slot));
        }
    }

    fn poll(&mut self) -> Option<Delivery> {
        self.ready.pop_front()
    }

    fn release(&mut self, slot: MeshSlot) {
        self.store.meshes.release(slot);
    }

    fn admit_tables(&mut self, bytes: usize) -> bool {
        self.tree_charge.resize(bytes as u64)
    }

    fn is_roomy(&self) -> bool {
        self.store.meshes.room_bytes() > self.store.meshes.arena_bytes() / 3 + 2 * self.build_bytes
    }
}
