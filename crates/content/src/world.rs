//! A world that is generated, or read from the files of another program.

use std::path::Path;
use std::sync::Arc;

use farfield_jobs::Pool;
use farfield_storage::{Cropped, VoxelSource};

use crate::{CustomWorld, Error, WorldOptions, generators};

/// An open world.
#[non_exhaustive]
pub struct World {
    /// Its cells.
    pub source: Arc<dyn VoxelSource>,
    /// What was left out or guessed.
    pub warnings: Vec<String>,
}

impl World {
    /// Adds a world to those that this process opens by name. Panics if its name is taken.
    pub fn register(world: &'static dyn CustomWorld) {
        generators::CUSTOM.add(world.name(), world, farfield_terrain::NAMES);
    }

    /// The names of the built-in worlds, and of those registered.
    pub fn names() -> Vec<&'static str> {
        generators::names()
    }

    /// Opens any world but a save.
    pub(crate) fn original(
        name: &Path,
        options: &WorldOptions,
        pool: &Pool,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, Error> {
        let generate = |name| generators::open(name, options.seed, options.solid);
        if let Some(source) = name.to_str().and_then(generate) {
            return Ok(Self::cropped(source, Vec::new(), options));
        }
        let imported = farfield_import::open(name, &options.for_import(), pool, progress)?;
        Ok(Self::cropped(imported.source, imported.warnings, options))
    }

    pub(crate) fn cropped(
        mut source: Arc<dyn VoxelSource>,
        warnings: Vec<String>,
        options: &WorldOptions,
    ) -> Self {
        if let Some(region) = options.region {
            source = Arc::new(Cropped::new(source, region));
        }
        Self { source, warnings }
    }
}
