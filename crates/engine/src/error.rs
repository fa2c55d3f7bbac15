//! Why a view cannot be streamed or drawn.

use farfield_assets::AtlasError;

/// A failure, in words that name the cause and what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options make no sense, whatever the world and the machine.
    #[error("{0}")]
    Usage(String),
    /// A world could not be opened or read, or an output could not be written.
    #[error(transparent)]
    Content(farfield_content::Error),
    /// A user's textures could not be read.
    #[error(transparent)]
    Atlas(#[from] AtlasError),
    /// The budget cannot hold even a coarse picture.
    #[error(
        "a memory budget of {given_bytes} bytes is too small for this world. The least that would \
         do is --memory-budget {}MiB", least_bytes.div_ceil(1 << 20)
    )]
    BudgetTooSmall {
        /// The budget.
        given_bytes: u64,
        /// The least that would be accepted.
        least_bytes: u64,
    },
    /// Part of the view has no mesh at any level.
    #[error(
        "memory ran out before the view was covered. Raise --memory-budget, or free memory on the GPU"
    )]
    Uncovered,
    /// Vulkan failed.
    #[error(transparent)]
    Gpu(#[from] farfield_gpu::GpuError),
    /// The compute mesher failed.
    #[error(transparent)]
    Compute(#[from] farfield_mesher_compute::ComputeError),
    /// A shader in the folder of `--shaders` is wrong.
    #[error("{file} does not compile: {why}")]
    Shader {
        /// The shader's path within the folder.
        file: &'static str,
        /// The compiler's message.
        why: String,
    },
    /// The workers could not be started.
    #[error("cannot start the worker threads: {0}. Try fewer with --threads")]
    Threads(std::io::Error),
}

impl Error {
    /// Whether the user asked for something that makes no sense, as opposed to a failure on the way.
    pub fn is_usage(&self) -> bool {
        matches!(self, Self::Usage(_)) || matches!(self, Self::Content(error) if error.is_usage())
    }
}

/// Lets `?` convert each of these errors to [`Error::Content`].
macro_rules! from_content {
    ($($error:ty),*) => {$(
        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::Content(error.into())
            }
        }
    )*};
}

from_content!(
    farfield_content::Error,
    farfield_files::OutputError,
    farfield_jobs::JobPanic,
    farfield_storage::SourceError
);
