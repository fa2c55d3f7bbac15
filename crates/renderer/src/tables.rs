//! The buffers whose size follows the number of resident meshes.

use std::cell::Cell;
use std::sync::Arc;

use farfield_gpu::{Budget, Buffer, FRAMES_IN_FLIGHT, Gpu, GpuError, Memory, vk};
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

    /// The commands of each batch. A solid batch also has one for each workgroup of clusters.
    pub(crate) fn commands(&self) -> [u32; 4] {
        let mut commands = self.node_commands;
        for &batch in Batch::SOLID {
            commands[batch as usize] += self.clusters.div_ceil(CULL_GROUP.into()) as u32;
        }
        commands
    }
}

/// The indirect commands of all batches. Each phase of culling writes them anew.
pub(crate) struct Commands {
    pub(crate) buffer: Buffer,
    room: [u32; 4],
}

impl Commands {
    pub(crate) fn new(gpu: &Arc<Gpu>, budget: &Budget, room: [u32; 4]) -> Result<Self, GpuError> {
        if let Some(many) = room.iter().find(|&&n| n > gpu.limits().max_draw_indirect_count) {
            return Err(gpu.adapter().lacks(format!("multi-draws of {many} commands")));
        }
        let count: u64 = room.map(u64::from).iter().sum();
        let bytes = count * size_of::<vk::DrawIndexedIndirectCommand>() as u64;
        Ok(Self {
            buffer: Buffer::charged(gpu, budget, "draw commands", bytes, Memory::Device)?,
            room,
        })
    }

    pub(crate) fn grow_to(
        &mut self,
        gpu: &Arc<Gpu>,
        budget: &Budget,
        needed: [u32; 4],
    ) -> Result<(), GpuError> {
        if needed.iter().zip(self.room).any(|(&needed, room)| needed > room) {
            let room = std::array::from_fn(|n| self.room[n].max(needed[n] + needed[n] / 16));
            *self = Self::new(gpu, budget, room)?;
        }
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
    pub(crate) items: Buffer,
    /// Likewise, the windows of fading.
    pub(crate) windows: Buffer,
    pub(crate) choices: Buffer,
    pub(crate) group_totals: Buffer,
    pub(crate) casters: Buffer,
    /// Whether the shadow pass has filled `casters`.
    pub(crate) has_casters: Cell<bool>,
}

impl Tables {
    pub(crate) fn new(gpu: &Arc<Gpu>, budget: &Budget, slots: u32) -> Result<Self, GpuError> {
        let capacity = slots.next_multiple_of(CULL_GROUP);
        if capacity > MAX_WORKGROUPS * CULL_GROUP {
            return Err(gpu.adapter().lacks(format!("dispatches over {capacity} nodes")));
        }
        let buffer = |name, count: u32, each: usize, memory| {
            Buffer::charged(gpu, budget, name, u64::from(count) * each as u64, memory)
        };
        Ok(Self {
            capacity,
            records: buffer("node records", capacity, size_of::<NodeRecord>(), Memory::Device)?,
            items: buffer(
                "draw list",
                capacity,
                FRAMES_IN_FLIGHT * size_of::<DrawItem>(),
                Memory::Upload,
            )?,
            windows: buffer(
                "fades",
                capacity,
                FRAMES_IN_FLIGHT * size_of::<FadeWindow>(),
                Memory::Upload,
            )?,
            choices: buffer("culling", capacity, size_of::<Choice>(), Memory::Device)?,
            casters: buffer("shadow casters", capacity, size_of::<Caster>(), Memory::Device)?,
            has_casters: Cell::new(false),
            group_totals: buffer(
                "culling",
                capacity / CULL_GROUP,
                size_of::<[u32; 4]>(),
                Memory::Device,
            )?,
        })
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
