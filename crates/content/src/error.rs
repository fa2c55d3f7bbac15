//! Why a world cannot be opened, imported or exported.

use std::path::PathBuf;

use farfield_files::OutputError;
use farfield_import::ImportError;
use farfield_jobs::JobPanic;

/// An error in opening, importing or exporting a world. Its message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options are invalid.
    #[error("{0}")]
    Usage(String),
    /// A world could not be read.
    #[error(transparent)]
    Import(ImportError),
    /// A save could not be read or written.
    #[error(transparent)]
    Save(#[from] farfield_world::SaveError),
    /// A world failed while it was being read.
    #[error(transparent)]
    Source(#[from] farfield_storage::SourceError),
    /// A world has too many materials to add the player's building blocks.
    #[error(transparent)]
    Materials(#[from] farfield_storage::TooManyMaterials),
    /// The world is neither built in nor a file.
    #[error("{}: no such file or folder. The built-in worlds are {}", .0.display(), crate::generators::names().join(", "))]
    NoSuchWorld(PathBuf),
    /// A registered world refused its parameters.
    #[error("{0}")]
    Refused(String),
    /// There is nothing to draw.
    #[error(
        "the world is empty, so there is nothing to draw. Check the file, --region and --dimension"
    )]
    EmptyWorld,
    /// A job panicked.
    #[error(transparent)]
    Job(#[from] JobPanic),
    /// A file could not be written.
    #[error(transparent)]
    Output(#[from] OutputError),
}

impl From<ImportError> for Error {
    fn from(error: ImportError) -> Self {
        match error {
            ImportError::InvalidOption { .. } => Self::Usage(error.to_string()),
            error => Self::Import(error),
        }
    }
}

impl Error {
    /// Whether the user's request was invalid, as opposed to a valid request that failed.
    pub fn is_usage(&self) -> bool {
        matches!(self, Self::Usage(_) | Self::Output(OutputError::Refused { .. }))
    }
}
