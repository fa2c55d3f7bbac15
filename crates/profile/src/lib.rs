//! Zones, plots, memory pools and frame marks for the Tracy profiler.
//!
//! Until a [`Session`] starts, each of them costs one relaxed load and no port is open.

mod frame;
mod gpu;
mod memory;
mod plot;
mod relay;
mod session;
mod zone;

pub use frame::{FrameSet, MarkedFrame, OpenFrame, frame_mark};
pub use gpu::GpuTimeline;
pub use memory::{MemoryPool, TrackedBlock, peak_resident_bytes};
pub use plot::plot;
pub use session::{Session, TRACY_PROTOCOL, TRACY_RELEASE, app_info, is_connected, is_running};
pub use zone::{Zone, message, name_thread};

#[doc(hidden)]
pub use tracy_client as tracy;
