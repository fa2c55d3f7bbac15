//! Why an experiment cannot start, or results cannot be used.

use std::path::PathBuf;

/// A failure, in words that name the cause and what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option, a sweep or a scenario's name makes no sense.
    #[error("{0}")]
    Usage(String),
    /// A scenario file is wrong.
    #[error("{}, line {line}: {why}", file.display())]
    Scenario {
        /// The file.
        file: PathBuf,
        /// The line, from 1.
        line: usize,
        /// What is wrong there.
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
    /// Writing to a folder would destroy something.
    #[error("{} {holds}. Choose another folder with -o, or add --overwrite", folder.display())]
    Occupied {
        /// The folder.
        folder: PathBuf,
        /// What is in it.
        holds: String,
    },
    /// Another benchmark is writing to the folder.
    #[error("another benchmark is writing to {}. Wait for it, or choose another folder", .0.display())]
    Busy(PathBuf),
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
}

impl From<Error> for farfield_engine::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Engine(error) => error,
            Error::Usage(_) | Error::Scenario { .. } => Self::Usage(error.to_string()),
            error => Self::Tool(error.into()),
        }
    }
}

/// "unknown key "x": the nearest valid key is "y"".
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
