//! Measures the detail of the tree as it is now, from the camera as it is now.
//!
//! A sweep takes many updates, so what it finds is out of date in motion. This walk finishes at
//! once. It is short because it skips every subtree whose cells are too small to matter.

use farfield_profile::zone;
use farfield_storage::NodeKey;

use crate::LodMetric;
use crate::policy::Policy;
use crate::sight::Showing;
use crate::tree::{State, Tree};
use crate::viewer::Projection;

/// How much detail the nodes on the draw list have.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Detail {
    /// The largest error of a coarse node that shows. Space that has no node yet counts as if it had
    /// the coarsest one.
    pub lod_pixels_achieved: f64,
    /// The width on screen of the widest coarse cell that shows.
    pub widest_cell_pixels: f64,
    /// Whether the view is covered, no node is out of date, and none that shows is coarser than memory
    /// allows.
    pub complete: bool,
}

/// The result of the walk.
#[derive(Default)]
pub(crate) struct Errors {
    /// Cleared by any change to the tree or the viewer.
    pub(crate) is_current: bool,
    pub(crate) worst_pixels: f64,
    pub(crate) widest_pixels: f64,
    /// The leaves whose weighted error is over the pixel target.
    pub(crate) over_target: Vec<(NodeKey, Projection)>,
    /// The leaves in the frustum whose error is over the pixel target, whether or not they are hidden.
    pub(crate) coarse: Vec<NodeKey>,
}

impl Errors {
    pub(crate) fn refresh(&mut self, tree: &Tree, policy: &Policy) {
        if std::mem::replace(&mut self.is_current, true) {
            return;
        }
        let _zone = zone!("measure errors");
        (self.worst_pixels, self.widest_pixels) = (0.0, 0.0);
        self.over_target.clear();
        self.coarse.clear();
        let viewer = &policy.viewer;
        // Under the built-in metrics, a node's error is at most the width of its cells.
        let may_skip = !matches!(viewer.metric, LodMetric::Custom(_));
        let mut stack = vec![(NodeKey::roots(), 0)];
        while let Some((keys, family)) = stack.pop() {
            for (key, node) in keys.into_iter().zip(&tree.families[family].nodes) {
                if node.state.content().is_some() && !node.state.is_refinable(key) {
                    continue;
                }
                let distance_blocks = key.blocks().distance_from(viewer.eye);
                if distance_blocks > viewer.distance_blocks {
                    continue;
                }
                let cell_pixels =
                    key.cell_blocks() as f64 * viewer.focal_pixels / distance_blocks.max(0.5);
                let approach =
                    policy.sight.as_ref().map_or(1.0, |sight| sight.approach(key, distance_blocks));
                let matters = |cell_pixels: f64| {
                    !may_skip
                        || cell_pixels > self.worst_pixels
                        || cell_pixels * approach > viewer.lod_pixels
                };
                if let State::Split(children) = node.state {
                    if key.level > 1 && matters(cell_pixels / 2.0) {
                        stack.push((key.children(), children as usize));
                    }
                } else if matters(cell_pixels) {
                    self.add_leaf(key, node.state, policy.project_node(key, Some(node)), policy);
                }
            }
        }
    }

    fn add_leaf(&mut self, key: NodeKey, state: State, projection: Projection, policy: &Policy) {
        let (has_node, target) = (state != State::Unknown, policy.viewer.lod_pixels);
        if projection.showing == Showing::Now || !has_node {
            self.worst_pixels = self.worst_pixels.max(projection.error_pixels);
            self.widest_pixels = self.widest_pixels.max(projection.cell_pixels);
        }
        if has_node && projection.weighted_pixels > target {
            self.over_target.push((key, projection));
        }
        if has_node && projection.error_pixels > target && policy.frames(key) {
            self.coarse.push(key);
        }
    }
}
