//! What can go wrong in compute meshing.

use farfield_gpu::GpuError;
use farfield_jobs::JobPanic;

/// A failure of the device, or a mesh that was not written whole.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ComputeError {
    /// The device failed, or lacks something.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// A worker panicked.
    #[error(transparent)]
    Job(#[from] JobPanic),
    /// A mesh did not fit its range. Nothing was written beyond the range.
    #[error(
        "the compute mesher was given room for {room_quads} quads, and left out \
         {refused_quads} that did not fit. This is a bug in farfield; --mesher greedy avoids it"
    )]
    RangeTooSmall {
        /// The size of the range.
        room_quads: usize,
        /// The quads that were not written.
        refused_quads: usize,
    },
    /// The two passes disagree. No group was written beyond the place counted for it.
    #[error(
        "the compute mesher counted {counted_quads} quads in group {group} of a mesh, \
         and then found {found_quads}. This is a bug in farfield or in the GPU's \
         driver; --mesher greedy avoids it"
    )]
    CountMismatch {
        /// The first group that differs: six times its layer, plus its facing.
        group: usize,
        /// What the count pass found.
        counted_quads: usize,
        /// What the emit pass found.
        found_quads: usize,
    },
}
