//! How much detail a place deserves. The direction of view plays no part, so turning is free.

use farfield_storage::{EDGE, NodeKey};
use glam::DVec3;

/// The eye, and what is asked of the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewer {
    /// Where the eye is, in blocks.
    pub eye: DVec3,
    /// How many pixels wide a block is at a distance of one block.
    pub focal_pixels: f64,
    /// The widest that a coarse cell may be on screen. 0 is full detail everywhere.
    pub lod_pixels: f64,
    /// The view radius.
    pub distance_blocks: f64,
}

/// A node as the viewer sees it.
#[derive(Clone, Copy)]
pub(crate) struct Sight {
    /// The width on screen of a cell at the node's nearest point.
    pub(crate) error_pixels: f64,
    /// The distance to that point, as a part of the view radius.
    pub(crate) range: f64,
}

impl Viewer {
    pub(crate) fn see(&self, key: NodeKey) -> Sight {
        let distance = key.blocks().distance_from(self.eye);
        let error_pixels = key.cell_blocks() as f64 * self.focal_pixels / distance.max(0.5);
        Sight { error_pixels, range: distance / self.distance_blocks }
    }

    /// The coarsest level that is meshed: a few of its nodes cover the whole view.
    pub(crate) fn cover_level(&self) -> u8 {
        ((self.distance_blocks / EDGE as f64).log2().ceil() as u8).min(NodeKey::MAX_LEVEL)
    }
}
