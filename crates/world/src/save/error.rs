//! Why a save cannot be read or written.

use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

use super::FORMAT;

/// A failure with one save. The file is as the last completed save left it.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
#[non_exhaustive]
pub struct SaveError {
    /// The save.
    pub path: PathBuf,
    /// What went wrong.
    pub fault: SaveFault,
}

/// What went wrong with a save, in words that say what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveFault {
    /// It is some other kind of file.
    #[error("it is not a farfield save, or its start is damaged. Check the name, or use a backup")]
    NotASave,
    /// A later release wrote it.
    #[error(
        "it has save format {0}, and this farfield reads up to format {FORMAT}. Update farfield"
    )]
    NewerFormat(u32),
    /// It fails a check.
    #[error("the save is damaged ({0}). It was left as it is; use a backup")]
    Damaged(String),
    /// Another process holds it.
    #[error("another program is writing this save. Close that, or give another file to --save")]
    InUse,
    /// There is no room to write.
    #[error("the disk is full. The last completed save is whole; free some space to save again")]
    DiskFull,
    /// The world under the edits cannot be made again.
    #[error("{0}. The save and its edits are unharmed")]
    Source(String),
    /// The system refused.
    #[error(
        "{0}. Check that the folder exists, and that it and the file are writable and have room"
    )]
    System(String),
}

impl SaveFault {
    /// The error of the save at `path`.
    pub fn at(self, path: &Path) -> SaveError {
        SaveError { path: path.into(), fault: self }
    }

    pub(super) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

impl From<rusqlite::Error> for SaveFault {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::NotASave,
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::InUse,
            Some(ErrorCode::DiskFull) => Self::DiskFull,
            // Without a code, a table or a value is not of the kind that was written.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => Self::damaged(error),
            Some(_) => Self::System(error.to_string()),
        }
    }
}

impl From<std::io::Error> for SaveFault {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::StorageFull => Self::DiskFull,
            _ => Self::System(error.to_string()),
        }
    }
}
