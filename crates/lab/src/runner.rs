//! Opening an experiment, and running it into a folder.

use std::path::Path;

use farfield_engine::{ContentError, World};
use farfield_files::Guard;

use crate::experiment::Case;
use crate::folder::Folder;
use crate::inputs::Inputs;
use crate::machine::Machine;
use crate::options::is_path;
use crate::results::{FILE, Run, Status};
use crate::{Error, Existing, Experiment, Job, Options, Outcome, Results, Scenario};

impl Experiment {
    /// Creates an experiment from `sources`. Each is a built-in scenario, a TOML file, or a
    /// `results.json`, whose experiment is repeated with its sweeps, repeats and resolved options.
    pub fn open(sources: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let mut experiment = Self { runs: 1, cases: Vec::new(), suite: None, sources: Vec::new() };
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

    /// Runs the experiment by passing each job to `run`. The results are written after each run,
    /// and the report at the end. If `folder` holds the same experiment, only its missing and
    /// failed runs are done.
    pub fn run(
        mut self,
        folder: &Path,
        existing: Existing,
        mut run: impl FnMut(&Job) -> Outcome,
    ) -> Result<Results, Error> {
        let machine = self.prepare()?;
        let guard = self.guard()?;
        let inputs = Inputs::of_each(&self.cases)?;
        let fresh = Results::new(folder, machine, self.clone());
        let mut folder = Folder::claim(fresh, &inputs, existing, &guard)?;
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
            if let Some(file) = inputs[case].first_changed(&Inputs::of(&self.cases[case])?) {
                return Err(Error::InputChanged(file.into()));
            }
            let (scenario, order, inputs) = (scenario.name, place, inputs[case].clone());
            runs.insert(
                at,
                Run {
                    scenario,
                    case,
                    repeat,
                    order,
                    status,
                    error,
                    swept,
                    options,
                    inputs,
                    figures,
                },
            );
            folder.save()?;
        }
        folder.finish()
    }

    /// Checks the cases before anything is written, and applies their software-driver options if
    /// the device is one.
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
            parsed.run.check().map_err(|why| Error::Usage(why.into()))?;
            if swept.get("shaders").is_none() {
                parsed.shaders.folder()?;
            }
            let given = scenario.options.clone();
            for (name, value) in given.iter().filter(|(name, value)| is_path(name, value)) {
                // Absolute paths let the experiment be repeated from any working folder.
                match std::fs::canonicalize(value) {
                    Ok(path) => {
                        scenario.options.set(name, &path.to_string_lossy()).map_err(Error::Usage)?
                    }
                    Err(_) if swept.get(name).is_some() => {}
                    Err(_) if name == "world" => {
                        return Err(Error::Engine(ContentError::NoSuchWorld(value.into()).into()));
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
            if scenario.options.get("nodes-per-frame").is_some() {
                // A paced run has the same frames on every machine.
                software.remove("frames");
            }
            if machine.software {
                scenario.options = scenario.options.with(&software);
            }
        }
        Ok(machine)
    }

    /// A guard that keeps the outputs from replacing any file that the experiment reads.
    fn guard(&mut self) -> Result<Guard, Error> {
        let mut guard = Guard::default();
        guard.inputs(std::mem::take(&mut self.sources));
        for case in &self.cases {
            let options = case.scenario.options.parse().map_err(Error::Usage)?;
            guard
                .world(World::files(&options.run.world, &options.world))
                .inputs(options.view.files());
        }
        Ok(guard)
    }
}
