//! A world that is generated, or read from the files of another program.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use farfield_import::{Location, Placement, landscape_files};
use farfield_jobs::Pool;
use farfield_storage::VoxelSource;

use crate::{CustomWorld, Error, WorldOptions, generators, restore};

/// An open world.
#[non_exhaustive]
pub struct World {
    /// The source of the world's nodes.
    pub source: Arc<dyn VoxelSource>,
    /// What was left out or guessed.
    pub warnings: Vec<String>,
    /// Where its heights lie, if it was just read from files of heights.
    pub(crate) placement: Option<Placement>,
}

impl World {
    /// Registers a generated world, which this process can then open by name. Panics if the name is
    /// taken.
    pub fn register(world: &'static dyn CustomWorld) {
        generators::CUSTOM.add(world.name(), world, farfield_terrain::NAMES);
    }

    /// The names of the built-in worlds, and of those registered.
    pub fn names() -> Vec<&'static str> {
        generators::names()
    }

    /// Every file or folder that the world called `name` may be read from.
    pub fn files(name: &Path, options: &WorldOptions) -> Vec<PathBuf> {
        restore::files_of(name)
            .into_iter()
            .chain(options.colour_map.clone())
            .chain(options.params.files())
            .collect()
    }

    /// Whether the world called `name` is an elevation model, whose files give the size of its cells.
    pub fn is_landscape(name: &Path, options: &WorldOptions) -> bool {
        landscape_files(name, options).is_some()
    }

    /// Opens any world but a save, without tiling or cropping it.
    pub(crate) fn original(
        location @ Location { path: name, .. }: Location<'_>,
        options: &WorldOptions,
        pool: &Pool,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, Error> {
        let Some(source) = generators::open(&name.to_string_lossy(), options)? else {
            let imported = farfield_import::open(location, options, pool, progress)?;
            return Ok(Self {
                source: imported.source,
                warnings: imported.warnings,
                placement: imported.placement,
            });
        };
        let is_idle = source.downsample() != options.downsample;
        let idle = is_idle.then(|| {
            format!(
                "--downsample has no effect on {}, which makes each level itself",
                name.display()
            )
        });
        Ok(Self { source, warnings: Vec::from_iter(idle), placement: None })
    }
}
