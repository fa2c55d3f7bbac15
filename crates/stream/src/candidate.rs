//! The entries of the scheduler's queues.

use std::cmp::Ordering;

use farfield_storage::NodeKey;

use crate::sight::Showing;
use crate::viewer::Projection;

/// A leaf to split or to renew, ordered by its error and then by its position.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub(crate) error_pixels: f32,
    pub(crate) key: NodeKey,
    /// The Morton code of the node's x and z, so that neighbours follow each other.
    morton: u32,
}

impl Candidate {
    /// While memory is plentiful, errors are rounded down to two steps for each doubling. Requests of
    /// equal error then go in Morton order, which helps the source's caches. The error of a node that
    /// does not show yet then counts half.
    pub(crate) fn new(projection: Projection, key: NodeKey, is_roomy: bool) -> Self {
        let can_wait = is_roomy && projection.showing < Showing::Now;
        let error_pixels = projection.weighted_pixels / if can_wait { 2.0 } else { 1.0 };
        let kept_bits = if is_roomy { !0 << (f32::MANTISSA_DIGITS - 2) } else { !0 };
        let spread = |coordinate: i32| {
            let steps = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
            steps
                .into_iter()
                .fold(coordinate as u32 & 0xffff, |bits, (by, mask)| (bits | bits << by) & mask)
        };
        let morton = spread(key.index.x) | spread(key.index.z) << 1;
        Self {
            error_pixels: f32::from_bits((error_pixels as f32).to_bits() & kept_bits),
            key,
            morton,
        }
    }
}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        let position = |one: &Self| (one.key.level, one.morton);
        self.error_pixels.total_cmp(&other.error_pixels).then(position(self).cmp(&position(other)))
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate {}
