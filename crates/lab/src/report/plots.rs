//! Which charts a scenario gets, and what goes into each.

use std::collections::BTreeSet;

use super::axis::Axis;
use super::chart::{self, Heading, Marks, Series, all};
use super::sweep::{TIME, counts_against, time_against};
use super::{errors, levels};
use crate::case::CaseResults;
use crate::experiment::slug;
use crate::measure::FRAME_BUDGET_MS;
use crate::results::Figures;
use crate::scenario::Mode;
use crate::statistics::mean;
use crate::{Error, Experiment, Figure, Results, frames};

pub(super) const FOLDER: &str = "plots";
/// The most points that a curve keeps.
const MAX_POINTS: usize = 1000;

pub(super) struct Plot {
    pub(super) scenario: String,
    /// The SVG file's path, relative to the results' folder.
    pub(super) file: String,
    pub(super) svg: String,
    pub(super) caption: &'static str,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    Against(&'a str, Cost),
    Error(Cost),
    QuadsByLevel,
    MemoryByLevel,
    PixelsByLevel,
    BuildByLevel,
    CoarseByFrame,
    ErrorByFrame,
    Timeline,
    Distribution,
    Passes,
}

#[derive(Clone, Copy)]
enum Cost {
    Time,
    Memory,
    Meshes,
    Quads,
    Nodes,
}

impl Cost {
    /// The cost's name in titles and file names, its axis label, and the figures that it plots.
    fn parts(self) -> (&'static str, &'static str, &'static [Figure<'static>]) {
        match self {
            Self::Time => ("time", "median frame time (ms)", &[Figure::FrameMsP50]),
            Self::Memory => ("memory", "peak memory (MiB)", &[Figure::MemoryMib]),
            Self::Meshes => ("meshes", "size of the resident meshes (MiB)", &[Figure::MeshesMib]),
            Self::Quads => ("quads", "quads", &[Figure::QuadsDrawn, Figure::QuadsResident]),
            Self::Nodes => ("nodes", "nodes resident", &[Figure::NodesResident]),
        }
    }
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
        let costs = [Cost::Time, Cost::Memory, Cost::Quads, Cost::Nodes];
        let sweeps = swept.into_iter().flat_map(|name| costs.map(|cost| Kind::Against(name, cost)));
        let errors = [Cost::Quads, Cost::Meshes, Cost::Memory, Cost::Time].map(Kind::Error);
        let levels =
            [Kind::QuadsByLevel, Kind::MemoryByLevel, Kind::PixelsByLevel, Kind::BuildByLevel];
        let frames = [
            Kind::CoarseByFrame,
            Kind::ErrorByFrame,
            Kind::Timeline,
            Kind::Distribution,
            Kind::Passes,
        ];
        for kind in errors.into_iter().chain(sweeps).chain(levels).chain(frames) {
            let name = match kind {
                Kind::Against(option, cost) => format!("{}-by-{}", cost.parts().0, slug(option)),
                Kind::Error(cost) => format!("{}-by-error", cost.parts().0),
                Kind::QuadsByLevel => "quads-by-level".into(),
                Kind::MemoryByLevel => "memory-by-level".into(),
                Kind::PixelsByLevel => "pixels-by-level".into(),
                Kind::BuildByLevel => "build-time-by-level".into(),
                Kind::CoarseByFrame => "coarse-pixels-by-frame".into(),
                Kind::ErrorByFrame => "error-by-frame".into(),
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

pub(super) fn draw(results: &Results, groups: &[CaseResults<'_>]) -> Result<Vec<Plot>, Error> {
    let column =
        |run: &Figures, name| frames::read_column(&results.folder.join(&run.frames_csv), name);
    let times =
        |run: &Figures| Ok(Vec::from_iter(column(run, "frame_ms")?.into_iter().map(|[_, ms]| ms)));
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
            Kind::Against(option, Cost::Time) => (
                time_against(option, &groups, conditions),
                "Filled: the median frame, with its 95% interval where there are several runs. \
                 Hollow: the 99th percentile.",
            ),
            Kind::Against(option, cost) => {
                let (word, unit, figures) = cost.parts();
                let (more, caption) = match cost {
                    Cost::Memory => {
                        ("", "The peak of the world's data on the CPU plus its peak on the GPU.")
                    }
                    Cost::Quads => (
                        ": drawn (filled) and resident (hollow)",
                        "Means over the frames. Counts hold on any machine.",
                    ),
                    _ => ("", "The nodes with a mesh on the GPU, as a mean over the frames."),
                };
                let title =
                    format!("{}{} against {option}{more}", word[..1].to_uppercase(), &word[1..]);
                (
                    counts_against(option, &groups, Heading(&title, conditions), unit, figures),
                    caption,
                )
            }
            Kind::Error(_) if groups.iter().all(|group| group.quality().is_none()) => continue,
            Kind::Error(cost) => {
                let (word, unit, figures) = cost.parts();
                let (title, unit) = (
                    format!("Error against {word}"),
                    if unit == "quads" { "quads drawn" } else { unit },
                );
                (
                    errors::against(Heading(&title, conditions), unit, &groups, figures[0]),
                    "Lower and further left is better. A point's label is its pixel target.",
                )
            }
            Kind::QuadsByLevel => (
                levels::stacks(heading("Quads drawn by level"), "quads", &groups, |one| {
                    one.quads_drawn as f64
                }),
                "In each case's picture. The colours are those of <code>--view lod</code>.",
            ),
            Kind::MemoryByLevel => (
                levels::stacks(heading("Meshes by level"), "MiB", &groups, levels::mib),
                "All that is resident, in view or not.",
            ),
            Kind::PixelsByLevel => (
                levels::stacks(heading("Pixels by level"), "pixels", &groups, |one| {
                    one.pixels as f64
                }),
                "In each case's picture, without the sky.",
            ),
            Kind::BuildByLevel => (
                levels::stacks(heading("Generating and meshing by level"), "ms", &groups, |one| {
                    one.generate_ms + one.mesh_ms
                }),
                "The time of all workers, over the whole of each case's first run.",
            ),
            Kind::CoarseByFrame if groups[0].case.scenario.mode == Mode::Steady => continue,
            Kind::CoarseByFrame | Kind::ErrorByFrame => {
                let (name, title, unit, marks, caption) = match kind {
                    Kind::CoarseByFrame => (
                        "coarse_pixel_share",
                        "Coarse pixels over the run",
                        "share of the ground's pixels",
                        Marks::Lines,
                        "Pixels that show a node whose error is over the target, in the first run of each case.",
                    ),
                    _ => (
                        "flip_ground",
                        "Error over the run",
                        "FLIP on the ground",
                        Marks::Both,
                        "Frames as they were drawn, each against the truth from its own camera.",
                    ),
                };
                let curves = curves(&groups, |group| Ok(peaks(&column(group.figures[0], name)?)))?;
                if all(&curves, 0).next().is_none() {
                    continue;
                }
                let axes = [
                    Axis::linear("frame", all(&curves, 0).chain([4.0])),
                    Axis::linear(unit, all(&curves, 1).chain([0.01])),
                ];
                (chart::lines(heading(title), axes, &curves, marks, None), caption)
            }
            Kind::Timeline => {
                let curves =
                    curves(&groups, |group| Ok(peaks(&column(group.figures[0], "frame_ms")?)))?;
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
                    let runs: Result<Vec<_>, Error> =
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
    groups: &[&CaseResults<'_>],
    points: impl Fn(&CaseResults<'_>) -> Result<Vec<[f64; 2]>, Error>,
) -> Result<Vec<Series>, Error> {
    let curve = |(n, group): (_, &&CaseResults<'_>)| {
        Ok(Series::new(group.case.swept.label(), n, points(group)?))
    };
    groups.iter().enumerate().map(curve).collect()
}

/// Thins a long run's points for plotting. The highest point of each bucket is kept, so that
/// no stutter is lost.
fn peaks(points: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let stretches = points.chunks(points.len().div_ceil(MAX_POINTS).max(1));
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

fn passes(heading: Heading<'_>, groups: &[&CaseResults<'_>]) -> String {
    let mut seen = BTreeSet::new();
    let runs = groups.iter().flat_map(|group| &group.figures);
    let names = runs.flat_map(|run| run.gpu_pass_mean_ms.keys().map(String::as_str));
    let names = Vec::from_iter(names.filter(|name| seen.insert(*name)));
    let row = |group: &&CaseResults<'_>| {
        let time = |run: &Figures, name: &str| run.gpu_pass_mean_ms.get(name)?.as_f64();
        let part = |&name: &&str| mean(group.values(|run| time(run, name).unwrap_or(0.0)));
        (group.case.swept.label(), names.iter().map(part).collect())
    };
    let parts = (0..).zip(&names).map(|(n, name)| (name.to_string(), chart::colour(n).into()));
    let rows = Vec::from_iter(groups.iter().map(row));
    chart::stacks(heading, "mean time a frame (ms)", &Vec::from_iter(parts), &rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_a_long_run_keeps_its_one_slow_frame() {
        let mut times = vec![1.0; 100_001];
        times[54_321] = 99.0;
        let points = Vec::from_iter((0..).zip(&times).map(|(frame, &ms)| [f64::from(frame), ms]));
        let (peaks, cumulative) = (peaks(&points), cumulative(times));
        assert!(peaks.len() <= MAX_POINTS && peaks.contains(&[54_321.0, 99.0]));
        let [ms, percent] = *cumulative.last().unwrap();
        assert!(ms == 99.0 && (percent - 100.0).abs() < 1e-9);
    }
}
