//! Imports a world into a save that stores its nodes at every level.
//!
//! Scenes, Minecraft worlds and other saves are read in parts, and downsampled inside the new save.
//! Generators, heightmaps and meshes can already make nodes at any level, so their nodes are copied.

use std::path::PathBuf;

use farfield_files::{Guard, Kind};
use farfield_import::{ImportError, landscape_files, open_in_parts, scene_files, side_files};
use farfield_jobs::Pool;
use farfield_profile::zone;
use farfield_storage::{BlockBox, Downsample};
use farfield_world::{Draft, ImportTotals, SaveFault, Saved};

use crate::arrangement::{Arrangement, Tiling};
use crate::{Error, World, WorldOptions, recipe, stamp};

/// A conversion of a world into a save, which then opens at any size and without the original.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// A built-in name, a file or a folder. It is only read.
    pub world: PathBuf,
    /// The save to write. It is created atomically.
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
    /// Downsampling level 0 into the coarse levels.
    Coarsening,
    /// Storing the nodes of a world that has coarse levels of its own.
    Storing,
}

/// The totals of a finished import.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportReport {
    /// A box outside which all is air.
    pub bounds: BlockBox,
    /// The number of nodes at level 0.
    pub chunks: u64,
    /// The number of nodes at all levels.
    pub nodes: u64,
    /// How many of the nodes an earlier, interrupted run had stored.
    pub resumed_nodes: u64,
    /// The size of the save.
    pub bytes: u64,
    /// What was left out or guessed, in this run or an interrupted one.
    pub warnings: Vec<String>,
}

/// A landscape with more columns than this is refused at once. It has too many nodes to import, and
/// counting them would take minutes.
const MAX_LANDSCAPE_COLUMNS: i64 = 1 << 32;

type Progress<'a> = &'a mut dyn FnMut(ImportStage, u64, u64);

impl Import {
    /// An import with the default options, which replaces nothing.
    pub fn new(world: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        let (world, output) = (world.into(), output.into());
        Self { world, output, options: WorldOptions::default(), overwrite: false }
    }

    /// The file that holds the unfinished import.
    pub fn partial(&self) -> PathBuf {
        Draft::path_for(&self.output)
    }

    /// Runs the import, or resumes an interrupted one. `progress` receives the stage, the work done
    /// and the total.
    pub fn run(&self, pool: &Pool, progress: Progress) -> Result<ImportReport, Error> {
        let _zone = zone!("import world");
        let generator = crate::generators::version(&self.world);
        self.check()?;
        let unknown_params = self.options.params.apply();
        let is_read = generator.is_none() && !recipe::is_save(&self.world);
        let streamed = if is_read { self.stream(pool, progress)? } else { None };
        let (totals, mut warnings) = match streamed {
            Some(done) => done,
            None => self.copy(generator, pool, progress)?,
        };
        warnings.retain(|warning| !unknown_params.contains(warning));
        warnings.extend(unknown_params);
        let ImportTotals { bounds, chunks, nodes, resumed_nodes, bytes, .. } = totals;
        // Tiling and cropping are applied when the save is opened, so open it to learn its bounds.
        let opened = World::open(&self.output, &WorldOptions::default(), pool, &mut |_, _| {})?;
        let bounds = opened.source.bounds().unwrap_or(bounds);
        let is_empty = chunks == 0 || bounds.is_empty();
        if is_empty {
            warnings.push(format!("{} is empty", self.output.display()));
        }
        let bounds = if is_empty { BlockBox::default() } else { bounds };
        Ok(ImportReport { bounds, chunks, nodes, resumed_nodes, bytes, warnings })
    }

    /// Checks the paths and options before anything is read.
    fn check(&self) -> Result<(), Error> {
        if !recipe::is_save(&self.output) {
            let name = self.output.display();
            return Err(Error::Usage(format!("{name}: a save's name ends in .farfield")));
        }
        recipe::check_exists(&self.world)?;
        Tiling::of(&self.options)?;
        if self.output.exists() && !self.output.is_file() {
            let name = self.output.display();
            return Err(Error::Usage(format!("{name} is not a file: write to another")));
        }
        let mut guard = Guard::default();
        guard.world(World::files(&self.world, &self.options)).output(&self.output, Kind::SAVE)?;
        guard.output(&self.partial(), Kind::SAVE)?;
        if self.output.exists() && !self.overwrite {
            return Err(SaveFault::Exists.at(&self.output).into());
        }
        Ok(())
    }

    /// Opens the draft save, and calls `fill` to write to it. `world` is the source's stamp.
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

    /// Imports the world part by part. Returns `None` if its format cannot be read that way.
    fn stream(
        &self,
        pool: &Pool,
        progress: Progress,
    ) -> Result<Option<(ImportTotals, Vec<String>)>, Error> {
        let progress = std::cell::RefCell::new(progress);
        let show = |stage, done, total| progress.borrow_mut()(stage, done, total);
        let reading = &mut |done, total| show(ImportStage::Reading, done, total);
        let Some(mut parts) = open_in_parts(&self.world, &self.options, pool, reading)? else {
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
            } else if self.options.tile && draft.is_empty() {
                return Err(Error::EmptyWorld);
            }
            let coarsening = &mut |done, total| show(ImportStage::Coarsening, done, total);
            Ok(draft.downsample(parts.materials(), parts.bookmark(), pool, coarsening)?)
        })?;
        // Whole chunks were stored. `--region` crops them when the save is opened.
        let tiling = Tiling::of(&self.options)?;
        let recipe = recipe::of_stored(self.options.solid, tiling, self.options.region);
        Ok(Some((draft.finish(parts.materials(), &recipe, None)?, parts.warnings())))
    }

    fn copy(
        &self,
        generator: Option<u32>,
        pool: &Pool,
        progress: Progress,
    ) -> Result<(ImportTotals, Vec<String>), Error> {
        let heights = landscape_files(&self.world, &self.options);
        let world = match (generator, &heights) {
            (Some(version), _) => format!("{} {version}", self.world.display()),
            // Nodes that were made of heights by other rules must not be resumed.
            (_, heights) => {
                let mut files = heights.clone().unwrap_or_else(|| vec![self.world.clone()]);
                files.extend(heights.iter().flatten().flat_map(|file| side_files(file)));
                files.extend(self.options.colour_map.clone());
                let is_read = !recipe::is_save(&self.world);
                files.extend(
                    is_read.then(|| scene_files(&self.world)).into_iter().flatten().flatten(),
                );
                format!("{} {}", stamp::of_files(&files), crate::landscape::VERSION)
            }
        };
        let is_save = recipe::is_save(&self.world);
        let saved = is_save.then(|| Saved::read(&self.world)).transpose()?;
        let (was_solid, player) = saved.map_or((false, None), |it| (it.recipe.solid, it.player));
        let reading = &mut |done, total| progress(ImportStage::Reading, done, total);
        // The source save's coarse levels are not read, so `--downsample` applies only to the new
        // save.
        let downsample = if is_save { Downsample::default() } else { self.options.downsample };
        let mut options = self.options.clone();
        options.downsample = downsample;
        let Arrangement { unit: World { source, warnings, .. }, tiling, window } =
            Arrangement::open(&self.world, &options, pool, reading)?;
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
        let recipe = recipe::of_stored(self.options.solid || was_solid, tiling, window);
        Ok((draft.finish(source.materials(), &recipe, player)?, warnings))
    }
}
