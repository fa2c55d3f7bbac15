//! Handles SIGINT, SIGTERM and SIGHUP. A command removes its temporary files before it dies, and a
//! game saves and quits.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::terminal::warn;

/// Set once a [`QuitRequest`] takes the signals.
static IS_PLAYING: AtomicBool = AtomicBool::new(false);

/// Whether the process was started with `signal` ignored, as `nohup` does.
#[cfg(unix)]
#[expect(unsafe_code)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// SIGHUP, unless the system lacks it or the process ignores it.
fn hangup() -> Option<c_int> {
    #[cfg(unix)]
    if !is_ignored(libc::SIGHUP) {
        return Some(libc::SIGHUP);
    }
    None
}

/// Starts a thread that removes the temporary files before a signal ends the process.
pub(crate) fn watch() {
    #[cfg(unix)]
    {
        let fatal = [SIGINT, SIGTERM, libc::SIGHUP].into_iter().filter(|one| !is_ignored(*one));
        let watching = signal_hook::iterator::Signals::new(fatal).and_then(|mut signals| {
            std::thread::Builder::new().name("signals".into()).spawn(move || {
                for signal in signals.forever().filter(|_| !IS_PLAYING.load(Ordering::SeqCst)) {
                    let die = || signal_hook::low_level::emulate_default_handler(signal);
                    farfield_files::remove_temporaries_and(die).unwrap_or_else(warn);
                }
            })
        });
        watching.map(drop).unwrap_or_else(|cause| warn(format!("cannot catch signals: {cause}")));
    }
}

/// Whether a signal has asked the game to quit.
pub(crate) struct QuitRequest(Arc<AtomicBool>);

impl QuitRequest {
    /// Makes signals set the quit flag instead of ending the process. A second Ctrl+C still ends a
    /// process that is stuck.
    pub(crate) fn catch() -> Self {
        let (asked, mut signals) = (Arc::<AtomicBool>::default(), vec![SIGINT, SIGTERM]);
        signals.extend(hangup());
        let note = |signal: c_int| flag::register(signal, Arc::clone(&asked)).map(drop);
        let caught = flag::register_conditional_default(SIGINT, Arc::clone(&asked))
            .and_then(|_| signals.into_iter().try_for_each(note));
        match caught {
            Ok(()) => IS_PLAYING.store(true, Ordering::SeqCst),
            Err(cause) => warn(format!("cannot catch signals ({cause}). Ctrl+Q saves and quits")),
        }
        Self(asked)
    }

    pub(crate) fn is_made(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
