//! Branches: each node's summary of its eight children, which says what they hold without reading
//! them.

use farfield_storage::NodeKey;
use glam::IVec3;

use crate::SaveFault;

/// The branch whose children are the eight roots.
pub(super) const TOP: NodeKey = NodeKey::new(NodeKey::ROOT_LEVEL + 1, IVec3::ZERO);

/// What is known of a node without reading it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Kind {
    /// All air. Neither the node nor any descendant has a row.
    #[default]
    Air = b'.',
    Mixed = b'm',
    /// All blocks are opaque. The node is solid if its six neighbours are opaque too.
    Opaque = b'o',
    Solid = b's',
    Submerged = b'w',
}

/// The kind of each child, in the order of [`NodeKey::children`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Branch(pub(super) [Kind; 8]);

impl Branch {
    pub(super) fn encode(self) -> [u8; 8] {
        self.0.map(|kind| kind as u8)
    }

    pub(super) fn decode(key: NodeKey, letters: &[u8]) -> Result<Self, SaveFault> {
        let all = [Kind::Air, Kind::Mixed, Kind::Opaque, Kind::Solid, Kind::Submerged];
        let kind = |letter: &u8| all.into_iter().find(|kind| *kind as u8 == *letter);
        let kinds: Option<Vec<_>> = letters.iter().map(kind).collect();
        let branch = kinds.and_then(|kinds| kinds.try_into().ok()).map(Self);
        branch.ok_or_else(|| SaveFault::damaged(format!("{key} has a wrong list of children")))
    }
}

/// The branch that lists a node, and the node's index in it. `None` for a node outside the roots.
pub(super) fn place_of(key: NodeKey) -> Option<(NodeKey, usize)> {
    let (parent, corner) = match key.level {
        NodeKey::ROOT_LEVEL => (TOP, key.index + 1),
        _ => (key.parent(), key.index & 1),
    };
    (corner & 1 == corner).then(|| (parent, corner.dot(IVec3::new(1, 2, 4)) as usize))
}
