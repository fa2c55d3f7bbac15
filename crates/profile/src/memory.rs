//! Memory pools: Tracy keeps a plot, a map and a list of the blocks of each.

use std::ffi::{CStr, c_void};

use tracy_client::{Client, sys};

/// A heap that Tracy shows by its name. Keep it in a `static`: the name's address tells it apart.
pub struct MemoryPool(pub &'static CStr);

/// A block of a pool, which is freed on the timeline when this is dropped.
pub struct TrackedBlock(Option<Box<(&'static MemoryPool, u64)>>);

impl MemoryPool {
    /// Notes a block. No other that is tracked may have the same address.
    pub fn track(&'static self, address: u64, bytes: u64) -> TrackedBlock {
        if !Client::is_running() {
            return TrackedBlock(None);
        }
        let (place, bytes, name) = (address as *const c_void, bytes as usize, self.0.as_ptr());
        // SAFETY: the profiler runs, the name is static, and the address is only a number to it.
        unsafe {
            #[cfg(tracy_before_0_14)]
            sys::___tracy_emit_memory_alloc_named(place, bytes, 0, name);
            #[cfg(not(tracy_before_0_14))]
            sys::___tracy_emit_memory_alloc_named(place, bytes, name);
        }
        TrackedBlock(Some(Box::new((self, address))))
    }
}

impl Drop for TrackedBlock {
    fn drop(&mut self) {
        let Some(&(pool, address)) = self.0.as_deref() else { return };
        let (place, name) = (address as *const c_void, pool.0.as_ptr());
        // SAFETY: as in `track`. A viewer that joined since then ignores a block it does not know.
        unsafe {
            #[cfg(tracy_before_0_14)]
            sys::___tracy_emit_memory_free_named(place, 0, name);
            #[cfg(not(tracy_before_0_14))]
            sys::___tracy_emit_memory_free_named(place, name);
        }
    }
}
