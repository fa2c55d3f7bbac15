//! `--shaders`: a thread that compiles the shaders of a folder whenever one of its files changes.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, TryRecvError, channel};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use farfield_engine::ShaderFolder;

use crate::Error;

const POLL_PERIOD: Duration = Duration::from_millis(200);

/// Every shader's file and SPIR-V, or the first error.
pub(super) type Compiled = Result<Vec<(&'static str, Vec<u32>)>, String>;

/// Compiles a folder's shaders at once, and again after each change.
pub(super) struct Watcher {
    changes: Receiver<Compiled>,
    /// The thread ends when the sender is dropped.
    running: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Watcher {
    pub(super) fn start(folder: ShaderFolder) -> Result<Self, Error> {
        let ((sender, changes), (stop, stopped)) = (channel(), channel());
        let run = move || {
            let is_wanted = |_: &_| stopped.try_recv() == Err(TryRecvError::Empty);
            let mut compiled = None;
            loop {
                let now = Some(times_of_change(&folder));
                if now != compiled {
                    let shaders: Result<_, _> = folder.compile().take_while(is_wanted).collect();
                    let _ = sender.send(
                        shaders.map_err(|why| format!("the old shaders go on, because {why}")),
                    );
                }
                compiled = now;
                if stopped.recv_timeout(POLL_PERIOD) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        };
        let thread = std::thread::Builder::new().name("shaders".into()).spawn(run);
        Ok(Self {
            changes,
            running: Some((stop, thread.map_err(farfield_engine::Error::Threads)?)),
        })
    }

    /// The newest result of compiling, if there has been one since the last call.
    pub(super) fn take(&self) -> Option<Compiled> {
        self.changes.try_iter().last()
    }
}

/// Joins the thread. Process exit destroys glslang's tables, which would crash a running
/// compilation.
impl Drop for Watcher {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

fn times_of_change(folder: &ShaderFolder) -> Vec<Option<SystemTime>> {
    folder
        .files()
        .iter()
        .map(|file| file.metadata().and_then(|facts| facts.modified()).ok())
        .collect()
}
