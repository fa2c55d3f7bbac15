//! Writes the recipe, which is a save's record of how to rebuild its world. `restore` reads it.

use std::collections::BTreeMap;
use std::path::Path;

use farfield_import::{Reading, scene_files};
use farfield_options::{OptionHelp, OptionSet, Params, tags};
use farfield_storage::{BlockBox, BlockPos};
use farfield_world::{Draft, Members, Origin, Recipe, SaveFault};
use serde_json::Value;

use crate::arrangement::Tiling;
use crate::{Error, WorldOptions, generators, landscape, scene};

/// The member of a generated world's options that holds the fingerprint of its parameters' files.
pub(crate) const PARAM_FILES: &str = "param_files";

/// Whether `path` has the extension of a save.
pub fn is_save(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("farfield"))
}

/// Fails unless `name` is an existing world. An unfinished import does not count.
pub(crate) fn check_exists(name: &Path) -> Result<(), Error> {
    let save = name.with_extension("");
    let is_draft = is_save(&save) && Draft::path_for(&save) == name && name.exists();
    let is_missing = matches!(name.try_exists(), Ok(false));
    if is_draft || (is_missing && is_save(name) && Draft::path_for(name).exists()) {
        Err(SaveFault::Unfinished.at(name).into())
    } else if is_missing && generators::version(name).is_none() {
        Err(Error::NoSuchWorld(name.into()))
    } else {
        Ok(())
    }
}

/// Warns if world options were given that the save overrides. Those named in `applied` still take
/// effect, and get no warning.
pub(crate) fn idle_options(
    save: &Path,
    options: &WorldOptions,
    applied: &[&str],
) -> Option<String> {
    let is_idle = options.chosen(tags::SCENE).iter().any(|name| !applied.contains(name));
    (is_idle || options.params.of_world() != Params::default()).then(|| {
        format!("{} has its own world options, so those given have no effect", save.display())
    })
}

/// The recipe of the world that `name` and `options` open, for the save at `save`.
pub(crate) fn describe(
    save: &Path,
    name: &Path,
    options: &WorldOptions,
    reading: Reading<'_>,
    tiling: Option<Tiling>,
) -> Result<Recipe, Error> {
    let text = name.to_string_lossy();
    let origin = if let Some(version) = generators::version(name) {
        let mut members = members(options, |one| one.is(tags::GENERATED));
        let params = farfield_options::Value::text(&options.params.of_world());
        members.extend(params.map(|text| ("param".into(), text.into())));
        let files = generators::fingerprint_of_files(&options.params);
        members.extend(files.map(|hash| (PARAM_FILES.into(), hash.into())));
        Origin::Generated { name: text.into(), version, options: members }
    } else if matches!(name.try_exists(), Ok(false)) {
        return Err(Error::NoSuchWorld(name.into()));
    } else {
        let unreadable = |cause| SaveFault::Source(format!("cannot read {text}: {cause}")).at(save);
        let is_scene = scene_files(name).is_some();
        match landscape::origin(name, options, reading).map_err(unreadable)? {
            Some(origin) => origin,
            None => Origin::Imported {
                path: std::path::absolute(name).map_err(unreadable)?,
                fingerprint: scene::fingerprint(name).map_err(unreadable)?,
                options: members(options, |one| {
                    one.is(tags::MINECRAFT)
                        || one.is(tags::HEIGHTS) && !one.is(tags::LANDSCAPE)
                        || is_scene && (one.is(tags::FITTED) || one.is(tags::ARRAY))
                }),
            },
        }
    };
    let origin = tiled(origin, tiling);
    Ok(Recipe { origin, solid: options.solid, region: options.region.map(corners) })
}

/// The recipe of a save that holds its own world, which is then tiled and cropped as given.
pub(crate) fn of_stored(solid: bool, tiling: Option<Tiling>, region: Option<BlockBox>) -> Recipe {
    Recipe { origin: tiled(Origin::Stored, tiling), solid, region: region.map(corners) }
}

pub(crate) fn tiled(origin: Origin, tiling: Option<Tiling>) -> Origin {
    match tiling {
        None => origin,
        Some(Tiling::Padded) => Origin::Tiled { of: origin.into() },
        Some(Tiling::Mirrored(part)) => {
            Origin::Mirrored { of: origin.into(), part: part.map(corners) }
        }
    }
}

/// The tiling that a recipe records.
pub(crate) fn tiling_of(recipe: &Recipe) -> Result<Option<Tiling>, String> {
    let Origin::Mirrored { part, .. } = recipe.origin else {
        return Ok(recipe.origin.is_tiled().then_some(Tiling::Padded));
    };
    match part.map(box_of).map(BlockBox::size) {
        Some(size) if size.x.count_ones() != 1 || size.z.count_ones() != 1 => {
            Err("the sides of the part that it repeats are not powers of two".into())
        }
        _ => Ok(Some(Tiling::Mirrored(part.map(box_of)))),
    }
}

fn box_of(corners: [[i64; 3]; 2]) -> BlockBox {
    let [min, max] = corners.map(|xyz| BlockPos(xyz.map(|c| c.clamp(-1 << 31, 1 << 31)).into()));
    BlockBox::new(min, max)
}

fn corners(region: BlockBox) -> [[i64; 3]; 2] {
    [region.min.0.into(), region.max.0.into()]
}

/// The options that `is_chosen` selects, with defaults filled in, in the form that a save records.
fn members(options: &WorldOptions, is_chosen: impl Fn(&OptionHelp) -> bool) -> Members {
    let given = BTreeMap::from_iter(options.entries());
    let member = |one: &OptionHelp| {
        let text = given.get(one.name).cloned().or_else(one.default)?;
        Some((one.name.replace('-', "_"), text.parse().unwrap_or(Value::String(text))))
    };
    WorldOptions::HELP.iter().filter(|one| is_chosen(one)).filter_map(member).collect()
}

/// The options that a recipe records.
pub(crate) fn options_of(recipe: &Recipe) -> Result<WorldOptions, String> {
    let mut options = WorldOptions::default();
    options.solid = recipe.solid;
    options.region = recipe.region.map(box_of);
    options.tile = recipe.origin.is_tiled();
    options.seamless = matches!(recipe.origin, Origin::Mirrored { .. });
    // A save that does not record this option was built on plain blocks, and stays on them.
    options.plain_blocks = is_from_before_tints(recipe);
    match recipe.origin.untiled() {
        Origin::Generated { options: members, .. } | Origin::Imported { options: members, .. } => {
            for (key, value) in members.iter().filter(|(key, _)| *key != PARAM_FILES) {
                let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
                options.set(&key.replace('_', "-"), &text)?;
            }
        }
        Origin::Landscape { options: given, .. } => {
            given.iter().try_for_each(|(name, text)| options.set(name, text))?;
        }
        _ => {}
    }
    Ok(options)
}

/// Whether a recipe names a file, and was written before Minecraft worlds had tints and supports.
fn is_from_before_tints(recipe: &Recipe) -> bool {
    let origin = recipe.origin.untiled();
    matches!(origin, Origin::Imported { options, .. } if !options.contains_key("plain_blocks"))
}

/// Whether two recipes name the same world, wherever their files lie.
pub(crate) fn is_same_world(recipes: [&Recipe; 2]) -> bool {
    let [a, b] = recipes.map(|recipe| {
        let mut options = options_of(recipe).ok()?;
        options.plain_blocks |= recipes.into_iter().any(is_from_before_tints);
        options.colour_map = options.colour_map.and_then(|map| map.file_name().map(Into::into));
        match recipe.origin.untiled() {
            Origin::Generated { name, version, .. }
            | Origin::Landscape { fingerprint: name, version, .. } => {
                Some((name, *version, options))
            }
            Origin::Imported { fingerprint, .. } => Some((fingerprint, 0, options)),
            _ => None,
        }
    });
    a.is_some() && a == b
}

#[cfg(test)]
mod tests {
    use farfield_storage::{CellPos, Fill};

    use super::*;

    /// Hashes the material names of sixteen full-detail chunks that have faces.
    fn digest(name: &str) -> u64 {
        let world = farfield_terrain::builtin(name, 7, false).unwrap();
        let corner = world.bounds().map_or([-2000, -6000, 900].into(), |b| b.centre().as_i64vec3());
        let corner = corner.with_y(world.bounds().map_or(-6000, |bounds| bounds.min.0.y));
        let columns = (0..8).flat_map(|x| (0..400).map(move |y| [32 * x, 32 * y, 0]));
        let keys = columns.map(|offset| BlockPos(corner + glam::I64Vec3::from(offset)).locate(0).0);
        let keys: Vec<_> = keys.filter(|key| world.fill(*key) == Fill::Mixed).take(16).collect();
        assert!(!keys.is_empty(), "{name}");
        let mut digest = 0xcbf2_9ce4_8422_2325_u64;
        for cells in keys.into_iter().map(|key| world.node(key).chunk.cells()) {
            let materials = CellPos::all().map(|cell| world.materials().get(cells[cell]));
            for byte in materials.flat_map(|m| m.map_or("", |m| &m.name).bytes().chain([0])) {
                digest = (digest ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            }
        }
        digest
    }

    /// If a digest changes, give the generator a new version: old saves no longer fit it.
    #[test]
    fn each_generator_version_keeps_its_blocks() {
        assert_eq!(generators::VERSIONS.map(|(name, _)| name), farfield_terrain::NAMES);
        let found = generators::VERSIONS
            .map(|(name, version)| format!("{name} {version} {:016x}", digest(name)));
        let pinned = [
            "terrain 1 60e867695b26b9c0",
            "flat 1 e70eadd250368325",
            "caves 1 70af7896a68df369",
            "sphere 1 9aa16d21b8b465e7",
            "random 1 3ec6b5ee2e4f4575",
            "checker 1 0067c8ec8693af25",
            "city 1 e4ce244670f72b58",
            "islands 1 1996695ff7720fce",
            "sponge 1 97a966f0c9d68c65",
        ];
        assert_eq!(found, pinned);
    }
}
