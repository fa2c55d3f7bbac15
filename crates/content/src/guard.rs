//! The one rule for the outputs of every command, which is checked before the long work.
//!
//! An output is never an input or another output, never lies in a world, and replaces a file that
//! has content only if that is of the kind being written.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use farfield_world::{Temporary, resolve};
use file_id::get_file_id;

use crate::{Error, recipe};

/// A kind of file that is written.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// What it is called, with its article.
    pub name: &'static str,
    /// The bytes that every such file starts with. `None` if none is ever replaced.
    pub signature: Option<&'static [u8]>,
}

impl Kind {
    /// A picture.
    pub const PNG: Self = Self::new("a PNG", b"\x89PNG\r\n\x1a\n");
    /// A picture's depths.
    pub const NPY: Self = Self::new("a NumPy array", b"\x93NUMPY");
    /// A model.
    pub const GLB: Self = Self::new("a binary glTF file", b"glTF");
    /// A world. Its 16 bytes are those of any SQLite file, so its name must end in `.farfield` too.
    pub const SAVE: Self = Self::new("a farfield save", b"SQLite format 3\0");
    /// A scenario. One that was written by hand looks the same, so none is replaced.
    pub const RECORDING: Self = Self { name: "a recording", signature: None };

    /// The kind of file that starts with `signature`.
    pub const fn new(name: &'static str, signature: &'static [u8]) -> Self {
        Self { name, signature: Some(signature) }
    }
}

/// The files that a command reads, and those that it has been allowed to write.
#[derive(Clone, Debug, Default)]
pub struct Guard {
    /// Each with what it is to the user.
    taken: Vec<(PathBuf, &'static str)>,
}

impl Guard {
    /// Protects the world called `name`, and if that is a save, the file that it was made on.
    pub fn world(&mut self, name: &Path) -> &mut Self {
        if self.taken.iter().all(|(file, _)| file != name) {
            self.taken.extend(recipe::files_of(name).into_iter().map(|file| (file, "the world")));
        }
        self
    }

    /// Protects any other files.
    pub fn inputs(&mut self, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> &mut Self {
        self.taken.extend(files.into_iter().map(|file| (file.into(), "an input")));
        self
    }

    /// Fails unless a file of this `kind` may be written to `path`, and can be.
    pub fn output(&mut self, path: &Path, kind: Kind) -> Result<&mut Self, Error> {
        let unwritable = |cause| Error::Write { path: path.into(), cause };
        match path.metadata() {
            Ok(found) if found.is_dir() => return Err(refusal(path, "is a folder")),
            // A device or a pipe has nothing to lose.
            Ok(found) if !found.is_file() => return Ok(self),
            Ok(found) if found.permissions().readonly() => {
                return Err(refusal(path, "is read-only"));
            }
            _ => {}
        }
        let place = resolve(path).map_err(unwritable)?;
        self.check_place(path)?;
        check_kind(path, kind)?;
        Temporary::beside(&place).map_err(unwritable)?;
        self.taken.push((place, "another output of this command"));
        Ok(self)
    }

    /// Fails if `path`, whose folders need not exist yet, is protected or lies in a world.
    pub fn check_place(&self, path: &Path) -> Result<(), Error> {
        let whole = std::path::absolute(path).unwrap_or_default();
        let place = resolve(&whole).ok();
        let role = |place: &Path| {
            self.taken.iter().find(|(file, _)| is_same_file(file, place)).map(|(_, role)| *role)
        };
        if let Some(role) = place.as_deref().and_then(role) {
            return Err(refusal(path, &format!("is {role}")));
        }
        let nearest = place.or_else(|| whole.ancestors().find_map(|it| it.canonicalize().ok()));
        let mut folders = nearest.iter().flat_map(|place| place.ancestors());
        match folders.find(|folder| role(folder).is_some() || is_minecraft_world(folder)) {
            Some(world) => Err(refusal(path, &format!("is inside the world {}", world.display()))),
            None => Ok(()),
        }
    }
}

/// Fails if `path` is a file with content of another kind.
pub fn check_kind(path: &Path, kind: Kind) -> Result<(), Error> {
    if !path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) {
        return Ok(());
    }
    let signature = kind.signature.ok_or_else(|| refusal(path, "is in use"))?;
    let read_start = || -> io::Result<_> {
        let mut start = Vec::new();
        File::open(path)?.take(signature.len() as u64).read_to_end(&mut start).map(|_| start)
    };
    if read_start().map_err(|cause| Error::Write { path: path.into(), cause })? == signature {
        Ok(())
    } else {
        Err(refusal(path, &format!("exists and is not {}", kind.name)))
    }
}

fn refusal(path: &Path, why: &str) -> Error {
    Error::Usage(format!("{} {why}: write somewhere else", path.display()))
}

/// By identity where both exist, and else by where they would be.
fn is_same_file(a: &Path, b: &Path) -> bool {
    match [a, b].map(get_file_id) {
        [Ok(a), Ok(b)] => a == b,
        _ => matches!([a, b].map(resolve), [Ok(a), Ok(b)] if a == b),
    }
}

fn is_minecraft_world(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).exists();
    has("level.dat") && ["region", "dimensions"].into_iter().any(has)
}
