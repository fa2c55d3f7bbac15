//! Atomic file writes.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::{OutputError, Temporary};

/// Calls `write` on a temporary file beside `path`, and then renames that over `path`, keeping its
/// permissions. A symbolic link is followed.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), OutputError> {
    let attempt = || {
        // A device or a pipe, such as /dev/null, must not be replaced by a file.
        if path.metadata().is_ok_and(|kind| !kind.is_file()) {
            return write(&mut std::fs::File::create(path)?);
        }
        let (file, temporary) = Temporary::beside(path)?;
        let mut buffered = BufWriter::new(file);
        write(&mut buffered)?;
        buffered.into_inner()?.sync_all()?;
        temporary.replace()
    };
    attempt().map_err(OutputError::at(path))
}
