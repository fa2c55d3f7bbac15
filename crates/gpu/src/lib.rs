//! A thin layer over Vulkan 1.3: one device, one queue and one timeline.
//!
//! This crate is internal: only what a stable crate re-exports is kept (`docs/extending.md`).
//!
//! Every object has an owner whose `Drop` retires it, to be destroyed once the GPU has passed
//! the next submission. Work is recorded as passes, each of which waits for the one before.
#![deny(clippy::print_stderr, reason = "it panics if the log cannot be written")]

mod adapter;
mod arena;
mod bindings;
mod budget;
mod buffer;
mod deferred;
mod device;
mod draw;
mod error;
mod faults;
mod features;
mod frames;
mod image;
mod instance;
mod owned;
mod pass;
mod pipeline;
mod properties;
mod staging;
mod statistics;
mod swapchain;

pub use adapter::{Adapter, DeviceKind, adapters};
pub use arena::{Arena, ArenaRange};
pub use ash::vk;
pub use bindings::{Binding, Bindings, Layout, Sampler};
pub use budget::{Account, Budget, Charge};
pub use buffer::{Buffer, Memory};
pub use deferred::DeferredBuffer;
pub use device::{Gpu, GpuOptions};
pub use draw::{Attachment, Draw};
pub use error::GpuError;
pub use features::Feature;
pub use frames::{FRAMES_IN_FLIGHT, Frames, PassTime, Recorder};
pub use image::{Image, ImageSpec};
pub use pass::{Compute, Transfer};
pub use pipeline::{Blend, DepthTest, GraphicsSpec, Pipeline};
pub use staging::Staging;
pub use statistics::ShaderStatistics;
pub use swapchain::{PresentMode, Swapchain};
