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
#[repr(transparent)]
pub struct FadeWindow(u32);

impl FadeWindow {
    /// The window of a mesh: 4 bits for the thresholds below it, 4 for those above, and the slot.
    pub fn new(slot: MeshSlot, thresholds: Range<u32>) -> Self {
        debug_assert!(slot.0 < 1 << 24 && thresholds.start < 16);
        Self(slot.0 << 8 | thresholds.start | (FADE_FRAMES - thresholds.end) << 4)
    }

    /// The mesh and its thresholds.
    pub fn parts(self) -> (MeshSlot, Range<u32>) {
        (MeshSlot(self.0 >> 8), self.0 & 15..FADE_FRAMES - (self.0 >> 4 & 15))
    }

    /// Whether it shows in every pixel.
    pub fn is_whole(self) -> bool {
        self.parts().1 == (0..FADE_FRAMES)
    }
}
