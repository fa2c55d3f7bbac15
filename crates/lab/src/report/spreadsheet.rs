//! `summary.csv`: a row for each case.

use std::collections::BTreeSet;
use std::io::{self, Write};

use crate::case::{CaseResults, first_of};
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
    let mut rows = csv::Writer::from_writer(file);
    rows.write_record(head)?;
    for (n, group) in groups.iter().enumerate() {
        let mut row = vec![n.to_string(), inert(&group.case.scenario.name)];
        row.extend(swept.iter().map(|name| inert(group.case.swept.get(name).unwrap_or_default())));
        row.extend(
            [group.figures.len(), group.runs.len() - group.figures.len()]
                .map(|runs| runs.to_string()),
        );
        for &figure in Figure::HEADLINES {
            row.extend(cells(group.mean(figure)));
            row.extend(cells(group.ratio_to(&groups[first_of(groups, group)], figure)));
        }
        rows.write_record(row)?;
    }
    rows.flush()
}

fn cells(estimate: Option<Estimate>) -> [String; 3] {
    let [low, high] =
        estimate.and_then(|one| one.interval).map_or([None; 2], |ends| ends.map(Some));
    [estimate.map(|one| one.value), low, high]
        .map(|value| value.map(|value| value.to_string()).unwrap_or_default())
}

/// A user's text, such that a spreadsheet does not take it for a formula.
fn inert(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    format!("{}{text}", if is_formula { "'" } else { "" })
}
