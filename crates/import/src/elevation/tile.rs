//! Finding the files of a landscape, and what each says of itself before its heights are read.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use glam::IVec2;

use super::placement::Placement;
use super::{geotiff, hgt, picture};
use crate::archive::Archive;
use crate::folder::{entries, has_extension, plain_name};
use crate::format::Format;
use crate::input::Input;
use crate::request::Request;
use crate::{Encoding, ImportError, ImportOptions};

/// The files that are read from an archive.
pub(crate) const EXTENSIONS: [&str; 4] = ["hgt", "tif", "tiff", "geotiff"];

/// Takes a row's number from the north, and its heights in steps. Rows come in order, from either end.
pub(super) type Rows<'a> = &'a mut dyn FnMut(usize, &[i32]) -> Result<(), ImportError>;
type Reader = dyn FnOnce(Input<'_>, Rows<'_>) -> Result<Vec<String>, ImportError> + Send;

/// One grid of heights.
pub(super) struct Tile {
    /// Its file. A member of an archive is named as if that were a folder.
    pub(super) path: PathBuf,
    /// Columns and rows.
    pub(super) size: IVec2,
    pub(super) placement: Option<Placement>,
    /// Whether its values are shades of grey, with no unit.
    pub(super) is_grey: bool,
    pub(super) warnings: Vec<String>,
    /// Gives every row, and returns more warnings.
    pub(super) read: Box<Reader>,
}

/// The files of heights at `path`: itself, or those of a folder. Folders within it are searched
/// only if it has none of its own.
pub(crate) fn files(path: &Path, options: &ImportOptions) -> Result<Vec<PathBuf>, ImportError> {
    const DEEPEST: usize = 3;
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let colour_map = options.colour_map.as_ref().and_then(|map| map.canonicalize().ok());
    let has_heights = |path: &PathBuf| {
        let input = Input { path, memory_limit_bytes: 0 };
        // An archive that cannot be listed may well be a tile: reading it will say what is wrong.
        let is_tiles = || {
            !matches!(
                Format::of(input, options),
                Ok(Format::ZippedWorld) | Err(ImportError::Unsupported { .. })
            ) || plain_name(path).contains(".hgt")
        };
        has_extension(path, &EXTENSIONS)
            || plain_name(path).ends_with(".hgt.gz")
            || (has_extension(path, &["png"]) && options.encoding.is_some())
            || (has_extension(path, &["zip"]) && is_tiles())
    };
    let mut folders = vec![path.to_owned()];
    for _ in 0..DEEPEST {
        let within = folders.iter().map(|folder| entries(folder));
        let within = within.collect::<Result<Vec<_>, _>>()?.concat();
        let mut found: Vec<_>;
        (folders, found) = within.into_iter().partition(|entry| entry.is_dir());
        found.retain(|file| {
            has_heights(file) && (colour_map.is_none() || file.canonicalize().ok() != colour_map)
        });
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Ok(Vec::new())
}

/// Every tile, in the order of their names.
pub(super) fn describe(request: &Request) -> Result<Vec<Tile>, ImportError> {
    let (memory_limit_bytes, options) = (request.memory_limit_bytes, request.options.clone());
    let found = request.map(files(request.path, request.options)?, move |path| {
        let input = Input { path: &path, memory_limit_bytes };
        Ok(match Format::of(input, &options)? {
            Format::Png => vec![picture::describe(input, options.encoding)?],
            Format::Tiff => vec![geotiff::describe(input, None, options.encoding)?],
            _ if Archive::is_signed(input)? => in_archive(input, options.encoding)?,
            _ => vec![hgt::describe(input)?],
        })
    })?;
    let found = found.into_iter().collect::<Result<Vec<_>, ImportError>>()?;
    Ok(found.into_iter().flatten().collect())
}

fn in_archive(input: Input<'_>, encoding: Option<Encoding>) -> Result<Vec<Tile>, ImportError> {
    let mut archive = Archive::open(input)?;
    let mut tiles = Vec::new();
    for member in archive.members()? {
        if has_extension(&member.name, &["hgt"]) {
            tiles.push(hgt::describe_zipped(input, member)?);
        } else if has_extension(&member.name, &EXTENSIONS) {
            // A TIFF is not read from start to end.
            let failed = ImportError::temporary(input.path);
            let mut copy = tempfile::tempfile().map_err(&failed)?;
            archive.unpack(&member, &mut copy)?;
            copy.flush().and_then(|()| copy.rewind()).map_err(failed)?;
            let input = Input { path: &input.path.join(&member.name), ..input };
            tiles.push(geotiff::describe(input, Some(copy), encoding)?);
        }
    }
    Ok(tiles)
}
