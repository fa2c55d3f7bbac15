//! Tests whether the view is covered: whether all space in range has a node, however coarse.

use farfield_storage::{BlockPos, NodeKey};
use glam::IVec3;

use crate::Viewer;
use crate::tree::{State, Tree};

/// Only the nodes of the cover level around the eye are visited, and not the whole tree. `finest`
/// is the finest cover level that there has been. No node below it is unknown.
pub(crate) fn is_covered(tree: &Tree, viewer: &Viewer, finest: u8) -> bool {
    // A node of the cover level is at least as wide as the view's radius.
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
