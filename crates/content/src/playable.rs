//! Opening a world to edit, with the save that keeps the edits.

use std::path::Path;

use farfield_jobs::Pool;
use farfield_world::{Draft, Edited, Origin, SaveFile, SavedPlayer};

use crate::{Error, World, WorldOptions, recipe};

/// A world that can be edited.
#[non_exhaustive]
pub struct Playable {
    /// Its blocks.
    pub world: Edited,
    /// Where edits go, held against other writers.
    pub save: Option<SaveFile>,
    /// Where the save left the player.
    pub player: Option<SavedPlayer>,
    /// What was left out or guessed.
    pub warnings: Vec<String>,
}

impl Playable {
    /// Opens `name`, or else the world of `save`, or else `terrain`.
    ///
    /// A `save` that exists is resumed if it holds the same world, and refused if not: it is never
    /// replaced. A `name` that is a save is written back to, unless `save` names a new copy.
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
        // A new save must not take the name that an import is about to give.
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
    fn start(&mut self, name: &Path, save: Option<&Path>) -> Result<Playable, Error> {
        let World { source, warnings } = World::open(name, self.options, self.pool, self.progress)?;
        let world = Edited::new(source, self.options.solid)?;
        let create = |save| -> Result<_, Error> {
            Ok(SaveFile::create(save, &recipe::describe(save, name, self.options)?)?)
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
                recipe::is_same_world([&recipe::describe(save, name, self.options)?, &saved.recipe])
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
        let (world, mut warnings) = recipe::restore(
            save,
            &saved,
            false,
            self.options.downsample,
            self.pool,
            self.progress,
        )?;
        if name.is_none_or(recipe::is_save) {
            warnings.extend(recipe::idle_options(save, self.options));
        }
        Ok(Playable { save: Some(file.holding(&world)), world, player: saved.player, warnings })
    }

    fn copy(&mut self, from: &Path, save: &Path) -> Result<Playable, Error> {
        let mut saved = farfield_world::Saved::read(from)?;
        let origin = &mut saved.recipe.origin;
        if self.options.tile {
            *origin = Origin::Tiled { of: origin.untiled().clone().into() };
        }
        let (world, mut warnings) = recipe::restore(
            from,
            &saved,
            false,
            self.options.downsample,
            self.pool,
            self.progress,
        )?;
        warnings.extend(recipe::idle_options(
            from,
            &WorldOptions { tile: false, ..self.options.clone() },
        ));
        let mut file = SaveFile::create_like(save, &saved, self.progress)?;
        file.save(&world, saved.player)?;
        Ok(Playable { save: Some(file), world, player: saved.player, warnings })
    }
}
