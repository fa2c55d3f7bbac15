//! Screen-space error metrics. A node splits while its error in pixels is above the pixel target.

use farfield_options::named;
use farfield_storage::NodeKey;
use glam::DVec3;

/// The `error` metric lets no cell be more than this many times as wide as the target. Level ground has no
/// deviation at all, yet its colours and textures still need cells.
const WIDEST_CELL_TARGETS: f64 = 8.0;

/// A coarse node and the camera, as a metric sees them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NodeView {
    /// The node.
    pub key: NodeKey,
    /// How far the node's surface is from its descendants', from 0 to the width of a cell.
    pub deviation_blocks: f64,
    /// The distance from the eye to the node's nearest point. It is at least half a block.
    pub distance_blocks: f64,
    /// Where the eye is.
    pub eye: DVec3,
    /// The unit direction of view.
    pub forward: DVec3,
    /// How many pixels wide a block is at a distance of one block.
    pub focal_pixels: f64,
    /// Whether the node shows, is about to, or did lately. It always does with `--off visibility`.
    /// The error of one that does not is divided by `--unseen-scale` afterwards.
    pub shows: bool,
    /// The eye's step in each frame, in blocks. It is zero for a still camera, and while settling.
    pub velocity: DVec3,
    /// The axis about which the view turns, scaled by the radians of each frame.
    pub turn: DVec3,
}

impl NodeView {
    /// How wide a length of `blocks` is on screen, at the node's nearest point.
    pub fn pixels(&self, blocks: f64) -> f64 {
        blocks * self.focal_pixels / self.distance_blocks
    }
}

/// A metric of your own. [`LodMetric::register`] makes it a choice like the others.
pub trait CustomMetric: Sync {
    /// The metric's name in options and sweeps.
    fn name(&self) -> &'static str;

    /// A node splits while this is above `--lod-pixels`. The main thread calls it often, so it must
    /// be quick, and the same view must always get the same answer.
    fn error_pixels(&self, node: &NodeView) -> f64;
}

named! {
    /// How a node's screen-space error is computed.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum LodMetric {
        /// The width of a cell on screen.
        #[default]
        Width = "width",
        /// The node's deviation on screen, so that flat sea and plains stay coarse.
        Error = "error",
        ..CustomMetric
    }
}

impl LodMetric {
    pub(crate) fn error_pixels(self, node: &NodeView) -> f64 {
        let cell_blocks = node.key.cell_blocks() as f64;
        match self {
            Self::Width => node.pixels(cell_blocks),
            Self::Error => {
                node.pixels(node.deviation_blocks.max(cell_blocks / WIDEST_CELL_TARGETS))
            }
            // The error must be above 0, so that a target of 0 gives full detail. It must be finite,
            // so that a shortage of memory can raise the target above it.
            Self::Custom(metric) => match metric.error_pixels(node) {
                pixels if pixels.is_nan() => node.pixels(cell_blocks),
                pixels => pixels.clamp(1e-9, 1e11),
            },
        }
    }
}

/// A node's deviation, in 255ths of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deviation(u8);

impl Deviation {
    /// A whole cell, which is safe where nothing is known.
    pub const UNKNOWN: Self = Self(u8::MAX);

    /// A deviation of `blocks` in the node `key`, rounded up.
    pub fn new(blocks: f64, key: NodeKey) -> Self {
        Self((255.0 * blocks / key.cell_blocks() as f64).ceil().min(255.0) as u8)
    }

    pub(crate) fn blocks(self, key: NodeKey) -> f64 {
        f64::from(self.0) / 255.0 * key.cell_blocks() as f64
    }
}
