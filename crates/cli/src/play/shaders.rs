//! `--shaders`: a thread that compiles the shaders of a folder whenever one of its files changes.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, SystemTime};

use farfield_engine::Error;
use farfield_shaders::{ALL, COMPILER, Shader};

const POLL_PERIOD: Duration = Duration::from_millis(200);

/// Every shader's file and SPIR-V, or the first error.
pub(super) type Compiled = Result<Vec<(&'static str, Vec<u32>)>, String>;

/// Gives the folder's shaders as they are now, and again after each change.
pub(super) fn watch(folder: PathBuf) -> Result<Receiver<Compiled>, Error> {
    let why = "--shaders needs a build with the GLSL compiler: add --features shader-reload";
    let compiler = COMPILER.ok_or_else(|| Error::Usage(why.into()))?;
    if let Some(Shader { file, .. }) = ALL.iter().find(|one| !folder.join(one.file).is_file()) {
        let name = folder.display();
        return Err(Error::Usage(format!("{name} has no {file}: give shaders/glsl, or a copy")));
    }
    let (sender, receiver) = channel();
    let run = move || {
        let compile = |&Shader { file, .. }| match compiler(&folder, file) {
            Ok(words) => Ok((file, words)),
            Err(why) => Err(format!("{file} does not compile, so the old shaders go on: {why}")),
        };
        let mut compiled = None;
        loop {
            let now = Some(times_of_change(&folder));
            if now != compiled && sender.send(ALL.iter().map(compile).collect()).is_err() {
                return;
            }
            compiled = now;
            std::thread::sleep(POLL_PERIOD);
        }
    };
    std::thread::Builder::new().name("shaders".into()).spawn(run).map_err(Error::Threads)?;
    Ok(receiver)
}

fn times_of_change(root: &Path) -> Vec<Option<SystemTime>> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries(root).flat_map(|folder| entries(&folder.path()));
    files.map(|file| fs::metadata(file.path()).and_then(|facts| facts.modified()).ok()).collect()
}
