//! One run, with a device, workers and a world of its own, in this process or in a child.

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use crate::Options;
use crate::execute::execute;
use crate::experiment::Case;
use crate::quality::Quality;
use crate::results::Figures;

/// One run of an experiment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub(crate) case: Case,
    pub(crate) folder: PathBuf,
    pub(crate) stem: String,
    /// Whether this is the case's first run, which also takes its picture and measures its quality.
    pub(crate) is_first: bool,
    /// The quality results of earlier runs, whose reference pictures this run may reuse.
    pub(crate) earlier: Vec<Quality>,
    /// The run's number, from 1, and the total number of runs.
    pub(crate) place: [usize; 2],
}

/// What a [`Job`] measured, or why it failed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome(pub(crate) Result<(Options, Figures), String>);

impl Outcome {
    /// Why the run failed, if it did.
    pub fn error(&self) -> Option<&str> {
        self.0.as_ref().err().map(String::as_str)
    }

    /// Warnings about the run's figures.
    pub fn warnings(&self) -> &[String] {
        self.0.as_ref().map_or(&[], |(_, figures)| &figures.warnings)
    }
}

impl Job {
    /// A label such as `run 2 of 6: orbit distance=1024`.
    pub fn label(&self) -> String {
        format!("run {} of {}: {}", self.place[0], self.place[1], self.case.label())
    }

    /// Runs the job in this process. `progress` receives the frames measured so far, and the total.
    pub fn run(&self, mut progress: impl FnMut([u32; 2])) -> Outcome {
        Outcome(self.case.scenario.options.parse().and_then(|options| {
            let run = catch_unwind(AssertUnwindSafe(|| execute(self, options, &mut progress)));
            let run = run.map_err(|_| "the engine panicked: see its message on standard error")?;
            run.map_err(|error| error.to_string())
        }))
    }

    /// Runs the job in a child process, which must call [`Self::serve`]. The job then shares no
    /// memory with other runs, and a crash fails only this run.
    pub fn run_in(&self, child: &mut Command) -> Outcome {
        let mut attempt = || -> io::Result<Outcome> {
            let mut child = child.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
            let mut lifeline = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
            let sent = writeln!(lifeline, "{}", serde_json::to_string(self)?);
            let output = child.wait_with_output()?;
            // A driver or a layer may also print to standard output, so take the last line that
            // parses.
            let text = String::from_utf8_lossy(&output.stdout);
            let outcome = text.lines().rev().find_map(|line| serde_json::from_str(line).ok());
            let outcome = outcome.filter(|_| sent.is_ok() && output.status.success());
            Ok(outcome.unwrap_or(Outcome(Err(format!("its process ended with {}", output.status)))))
        };
        attempt().unwrap_or_else(|why| Outcome(Err(format!("cannot start its process: {why}"))))
    }

    /// The child's side of [`Self::run_in`]: reads a job from standard input, runs it, and returns
    /// the line to print. The child exits if its parent does.
    pub fn serve(progress: impl FnMut([u32; 2])) -> io::Result<String> {
        let mut line = String::new();
        io::stdin().read_line(&mut line)?;
        let job: Self = serde_json::from_str(&line)?;
        std::thread::spawn(|| {
            let _ = io::stdin().read(&mut [0]);
            farfield_files::remove_temporaries_and(|| std::process::exit(1))
        });
        Ok(format!("\n{}", serde_json::to_string(&job.run(progress))?))
    }
}
