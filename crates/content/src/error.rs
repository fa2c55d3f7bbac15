//! Why a run can fail.

use std::path::PathBuf;

use farfield_assets::AtlasError;
use farfield_import::ImportError;
use farfield_jobs::JobPanic;

/// A failure, in words that name the cause and what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options make no sense, whatever the world and the machine.
    #[error("{0}")]
    Usage(String),
    /// A world could not be read.
    #[error(transparent)]
    Import(ImportError),
    /// A save could not be read or written.
    #[error(transparent)]
    Save(#[from] farfield_world::SaveError),
    /// A world failed while it was being read.
    #[error(transparent)]
    Source(#[from] farfield_storage::SourceError),
    /// A world has no room for the blocks that players build with.
    #[error(transparent)]
    Materials(#[from] farfield_storage::TooManyMaterials),
    /// The window could not be opened or kept.
    #[error("{0}")]
    Window(String),
    /// The world is neither built in nor a file.
    #[error("{}: no such file or folder. The built-in worlds are {}", .0.display(), crate::generators::names().join(", "))]
    NoSuchWorld(PathBuf),
    /// A user's textures could not be read.
    #[error(transparent)]
    Atlas(#[from] AtlasError),
    /// There is nothing to draw.
    #[error(
        "the world is empty, so there is nothing to draw. Check the file, --region and --dimension"
    )]
    EmptyWorld,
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
    #[cfg(feature = "vulkan")]
    #[error(transparent)]
    Gpu(#[from] farfield_gpu::GpuError),
    /// The compute mesher failed.
    #[cfg(feature = "vulkan")]
    #[error(transparent)]
    Compute(#[from] farfield_mesher_compute::ComputeError),
    /// The workers could not be started.
    #[error("cannot start the worker threads: {0}. Try fewer with --threads")]
    Threads(std::io::Error),
    /// A worker hit a bug.
    #[error(transparent)]
    Job(#[from] JobPanic),
    /// A tool that is built on the engine failed, such as the lab.
    #[error(transparent)]
    Tool(Box<dyn std::error::Error + Send + Sync>),
    /// A file could not be written.
    #[error("cannot write {}: {cause}. Check that its folder exists, is writable and has room", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
}

impl From<ImportError> for Error {
    fn from(error: ImportError) -> Self {
        match error {
            ImportError::InvalidOption { .. } => Self::Usage(error.to_string()),
            error => Self::Import(error),
        }
    }
}
