//! How the streamer and the renderer speak of meshes that are on the GPU.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use farfield_layout::{FADE_FRAMES, ITEM_SLOT_SHIFT};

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

/// The pixels in which a mesh shows while it fades: a range of their thresholds, which go from 0
/// up to `FADE_FRAMES`.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct FadeWindow {
    slot: u32,
    /// The thresholds below the range and those above it, a byte apiece.
    hidden: u32,
}

impl FadeWindow {
    /// The window of a mesh.
    pub fn new(slot: MeshSlot, thresholds: Range<u32>) -> Self {
        Self { slot: slot.0, hidden: thresholds.start | (FADE_FRAMES - thresholds.end) << 8 }
    }

    /// The mesh and its thresholds.
    pub fn parts(self) -> (MeshSlot, Range<u32>) {
        (MeshSlot(self.slot), self.hidden & 255..FADE_FRAMES - (self.hidden >> 8))
    }

    /// Whether it shows in every pixel.
    pub fn is_whole(self) -> bool {
        self.hidden == 0
    }
}
