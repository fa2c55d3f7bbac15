//! Temporary files and folders, and the list of them that a signal handler removes.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::{TempDir, TempPath};

/// Linux follows no more symbolic links than this.
const MAX_LINKS: usize = 40;

/// Locks the list of existing temporary files and folders. The lock is held while one is created.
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

/// A temporary file that is removed when this is dropped, unless it was renamed to its target.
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
    /// Creates an empty file beside `target`, following symbolic links. It gets the target's
    /// permissions, if the target exists.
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

    /// The temporary file's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Renames the file to its target, replacing any file there.
    pub fn replace(self) -> io::Result<()> {
        Ok(self.path.persist(self.target)?)
    }

    /// Renames the file to its target, and fails if a file is there.
    pub fn keep(self) -> io::Result<()> {
        Ok(self.path.persist_noclobber(self.target)?)
    }
}

/// A folder under `TMPDIR`, which is removed with its contents when this is dropped.
pub struct TemporaryFolder {
    folder: TempDir,
    _listed: Listed,
}

impl TemporaryFolder {
    /// Creates an empty folder.
    pub fn new() -> io::Result<Self> {
        let mut live = live();
        let folder = tempfile::Builder::new().prefix("farfield-").tempdir()?;
        live.push(folder.path().into());
        Ok(Self { _listed: Listed(folder.path().into()), folder })
    }

    /// The folder's path.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Creates or empties the file at the relative path `name`, with the folders that lead to it.
    pub fn create_file(&self, name: &Path) -> io::Result<File> {
        // Hold the lock: a file created while the signal handler empties the folder would prevent
        // its removal.
        let (_live, path) = (live(), self.path().join(name));
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        File::create(path)
    }
}

/// Removes every temporary file and folder of this process, and then calls `exit`. No other thread
/// can create one until `exit` returns.
pub fn remove_temporaries_and<T>(exit: impl FnOnce() -> T) -> T {
    let live = live();
    for path in live.iter() {
        // This may fail for a file that has just been renamed to its target.
        let _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
    }
    exit()
}
