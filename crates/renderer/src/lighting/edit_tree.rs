//! The edits of one frame as a bounding volume hierarchy (BVH), in which TAA looks up whether a
//! pixel's history is out of date. A pixel's cost grows with the logarithm of the number of edits.

use farfield_shaders::shared::EditNode;
use glam::Vec3;

/// The least and the greatest corner of a box, relative to the eye.
pub(crate) type EyeBox = [Vec3; 2];

/// The tree over `boxes`, which must not be empty.
pub(crate) fn edit_tree(boxes: &mut [EyeBox]) -> Vec<EditNode> {
    let mut nodes = Vec::with_capacity(2 * boxes.len());
    append_subtree(&mut nodes, boxes);
    nodes
}

/// Appends a node and its descendants in depth-first order, by median splits of the longest axis.
fn append_subtree(nodes: &mut Vec<EditNode>, boxes: &mut [EyeBox]) {
    let union = |[low, high]: EyeBox, other: &EyeBox| [low.min(other[0]), high.max(other[1])];
    let ([low, high], root) = (boxes.iter().fold(boxes[0], union), nodes.len());
    nodes.push(EditNode { low: low.into(), high: high.into(), ..EditNode::default() });
    if boxes.len() > 1 {
        let (axis, half) = ((high - low).max_position(), boxes.len() / 2);
        let twice_centre = |[low, high]: &EyeBox| low[axis] + high[axis];
        boxes.select_nth_unstable_by(half, |a, b| twice_centre(a).total_cmp(&twice_centre(b)));
        let (lower, upper) = boxes.split_at_mut(half);
        append_subtree(nodes, lower);
        append_subtree(nodes, upper);
    }
    nodes[root].end = nodes.len() as u32;
}
