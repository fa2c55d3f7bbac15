//! Why a world could not be opened.

use std::io;
use std::path::{Path, PathBuf};

use farfield_jobs::JobPanic;

/// Why a world could not be opened. The message names the file, the cause and what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// The system could not open or read a file or folder.
    #[error("cannot read {path}: {cause}; check the path and its permissions")]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The operating system's error.
        cause: io::Error,
    },
    /// The path holds something other than a world that farfield reads.
    #[error("cannot open {path}: {cause}")]
    Unsupported {
        /// The file or folder.
        path: PathBuf,
        /// What the path holds instead, and what to do.
        cause: String,
    },
    /// A file is cut short or breaks the rules of its format.
    #[error("{path} is damaged: {cause}; copy or export it again")]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with the file.
        cause: String,
    },
    /// Part of a Minecraft world cannot be read. `skip_damaged` makes this a warning.
    #[error("cannot read {path}: {cause}; use --skip-damaged to go on without it")]
    DamagedRegion {
        /// The region file.
        path: PathBuf,
        /// Which Minecraft chunk is damaged, and how.
        cause: String,
    },
    /// The world exceeds a limit, or would not fit in memory.
    #[error("{path} is too large: {cause}")]
    TooLarge {
        /// The file or folder.
        path: PathBuf,
        /// Which limit is exceeded, and what to do.
        cause: String,
    },
    /// A temporary file could not be written or read back.
    #[error(
        "cannot keep a temporary copy of {path}: {cause}; \
        set TMPDIR (TMP on Windows) to a folder with room"
    )]
    Temporary {
        /// What was being opened.
        path: PathBuf,
        /// The operating system's error.
        cause: io::Error,
    },
    /// A file changed while it was being read.
    #[error("{0} changed while it was being read; close the game, or work on a copy")]
    Changed(PathBuf),
    /// An option has a value that no world could use.
    #[error("{0}")]
    InvalidOption(String),
    /// A worker panicked.
    #[error(transparent)]
    Job(#[from] JobPanic),
}

impl ImportError {
    /// A `map_err` function for I/O errors on `path`.
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    /// A `map_err` function for I/O errors on a temporary copy of `path`.
    pub(crate) fn temporary(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Temporary { path: path.to_owned(), cause }
    }

    /// The same error, with its path passed through `rename`.
    pub(crate) fn renamed(mut self, rename: impl FnOnce(&Path) -> PathBuf) -> Self {
        if let Self::Io { path, .. }
        | Self::Unsupported { path, .. }
        | Self::Damaged { path, .. }
        | Self::DamagedRegion { path, .. }
        | Self::TooLarge { path, .. }
        | Self::Temporary { path, .. }
        | Self::Changed(path) = &mut self
        {
            *path = rename(path);
        }
        self
    }
}

/// A parser's error, to which the caller adds the file's name.
pub(crate) enum Fault {
    Damaged(String),
    /// The file may be valid, but exceeds one of farfield's limits.
    OverLimit(String),
}

impl<T: Into<String>> From<T> for Fault {
    fn from(cause: T) -> Self {
        Self::Damaged(cause.into())
    }
}
