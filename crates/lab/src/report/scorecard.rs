//! The suite's results as one short table, to paste into a bug report.

use super::{Table, figure, thousands};
use crate::suite::Suite;
use crate::{Figure, Results};

pub(super) fn text(results: &Results, suite: &Suite) -> String {
    let mut table =
        Table::new(["case", "p50 ms", "p99 ms", "GPU ms", "quads", "device MB", "settling ms"]);
    for case in results.cases() {
        let cell =
            |of, text: fn(f64) -> String| case.mean(of).map_or("-".into(), |mean| text(mean.value));
        let cells = [
            cell(Figure::FrameMsP50, figure),
            cell(Figure::FrameMsP99, figure),
            cell(Figure::GpuMsP50, figure),
            cell(Figure::QuadsDrawn, thousands),
            cell(Figure::DeviceBytes, |bytes| thousands(bytes / 1e6)),
            cell(Figure::SettleMs, thousands),
        ];
        let cells = if case.figures.is_empty() { vec!["failed".into()] } else { cells.into() };
        table.rows.push([vec![case.label()], cells].concat());
    }
    let machine = &results.machine;
    let commit = machine.commit.as_ref().map_or(String::new(), |commit| format!(" ({commit:.12})"));
    let mut lines = vec![
        format!("farfield {}{commit}, suite {}", machine.version, suite.version),
        format!("{}; {}", machine.device(), machine.driver),
        format!("{}, {} threads; {}", machine.cpu, machine.cpu_threads, machine.os),
        format!(
            "verify: {}\n",
            suite.verify_failure.as_ref().map_or("passed".into(), |why| format!("FAILED: {why}"))
        ),
        table.text(),
    ];
    let skipped = suite.skipped.join(", ");
    lines.extend(
        (!skipped.is_empty())
            .then(|| format!("not run, since the device lacks a feature: {skipped}")),
    );
    lines.push(match results.score() {
        Ok(score) => format!("score: {}", figure(score)),
        Err(why) => format!("no score: {why}"),
    });
    lines.join("\n")
}
