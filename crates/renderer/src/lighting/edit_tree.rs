//! The edits of one frame as a bounding volume hierarchy (BVH), in which TAA looks up whether a
//! pixel's history is out of date. A pixel's cost grows with the logarithm of the number of edits.

use std::sync::Arc;

use farfield_gpu::{Address, Buffer, FRAMES_IN_FLIGHT, Gpu, Memory, Recorder, Result, vk};
use farfield_shaders::shared::EditNode;
use glam::Vec3;

/// The least and the greatest corner of a box, relative to the eye.
pub(crate) type EyeBox = [Vec3; 2];

/// The buffers that carry a frame's tree to the GPU. They grow with the largest tree so far.
pub(crate) struct EditTree {
    /// As large as `nodes` for each frame in flight.
    staging: Buffer,
    nodes: Buffer,
}

impl EditTree {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Self::with_room(gpu, 128 * size_of::<EditNode>() as u64)
    }

    fn with_room(gpu: &Arc<Gpu>, bytes: u64) -> Result<Self> {
        Ok(Self {
            staging: Buffer::new(gpu, "edits", FRAMES_IN_FLIGHT as u64 * bytes, Memory::Upload)?,
            nodes: Buffer::new(gpu, "edits", bytes, Memory::Device)?,
        })
    }

    /// Records the upload of the tree over `boxes`, which must not be empty, and returns its address.
    pub(crate) fn upload(
        &mut self,
        gpu: &Arc<Gpu>,
        recorder: &mut Recorder<'_>,
        boxes: &mut [EyeBox],
    ) -> Result<Address> {
        let mut nodes = Vec::with_capacity(2 * boxes.len());
        append_subtree(&mut nodes, boxes);
        let bytes = size_of_val(&*nodes) as u64;
        if bytes > self.nodes.bytes() {
            *self = Self::with_room(gpu, bytes.next_power_of_two())?;
        }
        let offset = recorder.frame_index() as u64 * self.nodes.bytes();
        self.staging.write(offset, &nodes);
        let range = vk::BufferCopy::default().src_offset(offset).size(bytes);
        recorder.transfer(c"upload", |pass| pass.copy(&self.staging, &self.nodes, &[range]));
        Ok(self.nodes.reads())
    }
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
