//! The flags of declared options, and the groups of them that commands share.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use farfield_engine::{DeviceOptions, Error, Gpu, Pool, WorkerOptions, World, WorldOptions};
use farfield_options::{OptionHelp, OptionSet};

use crate::terminal::{progress_bar, warn};

/// The help of every `WORLD`.
pub(crate) const WORLD_HELP: &str = "terrain, flat, caves, sphere, random or checker; a .vox scene; \
    a Minecraft .mca file, world folder or zip; a .png heightmap; an .hgt or GeoTIFF elevation \
    model, or a folder of them; or a .farfield save";

const RARE_HEADING: &str = "Rarely needed";

/// Moves a command's rare options to the end of its help.
pub(crate) fn with_rare_last(command: Command) -> Command {
    let rare = command.get_arguments().filter(|arg| arg.get_help_heading() == Some(RARE_HEADING));
    let rare = Vec::from_iter(rare.map(|arg| arg.get_id().clone()));
    rare.into_iter().fold(command, |command, id| command.mut_arg(id, |arg| arg))
}

/// A flag for each option of `T` that has all of `TAGS`.
pub(crate) struct Flags<T, const TAGS: u8 = 0> {
    options: T,
    /// The names and values of those that were given.
    pub(crate) typed: Vec<(&'static str, String)>,
}

impl<T, const TAGS: u8> Deref for Flags<T, TAGS> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.options
    }
}

fn flag<T: OptionSet + Default>(option: &'static OptionHelp) -> Arg {
    let OptionHelp { name, value, help, .. } = *option;
    let arg = Arg::new(format!("--{name}")).long(name).help(help);
    let arg =
        if option.is(farfield_options::tags::RARE) { arg.help_heading(RARE_HEADING) } else { arg };
    if value.is_empty() {
        return arg.action(ArgAction::Set).num_args(0).default_missing_value("true");
    }
    let default = (option.default)().filter(|_| !help.contains("(default"));
    arg.help(default.map_or(help.into(), |default| format!("{help} (default: {default})")))
        .value_name(value)
        .aliases(name.contains("colour").then(|| name.replace("colour", "color")))
        .action(if value.ends_with('…') { ArgAction::Append } else { ArgAction::Set })
        // A leading minus starts a number, never a name.
        .allow_hyphen_values(!option.is(farfield_options::tags::TEXT))
        .value_parser(move |text: &str| T::default().set(name, text).map(|()| text.to_owned()))
}

impl<T: OptionSet + Default, const TAGS: u8> Args for Flags<T, TAGS> {
    fn augment_args(command: Command) -> Command {
        command.args(T::default().help().iter().filter(|option| option.is(TAGS)).map(flag::<T>))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<T: OptionSet + Default, const TAGS: u8> FromArgMatches for Flags<T, TAGS> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self { options: T::default(), typed: Vec::new() };
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for OptionHelp { name, .. } in self.options.help().iter().filter(|option| option.is(TAGS)) {
            let Some(values) = matches.get_many::<String>(&format!("--{name}")) else { continue };
            let text = Vec::from_iter(values.cloned()).join(",");
            let invalid = |why| clap::Error::raw(ErrorKind::InvalidValue, why);
            self.options.set(name, &text).map_err(invalid)?;
            self.typed.push((name, text));
        }
        Ok(())
    }
}

/// What every command that opens a world on a device takes.
#[derive(Args)]
pub(crate) struct Shared {
    #[command(flatten, next_help_heading = "World")]
    pub(crate) world: Flags<WorldOptions>,
    #[command(flatten, next_help_heading = "Machine")]
    pub(crate) workers: Flags<WorkerOptions>,
    #[command(flatten)]
    pub(crate) device: Flags<DeviceOptions>,
}

impl Shared {
    pub(crate) fn open_world(&self, name: &Path) -> Result<(World, Pool), Error> {
        let (pool, bar) = (self.workers.pool()?, progress_bar("reading"));
        let world = World::open(name, &self.world, &pool, &mut |done, all| bar.show(done, all))?;
        drop(bar);
        world.warnings.iter().for_each(warn);
        Ok((world, pool))
    }

    pub(crate) fn open_gpu(&self) -> Result<Arc<Gpu>, Error> {
        Ok(Gpu::new(&(&*self.device).into())?)
    }
}
