//! What a save records of a scene, which may rest on several files.

use std::io;
use std::path::Path;

use farfield_import::scene_files;

/// The fingerprint of a file or a folder, followed by that of each other file that it names as a mesh.
/// A texture counts, because its alpha may cut holes.
pub(crate) fn fingerprint(path: &Path) -> io::Result<String> {
    let mut parts = vec![farfield_world::fingerprint(path)?];
    for side in scene_files(path).unwrap_or_default() {
        parts.push(if side.is_file() {
            farfield_world::fingerprint(&side)?
        } else {
            "missing".into()
        });
    }
    Ok(parts.join("+"))
}
