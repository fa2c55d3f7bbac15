//! An experiment's output folder. An interrupted experiment is resumed, and nothing is replaced
//! without `--overwrite`.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use farfield_files::write_whole;
use farfield_files::{Guard, Kind, OutputError, check_kind};

use crate::case::ratios;
use crate::files::RunFiles;
use crate::inputs::Inputs;
use crate::results::FILE;
use crate::{Error, Results, report};

/// What to do with results that are in the folder already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    /// Resume them if they are of the same experiment and have missing or failed runs. Otherwise
    /// refuse to run.
    Keep,
    /// Remove them and start again.
    Overwrite,
}

pub(crate) struct Folder {
    pub(crate) results: Results,
    _lock: Option<File>,
}

impl Folder {
    /// Locks the folder, and either resumes its results or starts from `fresh`, which has no runs.
    /// `inputs` holds the current fingerprints of each case's files.
    pub(crate) fn claim(
        fresh: Results,
        inputs: &[Inputs],
        existing: Existing,
        guard: &Guard,
    ) -> Result<Self, Error> {
        let folder = fresh.folder.clone();
        guard.check_place(&folder)?;
        let unwritable = OutputError::at(&folder);
        std::fs::create_dir_all(&folder).map_err(unwritable)?;
        // Not every system can lock a folder.
        let lock = File::open(&folder).ok();
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            return Err(Error::Busy(folder));
        }
        let occupied =
            |holds: &str| Error::Occupied { folder: folder.clone(), holds: holds.into() };
        let old = Results::open(&folder);
        let (readable, replaced) = (old.is_ok(), old.iter().flat_map(files));
        for file in files(&fresh).into_iter().chain(replaced).filter(|file| file.exists()) {
            guard.check_place(&file)?;
            if existing == Existing::Overwrite && !(readable && file.ends_with(FILE)) {
                check_kind(&file, kind_of(&file))?;
            }
        }
        let mut results = match (old, existing) {
            (Ok(old), Existing::Overwrite) => {
                for file in files(&old).into_iter().filter(|file| file.exists()) {
                    std::fs::remove_file(file).map_err(unwritable)?;
                }
                // A folder of frames stays if the user has put anything else into it.
                for dir in stems(&old).flat_map(|stem| RunFiles(&stem).dirs()) {
                    let _ = std::fs::remove_dir(folder.join(dir));
                }
                fresh
            }
            (Err(_), Existing::Overwrite) => fresh,
            (Err(_), Existing::Keep) => match files(&fresh).iter().find(|file| file.exists()) {
                Some(file) => return Err(occupied(&format!("already has {}", file.display()))),
                None => fresh,
            },
            (Ok(old), _) if old.complete && old.failures() == 0 => {
                return Err(occupied("already holds finished results"));
            }
            (Ok(old), _) if old.experiment != fresh.experiment => {
                return Err(occupied("holds another experiment, which its own command resumes"));
            }
            (Ok(old), _) if old.machine != fresh.machine => {
                return Err(occupied("holds runs from another machine or build"));
            }
            (Ok(old), Existing::Keep) => {
                let mut measured = old.runs.iter().filter(|run| run.figures.is_some());
                if let Some(file) =
                    measured.find_map(|it| it.inputs.first_changed(&inputs[it.case]))
                {
                    return Err(occupied(&format!("holds runs from before {file} changed")));
                }
                old
            }
        };
        // Repeat the runs that failed, since they may only have lacked disk or memory, and the runs
        // whose CSV is missing.
        results.runs.retain(|run| {
            run.figures.as_ref().is_some_and(|figures| folder.join(&figures.frames_csv).exists())
        });
        results.complete = false;
        results.runs.sort_by_key(|run| (run.case, run.repeat));
        let claimed = Self { results, _lock: lock };
        claimed.save().map(|()| claimed)
    }

    pub(crate) fn save(&self) -> Result<(), Error> {
        Ok(write_whole(&self.results.folder.join(FILE), |file| {
            serde_json::to_writer_pretty(&mut *file, &self.results)?;
            writeln!(file)
        })?)
    }

    /// Writes the report, and only then marks the results as complete.
    pub(crate) fn finish(mut self) -> Result<Results, Error> {
        self.results.ratios = ratios(&self.results.cases());
        self.results.score = self.results.score().ok();
        report::write(&self.results)?;
        self.results.complete = true;
        self.save().map(|()| self.results)
    }
}

/// Every file that an experiment may write. The names are made here and never read from a file,
/// so all lie within the folder.
fn files(results: &Results) -> Vec<PathBuf> {
    let experiment = &results.experiment;
    let mut names = vec![FILE.to_owned(), report::FILE.to_owned(), report::SUMMARY.to_owned()];
    names.extend(report::plot_files(experiment));
    let of_runs = stems(results).flat_map(|stem| RunFiles(&stem).all(&results.folder));
    names.iter().map(|name| results.folder.join(name)).chain(of_runs).collect()
}

fn stems(Results { experiment, .. }: &Results) -> impl Iterator<Item = String> {
    experiment.order().into_iter().map(|(case, repeat)| experiment.stem(case, repeat))
}

/// The format that farfield writes to `file`, with the signature by which to recognise it.
fn kind_of(file: &Path) -> Kind {
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("png") => Kind::PNG,
        Some("json") => Kind::new("a benchmark's results", b"{\n  \"schema\""),
        Some("npy") => Kind::NPY,
        Some("csv") if file.ends_with(report::SUMMARY) => {
            Kind::new("a benchmark's summary", b"case,scenario,")
        }
        Some("csv") => Kind::new("a benchmark's frames", b"frame,"),
        Some("svg") => Kind::new("a plot", b"<svg "),
        _ => Kind::new("a benchmark's report", report::START.as_bytes()),
    }
}
