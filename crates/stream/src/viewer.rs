//! The camera as streaming knows it, and how large a node is on its screen.

use farfield_storage::{EDGE, NodeKey};
use glam::DVec3;

use crate::sight::Showing;
use crate::{Deviation, LodMetric, NodeView};

/// The camera, and the level of detail that is asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewer {
    /// Where the eye is, in blocks.
    pub eye: DVec3,
    /// The direction of view. It is zero where nothing depends on it, so that turning starts no sweep.
    pub forward: DVec3,
    /// How the camera moves. It is zero where nothing depends on it.
    pub motion: Motion,
    /// How detail follows what shows. With `None`, every node counts as showing.
    pub outlook: Option<Outlook>,
    /// How many pixels wide a block is at a distance of one block.
    pub focal_pixels: f64,
    /// How a node's screen-space error is computed.
    pub metric: LodMetric,
    /// The pixel target: the largest error that a coarse node may have. 0 is full detail everywhere.
    pub lod_pixels: f64,
    /// A split node merges only when its error is under the target by this share of it.
    pub hysteresis: f64,
    /// The view radius.
    pub distance_blocks: f64,
}

/// How a camera moves in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// The step of the eye, in blocks.
    pub velocity: DVec3,
    /// The axis about which the view turns, scaled by the angle in radians.
    pub turn: DVec3,
}

/// The settings of refinement by visibility.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outlook {
    /// The picture's size in pixels.
    pub size: [u32; 2],
    /// How far beyond each side of the picture nodes count as showing.
    pub margin_degrees: f64,
    /// How many times the pixel target the error of an unseen node may be. It is at least 1.
    pub unseen_scale: f64,
    /// The unit direction towards the sun.
    pub sun: DVec3,
}

/// A node's size on screen, and its distance.
#[derive(Clone, Copy)]
pub(crate) struct Projection {
    /// The error by the metric.
    pub(crate) error_pixels: f64,
    /// What is held to the pixel target: less than the error for an unseen node, and more for one that
    /// the camera approaches.
    pub(crate) weighted_pixels: f64,
    pub(crate) showing: Showing,
    /// The width on screen of a cell at the node's nearest point.
    pub(crate) cell_pixels: f64,
    /// The distance to the node's nearest point, divided by the view radius.
    pub(crate) range: f64,
}

impl Viewer {
    pub(crate) fn project(
        &self,
        key: NodeKey,
        deviation: Deviation,
        showing: Showing,
    ) -> Projection {
        let Self { eye, forward, focal_pixels, .. } = *self;
        let distance = key.blocks().distance_from(eye);
        let (deviation_blocks, distance_blocks) = (deviation.blocks(key), distance.max(0.5));
        let (shows, Motion { velocity, turn }) = (showing > Showing::Unseen, self.motion);
        let node = NodeView {
            key,
            deviation_blocks,
            distance_blocks,
            eye,
            forward,
            focal_pixels,
            shows,
            velocity,
            turn,
        };
        let error_pixels = self.metric.error_pixels(&node);
        Projection {
            error_pixels,
            weighted_pixels: error_pixels,
            showing,
            cell_pixels: node.pixels(key.cell_blocks() as f64),
            range: distance / self.distance_blocks,
        }
    }

    /// The coarsest level that is meshed. A few nodes of this level cover the whole view.
    pub(crate) fn cover_level(&self) -> u8 {
        ((self.distance_blocks / EDGE as f64).log2().ceil() as u8).min(NodeKey::MAX_LEVEL)
    }
}
