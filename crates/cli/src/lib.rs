//! The `farfield` command, as a library. A program registers its own meshers, worlds or metrics,
//! and then calls [`main`]:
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
mod error;
mod export;
mod extension;
mod import;
mod info;
mod inspect;
mod play;
mod render;
mod shader_table;
mod signals;
mod suite;
mod terminal;
mod verify;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
pub use farfield_engine as engine;
pub use farfield_lab as lab;
use farfield_profile::{Session, TRACY_RELEASE, app_info};
pub use farfield_storage as storage;

use crate::error::Error;
use crate::terminal::{Report, say};

/// A data-oriented voxel engine for very large render distances.
#[derive(Parser)]
#[command(name = "farfield", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object, and nothing else, on standard output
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
    /// Convert a world of any size into a save, which streams from disk
    Import(import::Import),
    /// Write the mesh of a bounded world as glTF
    Export(export::Export),
    /// List the GPUs with their draw paths, the CPU's SIMD path, and the Tracy release
    Info(info::Info),
}

/// Runs the command given by the process's arguments, and exits with its status. `bench` starts
/// this program again for each run, so everything before this call must be safe to repeat.
pub fn main() -> ! {
    let mut command = Cli::command().mut_subcommands(args::with_rare_last);
    let cli = Cli::from_arg_matches(&command.get_matches_mut())
        .unwrap_or_else(|error| error.format(&mut command).exit());
    let session = cli.tracy.then(Session::start).transpose().unwrap_or_else(|why| {
        say(format_args!("error: cannot start Tracy: {why}"));
        std::process::exit(1)
    });
    signals::watch();
    if let Some(session @ Session { port, .. }) = &session {
        let arguments =
            Vec::from_iter(std::env::args_os().map(|one| one.to_string_lossy().into_owned()));
        app_info(concat!("farfield ", env!("CARGO_PKG_VERSION")));
        app_info(&arguments.join(" "));
        say(format_args!(
            "waiting for a Tracy {TRACY_RELEASE} viewer or capture tool on this machine, at port {port}"
        ));
        session.wait_for_viewer();
    }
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
            farfield_profile::message(&format!("error: {error}"));
            say(format_args!("error: {error}"));
            error.exit_status()
        }
    };
    match session {
        Some(session) => session.exit(code),
        None => std::process::exit(code),
    }
}
