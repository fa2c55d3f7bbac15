//! `farfield bench`

use std::path::PathBuf;

use clap::{Args, value_parser};
use farfield_engine::ViewOptions;
use farfield_lab::{Existing, Experiment, Job, Outcome, RunOptions, Scenario};
use serde_json::json;

use crate::args::{Flags, Shared};
use crate::extension::warn_if_named_as_file;
use crate::terminal::{Report, progress_bar, say, warn};
use crate::{Error, suite};

#[derive(Args)]
pub(crate) struct Bench {
    /// Built-in scenarios, TOML files, the results.json of an experiment to repeat, or suite
    #[arg(value_name = "SCENARIO", default_value = "vista")]
    scenarios: Vec<PathBuf>,
    /// The folder for the results. An interrupted experiment in it is resumed
    #[arg(short, long, value_name = "DIR", default_value = "out")]
    output: PathBuf,
    /// List the built-in scenarios
    #[arg(long)]
    list: bool,
    /// Run with each value of an option, such as distance=1024,16384 or off=none,ao+fog. Several
    /// sweeps run every combination
    #[arg(long, value_name = "OPTION=A,B,…")]
    sweep: Vec<String>,
    /// Runs of each case; a confidence interval needs at least 2 [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1000))]
    runs: Option<u32>,
    /// Replace the results that are in the folder
    #[arg(long)]
    overwrite: bool,
    /// Act as the child process of one run
    #[arg(long, hide = true)]
    one_run: bool,
    #[command(flatten)]
    run: Flags<RunOptions>,
    #[command(flatten, next_help_heading = "View")]
    view: Flags<ViewOptions>,
    #[command(flatten)]
    shared: Shared,
}

impl Bench {
    /// Returns the report, and whether every run succeeded.
    pub(crate) fn run(self) -> Result<(Report, bool), Error> {
        if self.one_run {
            let text = Job::serve(show_frames()).map_err(Error::Child)?;
            return Ok((Report { json: json!({}), text }, true));
        }
        if self.list {
            return Ok((list(), true));
        }
        let (folder, Shared { world, workers, device, shaders }) = (self.output, &self.shared);
        let of_scene = [&self.run.typed, &self.view.typed, &world.typed, &shaders.typed];
        let (mut experiment, is_verified) = if self
            .scenarios
            .iter()
            .any(|name| *name == *suite::NAME)
        {
            if self.scenarios.len() + self.sweep.len() > 1
                || of_scene.iter().any(|typed| !typed.is_empty())
            {
                let why = "the suite pins its own cases and options, so that machines can be compared. It takes \
                           only -o, --overwrite, --runs, --threads, --gpu, --validate and --without";
                return Err(Error::Usage(why.into()));
            }
            suite::open(&self.shared)?
        } else {
            (Experiment::open(&self.scenarios)?, true)
        };
        self.sweep.iter().try_for_each(|sweep| experiment.sweep(sweep))?;
        let mut typed = of_scene.into_iter().chain([&workers.typed, &device.typed]).flatten();
        typed.try_for_each(|(name, value)| experiment.set(name, value))?;
        experiment.runs = self.runs.unwrap_or(experiment.runs);
        warn_if_named_as_file(&folder);
        let existing = if self.overwrite { Existing::Overwrite } else { Existing::Keep };
        let results = experiment.run(&folder, existing, run_one)?;

        let pictures = match &results.pictures()[..] {
            [] => String::new(),
            [one] => format!("picture: {}\n", one.display()),
            [one, more @ ..] => format!("picture: {}, and {} more\n", one.display(), more.len()),
        };
        let text = format!(
            "{}\n\n{pictures}report:  {}\nsummary: {}\nresults: {}",
            results.table().trim_end(),
            results.report().display(),
            folder.join("summary.csv").display(),
            folder.join("results.json").display(),
        );
        if results.failures() > 0 {
            say(format_args!(
                "error: {} of the runs failed; the results say why",
                results.failures()
            ));
        }
        Ok((Report { json: json!(results), text }, is_verified && results.failures() == 0))
    }
}

/// Runs a job in a child process. Under Tracy it runs in this process, so that all runs share one
/// timeline.
fn run_one(job: &Job) -> Outcome {
    say(job.label());
    let outcome = match std::env::current_exe() {
        Ok(program) if !farfield_profile::is_running() => {
            job.run_in(std::process::Command::new(program).args(["bench", "--one-run"]))
        }
        _ => job.run(show_frames()),
    };
    outcome.error().into_iter().for_each(|error| warn(format_args!("it failed: {error}")));
    outcome.warnings().iter().for_each(warn);
    outcome
}

fn show_frames() -> impl FnMut([u32; 2]) {
    let bar = progress_bar("frames");
    move |[done, total]| bar.show(done.into(), total.into())
}

fn list() -> Report {
    let scenarios = Scenario::builtin();
    let named = scenarios.iter().map(|one| (&*one.name, &*one.description));
    let named = Vec::from_iter(named.chain([(suite::NAME, suite::DESCRIPTION)]));
    let lines = Vec::from_iter(named.iter().map(|(name, text)| format!("{name:<14}{text}")));
    let entries = Vec::from_iter(
        named.iter().map(|(name, text)| json!({ "name": name, "description": text })),
    );
    Report { json: json!({ "scenarios": entries }), text: lines.join("\n") }
}
