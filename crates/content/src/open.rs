//! Opening any world by its name or its path.

use std::path::Path;
use std::sync::Arc;

use farfield_jobs::Pool;
use farfield_profile::zone;
use farfield_storage::VoxelSource;
use farfield_world::Saved;

use crate::arrangement::{Arrangement, Tiling};
use crate::restore::Restored;
use crate::{Error, World, WorldOptions, recipe, restore};

impl World {
    /// Opens a built-in world, or else a save, a file or a folder. `progress` receives the work
    /// done and the total.
    pub fn open(
        name: &Path,
        options: &WorldOptions,
        pool: &Pool,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, Error> {
        Arrangement::open(name, options, pool, progress).map(Arrangement::finish)
    }
}

impl Arrangement {
    /// Does all of [`World::open`] that comes before tiling.
    pub(crate) fn open(
        name: &Path,
        options: &WorldOptions,
        pool: &Pool,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, Error> {
        let _zone = zone!("open world");
        recipe::check_exists(name)?;
        let unknown_params = options.params.apply();
        let tiling = Tiling::of(options)?;
        if !recipe::is_save(name) {
            let mut world = World::original(name.into(), options, pool, progress)?;
            world.warnings.extend(unknown_params);
            return Self::new(world, tiling, options.region);
        }
        let saved = Saved::read(name)?;
        let Restored { world, mut warnings, .. } =
            restore::restore(name, &saved, options.solid, options.downsample, pool, progress)?;
        let repeats_already = saved.recipe.origin.is_tiled() && world.bounds().is_none();
        let applied = ["solid", "region", "tile", "seamless"];
        let applied = &applied[..applied.len() - usize::from(repeats_already)];
        warnings.extend(recipe::idle_options(name, options, applied));
        warnings.extend(unknown_params);
        let world = World { source: Arc::new(world), warnings, placement: None };
        Self::new(world, tiling.filter(|_| !repeats_already), options.region)
    }
}
