//! Converting a world into a save that holds it, at every level.
//!
//! Scenes and Minecraft worlds are read in parts, and downsampled within the save. So are the blocks
//! of another save. Generators and heightmaps already answer at any level, and are copied.

use std::path::PathBuf;

use farfield_import::{ImportError, landscape_files, open_in_parts};
use farfield_jobs::Pool;
use farfield_profile::zone;
use farfield_storage::{BlockBox, Downsample};
use farfield_world::{Draft, Figures, Origin, SaveFault, Saved};

use crate::guard::{Guard, Kind};
use crate::{Error, World, WorldOptions, recipe, stamp};

/// A conversion of a world into a save, which then opens at any size and without the original.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// A built-in name, a file or a folder. It is only read.
    pub world: PathBuf,
    /// The save to make, which appears whole or not at all.
    pub output: PathBuf,
    /// How to read the world.
    pub options: WorldOptions,
    /// Whether to replace an output that exists, or an unfinished import that cannot be resumed.
    pub overwrite: bool,
}

/// What an import is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImportStage {
    /// Reading the world's files.
    Reading,
    /// Making coarse levels from what was read.
    Coarsening,
    /// Storing the nodes of a world that has coarse levels of its own.
    Storing,
}

/// What an import made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportReport {
    /// A box outside which all is air.
    pub bounds: BlockBox,
    /// The nodes of full detail.
    pub chunks: u64,
    /// The nodes of all levels.
    pub nodes: u64,
    /// How many of those an interrupted run had made.
    pub resumed_nodes: u64,
    /// The size of the save.
    pub bytes: u64,
    /// What was left out or guessed, in this run or before it.
    pub warnings: Vec<String>,
}

/// A wider landscape has more nodes than an import takes, and counting them would take minutes.
const MAX_LANDSCAPE_COLUMNS: i64 = 1 << 32;

type Progress<'a> = &'a mut dyn FnMut(ImportStage, u64, u64);

impl Import {
    /// An import with the default options, which replaces nothing.
    pub fn new(world: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        let (world, output) = (world.into(), output.into());
        Self { world, output, options: WorldOptions::default(), overwrite: false }
    }

    /// The file that holds the work until it is whole.
    pub fn partial(&self) -> PathBuf {
        Draft::path_for(&self.output)
    }

    /// Runs it, or goes on from where an earlier run stopped. `progress` is given the stage, and the
    /// work done and the total.
    pub fn run(&self, pool: &Pool, progress: Progress) -> Result<ImportReport, Error> {
        let _zone = zone!("import world");
        let generator = crate::generators::version(&self.world);
        self.check()?;
        let is_read = generator.is_none() && !recipe::is_save(&self.world);
        let streamed = if is_read { self.stream(pool, progress)? } else { None };
        let (figures, mut warnings) = match streamed {
            Some(done) => done,
            None => self.copy(generator, pool, progress)?,
        };
        let Figures { bounds, chunks, nodes, resumed_nodes, bytes, .. } = figures;
        let bounds = self.options.region.map_or(bounds, |region| bounds.intersection(region));
        let is_empty = chunks == 0 || bounds.is_empty();
        if is_empty {
            warnings.push(format!("{} is empty", self.output.display()));
        }
        let bounds = if is_empty { BlockBox::default() } else { bounds };
        Ok(ImportReport { bounds, chunks, nodes, resumed_nodes, bytes, warnings })
    }

    /// Finds what can be refused before anything is read.
    fn check(&self) -> Result<(), Error> {
        if !recipe::is_save(&self.output) {
            let name = self.output.display();
            return Err(Error::Usage(format!("{name}: a save's name ends in .farfield")));
        }
        recipe::check_exists(&self.world)?;
        if self.output.exists() && !self.output.is_file() {
            let name = self.output.display();
            return Err(Error::Usage(format!("{name} is not a file: write to another")));
        }
        let mut guard = Guard::default();
        guard
            .world(&self.world)
            .inputs(&self.options.colour_map)
            .output(&self.output, Kind::SAVE)?;
        guard.output(&self.partial(), Kind::SAVE)?;
        if self.output.exists() && !self.overwrite {
            return Err(SaveFault::Exists.at(&self.output).into());
        }
        Ok(())
    }

    /// Opens the draft of a world with this stamp, and has `fill` work on it.
    fn draft(
        &self,
        world: &str,
        fill: impl FnOnce(&mut Draft) -> Result<(), Error>,
    ) -> Result<Draft, Error> {
        let options = stamp::of_options(&self.options);
        let mut draft = Draft::open(&self.output, world, &options, self.overwrite)?;
        draft.set_rule(self.options.downsample);
        match fill(&mut draft) {
            Ok(()) => Ok(draft),
            Err(error) => {
                draft.abandon();
                Err(error)
            }
        }
    }

    /// Imports a world that can be read in parts, if this is one.
    fn stream(
        &self,
        pool: &Pool,
        progress: Progress,
    ) -> Result<Option<(Figures, Vec<String>)>, Error> {
        let (options, progress) = (self.options.for_import(), std::cell::RefCell::new(progress));
        let show = |stage, done, total| progress.borrow_mut()(stage, done, total);
        let reading = &mut |done, total| show(ImportStage::Reading, done, total);
        let Some(mut parts) = open_in_parts(&self.world, &options, pool, reading)? else {
            return Ok(None);
        };
        let world = stamp::of_files(&parts.files()?);
        let draft = self.draft(&world, |draft| {
            draft.bookmark()?.map(|bookmark| parts.resume(bookmark)).transpose()?;
            while let Some(chunks) = parts.read()? {
                draft.add(chunks, || parts.bookmark(), pool)?;
            }
            if stamp::of_files(&parts.files()?) != world {
                return Err(ImportError::Changed(self.world.clone()).into());
            }
            let coarsening = &mut |done, total| show(ImportStage::Coarsening, done, total);
            Ok(draft.downsample(parts.materials(), parts.bookmark(), pool, coarsening)?)
        })?;
        // Whole chunks were read. They are cropped on opening, as the original's would be.
        let recipe = recipe::recipe_of(Origin::Stored, &self.options);
        Ok(Some((draft.finish(parts.materials(), &recipe, None)?, parts.warnings())))
    }

    fn copy(
        &self,
        generator: Option<u32>,
        pool: &Pool,
        progress: Progress,
    ) -> Result<(Figures, Vec<String>), Error> {
        let heights = landscape_files(&self.world, &self.options.for_import());
        let world = match (generator, &heights) {
            (Some(version), _) => format!("{} {version}", self.world.display()),
            (_, Some(files)) => {
                stamp::of_files(&[files, self.options.colour_map.as_slice()].concat())
            }
            _ => stamp::of_files(std::slice::from_ref(&self.world)),
        };
        let is_save = recipe::is_save(&self.world);
        let saved = is_save.then(|| Saved::read(&self.world)).transpose()?;
        let (was_solid, player) = saved.map_or((false, None), |it| (it.recipe.solid, it.player));
        let reading = &mut |done, total| progress(ImportStage::Reading, done, total);
        // One copy is stored, and the save repeats it. A save's own levels are not read.
        let downsample = if is_save { Downsample::default() } else { self.options.downsample };
        let once = WorldOptions { tile: false, downsample, ..self.options.clone() };
        let World { source, warnings } = World::open(&self.world, &once, pool, reading)?;
        let name = self.world.display();
        let Some(bounds) = source.bounds() else {
            return Err(Error::Usage(format!(
                "{name} is endless: choose a part with --region, such as --region 0,-64,0,256,512,256"
            )));
        };
        let size = bounds.max.0 - bounds.min.0;
        if heights.is_some() && size.x * size.z > MAX_LANDSCAPE_COLUMNS {
            return Err(Error::Usage(format!(
                "{name} is too wide to store as blocks, and needs no import: it opens directly in \
                 little memory. To store a part, give --region"
            )));
        }
        let draft = self.draft(&world, |draft| {
            let storing = &mut |done, total| progress(ImportStage::Storing, done, total);
            if !is_save {
                return Ok(draft.copy(&source, pool, storing)?);
            }
            draft.copy_blocks(&source, pool, storing)?;
            let coarsening = &mut |done, total| progress(ImportStage::Coarsening, done, total);
            Ok(draft.downsample(source.materials(), (), pool, coarsening)?)
        })?;
        let whole = WorldOptions {
            solid: self.options.solid || was_solid,
            region: None,
            ..self.options.clone()
        };
        let recipe = recipe::recipe_of(Origin::Stored, &whole);
        Ok((draft.finish(source.materials(), &recipe, player)?, warnings))
    }
}
