//! The worlds that open by name: the built-in ones, and those that a program registers.

use std::path::Path;
use std::sync::Arc;

use farfield_options::{Params, Registry};
use farfield_storage::VoxelSource;
use farfield_world::fingerprint;

use crate::{Error, WorldOptions};

/// A generated world of your own. [`World::register`](crate::World::register) makes its name work
/// wherever that of a built-in world does.
pub trait CustomWorld: Sync {
    /// The world's name in commands, scenarios and saves.
    fn name(&self) -> &'static str;

    /// The generator's version. Raise it whenever the blocks change: a save holds only its edits,
    /// so it is refused by any other version.
    fn version(&self) -> u32 {
        1
    }

    /// Creates the world for `seed`. With `solid`, all its materials should be opaque.
    fn open(&self, seed: u64, solid: bool) -> Arc<dyn VoxelSource>;

    /// Checks the world's [parameters](farfield_options::Param) before [`Self::open`] is called, and
    /// says what is wrong with them. A world that reads a file can refuse a damaged one here.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }
}

/// The version of each built-in generator. A test pins their blocks.
pub(crate) const VERSIONS: [(&str, u32); farfield_terrain::NAMES.len()] = [
    ("terrain", 1),
    ("flat", 1),
    ("caves", 1),
    ("sphere", 1),
    ("random", 1),
    ("checker", 1),
    ("city", 1),
    ("islands", 1),
    ("sponge", 1),
];

pub(crate) static CUSTOM: Registry<dyn CustomWorld> = Registry::empty();

fn versions() -> impl Iterator<Item = (&'static str, u32)> {
    VERSIONS.into_iter().chain(CUSTOM.all().into_iter().map(|one| (one.name(), one.version())))
}

pub(crate) fn names() -> Vec<&'static str> {
    versions().map(|(name, _)| name).collect()
}

pub(crate) fn version(name: impl AsRef<Path>) -> Option<u32> {
    versions().find(|(known, _)| name.as_ref().as_os_str() == *known).map(|(_, version)| version)
}

/// Opens the generator called `name`, if there is one.
pub(crate) fn open(
    name: &str,
    options: &WorldOptions,
) -> Result<Option<Arc<dyn VoxelSource>>, Error> {
    let WorldOptions { seed, solid, downsample, .. } = *options;
    let Some(custom) = CUSTOM.all().into_iter().find(|one| one.name() == name) else {
        return Ok(farfield_terrain::generate(name, seed, solid, downsample));
    };
    options.params.apply_to_world();
    let refusal = |why| Error::Refused(format!("{name}: {why}"));
    for file in options.params.files() {
        file.metadata().map_err(|why| refusal(format!("cannot read {}: {why}", file.display())))?;
    }
    custom.check().map_err(refusal)?;
    Ok(Some(custom.open(seed, solid)))
}

/// A fingerprint of the files that a world's parameters name, if they name any.
pub(crate) fn fingerprint_of_files(params: &Params) -> Option<String> {
    let each =
        params.of_world().files().into_iter().map(|file| fingerprint(&file).unwrap_or_default());
    each.reduce(|all, one| all + &one)
}
