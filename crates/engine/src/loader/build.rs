//! A *build* holds the nodes of one request on their way from a worker into the mesh store.

use std::task::Poll;
use std::time::{Duration, Instant};

use farfield_gpu::{Account, Budget, Charge};
use farfield_jobs::Scratch;
use farfield_profile::zone;
use farfield_storage::{BlockBox, Fill, NodeKey, VoxelSource};
use farfield_stream::{Content, Delivery, Deviation, LodMetric, MeshSlot, Request};

use super::memory::BuildCharge;
use super::payload::{Payload, PayloadFormat, PayloadStore};
use crate::Settings;
use crate::levels::BuildTimes;

/// The settings that a worker needs to build a node.
#[derive(Clone, Copy)]
pub(crate) struct BuildPlan {
    pub(crate) format: PayloadFormat,
    /// The `width` metric does not use deviations, which can be costly to measure.
    pub(crate) measures_deviation: bool,
}

impl BuildPlan {
    pub(crate) fn new(settings: &Settings) -> Self {
        let measures_deviation = settings.lod_metric != LodMetric::Width;
        Self { format: PayloadFormat::new(settings), measures_deviation }
    }
}

struct BuiltNode {
    key: NodeKey,
    fill: Fill,
    bounds: BlockBox,
    payload: Payload,
    slot: Option<MeshSlot>,
}

pub(crate) struct Build {
    pub(super) request: Request,
    nodes: Vec<BuiltNode>,
    deviations: [Deviation; 8],
    /// The budget's charge for the nodes' heap memory. `None` if the budget had no room for them.
    charge: Option<BuildCharge>,
    _backlog: Option<Charge>,
    is_reserved: bool,
    /// The most memory that the build has needed, on the heap or in the arena.
    pub(super) bytes: u64,
}

impl Build {
    /// Generates the nodes of a request, and makes their payloads.
    pub(super) fn make(
        request: Request,
        source: &dyn VoxelSource,
        plan: BuildPlan,
        charge: BuildCharge,
        times: &BuildTimes,
        scratch: &mut Scratch,
    ) -> Self {
        let (mut nodes, mut bytes) = (Vec::with_capacity(8), 0);
        let mut charge = Some(charge);
        let (keys, mut deviations) = (request.keys(), [Deviation::UNKNOWN; 8]);
        let (start, mut meshing) = (Instant::now(), Duration::ZERO);
        for (&key, deviation) in keys.iter().zip(&mut deviations) {
            let zone = zone!("make node");
            zone.tag(key);
            let (fill, bounds) = (source.fill(key), BlockBox::default());
            let mut made = BuiltNode { key, fill, bounds, payload: Payload::default(), slot: None };
            if matches!(fill, Fill::Solid | Fill::Mixed) {
                let (node, map) = match plan.format.has_appearance {
                    true => source.mapped_node(key),
                    false => (source.node(key), None),
                };
                made.bounds = node.chunk.occupancy(key).1;
                let generated = Instant::now();
                made.payload = plan.format.make(&node, map, key.level, scratch);
                meshing += generated.elapsed();
            }
            if fill == Fill::Mixed && key.level > 0 && plan.measures_deviation {
                *deviation = Deviation::new(source.deviation_blocks(key), key);
            }
            let node_bytes = size_of::<BuiltNode>() as u64 + made.payload.heap_bytes();
            bytes += node_bytes;
            nodes.push(made);
            if charge.take_if(|charge| !charge.add(node_bytes)).is_some() {
                nodes.clear();
                break;
            }
        }
        times.add(keys[0].level, [start.elapsed().saturating_sub(meshing), meshing]);
        Self { request, nodes, deviations, charge, _backlog: None, is_reserved: false, bytes }
    }

    /// Whether the budget had room on the heap for all the nodes.
    pub(super) fn has_fitted(&self) -> bool {
        self.charge.is_some()
    }

    /// Whether the build holds memory beyond the budget's share for builds in flight.
    pub(super) fn has_overflowed(&self) -> bool {
        self.charge.as_ref().is_some_and(BuildCharge::has_overflowed)
    }

    /// Counts the build's bytes in `backlog` until the build is dropped.
    pub(super) fn counted_in(self, backlog: &Budget) -> Self {
        Self { _backlog: backlog.charge(Account::Cpu, self.bytes), ..self }
    }

    pub(super) fn payloads(&mut self) -> impl Iterator<Item = &mut Payload> {
        self.nodes.iter_mut().map(|node| &mut node.payload)
    }

    /// Uploads as much as this submission allows, and leaves `spare_bytes` of the arena free.
    /// Returns the delivery once everything is uploaded, or once there proves to be no room.
    pub(crate) fn place(&mut self, store: &mut PayloadStore, spare_bytes: u64) -> Option<Delivery> {
        let refusal =
            Delivery { request: self.request, contents: None, deviations: self.deviations };
        if !self.has_fitted() {
            return Some(refusal);
        }
        if !self.is_reserved && !self.reserve(store, spare_bytes)? {
            // Meshes that wait to be freed may leave enough room, so try again after they are.
            return (!store.meshes.is_retiring()).then_some(refusal);
        }
        self.nodes.iter_mut().all(|node| store.write(&mut node.payload, node.slot)).then_some(())?;
        let content = |node: &mut BuiltNode| match node.fill {
            Fill::Air | Fill::Submerged => Content::Empty,
            Fill::Solid => Content::Solid(node.slot.take()),
            Fill::Mixed => Content::Mixed(node.slot.take()),
        };
        Some(Delivery { contents: Some(self.nodes.iter_mut().map(content).collect()), ..refusal })
    }

    /// Gives each payload a slot, and returns whether the arena had room. `None` means that this
    /// submission is too early to tell.
    fn reserve(&mut self, store: &mut PayloadStore, spare_bytes: u64) -> Option<bool> {
        store.meshes.can_reserve(8).then_some(())?;
        let (mut slots, mut wanted) = (Vec::new(), Vec::new());
        for BuiltNode { key, bounds, payload, slot, .. } in &mut self.nodes {
            let Poll::Ready(reservation) = store.reservation(payload, *key, *bounds) else {
                return None;
            };
            slots.extend(reservation.is_some().then_some(slot));
            wanted.extend(reservation);
        }
        self.bytes = self.bytes.max(wanted.iter().map(|one| one.bytes()).sum());
        let reserved = store.meshes.reserve(&wanted, spare_bytes);
        self.is_reserved = reserved.is_some();
        slots
            .into_iter()
            .zip(reserved.into_iter().flatten())
            .for_each(|(slot, new)| *slot = Some(new));
        Some(self.is_reserved)
    }

    /// Releases whatever the build holds that has not been delivered.
    pub(crate) fn dispose(self, store: &mut PayloadStore) {
        for mut node in self.nodes {
            node.slot.into_iter().for_each(|slot| store.meshes.release(slot));
            store.write(&mut node.payload, None);
        }
    }
}
