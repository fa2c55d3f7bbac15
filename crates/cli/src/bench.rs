//! `farfield bench`

use std::path::PathBuf;

use clap::{Args, value_parser};
use farfield_engine::{Error, ViewOptions};
use farfield_lab::{Existing, Experiment, Job, Outcome, RunOptions, Scenario};
use serde_json::json;

use crate::args::{Flags, Shared};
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
    run: Flags<RunOptions>,
    #[command(flatten, next_help_heading = "View")]
    view: Flags<ViewOptions>,
    #[command(flatten)]
    shared: Shared,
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
        let Shared { world, workers, device } = self.shared;
        let typed = [self.run.typed, self.view.typed, world.typed, workers.typed, device.typed];
        typed.iter().flatten().try_for_each(|(name, value)| experiment.set(name, value))?;
        experiment.runs = self.runs.unwrap_or(experiment.runs);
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
    outcome.warnings().iter().for_each(warn);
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
