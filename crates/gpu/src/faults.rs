//! Fault injection for tests, since a healthy driver never fails.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use ash::vk;

pub(crate) struct Faults {
    /// What may still be allocated.
    allowance_bytes: AtomicU64,
    lost: AtomicBool,
}

impl Faults {
    pub(crate) fn none() -> Self {
        Self { allowance_bytes: AtomicU64::new(u64::MAX), lost: AtomicBool::new(false) }
    }

    pub(crate) fn refuse_memory_after(&self, bytes: u64) {
        self.allowance_bytes.store(bytes, Relaxed);
    }

    pub(crate) fn lose_device(&self) {
        self.lost.store(true, Relaxed);
    }

    /// Takes `bytes` from the allowance, and returns whether there were enough.
    pub(crate) fn spend(&self, bytes: u64) -> bool {
        self.allowance_bytes.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).is_ok()
    }

    pub(crate) fn refund(&self, bytes: u64) {
        let more = |left: u64| Some(left.saturating_add(bytes));
        let _ = self.allowance_bytes.fetch_update(Relaxed, Relaxed, more);
    }

    /// Fails if the device counts as lost. Waits check this after they end, since a really lost
    /// device has stopped working.
    pub(crate) fn check_device(&self) -> Result<(), vk::Result> {
        if self.lost.load(Relaxed) { Err(vk::Result::ERROR_DEVICE_LOST) } else { Ok(()) }
    }

    /// Lets a test inject a fault into another process, by making a file in that process's working
    /// folder.
    #[cfg(feature = "_fault-files")]
    pub(crate) fn inject_from_files(&self) {
        if std::path::Path::new("fault-refuse-memory").exists() {
            self.refuse_memory_after(0);
        }
        if std::path::Path::new("fault-lose-device").exists() {
            self.lose_device();
        }
    }
}

/// The failure that a test has asked of the next `call` to a swapchain, by making a file such as
/// `fault-acquire-timeout` in this process's working folder. Each file causes one failure.
pub(crate) fn swapchain_fault(call: &str) -> Result<(), vk::Result> {
    if cfg!(feature = "_fault-files") {
        let faults =
            [("timeout", vk::Result::TIMEOUT), ("out-of-date", vk::Result::ERROR_OUT_OF_DATE_KHR)];
        for (name, fault) in faults {
            if std::fs::remove_file(format!("fault-{call}-{name}")).is_ok() {
                return Err(fault);
            }
        }
    }
    Ok(())
}
