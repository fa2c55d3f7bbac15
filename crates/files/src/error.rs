//! Why a file cannot be written.

use std::path::{Path, PathBuf};

/// A failure to write an output.
#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    /// Writing there would destroy something. The user has to choose another path.
    #[error("{} {why}: write somewhere else", path.display())]
    Refused {
        /// The output.
        path: PathBuf,
        /// What is wrong with the path, as the rest of a sentence.
        why: String,
    },
    /// The operating system failed to write the file.
    #[error("cannot write {}: {cause}. Check that its folder exists, is writable and has room", path.display())]
    Unwritable {
        /// The output.
        path: PathBuf,
        /// The operating system's error.
        cause: std::io::Error,
    },
}

impl OutputError {
    /// A `map_err` function for I/O errors on the output at `path`.
    pub fn at(path: &Path) -> impl Fn(std::io::Error) -> Self + Copy {
        move |cause| Self::Unwritable { path: path.into(), cause }
    }
}
