//! A thin layer over Vulkan 1.3: one device, one queue and one timeline semaphore.
//!
//! Dropping an object retires it: it is destroyed once the GPU has finished the next submission.
//! Work is recorded as passes, with a global barrier before each. Within a pass, barriers follow
//! from the [`Address`]es that the dispatches are given.
#![deny(clippy::print_stderr, reason = "it panics if the log cannot be written")]

mod adapter;
mod address;
mod arena;
mod barriers;
mod bindings;
mod budget;
mod buffer;
mod compiled;
mod deferred;
mod device;
mod draw;
mod error;
mod faults;
mod features;
mod frames;
mod heap;
mod image;
mod instance;
mod owned;
mod pass;
mod pipeline;
mod properties;
mod staging;
mod statistics;
mod surface;
mod swapchain;

pub use adapter::{Adapter, DeviceKind, adapters};
pub use address::Address;
pub use arena::{Arena, ArenaRange};
pub use ash::vk;
pub use bindings::{Binding, Bindings, Layout, Sampler};
pub use budget::{Account, Budget, Charge};
pub use buffer::{Buffer, Memory};
pub use deferred::DeferredBuffer;
pub use device::{Gpu, GpuOptions};
pub use draw::{Attachment, Draw, Load};
pub use error::{GpuError, Result};
pub use features::Feature;
pub use frames::{FRAMES_IN_FLIGHT, Frames, PassTime, Recorder};
pub use image::{Image, ImageSpec};
pub use pass::{Compute, Transfer};
pub use pipeline::{Blend, DepthTest, GraphicsSpec, Pipeline};
pub use staging::Staging;
pub use statistics::ShaderStatistics;
pub use swapchain::{PresentMode, Swapchain};
