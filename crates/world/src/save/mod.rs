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
pub use records::{Origin, Recipe, SavedPlayer, fingerprint};
pub use saved::Saved;
pub use stored::{Draft, Figures};

/// The version of the format that is written, and the newest that can be read.
pub const FORMAT: u32 = 1;
/// SQLite's `application_id` of a save: "FARF".
const APPLICATION_ID: i32 = 0x4641_5246;
