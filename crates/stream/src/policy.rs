//! The level-of-detail policy: which nodes should split, merge or be dropped.

use farfield_storage::NodeKey;

use crate::pressure::Pressure;
use crate::sight::{Showing, Sight};
use crate::tree::{Node, State, Tree};
use crate::viewer::Projection;
use crate::{Deviation, LodMetric, Occluders, Request, Viewer};

/// Beyond this many view radii, split nodes merge.
const MERGE_RANGE: f64 = 1.1;
/// Within this many view radii, coarse cover is fetched ahead of the camera.
const COVER_RANGE: f64 = 1.25;
/// Beyond this many view radii, cover is dropped.
const FORGET_RANGE: f64 = 1.5;
/// A split node that no longer shows keeps its detail for this many moves of the camera. A still
/// camera makes none, so no node merges and splits in turn as it hides and uncovers another.
const KEPT_MOVES: u16 = 240;

/// What should happen to a node.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Need {
    Nothing,
    /// The node is too coarse to mesh, so it gets children without meshes.
    Divide,
    /// The node's space has no mesh yet.
    Cover,
    Split,
    Merge,
    /// The node's mesh is out of date.
    Renew,
    /// The node and its descendants are dropped, with nothing in their place.
    Forget,
}

/// Judges nodes by the viewer, and by the pixel target that memory allows.
#[derive(Default)]
pub(crate) struct Policy {
    pub(crate) viewer: Viewer,
    /// The viewer's [cover level](Viewer::cover_level).
    pub(crate) cover_level: u8,
    pub(crate) pressure: Pressure,
    pub(crate) sight: Option<Sight>,
    pub(crate) occluders: Occluders,
    /// How often the camera has moved or turned. The count wraps.
    pub(crate) moves: u16,
}

impl Policy {
    pub(crate) fn set_viewer(&mut self, viewer: &Viewer) {
        let has_moved = (viewer.eye, viewer.forward) != (self.viewer.eye, self.viewer.forward);
        self.moves = self.moves.wrapping_add(has_moved.into());
        (self.viewer, self.cover_level) = (*viewer, viewer.cover_level());
        self.sight = Sight::new(viewer);
        self.pressure.set_target(viewer.lod_pixels, self.sight.is_some());
    }

    pub(crate) fn showing(&self, key: NodeKey) -> Showing {
        self.sight.as_ref().map_or(Showing::Now, |sight| sight.showing(key, &self.occluders))
    }

    /// Whether a node is in the frustum, or there is no sight to tell.
    pub(crate) fn frames(&self, key: NodeKey) -> bool {
        self.sight.as_ref().is_none_or(|sight| sight.frames(key))
    }

    pub(crate) fn project(&self, tree: &Tree, key: NodeKey) -> Projection {
        let needs_node = self.viewer.metric != LodMetric::Width || self.sight.is_some();
        self.project_node(key, needs_node.then(|| tree.node(key)).flatten())
    }

    /// Like [`Self::project`], for a node that has been looked up.
    pub(crate) fn project_node(&self, key: NodeKey, node: Option<&Node>) -> Projection {
        let deviation = node.map_or(Deviation::UNKNOWN, |node| node.deviation);
        let Some(sight) = &self.sight else {
            return self.viewer.project(key, deviation, Showing::Now);
        };
        let squeezes = self.pressure.unseen_squeezes;
        let kept_moves = if squeezes == 0 { KEPT_MOVES } else { 0 };
        let is_kept = |node: &Node| {
            matches!(node.state, State::Split(_))
                && self.moves.wrapping_sub(node.last_shown) <= kept_moves
        };
        let showing = if node.is_some_and(is_kept) { Showing::Soon } else { self.showing(key) };
        let mut projection = self.viewer.project(key, deviation, showing);
        projection.weighted_pixels *= match showing {
            Showing::Unseen => {
                1.0 / (sight.unseen_scale(key) * f64::from(1 << squeezes.saturating_sub(1)))
            }
            _ => sight.approach(key, projection.range * self.viewer.distance_blocks),
        };
        projection
    }

    pub(crate) fn need(&self, tree: &Tree, key: NodeKey, state: State) -> Need {
        let refinable = state.is_refinable(key);
        if key.level < self.cover_level && matches!(state, State::Leaf(_)) && !refinable {
            return Need::Nothing;
        }
        let Projection { weighted_pixels: error_pixels, range, .. } = self.project(tree, key);
        let threshold = self.pressure.threshold_pixels;
        let is_too_fine =
            error_pixels < (1.0 - self.viewer.hysteresis) * threshold || range > MERGE_RANGE;
        match state {
            State::Unknown if range > COVER_RANGE => Need::Nothing,
            State::Unknown if key.level > self.cover_level => Need::Divide,
            State::Unknown => Need::Cover,
            _ if key.level >= self.cover_level && range > FORGET_RANGE => Need::Forget,
            State::Split(_) if key.level <= self.cover_level && is_too_fine => Need::Merge,
            _ if refinable && error_pixels > threshold && range <= 1.0 => Need::Split,
            State::Stale(_) => Need::Renew,
            _ => Need::Nothing,
        }
    }

    /// Whether a node would be split at once if it had faces and showed.
    pub(crate) fn would_split(&self, tree: &Tree, key: NodeKey) -> bool {
        let deviation = tree.node(key).map_or(Deviation::UNKNOWN, |node| node.deviation);
        let Projection { error_pixels, range, .. } =
            self.viewer.project(key, deviation, Showing::Now);
        key.level > 0 && error_pixels > self.pressure.threshold_pixels && range <= 1.0
    }

    /// Whether a request still meets the need of its node.
    pub(crate) fn wants(&self, tree: &Tree, request: Request) -> bool {
        let need = tree.state(request.key()).map(|state| self.need(tree, request.key(), state));
        match request {
            Request::Children(_) => need == Some(Need::Split),
            Request::Node(_) => matches!(need, Some(Need::Cover | Need::Merge)),
            Request::Renew(_) => need == Some(Need::Renew),
        }
    }

    /// Notes that there was no memory for a request, so that less urgent detail gives way to it.
    pub(crate) fn note_refusal(&mut self, tree: &Tree, request: Request) {
        let projection = self.project(tree, request.key());
        let error_pixels = match request {
            // The next sweep finds a refused merge again, and it says nothing about errors.
            _ if tree.is_split(request.key()) => return,
            // Neither a hole in view nor an outdated mesh may stay, so any detail gives way.
            Request::Node(_) if projection.range <= 1.0 => f64::INFINITY,
            Request::Renew(_) => f64::INFINITY,
            _ => projection.weighted_pixels,
        };
        self.pressure.note_refusal(error_pixels);
    }
}
