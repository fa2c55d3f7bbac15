//! A world that can be changed: edits on top of any source, their coarse levels, and saves.
//!
//! ```
//! use farfield_storage::{BlockPos, MaterialId};
//! use farfield_world::{BlockReader, Edited};
//!
//! let mut world = Edited::new(farfield_terrain::builtin("flat", 0, false).unwrap(), false)?;
//! let before = world.clone();
//! let crater = world.fill_sphere([0.0, 0.0, 0.0].into(), 5.0, MaterialId::AIR)?;
//! assert_eq!(crater.blocks, 276);
//!
//! let (block, mut reader) = (BlockPos::new(0, -1, 0), BlockReader::default());
//! assert_eq!(reader.material(&world, block), MaterialId::AIR);
//! assert_ne!(reader.material(&before, block), MaterialId::AIR);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod building;
mod coarse;
mod edited;
mod overlay;
mod patch;
mod reader;
mod save;

pub use edited::{Changed, EditTooLarge, Edited};
pub use reader::BlockReader;
pub use save::{
    Autosave, FORMAT, Members, Origin, Recipe, SaveError, SaveFault, SaveFile, Saved, SavedPlayer,
};
pub use save::{Draft, ImportTotals, fingerprint};
