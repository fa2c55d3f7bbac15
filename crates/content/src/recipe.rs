//! From a world to the recipe that a save keeps of it, and back.

use std::path::{Path, PathBuf};

use farfield_jobs::Pool;
use farfield_options::OptionSet;
use farfield_storage::{BlockBox, BlockPos, Downsample};
use farfield_world::{Draft, Edited, Origin, Recipe, SaveFault, Saved, fingerprint};

use crate::{Error, World, WorldOptions, generators, landscape};

/// Whether `path` is named as a save is.
pub fn is_save(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("farfield"))
}

/// Fails unless `name` is a world. An import that is under way is not one yet.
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

/// The files or folders that the world called `name` may be read from.
pub(crate) fn files_of(name: &Path) -> Vec<PathBuf> {
    if generators::version(name).is_some() {
        return Vec::new();
    }
    // A save that cannot be read is reported when it is opened.
    match is_save(name)
        .then(|| Saved::read(name).map(|saved| saved.recipe.origin.untiled().clone()))
    {
        Some(Ok(Origin::Imported { path, .. })) => vec![name.into(), beside(name, &path), path],
        Some(Ok(Origin::Landscape { path, options, .. })) => {
            let colour_map = options.get(landscape::COLOUR_MAP).map(PathBuf::from);
            [name.into(), beside(name, &path), path].into_iter().chain(colour_map).collect()
        }
        _ => vec![name.into()],
    }
}

/// Where the original of a save is looked for if it has moved.
fn beside(save: &Path, original: &Path) -> PathBuf {
    Path::new(".").join(save).with_file_name(original.file_name().unwrap_or_default())
}

/// A warning, if options were given that the save overrules.
pub(crate) fn idle_options(save: &Path, options: &WorldOptions) -> Option<String> {
    let WorldOptions { downsample, given_unit_cell, .. } = *options;
    let usual = WorldOptions { downsample, given_unit_cell, ..WorldOptions::default() };
    (*options != usual).then(|| {
        format!("{} has its own world options, so those given have no effect", save.display())
    })
}

/// The recipe of the world that `name` and `options` open, for the save at `save`.
pub(crate) fn describe(save: &Path, name: &Path, options: &WorldOptions) -> Result<Recipe, Error> {
    let text = name.to_string_lossy();
    let origin = if let Some(version) = generators::version(name) {
        Origin::Generated { name: text.into(), version, seed: options.seed }
    } else if matches!(name.try_exists(), Ok(false)) {
        return Err(Error::NoSuchWorld(name.into()));
    } else {
        let unreadable = |cause| SaveFault::Source(format!("cannot read {text}: {cause}")).at(save);
        match landscape::origin(name, options).map_err(unreadable)? {
            Some(origin) => origin,
            None => Origin::Imported {
                path: std::path::absolute(name).map_err(unreadable)?,
                fingerprint: fingerprint(name).map_err(unreadable)?,
                dimension: options.mod_dimension.clone().unwrap_or(options.dimension.to_string()),
                finished_only: options.finished_only,
                skip_damaged: options.skip_damaged,
                height_scale: options.height_scale,
                cell_size: options.cell_size,
            },
        }
    };
    Ok(recipe_of(origin, options))
}

pub(crate) fn recipe_of(origin: Origin, options: &WorldOptions) -> Recipe {
    let region = options.region.map(|region| [region.min.0.into(), region.max.0.into()]);
    let origin = if options.tile { Origin::Tiled { of: origin.into() } } else { origin };
    Recipe { origin, solid: options.solid, region }
}

/// Whether two recipes make the same blocks, wherever their files lie.
pub(crate) fn is_same_world(recipes: [&Recipe; 2]) -> bool {
    let [a, b] = recipes.map(|recipe| {
        let (is_tiled, mut origin) =
            (recipe.origin.untiled() != &recipe.origin, recipe.origin.untiled().clone());
        if let Origin::Imported { path, .. } | Origin::Landscape { path, .. } = &mut origin {
            path.clear();
        }
        (is_tiled, Recipe { origin, ..*recipe })
    });
    a == b
}

/// The world of a save, and the warnings of its source.
pub(crate) fn restore(
    save: &Path,
    saved: &Saved,
    solid: bool,
    downsample: Downsample,
    pool: &Pool,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<(Edited, Vec<String>), Error> {
    let Recipe { origin, region, .. } = &saved.recipe;
    let corner = |xyz: [i64; 3]| BlockPos(xyz.map(|c| c.clamp(-1 << 31, 1 << 31)).into());
    let mut options = WorldOptions {
        solid: solid || saved.recipe.solid,
        region: region.map(|[min, max]| BlockBox::new(corner(min), corner(max))),
        tile: matches!(origin, Origin::Tiled { .. }),
        downsample,
        ..WorldOptions::default()
    };
    let origin = origin.untiled();
    let source = if *origin == Origin::Stored {
        stored(save, saved, &options)?
    } else {
        let name = locate(save, origin, &mut options);
        let name = name.map_err(|why| SaveFault::Source(why).at(save))?;
        World::original(&name, &options, pool, progress)?
    };
    Ok((saved.restore(source.source, options.solid)?, source.warnings))
}

/// The world that a save holds itself.
fn stored(save: &Path, saved: &Saved, options: &WorldOptions) -> Result<World, Error> {
    let (source, mut warnings) = (saved.stored(options.solid)?, Vec::new());
    let is_minecraft = source.materials().iter().any(|(_, one)| one.name.starts_with("minecraft:"));
    if is_minecraft && options.solid && !saved.recipe.solid {
        warnings.push(format!(
            "{} was imported without --solid, so it has no plants or other small things",
            save.display()
        ));
    }
    if options.downsample != Downsample::default() {
        warnings.push(format!(
            "{} holds its own coarse levels, so --downsample has no effect: import it again with that",
            save.display()
        ));
    }
    World::arranged(source, warnings, options)
}

/// The name that opens `origin`, whose options it sets. Fails unless that gives the same blocks.
fn locate(save: &Path, origin: &Origin, options: &mut WorldOptions) -> Result<PathBuf, String> {
    match origin {
        Origin::Generated { name, version, seed }
            if generators::version(name) == Some(*version) =>
        {
            options.seed = *seed;
            Ok(name.into())
        }
        Origin::Generated { name, version, .. } => Err(format!(
            "it was made on version {version} of the generator \"{name}\", which this farfield \
             lacks. Open it with the release that made it"
        )),
        Origin::Imported {
            path,
            fingerprint: wanted,
            dimension,
            finished_only,
            skip_damaged,
            height_scale,
            cell_size,
        } => {
            options.set("dimension", dimension)?;
            (options.finished_only, options.skip_damaged) = (*finished_only, *skip_damaged);
            (options.height_scale, options.cell_size) = (*height_scale, *cell_size);
            find_original(save, path, |place| {
                fingerprint(place).is_ok_and(|found| found == *wanted)
            })
        }
        Origin::Landscape {
            path,
            fingerprint: wanted,
            version: landscape::VERSION,
            options: given,
        } => {
            given.iter().try_for_each(|(name, text)| options.set(name, text))?;
            if let Some(map) = options.colour_map.as_mut().filter(|map| !map.exists()) {
                *map = find_original(save, map, |_| true)?;
            }
            let is_same = |origin| matches!(origin, Origin::Landscape { fingerprint, .. } if fingerprint == *wanted);
            find_original(save, path, |place| {
                landscape::origin(place, options).ok().flatten().is_some_and(is_same)
            })
        }
        _ => Err("it was made on a kind of world that this farfield lacks. Update farfield".into()),
    }
}

/// The place of a file or folder that was at `path`, and that `is_same` knows.
fn find_original(
    save: &Path,
    path: &Path,
    is_same: impl Fn(&Path) -> bool,
) -> Result<PathBuf, String> {
    let is_original =
        |place: &PathBuf| (place.is_file() || place.is_dir()) && !is_save(place) && is_same(place);
    [path.into(), beside(save, path)].into_iter().find(is_original).ok_or_else(|| {
        let fate = if path.exists() { "has changed since" } else { "is no longer there" };
        format!(
            "it was made on {}, which {fate}. Put the original back, or beside the save \
             under the same name",
            path.display()
        )
    })
}

#[cfg(test)]
mod tests {
    use farfield_storage::{CellPos, Fill};

    use super::*;

    /// Sixteen full-detail chunks with faces, by the names of their materials.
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
        ];
        assert_eq!(found, pinned);
    }
}
