//! How much detail a place deserves.

use farfield_storage::{EDGE, NodeKey};
use glam::DVec3;

use crate::{Deviation, LodMetric, NodeView};

/// The eye, and what is asked of the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewer {
    /// Where the eye is, in blocks.
    pub eye: DVec3,
    /// The direction of view. Leave it at zero for a metric that ignores it, and turning is free.
    pub forward: DVec3,
    /// How many pixels wide a block is at a distance of one block.
    pub focal_pixels: f64,
    /// What gives a node's error.
    pub metric: LodMetric,
    /// The largest error that a coarse node may have. 0 is full detail everywhere.
    pub lod_pixels: f64,
    /// A split node merges only when its error is under the target by this share of it.
    pub hysteresis: f64,
    /// The view radius.
    pub distance_blocks: f64,
}

/// A node as the viewer sees it.
#[derive(Clone, Copy)]
pub(crate) struct Sight {
    pub(crate) error_pixels: f64,
    /// The width on screen of a cell at the node's nearest point.
    pub(crate) cell_pixels: f64,
    /// The distance to that point, as a part of the view radius.
    pub(crate) range: f64,
}

impl Viewer {
    pub(crate) fn see(&self, key: NodeKey, deviation: Deviation) -> Sight {
        let Self { eye, forward, focal_pixels, .. } = *self;
        let distance = key.blocks().distance_from(eye);
        let (deviation_blocks, distance_blocks) = (deviation.blocks(key), distance.max(0.5));
        let node = NodeView { key, deviation_blocks, distance_blocks, eye, forward, focal_pixels };
        Sight {
            error_pixels: self.metric.error_pixels(&node),
            cell_pixels: node.pixels(key.cell_blocks() as f64),
            range: distance / self.distance_blocks,
        }
    }

    /// The coarsest level that is meshed: a few of its nodes cover the whole view.
    pub(crate) fn cover_level(&self) -> u8 {
        ((self.distance_blocks / EDGE as f64).log2().ceil() as u8).min(NodeKey::MAX_LEVEL)
    }
}
