//! A hard cap on the memory that a world's data may take.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Which memory a charge is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Account {
    /// On the heap.
    Cpu,
    /// In Vulkan allocations.
    Gpu,
}

/// Memory is charged before it is allocated, and a charge that does not fit is refused.
///
/// The cap is on the sum of the two accounts' peaks, since those are what a run reports.
/// Clones share one ledger.
#[derive(Clone, Debug)]
pub struct Budget(Arc<Mutex<Ledger>>);

#[derive(Debug)]
struct Ledger {
    cap: u64,
    used: [u64; 2],
    peak: [u64; 2],
    /// The bytes that the GPU's account must leave to the CPU's account, whether or not that uses
    /// them.
    kept_for_cpu: u64,
}

impl Ledger {
    fn room(&self, account: Account) -> u64 {
        let other = match account {
            Account::Cpu => self.peak[Account::Gpu as usize],
            Account::Gpu => self.peak[Account::Cpu as usize].max(self.kept_for_cpu),
        };
        self.cap.saturating_sub(other + self.used[account as usize])
    }
}

impl Budget {
    /// A budget of `cap_bytes`.
    pub fn new(cap_bytes: u64) -> Self {
        let ledger = Ledger { cap: cap_bytes, used: [0; 2], peak: [0; 2], kept_for_cpu: 0 };
        Self(Arc::new(Mutex::new(ledger)))
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reserves `bytes` of the cap for the CPU's account, so that the GPU's account cannot starve
    /// the workers.
    pub fn keep_for_cpu(&self, bytes: u64) {
        self.ledger().kept_for_cpu = bytes;
    }

    /// Takes `bytes` until the charge is dropped, if they fit.
    pub fn charge(&self, account: Account, bytes: u64) -> Option<Charge> {
        let mut charge = Charge { budget: self.clone(), account, bytes: 0 };
        charge.resize(bytes).then_some(charge)
    }

    /// The most that could be charged to an account now.
    pub fn room_bytes(&self, account: Account) -> u64 {
        self.ledger().room(account)
    }

    /// What is charged to an account now.
    pub fn used_bytes(&self, account: Account) -> u64 {
        self.ledger().used[account as usize]
    }

    /// The most that has been charged to an account at once.
    pub fn peak_bytes(&self, account: Account) -> u64 {
        self.ledger().peak[account as usize]
    }
}

/// A part of a [`Budget`], given back on drop.
#[derive(Debug)]
pub struct Charge {
    budget: Budget,
    account: Account,
    bytes: u64,
}

impl Charge {
    /// Changes the charge to `bytes`, and returns whether they fit. If not, the charge stays as it
    /// was.
    #[must_use]
    pub fn resize(&mut self, bytes: u64) -> bool {
        let (mut ledger, n) = (self.budget.ledger(), self.account as usize);
        if bytes > self.bytes.saturating_add(ledger.room(self.account)) {
            return false;
        }
        ledger.used[n] = ledger.used[n] - self.bytes + bytes;
        ledger.peak[n] = ledger.peak[n].max(ledger.used[n]);
        self.bytes = bytes;
        true
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.budget.ledger().used[self.account as usize] -= self.bytes;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_peaks_never_add_up_to_more_than_the_cap() {
        let budget = Budget::new(100);
        budget.keep_for_cpu(20);
        assert!(budget.charge(Account::Gpu, 81).is_none());
        drop(budget.charge(Account::Cpu, 30).unwrap());
        assert!(budget.charge(Account::Gpu, 71).is_none());
        let mut pages = budget.charge(Account::Gpu, 70).unwrap();
        assert!(pages.resize(10));
        assert_eq!((budget.room_bytes(Account::Cpu), budget.room_bytes(Account::Gpu)), (30, 60));
        assert_eq!((budget.used_bytes(Account::Gpu), budget.peak_bytes(Account::Gpu)), (10, 70));
    }
}
