//! Divides the memory budget into shares. No share depends on the number of workers.

use farfield_gpu::{Account, Budget, Charge};

use crate::{Error, MesherChoice, Settings};

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
/// Enough for the smallest tables and staging buffer, and for an arena that holds the view's cover
/// and the ground underfoot.
const LEAST_STREAMING_BYTES: u64 = 6 * MIB;
/// The compute mesher's smallest buffers.
const LEAST_COMPUTE_BYTES: u64 = 4 * MIB;

/// A budget, and the parts of it that are fixed from the start.
pub(crate) struct MemoryPlan {
    /// All of the user's budget but `in_flight`.
    pub(crate) budget: Budget,
    /// The share of the meshes that are on their way from the workers. It has a ledger of its own,
    /// so that the room in `budget` does not depend on the workers' timing.
    in_flight: Budget,
    /// The size of the in-flight share.
    pub(crate) in_flight_bytes: u64,
    /// The cap on the uploads of one frame.
    pub(crate) upload_bytes: u64,
    _source: Charge,
}

impl MemoryPlan {
    pub(crate) fn new(settings: &Settings, source_bytes: u64) -> Result<Self, Error> {
        let cap_bytes = settings.memory_budget_bytes;
        let compute =
            if settings.mesher == MesherChoice::Compute { LEAST_COMPUTE_BYTES } else { 0 };
        let least_bytes = source_bytes + compute + LEAST_STREAMING_BYTES;
        if cap_bytes < least_bytes {
            return Err(Error::BudgetTooSmall { given_bytes: cap_bytes, least_bytes });
        }

        let streaming = cap_bytes - source_bytes - compute;
        let in_flight_bytes = (streaming / 16).clamp(768 * KIB, 128 * MIB);
        let budget = Budget::new(cap_bytes - in_flight_bytes);
        // The tree and the allocators' lists grow with the arena.
        budget.keep_for_cpu(source_bytes + streaming / 16);
        Ok(Self {
            _source: budget.charge(Account::Cpu, source_bytes).expect("the least budget has room"),
            budget,
            in_flight: Budget::new(in_flight_bytes),
            in_flight_bytes,
            upload_bytes: (streaming / 64).max(128 * KIB).min(settings.upload_cap_bytes) / KIB
                * KIB,
        })
    }

    /// The ledgers to which builds are charged.
    pub(crate) fn build_ledgers(&self) -> BuildLedgers {
        BuildLedgers { in_flight: self.in_flight.clone(), rest: self.budget.clone() }
    }

    /// What is charged to an account now.
    pub(crate) fn used_bytes(&self, account: Account) -> u64 {
        self.budget.used_bytes(account) + self.in_flight.used_bytes(account)
    }

    /// The sum of the two ledgers' peaks in an account.
    pub(crate) fn peak_bytes(&self, account: Account) -> u64 {
        self.budget.peak_bytes(account) + self.in_flight.peak_bytes(account)
    }
}

/// Whether a build that finds the in-flight share full may draw on the rest of the budget.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Overflow {
    Allowed,
    Refused,
}

/// The two parts of the budget, as a worker holds them.
pub(crate) struct BuildLedgers {
    in_flight: Budget,
    rest: Budget,
}

impl BuildLedgers {
    /// A charge of no bytes yet.
    pub(crate) fn open(&self, overflow: Overflow) -> BuildCharge {
        let empty = |ledger: &Budget| ledger.charge(Account::Cpu, 0).map(|charge| (charge, 0));
        let rest = empty(&self.rest).filter(|_| overflow == Overflow::Allowed);
        BuildCharge([empty(&self.in_flight), rest])
    }
}

/// What one build has charged to the in-flight share and to the rest of the budget, in bytes.
pub(crate) struct BuildCharge([Option<(Charge, u64)>; 2]);

impl BuildCharge {
    /// Adds `bytes` to the first ledger that has room, and returns whether one had.
    #[must_use]
    pub(crate) fn add(&mut self, bytes: u64) -> bool {
        self.0.iter_mut().flatten().any(|(charge, held_bytes)| {
            let fits = charge.resize(*held_bytes + bytes);
            *held_bytes += if fits { bytes } else { 0 };
            fits
        })
    }

    /// Whether any of the charge is outside the in-flight share.
    pub(crate) fn has_overflowed(&self) -> bool {
        matches!(self.0, [_, Some((_, 1..))])
    }
}
