//! Writes the full-detail mesh of a bounded world as binary glTF 2.0.
#![forbid(unsafe_code)]

mod geometry;
mod glb;
mod materials;
mod model;

pub use farfield_content::{Error, World, WorldOptions};
pub use farfield_jobs::Pool;
pub use farfield_mesher::MesherChoice;
pub use farfield_view::Techniques;
pub use model::Model;
