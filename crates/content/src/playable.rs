//! Opening a world to edit, with the save that keeps the edits.

use std::path::Path;

use farfield_import::Reading;
use farfield_jobs::Pool;
use farfield_storage::VoxelSource;
use farfield_world::{Draft, Edited, SaveFile, Saved, SavedPlayer};

use crate::arrangement::{Arrangement, Tiling};
use crate::restore::Restored;
use crate::{Error, World, WorldOptions, landscape, recipe, restore};

/// A world that can be edited.
#[non_exhaustive]
pub struct Playable {
    /// The world, with its edits.
    pub world: Edited,
    /// The save that edits are written to. It is locked against other writers.
    pub save: Option<SaveFile>,
    /// Where the save left the player.
    pub player: Option<SavedPlayer>,
    /// What was left out or guessed.
    pub warnings: Vec<String>,
}

impl Playable {
    /// Opens `name`, or else the world of `save`, or else `terrain`.
    ///
    /// An existing `save` is resumed if it holds the same world, and refused otherwise. It is never
    /// replaced. If `name` is a save, edits are written back to it, unless `save` names a new copy.
    pub fn open(
        name: Option<&Path>,
        save: Option<&Path>,
        options: &WorldOptions,
        pool: &Pool,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, Error> {
        if let Some(save) = save.filter(|save| !recipe::is_save(save)) {
            return Err(Error::Usage(format!(
                "{}: a save's name ends in .farfield",
                save.display()
            )));
        }
        let from = name.filter(|name| recipe::is_save(name));
        // Refuse a new save whose name an unfinished import is about to take.
        let awaited = save.filter(|save| Draft::path_for(save).exists());
        from.into_iter().chain(awaited).try_for_each(recipe::check_exists)?;
        let mut opening = Opening { options, pool, progress };
        match (from, save.or(from)) {
            (_, Some(save)) if save.exists() => opening.resume(name, save),
            (Some(from), Some(save)) => opening.copy(from, save),
            _ => opening.start(name.unwrap_or("terrain".as_ref()), save),
        }
    }
}

struct Opening<'a> {
    options: &'a WorldOptions,
    pool: &'a Pool,
    progress: &'a mut dyn FnMut(u64, u64),
}

impl Opening<'_> {
    fn restore(&mut self, save: &Path, saved: &Saved) -> Result<Restored, Error> {
        let unknown_params = self.options.params.apply();
        let mut restored = restore::restore(
            save,
            saved,
            false,
            self.options.downsample,
            self.pool,
            self.progress,
        )?;
        restored.warnings.extend(unknown_params);
        Ok(restored)
    }

    fn start(&mut self, name: &Path, save: Option<&Path>) -> Result<Playable, Error> {
        let arrangement = Arrangement::open(name, self.options, self.pool, self.progress)?;
        let (tiling, World { source, warnings, placement }) =
            (arrangement.tiling, arrangement.finish());
        let world = Edited::new(source, self.options.solid)?;
        let reading = placement.as_ref().map_or(Reading::Fresh, Reading::Recorded);
        let create = |save| -> Result<_, Error> {
            Ok(SaveFile::create(
                save,
                &recipe::describe(save, name, self.options, reading, tiling)?,
            )?)
        };
        Ok(Playable { save: save.map(create).transpose()?, world, player: None, warnings })
    }

    fn resume(&mut self, name: Option<&Path>, save: &Path) -> Result<Playable, Error> {
        let (file, saved) = SaveFile::open(save)?;
        let is_same = match name {
            Some(name) if recipe::is_save(name) => {
                name.canonicalize().ok() == save.canonicalize().ok()
            }
            Some(name) => {
                let reading = landscape::reading(saved.recipe.origin.untiled(), None);
                let asked =
                    recipe::describe(save, name, self.options, reading, Tiling::of(self.options)?)?;
                recipe::is_same_world([&asked, &saved.recipe])
            }
            None => true,
        };
        if !is_same {
            return Err(Error::Usage(format!(
                "{0} exists and holds another world. Give a new file to --save, or go on with \
                 `farfield play {0}`",
                save.display()
            )));
        }
        let Restored { world, mut warnings, .. } = self.restore(save, &saved)?;
        if name.is_none_or(recipe::is_save) {
            warnings.extend(recipe::idle_options(save, self.options, &[]));
        }
        Ok(Playable { save: Some(file.holding(&world)), world, player: saved.player, warnings })
    }

    fn copy(&mut self, from: &Path, save: &Path) -> Result<Playable, Error> {
        let mut saved = Saved::read(from)?;
        // A world that is tiled already keeps its tiling, on which its edits lie.
        let was_tiled = saved.recipe.origin.is_tiled();
        let asked = Tiling::of(self.options)?.filter(|_| !was_tiled);
        saved.recipe.origin = recipe::tiled(saved.recipe.origin, asked);
        let Restored { world, mut warnings, tiling } = self.restore(from, &saved)?;
        // A recipe always tiles a bounded world before cropping it, so it cannot tile a cropped
        // one.
        if self.options.tile && world.bounds().is_some() {
            return Err(Error::Usage(format!(
                "{0} is a region of a larger world, which a copy cannot repeat. Make a save that \
                 can with `farfield import {0} --tile`",
                from.display()
            )));
        }
        saved.recipe.origin = recipe::tiled(saved.recipe.origin.untiled().clone(), tiling);
        let applied = if was_tiled { &["tile"][..] } else { &["tile", "seamless"] };
        warnings.extend(recipe::idle_options(from, self.options, applied));
        let mut file = SaveFile::create_like(save, &saved, self.progress)?;
        file.save(&world, saved.player)?;
        Ok(Playable { save: Some(file), world, player: saved.player, warnings })
    }
}
