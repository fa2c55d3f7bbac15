//! `summary.csv`: a row for each case.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde_json::{Value, json};

use crate::case::{CaseResults, first_of};
use crate::statistics::mean;
use crate::{Estimate, Figure};

pub(super) fn write(file: &mut dyn Write, groups: &[CaseResults<'_>]) -> io::Result<()> {
    let swept = BTreeSet::from_iter(
        groups.iter().flat_map(|group| group.case.swept.iter()).map(|one| one.0),
    );
    let mut head =
        Vec::from_iter(["case", "scenario"].into_iter().chain(swept.clone()).map(String::from));
    head.extend(["runs", "failed_runs"].map(String::from));
    for name in Figure::HEADLINES.iter().map(|figure| figure.name().replace('.', "_")) {
        head.extend(
            ["", "_low", "_high", "_ratio", "_ratio_low", "_ratio_high"]
                .map(|end| format!("{name}{end}")),
        );
    }
    let others = Vec::from_iter(groups.iter().map(other_figures));
    let mut other_names = BTreeSet::from_iter(others.iter().flat_map(BTreeMap::keys));
    other_names.retain(|name| !head.contains(name));
    head.push("scene_differs_in".into());
    head.extend(other_names.iter().copied().cloned());
    let mut rows = csv::Writer::from_writer(file);
    rows.write_record(head)?;
    for (n, group) in groups.iter().enumerate() {
        let mut row = vec![n.to_string(), escape(&group.case.scenario.name)];
        row.extend(swept.iter().map(|name| escape(group.case.swept.get(name).unwrap_or_default())));
        row.extend(
            [group.figures.len(), group.runs.len() - group.figures.len()]
                .map(|runs| runs.to_string()),
        );
        for &figure in Figure::HEADLINES {
            row.extend(cells(group.mean(figure)));
            row.extend(cells(group.ratio_to(&groups[first_of(groups, group)], figure)));
        }
        row.push(group.case.scene_differences(groups[first_of(groups, group)].case).join(" "));
        let cell = |name: &&String| {
            others[n].get(*name).map(|runs| mean(runs.iter().copied()).to_string())
        };
        row.extend(other_names.iter().map(|name| cell(name).unwrap_or_default()));
        rows.write_record(row)?;
    }
    rows.flush()
}

/// Every number in the results of a case's runs, under its column's name, with its value in each run
/// that has one. Figures by level are left out.
fn other_figures(group: &CaseResults<'_>) -> BTreeMap<String, Vec<f64>> {
    let mut columns = BTreeMap::<_, Vec<_>>::new();
    let mut stack = Vec::from_iter(group.figures.iter().map(|run| (String::new(), json!(run))));
    while let Some((name, value)) = stack.pop() {
        let Value::Object(members) = value else {
            value
                .as_f64()
                .into_iter()
                .for_each(|number| columns.entry(name.clone()).or_default().push(number));
            continue;
        };
        stack.extend(members.into_iter().map(|(key, value)| match &*name {
            "" | "quality" => (key, value),
            "counter_means" => (format!("{key}_mean"), value),
            "gpu_pass_mean_ms" => (Figure::PassMs(&key).name(), value),
            name => (format!("{name}_{key}"), value),
        }));
    }
    columns
}

fn cells(estimate: Option<Estimate>) -> [String; 3] {
    let [low, high] =
        estimate.and_then(|one| one.interval).map_or([None; 2], |ends| ends.map(Some));
    [estimate.map(|one| one.value), low, high]
        .map(|value| value.map(|value| value.to_string()).unwrap_or_default())
}

/// Escapes a user's text so that a spreadsheet does not run it as a formula.
fn escape(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    format!("{}{text}", if is_formula { "'" } else { "" })
}
