//! The options that choose the device and the number of workers.

use std::num::NonZeroUsize;

use farfield_gpu::{Feature, GpuOptions};
use farfield_jobs::Pool;
use farfield_options::{NameSet, options, text};

use crate::Error;

options! {
    /// The choice of a GPU.
    pub struct DeviceOptions {
        /// An index from `farfield info`, or part of a name (default: a discrete GPU if there is one)
        "gpu" "NAME_OR_INDEX" [TEXT] gpu: Option<String> = None, |name: &str| Ok::<_, String>(name.to_owned());
        /// Run Vulkan's validation, with its synchronization checks; any message fails the run
        "validate" "" [RARE] validate: bool = false, text::switch;
        /// Treat the device as lacking any of draw-count, timestamps, mesh-shaders and int64-atomics
        "without" "A,B,…" [RARE] without: NameSet<Feature> = NameSet::default(), NameSet::parse;
    }
}

impl From<&DeviceOptions> for GpuOptions {
    fn from(device: &DeviceOptions) -> Self {
        let mut options = Self::default();
        (options.device, options.validate) = (device.gpu.clone(), device.validate);
        options.without = device.without.iter().collect();
        options
    }
}

options! {
    /// The size of the pool of worker threads.
    pub struct WorkerOptions {
        /// Worker threads (default: one for each core)
        "threads" "N" [] threads: u32 = Pool::default_threads().get() as u32, 1..=1024;
    }
}

impl WorkerOptions {
    /// Starts the workers.
    pub fn pool(&self) -> Result<Pool, Error> {
        let threads = NonZeroUsize::new(self.threads as usize).unwrap_or(NonZeroUsize::MIN);
        Pool::new(threads).map_err(Error::Threads)
    }
}
