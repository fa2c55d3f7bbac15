//! The worlds by name.

use std::sync::Arc;

use farfield_storage::{Downsample, VoxelSource};

use crate::blocks::Block;
use crate::flat::Flat;
use crate::terrain::Terrain;
use crate::{blocks, volumes};

/// The names that [`builtin`] knows.
pub const NAMES: [&str; 6] = ["terrain", "flat", "caves", "sphere", "random", "checker"];

/// The world called `name`, if it is one of [`NAMES`].
///
/// `seed` shapes `terrain` and `random`. With `solid`, water and leaves are opaque.
pub fn builtin(name: &str, seed: u64, solid: bool) -> Option<Arc<dyn VoxelSource>> {
    builtin_with_rule(name, seed, solid, Downsample::default())
}

/// The same, with a choice of how the bounded ones make their coarse levels.
#[doc(hidden)]
pub fn builtin_with_rule(
    name: &str,
    seed: u64,
    solid: bool,
    rule: Downsample,
) -> Option<Arc<dyn VoxelSource>> {
    let mut materials = blocks::table();
    if name == "terrain" && !solid {
        materials.add_surfaces([(Block::Water.id(), 0)]);
    }
    let materials = if solid { materials.all_opaque() } else { materials };
    Some(match name {
        "terrain" => Arc::new(Terrain::new(materials, seed)),
        "flat" => Arc::new(Flat::new(materials)),
        "caves" => Arc::new(volumes::caves(materials, rule)),
        "sphere" => Arc::new(volumes::sphere(materials, rule)),
        "random" => Arc::new(volumes::random(materials, rule, seed)),
        "checker" => Arc::new(volumes::checker(materials, rule)),
        _ => return None,
    })
}
