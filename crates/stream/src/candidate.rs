//! The entries of the streamer's queues.

use std::cmp::Ordering;

use farfield_storage::NodeKey;

/// A leaf to split or to renew, ordered by its error.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub(crate) error_pixels: f32,
    pub(crate) key: NodeKey,
}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        self.error_pixels.total_cmp(&other.error_pixels)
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
