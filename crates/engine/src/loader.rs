//! The streamer's backend: requests go to the workers, and their meshes into the scene.

use std::collections::VecDeque;
use std::sync::Arc;

use farfield_gpu::{Account, Charge, Gpu, GpuError, Recorder};
use farfield_jobs::{Pool, Priority, Scratch};
use farfield_mesher::MeshSlot;
use farfield_mesher_compute::ComputeMesher;
use farfield_profile::zone;
use farfield_renderer::Scene;
use farfield_storage::{NodeKey, VoxelSource};
use farfield_stream::{Backend, Content, Delivery, Request};

use crate::build::Build;
use crate::builder::Builder;
use crate::levels::BuildTimes;
use crate::memory::MemoryPlan;
use crate::{Error, MesherChoice, Settings};

/// Enough to keep a worker busy for a whole frame.
const REQUESTS_PER_WORKER: usize = 32;
/// The cap on the requests that one frame takes in.
const DELIVERIES_PER_FRAME: usize = 256;

pub(crate) struct Loader {
    pub(crate) scene: Scene,
    pub(crate) memory: MemoryPlan,
    pub(crate) compute: Option<ComputeMesher>,
    pub(crate) source: Arc<dyn VoxelSource>,
    pub(crate) times: Arc<BuildTimes>,
    settings: Arc<Settings>,
    workers: usize,
    builder: Builder,
    ready: VecDeque<Delivery>,
    /// The size of the largest recent build.
    build_bytes: u64,
    tree_charge: Charge,
}

fn compute_mesher(
    gpu: &Arc<Gpu>,
    settings: &Settings,
    memory: &MemoryPlan,
) -> Result<Option<ComputeMesher>, Error> {
    let make = || ComputeMesher::new(gpu, &memory.budget, 2 * memory.upload_bytes);
    Ok((settings.mesher == MesherChoice::Compute).then(make).transpose()?)
}

impl Loader {
    pub(crate) fn new(
        gpu: &Arc<Gpu>,
        pool: &Pool,
        source: Arc<dyn VoxelSource>,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let memory = MemoryPlan::new(settings, source.resident_bytes() as u64, pool.threads())?;
        let tree_charge = memory.budget.charge(Account::Cpu, 0);
        Ok(Self {
            compute: compute_mesher(gpu, settings, &memory)?,
            scene: Scene::new(gpu, &memory.budget, memory.upload_bytes)?,
            tree_charge: tree_charge.ok_or(GpuError::OutOfMemory("the tree"))?,
            builder: Builder::new(pool, memory.in_flight_bytes),
            memory,
            source,
            times: Arc::default(),
            settings: settings.clone().into(),
            workers: pool.threads(),
            ready: VecDeque::new(),
            build_bytes: 128 << 10,
        })
    }

    /// Meshes later requests by `settings`. The compute mesher stays once it has been made.
    pub(crate) fn set_settings(
        &mut self,
        gpu: &Arc<Gpu>,
        settings: &Settings,
    ) -> Result<(), Error> {
        if self.compute.is_none() {
            self.compute = compute_mesher(gpu, settings, &self.memory)?;
        }
        self.settings = settings.clone().into();
        Ok(())
    }

    /// Starts a submission.
    pub(crate) fn begin(&mut self, recorder: &Recorder<'_>) -> Result<(), Error> {
        self.scene.begin(recorder)?;
        Ok(self.compute.iter_mut().try_for_each(|compute| compute.begin(recorder))?)
    }

    /// Meshes one node on this thread. The CPU makes the same quads as compute would.
    pub(crate) fn make_now(
        &self,
        key: NodeKey,
        source: &dyn VoxelSource,
        scratch: &mut Scratch,
    ) -> Build {
        let mut settings = Settings::clone(&self.settings);
        if settings.mesher == MesherChoice::Compute {
            settings.mesher = MesherChoice::Greedy;
        }
        Build::make(
            Request::Renew(key),
            source,
            &settings,
            &self.memory.budget,
            &self.times,
            scratch,
        )
    }

    /// Moves finished meshes into the scene, as far as this submission's caps allow.
    pub(crate) fn upload(&mut self) -> Result<(), Error> {
        let _zone = zone!("upload");
        self.builder.collect()?;
        if let Some(compute) = &mut self.compute {
            // In order, so that the front of the queue is never starved of room.
            self.builder.arrived.iter_mut().all(|build| build.start_counting(compute));
        }
        while self.ready.len() < DELIVERIES_PER_FRAME
            && let Some(mut build) = self.builder.arrived.pop_front()
        {
            let may_merge = matches!(build.request, Request::Node(_));
            let spare_bytes = if may_merge { 0 } else { self.build_bytes };
            let Some(delivery) = build.place(&mut self.scene, self.compute.as_mut(), spare_bytes)
            else {
                self.builder.arrived.push_front(build);
                break;
            };
            self.build_bytes = (self.build_bytes - self.build_bytes / 64).max(build.bytes);
            self.ready.push_back(delivery);
            build.dispose(&mut self.scene, self.compute.as_mut());
        }
        self.builder.resume(self.max_requests());
        Ok(())
    }

    /// Records this submission's uploads and meshing, and returns the bytes uploaded.
    pub(crate) fn record(&mut self, recorder: &mut Recorder<'_>) -> u64 {
        self.scene.flush(recorder);
        let compute_bytes = self.compute.as_mut().map_or(0, |compute| {
            compute.record(recorder);
            compute.upload_bytes()
        });
        self.scene.upload_bytes() + compute_bytes
    }

    /// The requests that the workers have not handed back.
    pub(crate) fn outstanding_jobs(&self) -> usize {
        self.builder.outstanding()
    }

    /// Whether every mesh that was written in compute has been checked.
    pub(crate) fn is_idle(&self) -> bool {
        self.compute.as_ref().is_none_or(ComputeMesher::is_idle)
    }

    /// Blocks until there is a fair amount for [`Self::upload`] to do, if any is on its way.
    pub(crate) fn wait_for_workers(&mut self) -> Result<(), Error> {
        let _zone = zone!("wait for workers");
        Ok(self.builder.wait()?)
    }
}

impl Backend for Loader {
    fn max_requests(&self) -> usize {
        let affordable = self.memory.in_flight_bytes / self.build_bytes;
        (affordable as usize).clamp(1, REQUESTS_PER_WORKER * self.workers)
    }

    fn request(&mut self, request: Request, urgency: f32) {
        let (source, budget) = (Arc::clone(&self.source), self.memory.budget.clone());
        let (settings, times) = (Arc::clone(&self.settings), Arc::clone(&self.times));
        let job = move |scratch: &mut _| {
            Build::make(request, &*source, &settings, &budget, &times, scratch)
        };
        self.builder.schedule(request, Priority(urgency), job);
    }

    fn cancel(&mut self, request: Request) {
        if let Some(build) = self.builder.withdraw(request) {
            build.dispose(&mut self.scene, self.compute.as_mut());
        }
        let at = self.ready.iter().position(|delivery| delivery.request == request);
        if let Some(contents) = at.and_then(|at| self.ready.remove(at)?.contents) {
            contents
                .into_iter()
                .filter_map(Content::slot)
                .for_each(|slot| self.scene.release(slot));
        }
    }

    fn poll(&mut self) -> Option<Delivery> {
        self.ready.pop_front()
    }

    fn release(&mut self, slot: MeshSlot) {
        self.scene.release(slot);
    }

    fn admit_tables(&mut self, bytes: usize) -> bool {
        self.tree_charge.resize(bytes as u64)
    }

    fn is_roomy(&self) -> bool {
        self.scene.room_bytes() > self.scene.arena_bytes() / 3 + 2 * self.build_bytes
    }
}
