//! Zones, plots, memory pools and frame marks for the Tracy profiler.
//!
//! This crate is internal: only what a stable crate re-exports is kept (`docs/extending.md`).
//!
//! Until a [`Session`] starts, each of them costs one relaxed load and no port is open.

mod gpu;
mod memory;
mod session;
mod zone;

pub use gpu::GpuTimeline;
pub use memory::{MemoryPool, TrackedBlock};
pub use session::{Session, TRACY_PROTOCOL, TRACY_RELEASE, is_connected, is_running};
pub use zone::{FrameSet, Zone, frame_mark, message, name_thread, plot};

#[doc(hidden)]
pub use tracy_client as tracy;
