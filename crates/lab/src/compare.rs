//! Two sets of results, case by case, as ratios with confidence intervals.

use std::collections::BTreeSet;

use farfield_options::{Parser, tags, text};
use serde::Serialize;

use crate::case::CaseResults;
use crate::options::{declaration, is_tagged};
use crate::report::{Table, figure};
use crate::statistics::{Estimate, mean};
use crate::{Error, Figure, Options, Results};

const DEFAULT_THRESHOLD_PERCENT: f64 = 5.0;

/// Results B compared with the baseline A. Serializes as the output of `farfield compare --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Whether B is slower past the threshold in any case, or fails where A did not.
    pub regression: bool,
    /// Differences between A and B that may make the comparison unfair.
    pub warnings: Vec<String>,
    threshold_percent: f64,
    /// Whether either side was drawn by a software driver.
    software: bool,
    /// The scores of two suites, if both have one.
    scores: Option<[f64; 2]>,
    #[serde(skip)]
    is_of_suites: bool,
    cases: Vec<Pair>,
}

#[derive(Clone, Debug, Serialize)]
struct Pair {
    scenario: String,
    swept: Options,
    /// The options in which B differs.
    differences: Vec<String>,
    runs: [usize; 2],
    failed_runs: [usize; 2],
    metrics: Vec<Change>,
}

#[derive(Clone, Debug, Serialize)]
struct Change {
    metric: String,
    a: f64,
    b: f64,
    /// B divided by A. Above 1, B is slower or larger.
    ratio: f64,
    /// The ratio's 95% confidence interval over runs. `None` if either side has a single run.
    interval: Option<[f64; 2]>,
    verdict: &'static str,
    regression: bool,
}

impl Comparison {
    /// Compares `b` with `a`. A regression is a p50 or p99 frame time that is slower by more than
    /// the threshold, with a confidence interval that excludes 1. Single runs have no interval, so
    /// only their p50 is tested, and only if a threshold is given.
    pub fn new(a: &Results, b: &Results, threshold_percent: Option<f64>) -> Result<Self, Error> {
        let mut warnings = Vec::new();
        for ((what, a), (_, b)) in a.machine.conditions().into_iter().zip(b.machine.conditions()) {
            if a != b {
                warnings
                    .push(format!("different machines or builds: {what} is {a} in A, {b} in B"));
            }
        }
        let suites = a.experiment.suite.as_ref().zip(b.experiment.suite.as_ref());
        if let Some((a, b)) = suites.filter(|(a, b)| (a.version, a.small) != (b.version, b.small)) {
            let [a, b] = [a, b].map(|it| {
                format!("{}suite {}", if it.small { "the small " } else { "" }, it.version)
            });
            return Err(Error::DifferentScenes(format!("A is {a} and B is {b}")));
        }
        let sides = [("A", a), ("B", b)];
        for (side, _) in sides.iter().filter(|(_, results)| !results.complete) {
            warnings.push(format!("{side} was interrupted, and lacks some of its runs"));
        }
        let groups = [a.cases(), b.cases()];
        let same = |a: &CaseResults<'_>, b: &CaseResults<'_>| {
            // If each side has just one case, the two are compared even if their names differ.
            a.case.label() == b.case.label() || groups.iter().all(|side| side.len() == 1)
        };
        for (n, (side, _)) in sides.iter().enumerate() {
            let alone = groups[n].iter().filter(|one| !groups[1 - n].iter().any(|o| same(one, o)));
            warnings.extend(alone.map(|one| format!("{} is only in {side}", one.case.label())));
        }
        let mut cases = Vec::new();
        for a in &groups[0] {
            if let Some(b) = groups[1].iter().find(|b| same(a, b)) {
                cases.push(Pair::new(a, b, threshold_percent, &mut warnings)?);
            }
        }
        let has_failed = |pair: &Pair| pair.failed_runs[0] == 0 && pair.failed_runs[1] > 0;
        if cases.iter().all(|pair| pair.metrics.is_empty() && !has_failed(pair)) {
            let why = format!("A and B have no measured case in common ({})", warnings.join("; "));
            return Err(Error::DifferentScenes(why));
        }
        let mut changes = cases.iter().flat_map(|pair| &pair.metrics);
        if cases
            .iter()
            .filter_map(|pair| pair.metrics.first())
            .any(|change| change.interval.is_none())
        {
            let why = "one run gives no confidence interval, so a change cannot be told from noise";
            warnings.push(format!("{why}: use --runs 5"));
        }
        Ok(Self {
            regression: changes.any(|change| change.regression) || cases.iter().any(has_failed),
            warnings,
            threshold_percent: threshold_percent.unwrap_or(DEFAULT_THRESHOLD_PERCENT),
            software: a.machine.software || b.machine.software,
            scores: a.score().ok().zip(b.score().ok()).map(<[f64; 2]>::from),
            is_of_suites: suites.is_some(),
            cases,
        })
    }

    /// Formats the comparison for a terminal, without its warnings.
    pub fn table(&self) -> String {
        let mut text = String::new();
        if self.software {
            text += "A software driver drew frames on the CPU: these are not a GPU's times.\n\n";
        }
        if self.is_of_suites {
            text += &self.table_of_suites();
        }
        for pair in self.cases.iter().filter(|_| !self.is_of_suites) {
            let ([a, b], swept) = (pair.runs, pair.swept.label());
            text += format!("{} {swept}", pair.scenario).trim_end();
            text += &format!(" (runs: {a} in A, {b} in B)\n");
            pair.differences.iter().for_each(|difference| text += &format!("{difference}\n"));
            let mut table = Table::new(["metric", "A", "B", "B/A", "95% interval", "B is"]);
            table.rows.extend(pair.metrics.iter().map(|change| change.row(&change.metric)));
            text += &format!("{}\n", table.text());
        }
        let verdict = if self.regression { "A regression" } else { "No regression shown" };
        format!("{text}{verdict}, at a threshold of {}%.", self.threshold_percent)
    }

    /// One row for each case, with its median frame time, and then the scores.
    fn table_of_suites(&self) -> String {
        let mut table = Table::new(["p50 ms", "A", "B", "B/A", "95% interval", "B is"]);
        table.rows.extend(self.cases.iter().map(|pair| match pair.metrics.first() {
            Some(change) => change.row(&pair.scenario),
            None => vec![pair.scenario.clone(), "failed".into()],
        }));
        let scores = self.scores.map(|[a, b]| {
            format!("score: {} in A and {} in B, a ratio of {:.3}", figure(a), figure(b), b / a)
        });
        format!("{}\n{}\n", table.text(), scores.unwrap_or("Not both suites have a score.".into()))
    }
}

impl Change {
    fn row(&self, name: &str) -> Vec<String> {
        let interval = self.interval.map(|[low, high]| format!("{low:.3} to {high:.3}"));
        let verdict =
            format!("{}{}", self.verdict, if self.regression { ": REGRESSION" } else { "" });
        let ratio = format!("{:.3}", self.ratio);
        vec![
            name.into(),
            figure(self.a),
            figure(self.b),
            ratio,
            interval.unwrap_or("none".into()),
            verdict,
        ]
    }
}

impl Pair {
    fn new(
        a: &CaseResults<'_>,
        b: &CaseResults<'_>,
        threshold_percent: Option<f64>,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let label = a.case.label();
        let differences = differences(a, b)
            .map_err(|why| Error::DifferentScenes(format!("in {label}, {why}")))?;
        let failed_runs = [a, b].map(|side| side.runs.len() - side.figures.len());
        if failed_runs != [0, 0] {
            let [a, b] = failed_runs;
            warnings.push(format!("{label}: runs failed and are left out, {a} in A and {b} in B"));
        }
        let has_one_method = has_one_method(a, b);
        if !has_one_method {
            warnings.push(format!(
                "{label}: one side is from a release that measured streaming and edits in another way, so \
                 those figures are not compared. Jumps and edits lie elsewhere, and the worlds' blocks are not checked"
            ));
        }
        let incomplete = [a, b].map(|side| 100.0 * mean(side.values(|run| run.incomplete_share)));
        let cells = [a, b].map(|side| side.worst(|run| run.lod_pixels_achieved));
        if !a.figures.is_empty()
            && (incomplete[1] > incomplete[0] + 5.0 || cells[1] > 1.05 * cells[0])
        {
            warnings.push(format!(
                "{label}: B drew less of the world, with {:.0}% of frames incomplete and cells of \
                 {:.2} pixels, against {:.0}% and {:.2}",
                incomplete[1], cells[1], incomplete[0], cells[0]
            ));
        }
        let limit = 1.0 + threshold_percent.unwrap_or(DEFAULT_THRESHOLD_PERCENT) / 100.0;
        let references = [a, b].map(|side| {
            side.quality()
                .map(|one| (one.reference_kind, one.reference_lod_pixels, one.flip.is_some()))
        });
        let has_one_truth = references[0] == references[1];
        if !has_one_truth && references.iter().all(Option::is_some) {
            warnings.push(format!("{label}: the references differ, so quality is not compared"));
        }
        let passes = [a, b]
            .into_iter()
            .flat_map(|side| &side.figures)
            .flat_map(|run| run.gpu_pass_mean_ms.keys());
        let passes = BTreeSet::from_iter(passes).into_iter().map(|name| Figure::PassMs(name));
        let is_cost = |metric: &Figure<'_>| match metric {
            Figure::Flip | Figure::FlipGround | Figure::FlipGroundOverFrames => has_one_truth,
            Figure::FullDetailMs | Figure::EditLatencyMsP50 => has_one_method,
            metric => *metric != Figure::FarthestVisibleBlocks,
        };
        let metrics = Figure::HEADLINES.iter().copied().filter(is_cost).chain(passes);
        let change = |metric: Figure<'_>| {
            let [runs_a, runs_b] = [a, b].map(|side| side.each_run(metric));
            let (a, b) = (a.mean(metric)?.value, b.mean(metric)?.value);
            // Skip a metric whose baseline is 0, since its ratio is undefined.
            (a > 0.0 || metric == Figure::FrameMsP50).then_some(())?;
            let Estimate { value: ratio, interval } = Estimate::ratio(&runs_a, &runs_b);
            let is_timing = matches!(metric, Figure::FrameMsP50 | Figure::FrameMsP99);
            // Quality is measured once, and has no noise.
            let (verdict, is_decisive) =
                match interval.or(metric.is_of_quality().then_some([ratio; 2])) {
                    Some([low, _]) if low > 1.0 + 1e-9 => ("worse", is_timing),
                    Some([_, high]) if high < 1.0 - 1e-9 => ("better", false),
                    Some(_) => ("within noise", false),
                    None => (
                        "not known from one run",
                        metric == Figure::FrameMsP50 && threshold_percent.is_some(),
                    ),
                };
            let regression = is_decisive && ratio > limit;
            Some(Change { metric: metric.name(), a, b, ratio, interval, verdict, regression })
        };
        Ok(Self {
            scenario: a.case.scenario.name.clone(),
            swept: a.case.swept.clone(),
            differences,
            runs: [a.figures.len(), b.figures.len()],
            failed_runs,
            metrics: metrics.filter_map(change).collect(),
        })
    }
}

fn has_one_method(a: &CaseResults<'_>, b: &CaseResults<'_>) -> bool {
    a.figures.first().zip(b.figures.first()).is_none_or(|(a, b)| a.method == b.method)
}

/// Lists the options in which the two cases differ. Fails with the reason if they show different
/// scenes.
fn differences(a: &CaseResults<'_>, b: &CaseResults<'_>) -> Result<Vec<String>, String> {
    let [script_a, script_b] =
        [a, b].map(|side| &side.case.scenario).map(|s| (s.mode, &s.path, s.edits));
    if script_a != script_b {
        return Err("the camera path, the mode or the edits differ".into());
    }
    let (Some(options_a), Some(options_b)) = (a.options(), b.options()) else { return Ok(vec![]) };
    let names = BTreeSet::from_iter(options_a.iter().chain(options_b.iter()).map(|(name, _)| name));
    let file_name = |path: &str| path.rsplit(['/', '\\']).next().map(str::to_owned);
    let warms_up_by_time = [a, b].iter().all(|side| side.figures[0].warmup_settled.is_some());
    let mut differences = Vec::new();
    for name in names {
        // Results from before an option existed were made with its default.
        let default = declaration(name).and_then(|option| (option.default)());
        let [a, b] = [options_a, options_b]
            .map(|options| options.get(name).or(default.as_deref()).unwrap_or("not set"));
        if is_same(a, b)
            || (name == "warmup" && warms_up_by_time)
            || (name == "world" && file_name(a) == file_name(b))
        {
            continue;
        }
        differences.push(format!("{name} is {a} in A and {b} in B"));
        if is_tagged(name, tags::SCENE) {
            return Err(differences.remove(differences.len() - 1));
        }
    }
    if has_one_method(a, b) && a.figures[0].world_hash != b.figures[0].world_hash {
        return Err("the worlds have the same name and different blocks".into());
    }
    Ok(differences)
}

/// Whether two option values are equal. Coordinates get a tolerance, because their last digits vary
/// between systems.
fn is_same(a: &str, b: &str) -> bool {
    let [point_a, point_b] = [a, b].map(|point| text::POINT.parse(point));
    a == b || matches!((point_a, point_b), (Ok(a), Ok(b)) if a.abs_diff_eq(b, 1e-5))
}
