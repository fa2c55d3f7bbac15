//! What the tests of the binary share.

use std::path::Path;
use std::process::Command;

/// The binary, working in `folder`, with arguments that are separated by spaces. A command that can
/// use a GPU runs under `--validate`, so it fails on any message from the validation layer.
pub(crate) fn farfield(folder: &Path, args: &str) -> Command {
    let mut args = Vec::from_iter(args.split_whitespace());
    if matches!(args[..], ["inspect" | "render" | "bench" | "verify" | "export", ..]) {
        args.insert(1, "--validate");
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_farfield"));
    command.current_dir(folder).args(args);
    command
}
