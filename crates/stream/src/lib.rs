//! Decides which nodes of the octree are resident and drawn.
//!
//! This crate is a part of farfield's own machinery. Its items may change in any release, except
//! as far as a stable crate re-exports them. `docs/extending.md` lists the stable crates.
//!
//! The [`Streamer`] is policy alone. It asks a [`Backend`] for meshes, and knows nothing of
//! threads or of Vulkan. The leaves of its tree always part space exactly: a node stays until
//! all eight children have arrived, and children stay until their parent is back.
#![forbid(unsafe_code)]

mod backend;
mod candidate;
mod list;
mod pressure;
mod renewal;
mod streamer;
mod tree;
mod viewer;

pub use backend::{Backend, Content, Delivery, Request};
pub use streamer::{Status, Streamer};
pub use viewer::Viewer;
