//! Ctrl+C in the terminal, and `kill`, as requests to save and quit.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::terminal::warn;

pub(super) struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// From now on a signal is only noted. A second Ctrl+C still ends a process that is stuck.
    pub(super) fn catch() -> Self {
        let heard = Arc::<AtomicBool>::default();
        let caught = flag::register_conditional_default(SIGINT, Arc::clone(&heard))
            .and_then(|_| flag::register(SIGINT, Arc::clone(&heard)))
            .and_then(|_| flag::register(SIGTERM, Arc::clone(&heard)));
        if let Err(cause) = caught {
            warn(format!("Ctrl+C cannot be caught ({cause}). Quit with Ctrl+Q, which saves"));
        }
        Self(heard)
    }

    pub(super) fn was_heard(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
