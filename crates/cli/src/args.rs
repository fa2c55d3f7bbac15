//! Turns declared options into clap flags, and groups the flags that commands share.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use farfield_engine::{
    DeviceOptions, Gpu, Pool, ShaderOptions, ViewOptions, ViewportOptions, WorkerOptions, World,
    WorldOptions,
};
use farfield_options::{OptionHelp, OptionSet, Params};

use crate::Error;
use crate::terminal::{progress_bar, warn};

/// The help text of every command's `WORLD` argument.
pub(crate) const WORLD_HELP: &str = "terrain, city, islands, sponge, flat, caves, sphere, random or checker; a .vox scene; \
    a Minecraft .mca file, world folder or zip; a .png heightmap; an .hgt or GeoTIFF elevation \
    model, or a folder of them; a glTF, OBJ, PLY or STL mesh; LAS, LAZ, PLY or text points; a .npy \
    or .npz array; or a .farfield save";

const RARE_HEADING: &str = "Rarely needed";

/// Moves a command's rare options to the end of its help.
pub(crate) fn with_rare_last(command: Command) -> Command {
    let rare = command.get_arguments().filter(|arg| arg.get_help_heading() == Some(RARE_HEADING));
    let rare = Vec::from_iter(rare.map(|arg| arg.get_id().clone()));
    rare.into_iter().fold(command, |command, id| command.mut_arg(id, |arg| arg))
}

/// A flag for each option of `T` that has all of `TAGS`.
pub(crate) struct Flags<T, const TAGS: u16 = 0> {
    options: T,
    /// The name and value of each option that was typed on the command line.
    pub(crate) typed: Vec<(&'static str, String)>,
}

impl<T, const TAGS: u16> Deref for Flags<T, TAGS> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.options
    }
}

/// What joins the values of a flag that may be repeated, from the form of its value.
fn separator(form: &str) -> Option<&'static str> {
    if form == Params::FORM { Some("\n") } else { form.ends_with('…').then_some(",") }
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
        .action(if separator(value).is_some() { ArgAction::Append } else { ArgAction::Set })
        // A leading minus starts a number, never a name.
        .allow_hyphen_values(!option.is(farfield_options::tags::TEXT))
        .value_parser(move |text: &str| T::default().set(name, text).map(|()| text.to_owned()))
}

impl<T: OptionSet + Default, const TAGS: u16> Args for Flags<T, TAGS> {
    fn augment_args(command: Command) -> Command {
        command.args(T::default().help().iter().filter(|option| option.is(TAGS)).map(flag::<T>))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<T: OptionSet + Default, const TAGS: u16> FromArgMatches for Flags<T, TAGS> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self { options: T::default(), typed: Vec::new() };
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for OptionHelp { name, value, .. } in
            self.options.help().iter().filter(|option| option.is(TAGS))
        {
            let Some(values) = matches.get_many::<String>(&format!("--{name}")) else { continue };
            let text = Vec::from_iter(values.cloned()).join(separator(value).unwrap_or_default());
            let invalid = |why| clap::Error::raw(ErrorKind::InvalidValue, why);
            self.options.set(name, &text).map_err(invalid)?;
            self.typed.push((name, text));
        }
        Ok(())
    }
}

/// The flags of every command that opens a world on a GPU.
#[derive(Args)]
pub(crate) struct Shared {
    #[command(flatten, next_help_heading = "World")]
    pub(crate) world: Flags<WorldOptions>,
    #[command(flatten, next_help_heading = "Machine")]
    pub(crate) workers: Flags<WorkerOptions>,
    #[command(flatten)]
    pub(crate) device: Flags<DeviceOptions>,
    #[command(flatten)]
    pub(crate) shaders: Flags<ShaderOptions>,
}

impl Shared {
    pub(crate) fn open_world(&self, name: &Path) -> Result<(World, Pool), Error> {
        let (pool, bar) = (self.workers.pool()?, progress_bar("reading"));
        let world = World::open(name, &self.world, &pool, &mut |done, all| bar.show(done, all))?;
        drop(bar);
        world.warnings.iter().for_each(warn);
        Ok((world, pool))
    }

    pub(crate) fn with_view(&self, view: &ViewOptions) -> ViewportOptions {
        let mut options = ViewportOptions::default();
        (options.world, options.view) = (self.world.clone(), view.clone());
        (options.device, options.workers) = (self.device.clone(), self.workers.clone());
        options.shaders = self.shaders.clone();
        options
    }

    pub(crate) fn open_gpu(&self) -> Result<Arc<Gpu>, Error> {
        let gpu = Gpu::new(&(&*self.device).into())?;
        self.shaders.load(&gpu)?;
        Ok(gpu)
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use clap::error::ErrorKind;

    use crate::Cli;

    /// Arguments are parsed in order, so a wrong one fails before the final `--help` is reached.
    /// That spares each line the command's required arguments.
    fn is_accepted(args: &str) -> bool {
        let parsed = Cli::try_parse_from(format!("farfield {args} --help").split_whitespace());
        parsed.is_err_and(|error| error.kind() == ErrorKind::DisplayHelp)
    }

    #[test]
    fn every_released_flag_and_named_value_is_accepted() {
        for wrong in ["render --no-such-flag", "render --view no-such-view", "no-such-command"] {
            assert!(!is_accepted(wrong), "{wrong}");
        }
        let list = include_str!("../tests/fixtures/fdd6234/flags.txt");
        let lines = Vec::from_iter(list.lines().filter(|line| !line.starts_with('#')));
        assert!(lines.len() > 50);
        for (commands, flag) in lines.iter().map(|line| line.split_once(": ").unwrap()) {
            for command in commands.split(' ') {
                assert!(is_accepted(&format!("{command} {flag}")), "{command} {flag}");
            }
        }
    }
}
