//! The worlds that open by name: the built-in ones, and those that a program registers.

use std::path::Path;
use std::sync::Arc;

use farfield_options::Registry;
use farfield_storage::VoxelSource;

use crate::WorldOptions;

/// A generated world of your own. [`World::register`](crate::World::register) makes its name work
/// wherever that of a built-in world does.
pub trait CustomWorld: Sync {
    /// What commands, scenarios and saves call it.
    fn name(&self) -> &'static str;

    /// Raise it whenever the blocks change: a save holds only what differs from them, and is
    /// refused on another version.
    fn version(&self) -> u32 {
        1
    }

    /// The world of a seed. With `solid`, all its materials should be opaque.
    fn open(&self, seed: u64, solid: bool) -> Arc<dyn VoxelSource>;
}

/// The version of each built-in generator. A test pins their blocks.
pub(crate) const VERSIONS: [(&str, u32); farfield_terrain::NAMES.len()] =
    [("terrain", 1), ("flat", 1), ("caves", 1), ("sphere", 1), ("random", 1), ("checker", 1)];

pub(crate) static CUSTOM: Registry<&dyn CustomWorld> = Registry::empty();

fn versions() -> impl Iterator<Item = (&'static str, u32)> {
    VERSIONS.into_iter().chain(CUSTOM.all().into_iter().map(|(name, one)| (name, one.version())))
}

pub(crate) fn names() -> Vec<&'static str> {
    versions().map(|(name, _)| name).collect()
}

pub(crate) fn version(name: impl AsRef<Path>) -> Option<u32> {
    versions().find(|(known, _)| name.as_ref().as_os_str() == *known).map(|(_, version)| version)
}

pub(crate) fn open(name: &str, options: &WorldOptions) -> Option<Arc<dyn VoxelSource>> {
    let WorldOptions { seed, solid, downsample, .. } = *options;
    let custom = || CUSTOM.all().into_iter().find(|(known, _)| *known == name);
    farfield_terrain::builtin_with_rule(name, seed, solid, downsample)
        .or_else(|| Some(custom()?.1.open(seed, solid)))
}
