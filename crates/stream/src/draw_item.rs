//! The entries of the draw list, which the streamer writes and the renderer's shaders read.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use farfield_layout::{ALL_FACINGS, FADE_BITS, FADE_FRAMES, FADE_SLOT_SHIFT, ITEM_SLOT_SHIFT};

/// The index of a resident mesh in the renderer's table of nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MeshSlot(pub u32);

/// One entry of the draw list: a mesh, and which of its caps close a seam.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct DrawItem(u32);

impl DrawItem {
    /// `caps` has a bit for each facing.
    pub fn new(slot: MeshSlot, caps: u8) -> Self {
        debug_assert!(slot.0 < 1 << 26 && caps < 1 << 6);
        Self(slot.0 << ITEM_SLOT_SHIFT | u32::from(caps))
    }

    /// The mesh to draw.
    pub fn slot(self) -> MeshSlot {
        MeshSlot(self.0 >> ITEM_SLOT_SHIFT)
    }

    /// The caps to draw, a bit for each facing.
    pub fn caps(self) -> u8 {
        (self.0 & ALL_FACINGS) as u8
    }
}

/// The pixels in which a cross-fading mesh is drawn. Every pixel has a dither threshold from 0 up
/// to `FADE_FRAMES`, and a window is a range of thresholds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct FadeWindow(u32);

impl FadeWindow {
    /// Packs the slot with the numbers of thresholds below and above the window, in `FADE_BITS` each.
    pub fn new(slot: MeshSlot, thresholds: Range<u32>) -> Self {
        debug_assert!(
            slot.0.leading_zeros() >= FADE_SLOT_SHIFT && thresholds.start < 1 << FADE_BITS
        );
        Self(
            slot.0 << FADE_SLOT_SHIFT
                | thresholds.start
                | (FADE_FRAMES - thresholds.end) << FADE_BITS,
        )
    }

    /// The mesh and its thresholds.
    pub fn parts(self) -> (MeshSlot, Range<u32>) {
        let [below, above] = [0, FADE_BITS].map(|shift| self.0 >> shift & ((1 << FADE_BITS) - 1));
        (MeshSlot(self.0 >> FADE_SLOT_SHIFT), below..FADE_FRAMES - above)
    }

    /// Whether the mesh is drawn in every pixel.
    pub fn is_whole(self) -> bool {
        self.parts().1 == (0..FADE_FRAMES)
    }
}
