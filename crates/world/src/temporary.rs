//! Temporary files that take the place of a file once they are whole, and that an interrupt removes.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

/// Linux follows no more symbolic links than this.
const MAX_LINKS: usize = 40;

/// The temporary files that exist now.
fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The absolute path, without symbolic links, of the file that writing to `path` would write.
/// Its folder must exist, and the file need not.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return path.canonicalize();
        };
        let folder = folder.canonicalize()?;
        match path.read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.join(name)),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// A file that is removed when this is dropped, unless it has taken its target's name.
pub struct Temporary {
    path: TempPath,
    target: PathBuf,
    _listed: Listed,
}

/// An entry of [`live`].
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        live().retain(|path| *path != self.0);
    }
}

impl Temporary {
    /// An empty file beside `target`, or beside what that links to. It has the target's mode, or
    /// else that of any new file.
    pub fn beside(target: &Path) -> io::Result<(File, Self)> {
        let (target, mut live) = (resolve(target)?, live());
        let (file, path) = tempfile::Builder::new()
            .prefix(".farfield-")
            .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?
            .into_parts();
        if let Ok(old) = target.metadata() {
            file.set_permissions(old.permissions())?;
        }
        live.push(path.to_path_buf());
        Ok((file, Self { _listed: Listed(path.to_path_buf()), path, target }))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Takes the target's name, in place of any file that has it.
    pub fn replace(self) -> io::Result<()> {
        Ok(self.path.persist(self.target)?)
    }

    /// Takes the target's name, unless a file has it.
    pub fn keep(self) -> io::Result<()> {
        Ok(self.path.persist_noclobber(self.target)?)
    }

    /// Removes every temporary file of this process, and lets none be made until `exit` has ended it.
    pub fn remove_all_and<T>(exit: impl FnOnce() -> T) -> T {
        let live = live();
        for path in live.iter() {
            // One that has just been renamed is no longer there.
            let _ = std::fs::remove_file(path);
        }
        exit()
    }
}
