//! Opening, importing and meshing worlds: all of an engine that needs no Vulkan.
//!
//! This crate is internal: only what a stable crate re-exports is kept (`docs/extending.md`).
#![forbid(unsafe_code)]

mod error;
mod generators;
pub mod guard;
mod import;
mod landscape;
mod meshing;
mod open;
mod options;
mod output;
mod playable;
mod raycast;
mod recipe;
mod stamp;
mod technique;
mod world;

pub use error::Error;
pub use generators::CustomWorld;
pub use import::{Import, ImportReport, ImportStage};
pub use meshing::{CustomMesher, MesherChoice, MesherId};
pub use options::WorldOptions;
pub use output::write_whole;
pub use playable::Playable;
pub use raycast::{Crossing, Hit, RayCaster};
pub use recipe::is_save;
pub use technique::{Technique, Techniques};
pub use world::World;
