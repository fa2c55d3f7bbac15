//! The `farfield` command, as a library. A program registers its own parts and then calls [`main`]:
//!
//! ```no_run
//! # fn register_my_parts() {}
//! register_my_parts();
//! farfield::main();
//! ```
#![deny(unsafe_code)]
#![deny(clippy::print_stderr, clippy::print_stdout, reason = "they panic if they cannot write")]

mod args;
mod bench;
mod compare;
mod export;
mod import;
mod info;
mod inspect;
mod play;
mod render;
mod shader_table;
mod signals;
mod terminal;
mod verify;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
pub use farfield_engine as engine;
use farfield_engine::Error;
pub use farfield_lab as lab;
use farfield_profile::{Session, TRACY_RELEASE};
pub use farfield_storage as storage;

use crate::terminal::{Report, say};

/// A data-oriented voxel engine for very large render distances.
#[derive(Parser)]
#[command(name = "farfield", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output, and nothing else there
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,
    /// Start Tracy on loopback, and wait for a viewer to connect
    #[arg(long, global = true, help_heading = "Output")]
    tracy: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Mesh a bounded world at full detail, and print its figures
    Inspect(inspect::Inspect),
    /// Wait until the view is complete, then write one picture
    Render(render::Render),
    /// Walk, fly, dig and build in a window
    Play(play::Play),
    /// Run benchmark scenarios, without a display
    Bench(bench::Bench),
    /// Compare two folders of results, and fail on a regression
    Compare(compare::Compare),
    /// Run the engine's cross-checks on this GPU and this world
    Verify(verify::Verify),
    /// Convert a world once into a save, which opens at any size
    Import(import::Import),
    /// Write the mesh of a bounded world as glTF
    Export(export::Export),
    /// List the GPUs and the paths that each will use, the CPU path, and the Tracy release
    Info(info::Info),
}

/// Runs the command that the process's arguments name, and exits with its status. `bench` starts
/// this program again for each run, so all that comes before this call must be safe to repeat.
pub fn main() -> ! {
    let mut command = Cli::command().mut_subcommands(args::with_rare_last);
    let cli = Cli::from_arg_matches(&command.get_matches_mut())
        .unwrap_or_else(|error| error.format(&mut command).exit());
    signals::watch();
    let session = cli.tracy.then(|| {
        say(format_args!(
            "waiting for a Tracy {TRACY_RELEASE} viewer or capture tool on this machine"
        ));
        Session::start_and_wait()
    });
    // A command that finds a fault still prints its report.
    let mut failed = false;
    let judge = |(report, passed): (Report, bool)| {
        failed = !passed;
        report
    };
    let outcome: Result<Report, Error> = match cli.command {
        Command::Inspect(command) => command.run(),
        Command::Render(command) => command.run(),
        Command::Bench(command) => command.run().map(judge),
        Command::Compare(command) => command.run().map(judge),
        Command::Verify(command) => command.run().map(judge),
        Command::Import(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Play(command) => command.run(),
        Command::Info(command) => command.run(),
    };
    let code = match outcome.and_then(|report| report.print(cli.json)) {
        Ok(()) => i32::from(failed),
        Err(error) => {
            say(format_args!("error: {error}"));
            if matches!(error, Error::Usage(_)) { 2 } else { 1 }
        }
    };
    match session {
        Some(session) => session.exit(code),
        None => std::process::exit(code),
    }
}
