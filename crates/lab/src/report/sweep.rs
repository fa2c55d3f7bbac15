//! Charts of a figure against a swept option.

use std::collections::BTreeSet;

use super::axis::Axis;
use super::chart::{self, Heading, Marks, Series, all};
use crate::Figure;
use crate::case::CaseResults;
use crate::measure::FRAME_BUDGET_MS;

pub(super) const TIME: &str = "frame time (ms)";

/// A case, and its position on the x axis.
pub(super) type Placed<'a, 'b> = (f64, &'a CaseResults<'b>);

/// The axis of a swept option, and its series.
pub(super) struct Sweep<'a, 'b> {
    axis: Axis,
    marks: Marks,
    pub(super) series: Vec<(String, Vec<Placed<'a, 'b>>)>,
}

impl<'a, 'b> Sweep<'a, 'b> {
    pub(super) fn of(option: &str, groups: &[&'a CaseResults<'b>]) -> Self {
        let mut seen = BTreeSet::new();
        let values = groups.iter().filter_map(|group| group.case.swept.get(option));
        let values = Vec::from_iter(values.filter(|value| seen.insert(*value)));
        let numbers: Option<Vec<f64>> = values.iter().map(|value| value.parse().ok()).collect();
        let numbers = numbers.filter(|_| option != "seed");
        let title = match option {
            "distance" => "view distance (blocks)",
            "lod-pixels" => "pixel target",
            "fov" => "field of view (degrees)",
            option => option,
        };
        let axis = match numbers.clone() {
            Some(mut numbers) => {
                numbers.sort_by(f64::total_cmp);
                Axis::at(title, &numbers)
            }
            None => {
                let names = values.iter().filter_map(|value| value.rsplit('/').next());
                Axis::named(title, &Vec::from_iter(names))
            }
        };
        let sets = series(groups.iter().copied(), option);
        let count = sets.len() as f64;
        let placed = (0..).zip(sets).map(|(n, (_, members))| {
            // On a categorical axis, the series are offset sideways so that their dots do not
            // overlap.
            let shift = 0.5 * ((f64::from(n) + 0.5) / count - 0.5);
            let place = |group: &'a CaseResults<'b>| {
                let at =
                    values.iter().position(|&one| Some(one) == group.case.swept.get(option))?;
                Some((numbers.as_ref().map_or(at as f64 + shift, |numbers| numbers[at]), group))
            };
            let mut rest = members[0].case.swept.clone();
            rest.remove(option);
            let mut members = Vec::from_iter(members.into_iter().filter_map(place));
            members.sort_by(|a, b| a.0.total_cmp(&b.0));
            (rest.label(), members)
        });
        let marks = if numbers.is_some() { Marks::Both } else { Marks::Dots };
        Self { axis, marks, series: placed.collect() }
    }

    fn curves(&self, y: impl Fn(&CaseResults<'_>) -> f64) -> Vec<Series> {
        let curve = |(n, (label, members)): (usize, &(String, Vec<Placed<'_, '_>>))| {
            Series::new(label.clone(), n, members.iter().map(|&(x, group)| [x, y(group)]).collect())
        };
        self.series.iter().enumerate().map(curve).collect()
    }
}

pub(super) fn time_against(option: &str, groups: &[&CaseResults<'_>], conditions: &str) -> String {
    let sweep = Sweep::of(option, groups);
    let median = |group: &CaseResults<'_>| group.estimate(|run| run.frame_ms.p50);
    let mut curves = sweep.curves(|group| group.estimate(|run| run.frame_ms.p99).value);
    curves.iter_mut().for_each(|curve| curve.is_dashed = true);
    let mut medians = sweep.curves(|group| median(group).value);
    for (curve, (_, members)) in medians.iter_mut().zip(&sweep.series) {
        let bar = |&(x, group): &(f64, &CaseResults<'_>)| {
            median(group).interval.map(|[low, high]| [x, low, high])
        };
        curve.error_bars = members.iter().filter_map(bar).collect();
    }
    curves.extend(medians);
    // The interval of two runs can be so wide that it would flatten everything else.
    let bars =
        curves.iter().flat_map(|curve| &curve.error_bars).filter(|bar| bar[2] < 10.0 * bar[1]);
    let y = Axis::fitting(TIME, all(&curves, 1).chain(bars.flat_map(|bar| [bar[1], bar[2]])));
    let title = format!("Frame time against {option}: median (filled) and p99 (hollow)");
    let budget = Some((1, FRAME_BUDGET_MS));
    chart::lines(Heading(&title, conditions), [sweep.axis, y], &curves, sweep.marks, budget)
}

/// Plots counts against `option`: the first of `figures` as a solid line, and the rest dashed.
pub(super) fn counts_against(
    option: &str,
    groups: &[&CaseResults<'_>],
    heading: Heading<'_>,
    unit: &str,
    figures: &[Figure<'_>],
) -> String {
    let (sweep, mut curves) = (Sweep::of(option, groups), Vec::new());
    for (n, &figure) in figures.iter().enumerate().rev() {
        let lines = sweep.curves(|group| group.mean(figure).map_or(0.0, |mean| mean.value));
        curves.extend(lines.into_iter().map(|line| Series { is_dashed: n > 0, ..line }));
    }
    let y = Axis::fitting(unit, all(&curves, 1));
    chart::lines(heading, [sweep.axis, y], &curves, sweep.marks, None)
}

/// Groups the cases that sweep `option` into labelled series, within which only `option` differs.
pub(super) fn series<'a, 'b>(
    groups: impl Iterator<Item = &'a CaseResults<'b>>,
    option: &str,
) -> Vec<(String, Vec<&'a CaseResults<'b>>)> {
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
