//! The buffers whose size follows the number of resident meshes.

use std::cell::Cell;
use std::sync::Arc;

use farfield_gpu::{Budget, Buffer, DeferredBuffer, FRAMES_IN_FLIGHT, Gpu, GpuError, Memory, vk};
use farfield_mesher::{DrawItem, FadeWindow, Layer};
use farfield_shaders::constants::{CULL_GROUP, MAX_WORKGROUPS};
use farfield_shaders::shared::{Caster, Choice, NodeRecord};

use crate::reservation::Summary;

/// One multi-draw: the quads that share a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Batch {
    Opaque,
    Cutout,
    Glass,
    Liquid,
}

impl Batch {
    pub(crate) const ALL: [Self; 4] = [Self::Opaque, Self::Cutout, Self::Glass, Self::Liquid];

    pub(crate) const SOLID: &[Self] = &[Self::Opaque, Self::Cutout];

    pub(crate) fn of(layer: Layer) -> Self {
        Self::ALL[(layer as usize).saturating_sub(1)]
    }
}

/// The most that drawing a set of meshes can take.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Demand {
    /// The commands of whole groups, in each batch.
    pub(crate) node_commands: [u32; 4],
    clusters: u64,
}

impl Demand {
    pub(crate) fn add(&mut self, mesh: &Summary) {
        self.node_commands
            .iter_mut()
            .zip(mesh.commands.map(u32::from))
            .for_each(|(sum, own)| *sum += own);
        self.clusters += u64::from(mesh.clusters);
    }

    pub(crate) fn remove(&mut self, mesh: &Summary) {
        self.node_commands
            .iter_mut()
            .zip(mesh.commands.map(u32::from))
            .for_each(|(sum, own)| *sum -= own);
        self.clusters -= u64::from(mesh.clusters);
    }

    /// The commands of each batch. A solid batch also has one for each workgroup of clusters, and
    /// any has room to spill.
    pub(crate) fn commands(&self) -> [u32; 4] {
        let mut commands = self.node_commands.map(|own| own + 1);
        for &batch in Batch::SOLID {
            commands[batch as usize] += self.clusters.div_ceil(CULL_GROUP.into()) as u32;
        }
        commands
    }
}

/// The indirect commands of all batches. Each phase of culling writes them anew.
pub(crate) struct Commands {
    pub(crate) buffer: DeferredBuffer,
    room: [u32; 4],
}

impl Commands {
    pub(crate) fn new(budget: &Budget, room: [u32; 4]) -> Result<Self, GpuError> {
        let buffer = DeferredBuffer::new("draw commands", Memory::Device);
        let mut commands = Self { buffer, room: [0; 4] };
        commands.grow_to(budget, room).map(|()| commands)
    }

    pub(crate) fn grow_to(&mut self, budget: &Budget, needed: [u32; 4]) -> Result<(), GpuError> {
        if needed.iter().zip(self.room).all(|(&needed, room)| needed <= room) {
            return Ok(());
        }
        let room: [u32; 4] = std::array::from_fn(|n| self.room[n].max(needed[n] + needed[n] / 16));
        let count: u64 = room.map(u64::from).iter().sum();
        self.buffer.grow(budget, count * size_of::<vk::DrawIndexedIndirectCommand>() as u64)?;
        self.room = room;
        Ok(())
    }

    /// The first command of a batch.
    pub(crate) fn start(&self, batch: Batch) -> u32 {
        self.room[..batch as usize].iter().sum()
    }
}

pub(crate) struct Tables {
    /// The slots that there is room for: whole workgroups of the culling shaders.
    pub(crate) capacity: u32,
    pub(crate) records: Buffer,
    /// The draw list, once for each frame in flight.
    pub(crate) items: DeferredBuffer,
    /// Likewise, the windows of fading.
    pub(crate) windows: DeferredBuffer,
    pub(crate) choices: DeferredBuffer,
    pub(crate) group_totals: DeferredBuffer,
    pub(crate) casters: DeferredBuffer,
    /// Whether the shadow pass has filled `casters`.
    pub(crate) has_casters: Cell<bool>,
}

impl Tables {
    pub(crate) fn new(gpu: &Arc<Gpu>, budget: &Budget, slots: u32) -> Result<Self, GpuError> {
        let mut tables = Self {
            capacity: 0,
            records: Buffer::new(gpu, "node records", 0, Memory::Device)?,
            items: DeferredBuffer::new("draw list", Memory::Upload),
            windows: DeferredBuffer::new("fades", Memory::Upload),
            choices: DeferredBuffer::new("culling", Memory::Device),
            group_totals: DeferredBuffer::new("culling", Memory::Device),
            casters: DeferredBuffer::new("shadow casters", Memory::Device),
            has_casters: Cell::new(false),
        };
        tables.grow(gpu, budget, slots).map(|_| tables)
    }

    /// Makes room for `slots`, and returns the old records. After a failure the capacity is as it was.
    pub(crate) fn grow(
        &mut self,
        gpu: &Arc<Gpu>,
        budget: &Budget,
        slots: u32,
    ) -> Result<Buffer, GpuError> {
        let capacity = slots.next_multiple_of(CULL_GROUP);
        if capacity > MAX_WORKGROUPS * CULL_GROUP {
            return Err(gpu.adapter().lacks(format!("dispatches over {capacity} nodes")));
        }
        let bytes = |each: usize| u64::from(capacity) * each as u64;
        let records = Buffer::charged(
            gpu,
            budget,
            "node records",
            bytes(size_of::<NodeRecord>()),
            Memory::Device,
        )?;
        self.items.grow(budget, bytes(FRAMES_IN_FLIGHT * size_of::<DrawItem>()))?;
        self.windows.grow(budget, bytes(FRAMES_IN_FLIGHT * size_of::<FadeWindow>()))?;
        self.choices.grow(budget, bytes(size_of::<Choice>()))?;
        self.group_totals.grow(budget, bytes(size_of::<[u32; 4]>()) / u64::from(CULL_GROUP))?;
        self.casters.grow(budget, bytes(size_of::<Caster>()))?;
        self.capacity = capacity;
        Ok(std::mem::replace(&mut self.records, records))
    }

    /// Where in `windows` those of a frame in flight start.
    pub(crate) fn windows_offset(&self, slot: usize) -> u64 {
        (slot * self.capacity as usize * size_of::<FadeWindow>()) as u64
    }

    /// Where in `items` the list of a frame in flight starts.
    pub(crate) fn items_offset(&self, slot: usize) -> u64 {
        (slot * self.capacity as usize * size_of::<DrawItem>()) as u64
    }
}
