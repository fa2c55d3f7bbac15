//! An experiment: every combination of scenario, swept value and repeat, run in shuffled order.

use std::path::PathBuf;

use farfield_options::tags;
use serde::{Deserialize, Serialize};

use crate::options::{declaration, is_tagged};
use crate::suite::Suite;
use crate::{Error, Options, Scenario};

const MAX_CASES: usize = 10_000;

/// The cases to run, and how often to run each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    /// How often each case is run.
    pub runs: u32,
    pub(crate) cases: Vec<Case>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) suite: Option<Suite>,
    /// The files that the experiment was read from, which its outputs must not replace.
    #[serde(skip)]
    pub(crate) sources: Vec<PathBuf>,
}

/// A scenario with one value of each swept option.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Case {
    /// The scenario, with the swept values applied to its options.
    pub(crate) scenario: Scenario,
    pub(crate) swept: Options,
}

impl Case {
    pub(crate) fn label(&self) -> String {
        format!("{} {}", self.scenario.name, self.swept.label()).trim_end().into()
    }

    /// The swept options in which `other` differs, and which change the scene or its look.
    pub(crate) fn scene_differences(&self, other: &Self) -> Vec<String> {
        let differing =
            self.swept.iter().filter(|&(name, value)| other.swept.get(name) != Some(value));
        let is_of_scene = |name: &&str| is_tagged(name, tags::SCENE) || is_tagged(name, tags::LOOK);
        differing.map(|(name, _)| name).filter(is_of_scene).map(str::to_owned).collect()
    }
}

impl Experiment {
    /// Gives an option the same value in every case.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let mut given = Options::default();
        given.set(name, value).map_err(Error::Usage)?;
        given.iter().try_for_each(|(name, _)| self.check_not_swept(name))?;
        for Case { scenario, .. } in &mut self.cases {
            given.iter().for_each(|(name, _)| scenario.software.remove(name));
            scenario.options = scenario.options.with(&given);
        }
        Ok(())
    }

    /// Repeats every case for each value of `OPTION=A,B,…`. Values that contain commas are
    /// separated by `;`. A value of `off` is `none`, or names joined by `+`.
    pub fn sweep(&mut self, sweep: &str) -> Result<(), Error> {
        let wrong = |why: &str| Error::Usage(format!("--sweep {sweep}: {why}"));
        let (name, values) = sweep
            .split_once('=')
            .ok_or_else(|| wrong("expected OPTION=A,B,…, such as distance=1024,16384"))?;
        let name = &name.trim().trim_start_matches('-').replace('_', "-");
        self.check_not_swept(name)?;
        if name == crate::options::PARAM {
            return Err(wrong("expected param.NAME=A,B,…"));
        }
        let form = declaration(name).map_or("", |option| option.value);
        let has_commas = form.contains(',') && !form.ends_with('…');
        let separator = if values.contains(';') || has_commas { ';' } else { ',' };
        let mut points: Vec<Options> = Vec::new();
        for value in values.split(separator) {
            let mut point = Options::default();
            point.set(name, value).map_err(|why| wrong(&why))?;
            if points.contains(&point) {
                return Err(wrong(&format!("{value} is there twice. To repeat runs, use --runs")));
            }
            points.push(point);
        }
        if self.cases.len() * points.len() > MAX_CASES {
            return Err(wrong(&format!("the sweeps multiply to more than {MAX_CASES} cases")));
        }
        let vary = |case: &Case, point: &Options| {
            let options = case.scenario.options.with(point);
            let scenario = Scenario { options, ..case.scenario.clone() };
            Case { scenario, swept: case.swept.with(point) }
        };
        let cases = self.cases.iter().flat_map(|case| points.iter().map(|point| vary(case, point)));
        self.cases = cases.collect();
        Ok(())
    }

    fn check_not_swept(&self, name: &str) -> Result<(), Error> {
        if self.cases.iter().any(|case| case.swept.get(name).is_some()) {
            return Err(Error::Usage(format!("{name} is swept already: give its values once")));
        }
        Ok(())
    }

    /// The (case, repeat) pairs in running order. Each round runs every case once, shuffled, so
    /// that drift in the machine's speed favours no case.
    pub(crate) fn order(&self) -> Vec<(usize, u32)> {
        let mut random = fastrand::Rng::with_seed(0xfa2f_1e1d);
        let round = |repeat| {
            let mut round = Vec::from_iter((0..self.cases.len()).map(|case| (case, repeat)));
            random.shuffle(&mut round);
            round
        };
        (0..self.runs).flat_map(round).collect()
    }

    /// The name of a run's files, without the extension.
    pub(crate) fn stem(&self, case: usize, repeat: u32) -> String {
        format!("{case:03}-{}-run{repeat}", slug(&self.cases[case].label()))
    }
}

/// Makes `text` safe to use in a file name.
pub(crate) fn slug(text: &str) -> String {
    text.chars().take(80).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sweeps_multiply_and_each_round_has_every_case_in_its_own_order() {
        let mut experiment = Experiment::open(&["orbit", "flight"]).unwrap();
        for sweep in ["off=none,ao+fog", "sun=1,1,0;0,1,0", "lod_pixels=1,2,4"] {
            experiment.sweep(sweep).unwrap();
        }
        assert_eq!(experiment.cases.len(), 24);
        assert_eq!(experiment.cases[23].label(), "flight lod-pixels=4 off=ao,fog sun=0,1,0");
        experiment.runs = 2;
        let order = Vec::from_iter(experiment.order().into_iter().map(|(case, _)| case));
        assert_ne!(order[..24], order[24..]);
        for round in order.chunks(24) {
            assert!(!round.is_sorted() && (0..24).all(|case| round.contains(&case)));
        }
    }

    #[test]
    fn a_wrong_sweep_says_why() {
        let mut experiment = Experiment::open(&["orbit"]).unwrap();
        experiment.sweep("threads=1,2").unwrap();
        for (sweep, why) in [
            ("distance", "expected OPTION="),
            ("distanse=1", "nearest valid option is \"distance\""),
            ("distance=1,,2", "invalid distance"),
            ("distance=1000,1e3", "twice"),
            ("mesher=greedy,quick", "expected one of"),
            ("threads=4", "swept already"),
        ] {
            let error = experiment.sweep(sweep).unwrap_err().to_string();
            assert!(error.contains(why), "{error}");
        }
    }
}
