//! Failures that tests ask for, since a healthy driver gives none.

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

    /// Takes `bytes` from the allowance, if it has them.
    pub(crate) fn spend(&self, bytes: u64) -> bool {
        self.allowance_bytes.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).is_ok()
    }

    pub(crate) fn refund(&self, bytes: u64) {
        let more = |left: u64| Some(left.saturating_add(bytes));
        let _ = self.allowance_bytes.fetch_update(Relaxed, Relaxed, more);
    }

    /// What a lost device would answer. A wait asks this afterwards: such a device has stopped.
    pub(crate) fn check_device(&self) -> Result<(), vk::Result> {
        if self.lost.load(Relaxed) { Err(vk::Result::ERROR_DEVICE_LOST) } else { Ok(()) }
    }

    /// Lets a test reach into another process, by making a file in that one's working folder.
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
