//! Opening a world by its name or its path, whether it is generated, a file or a save: to read it,
//! to play it, or to import it into a save.
#![forbid(unsafe_code)]

mod arrangement;
mod error;
mod generators;
mod import;
mod inputs;
mod landscape;
mod open;
mod playable;
mod recipe;
mod restore;
mod scene;
mod stamp;
mod world;

pub use error::Error;
pub use farfield_import::WorldOptions;
pub use generators::CustomWorld;
pub use import::{Import, ImportReport, ImportStage};
pub use inputs::Fingerprints;
pub use playable::Playable;
pub use recipe::is_save;
pub use world::World;
