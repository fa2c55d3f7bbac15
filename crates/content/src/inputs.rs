//! Fingerprints of the files that a world is read from, to tell whether two runs saw the same world.

use std::collections::BTreeMap;
use std::path::Path;

use farfield_import::{landscape_files, scene_files, side_files};
use farfield_world::{Saved, fingerprint};

use crate::landscape::Identity;
use crate::{WorldOptions, generators, recipe, restore};

/// The fingerprints of some files and folders, by path. Unreadable ones are left out, and are
/// reported by whatever opens them.
#[derive(Clone, Debug, Default)]
pub struct Fingerprints(pub BTreeMap<String, String>);

impl Fingerprints {
    /// Adds a file, or the regions of a Minecraft world's folder.
    pub fn add_file(&mut self, path: &Path) {
        let is_readable = path.is_file() || path.is_dir();
        self.add(path, is_readable.then(|| fingerprint(path).ok()).flatten());
    }

    /// Adds every file that the world called `name` is read from.
    pub fn add_world(&mut self, name: &Path, options: &WorldOptions) {
        options.params.files().iter().for_each(|file| self.add_file(file));
        if generators::version(name).is_some() {
            return;
        } else if recipe::is_save(name) {
            let Ok(saved) = Saved::read(name) else { return };
            self.add(name, Some(saved.fingerprint().into()));
            let base = recipe::options_of(&saved.recipe)
                .and_then(|options| restore::locate(name, saved.recipe.origin.untiled(), options));
            // A save verifies its other source files itself, but accepts a changed colour map.
            base.iter().flat_map(|it| &it.options.colour_map).for_each(|map| self.add_file(map));
            return;
        }
        match Identity::of(name.into(), options) {
            Ok(Some(it)) => {
                self.add(name, Some(it.fingerprint + &it.tile_addresses.unwrap_or_default()));
            }
            _ => self.add_file(name),
        }
        let sides =
            landscape_files(name, options).into_iter().flatten().flat_map(|it| side_files(&it));
        sides.for_each(|side| self.add_file(&side));
        scene_files(name).iter().flatten().for_each(|side| self.add_file(side));
        options.colour_map.iter().for_each(|map| self.add_file(map));
    }

    fn add(&mut self, path: &Path, fingerprint: Option<String>) {
        self.0.extend(fingerprint.map(|text| (path.to_string_lossy().into(), text)));
    }
}
