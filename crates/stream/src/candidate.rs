//! The entries of the streamer's queues.

use std::cmp::Ordering;

use farfield_storage::NodeKey;

/// A leaf to split or to renew, ordered by its error and then by its place.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub(crate) error_pixels: f32,
    pub(crate) key: NodeKey,
    /// The low bits of its x and z in turns, so that neighbours follow each other.
    place: u32,
}

impl Candidate {
    /// While there is room for all, errors are rounded down to two steps an octave. Requests then go
    /// from neighbour to neighbour, and a source finds what they share in its caches.
    pub(crate) fn new(error_pixels: f64, key: NodeKey, is_roomy: bool) -> Self {
        let kept_bits = if is_roomy { !0 << (f32::MANTISSA_DIGITS - 2) } else { !0 };
        let spread = |coordinate: i32| {
            let steps = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
            steps
                .into_iter()
                .fold(coordinate as u32 & 0xffff, |bits, (by, mask)| (bits | bits << by) & mask)
        };
        let place = spread(key.index.x) | spread(key.index.z) << 1;
        Self {
            error_pixels: f32::from_bits((error_pixels as f32).to_bits() & kept_bits),
            key,
            place,
        }
    }
}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        let place = |one: &Self| (one.key.level, one.place);
        self.error_pixels.total_cmp(&other.error_pixels).then(place(self).cmp(&place(other)))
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
