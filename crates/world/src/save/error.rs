//! Why a save cannot be read or written.

use std::path::{Path, PathBuf};

use farfield_jobs::JobPanic;
use farfield_storage::SourceError;
use rusqlite::ErrorCode;

use super::FORMAT;

/// The most nodes that an import copies. A few words can ask a generator for any number.
pub(super) const MAX_COPIED_NODES: usize = 1 << 24;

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
    #[error("another program is writing this save. Close that, or write to another file")]
    InUse,
    /// There is no room to write.
    #[error("the disk is full. The last completed save is whole; free some space to save again")]
    DiskFull,
    /// The world under the edits cannot be made again.
    #[error("{0}. The save and its edits are unharmed")]
    Source(String),
    /// It is the draft of an import.
    #[error("its import is unfinished. Run the same `farfield import` again to go on with it")]
    Unfinished,
    /// An import cannot go on from its draft.
    #[error("{0}. Add --overwrite to start again, or give another file to -o")]
    Draft(String),
    /// An import would replace it.
    #[error("it exists, and may hold edits. Give another file to -o, or add --overwrite")]
    Exists,
    /// An import would have too many nodes.
    #[error(
        "it would hold more than {} nodes. Choose a part with --region, or open the world as it \
         is: heightmaps, built-in worlds and imported saves need no import",
        MAX_COPIED_NODES
    )]
    TooLarge,
    /// The world that is being imported could not be read.
    #[error("not written, because of {0}")]
    Input(SourceError),
    /// A worker hit a bug.
    #[error(transparent)]
    Job(#[from] JobPanic),
    /// The system failed to read it.
    #[error("it cannot be read ({0}). Check the disk that it is on, or use a backup")]
    Unreadable(String),
    /// The system refused.
    #[error(
        "{0}. Check that the folder exists, and that it and the file are writable and have room"
    )]
    System(String),
    /// Its name no longer leads to the file that was opened.
    #[error("the save was moved or deleted while it was open. Put it back to save again")]
    Displaced,
}

impl SaveFault {
    /// The error of the save at `path`.
    pub fn at(self, path: &Path) -> SaveError {
        SaveError { path: path.into(), fault: self }
    }

    pub(super) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }

    /// The same fault, with advice for someone who only reads.
    pub(super) fn of_reading(self) -> Self {
        match self {
            Self::System(cause) => Self::Unreadable(cause),
            fault => fault,
        }
    }

    /// The same fault, with advice for an import, which needs no backup.
    pub(super) fn of_draft(self) -> Self {
        match self {
            Self::Damaged(cause) => {
                Self::Draft(format!("this unfinished import is damaged ({cause})"))
            }
            Self::NotASave | Self::NewerFormat(_) => {
                Self::Draft("it is in the way, and is no import that can be resumed".into())
            }
            fault => fault,
        }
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
