//! Tunes the C library's heap for a software driver.

/// Has glibc keep freed memory for reuse. Lavapipe frees its bins of triangles after every pass. Whether
/// glibc returns them to the system depends on what else the process has freed before, and the page faults
/// that follow make a pass a third slower in some runs than in others.
pub(crate) fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes the heap's lock, and only changes these two limits.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
}
