//! Finding the region files of one dimension, in either layout of a world folder.

use std::path::{Path, PathBuf};

use super::MCREGION_REFUSAL;
use farfield_options::Named;

use crate::request::Request;
use crate::{Dimension, ImportError};

/// Where a dimension's regions are within a world folder: the newer layout, then the older.
fn places(dimension: Dimension) -> [&'static str; 2] {
    match dimension {
        Dimension::Overworld => ["dimensions/minecraft/overworld/region", "region"],
        Dimension::Nether => ["dimensions/minecraft/the_nether/region", "DIM-1/region"],
        Dimension::End => ["dimensions/minecraft/the_end/region", "DIM1/region"],
    }
}

/// The `.mca` files that the request means, sorted by name.
pub(super) fn region_files(request: &Request) -> Result<Vec<PathBuf>, ImportError> {
    let (path, dimension) = (request.path, request.options.dimension);
    let of_world = files_of_world(path, dimension)?;
    if !of_world.is_empty() {
        return Ok(of_world);
    }
    // The path may lead into one dimension, which must then be the one that was asked for.
    let mut files = files_in(&path.join("region"), "mca")?;
    if files.is_empty() {
        files = if path.is_dir() { files_in(path, "mca")? } else { vec![path.to_owned()] };
    }
    if let Some(folder) = files.first().and_then(|file| file.parent()) {
        let folder = Path::new(".").join(folder).canonicalize().map_err(ImportError::io(path))?;
        if dimension == Dimension::Overworld
            || places(dimension).iter().any(|place| folder.ends_with(place))
        {
            return Ok(files);
        }
    }

    let mut present = Vec::new();
    for &(_, other) in Dimension::ALL {
        if !files_of_world(path, other)?.is_empty() {
            present.push(other.to_string());
        }
    }
    let has = |folder: &Path, extension| files_in(folder, extension).map(|all| !all.is_empty());
    let cause = if !present.is_empty() {
        format!("this world has no {dimension}; use --dimension {}", present.join(" or "))
    } else if !files.is_empty() {
        format!("--dimension {dimension} picks from a world folder; give that, or omit the option")
    } else if has(path, "mcr")? || has(&path.join("region"), "mcr")? {
        MCREGION_REFUSAL.into()
    } else if path.join("db").is_dir() && path.join("level.dat").is_file() {
        "it is a Bedrock Edition world; convert it to Java Edition first".into()
    } else {
        "it holds no Minecraft regions; give a world folder, or a folder of .mca files".into()
    };
    Err(request.unsupported(cause))
}

/// Those files, and the `.mcc` files of large chunks beside them.
pub(super) fn chunk_files(request: &Request) -> Result<Vec<PathBuf>, ImportError> {
    let regions = region_files(request)?;
    let folder = regions.first().and_then(|file| file.parent()).unwrap_or(request.path);
    let external = files_in(&Path::new(".").join(folder), "mcc")?;
    Ok([regions, external].concat())
}

fn files_of_world(world: &Path, dimension: Dimension) -> Result<Vec<PathBuf>, ImportError> {
    let [newer, older] = places(dimension);
    let files = files_in(&world.join(newer), "mca")?;
    if files.is_empty() { files_in(&world.join(older), "mca") } else { Ok(files) }
}

/// The files of a folder that have this extension, or none if there is no such folder.
fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>, ImportError> {
    let mut files = Vec::new();
    if folder.is_dir() {
        for entry in folder.read_dir().map_err(ImportError::io(folder))? {
            let path = entry.map_err(ImportError::io(folder))?.path();
            // macOS leaves a `._NAME` of metadata beside each file that it copies.
            let is_metadata =
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
            let matches = path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
            if matches && !is_metadata {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(files)
}
