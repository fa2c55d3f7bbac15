//! The way in: tells the format of a path and hands it to its reader.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use farfield_jobs::Pool;
use farfield_profile::zone;
use farfield_storage::VoxelSource;

use crate::format::Format;
use crate::input::Input;
use crate::request::Request;
use crate::{
    Dimension, ImportError, ImportOptions, Parts, anvil, elevation, heightmap, memory, vox,
};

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

/// Opens a `.vox` scene, a `.png` heightmap, an elevation model or a folder of them, or a Minecraft
/// `.mca` file, region folder, world folder or zipped world. The result does not depend on the number of workers in `pool`.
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
        Format::Anvil | Format::ZippedWorld => {
            shared(anvil::parts(request, format)?.into_memory()?)
        }
        _ if format.is_landscape(options) => {
            (Arc::new(elevation::read(&mut request)?) as _, request.warnings)
        }
        _ => (Arc::new(heightmap::read(&mut request)?) as _, request.warnings),
    };
    if source.bounds().is_some_and(|bounds| bounds.is_empty()) {
        let place = if options.region.is_some() { " within --region" } else { "" };
        warnings.push(format!("{} holds no blocks{place}", path.display()));
    }
    Ok(Imported { source, warnings })
}

/// Starts to read the chunks that [`open`] would hold in memory. Heights give `None`: they have
/// no chunks to hold, and make any node when it is asked for.
pub fn open_in_parts<'a>(
    path: &'a Path,
    options: &'a ImportOptions,
    pool: &'a Pool,
    progress: &'a mut dyn FnMut(u64, u64),
) -> Result<Option<Parts<'a>>, ImportError> {
    match begin(path, options, pool, progress)? {
        (request, Format::Vox) => vox::parts(request).map(Some),
        (request, format @ (Format::Anvil | Format::ZippedWorld)) => {
            anvil::parts(request, format).map(Some)
        }
        _ => Ok(None),
    }
}

/// The files that [`open`] would take heights from, if it would read `path` as a landscape.
pub fn landscape_files(path: &Path, options: &ImportOptions) -> Option<Vec<PathBuf>> {
    let format = Format::of(Input { path, memory_limit_bytes: 0 }, options).ok()?;
    format.is_landscape(options).then(|| elevation::files(path, options).ok())?
}

fn begin<'a>(
    path: &'a Path,
    options: &'a ImportOptions,
    pool: &'a Pool,
    progress: &'a mut dyn FnMut(u64, u64),
) -> Result<(Request<'a>, Format), ImportError> {
    options.check()?;
    let input = Input { path, memory_limit_bytes: memory::limit_bytes() };
    let format = Format::of(input, options)?;
    let warnings = idle_options(options, format);
    Ok((Request { input, options, pool, progress, warnings }, format))
}

fn idle_options(options: &ImportOptions, format: Format) -> Vec<String> {
    let is_minecraft = matches!(format, Format::Anvil | Format::ZippedWorld);
    let has_heights = !is_minecraft && format != Format::Vox;
    let has_dimension =
        options.dimension != Dimension::default() || options.mod_dimension.is_some();
    let all = [
        ("--dimension", has_dimension, is_minecraft),
        ("--finished-only", options.finished_only, is_minecraft),
        ("--skip-damaged", options.skip_damaged, is_minecraft),
        ("--height-scale", options.height_scale != 1.0, has_heights),
        ("--cell-size", options.cell_size != 1.0, has_heights),
        ("--sea-level", options.sea_level.is_some(), has_heights),
        ("--encoding", options.encoding.is_some(), has_heights),
        ("--colour-map", options.colour_map.is_some(), has_heights),
    ];
    let idle = all.into_iter().filter(|(_, is_given, applies)| *is_given && !applies);
    idle.map(|(flag, ..)| format!("{flag} has no effect on a {format}")).collect()
}
