//! The streamer's backend: requests go to the workers, and their meshes into the scene.

use std::collections::VecDeque;
use std::sync::Arc;

use farfield_gpu::{Account, Budget, Charge, Gpu, GpuError, Recorder};
use farfield_jobs::{Pool, Priority, Queue, Scratch, Ticket};
use farfield_mesher::{Mesh, MeshOptions, MeshSlot, Mesher};
use farfield_profile::zone;
use farfield_renderer::{Reservation, Scene};
use farfield_storage::{Fill, NodeKey, VoxelSource};
use farfield_stream::{Backend, Content, Delivery, Request};
use rustc_hash::FxHashMap;

use crate::memory::MemoryPlan;
use crate::{Error, Settings};

/// Enough to keep a worker busy for a whole frame.
const REQUESTS_PER_WORKER: usize = 32;
/// The cap on the requests that one frame takes in.
const DELIVERIES_PER_FRAME: usize = 256;

/// One node as a worker made it.
struct Made {
    fill: Fill,
    mesh: Option<(Reservation, Mesh)>,
}

/// A request's nodes, on their way from a worker to the arena.
struct Parcel {
    request: Request,
    /// `None` if the budget had no room for them.
    nodes: Option<(Vec<Made>, Charge)>,
    /// One for each mesh, once there is room in the scene.
    slots: Option<Vec<MeshSlot>>,
    /// The quads of all its meshes that have been staged.
    written: usize,
}

pub(crate) struct Loader {
    pub(crate) scene: Scene,
    pub(crate) memory: MemoryPlan,
    source: Arc<dyn VoxelSource>,
    settings: Settings,
    workers: usize,
    jobs: Queue<Parcel>,
    tickets: FxHashMap<Request, Ticket>,
    arrived: VecDeque<Parcel>,
    ready: VecDeque<Delivery>,
    /// The size of the largest recent parcel.
    parcel_bytes: u64,
    tree_charge: Charge,
}

impl Loader {
    pub(crate) fn new(
        gpu: &Arc<Gpu>,
        pool: &Pool,
        source: Arc<dyn VoxelSource>,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let memory = MemoryPlan::new(
            settings.memory_budget_bytes,
            source.resident_bytes() as u64,
            pool.threads(),
        )?;
        Ok(Self {
            scene: Scene::new(gpu, &memory.budget, memory.upload_bytes)?,
            tree_charge: memory
                .budget
                .charge(Account::Cpu, 0)
                .ok_or(GpuError::OutOfMemory("the tree"))?,
            memory,
            source,
            settings: settings.clone(),
            workers: pool.threads(),
            jobs: pool.queue(),
            tickets: FxHashMap::default(),
            arrived: VecDeque::new(),
            ready: VecDeque::new(),
            parcel_bytes: 128 << 10,
        })
    }

    /// Moves finished meshes into the scene, as far as this submission's caps allow.
    pub(crate) fn unload(&mut self, recorder: &Recorder<'_>) -> Result<(), Error> {
        let _zone = zone!("upload");
        self.scene.begin(recorder)?;
        while let Some(parcel) = self.jobs.poll()? {
            self.accept(parcel);
        }
        while self.ready.len() < DELIVERIES_PER_FRAME
            && let Some(mut parcel) = self.arrived.pop_front()
        {
            let Some(delivery) = self.place(&mut parcel) else {
                self.arrived.push_front(parcel);
                break;
            };
            self.ready.push_back(delivery);
        }
        Ok(())
    }

    /// Blocks until there is a fair amount for [`Self::unload`] to do, if any is on its way.
    pub(crate) fn wait_for_workers(&mut self) -> Result<(), Error> {
        let _zone = zone!("wait for workers");
        while 2 * self.arrived.len() < self.jobs.outstanding()
            && let Some(parcel) = self.jobs.wait()?
        {
            self.accept(parcel);
        }
        Ok(())
    }

    fn accept(&mut self, parcel: Parcel) {
        let bytes = parcel.meshes().map(|(_, mesh)| size_of_val(mesh.quads()) as u64).sum();
        self.parcel_bytes = (self.parcel_bytes - self.parcel_bytes / 64).max(bytes);
        self.arrived.push_back(parcel);
    }

    /// The parcel's delivery, or `None` if it has to wait for the next submission.
    fn place(&mut self, parcel: &mut Parcel) -> Option<Delivery> {
        let refusal = Delivery { request: parcel.request, contents: None };
        if parcel.nodes.is_none() {
            return Some(refusal);
        }
        if parcel.slots.is_none() {
            let wanted: Vec<_> = parcel.meshes().map(|(reservation, _)| *reservation).collect();
            if !self.scene.can_reserve(wanted.len()) {
                return None;
            }
            let is_split = matches!(parcel.request, Request::Children(_));
            parcel.slots =
                self.scene.reserve(&wanted, if is_split { self.parcel_bytes + 1 } else { 0 });
            if parcel.slots.is_none() {
                return (!self.scene.is_retiring()).then_some(refusal);
            }
        }
        let (slots, (nodes, _)) = (parcel.slots.as_ref()?, parcel.nodes.as_ref()?);
        let mut start = 0;
        for (&slot, (_, mesh)) in slots.iter().zip(nodes.iter().flat_map(|node| &node.mesh)) {
            let end = start + mesh.quads().len();
            if parcel.written < end {
                parcel.written += self.scene.write(slot, mesh.quads(), parcel.written - start);
                (parcel.written == end).then_some(())?;
            }
            start = end;
        }
        let mut slots = slots.iter().copied();
        let content = |node: &Made| {
            let slot = node.mesh.as_ref().and_then(|_| slots.next());
            match node.fill {
                Fill::Air | Fill::Submerged => Content::Empty,
                Fill::Solid => Content::Solid(slot),
                Fill::Mixed => Content::Mixed(slot),
            }
        };
        Some(Delivery { contents: Some(nodes.iter().map(content).collect()), ..refusal })
    }
}

impl Parcel {
    fn meshes(&self) -> impl Iterator<Item = &(Reservation, Mesh)> {
        self.nodes.iter().flat_map(|(nodes, _)| nodes).flat_map(|node| &node.mesh)
    }
}

/// The workers' part.
fn make(
    keys: &[NodeKey],
    source: &dyn VoxelSource,
    options: MeshOptions,
    budget: &Budget,
    scratch: &mut Scratch,
) -> Option<(Vec<Made>, Charge)> {
    let (mesher, mesh) = scratch.get::<(Mesher, Mesh)>();
    let mut bytes = (keys.len() * size_of::<Made>()) as u64;
    let (mut charge, mut nodes) =
        (budget.charge(Account::Cpu, bytes)?, Vec::with_capacity(keys.len()));
    for &key in keys {
        let zone = zone!("make node");
        zone.tag(key);
        let mut made = Made { fill: source.fill(key), mesh: None };
        if matches!(made.fill, Fill::Solid | Fill::Mixed) {
            let node = source.node(key);
            mesher.mesh(&node, options, mesh);
            bytes += size_of_val(mesh.quads()) as u64;
            charge.resize(bytes).then_some(())?;
            made.mesh = (!mesh.quads().is_empty()).then(|| {
                (
                    Reservation {
                        key,
                        bounds: node.chunk.occupancy(key).1,
                        counts: *mesh.counts(),
                    },
                    mesh.clone(),
                )
            });
        }
        nodes.push(made);
    }
    Some((nodes, charge))
}

impl Backend for Loader {
    fn max_requests(&self) -> usize {
        let affordable = self.memory.in_flight_bytes / self.parcel_bytes.max(1);
        (affordable as usize).clamp(1, REQUESTS_PER_WORKER * self.workers)
    }

    fn request(&mut self, request: Request, urgency: f32) {
        let (keys, source, budget) =
            (request.keys(), Arc::clone(&self.source), self.memory.budget.clone());
        let options = self.settings.mesh_options(keys[0].level);
        let ticket = self.jobs.submit(Priority(urgency), move |scratch| Parcel {
            request,
            nodes: make(&keys, &*source, options, &budget, scratch),
            slots: None,
            written: 0,
        });
        self.tickets.insert(request, ticket);
    }

    fn cancel(&mut self, request: Request) {
        self.tickets.remove(&request).expect("the request is outstanding").cancel();
        let mut slots = Vec::new();
        if let Some(at) = self.arrived.iter().position(|parcel| parcel.request == request) {
            slots.extend(
                self.arrived.remove(at).and_then(|parcel| parcel.slots).into_iter().flatten(),
            );
        }
        if let Some(at) = self.ready.iter().position(|delivery| delivery.request == request) {
            let contents = self.ready.remove(at).and_then(|delivery| delivery.contents);
            slots.extend(contents.into_iter().flatten().filter_map(Content::slot));
        }
        slots.into_iter().for_each(|slot| self.scene.release(slot));
    }

    fn poll(&mut self) -> Option<Delivery> {
        self.ready.pop_front().inspect(|delivery| drop(self.tickets.remove(&delivery.request)))
    }

    fn release(&mut self, slot: MeshSlot) {
        self.scene.release(slot);
    }

    fn admit_tables(&mut self, bytes: usize) -> bool {
        self.tree_charge.resize(bytes as u64)
    }

    fn is_roomy(&self) -> bool {
        self.scene.room_bytes() > self.scene.arena_bytes() / 3 + 2 * self.parcel_bytes
    }
}
