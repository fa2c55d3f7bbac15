//! What decides that a node splits: its error in pixels, against the pixel target.

use farfield_options::{Named, Registry};
use farfield_storage::NodeKey;
use glam::DVec3;

/// `error` lets no cell be more than this many times as wide as the target. Level ground has no
/// deviation at all, yet its colours and textures still need cells.
const WIDEST_CELL_TARGETS: f64 = 8.0;

/// A coarse node and the camera, as a metric sees them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NodeView {
    /// The node.
    pub key: NodeKey,
    /// How far its surface is from that of its descendants: from 0 to the width of a cell.
    pub deviation_blocks: f64,
    /// From the eye to the node's nearest point, and at least a half.
    pub distance_blocks: f64,
    /// Where the eye is.
    pub eye: DVec3,
    /// The unit direction of view.
    pub forward: DVec3,
    /// How many pixels wide a block is at a distance of one block.
    pub focal_pixels: f64,
}

impl NodeView {
    /// How wide a length of `blocks` is on screen, at the node's nearest point.
    pub fn pixels(&self, blocks: f64) -> f64 {
        blocks * self.focal_pixels / self.distance_blocks
    }
}

/// A metric of your own. [`LodMetric::register`] makes it a choice like the others.
pub trait CustomMetric: Sync {
    /// What options and sweeps call it.
    fn name(&self) -> &'static str;

    /// A node splits while this is above `--lod-pixels`. The main thread asks often, so it must be
    /// quick, and the same view must always get the same answer.
    fn error_pixels(&self, node: &NodeView) -> f64;
}

static CUSTOM: Registry<&dyn CustomMetric> = Registry::empty();

/// A registered [`CustomMetric`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MetricId(usize);

/// What decides that a node splits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LodMetric {
    /// The width of a cell on screen.
    #[default]
    Width,
    /// The node's deviation on screen, so that flat sea and plains stay coarse.
    Error,
    /// One of your own.
    Custom(MetricId),
}

impl Named for LodMetric {
    const ALL: &'static [(&'static str, Self)] = &[("width", Self::Width), ("error", Self::Error)];

    fn known() -> Vec<(&'static str, Self)> {
        let custom = (0..).zip(CUSTOM.all()).map(|(n, one)| (one.0, Self::Custom(MetricId(n))));
        Self::ALL.iter().copied().chain(custom).collect()
    }
}

impl LodMetric {
    /// Adds a metric to those that this process knows by name. Panics if its name is taken.
    pub fn register(metric: &'static dyn CustomMetric) -> Self {
        Self::Custom(MetricId(CUSTOM.add(metric.name(), metric, Self::ALL.iter().map(|one| one.0))))
    }

    pub(crate) fn error_pixels(self, node: &NodeView) -> f64 {
        let cell_blocks = node.key.cell_blocks() as f64;
        match self {
            Self::Width => node.pixels(cell_blocks),
            Self::Error => {
                node.pixels(node.deviation_blocks.max(cell_blocks / WIDEST_CELL_TARGETS))
            }
            // Above 0, so that a target of 0 is full detail, and finite, so that memory can overrule it.
            Self::Custom(MetricId(id)) => match CUSTOM.get(id).error_pixels(node) {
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

    /// That many `blocks` in the node `key`, rounded up.
    pub fn new(blocks: f64, key: NodeKey) -> Self {
        Self((255.0 * blocks / key.cell_blocks() as f64).ceil().min(255.0) as u8)
    }

    pub(crate) fn blocks(self, key: NodeKey) -> f64 {
        f64::from(self.0) / 255.0 * key.cell_blocks() as f64
    }
}
