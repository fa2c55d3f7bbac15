//! Which charts a scenario gets, and what goes into each.

use std::collections::BTreeSet;

use super::axis::Axis;
use super::chart::{self, Heading, Marks, Series};
use super::summary::series;
use crate::experiment::slug;
use crate::measure::FRAME_BUDGET_MS;
use crate::results::{Figures, Group};
use crate::statistics::mean;
use crate::{Error, Experiment, Results, frames};

pub(super) const FOLDER: &str = "plots";
const TIME: &str = "frame time (ms)";
/// The most points that a curve keeps.
const MAX_POINTS: usize = 1000;

pub(super) struct Plot {
    pub(super) scenario: String,
    /// Relative to the results' folder.
    pub(super) file: String,
    pub(super) svg: String,
    pub(super) caption: &'static str,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    TimeAgainst(&'a str),
    MemoryAgainst(&'a str),
    Quality,
    Timeline,
    Distribution,
    Passes,
}

/// The scenarios' names, in their order.
pub(super) fn scenarios(experiment: &Experiment) -> Vec<&str> {
    let mut seen = BTreeSet::new();
    let names = experiment.cases.iter().map(|case| &*case.scenario.name);
    names.filter(|name| seen.insert(*name)).collect()
}

/// Each plot that may be drawn: its scenario, its kind and its file.
fn plan(experiment: &Experiment) -> Vec<(&str, Kind<'_>, String)> {
    let mut plan = Vec::new();
    for (n, scenario) in scenarios(experiment).into_iter().enumerate() {
        let cases = experiment.cases.iter().filter(|case| case.scenario.name == scenario);
        let swept = BTreeSet::from_iter(cases.flat_map(|case| case.swept.iter()).map(|one| one.0));
        let sweeps =
            swept.into_iter().flat_map(|name| [Kind::TimeAgainst(name), Kind::MemoryAgainst(name)]);
        for kind in sweeps.chain([Kind::Timeline, Kind::Distribution, Kind::Passes, Kind::Quality])
        {
            let name = match kind {
                Kind::TimeAgainst(option) => format!("time-by-{}", slug(option)),
                Kind::MemoryAgainst(option) => format!("memory-by-{}", slug(option)),
                Kind::Quality => "time-by-error".into(),
                Kind::Timeline => "frames".into(),
                Kind::Distribution => "distribution".into(),
                Kind::Passes => "passes".into(),
            };
            plan.push((scenario, kind, format!("{FOLDER}/{n}-{}-{name}.svg", slug(scenario))));
        }
    }
    plan
}

pub(crate) fn plot_files(experiment: &Experiment) -> Vec<String> {
    plan(experiment).into_iter().map(|(.., file)| file).collect()
}

pub(super) fn draw(results: &Results, groups: &[Group<'_>]) -> Result<Vec<Plot>, Error> {
    let times = |run: &Figures| frames::read_times(&results.folder.join(&run.frames_csv));
    let mut plots = Vec::new();
    for (scenario, kind, file) in plan(&results.experiment) {
        let of_scenario = groups.iter().filter(|group| group.case.scenario.name == scenario);
        let groups = Vec::from_iter(of_scenario.filter(|group| !group.figures.is_empty()));
        if groups.is_empty() {
            continue;
        }
        let conditions = &format!("{scenario} on {}", results.machine.device());
        let heading = |title| Heading(title, conditions);
        let (svg, caption) = match kind {
            Kind::TimeAgainst(option) => (
                time_against(option, &groups, conditions),
                "Filled: the median frame, with its 95% interval where there are several runs. \
                 Hollow: the 99th percentile.",
            ),
            Kind::MemoryAgainst(option) => (
                memory_against(option, &groups, conditions),
                "The peak of the world's data on the CPU plus its peak on the GPU.",
            ),
            Kind::Quality if groups.iter().all(|group| group.quality().is_none()) => continue,
            Kind::Quality => (
                quality(heading("Frame time against error"), &groups),
                "Lower and further left is better. Cases above each other have equal quality.",
            ),
            Kind::Timeline => {
                let curves = curves(&groups, |group| Ok(peaks(&times(group.figures[0])?)))?;
                let axes = [
                    Axis::linear("frame", all(&curves, 0).chain([4.0])),
                    Axis::fitting(TIME, all(&curves, 1)),
                ];
                let (heading, budget) =
                    (heading("Frame time over the run"), Some((1, FRAME_BUDGET_MS)));
                (
                    chart::lines(heading, axes, &curves, Marks::Lines, budget),
                    "The first run of each case.",
                )
            }
            Kind::Distribution => {
                let curves = curves(&groups, |group| {
                    let runs: Result<Vec<_>, _> =
                        group.figures.iter().map(|run| times(run)).collect();
                    Ok(cumulative(runs?.concat()))
                })?;
                let axes = [
                    Axis::fitting(TIME, all(&curves, 0)),
                    Axis::linear("frames at least this fast (%)", [100.0]),
                ];
                let (heading, budget) =
                    (heading("Distribution of frame time"), Some((0, FRAME_BUDGET_MS)));
                (
                    chart::lines(heading, axes, &curves, Marks::Lines, budget),
                    "The frames of all runs of each case.",
                )
            }
            Kind::Passes => (
                passes(heading("Time by pass"), &groups),
                "From the driver's timestamps, averaged over frames and runs.",
            ),
        };
        plots.push(Plot { scenario: scenario.into(), file, svg, caption });
    }
    Ok(plots)
}

/// A curve for each case.
fn curves(
    groups: &[&Group<'_>],
    points: impl Fn(&Group<'_>) -> Result<Vec<[f64; 2]>, Error>,
) -> Result<Vec<Series>, Error> {
    let curve =
        |(n, group): (_, &&Group<'_>)| Ok(Series::new(group.case.swept.label(), n, points(group)?));
    groups.iter().enumerate().map(curve).collect()
}

/// Every value on one axis.
fn all(series: &[Series], axis: usize) -> impl Iterator<Item = f64> {
    series.iter().flat_map(|one| &one.points).map(move |point| point[axis])
}

/// A long run keeps the slowest frame of each stretch, so that no stutter is lost.
fn peaks(times: &[f64]) -> Vec<[f64; 2]> {
    let points = Vec::from_iter((0..).zip(times).map(|(frame, &ms)| [f64::from(frame), ms]));
    let stretches = points.chunks(times.len().div_ceil(MAX_POINTS).max(1));
    stretches.filter_map(|part| part.iter().copied().max_by(|a, b| a[1].total_cmp(&b[1]))).collect()
}

fn cumulative(mut times: Vec<f64>) -> Vec<[f64; 2]> {
    times.sort_by(f64::total_cmp);
    let (mut points, mut below) = (Vec::new(), 0.0);
    for part in times.chunks(times.len().div_ceil(MAX_POINTS).max(1)) {
        let (ms, step) = (part[part.len() - 1], 100.0 * part.len() as f64 / times.len() as f64);
        points.extend([[ms, below], [ms, below + step]]);
        below += step;
    }
    points
}

/// The axis of a swept option, and its series with each case's place on it.
struct Sweep<'a, 'b> {
    axis: Axis,
    marks: Marks,
    series: Vec<(String, Vec<(f64, &'a Group<'b>)>)>,
}

impl<'a, 'b> Sweep<'a, 'b> {
    fn of(option: &str, groups: &[&'a Group<'b>]) -> Self {
        let mut seen = BTreeSet::new();
        let values = groups.iter().filter_map(|group| group.case.swept.get(option));
        let values = Vec::from_iter(values.filter(|value| seen.insert(*value)));
        let numbers: Option<Vec<f64>> = values.iter().map(|value| value.parse().ok()).collect();
        let numbers = numbers.filter(|_| option != "seed");
        let title = match option {
            "distance" => "view distance (blocks)",
            "lod-pixels" => "widest cell on screen (pixels)",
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
            // Side by side over a name, so that none hides another.
            let shift = 0.5 * ((f64::from(n) + 0.5) / count - 0.5);
            let place = |group: &'a Group<'b>| {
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

    fn curves(&self, y: impl Fn(&Group<'_>) -> f64) -> Vec<Series> {
        let curve = |(n, (label, members)): (usize, &(String, Vec<(f64, &Group<'_>)>))| {
            Series::new(label.clone(), n, members.iter().map(|&(x, group)| [x, y(group)]).collect())
        };
        self.series.iter().enumerate().map(curve).collect()
    }
}

fn time_against(option: &str, groups: &[&Group<'_>], conditions: &str) -> String {
    let sweep = Sweep::of(option, groups);
    let median = |group: &Group<'_>| group.estimate(|run| run.frame_ms.p50);
    let mut curves = sweep.curves(|group| group.estimate(|run| run.frame_ms.p99).value);
    curves.iter_mut().for_each(|curve| curve.is_dashed = true);
    let mut medians = sweep.curves(|group| median(group).value);
    for (curve, (_, members)) in medians.iter_mut().zip(&sweep.series) {
        let bar = |&(x, group): &(f64, &Group<'_>)| {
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

fn memory_against(option: &str, groups: &[&Group<'_>], conditions: &str) -> String {
    let sweep = Sweep::of(option, groups);
    let curves = sweep.curves(|group| group.worst(Figures::memory_mib));
    let (y, title) =
        (Axis::fitting("peak memory (MiB)", all(&curves, 1)), format!("Memory against {option}"));
    chart::lines(Heading(&title, conditions), [sweep.axis, y], &curves, sweep.marks, None)
}

fn quality(heading: Heading<'_>, groups: &[&Group<'_>]) -> String {
    let dot = |(n, group): (usize, &&Group<'_>)| {
        let point = [group.quality()?.pixel_rmse, group.estimate(|run| run.frame_ms.p50).value];
        Some(Series::new(group.case.swept.label(), n, vec![point]))
    };
    let dots = Vec::from_iter(groups.iter().enumerate().filter_map(dot));
    let x = Axis::linear("pixel error (RMSE, in sRGB steps of 255)", all(&dots, 0));
    let y = Axis::fitting("median frame time (ms)", all(&dots, 1));
    chart::lines(heading, [x, y], &dots, Marks::Dots, Some((1, FRAME_BUDGET_MS)))
}

fn passes(heading: Heading<'_>, groups: &[&Group<'_>]) -> String {
    let mut seen = BTreeSet::new();
    let runs = groups.iter().flat_map(|group| &group.figures);
    let names = runs.flat_map(|run| run.gpu_pass_mean_ms.keys().map(String::as_str));
    let names = Vec::from_iter(names.filter(|name| seen.insert(*name)));
    let row = |group: &&Group<'_>| {
        let time = |run: &Figures, name: &str| run.gpu_pass_mean_ms.get(name)?.as_f64();
        let part = |&name: &&str| mean(group.values(|run| time(run, name).unwrap_or(0.0)));
        (group.case.swept.label(), names.iter().map(part).collect())
    };
    chart::stacks(
        heading,
        "mean time a frame (ms)",
        &names,
        &Vec::from_iter(groups.iter().map(row)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_a_long_run_keeps_its_one_slow_frame() {
        let mut times = vec![1.0; 100_001];
        times[54_321] = 99.0;
        let (peaks, cumulative) = (peaks(&times), cumulative(times));
        assert!(peaks.len() <= MAX_POINTS && peaks.contains(&[54_321.0, 99.0]));
        let [ms, percent] = *cumulative.last().unwrap();
        assert!(ms == 99.0 && (percent - 100.0).abs() < 1e-9);
    }
}
