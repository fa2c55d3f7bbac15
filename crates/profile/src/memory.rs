//! Memory pools, whose allocations Tracy plots, maps and lists, and the process's peak memory.

use std::ffi::{CStr, c_void};

use tracy_client::{Client, sys};

/// A named heap in Tracy. Keep it in a `static`, because Tracy identifies it by its name's address.
pub struct MemoryPool(pub &'static CStr);

/// An allocation in a pool. Dropping it reports the free to Tracy.
pub struct TrackedBlock(Option<Box<(&'static MemoryPool, u64)>>);

impl MemoryPool {
    /// Reports an allocation. Its address must differ from that of every other live allocation.
    pub fn track(&'static self, address: u64, bytes: u64) -> TrackedBlock {
        if !Client::is_running() {
            return TrackedBlock(None);
        }
        let (place, bytes, name) = (address as *const c_void, bytes as usize, self.0.as_ptr());
        // SAFETY: the profiler is running, the name is static, and Tracy never dereferences the
        // address.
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
        // SAFETY: as in `track`. A viewer that connected since then ignores the unknown allocation.
        unsafe {
            #[cfg(tracy_before_0_14)]
            sys::___tracy_emit_memory_free_named(place, 0, name);
            #[cfg(not(tracy_before_0_14))]
            sys::___tracy_emit_memory_free_named(place, name);
        }
    }
}

/// The most physical memory that this process has held, if the system tells.
pub fn peak_resident_bytes() -> Option<u64> {
    cfg_select! {
        unix => {
            // SAFETY: zeros are a valid `rusage`, which the call fills.
            let usage = unsafe {
                let mut usage: libc::rusage = std::mem::zeroed();
                (libc::getrusage(libc::RUSAGE_SELF, &mut usage) == 0).then_some(usage)
            };
            let unit_bytes = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
            u64::try_from(usage?.ru_maxrss).ok().map(|units| units * unit_bytes)
        }
        _ => None,
    }
}
