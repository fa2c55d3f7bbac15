//! The worlds by name.

use std::sync::Arc;

use farfield_storage::VoxelSource;

use crate::flat::Flat;
use crate::terrain::Terrain;
use crate::{blocks, volumes};

/// The names that [`builtin`] knows.
pub const NAMES: [&str; 6] = ["terrain", "flat", "caves", "sphere", "random", "checker"];

/// The world called `name`, if it is one of [`NAMES`].
///
/// `seed` shapes `terrain` and `random`. With `solid`, water and leaves are opaque.
pub fn builtin(name: &str, seed: u64, solid: bool) -> Option<Arc<dyn VoxelSource>> {
    let materials = if solid { blocks::table().all_opaque() } else { blocks::table() };
    Some(match name {
        "terrain" => Arc::new(Terrain::new(materials, seed)),
        "flat" => Arc::new(Flat::new(materials)),
        "caves" => Arc::new(volumes::caves(materials)),
        "sphere" => Arc::new(volumes::sphere(materials)),
        "random" => Arc::new(volumes::random(materials, seed)),
        "checker" => Arc::new(volumes::checker(materials)),
        _ => return None,
    })
}
