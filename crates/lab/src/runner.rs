//! Opening an experiment, and running it into a folder.

use std::path::Path;

use farfield_engine::guard::Guard;

use crate::experiment::Case;
use crate::folder::Folder;
use crate::machine::Machine;
use crate::options::is_path;
use crate::results::{FILE, Run, Status};
use crate::{Error, Existing, Experiment, Job, Options, Outcome, Results, Scenario};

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
                experiment.cases.extend(earlier.cases().iter().map(|group| {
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
                earlier: runs
                    .iter()
                    .filter_map(|run| run.figures.as_ref()?.quality.clone())
                    .collect(),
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
            let given = scenario.options.clone();
            for (name, value) in given.iter().filter(|(name, value)| is_path(name, value)) {
                // So that the experiment repeats from any working folder.
                match std::fs::canonicalize(value) {
                    Ok(path) => {
                        scenario.options.set(name, &path.to_string_lossy()).map_err(Error::Usage)?
                    }
                    Err(_) if swept.get(name).is_some() => {}
                    Err(_) if name == "world" => {
                        return Err(farfield_engine::Error::NoSuchWorld(value.into()).into());
                    }
                    Err(why) => return Err(Error::read(value, why)),
                }
            }
            let device = first.get_or_insert(parsed.device.clone());
            device.validate |= parsed.device.validate;
            if device.gpu != parsed.device.gpu {
                let why = "an experiment uses one GPU: run each into its own folder, and compare";
                return Err(Error::Usage(why.into()));
            }
        }
        let device = first.filter(|_| self.runs > 0);
        let device =
            device.ok_or_else(|| Error::Usage("the experiment has nothing to run".into()))?;
        let machine = Machine::here(device.gpu.as_deref(), device.validate)?;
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
        guard.inputs(std::mem::take(&mut self.sources));
        for case in &self.cases {
            let options = case.scenario.options.parse().map_err(Error::Usage)?;
            guard
                .world(&options.run.world)
                .inputs(options.view.files().chain(&options.world.colour_map));
        }
        Ok(guard)
    }
}
