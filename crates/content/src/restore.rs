//! Building a save's world from its recipe, and finding the files that the recipe names.

use std::path::{Path, PathBuf};

use farfield_import::{Location, scene_files};
use farfield_jobs::Pool;
use farfield_storage::Downsample;
use farfield_world::{Edited, Origin, SaveFault, Saved};

use crate::arrangement::{Arrangement, Tiling};
use crate::landscape::{self, Identity};
use crate::scene::fingerprint;
use crate::{Error, World, WorldOptions, generators, recipe};

/// A save's world with its edits.
pub(crate) struct Restored {
    pub(crate) world: Edited,
    /// The warnings from opening the save's source.
    pub(crate) warnings: Vec<String>,
    pub(crate) tiling: Option<Tiling>,
}

/// Rebuilds a save's world from its recipe.
pub(crate) fn restore(
    save: &Path,
    saved: &Saved,
    solid: bool,
    downsample: Downsample,
    pool: &Pool,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Restored, Error> {
    let unusable = |why| SaveFault::Source(why).at(save);
    let mut options = recipe::options_of(&saved.recipe).map_err(unusable)?;
    (options.solid, options.downsample) = (options.solid || solid, downsample);
    let base = match saved.recipe.origin.untiled() {
        Origin::Stored => stored(save, saved, &options)?,
        origin => {
            let found = locate(save, origin, options.clone()).map_err(unusable)?;
            let placement = landscape::placement(origin).map_err(unusable)?;
            let reading = landscape::reading(origin, placement.as_ref());
            let location =
                Location { path: &found.name, original_path: found.original_name, reading };
            let mut world = World::original(location, &found.options, pool, progress)?;
            // The save chose this option for a file of any kind, and the user did not.
            world.warnings.retain(|warning| !warning.starts_with("--plain-blocks"));
            world.warnings.extend(found.warning);
            world
        }
    };
    let tiling = recipe::tiling_of(&saved.recipe).map_err(unusable)?;
    let arrangement = Arrangement::new(base, tiling, options.region)?;
    let (tiling, World { source, warnings, .. }) = (arrangement.tiling, arrangement.finish());
    Ok(Restored { world: saved.restore(source, options.solid)?, warnings, tiling })
}

/// Opens the world whose nodes are stored in the save itself.
fn stored(save: &Path, saved: &Saved, options: &WorldOptions) -> Result<World, Error> {
    let (source, mut warnings) = (saved.stored(options.solid)?, Vec::new());
    let is_minecraft = source.materials().iter().any(|(_, one)| one.is_minecraft);
    if is_minecraft && options.solid && !saved.recipe.solid {
        warnings.push(format!(
            "{} was imported without --solid, so it has no plants or other small things",
            save.display()
        ));
    }
    if ![Downsample::default(), source.downsample()].contains(&options.downsample) {
        warnings.push(format!(
            "{} holds its own coarse levels, so --downsample has no effect: import it again with that",
            save.display()
        ));
    }
    Ok(World { source, warnings, placement: None })
}

/// The current location and options of the world that a save's edits apply to.
pub(crate) struct Located<'a> {
    pub(crate) name: PathBuf,
    pub(crate) options: WorldOptions,
    /// The name or path that the save recorded.
    original_name: &'a Path,
    warning: Option<String>,
}

/// Finds the world of `origin`, whose recorded options are `options`. Fails unless it would have the
/// same blocks as when the save was made.
pub(crate) fn locate<'a>(
    save: &Path,
    origin: &'a Origin,
    mut options: WorldOptions,
) -> Result<Located<'a>, String> {
    match origin {
        Origin::Generated { name, version, options: members }
            if generators::version(name) == Some(*version) =>
        {
            let recorded = members.get(recipe::PARAM_FILES).and_then(|hash| hash.as_str());
            if recorded != generators::fingerprint_of_files(&options.params).as_deref() {
                let files = options.params.files();
                let files = Vec::from_iter(files.iter().map(|file| file.to_string_lossy()));
                return Err(format!(
                    "it was made with {}, which has changed or is no longer there. Put the original back",
                    files.join(" and ")
                ));
            }
            Ok(Located { name: name.into(), options, original_name: name.as_ref(), warning: None })
        }
        Origin::Generated { name, version, .. } => Err(format!(
            "it was made on version {version} of the generator \"{name}\", which this farfield \
             lacks. Open it with the release that made it"
        )),
        Origin::Imported { path, fingerprint: wanted, .. } => {
            let name = places(save, path).into_iter().find(|place| has_fingerprint(place, wanted));
            let name = name.ok_or_else(|| lost(path))?;
            Ok(Located { name, options, original_name: path, warning: None })
        }
        Origin::Landscape {
            path,
            fingerprint: wanted,
            version: 1..=landscape::VERSION,
            tile_addresses,
            colour_map_fingerprint,
            ..
        } => {
            let recorded_map = options.colour_map.clone();
            for name in places(save, path).into_iter().filter(|place| is_readable(place)) {
                let mut warning = None;
                if let Some(map) = &recorded_map {
                    let places = colour_map_places(save, map, [path, &name]);
                    let (found, changed) = find_colour_map(map, places, colour_map_fingerprint)?;
                    (options.colour_map, warning) = (Some(found), changed);
                }
                let is_same = |found: Identity| {
                    found.fingerprint == *wanted
                        && (tile_addresses.is_none() || found.tile_addresses == *tile_addresses)
                };
                let location = Location {
                    path: &name,
                    original_path: path,
                    reading: landscape::reading(origin, None),
                };
                if Identity::of(location, &options).ok().flatten().is_some_and(is_same) {
                    return Ok(Located { name, options, original_name: path, warning });
                }
            }
            Err(lost(path))
        }
        _ => Err("it was made on a kind of world that this farfield lacks. Update farfield".into()),
    }
}

/// Finds the first of `places` that has the recorded colour map. Failing that, it takes the first
/// readable one, with a warning: different colours move no block, so the edits still fit.
fn find_colour_map(
    recorded: &Path,
    mut places: Vec<PathBuf>,
    wanted: &Option<String>,
) -> Result<(PathBuf, Option<String>), String> {
    places.retain(|place| is_readable(place));
    let is_same = |place: &&PathBuf| wanted.as_ref().is_none_or(|it| has_fingerprint(place, it));
    if let Some(same) = places.iter().find(is_same) {
        return Ok((same.clone(), None));
    }
    let other = places.into_iter().next().ok_or_else(|| lost(recorded))?;
    let warning = format!("the colour map {} has changed since the save was made", other.display());
    Ok((other, Some(warning)))
}

/// Every file or folder that the world called `name` may be read from.
pub(crate) fn files_of(name: &Path) -> Vec<PathBuf> {
    if generators::version(name).is_some() {
        return Vec::new();
    }
    let mut files = vec![name.to_owned()];
    // A save that cannot be read is reported when it is opened.
    let saved = recipe::is_save(name).then(|| Saved::read(name).ok()).flatten();
    match saved.as_ref().map(|saved| saved.recipe.origin.untiled()) {
        Some(Origin::Generated { .. }) => {
            let options = saved.as_ref().and_then(|saved| recipe::options_of(&saved.recipe).ok());
            files.extend(options.iter().flat_map(|options| options.params.files()));
        }
        Some(Origin::Imported { path, .. }) => files.extend(places(name, path)),
        Some(Origin::Landscape { path, options, .. }) => {
            let colour_map = options.get(landscape::COLOUR_MAP).map(Path::new);
            files.extend(
                [path.as_path()].into_iter().chain(colour_map).flat_map(|it| places(name, it)),
            );
        }
        _ => {}
    }
    let sides = files.iter().filter(|file| is_readable(file)).filter_map(|file| scene_files(file));
    let sides = Vec::from_iter(sides.flatten());
    [files, sides].concat()
}

/// Where a file or folder that a save recorded is looked for: at its path, and then beside the save.
fn places(save: &Path, recorded: &Path) -> [PathBuf; 2] {
    let name = recorded.file_name().unwrap_or_default();
    [recorded.into(), Path::new(".").join(save).with_file_name(name)]
}

/// Where to look for a colour map. One that lay inside its world's folder moves with that folder.
fn colour_map_places(save: &Path, map: &Path, [old_world, new_world]: [&Path; 2]) -> Vec<PathBuf> {
    let moved = map.strip_prefix(old_world).ok().map(|within| new_world.join(within));
    moved.into_iter().chain(places(save, map)).collect()
}

/// Whether `place` is safe to fingerprint. Reading a pipe would block, and closing a save would
/// drop this process's POSIX locks on it.
fn is_readable(place: &Path) -> bool {
    (place.is_file() || place.is_dir()) && !recipe::is_save(place)
}

fn has_fingerprint(place: &Path, wanted: &str) -> bool {
    is_readable(place) && fingerprint(place).is_ok_and(|found| found == wanted)
}

/// The message for a recorded file or folder that is missing or has changed.
fn lost(recorded: &Path) -> String {
    let has_sides = is_readable(recorded) && scene_files(recorded).is_some_and(|it| !it.is_empty());
    let fate = match () {
        () if has_sides => "has changed since, or names a file that has",
        () if recorded.exists() => "has changed since",
        () => "is no longer there",
    };
    format!(
        "it was made on {}, which {fate}. Put the original back, or beside the save under the same \
         name",
        recorded.display()
    )
}
