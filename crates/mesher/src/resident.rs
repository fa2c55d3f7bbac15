//! How the streamer and the renderer speak of meshes that are on the GPU.

use bytemuck::{Pod, Zeroable};
use farfield_layout::ITEM_SLOT_SHIFT;

/// The place of a resident mesh in the renderer's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MeshSlot(pub u32);

/// One entry of the list of what to draw: a mesh, and which of its caps close a seam.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct DrawItem(u32);

impl DrawItem {
    /// `caps` has a bit for each facing.
    pub fn new(slot: MeshSlot, caps: u8) -> Self {
        debug_assert!(slot.0 < 1 << 26 && caps < 1 << 6);
        Self(slot.0 << ITEM_SLOT_SHIFT | u32::from(caps))
    }

    /// The mesh.
    pub fn slot(self) -> MeshSlot {
        MeshSlot(self.0 >> ITEM_SLOT_SHIFT)
    }

    /// The caps to draw, a bit for each facing.
    pub fn caps(self) -> u8 {
        (self.0 & 63) as u8
    }
}
