//! Finding the files of a world, at any depth of folders and archives.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use farfield_files::TemporaryFolder;
use flate2::bufread::MultiGzDecoder;
use rustc_hash::FxHashSet;

use super::{Scope, side, version_1};
use crate::archive::{Archive, Member};
use crate::folder::{entries, has_extension, plain_name};
use crate::input::Input;
use crate::request::Request;
use crate::{ImportError, WorldOptions};

const EXTENSIONS: [&str; 7] = ["hgt", "tif", "tiff", "geotiff", "asc", "xyz", "zip"];
/// How deep archives may lie in archives.
const DEEPEST: usize = 8;

/// A file of the world.
#[derive(Clone)]
pub(super) struct Entry {
    /// Its path for messages, as if archives were folders.
    pub(super) name: PathBuf,
    /// The file that is read: itself, an unpacked copy, or the archive of `member`.
    pub(super) path: PathBuf,
    /// An SRTM tile is read straight from its archive, since a country of them is large.
    pub(super) member: Option<Member>,
    /// The path by which its kind is told and its side files are found, without any `.gz`.
    pub(super) beside: PathBuf,
    /// The temporary folders that the two paths may be in.
    folders: Vec<Arc<TemporaryFolder>>,
}

impl Entry {
    fn new(name: PathBuf, path: PathBuf, folders: Vec<Arc<TemporaryFolder>>) -> Self {
        Self { name, beside: without_gz(&path), path, member: None, folders }
    }

    pub(super) fn label(&self, world: &Path) -> String {
        let within = self.name.strip_prefix(world).ok().filter(|it| it.file_name().is_some());
        let within = within.unwrap_or(self.name.file_name().unwrap_or_default().as_ref());
        Vec::from_iter(within.iter().map(|part| part.to_string_lossy())).join("/")
    }

    /// An error, with the name that the user knows for this file or for one beside it.
    pub(super) fn blame(&self, error: ImportError) -> ImportError {
        error.renamed(|path| match path.file_name() {
            _ if path == self.path => self.name.clone(),
            Some(side) if path.parent() == self.beside.parent() => self.name.with_file_name(side),
            _ => path.into(),
        })
    }
}

pub(super) fn without_gz(path: &Path) -> PathBuf {
    if has_extension(path, &["gz"]) { path.with_extension("") } else { path.into() }
}

/// Whether a file is named as heights are, or as an archive that may hold them.
pub(crate) fn has_heights_by_name(name: &Path, options: &WorldOptions) -> bool {
    let name = without_gz(name);
    has_extension(&name, &EXTENSIONS)
        || (options.encoding.is_some() && has_extension(&name, &["png"]))
}

/// Whether a file is a zip with a member that `is_read`. One that cannot be listed may well be a
/// tile, and reading it will say what is wrong.
pub(super) fn holds_heights(path: &Path, is_read: impl Fn(&Path) -> bool) -> bool {
    let input = Input { path, memory_limit_bytes: 0 };
    let is_world = |member: &Member| has_extension(&member.name, &["mca", "mcr", "ldb"]);
    let holds = || match Archive::open(input).and_then(|mut archive| archive.members()) {
        Ok(members) => !members.iter().any(is_world) && members.iter().any(|it| is_read(&it.name)),
        Err(ImportError::Unsupported { .. }) => false,
        Err(_) => Archive::is_signed(input).unwrap_or(true),
    };
    has_extension(path, &["zip"]) && (plain_name(path).contains(".hgt") || holds())
}

/// Every file under a folder, sorted. Links are followed, and no folder is entered twice.
pub(crate) fn walk(folder: &Path) -> Result<Vec<PathBuf>, ImportError> {
    let (mut pending, mut seen, mut files) =
        (vec![folder.to_owned()], FxHashSet::default(), Vec::new());
    while let Some(path) = pending.pop() {
        if !path.is_dir() {
            files.push(path);
        } else if seen.insert(path.canonicalize().map_err(ImportError::io(&path))?) {
            pending.extend(entries(&path)?.into_iter().rev());
        }
    }
    Ok(files)
}

/// The files on disk that hold the heights at `path`: itself, or those of a folder.
pub(crate) fn files(
    path: &Path,
    options: &WorldOptions,
    scope: Scope,
) -> Result<Vec<PathBuf>, ImportError> {
    let colour_map = options.colour_map.as_ref().and_then(|map| map.canonicalize().ok());
    let is_wanted = |file: &Path| colour_map.is_none() || file.canonicalize().ok() != colour_map;
    let is_read = |name: &Path| has_heights_by_name(name, options);
    let is_heights = |file: &Path| match has_extension(file, &["zip"]) {
        true => holds_heights(file, is_read),
        false => is_read(file),
    };
    match scope {
        _ if !path.is_dir() => Ok(vec![path.into()]),
        Scope::Version1 => version_1::files(path, is_wanted, options.encoding.is_some()),
        _ => {
            Ok(walk(path)?.into_iter().filter(|file| is_heights(file) && is_wanted(file)).collect())
        }
    }
}

/// The files that may hold heights, with archives unpacked, and then all the other files.
pub(super) fn list(
    request: &Request,
    scope: Scope,
) -> Result<(Vec<Entry>, Vec<Entry>), ImportError> {
    let entry = |path: &PathBuf| Entry::new(path.clone(), path.clone(), Vec::new());
    let (own, options) = (files(request.path, request.options, scope)?, request.options.clone());
    let mut others = if scope == Scope::All { walk(request.path)? } else { Vec::new() };
    let colour_map = options.colour_map.as_ref().and_then(|map| map.canonicalize().ok());
    let taken = FxHashSet::from_iter(&own);
    others.retain(|file| {
        !taken.contains(file) && (colour_map.is_none() || file.canonicalize().ok() != colour_map)
    });
    let (mut heights, mut others) = (Vec::new(), Vec::from_iter(others.iter().map(entry)));
    let unpacked = request.map(own.iter().map(entry), move |entry| {
        // Deflate packs by about a thousand at most. Only archives within archives give more.
        let bytes = entry.path.metadata().map_or(0, |it| it.len());
        let mut unpacker = Unpacker {
            options: &options,
            scope,
            room: 1100 * bytes + (1 << 30),
            found: Default::default(),
        };
        unpacker.add(entry, 0).map(|()| unpacker.found)
    })?;
    for found in unpacked {
        let [mut more_heights, more_others] = found?;
        more_heights.sort_by(|a, b| a.name.cmp(&b.name));
        heights.extend(more_heights);
        others.extend(more_others);
    }
    Ok((heights, others))
}

struct Unpacker<'a> {
    options: &'a WorldOptions,
    scope: Scope,
    /// How many more bytes may be written.
    room: u64,
    /// The files that may hold heights, and the others.
    found: [Vec<Entry>; 2],
}

impl Unpacker<'_> {
    /// Adds a file that may hold heights, or all the files in it.
    fn add(&mut self, entry: Entry, depth: usize) -> Result<(), ImportError> {
        let input = Input { path: &entry.path, memory_limit_bytes: 0 };
        let is_gzip =
            has_extension(&entry.path, &["gz"]) && !has_extension(&entry.beside, &["hgt"]);
        let is_array = has_extension(&entry.path, &["npz"]);
        if is_array || !is_gzip && !Archive::is_signed(input).map_err(|error| entry.blame(error))? {
            self.found[0].push(entry);
            return Ok(());
        }
        let inner = self.unpack(&entry, is_gzip, depth).map_err(|error| entry.blame(error))?;
        let (streamed, copied): (Vec<_>, _) = inner.into_iter().partition(|it| it.member.is_some());
        self.found[0].extend(streamed);
        copied.into_iter().try_for_each(|entry| self.add(entry, depth + 1))
    }

    /// Copies out what may be needed of an archive, and returns the files that may hold heights.
    fn unpack(
        &mut self,
        entry: &Entry,
        is_gzip: bool,
        depth: usize,
    ) -> Result<Vec<Entry>, ImportError> {
        let input = Input { path: &entry.path, memory_limit_bytes: 0 };
        let (failed, mut inner) = (ImportError::temporary(input.path), Vec::new());
        let too_large =
            || input.too_large("it holds archives that unpack to too much; unpack them first");
        let folder = Arc::new(TemporaryFolder::new().map_err(&failed)?);
        let folders = [&entry.folders[..], std::slice::from_ref(&folder)].concat();
        if depth > DEEPEST {
            return Err(too_large());
        } else if is_gzip {
            let name = Path::new(entry.beside.file_name().unwrap_or_default());
            let mut plain = MultiGzDecoder::new(input.open()?).take(self.room);
            let bytes = io::copy(&mut plain, &mut folder.create_file(name).map_err(&failed)?);
            self.room -= bytes.map_err(|error| input.unreadable(error))?;
            let copy = Entry { path: folder.path().join(name), folders, ..entry.clone() };
            return if self.room > 0 { Ok(vec![copy]) } else { Err(too_large()) };
        }
        let mut archive = Archive::open(input)?;
        for member in archive.members()? {
            let copy = folder.path().join(&member.name);
            let own = Entry::new(entry.name.join(&member.name), copy, folders.clone());
            let is_heights = match self.scope {
                Scope::Version1 => version_1::is_read(&member.name),
                _ => has_heights_by_name(&member.name, self.options),
            };
            if has_extension(&member.name, &["hgt"]) {
                inner.push(Entry { path: entry.path.clone(), member: Some(member), ..own });
                continue;
            } else if is_heights || side::is_side_file(&member.name) {
                self.room = self.room.checked_sub(member.bytes).ok_or_else(too_large)?;
                archive.unpack(&member, &mut folder.create_file(&member.name).map_err(&failed)?)?;
            }
            if is_heights { inner.push(own) } else { self.found[1].push(own) }
        }
        Ok(inner)
    }
}
