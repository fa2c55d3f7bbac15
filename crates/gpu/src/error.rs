//! What can go wrong with a driver or a device.

use ash::vk;

const INSTALL: &str = "Install your GPU's Vulkan driver. On Debian and Ubuntu, \
    `apt install libvulkan1 mesa-vulkan-drivers` covers AMD, Intel and a software driver. \
    On macOS, `brew install vulkan-loader molten-vk`";

/// The result of a call that may fail with a [`GpuError`].
pub type Result<T, E = GpuError> = std::result::Result<T, E>;

/// A failure of Vulkan, in words that say what to do.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// There is no loader, no driver or no device.
    #[error("no Vulkan driver was found ({0}). {INSTALL}")]
    NoDriver(String),
    /// Validation was asked for, and its layer is not installed.
    #[error(
        "validation needs the layer VK_LAYER_KHRONOS_validation. Install the Vulkan SDK, or on \
         Debian and Ubuntu `apt install vulkan-validationlayers`"
    )]
    NoValidationLayer,
    /// No device matches the one asked for.
    #[error("no GPU matches \"{wanted}\". Give an index or part of a name: {available}")]
    NoSuchDevice {
        /// What was asked for.
        wanted: String,
        /// The devices that exist.
        available: String,
    },
    /// The device cannot do what is needed.
    #[error("{device} lacks {missing}. Update its driver, or choose another GPU with --gpu")]
    Unsupported {
        /// The device's name.
        device: String,
        /// What the device lacks.
        missing: String,
    },
    /// The device or the host has no memory for a resource.
    #[error("out of memory for {0}. Try a smaller --size or --memory-budget")]
    OutOfMemory(&'static str),
    /// The device was reset or removed. Nothing more can be drawn with it.
    #[error(
        "the GPU was lost: it was reset or removed, or its driver crashed. Start farfield again. \
         If this repeats, try a smaller --size or a larger --lod-pixels, or update the driver"
    )]
    DeviceLost,
    /// The validation layer reported a problem.
    #[error("Vulkan validation gave {count} messages. The first: {first}")]
    Validation {
        /// The number of messages.
        count: usize,
        /// The first message, which is usually the cause of the rest.
        first: String,
    },
    /// An earlier submission was begun, but never submitted.
    #[error("an earlier frame failed while it was being recorded, so no more can be drawn")]
    Abandoned,
    /// Any other call failed.
    #[error("the Vulkan driver failed: {0} ({0:?})")]
    Vulkan(#[source] vk::Result),
}

impl From<vk::Result> for GpuError {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Self::OutOfMemory("the driver")
            }
            other => Self::Vulkan(other),
        }
    }
}
