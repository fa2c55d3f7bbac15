//! The runs of one case, and its ratios to another case.

use farfield_engine::LevelStats;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::experiment::Case;
use crate::quality::Quality;
use crate::results::{Figures, Run};
use crate::{Estimate, Figure, Options};

/// The runs of one scenario with one value of each swept option.
#[derive(Clone, Debug)]
pub struct CaseResults<'a> {
    pub(crate) case: &'a Case,
    pub(crate) runs: Vec<&'a Run>,
    /// The figures of the runs that succeeded.
    pub(crate) figures: Vec<&'a Figures>,
}

/// The ratios of one case to the first case of its scenario, as written to `results.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ratios {
    case: usize,
    first_case: usize,
    swept: Options,
    /// The swept options by which the two cases show different scenes, and have different references.
    #[serde(default)]
    scene_differs_in: Vec<String>,
    /// Each figure's ratio, as its `value` and its `interval`.
    figures: Map<String, Value>,
}

/// The index of the first case that has the same scenario as `case`.
pub(crate) fn first_of(cases: &[CaseResults<'_>], case: &CaseResults<'_>) -> usize {
    cases.iter().position(|one| one.case.scenario.name == case.case.scenario.name).unwrap_or(0)
}

pub(crate) fn ratios(cases: &[CaseResults<'_>]) -> Vec<Ratios> {
    let ratios = |(case, own): (usize, &CaseResults<'_>)| {
        let first_case = first_of(cases, own);
        let ratio = |figure: &Figure<'_>| {
            Some((figure.name(), json!(own.ratio_to(&cases[first_case], *figure)?)))
        };
        let figures = Figure::HEADLINES.iter().filter_map(ratio).collect();
        let scene_differs_in = own.case.scene_differences(cases[first_case].case);
        Ratios { case, first_case, swept: own.case.swept.clone(), scene_differs_in, figures }
    };
    cases
        .iter()
        .enumerate()
        .filter(|(_, own)| own.case.swept != Options::default())
        .map(ratios)
        .collect()
}

impl<'a> CaseResults<'a> {
    /// The case's label, such as `vista distance=1024`.
    pub fn label(&self) -> String {
        self.case.label()
    }

    /// The value that an option had, whether it was given, swept or resolved.
    pub fn option(&self, name: &str) -> Option<&'a str> {
        self.options().unwrap_or(&self.case.scenario.options).get(name)
    }

    /// The cost of each level in the case's picture.
    pub fn levels(&self) -> &'a [LevelStats] {
        self.figures.first().map_or(&[], |figures| &figures.levels)
    }

    /// The value of `figure` in each run that succeeded. A quality figure has only one value. The
    /// list is empty if any run lacks the figure, since the rest alone would bias the result.
    pub fn each_run(&self, figure: Figure<'_>) -> Vec<f64> {
        let values = self.figures.iter().map(|run| figure.of(run));
        match figure.is_of_quality() {
            true => values.flatten().take(1).collect(),
            false => values.collect::<Option<_>>().unwrap_or_default(),
        }
    }

    /// The geometric mean of [`Self::each_run`].
    pub fn mean(&self, figure: Figure<'_>) -> Option<Estimate> {
        Some(self.each_run(figure))
            .filter(|values| !values.is_empty())
            .map(|values| Estimate::mean(&values))
    }

    /// This case's figure divided by that of another case of the experiment. Runs of the same round
    /// are paired, which cancels drift between rounds. `None` if the other case's figure is 0.
    pub fn ratio_to(&self, other: &Self, figure: Figure<'_>) -> Option<Estimate> {
        let (own, others) = (self.mean(figure)?.value, other.mean(figure)?.value);
        let of = |run: &Run| figure.of(run.figures.as_ref()?);
        let ratio = |run: &&Run| {
            let partner = other.runs.iter().find(|one| one.repeat == run.repeat)?;
            Some(of(run)? / of(partner).filter(|value| *value > 0.0)?)
        };
        match &Vec::from_iter(self.runs.iter().filter_map(ratio))[..] {
            [] => (others > 0.0).then(|| Estimate::mean(&[own / others])),
            ratios => Some(Estimate::mean(ratios)),
        }
    }

    /// The resolved options of the first run that succeeded.
    pub(crate) fn options(&self) -> Option<&'a Options> {
        self.runs.iter().find(|run| run.figures.is_some()).map(|run| &run.options)
    }

    pub(crate) fn picture(&self) -> Option<&'a str> {
        self.figures.iter().find_map(|figures| figures.picture.as_deref())
    }

    pub(crate) fn quality(&self) -> Option<&'a Quality> {
        self.figures.iter().find_map(|figures| figures.quality.as_ref())
    }

    pub(crate) fn values(&self, figure: impl Fn(&Figures) -> f64) -> Vec<f64> {
        self.figures.iter().map(|figures| figure(figures)).collect()
    }

    pub(crate) fn estimate(&self, figure: impl Fn(&Figures) -> f64) -> Estimate {
        Estimate::mean(&self.values(figure))
    }

    pub(crate) fn worst(&self, figure: impl Fn(&Figures) -> f64) -> f64 {
        self.values(figure).into_iter().fold(0.0, f64::max)
    }

    /// Whether the memory budget forced coarser detail than was asked for.
    pub(crate) fn is_coarsened(&self) -> bool {
        let asked = self.options().and_then(|options| options.get("lod-pixels")?.parse().ok());
        asked.is_some_and(|asked: f64| self.worst(|run| run.lod_pixels_achieved) > asked)
    }
}
