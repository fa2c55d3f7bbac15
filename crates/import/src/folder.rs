//! Listing folders.

use std::path::{Path, PathBuf};

use crate::ImportError;

/// A folder's entries, sorted by name. Empty if the folder does not exist.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>, ImportError> {
    let mut entries = Vec::new();
    if folder.is_dir() {
        for entry in folder.read_dir().map_err(ImportError::io(folder))? {
            entries.push(entry.map_err(ImportError::io(folder))?.path());
        }
    }
    entries.retain(|path| !is_metadata(path));
    entries.sort();
    Ok(entries)
}

/// Whether `path` is one of the `._NAME` files that macOS leaves beside copied files.
pub(crate) fn is_metadata(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"))
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|one| own.eq_ignore_ascii_case(one)))
}

/// The files of a folder that have this extension.
pub(crate) fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>, ImportError> {
    Ok(entries(folder)?.into_iter().filter(|path| has_extension(path, &[extension])).collect())
}

/// The name of a file, in lower case.
pub(crate) fn plain_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}
