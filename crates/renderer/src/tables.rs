//! The buffers whose size follows the number of resident meshes.

use std::ops::Range;
use std::sync::Arc;

use farfield_gpu::{Budget, Buffer, FRAMES_IN_FLIGHT, Gpu, GpuError, Memory, vk};
use farfield_mesher::{DrawItem, Layer};
use farfield_shaders::constants::CULL_GROUP;
use farfield_shaders::shared::NodeRecord;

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

/// Where each batch's commands start, for one node, and where the last ends. Neighbouring groups
/// share a command, so at most every other group has one, and liquid is never split.
const COMMAND_STARTS: [u32; 5] = [0, 6, 9, 12, 13];

pub(crate) struct Tables {
    /// The slots that there is room for: whole workgroups of the culling shaders.
    pub(crate) capacity: u32,
    pub(crate) records: Buffer,
    /// The draw list, once for each frame in flight.
    pub(crate) items: Buffer,
    pub(crate) choices: Buffer,
    pub(crate) group_totals: Buffer,
    pub(crate) commands: Buffer,
}

impl Tables {
    pub(crate) fn new(gpu: &Arc<Gpu>, budget: &Budget, slots: u32) -> Result<Self, GpuError> {
        let capacity = slots.next_multiple_of(CULL_GROUP);
        if capacity
            > (gpu.limits().max_draw_indirect_count / COMMAND_STARTS[1]).min(65_535 * CULL_GROUP)
        {
            return Err(gpu.adapter().lacks(format!("multi-draws of {capacity} nodes")));
        }
        let buffer = |name, count: u32, each: usize, memory| {
            Buffer::charged(gpu, budget, name, u64::from(count) * each as u64, memory)
        };
        let command_bytes =
            COMMAND_STARTS[4] as usize * size_of::<vk::DrawIndexedIndirectCommand>();
        Ok(Self {
            capacity,
            commands: buffer("draw commands", capacity, command_bytes, Memory::Device)?,
            records: buffer("node records", capacity, size_of::<NodeRecord>(), Memory::Device)?,
            items: buffer(
                "draw list",
                capacity,
                FRAMES_IN_FLIGHT * size_of::<DrawItem>(),
                Memory::Upload,
            )?,
            choices: buffer("culling", capacity, size_of::<[u32; 2]>(), Memory::Device)?,
            group_totals: buffer(
                "culling",
                capacity / CULL_GROUP,
                size_of::<[u32; 4]>(),
                Memory::Device,
            )?,
        })
    }

    /// The commands that a batch may use for this many nodes. Some drivers pay for all of them.
    pub(crate) fn command_room(&self, batch: Batch, nodes: u32) -> Range<u32> {
        let [start, end] = [0, 1].map(|n| COMMAND_STARTS[batch as usize + n]);
        start * self.capacity..start * self.capacity + (end - start) * nodes
    }

    /// Where in `items` the list of a frame in flight starts.
    pub(crate) fn items_offset(&self, slot: usize) -> u64 {
        (slot * self.capacity as usize * size_of::<DrawItem>()) as u64
    }
}
