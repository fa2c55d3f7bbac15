//! `--shaders`: a thread that compiles the shaders of a folder whenever one of its files changes.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, TryRecvError, channel};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use farfield_engine::Error;
use farfield_shaders::{ALL, COMPILER, Shader};

const POLL_PERIOD: Duration = Duration::from_millis(200);

/// Every shader's file and SPIR-V, or the first error.
pub(super) type Compiled = Result<Vec<(&'static str, Vec<u32>)>, String>;

/// Gives a folder's shaders as they are now, and again after each change.
pub(super) struct Watcher {
    changes: Receiver<Compiled>,
    /// The thread ends when the sender is dropped.
    running: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Watcher {
    pub(super) fn start(folder: PathBuf) -> Result<Self, Error> {
        let why = "--shaders needs a build with the GLSL compiler: add --features shader-reload";
        let compiler = COMPILER.ok_or_else(|| Error::Usage(why.into()))?;
        if let Some(Shader { file, .. }) = ALL.iter().find(|one| !folder.join(one.file).is_file()) {
            let name = folder.display();
            return Err(Error::Usage(format!(
                "{name} has no {file}: give shaders/glsl, or a copy"
            )));
        }
        let ((sender, changes), (stop, stopped)) = (channel(), channel());
        let run = move || {
            let compile = |&Shader { file, .. }| match compiler(&folder, file) {
                Ok(words) => Ok((file, words)),
                Err(why) => {
                    Err(format!("{file} does not compile, so the old shaders go on: {why}"))
                }
            };
            let is_wanted = |_: &_| stopped.try_recv() == Err(TryRecvError::Empty);
            let mut compiled = None;
            loop {
                let now = Some(times_of_change(&folder));
                if now != compiled {
                    let _ = sender.send(ALL.iter().take_while(is_wanted).map(compile).collect());
                }
                compiled = now;
                if stopped.recv_timeout(POLL_PERIOD) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        };
        let thread = std::thread::Builder::new().name("shaders".into()).spawn(run);
        Ok(Self { changes, running: Some((stop, thread.map_err(Error::Threads)?)) })
    }

    /// The newest that have been compiled since the last call.
    pub(super) fn take(&self) -> Option<Compiled> {
        self.changes.try_iter().last()
    }
}

/// The end of the process destroys glslang's tables, and a compilation that outlives them crashes.
impl Drop for Watcher {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

fn times_of_change(root: &Path) -> Vec<Option<SystemTime>> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries(root).flat_map(|folder| entries(&folder.path()));
    files.map(|file| fs::metadata(file.path()).and_then(|facts| facts.modified()).ok()).collect()
}
