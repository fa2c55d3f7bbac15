//! Why a save cannot be read or written.

use std::path::{Path, PathBuf};

use farfield_jobs::JobPanic;
use farfield_storage::SourceError;
use rusqlite::ErrorCode;

use super::FORMAT;

/// The most nodes that an import copies. Without a limit, a large `--region` of a generator would
/// never finish.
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

/// What went wrong with a save. Each message says what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveFault {
    /// The file is not a save.
    #[error("it is not a farfield save, or its start is damaged. Check the name, or use a backup")]
    NotASave,
    /// A later release wrote the save.
    #[error(
        "it has save format {0}, and this farfield reads up to format {FORMAT}. Update farfield"
    )]
    NewerFormat(u32),
    /// The save fails an integrity check.
    #[error("the save is damaged ({0}). It was left as it is; use a backup")]
    Damaged(String),
    /// Another process is writing the save.
    #[error("another program is writing this save. Close that, or write to another file")]
    InUse,
    /// The disk is too full to create the save.
    #[error("the disk is full, so it is not complete. Free some space, and run the command again")]
    NoRoom,
    /// The disk is too full to update an existing save.
    #[error("the disk is full. The last completed save is whole; free some space to save again")]
    DiskFull,
    /// The world under the edits cannot be rebuilt.
    #[error("{0}. The save and its edits are unharmed")]
    Source(String),
    /// The file is an unfinished import.
    #[error("its import is unfinished. Run the same `farfield import` again to go on with it")]
    Unfinished,
    /// An unfinished import cannot be resumed.
    #[error("{0}. Add --overwrite to start again, or give another file to -o")]
    Draft(String),
    /// An import would replace an existing file.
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
    /// A job panicked.
    #[error(transparent)]
    Job(#[from] JobPanic),
    /// The operating system failed to read the save.
    #[error("it cannot be read ({0}). Check the disk that it is on, or use a backup")]
    Unreadable(String),
    /// The operating system failed to write the save.
    #[error(
        "{0}. Check that the folder exists, and that it and the file are writable and have room"
    )]
    System(String),
    /// The save was moved or deleted while it was open.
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

    /// Rewords the fault for a caller that only reads.
    pub(super) fn of_reading(self) -> Self {
        match self {
            Self::System(cause) => Self::Unreadable(cause),
            fault => fault,
        }
    }

    /// Rewords the fault for a save that has never been completed.
    pub(super) fn of_new_save(self) -> Self {
        match self {
            Self::DiskFull => Self::NoRoom,
            fault => fault,
        }
    }

    /// Rewords the fault for an unfinished import, which needs no backup.
    pub(super) fn of_draft(self) -> Self {
        match self {
            Self::Damaged(cause) => {
                Self::Draft(format!("this unfinished import is damaged ({cause})"))
            }
            Self::NotASave | Self::NewerFormat(_) => {
                Self::Draft("it is in the way, and is no import that can be resumed".into())
            }
            fault => fault.of_new_save(),
        }
    }
}

impl From<rusqlite::Error> for SaveFault {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::NotASave,
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::InUse,
            Some(ErrorCode::DiskFull) => Self::DiskFull,
            // An error without a code means that a table or a value has the wrong type.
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

#[test]
fn a_full_disk_speaks_of_a_completed_save_only_where_there_is_one() {
    let full = || SaveFault::from(std::io::Error::from(std::io::ErrorKind::StorageFull));
    assert!(full().to_string().contains("last completed save"));
    for fault in [full().of_draft(), full().of_new_save()] {
        let text = fault.to_string();
        assert!(text.contains("the disk is full") && !text.contains("last completed"), "{text}");
    }
}
