//! How a memory budget is shared out.

use farfield_gpu::{Account, Budget, Charge};

use crate::{Error, MesherChoice, Settings};

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
/// A worker's mesher and its output buffer.
const WORKER_BYTES: u64 = 512 * KIB;
/// The first tables, the least staging, and enough arena for cover and the ground underfoot.
const LEAST_STREAMING_BYTES: u64 = 6 * MIB;
/// The compute mesher's least buffers.
const LEAST_COMPUTE_BYTES: u64 = 4 * MIB;

/// A budget, and the parts of it that are fixed from the start.
pub(crate) struct MemoryPlan {
    pub(crate) budget: Budget,
    /// The cap on the uploads of one frame.
    pub(crate) upload_bytes: u64,
    /// What meshes on their way from the workers should stay within.
    pub(crate) in_flight_bytes: u64,
    _source_and_workers: Charge,
}

impl MemoryPlan {
    pub(crate) fn new(
        settings: &Settings,
        source_bytes: u64,
        workers: usize,
    ) -> Result<Self, Error> {
        let (cap_bytes, fixed) =
            (settings.memory_budget_bytes, source_bytes + workers as u64 * WORKER_BYTES);
        let compute =
            if settings.mesher == MesherChoice::Compute { LEAST_COMPUTE_BYTES } else { 0 };
        let (budget, least_bytes) =
            (Budget::new(cap_bytes), fixed + compute + LEAST_STREAMING_BYTES);
        let charge = budget.charge(Account::Cpu, fixed).filter(|_| cap_bytes >= least_bytes);
        let charge = charge.ok_or(Error::BudgetTooSmall { given_bytes: cap_bytes, least_bytes })?;

        let streaming = cap_bytes - fixed - compute;
        let in_flight_bytes = (streaming / 16).clamp(768 * KIB, 128 * MIB);
        // The tree and the allocators' lists grow with the arena.
        budget.keep_for_cpu(fixed + in_flight_bytes + streaming / 16);
        let upload_bytes =
            (streaming / 64).max(128 * KIB).min(settings.upload_cap_bytes) / KIB * KIB;
        Ok(Self { budget, upload_bytes, in_flight_bytes, _source_and_workers: charge })
    }
}
