//! Results go to standard output, and progress and warnings to standard error.

use std::fmt::Display;
use std::io::Write;

use farfield_engine::{Residency, Settings};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;

use crate::Error;

/// A command's output, as JSON and as text.
pub(crate) struct Report {
    pub(crate) json: Value,
    pub(crate) text: String,
}

impl Report {
    /// A report whose text lists the JSON's values, one to a line.
    pub(crate) fn listing(json: Value) -> Self {
        fn list(prefix: &str, value: &Value, lines: &mut Vec<String>) {
            let text = match value {
                Value::Object(members) => {
                    return members
                        .iter()
                        .for_each(|(key, value)| list(&format!("{prefix}{key} "), value, lines));
                }
                Value::String(text) => text.clone(),
                Value::Number(number) if number.is_f64() => {
                    ((number.as_f64().unwrap_or_default() * 100.0).round() / 100.0).to_string()
                }
                other => other.to_string(),
            };
            lines.push(format!("{prefix:<26}{text}"));
        }
        let mut lines = Vec::new();
        list("", &json, &mut lines);
        Self { json, text: lines.join("\n") }
    }

    pub(crate) fn print(self, as_json: bool) -> Result<(), Error> {
        let text = if as_json { format!("{:#}", self.json) } else { self.text };
        match writeln!(std::io::stdout(), "{text}") {
            // A pipe that its reader closed early, as `head` does, is not a failure.
            Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
                Err(farfield_files::OutputError::at("standard output".as_ref())(cause).into())
            }
            _ => Ok(()),
        }
    }
}

/// Writes a line to standard error. Errors are ignored, so a closed or full log never stops the
/// work.
pub(crate) fn say(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{message}");
}

pub(crate) fn warn(message: impl Display) {
    let line = format!("warning: {message}");
    farfield_profile::message(&line);
    say(line);
}

/// Warns if the memory budget forced coarser detail than was asked for.
pub(crate) fn warn_if_coarsened(settings: &Settings, residency: &Residency) {
    if residency.lod_pixels_achieved > settings.lod_pixels {
        warn(format_args!(
            "memory ran short, so far detail is coarser than asked: cells are up to {:.2} pixels \
             wide instead of {}. The memory budget is {} MiB; raise --memory-budget for more",
            residency.lod_pixels_achieved,
            settings.lod_pixels,
            settings.memory_budget_bytes >> 20,
        ));
    }
}

/// A bar that shows only on a terminal, and is cleared when dropped.
pub(crate) struct Progress(ProgressBar);

pub(crate) fn progress_bar(label: &str) -> Progress {
    let style =
        ProgressStyle::with_template("{msg:>10} [{wide_bar}] {human_pos}/{human_len} {elapsed}");
    let style = style.expect("the template is valid").progress_chars("=> ");
    let bar = ProgressBar::no_length().with_style(style).with_message(label.to_owned());
    Progress(bar.with_finish(ProgressFinish::AndClear))
}

impl Progress {
    pub(crate) fn show(&self, done: u64, total: u64) {
        self.0.update(|state| {
            state.set_len(total);
            state.set_pos(done);
        });
    }
}
