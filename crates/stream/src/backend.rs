//! The interface between the streamer and whatever builds and stores meshes.

use farfield_storage::NodeKey;
use glam::IVec3;

use crate::{Deviation, MeshSlot};

/// Nodes to be made drawable together. Equal requests are never outstanding at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Request {
    /// The eight children of a node, to replace it.
    Children(NodeKey),
    /// One node: the first cover of its space, or the replacement of all its descendants.
    /// It may use a reserve of memory that `Children` may not. Otherwise a full arena could never
    /// be emptied, because a merge needs memory before it frees any.
    Node(NodeKey),
    /// One node again, because its cells or the way to mesh them changed.
    Renew(NodeKey),
}

impl Request {
    /// The node whose space is asked for.
    pub fn key(self) -> NodeKey {
        let (Self::Children(key) | Self::Node(key) | Self::Renew(key)) = self;
        key
    }

    /// Whether both requests are splits, and this one's node is directly above the other's. A height
    /// field computes the same columns for the two.
    pub fn is_stacked_on(self, other: Self) -> bool {
        matches!(other, Self::Children(below) if self == Self::Children(below.offset(IVec3::Y)))
    }

    /// How many nodes are to be made.
    pub fn nodes(self) -> usize {
        if matches!(self, Self::Children(_)) { 8 } else { 1 }
    }

    /// The nodes to make.
    pub fn keys(self) -> Vec<NodeKey> {
        match self {
            Self::Children(key) => key.children().into(),
            Self::Node(key) | Self::Renew(key) => vec![key],
        }
    }
}

/// What a node turned out to be. A node without quads has no mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// No face at any level: air, or open water.
    Empty,
    /// No face at any level, but its caps may show beside a coarser node.
    Solid(Option<MeshSlot>),
    /// The node has faces at this level or a finer one, so it is worth splitting.
    Mixed(Option<MeshSlot>),
}

impl Content {
    /// The node's mesh.
    pub fn slot(self) -> Option<MeshSlot> {
        match self {
            Self::Empty => None,
            Self::Solid(slot) | Self::Mixed(slot) => slot,
        }
    }
}

/// The answer to a request.
#[derive(Clone, Debug)]
pub struct Delivery {
    /// The request that this answers.
    pub request: Request,
    /// The content of each of the request's keys, drawable from now on. `None` if memory ran out.
    pub contents: Option<Vec<Content>>,
    /// The deviation of each of the request's keys. Further entries are unused.
    pub deviations: [Deviation; 8],
}

/// Builds and stores meshes. A backend may take any time, and may answer in any order.
pub trait Backend {
    /// How many requests may be outstanding at once.
    fn max_requests(&self) -> usize;

    /// No further request is made while the outstanding ones are for this many nodes.
    fn max_nodes(&self) -> usize {
        usize::MAX
    }

    /// Starts on a request. Larger `urgency` should come first.
    fn request(&mut self, request: Request, urgency: f32);

    /// Abandons an outstanding request, which is then never delivered.
    fn cancel(&mut self, request: Request);

    /// A finished request, if there is one.
    fn poll(&mut self) -> Option<Delivery>;

    /// Takes back a mesh that will not be drawn again.
    fn release(&mut self, slot: MeshSlot);

    /// Whether the streamer's own tables may grow to `bytes` in all.
    fn admit_tables(&mut self, bytes: usize) -> bool;

    /// Whether so much memory is free that detail given up under pressure may come back.
    fn is_roomy(&self) -> bool;
}
