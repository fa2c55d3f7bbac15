//! Checks a command's output paths before its long work begins.
//!
//! An output must not be an input or another output, and must not lie inside a world. It may
//! replace a non-empty file only if that file has the format being written.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use file_id::get_file_id;

use crate::{OutputError, Temporary, resolve};

/// A format of output file.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// The format's name in messages, with its article.
    pub name: &'static str,
    /// The bytes that every such file starts with. `None` means that an existing file is never
    /// replaced.
    pub signature: Option<&'static [u8]>,
}

impl Kind {
    /// A picture.
    pub const PNG: Self = Self::new("a PNG", b"\x89PNG\r\n\x1a\n");
    /// A picture's depths.
    pub const NPY: Self = Self::new("a NumPy array", b"\x93NUMPY");
    /// A model.
    pub const GLB: Self = Self::new("a binary glTF file", b"glTF");
    /// A save. Every SQLite file has this signature, so callers also require the extension
    /// `.farfield`.
    pub const SAVE: Self = Self::new("a farfield save", b"SQLite format 3\0");
    /// A recorded scenario. It cannot be told from a hand-written one, so none is ever replaced.
    pub const RECORDING: Self = Self { name: "a recording", signature: None };

    /// The kind of file that starts with `signature`.
    pub const fn new(name: &'static str, signature: &'static [u8]) -> Self {
        Self { name, signature: Some(signature) }
    }
}

/// The files that a command reads, and those that it has been allowed to write.
#[derive(Clone, Debug, Default)]
pub struct Guard {
    /// The protected paths, each with its description in messages, such as "an input".
    taken: Vec<(PathBuf, &'static str)>,
}

impl Guard {
    /// Protects the files and folders that a world is read from.
    pub fn world(&mut self, files: Vec<PathBuf>) -> &mut Self {
        self.taken.extend(files.into_iter().map(|file| (file, "the world")));
        self
    }

    /// Protects any other files.
    pub fn inputs(&mut self, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> &mut Self {
        self.taken.extend(files.into_iter().map(|file| (file.into(), "an input")));
        self
    }

    /// Checks that writing a file of this `kind` to `path` is safe and possible.
    pub fn output(&mut self, path: &Path, kind: Kind) -> Result<&mut Self, OutputError> {
        let unwritable = OutputError::at(path);
        match path.metadata() {
            Ok(found) if found.is_dir() => return Err(refusal(path, "is a folder")),
            // Writing to a device or a pipe destroys nothing.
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

    /// Fails if `path` is protected or lies inside a world. Its folders need not exist yet.
    pub fn check_place(&self, path: &Path) -> Result<(), OutputError> {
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

/// Fails if `path` is a non-empty file that lacks the signature of `kind`.
pub fn check_kind(path: &Path, kind: Kind) -> Result<(), OutputError> {
    if !path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) {
        return Ok(());
    }
    let signature = kind.signature.ok_or_else(|| refusal(path, "is in use"))?;
    let read_start = || -> io::Result<_> {
        let mut start = Vec::new();
        File::open(path)?.take(signature.len() as u64).read_to_end(&mut start).map(|_| start)
    };
    if read_start().map_err(OutputError::at(path))? == signature {
        Ok(())
    } else {
        Err(refusal(path, &format!("exists and is not {}", kind.name)))
    }
}

fn refusal(path: &Path, why: &str) -> OutputError {
    OutputError::Refused { path: path.into(), why: why.into() }
}

/// Compares file identities if both files exist, and otherwise their resolved paths.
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
