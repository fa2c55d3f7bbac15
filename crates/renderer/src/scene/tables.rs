//! The buffers whose size follows the number of resident meshes. They are charged to the budget as
//! meshes arrive, so that drawing cannot exceed it.

use std::cell::Cell;
use std::sync::Arc;

use farfield_gpu::{Budget, Buffer, DeferredBuffer, FRAMES_IN_FLIGHT, Gpu, Memory, Result, vk};
use farfield_mesher::Layer;
use farfield_shaders::constants::{CULL_GROUP, MAX_WORKGROUPS};
use farfield_shaders::shared::{AppearanceEntry, Caster, Choice, ItemGroup, NodeRecord};
use farfield_stream::{DrawItem, FadeWindow};

use super::ListVersion;
use super::reservation::Summary;
use crate::culling::{LONGEST_LIST, list_commands};

/// The quads that share a pipeline, and so a multi-draw.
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

/// An upper bound on the indirect commands that a set of meshes needs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Demand {
    /// The commands of whole groups, in each batch.
    pub(crate) node_commands: [u32; 4],
    /// The meshes that have [`Summary::has_liquid_walls`].
    pub(crate) liquid_walls: u32,
}

impl Demand {
    pub(crate) fn add(&mut self, mesh: &Summary) {
        (0..4).for_each(|batch| self.node_commands[batch] += u32::from(mesh.commands[batch]));
        self.liquid_walls += u32::from(mesh.has_liquid_walls);
    }

    pub(crate) fn remove(&mut self, mesh: &Summary) {
        (0..4).for_each(|batch| self.node_commands[batch] -= u32::from(mesh.commands[batch]));
        self.liquid_walls -= u32::from(mesh.has_liquid_walls);
    }

    /// The commands of each batch. Each has one more for spilling. A solid batch may need more for the
    /// quad list, which holds a shadow caster once for each cascade.
    pub(crate) fn commands(&self) -> [u32; 4] {
        let mut commands = self.node_commands.map(|own| own + 1);
        Batch::SOLID
            .iter()
            .for_each(|&batch| commands[batch as usize] += list_commands(LONGEST_LIST));
        commands
    }
}

/// The indirect commands of all batches. Each phase of culling writes them anew.
pub(crate) struct Commands {
    pub(crate) buffer: DeferredBuffer,
    room: [u32; 4],
}

impl Commands {
    pub(crate) fn grow_to(&mut self, budget: &Budget, needed: [u32; 4]) -> Result<()> {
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
    /// The mesh slots that there is room for. This is a multiple of the culling workgroup's size.
    pub(crate) capacity: u32,
    pub(crate) records: Buffer,
    /// The draw list, once for each frame in flight.
    pub(crate) items: DeferredBuffer,
    /// The fade windows, once for each frame in flight.
    pub(crate) windows: DeferredBuffer,
    /// The hash table of the drawn nodes' appearance maps, which has two entries for each slot.
    pub(crate) appearances: DeferredBuffer,
    /// The items that `appearances` holds.
    pub(crate) appearances_of: Cell<Option<ListVersion>>,
    pub(crate) choices: DeferredBuffer,
    pub(crate) item_groups: DeferredBuffer,
    pub(crate) casters: DeferredBuffer,
    /// Whether the shadow pass has filled `casters`.
    pub(crate) has_casters: Cell<bool>,
    /// The casters as they were before the tables grew. Losing them would redraw every shadow map.
    pub(crate) outgrown_casters: Cell<Option<Buffer>>,
    pub(crate) commands: Commands,
    /// The version of the draw list that `items` holds for each frame in flight.
    pub(super) list_versions: [Option<u64>; FRAMES_IN_FLIGHT],
}

impl Tables {
    pub(crate) fn new(gpu: &Arc<Gpu>, budget: &Budget, slots: u32) -> Result<Self> {
        let mut tables = Self {
            capacity: 0,
            records: Buffer::new(gpu, "node records", 0, Memory::Device)?,
            items: DeferredBuffer::new("draw list", Memory::Upload),
            windows: DeferredBuffer::new("fades", Memory::Upload),
            appearances: DeferredBuffer::new("appearance table", Memory::Device),
            appearances_of: Cell::new(None),
            choices: DeferredBuffer::new("culling", Memory::Device),
            item_groups: DeferredBuffer::new("culling", Memory::Device),
            casters: DeferredBuffer::new("shadow casters", Memory::Device),
            has_casters: Cell::new(false),
            outgrown_casters: Cell::new(None),
            commands: Commands {
                buffer: DeferredBuffer::new("draw commands", Memory::Device),
                room: [0; 4],
            },
            list_versions: [None; FRAMES_IN_FLIGHT],
        };
        tables.grow(gpu, budget, slots)?;
        tables.commands.grow_to(budget, [4 * slots, slots, 64, 256]).map(|()| tables)
    }

    /// Makes room for `slots`, and returns the old records. After a failure the capacity is as it was.
    pub(crate) fn grow(&mut self, gpu: &Arc<Gpu>, budget: &Budget, slots: u32) -> Result<Buffer> {
        let capacity = slots.next_multiple_of(CULL_GROUP);
        if capacity > MAX_WORKGROUPS * CULL_GROUP {
            return Err(gpu.adapter().lacks(format!("dispatches over {capacity} nodes")));
        }
        let bytes = |each: usize| u64::from(capacity) * each as u64;
        let record_bytes = bytes(size_of::<NodeRecord>());
        let records = Buffer::charged(gpu, budget, "node records", record_bytes, Memory::Device)?;
        self.items.grow(budget, bytes(FRAMES_IN_FLIGHT * size_of::<DrawItem>()))?;
        self.windows.grow(budget, bytes(FRAMES_IN_FLIGHT * size_of::<FadeWindow>()))?;
        self.appearances.grow(budget, bytes(2 * size_of::<AppearanceEntry>()))?;
        self.appearances_of.set(None);
        self.choices.grow(budget, bytes(size_of::<Choice>()))?;
        self.item_groups.grow(budget, bytes(size_of::<ItemGroup>()) / u64::from(CULL_GROUP))?;
        let casters = self.casters.grow(budget, bytes(size_of::<Caster>()))?;
        if casters.is_some() && self.has_casters.take() {
            self.outgrown_casters.set(casters);
        }
        (self.capacity, self.list_versions) = (capacity, [None; FRAMES_IN_FLIGHT]);
        Ok(std::mem::replace(&mut self.records, records))
    }

    /// Allocates the buffers that only drawing needs, if they have grown since the last frame.
    /// Without quads there is no culling, and the charge for its buffers pays for the ray marcher's cut.
    pub(super) fn allocate(&mut self, gpu: &Arc<Gpu>, draws_quads: bool) -> Result<()> {
        if self.items.make(gpu)? {
            self.list_versions = [None; FRAMES_IN_FLIGHT];
        }
        self.windows.make(gpu)?;
        self.appearances.make(gpu)?;
        if !draws_quads {
            return Ok(());
        }
        let others = [
            &mut self.casters,
            &mut self.choices,
            &mut self.item_groups,
            &mut self.commands.buffer,
        ];
        others.into_iter().try_for_each(|buffer| buffer.make(gpu).map(drop))
    }

    /// Where a frame's part starts, in a buffer that has a `T` for each slot and frame in flight.
    pub(super) fn frame_offset<T>(&self, frame_index: usize) -> u64 {
        (frame_index * self.capacity as usize * size_of::<T>()) as u64
    }
}
