//! Scenarios times sweeps times repeats, run in a shuffled order.

use std::path::{Path, PathBuf};

use farfield_engine::guard::Guard;
use serde::{Deserialize, Serialize};

use crate::folder::Folder;
use crate::machine::Machine;
use crate::options::FILES;
use crate::results::{FILE, Run, Status};
use crate::{Error, Existing, Job, Options, Outcome, Results, Scenario};

const MAX_CASES: usize = 10_000;
/// Options whose one value has commas in it.
const LISTS: [&str; 5] = ["camera", "look-at", "sun", "region", "fog"];

/// Everything that is to be run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    /// How often each case is run.
    pub runs: u32,
    pub(crate) cases: Vec<Case>,
    /// The files that it was read from, until it runs.
    #[serde(skip)]
    sources: Vec<PathBuf>,
}

/// A scenario with one value of each swept option.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Case {
    /// Its options include those that are swept.
    pub(crate) scenario: Scenario,
    pub(crate) swept: Options,
}

impl Case {
    pub(crate) fn label(&self) -> String {
        format!("{} {}", self.scenario.name, self.swept.label()).trim_end().into()
    }
}

impl Experiment {
    /// One run of each of `sources`: a built-in scenario, a TOML file, or the `results.json` of an
    /// experiment to repeat with its own sweeps, repeats and resolved options.
    pub fn open(sources: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let mut experiment = Self { runs: 1, cases: Vec::new(), sources: Vec::new() };
        for source in sources.iter().map(AsRef::as_ref) {
            let is_builtin = farfield_scenarios::ALL.iter().any(|(name, _)| source == *name);
            let is_json = source.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
            if is_json || (source.is_dir() && !is_builtin) {
                let earlier = Results::open(source)?;
                experiment.sources.push(if is_json { source.into() } else { source.join(FILE) });
                experiment.runs = experiment.runs.max(earlier.experiment.runs);
                experiment.cases.extend(earlier.groups().iter().map(|group| {
                    let mut case = group.case.clone();
                    let resolved = group.options().cloned().unwrap_or_default();
                    case.scenario.options = resolved.with(&case.scenario.options);
                    case
                }));
            } else {
                let scenario = Scenario::open(source)?;
                experiment.sources.extend((!is_builtin).then(|| source.into()));
                experiment.cases.push(Case { scenario, swept: Options::default() });
            }
        }
        Ok(experiment)
    }

    /// Gives an option the same value in every case.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        self.check_not_swept(name)?;
        self.cases.iter_mut().for_each(|case| case.scenario.software.remove(name));
        let set = |case: &mut Case| case.scenario.options.set(name, value);
        self.cases.iter_mut().try_for_each(set).map_err(Error::Usage)
    }

    /// Multiplies the cases by the values of `OPTION=A,B,…`. Values with commas of their own are
    /// separated by `;`. A value of `off` is `none`, or names joined by `+`.
    pub fn sweep(&mut self, sweep: &str) -> Result<(), Error> {
        let wrong = |why: &str| Error::Usage(format!("--sweep {sweep}: {why}"));
        let (name, values) = sweep
            .split_once('=')
            .ok_or_else(|| wrong("expected OPTION=A,B,…, such as distance=1024,16384"))?;
        let name = &name.trim().trim_start_matches('-').replace('_', "-");
        self.check_not_swept(name)?;
        let separator = if values.contains(';') || LISTS.contains(&&**name) { ';' } else { ',' };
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

    /// Gives each run to `run`, and writes the results after each and the report at the end.
    /// If `folder` holds the same experiment, this does the runs that are missing or that failed.
    pub fn run(
        mut self,
        folder: &Path,
        existing: Existing,
        mut run: impl FnMut(&Job) -> Outcome,
    ) -> Result<Results, Error> {
        let machine = self.prepare()?;
        let guard = self.guard()?;
        let mut folder =
            Folder::claim(Results::new(folder, machine, self.clone()), existing, &guard)?;
        let order = self.order();
        for (place, &(case, repeat)) in order.iter().enumerate() {
            let runs = &mut folder.results.runs;
            let Err(at) = runs.binary_search_by_key(&(case, repeat), |run| (run.case, run.repeat))
            else {
                continue;
            };
            let Case { scenario, swept } = self.cases[case].clone();
            let job = Job {
                case: self.cases[case].clone(),
                folder: folder.results.folder.clone(),
                stem: self.stem(case, repeat),
                is_first: repeat == 0,
                place: [place + 1, order.len()],
            };
            let (status, error, options, figures) = match run(&job).0 {
                Ok((options, figures)) => (Status::Ok, None, options, Some(figures)),
                Err(error) => (Status::Failed, Some(error), scenario.options, None),
            };
            let (scenario, order) = (scenario.name, place);
            runs.insert(
                at,
                Run { scenario, case, repeat, order, status, error, swept, options, figures },
            );
            folder.save()?;
        }
        folder.finish()
    }

    /// Finds what would fail every run, before anything is written, and fits the cases to the device.
    fn prepare(&mut self) -> Result<Machine, Error> {
        let mut labels = Vec::from_iter(self.cases.iter().map(Case::label));
        labels.sort();
        if let Some([label, _]) = labels.array_windows().find(|[a, b]| a == b) {
            let why = "is there twice. Rename one file, or use --runs to repeat it";
            return Err(Error::Usage(format!("the scenario {label} {why}")));
        }
        let mut first = None;
        for Case { scenario, swept } in &mut self.cases {
            let parsed = scenario.options.parse().map_err(Error::Usage)?;
            parsed.view.check()?;
            for name in FILES {
                let Some(value) = scenario.options.get(name).map(str::to_owned) else { continue };
                if name == "world" && farfield_terrain::NAMES.contains(&&*value) {
                    continue;
                }
                // So that the experiment repeats from any working folder.
                match std::fs::canonicalize(&value) {
                    Ok(path) => {
                        scenario
                            .options
                            .set(name, &path.to_string_lossy())
                            .map_err(Error::Usage)?;
                    }
                    Err(_) if swept.get(name).is_some() => {}
                    Err(_) if name == "world" => {
                        return Err(farfield_engine::Error::NoSuchWorld(value.into()).into());
                    }
                    Err(why) => return Err(Error::read(value, why)),
                }
            }
            let gpu = first.get_or_insert(parsed.gpu.clone());
            gpu.validate |= parsed.gpu.validate;
            if gpu.device != parsed.gpu.device {
                let why = "an experiment uses one GPU: run each into its own folder, and compare";
                return Err(Error::Usage(why.into()));
            }
        }
        let gpu = first.filter(|_| self.runs > 0);
        let gpu = gpu.ok_or_else(|| Error::Usage("the experiment has nothing to run".into()))?;
        let machine = Machine::here(gpu.device.as_deref(), gpu.validate)?;
        for Case { scenario, swept } in &mut self.cases {
            let mut software = std::mem::take(&mut scenario.software);
            swept.iter().for_each(|(name, _)| software.remove(name));
            if machine.software {
                scenario.options = scenario.options.with(&software);
            }
        }
        Ok(machine)
    }

    /// Protects all that the experiment reads.
    fn guard(&mut self) -> Result<Guard, Error> {
        let mut guard = Guard::default();
        for source in std::mem::take(&mut self.sources) {
            guard.input(&source);
        }
        for case in &self.cases {
            let options = case.scenario.options.parse().map_err(Error::Usage)?;
            guard.world(options.world.as_ref()).view(&options.view);
        }
        Ok(guard)
    }

    /// Rounds of every case, each in its own order, so that a machine which drifts is fair to all.
    fn order(&self) -> Vec<(usize, u32)> {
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

/// Text as part of a file's name.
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
