//! Owners for Vulkan handles and for memory.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc};

use crate::{Charge, Gpu, Result};

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

/// A handle that is retired when this is dropped.
pub(crate) struct Owned<T: Copy + Send + 'static> {
    pub(crate) raw: T,
    pub(crate) gpu: Arc<Gpu>,
    destroy: Destroy<T>,
}

impl<T: Copy + Send + 'static> Owned<T> {
    /// Takes a handle just made on `gpu`, with the function that destroys its kind.
    pub(crate) fn new(gpu: &Arc<Gpu>, raw: T, destroy: Destroy<T>) -> Self {
        Self { raw, gpu: Arc::clone(gpu), destroy }
    }
}

impl<T: Copy + Send + 'static> Drop for Owned<T> {
    fn drop(&mut self) {
        let (raw, destroy) = (self.raw, self.destroy);
        // SAFETY: this was the handle's only owner, and the GPU is done with what has retired.
        self.gpu.retire(move |gpu| unsafe { destroy(&gpu.device, raw, None) });
    }
}

/// Memory that is retired when this is dropped. Its charge lasts until it is really freed.
pub(crate) struct OwnedMemory {
    pub(crate) allocation: Allocation,
    pub(crate) charge: Option<Charge>,
    gpu: Arc<Gpu>,
}

impl OwnedMemory {
    /// Resources of this size or more get a dedicated allocation, which returns to the driver when
    /// they are freed.
    pub(crate) const DEDICATED_BYTES: u64 = 256 << 10;

    pub(crate) fn none(gpu: &Arc<Gpu>) -> Self {
        Self { allocation: Allocation::default(), charge: None, gpu: Arc::clone(gpu) }
    }

    pub(crate) fn new(gpu: &Arc<Gpu>, what: &AllocationCreateDesc<'static>) -> Result<Self> {
        Ok(Self { allocation: gpu.allocate(what)?, charge: None, gpu: Arc::clone(gpu) })
    }
}

impl Drop for OwnedMemory {
    fn drop(&mut self) {
        let (allocation, charge) = (std::mem::take(&mut self.allocation), self.charge.take());
        self.gpu.retire(move |gpu| {
            gpu.free(allocation);
            drop(charge);
        });
    }
}
