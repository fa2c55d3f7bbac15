//! Why an experiment cannot start, or results cannot be used.

use std::path::PathBuf;

/// An error of the benchmark library. Its message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option, a sweep or a scenario's name is invalid.
    #[error("{0}")]
    Usage(String),
    /// A scenario file is wrong.
    #[error("{}, line {line}: {why}", file.display())]
    Scenario {
        /// The file.
        file: PathBuf,
        /// The line, from 1.
        line: usize,
        /// What is wrong on that line.
        why: String,
    },
    /// A file could not be read, or does not hold what it should.
    #[error("cannot read {}: {why}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        why: String,
    },
    /// The output folder holds files that the experiment would replace.
    #[error("{} {holds}. Choose another folder with -o, or add --overwrite", folder.display())]
    Occupied {
        /// The folder.
        folder: PathBuf,
        /// A description of the folder's contents.
        holds: String,
    },
    /// Another benchmark is writing to the folder.
    #[error("another benchmark is writing to {}. Wait for it, or choose another folder", .0.display())]
    Busy(PathBuf),
    /// A file that the runs read changed between the start of the experiment and the end of a run.
    #[error(
        "{} changed while the benchmark ran, so its runs would not compare. Put it back and run the \
         same command to go on, or add --overwrite to start again", .0.display()
    )]
    InputChanged(PathBuf),
    /// Two sets of results did not measure the same thing.
    #[error("refusing to compare different scenes: {0}. Run both with the same scenario and view")]
    DifferentScenes(String),
    /// The engine failed.
    #[error(transparent)]
    Engine(#[from] farfield_engine::Error),
}

impl Error {
    pub(crate) fn read(path: impl Into<PathBuf>, why: impl ToString) -> Self {
        Self::Read { path: path.into(), why: why.to_string() }
    }

    /// Whether the user's request was invalid, as opposed to a valid request that failed.
    pub fn is_usage(&self) -> bool {
        matches!(self, Self::Usage(_) | Self::Scenario { .. })
            || matches!(self, Self::Engine(error) if error.is_usage())
    }
}

impl From<farfield_files::OutputError> for Error {
    fn from(error: farfield_files::OutputError) -> Self {
        Self::Engine(error.into())
    }
}

/// The message for an unknown name, which suggests the most similar valid name.
pub(crate) fn unknown<'a>(
    what: &str,
    given: &str,
    valid: impl IntoIterator<Item = &'a str>,
) -> String {
    let lower = given.to_lowercase();
    let likeness = |name: &str| {
        strsim::normalized_damerau_levenshtein(&lower, name) + strsim::jaro_winkler(&lower, name)
    };
    let nearest = valid.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    format!("unknown {what} {given:?}: the nearest valid {what} is {:?}", nearest.unwrap_or(""))
}
