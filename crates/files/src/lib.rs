//! Writes files safely: atomically, never over an input, and with no temporary file left behind
//! when a signal ends the process.
#![forbid(unsafe_code)]

mod error;
mod guard;
mod output;
mod temporary;

pub use error::OutputError;
pub use guard::{Guard, Kind, check_kind};
pub use output::write_whole;
pub use temporary::{Temporary, TemporaryFolder, remove_temporaries_and, resolve};
