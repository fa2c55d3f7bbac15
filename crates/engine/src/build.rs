//! A request's nodes, on their way from a worker into the scene.

use std::time::{Duration, Instant};

use farfield_gpu::{Account, Budget, Charge};
use farfield_jobs::Scratch;
use farfield_mesher::{MeshSlot, QuadCounts, StoredFormat, StoredMesh};
use farfield_mesher_compute::{ComputeMesher, Job, PackedNode};
use farfield_profile::zone;
use farfield_renderer::{Reservation, Scene};
use farfield_storage::{BlockBox, Fill, NodeKey, VoxelSource};
use farfield_stream::{Content, Delivery, Deviation, LodMetric, Request};

use crate::levels::BuildTimes;
use crate::{MesherChoice, Settings};

type MeshSize = (QuadCounts, StoredFormat);

/// Where a node's quads are.
enum Quads {
    /// There are none, or they are all in the arena.
    Done,
    /// Made by a worker. This many words have been staged.
    Meshed(StoredMesh, usize),
    /// Still to be made in compute.
    Packed(PackedNode),
    /// Being counted in compute.
    Counting(Job),
}

struct BuiltNode {
    key: NodeKey,
    fill: Fill,
    bounds: BlockBox,
    quads: Quads,
    slot: Option<MeshSlot>,
}

pub(crate) struct Build {
    pub(crate) request: Request,
    nodes: Vec<BuiltNode>,
    deviations: [Deviation; 8],
    /// What the nodes take on the heap. `None` if the budget had no room for them.
    charge: Option<Charge>,
    _backlog: Option<Charge>,
    reserved: bool,
    /// The most that it has needed, on the heap or in the arena.
    pub(crate) bytes: u64,
}

impl Build {
    /// Generates and meshes the nodes of a request.
    pub(crate) fn make(
        request: Request,
        source: &dyn VoxelSource,
        settings: &Settings,
        budget: &Budget,
        times: &BuildTimes,
        scratch: &mut Scratch,
    ) -> Self {
        let (mut nodes, mut bytes) = (Vec::with_capacity(8), 0);
        let mut charge = budget.charge(Account::Cpu, 0);
        let (keys, mut deviations) = (request.keys(), [Deviation::UNKNOWN; 8]);
        let (start, mut meshing) = (Instant::now(), Duration::ZERO);
        for (&key, deviation) in keys.iter().zip(&mut deviations) {
            let zone = zone!("make node");
            zone.tag(key);
            let (fill, bounds) = (source.fill(key), BlockBox::default());
            let mut made = BuiltNode { key, fill, bounds, quads: Quads::Done, slot: None };
            if matches!(fill, Fill::Solid | Fill::Mixed) {
                let (node, options) = (source.node(key), settings.mesh_options(key.level));
                made.bounds = node.chunk.occupancy(key).1;
                let generated = Instant::now();
                made.quads = match settings.mesher {
                    MesherChoice::Compute => Quads::Packed(PackedNode::new(&node, options)),
                    mesher => Quads::Meshed(mesher.mesh_to_store(&node, options, scratch), 0),
                };
                meshing += generated.elapsed();
            }
            if fill == Fill::Mixed && key.level > 0 && settings.lod_metric != LodMetric::Width {
                *deviation = Deviation::new(source.deviation_blocks(key), key);
            }
            bytes += size_of::<BuiltNode>() as u64 + made.quads.heap_bytes();
            nodes.push(made);
            if charge.take_if(|charge| !charge.resize(bytes)).is_some() {
                nodes.clear();
                break;
            }
        }
        times.add(keys[0].level, [start.elapsed().saturating_sub(meshing), meshing]);
        Self { request, nodes, deviations, charge, _backlog: None, reserved: false, bytes }
    }

    /// Adds its bytes to `backlog` for as long as it lives.
    pub(crate) fn counted_in(self, backlog: &Budget) -> Self {
        Self { _backlog: backlog.charge(Account::Cpu, self.bytes), ..self }
    }

    /// Hands its packed nodes to the compute mesher, unless that has no room for them yet.
    pub(crate) fn start_counting(&mut self, compute: &mut ComputeMesher) -> bool {
        let packed = self.nodes.iter().filter_map(|node| match &node.quads {
            Quads::Packed(packed) => Some(packed),
            _ => None,
        });
        if !compute.has_room(&Vec::from_iter(packed)) {
            return false;
        }
        for node in &mut self.nodes {
            if let Quads::Packed(packed) = &node.quads {
                node.quads = Quads::Counting(compute.submit(packed));
            }
        }
        true
    }

    /// Puts as much into the scene as this submission allows, leaving `spare_bytes` of the arena.
    /// Gives the delivery once all is there, or once there proves to be no room.
    pub(crate) fn place(
        &mut self,
        scene: &mut Scene,
        mut compute: Option<&mut ComputeMesher>,
        spare_bytes: u64,
    ) -> Option<Delivery> {
        let refusal =
            Delivery { request: self.request, contents: None, deviations: self.deviations };
        if self.charge.is_none() {
            return Some(refusal);
        }
        if !self.reserved {
            let sizes = self.nodes.iter().map(|node| node.quads.size(compute.as_deref()));
            let sizes: Vec<_> = sizes.collect::<Option<_>>().filter(|_| scene.can_reserve(8))?;
            if !self.reserve(&sizes, scene, spare_bytes) {
                // Meshes that wait to be freed may leave room enough, so try again after them.
                return (!scene.is_retiring()).then_some(refusal);
            }
        }
        for node in &mut self.nodes {
            if let (Quads::Meshed(mesh, staged), Some(slot)) = (&mut node.quads, node.slot) {
                *staged += scene.write(slot, &mesh.words, *staged);
                (*staged == mesh.words.len()).then_some(())?;
            }
            if let Quads::Counting(job) = std::mem::replace(&mut node.quads, Quads::Done) {
                let compute = compute.as_deref_mut().expect("a job has its mesher");
                match node.slot.map(|slot| scene.address_of(slot)) {
                    Some(address) => compute.store(job, address),
                    None => compute.discard(job),
                }
            }
        }
        let content = |node: &mut BuiltNode| match node.fill {
            Fill::Air | Fill::Submerged => Content::Empty,
            Fill::Solid => Content::Solid(node.slot.take()),
            Fill::Mixed => Content::Mixed(node.slot.take()),
        };
        Some(Delivery { contents: Some(self.nodes.iter_mut().map(content).collect()), ..refusal })
    }

    fn reserve(&mut self, sizes: &[MeshSize], scene: &mut Scene, spare_bytes: u64) -> bool {
        let meshed = self.nodes.iter_mut().zip(sizes).filter(|(_, (counts, _))| counts.total() > 0);
        let (places, wanted): (Vec<_>, Vec<_>) = meshed
            .map(|(node, &(counts, format))| {
                (&mut node.slot, Reservation::new(node.key, node.bounds, counts, format))
            })
            .unzip();
        self.bytes = self.bytes.max(wanted.iter().map(Reservation::bytes).sum());
        let Some(slots) = scene.reserve(&wanted, spare_bytes) else { return false };
        places.into_iter().zip(slots).for_each(|(place, slot)| *place = Some(slot));
        self.reserved = true;
        true
    }

    /// Gives back whatever it holds that has not been delivered.
    pub(crate) fn dispose(self, scene: &mut Scene, mut compute: Option<&mut ComputeMesher>) {
        for node in self.nodes {
            node.slot.into_iter().for_each(|slot| scene.release(slot));
            if let (Quads::Counting(job), Some(compute)) = (node.quads, &mut compute) {
                compute.discard(job);
            }
        }
    }
}

impl Quads {
    fn heap_bytes(&self) -> u64 {
        match self {
            Self::Meshed(mesh, _) => size_of_val(&*mesh.words) as u64,
            Self::Packed(packed) => packed.bytes(),
            Self::Done | Self::Counting(_) => 0,
        }
    }

    /// `None` until the GPU has counted them.
    fn size(&self, compute: Option<&ComputeMesher>) -> Option<MeshSize> {
        match self {
            Self::Done => Some(MeshSize::default()),
            Self::Meshed(mesh, _) => Some((mesh.counts, mesh.format)),
            Self::Packed(_) => None,
            Self::Counting(job) => compute?.counts(job).zip(compute?.stored_format(job)),
        }
    }
}
