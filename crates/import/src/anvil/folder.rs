//! Finding the region files of one dimension, in either layout of a world folder.

use std::path::{Path, PathBuf};

use super::MCREGION_REFUSAL;
use crate::folder::{entries, files_in, plain_name};
use crate::request::Request;
use crate::{Dimension, ImportError};

/// How many folders deep the name of a mod's dimension may go.
const MAX_NAME_DEPTH: usize = 4;

/// Where a dimension's regions are within a world folder: the newer layout, then the older.
fn places(dimension: &Dimension) -> &'static [&'static str] {
    match dimension {
        Dimension::Overworld => &["dimensions/minecraft/overworld/region", "region"],
        Dimension::Nether => &["dimensions/minecraft/the_nether/region", "DIM-1/region"],
        Dimension::End => &["dimensions/minecraft/the_end/region", "DIM1/region"],
        Dimension::Modded(_) => &[],
    }
}

/// Whether a folder is a world or holds regions, whatever else it holds.
pub(crate) fn is_world(folder: &Path) -> Result<bool, ImportError> {
    Ok(["level.dat", "region", "dimensions"].iter().any(|name| folder.join(name).exists())
        || !files_in(folder, "mca")?.is_empty())
}

/// The `.mca` files of the requested dimension at `path`, sorted by name.
pub(super) fn region_files(request: &Request, path: &Path) -> Result<Vec<PathBuf>, ImportError> {
    let dimension = &request.options.dimension;
    let wanted = dimension.to_string();
    let (mut present, mut files) = (Vec::new(), Vec::new());
    for (name, folder) in dimensions(path)? {
        let regions = files_in(&folder, "mca")?;
        if !regions.is_empty() && name.eq_ignore_ascii_case(&wanted) {
            return Ok(regions);
        } else if !regions.is_empty() && !present.contains(&name) {
            present.push(name);
        }
    }
    // If the path points inside one dimension, that must be the dimension that was asked for.
    for folder in [&path.join("region"), path] {
        files = if files.is_empty() { files_in(folder, "mca")? } else { files };
    }
    files.extend((!path.is_dir()).then(|| path.to_owned()));
    if let Some(folder) = files.first().and_then(|file| file.parent()) {
        let folder = Path::new(".").join(folder).canonicalize().map_err(ImportError::io(path))?;
        if *dimension == Dimension::Overworld
            || places(dimension).iter().any(|place| folder.ends_with(place))
        {
            return Ok(files);
        }
    }

    let has = |folder: &Path, extension| files_in(folder, extension).map(|all| !all.is_empty());
    let cause = if !present.is_empty() {
        format!("this world has no {wanted}; use --dimension {}", present.join(" or "))
    } else if !files.is_empty() {
        format!("--dimension {wanted} picks from a world folder; give that, or omit the option")
    } else if has(path, "mcr")? || has(&path.join("region"), "mcr")? {
        MCREGION_REFUSAL.into()
    } else if path.join("db").is_dir() && path.join("level.dat").is_file() {
        "it is a Bedrock Edition world; convert it to Java Edition first".into()
    } else if has(&path.join("region"), "linear")? {
        "its regions are in the Linear format; convert them back to .mca".into()
    } else if has(path, "png")? && !is_world(path)? {
        "it holds pictures; if they are tiles of heights, give --encoding".into()
    } else {
        "it holds no Minecraft regions and no elevation models; give a world folder, or a folder \
        of .mca, .hgt or GeoTIFF files"
            .into()
    };
    Err(request.unsupported(cause))
}

/// The region files, and the `.mcc` files beside them, which hold oversized Minecraft chunks.
pub(super) fn chunk_files(request: &Request) -> Result<Vec<PathBuf>, ImportError> {
    let regions = region_files(request, request.path)?;
    let folder = regions.first().and_then(|file| file.parent()).unwrap_or(request.path);
    let external = files_in(&Path::new(".").join(folder), "mcc")?;
    Ok([regions, external].concat())
}

/// Each possible dimension of a world, paired with each folder that may hold its regions. A
/// dimension uses its first folder that has any.
fn dimensions(world: &Path) -> Result<Vec<(String, PathBuf)>, ImportError> {
    let mut found = Vec::new();
    for one in &Dimension::VANILLA {
        found.extend(places(one).iter().map(|place| (one.to_string(), world.join(place))));
    }
    let name_of =
        |folder: &Path| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let numbered =
        entries(world)?.into_iter().filter(|folder| plain_name(folder).starts_with("dim"));
    let mut others = Vec::from_iter(numbered.map(|folder| (name_of(&folder), folder)));
    let mods = entries(&world.join("dimensions"))?.into_iter();
    let mut parents = Vec::from_iter(mods.map(|folder| (name_of(&folder) + ":", folder)));
    for _ in 0..MAX_NAME_DEPTH {
        for (prefix, parent) in std::mem::take(&mut parents) {
            for folder in entries(&parent)?.into_iter().filter(|folder| folder.is_dir()) {
                let name = prefix.clone() + &name_of(&folder);
                if folder.join("region").is_dir() {
                    others.push((name, folder));
                } else {
                    parents.push((name + "/", folder));
                }
            }
        }
    }
    for (name, folder) in others.into_iter().map(|(name, folder)| (name, folder.join("region"))) {
        if found.iter().all(|(_, known)| *known != folder) {
            found.push((name, folder));
        }
    }
    Ok(found)
}
