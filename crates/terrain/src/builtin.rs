//! The worlds by name.

use std::sync::Arc;

use farfield_storage::{Downsample, VoxelSource};

use crate::blocks::Block;
use crate::city::City;
use crate::flat::Flat;
use crate::islands::Islands;
use crate::sponge::Sponge;
use crate::terrain::Terrain;
use crate::{blocks, volumes};

/// The names that [`builtin`] knows.
pub const NAMES: [&str; 9] =
    ["terrain", "flat", "caves", "sphere", "random", "checker", "city", "islands", "sponge"];

/// The world called `name`, if it is one of [`NAMES`].
///
/// `seed` shapes `terrain`, `city`, `islands`, `sponge` and `random`. With `solid`, every block is
/// opaque.
pub fn builtin(name: &str, seed: u64, solid: bool) -> Option<Arc<dyn VoxelSource>> {
    generate(name, seed, solid, Downsample::default())
}

/// The world called `name`, as [`builtin`] gives it. `rule` makes the coarse levels of a bounded one.
pub fn generate(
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
        "city" => Arc::new(City::new(seed, solid)),
        "islands" => Arc::new(Islands::new(seed, solid)),
        "sponge" => Arc::new(Sponge::new(seed, solid)),
        _ => return None,
    })
}
