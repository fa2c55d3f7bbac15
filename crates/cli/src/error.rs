//! The errors of commands, and their exit statuses.

use farfield_engine::ContentError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// The arguments are invalid.
    #[error("{0}")]
    Usage(String),
    /// The window could not be opened, or was lost.
    #[error("{0}")]
    Window(String),
    /// The pipe between `bench` and the process of one of its runs failed.
    #[error("cannot take a run from the benchmark: {0}")]
    Child(std::io::Error),
    #[error(transparent)]
    Engine(farfield_engine::Error),
    #[error(transparent)]
    Lab(#[from] farfield_lab::Error),
}

impl Error {
    /// 2 for wrong usage, and 1 for any other failure.
    pub(crate) fn exit_status(&self) -> i32 {
        1 + i32::from(match self {
            Self::Usage(_) => true,
            Self::Engine(error) => error.is_usage(),
            Self::Lab(error) => error.is_usage(),
            Self::Window(_) | Self::Child(_) => false,
        })
    }
}

/// Lets `?` convert each of these errors to [`Error::Engine`].
macro_rules! from_engine {
    ($($error:ty),*) => {$(
        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::Engine(error.into())
            }
        }
    )*};
}

from_engine!(
    ContentError,
    farfield_engine::Error,
    farfield_files::OutputError,
    farfield_gpu::GpuError,
    farfield_jobs::JobPanic,
    farfield_mesher_compute::ComputeError,
    farfield_storage::SourceError
);

impl From<farfield_world::SaveError> for Error {
    fn from(error: farfield_world::SaveError) -> Self {
        ContentError::from(error).into()
    }
}
