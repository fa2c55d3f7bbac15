//! The conclusions and warnings that appear both in the terminal and in the HTML report.

use std::collections::BTreeSet;

use super::sweep::series;
use super::{percent, thousands};
use crate::case::{CaseResults, first_of};
use crate::machine::Machine;
use crate::measure::FRAME_BUDGET_MS;
use crate::statistics::mean;

/// Sentences on what the runs show, and on their failures and warnings.
pub(super) fn findings(machine: &Machine, groups: &[CaseResults<'_>]) -> Vec<String> {
    let mut lines = farthest(machine, groups);
    if groups.iter().any(|group| group.figures.len() == 1) {
        lines.push("One run gives no confidence interval: use --runs 5 for one.".into());
    }
    let differences = |group| groups[first_of(groups, group)].case.scene_differences(group.case);
    let of_scene =
        Vec::from_iter(BTreeSet::from_iter(groups.iter().flat_map(differences))).join(" and ");
    if !of_scene.is_empty() {
        lines.push(format!(
            "Sweeping {of_scene} changes the scene. A ratio marked \"another scene\" compares two different \
             pictures, each with its own truth."
        ));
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
fn farthest(machine: &Machine, groups: &[CaseResults<'_>]) -> Vec<String> {
    let device = if machine.software { " on this software driver" } else { "" };
    let sentence = |(label, members): (String, Vec<&CaseResults<'_>>)| {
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
