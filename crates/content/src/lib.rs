//! Opening, importing and meshing worlds: all of an engine that needs no Vulkan.
//!
//! This crate is a part of farfield's own machinery. Its items may change in any release, except
//! as far as a stable crate re-exports them. `docs/extending.md` lists the stable crates.
#![forbid(unsafe_code)]

mod error;
pub mod guard;
mod import;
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
pub use import::{Import, ImportReport, ImportStage};
pub use meshing::{CustomMesher, MesherChoice, MesherId};
pub use options::WorldOptions;
pub use output::write_whole;
pub use playable::Playable;
pub use raycast::{Crossing, Hit, RayCaster};
pub use recipe::is_save;
pub use technique::{Technique, Techniques};
pub use world::World;
