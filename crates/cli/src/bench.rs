//! `farfield bench`

use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches, value_parser};
use farfield_engine::{Error, text};
use farfield_lab::{Existing, Experiment, Job, Options, Outcome, Scenario};
use serde_json::json;

use crate::args::{DeviceArgs, TechniqueArgs, ViewArgs, WORLD_HELP, WorldArgs};
use crate::terminal::{Report, progress_bar, say, warn};

#[derive(Args)]
pub(crate) struct Bench {
    /// Built-in scenarios, TOML files, or the results.json of an experiment to repeat
    #[arg(value_name = "SCENARIO", default_value = "orbit")]
    scenarios: Vec<PathBuf>,
    /// The folder for the results. An interrupted experiment in it is resumed
    #[arg(short, long, value_name = "DIR", required_unless_present_any = ["list", "one_run"])]
    output: Option<PathBuf>,
    /// List the built-in scenarios
    #[arg(long)]
    list: bool,
    /// Run each value of an option, such as distance=1024,16384 or off=none,ao+fog; several multiply
    #[arg(long, value_name = "OPTION=A,B,…")]
    sweep: Vec<String>,
    /// Runs of each case; a confidence interval needs at least 2 [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1000))]
    runs: Option<u32>,
    /// Replace the results that are in the folder
    #[arg(long)]
    overwrite: bool,
    /// Be the process of one run
    #[arg(long, hide = true)]
    one_run: bool,
    #[command(flatten)]
    options: Typed<RunArgs>,
}

#[derive(Args)]
struct RunArgs {
    #[arg(long, help = WORLD_HELP)]
    world: Option<String>,
    /// Frames to measure [default: the scenario's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Frames to draw before measuring [default: the scenario's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=1_000_000))]
    warmup: Option<u32>,
    /// Measure depth and pixel error against a picture with --lod-pixels P
    #[arg(long, value_name = "P", value_parser = text::lod_pixels)]
    quality: Option<f64>,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    world_args: WorldArgs,
    #[command(flatten)]
    techniques: TechniqueArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

/// Arguments, and the text of those that were typed and that a scenario can hold.
pub(crate) struct Typed<A> {
    pub(crate) args: A,
    pub(crate) options: Options,
}

impl<A: Args> Args for Typed<A> {
    fn augment_args(command: Command) -> Command {
        A::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        A::augment_args_for_update(command)
    }
}

impl<A: Args> FromArgMatches for Typed<A> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut options = Options::default();
        for arg in A::augment_args(Command::new("")).get_arguments() {
            let id = arg.get_id().as_str();
            if let Some(name) = Options::names().find(|&name| arg.get_long() == Some(name))
                && matches.value_source(id) == Some(ValueSource::CommandLine)
            {
                let values = matches.get_raw(id).into_iter().flatten();
                let text = Vec::from_iter(values.map(|value| value.to_string_lossy())).join(",");
                let invalid = |why| clap::Error::raw(clap::error::ErrorKind::InvalidValue, why);
                options.set(name, &text).map_err(invalid)?;
            }
        }
        Ok(Self { args: A::from_arg_matches(matches)?, options })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|typed| *self = typed)
    }
}

impl Bench {
    /// The report, and whether every run succeeded.
    pub(crate) fn run(self) -> Result<(Report, bool), Error> {
        if self.one_run {
            let text = Job::serve(show_frames()).map_err(|error| Error::Tool(error.into()))?;
            return Ok((Report { json: json!({}), text }, true));
        }
        let Some(folder) = self.output.filter(|_| !self.list) else { return Ok((list(), true)) };
        let mut experiment = Experiment::open(&self.scenarios)?;
        self.sweep.iter().try_for_each(|sweep| experiment.sweep(sweep))?;
        self.options.options.iter().try_for_each(|(name, value)| experiment.set(name, value))?;
        experiment.runs = self.runs.unwrap_or(experiment.runs);
        let existing = if self.overwrite { Existing::Overwrite } else { Existing::Keep };
        let results = experiment.run(&folder, existing, run_one)?;

        let pictures = match &results.pictures()[..] {
            [] => String::new(),
            [one] => format!("picture: {}\n", one.display()),
            [one, more @ ..] => format!("picture: {}, and {} more\n", one.display(), more.len()),
        };
        let text = format!(
            "{}\n\n{pictures}report:  {}\nresults: {}",
            results.table().trim_end(),
            results.report().display(),
            folder.join("results.json").display(),
        );
        if results.failures() > 0 {
            say(format_args!(
                "error: {} of the runs failed; the results say why",
                results.failures()
            ));
        }
        Ok((Report { json: json!(results), text }, results.failures() == 0))
    }
}

/// Each run gets a process of its own, unless Tracy wants them all on one timeline.
fn run_one(job: &Job) -> Outcome {
    say(job.label());
    let outcome = match std::env::current_exe() {
        Ok(program) if !farfield_profile::is_running() => {
            job.run_in(std::process::Command::new(program).args(["bench", "--one-run"]))
        }
        _ => job.run(show_frames()),
    };
    outcome.error().into_iter().for_each(|error| warn(format_args!("it failed: {error}")));
    outcome
}

fn show_frames() -> impl FnMut([u32; 2]) {
    let bar = progress_bar("frames");
    move |[done, total]| bar.show(done.into(), total.into())
}

fn list() -> Report {
    let scenarios = Scenario::builtin();
    let lines: Vec<_> =
        scenarios.iter().map(|s| format!("{:<14}{}", s.name, s.description)).collect();
    let entries: Vec<_> =
        scenarios.iter().map(|s| json!({ "name": s.name, "description": s.description })).collect();
    Report { json: json!({ "scenarios": entries }), text: lines.join("\n") }
}
