//! The options that several commands share.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use farfield_engine::text::{self, Named};
use farfield_engine::{
    Dimension, Error, Gpu, GpuOptions, MesherChoice, OptionHelp, Pool, Technique, Techniques,
    ViewOptions, World, WorldOptions,
};
use farfield_storage::BlockBox;

use crate::terminal::{progress_bar, warn};

/// The help of every `WORLD`.
pub(crate) const WORLD_HELP: &str = "terrain, flat, caves, sphere, random or checker; a .vox scene; \
    a Minecraft .mca file, world folder or region folder; a .png heightmap; or a .farfield save";

fn one_of<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::ALL.iter().map(|(name, _)| name)).try_map(|name| T::parse(&name))
}

#[derive(Args)]
#[command(next_help_heading = "World")]
pub(crate) struct WorldArgs {
    /// The seed of `terrain` and `random`
    #[arg(long, value_name = "N", default_value_t = 0, allow_hyphen_values = true, value_parser = text::seed)]
    seed: u64,
    /// Make every block but air an opaque cube
    #[arg(long)]
    solid: bool,
    /// Keep this box, upper bounds exclusive, with air outside
    #[arg(long, value_name = "X0,Y0,Z0,X1,Y1,Z1", allow_hyphen_values = true, value_parser = text::region)]
    region: Option<BlockBox>,
    /// Minecraft: overworld, nether or end
    #[arg(long, default_value_t)]
    dimension: Dimension,
    /// Minecraft: leave out chunks that were not fully generated
    #[arg(long)]
    finished_only: bool,
    /// Minecraft: go on past chunks that cannot be read, and list them
    #[arg(long)]
    skip_damaged: bool,
    /// Heightmaps: blocks of height for each unit of value
    #[arg(long, value_name = "BLOCKS", default_value_t = 1.0, allow_hyphen_values = true, value_parser = text::scale)]
    height_scale: f64,
    /// Heightmaps: blocks for each pixel, interpolated
    #[arg(long, value_name = "BLOCKS", default_value_t = 1.0, allow_hyphen_values = true, value_parser = text::scale)]
    cell_size: f64,
}

impl WorldArgs {
    pub(crate) fn options(&self) -> WorldOptions {
        let mut options = WorldOptions::default();
        (options.seed, options.solid, options.region) = (self.seed, self.solid, self.region);
        (options.dimension, options.finished_only) = (self.dimension, self.finished_only);
        options.skip_damaged = self.skip_damaged;
        (options.height_scale, options.cell_size) = (self.height_scale, self.cell_size);
        options
    }

    pub(crate) fn open(&self, name: &Path, pool: &Pool) -> Result<World, Error> {
        let (options, bar) = (self.options(), progress_bar("reading"));
        let world = World::open(name, &options, pool, &mut |done, total| bar.show(done, total))?;
        drop(bar);
        world.warnings.iter().for_each(warn);
        Ok(world)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Techniques")]
pub(crate) struct TechniqueArgs {
    /// What turns chunks into quads [default: greedy]
    #[arg(long, value_parser = one_of::<MesherChoice>())]
    pub(crate) mesher: Option<MesherChoice>,
    /// Worker threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = text::threads)]
    threads: Option<NonZeroUsize>,
    /// Switch techniques off
    #[arg(long, value_name = "A,B,…", value_delimiter = ',', value_parser = one_of::<Technique>())]
    off: Vec<Technique>,
}

impl TechniqueArgs {
    pub(crate) fn pool(&self) -> Result<Pool, Error> {
        Pool::new(self.threads.unwrap_or_else(Pool::default_threads)).map_err(Error::Threads)
    }

    pub(crate) fn off(&self) -> Techniques {
        self.off.iter().copied().collect()
    }
}

/// Every one of the engine's view options but those in [`TechniqueArgs`].
pub(crate) struct ViewArgs(ViewOptions);

impl ViewArgs {
    fn table() -> impl Iterator<Item = &'static OptionHelp> {
        ViewOptions::HELP.iter().filter(|option| !["mesher", "off"].contains(&option.name))
    }

    /// The options that were typed.
    pub(crate) fn options(&self, techniques: &TechniqueArgs) -> Result<ViewOptions, Error> {
        let mut options = self.0.clone();
        options.mesher = techniques.mesher;
        options.off = (!techniques.off.is_empty()).then(|| techniques.off());
        options.check().map(|()| options)
    }
}

impl Args for ViewArgs {
    fn augment_args(command: Command) -> Command {
        let arg = |option: &'static OptionHelp| {
            let check = |text: &str| {
                ViewOptions::default().set(option.name, text).map(|()| text.to_owned())
            };
            let arg =
                Arg::new(option.name).long(option.name).value_name(option.value).help(option.help);
            // A leading minus starts a number, never a file's name.
            arg.allow_hyphen_values(!option.value.starts_with("FILE")).value_parser(check)
        };
        let command = command.next_help_heading("View").args(Self::table().map(arg));
        command.mut_arg("fog-colour", |arg| arg.alias("fog-color"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for ViewArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut args = Self(ViewOptions::default());
        args.update_from_arg_matches(matches).map(|()| args)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let typed = Self::table()
            .filter_map(|option| Some((option.name, matches.get_one::<String>(option.name)?)));
        typed
            .into_iter()
            .try_for_each(|(name, text)| self.0.set(name, text))
            .map_err(|why| clap::Error::raw(ErrorKind::InvalidValue, why))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub(crate) struct DeviceArgs {
    /// An index from `farfield info`, or part of a name [default: a discrete GPU if there is one]
    #[arg(long, value_name = "NAME_OR_INDEX")]
    gpu: Option<String>,
    /// Run Vulkan's validation, with its synchronization checks; any message fails the run
    #[arg(long)]
    validate: bool,
}

impl DeviceArgs {
    pub(crate) fn options(&self) -> GpuOptions {
        let mut options = GpuOptions::default();
        (options.device, options.validate) = (self.gpu.clone(), self.validate);
        options
    }

    pub(crate) fn open(&self) -> Result<Arc<Gpu>, Error> {
        Ok(Gpu::new(&self.options())?)
    }
}
