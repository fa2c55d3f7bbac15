//! The folder of an experiment: resumed if it was interrupted, and never overwritten unasked.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use farfield_engine::guard::{Guard, Kind, check_kind};
use farfield_engine::output::write_whole;

use crate::case::ratios;
use crate::files::RunFiles;
use crate::results::FILE;
use crate::{Error, Results, report};

/// What to do with results that are in the folder already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    /// Go on with them if they are the same experiment with runs missing or failed, and else refuse.
    Keep,
    /// Remove them and start again.
    Overwrite,
}

pub(crate) struct Folder {
    pub(crate) results: Results,
    _lock: Option<File>,
}

impl Folder {
    /// `fresh` has no runs yet.
    pub(crate) fn claim(fresh: Results, existing: Existing, guard: &Guard) -> Result<Self, Error> {
        let folder = fresh.folder.clone();
        guard.check_place(&folder)?;
        let unwritable = |cause| farfield_engine::Error::Write { path: folder.clone(), cause };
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
                for stem in stems(&old) {
                    let _ = std::fs::remove_dir(folder.join(RunFiles(&stem).frames_dir()));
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
            (Ok(old), Existing::Keep) => old,
        };
        // A run that failed may have lacked only disk or memory, so it is done again. So is one
        // whose frames have been lost.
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

    /// The results count as complete only once their report is there.
    pub(crate) fn finish(mut self) -> Result<Results, Error> {
        self.results.ratios = ratios(&self.results.cases());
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

/// What one of those files is, by how farfield starts it.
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
