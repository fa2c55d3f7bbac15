//! What the streamer asks of whoever makes and holds meshes.

use farfield_mesher::MeshSlot;
use farfield_storage::NodeKey;
use glam::IVec3;

use crate::Deviation;

/// Nodes to be made drawable together. Equal requests are never outstanding at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Request {
    /// The eight children of a node, to replace it.
    Children(NodeKey),
    /// One node: the first cover of its space, or the replacement of all its descendants.
    /// It may use memory that is kept from `Children`, or a full arena could never be emptied.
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

    /// Whether both are splits, and this one is of the node on top of the other's. A source of
    /// heights has the same ground to work out for the two.
    pub fn is_stacked_on(self, other: Self) -> bool {
        matches!(other, Self::Children(below) if self == Self::Children(below.offset(IVec3::Y)))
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
    /// Worth refining.
    Mixed(Option<MeshSlot>),
}

impl Content {
    /// Its mesh.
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
    /// What was asked.
    pub request: Request,
    /// One for each of its keys, drawable from now on. `None` if there was no room.
    pub contents: Option<Vec<Content>>,
    /// One for each of its keys, and the rest unused.
    pub deviations: [Deviation; 8],
}

/// Makes meshes and holds them. It may take any time, and answer in any order.
pub trait Backend {
    /// How many requests may be outstanding at once.
    fn max_requests(&self) -> usize;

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
