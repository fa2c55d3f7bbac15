//! Opening any world by its name or its path.

use std::path::Path;
use std::sync::Arc;

use farfield_jobs::Pool;
use farfield_profile::zone;
use farfield_world::{Origin, Saved};

use crate::{Error, World, WorldOptions, recipe};

impl World {
    /// Opens a built-in world, or else a save, a file or a folder. `progress` is given the work
    /// done and the total.
    pub fn open(
        name: &Path,
        options: &WorldOptions,
        pool: &Pool,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, Error> {
        let _zone = zone!("open world");
        recipe::check_exists(name)?;
        if !recipe::is_save(name) {
            return Self::original(name, options, pool, progress);
        }
        let saved = Saved::read(name)?;
        let (world, mut warnings) =
            recipe::restore(name, &saved, options.solid, options.downsample, pool, progress)?;
        warnings.extend(recipe::idle_options(
            name,
            &WorldOptions { solid: false, region: None, tile: false, ..options.clone() },
        ));
        let tile = options.tile && !matches!(saved.recipe.origin, Origin::Tiled { .. });
        Self::arranged(Arc::new(world), warnings, &WorldOptions { tile, ..options.clone() })
    }
}
