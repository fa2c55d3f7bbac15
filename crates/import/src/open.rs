//! The way in: tells the format of a path and hands it to its reader.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use farfield_jobs::Pool;
use farfield_profile::zone;
use farfield_storage::VoxelSource;

use crate::request::Request;
use crate::{Dimension, ImportError, ImportOptions, Parts, anvil, heightmap, memory, vox};

/// A world that was opened.
#[non_exhaustive]
pub struct Imported {
    /// Its cells, at every level. It always has bounds.
    pub source: Arc<dyn VoxelSource>,
    /// What was left out, skipped or guessed, in words for the user.
    pub warnings: Vec<String>,
}

impl fmt::Debug for Imported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Imported");
        fields.field("bounds", &self.source.bounds()).field("warnings", &self.warnings).finish()
    }
}

/// Opens a `.vox` scene, a `.png` heightmap, or a Minecraft `.mca` file, region folder or world
/// folder. The result does not depend on the number of workers in `pool`.
///
/// `progress` is called on this thread with the work done and the total, in units of its own.
pub fn open(
    path: &Path,
    options: &ImportOptions,
    pool: &Pool,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Imported, ImportError> {
    let _zone = zone!("import");
    let (mut request, format) = begin(path, options, pool, progress)?;
    let shared = |(world, warnings)| (Arc::new(world) as Arc<dyn VoxelSource>, warnings);
    let (source, mut warnings) = match format {
        Format::Vox => shared(vox::parts(request)?.into_memory()?),
        Format::Anvil => shared(anvil::parts(request)?.into_memory()?),
        Format::Heightmap => (Arc::new(heightmap::read(&mut request)?) as _, request.warnings),
    };
    if source.bounds().is_some_and(|bounds| bounds.is_empty()) {
        let place = if options.region.is_some() { " within --region" } else { "" };
        warnings.push(format!("{} holds no blocks{place}", path.display()));
    }
    Ok(Imported { source, warnings })
}

/// Starts to read the chunks that [`open`] would hold in memory. A heightmap gives `None`: it has
/// no chunks to hold, and makes any node from its pixels.
pub fn open_in_parts<'a>(
    path: &'a Path,
    options: &'a ImportOptions,
    pool: &'a Pool,
    progress: &'a mut dyn FnMut(u64, u64),
) -> Result<Option<Parts<'a>>, ImportError> {
    match begin(path, options, pool, progress)? {
        (request, Format::Vox) => vox::parts(request).map(Some),
        (request, Format::Anvil) => anvil::parts(request).map(Some),
        (_, Format::Heightmap) => Ok(None),
    }
}

fn begin<'a>(
    path: &'a Path,
    options: &'a ImportOptions,
    pool: &'a Pool,
    progress: &'a mut dyn FnMut(u64, u64),
) -> Result<(Request<'a>, Format), ImportError> {
    options.check()?;
    let (memory_limit_bytes, warnings) = (memory::limit_bytes(), Vec::new());
    let mut request = Request { path, options, pool, progress, memory_limit_bytes, warnings };
    let format = Format::of(&request)?;
    warn_of_idle_options(&mut request, format);
    Ok((request, format))
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Vox,
    Anvil,
    Heightmap,
}

impl Format {
    /// Goes by the signature, and by the name for region files, which have none.
    fn of(request: &Request) -> Result<Self, ImportError> {
        let path = request.path;
        let metadata = path.metadata().map_err(ImportError::io(path))?;
        if metadata.is_dir() {
            return Ok(Self::Anvil);
        } else if !metadata.is_file() {
            return Err(request.unsupported("it is a pipe or a device; give a file or a folder"));
        }
        let mut start = Vec::new();
        let read_start = File::open(path).and_then(|file| file.take(8).read_to_end(&mut start));
        read_start.map_err(ImportError::io(path))?;
        let signed = match &start[..] {
            [b'V', b'O', b'X', b' ', ..] => Some(Self::Vox),
            b"\x89PNG\r\n\x1a\n" => Some(Self::Heightmap),
            _ => None,
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let named = match extension {
            "vox" => Some(Self::Vox),
            "png" => Some(Self::Heightmap),
            "mca" => Some(Self::Anvil),
            _ => None,
        };
        let cause = match (named, signed) {
            (Some(named), Some(signed)) if named != signed => {
                format!("it is named as a {named} but holds a {signed}; correct its extension")
            }
            (_, Some(format)) | (Some(format @ Self::Anvil), None) => return Ok(format),
            (Some(named), None) if start.is_empty() => {
                format!("it is an empty file, not a {named}; copy or export it again")
            }
            (Some(named), None) => {
                format!("it does not start as a {named} does; check what kind of file it is")
            }
            (None, None) if name.contains(".mca.") => return Ok(Self::Anvil),
            (None, None) if name == "level.dat" => "give the world folder that it is in".into(),
            (None, None) if extension == "mcr" => anvil::MCREGION_REFUSAL.into(),
            (None, None) => "its format is unknown; give a .vox scene, a .png heightmap, \
                or a Minecraft .mca file or world folder"
                .into(),
        };
        Err(request.unsupported(cause))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Vox => "MagicaVoxel scene",
            Self::Anvil => "Minecraft region",
            Self::Heightmap => "PNG heightmap",
        })
    }
}

fn warn_of_idle_options(request: &mut Request, format: Format) {
    let options = request.options;
    for (flag, given, owner) in [
        ("--dimension", options.dimension != Dimension::default(), Format::Anvil),
        ("--finished-only", options.finished_only, Format::Anvil),
        ("--skip-damaged", options.skip_damaged, Format::Anvil),
        ("--height-scale", options.height_scale != 1.0, Format::Heightmap),
        ("--cell-size", options.cell_size != 1.0, Format::Heightmap),
    ] {
        if given && owner != format {
            request.warnings.push(format!("{flag} has no effect on a {format}"));
        }
    }
}
