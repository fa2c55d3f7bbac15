//! A world that is generated, or read from the files of another program.

use std::path::Path;
use std::sync::Arc;

use farfield_jobs::Pool;
use farfield_storage::{Cropped, Tiled, VoxelSource};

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
        let Some(source) = name.to_str().and_then(|name| generators::open(name, options)) else {
            let imported = farfield_import::open(name, &options.for_import(), pool, progress)?;
            return Self::arranged(imported.source, imported.warnings, options);
        };
        let is_idle = source.downsample() != options.downsample;
        let idle = is_idle.then(|| {
            format!(
                "--downsample has no effect on {}, which makes each level itself",
                name.display()
            )
        });
        Self::arranged(source, Vec::from_iter(idle), options)
    }

    /// Tiles and crops a source. A bounded one is tiled first. An endless one has to be cropped
    /// before it can be.
    pub(crate) fn arranged(
        mut source: Arc<dyn VoxelSource>,
        warnings: Vec<String>,
        options: &WorldOptions,
    ) -> Result<Self, Error> {
        let mut crop = options.region;
        if options.tile {
            if source.bounds().is_none() {
                let why = "--tile repeats a bounded world: choose a part of this one with --region";
                source =
                    Arc::new(Cropped::new(source, crop.take().ok_or(Error::Usage(why.into()))?));
            }
            source = Arc::new(Tiled::new(source).ok_or(Error::EmptyWorld)?);
        }
        if let Some(region) = crop {
            source = Arc::new(Cropped::new(source, region));
        }
        Ok(Self { source, warnings })
    }
}
