//! What there is to draw: the store of resident meshes, and the lists of one frame.

mod lists;
mod reservation;
mod store;
mod tables;

pub use lists::FrameLists;
pub(crate) use lists::ListVersion;
pub use reservation::Reservation;
pub use store::{LevelUsage, MeshStore, NodePart};
pub(crate) use tables::{Batch, Tables};
