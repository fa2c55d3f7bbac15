//! What a user may ask of the device and of the workers.

use std::num::NonZeroUsize;

use farfield_gpu::{Feature, GpuOptions};
use farfield_jobs::Pool;
use farfield_options::{Value, options, text};

use crate::Error;

options! {
    /// The choice of a GPU.
    pub struct DeviceOptions {
        /// An index from `farfield info`, or part of a name (default: a discrete GPU if there is one)
        "gpu" "NAME_OR_INDEX" [TEXT] gpu: Option<String> = None, |name: &str| Ok::<_, String>(name.to_owned());
        /// Run Vulkan's validation, with its synchronization checks; any message fails the run
        "validate" "" [RARE] validate: bool = false, text::switch;
        /// Treat the device as lacking any of draw-count, timestamps, mesh-shaders and int64-atomics
        "without" "A,B,…" [RARE] without: Lacks = Lacks::default(), Lacks::parse;
    }
}

/// The features that a device is treated as lacking.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lacks(Vec<(&'static str, Feature)>);

impl Lacks {
    /// Reads names that are joined by commas or by `+`, or `none`.
    fn parse(text: &str) -> Result<Self, String> {
        let names = text.split([',', '+']).map(|name| name.trim().to_lowercase());
        let names = Vec::from_iter(names.filter(|name| !["", "none"].contains(&name.as_str())));
        let known = Vec::from_iter(Feature::ALL.iter().map(|(name, _)| *name));
        if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(format!(
                "there is no feature \"{unknown}\": expected any of {}",
                known.join(", ")
            ));
        }
        Ok(Self(
            Feature::ALL
                .iter()
                .copied()
                .filter(|(name, _)| names.iter().any(|own| own == name))
                .collect(),
        ))
    }
}

impl Value for Lacks {
    fn text(&self) -> Option<String> {
        Some(if self.0.is_empty() {
            "none".into()
        } else {
            Vec::from_iter(self.0.iter().map(|it| it.0)).join(",")
        })
    }
}

impl From<&DeviceOptions> for GpuOptions {
    fn from(device: &DeviceOptions) -> Self {
        let mut options = Self::default();
        (options.device, options.validate) = (device.gpu.clone(), device.validate);
        options.without = device.without.0.iter().map(|(_, feature)| *feature).collect();
        options
    }
}

options! {
    /// The size of the pool.
    pub struct WorkerOptions {
        /// Worker threads (default: one for each core)
        "threads" "N" [] threads: u32 = Pool::default_threads().get() as u32, |n| text::count(n, 1..=1024);
    }
}

impl WorkerOptions {
    /// Starts the workers.
    pub fn pool(&self) -> Result<Pool, Error> {
        let threads = NonZeroUsize::new(self.threads as usize).unwrap_or(NonZeroUsize::MIN);
        Pool::new(threads).map_err(Error::Threads)
    }
}
