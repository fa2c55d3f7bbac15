//! Warnings for an output whose file extension does not match the format that is written.

use std::path::Path;

use crate::terminal::warn;

/// Extensions that suggest the user expected a file from a command that writes a folder. Other
/// extensions get no warning, because a folder's name may contain a dot, as in `lod-0.5px`.
const RESULT_FORMATS: [&str; 14] = [
    "csv", "gz", "htm", "html", "jpg", "json", "md", "pdf", "png", "svg", "tar", "toml", "txt",
    "zip",
];

/// The extension in lower case. A number, as in `frame.0001`, names no format.
fn extension_of(path: &Path) -> Option<String> {
    let extension = path.extension()?.to_string_lossy().to_lowercase();
    extension.contains(char::is_alphabetic).then_some(extension)
}

/// Warns if `path` has an extension other than `extension`, the usual one for `format`.
pub(crate) fn warn_if_misnamed(path: &Path, format: &str, extension: &str) {
    if let Some(given) = extension_of(path).filter(|given| given != extension) {
        warn(format_args!(
            "{} ends in .{given}, but will be written as {format}: its name should end in .{extension}",
            path.display()
        ));
    }
}

/// Warns if the folder `path` is named like a file of results.
pub(crate) fn warn_if_named_as_file(path: &Path) {
    if let Some(given) = extension_of(path).filter(|given| RESULT_FORMATS.contains(&&**given)) {
        warn(format_args!("{} ends in .{given}, but will be written as a folder", path.display()));
    }
}
