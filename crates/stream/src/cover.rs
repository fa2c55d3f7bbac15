//! Whether every place in view has a node, however coarse.

use farfield_storage::{BlockPos, NodeKey};
use glam::IVec3;

use crate::Viewer;
use crate::tree::{State, Tree};

/// Looks at the few nodes of the cover's level around the eye, and not at the whole tree.
/// `finest` is the finest level that the cover has ever had: below it no node is unknown.
pub(crate) fn is_covered(tree: &Tree, viewer: &Viewer, finest: u8) -> bool {
    // A node of that level is at least as wide as the view's radius.
    let home = BlockPos::containing(viewer.eye).locate(viewer.cover_level()).0;
    let mut around = (0..27).map(|n| home.offset(IVec3::new(n % 3, n / 3 % 3, n / 9) - 1));
    !around.any(|key| has_hole(tree, viewer, finest, key))
}

fn has_hole(tree: &Tree, viewer: &Viewer, finest: u8, key: NodeKey) -> bool {
    if key.blocks().distance_from(viewer.eye) > viewer.distance_blocks {
        return false;
    }
    match tree.state(key) {
        Some(State::Unknown) => true,
        Some(State::Split(_)) if key.level > finest => {
            key.children().into_iter().any(|child| has_hole(tree, viewer, finest, child))
        }
        None if key.level < NodeKey::ROOT_LEVEL => has_hole(tree, viewer, finest, key.parent()),
        _ => false,
    }
}
