//! The tables and the sentences that the terminal and the page share.

use std::collections::BTreeSet;

use super::{Table, figure, thousands};
use crate::machine::Machine;
use crate::measure::FRAME_BUDGET_MS;
use crate::results::{Figures, Group};
use crate::scenario::Mode;
use crate::statistics::{Estimate, mean};

const NONE: &str = "-";

/// Each table that has rows, with its title.
pub(super) fn tables(groups: &[Group<'_>]) -> Vec<(&'static str, Table)> {
    let mut times = Table::new([
        "case", "runs", "p50", "95% CI", "p95", "p99", "max", "<60 FPS", "quads", "cell px", "MiB",
    ]);
    let mut streaming =
        Table::new(["case", "first cover", "full detail", "incomplete", "edit p50", "edit p99"]);
    let mut quality = Table::new([
        "case",
        "reference px",
        "depth mean",
        "depth p99",
        "silhouette",
        "RMSE",
        "PSNR dB",
    ]);
    for group in groups {
        let label = group.case.label();
        if group.figures.is_empty() {
            times.rows.push(vec![label, "failed".into()]);
            continue;
        }
        let average = |of: fn(&Figures) -> f64| mean(group.values(of));
        let median = group.estimate(|run| run.frame_ms.p50);
        times.rows.push(vec![
            label.clone(),
            match (group.figures.len(), group.runs.len()) {
                (ok, all) if ok == all => ok.to_string(),
                (ok, all) => format!("{ok} of {all}"),
            },
            figure(median.value),
            median.interval.map_or("none".into(), |ends| ends.map(figure).join("–")),
            figure(group.estimate(|run| run.frame_ms.p95).value),
            figure(group.estimate(|run| run.frame_ms.p99).value),
            figure(group.worst(|run| run.frame_ms.max)),
            percent(average(|run| run.missed_60_fps_share)),
            thousands(average(|run| run.quads_drawn_mean)),
            figure(group.worst(|run| run.lod_pixels_achieved)),
            figure(group.worst(Figures::memory_mib)),
        ]);
        if group.case.scenario.mode != Mode::Steady {
            let time = |of: fn(&Figures) -> Option<f64>, missing: &str| {
                let values: Option<Vec<_>> = group.figures.iter().map(|run| of(run)).collect();
                values.map_or(missing.into(), |values| figure(Estimate::mean(&values).value))
            };
            streaming.rows.push(vec![
                label.clone(),
                time(|run| run.first_cover_ms, "not reached"),
                time(|run| run.full_detail_ms, "not reached"),
                percent(average(|run| run.incomplete_share)),
                time(|run| Some(run.edit_latency_ms?.p50), NONE),
                time(|run| Some(run.edit_latency_ms?.p99), NONE),
            ]);
        }
        if let Some(errors) = group.quality() {
            quality.rows.push(vec![
                label,
                figure(errors.reference_lod_pixels),
                percent(errors.depth_error_mean),
                percent(errors.depth_error_p99),
                percent(errors.silhouette_error_share),
                figure(errors.pixel_rmse),
                errors.psnr_db.map_or("same".into(), figure),
            ]);
        }
    }
    let tables = [
        ("Frame time (ms)", times),
        ("Streaming (ms)", streaming),
        ("Error against a finer picture", quality),
    ];
    tables.into_iter().filter(|(_, table)| !table.rows.is_empty()).collect()
}

fn percent(share: f64) -> String {
    format!("{}%", figure(100.0 * share))
}

/// What the runs show, and what went wrong in them.
pub(super) fn findings(machine: &Machine, groups: &[Group<'_>]) -> Vec<String> {
    let mut lines = farthest(machine, groups);
    if groups.iter().any(|group| group.figures.len() == 1) {
        lines.push("One run gives no confidence interval: use --runs 5 for one.".into());
    }
    for group in groups {
        let errors = group.runs.iter().filter_map(|run| run.error.as_ref());
        let errors = errors.map(|error| format!("failed: {error}"));
        let warnings = group.figures.iter().flat_map(|run| run.warnings.clone());
        let notes = BTreeSet::from_iter(errors.chain(warnings));
        lines.extend(notes.iter().map(|note| format!("{}: {note}", group.case.label())));
    }
    lines
}

/// For each series of a distance sweep, the farthest distance at which every run held 60 FPS at
/// the 99th percentile, with the detail that was asked for.
fn farthest(machine: &Machine, groups: &[Group<'_>]) -> Vec<String> {
    let device = if machine.software { " on this software driver" } else { "" };
    let sentence = |(label, members): (String, Vec<&Group<'_>>)| {
        let held = members.into_iter().filter(|group| {
            group.figures.len() == group.runs.len().max(1)
                && group.worst(|run| run.frame_ms.p99) <= FRAME_BUDGET_MS
                && !group.is_coarsened()
        });
        let held =
            held.filter_map(|one| Some((one.case.swept.get("distance")?.parse().ok()?, one)));
        let Some((blocks, group)) = held.max_by(|a: &(f64, _), b| a.0.total_cmp(&b.0)) else {
            return format!("{label}: no swept distance holds 60 FPS at p99{device}.");
        };
        let incomplete = match mean(group.values(|run| run.incomplete_share)) {
            0.0 => String::new(),
            share => format!(", with {} of frames incomplete", percent(share)),
        };
        let blocks = thousands(blocks);
        format!(
            "{label}: the farthest distance that holds 60 FPS at p99{device} is {blocks} blocks{incomplete}."
        )
    };
    series(groups.iter(), "distance").into_iter().map(sentence).collect()
}

/// The cases that sweep `option`, in sets that differ in nothing else, each with its label.
pub(super) fn series<'a, 'b>(
    groups: impl Iterator<Item = &'a Group<'b>>,
    option: &str,
) -> Vec<(String, Vec<&'a Group<'b>>)> {
    let mut series: Vec<(String, Vec<_>)> = Vec::new();
    for group in groups.filter(|group| group.case.swept.get(option).is_some()) {
        let mut rest = group.case.clone();
        rest.swept.remove(option);
        match series.iter_mut().find(|(label, _)| *label == rest.label()) {
            Some((_, members)) => members.push(group),
            None => series.push((rest.label(), vec![group])),
        }
    }
    series
}
