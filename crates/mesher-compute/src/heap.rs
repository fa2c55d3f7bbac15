//! A first-fit allocator for the input buffer.
//!
//! The arena's allocator rounds sizes to bins, so it cannot promise that a set of nodes will fit.
//! First fit can: if one gap holds them all, each finds a place in turn. Jobs are short-lived and
//! end roughly in order, so the gaps are few.

use std::ops::Range;

/// The gaps, in order. No two touch.
pub(crate) struct Heap(Vec<Range<u64>>);

impl Heap {
    pub(crate) fn new(bytes: u64) -> Self {
        Self(std::iter::once(0..bytes).collect())
    }

    /// Whether any set of ranges that totals `bytes` is sure to fit.
    pub(crate) fn fits(&self, bytes: u64) -> bool {
        bytes == 0 || self.0.iter().any(|gap| gap.end - gap.start >= bytes)
    }

    pub(crate) fn allocate(&mut self, bytes: u64) -> Option<Range<u64>> {
        let at = self.0.iter().position(|gap| gap.end - gap.start >= bytes)?;
        let start = self.0[at].start;
        self.0[at].start += bytes;
        if self.0[at].is_empty() {
            self.0.remove(at);
        }
        Some(start..start + bytes)
    }

    pub(crate) fn free(&mut self, mut range: Range<u64>) {
        let first = self.0.partition_point(|gap| gap.end < range.start);
        let end = self.0.partition_point(|gap| gap.start <= range.end);
        for touching in self.0.drain(first..end) {
            range = range.start.min(touching.start)..range.end.max(touching.end);
        }
        self.0.insert(first, range);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_never_overlap_and_all_come_back() {
        let (mut heap, mut live) = (Heap::new(1000), Vec::<Range<u64>>::new());
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let sizes = [rng.u64(1..80), rng.u64(1..80), rng.u64(1..80)];
            if heap.fits(sizes.iter().sum()) {
                for new in sizes.map(|bytes| heap.allocate(bytes).unwrap()) {
                    assert!(new.end <= 1000);
                    assert!(live.iter().all(|old| old.end <= new.start || new.end <= old.start));
                    live.push(new);
                }
            } else {
                heap.free(live.swap_remove(rng.usize(..live.len())));
            }
        }
        live.into_iter().for_each(|range| heap.free(range));
        assert_eq!(heap.0, Heap::new(1000).0);
    }
}
