//! Decides which nodes of the octree are resident and drawn.
//!
//! This crate is internal: only what a stable crate re-exports is kept (`docs/extending.md`).
//!
//! The [`Streamer`] is policy alone. It asks a [`Backend`] for meshes, and knows nothing of
//! threads or of Vulkan. The leaves of its tree always part space exactly: a node stays until
//! all eight children have arrived, and children stay until their parent is back.
#![forbid(unsafe_code)]

mod backend;
mod candidate;
mod cover;
mod fades;
mod list;
mod metric;
mod pressure;
mod renewal;
mod streamer;
mod tree;
mod viewer;

pub use backend::{Backend, Content, Delivery, Request};
pub use metric::{CustomMetric, Deviation, LodMetric, MetricId, NodeView};
pub use streamer::{Status, Streamer};
pub use viewer::Viewer;
