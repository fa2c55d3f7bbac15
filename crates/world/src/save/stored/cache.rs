//! An LRU cache of what was read from a stored world, limited by size in bytes.

use std::sync::{Mutex, MutexGuard, PoisonError};

use farfield_storage::NodeKey;
use hashlink::LruCache;
use rustc_hash::FxBuildHasher;

/// The overhead of an entry: its key, links and allocations, and its share of the table.
const ENTRY_BYTES: usize = 128;

pub(super) struct Cache<T> {
    cap_bytes: usize,
    /// Measures a value's heap memory.
    bytes: fn(&T) -> usize,
    held: Mutex<Held<T>>,
}

struct Held<T> {
    entries: LruCache<NodeKey, T, FxBuildHasher>,
    bytes: usize,
}

impl<T: Clone> Cache<T> {
    pub(super) fn new(cap_bytes: usize, bytes: fn(&T) -> usize) -> Self {
        let held = Held { entries: LruCache::with_hasher(usize::MAX, FxBuildHasher), bytes: 0 };
        Self { cap_bytes, bytes, held: Mutex::new(held) }
    }

    /// The value for a key. No lock is held while `read` makes one that is missing.
    pub(super) fn get<E>(&self, key: NodeKey, read: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        if let Some(value) = self.lock().entries.get(&key) {
            return Ok(value.clone());
        }
        let (value, bytes) = (read()?, |value: &T| ENTRY_BYTES + (self.bytes)(value));
        let mut held = self.lock();
        held.bytes += bytes(&value);
        held.bytes -= held.entries.insert(key, value.clone()).map_or(0, |twin| bytes(&twin));
        while held.bytes > self.cap_bytes
            && let Some((_, oldest)) = held.entries.remove_lru()
        {
            held.bytes -= bytes(&oldest);
        }
        Ok(value)
    }

    fn lock(&self) -> MutexGuard<'_, Held<T>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[test]
fn what_was_used_longest_ago_makes_room() {
    let cache = Cache::new(3 * (ENTRY_BYTES + 10), |bytes: &usize| *bytes);
    let key = |x| NodeKey::new(0, glam::IVec3::splat(x));
    for (x, bytes) in [(1, 10), (2, 10), (3, 10), (1, 10), (4, 11)] {
        assert_eq!(cache.get(key(x), || Ok::<_, ()>(bytes)), Ok(bytes));
    }
    assert_eq!(
        [1, 2, 3, 4].map(|x| cache.get(key(x), || Err(())).ok()),
        [Some(10), None, None, Some(11)]
    );
}
