//! Saves: one SQLite file with the source or a recipe for it, the edits and the player.
//! `docs/saves.md` sets out the format.

mod autosave;
mod blob;
mod error;
mod file;
mod records;
mod saved;
mod stored;

pub use autosave::Autosave;
pub use error::{SaveError, SaveFault};
pub use file::SaveFile;
pub use records::{Members, Origin, Recipe, SavedPlayer, fingerprint};
pub use saved::Saved;
pub use stored::{Draft, ImportTotals};

/// The newest version of the format. A save is written in the oldest that can hold it.
pub const FORMAT: u32 = 3;
/// SQLite's `application_id` of a save: "FARF".
const APPLICATION_ID: i32 = 0x4641_5246;
