//! Decides which nodes of the octree are resident and drawn.
//!
//! The [`Streamer`] asks a [`Backend`] for meshes, and knows nothing of threads or of Vulkan. The
//! leaves of its tree always partition space exactly: a node stays until all eight children have
//! arrived, and children stay until their parent is back.
#![forbid(unsafe_code)]

mod backend;
mod candidate;
mod cover;
mod detail;
mod draw_item;
mod fades;
mod list;
mod metric;
mod occluders;
mod policy;
mod pressure;
mod scheduler;
mod sight;
mod streamer;
mod tree;
mod viewer;

pub use backend::{Backend, Content, Delivery, Request};
pub use detail::Detail;
pub use draw_item::{DrawItem, FadeWindow, MeshSlot};
pub use metric::{CustomMetric, Deviation, LodMetric, NodeView};
pub use occluders::{DepthPyramid, Occluders};
pub use streamer::{Status, Streamer};
pub use viewer::{Motion, Outlook, Viewer};
