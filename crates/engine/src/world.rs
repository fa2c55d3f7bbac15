//! Opening a world by its name or its path.

use std::path::Path;
use std::sync::Arc;

use farfield_import::{Dimension, ImportOptions};
use farfield_jobs::Pool;
use farfield_profile::zone;
use farfield_storage::{BlockBox, Cropped, VoxelSource};
use farfield_world::Saved;

use crate::{Error, recipe};

/// How to make or read a world. Each kind of world ignores what does not apply to it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorldOptions {
    /// The seed of a generated world.
    pub seed: u64,
    /// Makes every block but air an opaque cube.
    pub solid: bool,
    /// Keeps this box, with air outside.
    pub region: Option<BlockBox>,
    /// The dimension of a Minecraft world.
    pub dimension: Dimension,
    /// Leaves out Minecraft chunks that were not fully generated.
    pub finished_only: bool,
    /// Goes on past Minecraft chunks that cannot be read, and lists them.
    pub skip_damaged: bool,
    /// Blocks of height for each unit of a heightmap's value.
    pub height_scale: f64,
    /// Blocks for each pixel of a heightmap.
    pub cell_size: f64,
}

impl Default for WorldOptions {
    fn default() -> Self {
        Self {
            seed: 0,
            solid: false,
            region: None,
            dimension: Dimension::default(),
            finished_only: false,
            skip_damaged: false,
            height_scale: 1.0,
            cell_size: 1.0,
        }
    }
}

/// An open world.
#[non_exhaustive]
pub struct World {
    /// Its cells.
    pub source: Arc<dyn VoxelSource>,
    /// What was left out or guessed.
    pub warnings: Vec<String>,
}

impl World {
    /// Opens a built-in world, or else a save, a file or a folder. `progress` hears the work done and in all.
    pub fn open(
        name: &Path,
        options: &WorldOptions,
        pool: &Pool,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, Error> {
        let _zone = zone!("open world");
        let builtin = name
            .to_str()
            .and_then(|name| farfield_terrain::builtin(name, options.seed, options.solid));
        let (mut source, warnings) = match builtin {
            Some(source) => (source, Vec::new()),
            None if let Some(error) = recipe::absence(name) => return Err(error),
            None if recipe::is_save(name) => {
                let saved = Saved::read(name)?;
                let (world, mut warnings) =
                    recipe::restore(name, &saved, options.solid, pool, progress)?;
                let own = WorldOptions { solid: false, region: None, ..options.clone() };
                warnings.extend(recipe::idle_options(name, &own));
                (Arc::new(world) as Arc<dyn VoxelSource>, warnings)
            }
            None => {
                let imported = farfield_import::open(name, &options.for_import(), pool, progress)?;
                (imported.source, imported.warnings)
            }
        };
        if let Some(region) = options.region {
            source = Arc::new(Cropped::new(source, region));
        }
        Ok(Self { source, warnings })
    }
}

impl WorldOptions {
    pub(crate) fn for_import(&self) -> ImportOptions {
        let mut import = ImportOptions::default();
        (import.solid, import.region, import.dimension) = (self.solid, self.region, self.dimension);
        (import.finished_only, import.skip_damaged) = (self.finished_only, self.skip_damaged);
        (import.height_scale, import.cell_size) = (self.height_scale, self.cell_size);
        import
    }
}
