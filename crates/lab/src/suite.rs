//! The suite: a fixed, versioned set of cases by which machines are compared.

use farfield_engine::Adapter;
use serde::{Deserialize, Serialize};

use crate::experiment::Case;
use crate::{Error, Estimate, Experiment, Figure, Options, Results, Scenario};

/// A software driver draws pictures whose sides are this many times shorter.
const SMALL_DIVISOR: u32 = 8;

/// What an experiment records of the suite that it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Suite {
    pub(crate) version: u32,
    /// Whether this is the small version, for a software driver.
    pub(crate) small: bool,
    /// Why `verify` failed, if it did.
    pub(crate) verify_failure: Option<String>,
    /// The cases that count towards the score.
    scored: Vec<String>,
    /// The cases that need a feature which the device lacks.
    pub(crate) skipped: Vec<String>,
}

/// The contents of `suite.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Definition {
    version: u32,
    runs: u32,
    options: Options,
    small: Options,
    case: Vec<CaseDefinition>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseDefinition {
    name: String,
    scenario: String,
    #[serde(default)]
    scored: bool,
    #[serde(default)]
    options: Options,
}

fn definition() -> Definition {
    toml::from_str(farfield_scenarios::SUITE).expect("a test parses the suite")
}

impl Experiment {
    /// The suite, for `adapter`. `verify_failure` says why `verify` failed on it, if it did.
    pub fn suite(adapter: &Adapter, verify_failure: Option<String>) -> Result<Self, Error> {
        let Definition { version, runs, options: pinned, small: small_options, case } =
            definition();
        let small = adapter.is_software();
        let mut suite =
            Suite { version, small, verify_failure, scored: Vec::new(), skipped: Vec::new() };
        let mut cases = Vec::new();
        for CaseDefinition { name, scenario, scored, options } in case {
            let mut options = pinned.with(&options);
            let view = options.parse().map_err(Error::Usage)?.view;
            if view.draw.unwrap_or_default().check(adapter).is_err() {
                suite.skipped.push(name);
                continue;
            }
            if let Some([width, height]) = view.size.filter(|_| small) {
                let size = format!("{}x{}", width / SMALL_DIVISOR, height / SMALL_DIVISOR);
                options = options.with(&small_options);
                options.set("size", &size).map_err(Error::Usage)?;
            }
            suite.scored.extend(scored.then(|| name.clone()));
            let (software, swept) = Default::default();
            let scenario =
                Scenario { name, options, software, ..Scenario::open(scenario.as_ref())? };
            cases.push(Case { scenario, swept });
        }
        Ok(Self {
            runs: if small { 1 } else { runs },
            cases,
            suite: Some(suite),
            sources: Vec::new(),
        })
    }
}

impl Results {
    /// The suite's score: the geometric mean of the scored cases' median frames a second. The error
    /// says why there is none.
    pub(crate) fn score(&self) -> Result<f64, &'static str> {
        let suite = self.experiment.suite.as_ref().ok_or("this is not the suite")?;
        let machine = &self.machine;
        if suite.small {
            return Err("a software driver runs a small version");
        } else if suite.verify_failure.is_some() {
            return Err("verify failed");
        } else if machine.validation || machine.tracy || machine.debug_assertions {
            return Err("validation, Tracy or debug assertions slowed the frames");
        }
        let cases = self.cases();
        let rate = |name: &String| {
            let case = cases.iter().find(|case| case.case.scenario.name == *name)?;
            let is_whole =
                case.figures.len() == self.experiment.runs as usize && !case.is_coarsened();
            Some(1000.0 / case.mean(Figure::FrameMsP50).filter(|_| is_whole)?.value)
        };
        let rates: Option<Vec<f64>> = suite.scored.iter().map(rate).collect();
        Ok(Estimate::mean(&rates.ok_or("a scored case failed or ran short of memory")?).value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_option_is_pinned_or_is_known_not_to_need_it() {
        let follow_the_scene =
            "camera look-at sun fog fog-colour atlas blocks param shaders region";
        let of_other_worlds = "dimension finished-only skip-damaged plain-blocks height-scale cell-size sea-level encoding colour-map resolution up threshold";
        let of_the_machine = "gpu validate without threads warmup";
        let unset = "quality quality-every nodes-per-frame";
        let free = [follow_the_scene, of_other_worlds, of_the_machine, unset].join(" ");
        let pinned = definition().options;
        for name in Options::names() {
            assert_ne!(
                pinned.get(name).is_some(),
                free.split(' ').any(|one| one == name),
                "{name}"
            );
        }
    }

    #[test]
    fn the_score_is_the_geometric_mean_of_the_frame_rates_of_a_clean_run() {
        let folder =
            concat!(env!("CARGO_MANIFEST_DIR"), "/../cli/tests/fixtures/fdd6234/scenarios");
        let mut results = Results::open(folder.as_ref()).unwrap();
        let machine = &mut results.machine;
        (machine.validation, machine.debug_assertions) = (false, false);
        for (run, ms) in results.runs.iter_mut().zip([2.0, 8.0, 1000.0]) {
            run.figures.as_mut().unwrap().frame_ms.p50 = ms;
        }
        let scored = results.runs[..2].iter().map(|run| run.scenario.clone()).collect();
        let suite =
            Suite { version: 1, small: false, verify_failure: None, scored, skipped: Vec::new() };
        results.experiment.suite =
            Some(Suite { verify_failure: Some("holes".into()), ..suite.clone() });
        assert_eq!(results.score(), Err("verify failed"));
        results.experiment.suite = Some(suite);
        assert!((results.score().unwrap() - 250.0).abs() < 1e-9);
        results.runs[0].figures = None;
        assert!(results.score().is_err());
    }
}
