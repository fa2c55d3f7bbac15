//! Scenes: meshes, point clouds and arrays.
//!
//! A mesh keeps its triangles, and voxelises any node of any level on demand. A point cloud or an
//! array is read as a stream, into chunks.

pub(crate) mod array;
mod colour;
mod fit;
pub(crate) mod mesh;
mod morton;
pub(crate) mod ply;
pub(crate) mod points;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use crate::ImportError;
use crate::format::Format;
use crate::input::Input;

/// The other files that the scene at `path` names, such as buffers and textures, whether or not
/// they exist. `None` if `path` is not a mesh, a point cloud or an array by its name or signature.
pub fn scene_files(path: &Path) -> Option<Vec<PathBuf>> {
    let input = Input { path, memory_limit_bytes: crate::memory::limit_bytes() };
    match Format::of_file(input).ok()? {
        format @ (Format::Gltf | Format::Obj | Format::Ply) => {
            Some(guarded(input, || mesh::side_files(input, format)).unwrap_or_default())
        }
        Format::Stl | Format::Las | Format::TextPoints | Format::Array => Some(Vec::new()),
        // An `.xyz` may turn out to be a point cloud.
        _ => crate::folder::has_extension(path, &["xyz"]).then(Vec::new),
    }
}

/// Runs a reader that rests on another crate's parser. Those parsers panic on some damaged files.
fn guarded<T>(
    input: Input<'_>,
    read: impl FnOnce() -> Result<T, ImportError>,
) -> Result<T, ImportError> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(input.damaged("it breaks the rules of its format")))
}
