//! The entry points, which detect a path's format and call its reader.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use farfield_jobs::Pool;
use farfield_options::{OptionSet, tags};
use farfield_profile::zone;
use farfield_storage::VoxelSource;

use crate::format::Format;
use crate::input::Input;
use crate::request::Request;
use crate::scene::{array, mesh, points};
use crate::{ImportError, Parts, Placement, Reading, WorldOptions, anvil, heights, memory, vox};

/// Where a world's files are.
#[derive(Clone, Copy, Debug)]
pub struct Location<'a> {
    /// The file or folder.
    pub path: &'a Path,
    /// The path that a save recorded for the world. Map tiles take their positions from that path.
    pub original_path: &'a Path,
    /// How a landscape's files are placed.
    pub reading: Reading<'a>,
}

impl<'a, P: AsRef<Path> + ?Sized> From<&'a P> for Location<'a> {
    fn from(path: &'a P) -> Self {
        Self { path: path.as_ref(), original_path: path.as_ref(), reading: Reading::Fresh }
    }
}

/// A world that was opened.
#[non_exhaustive]
pub struct Imported {
    /// The source of the world's nodes, at every level. It always has bounds.
    pub source: Arc<dyn VoxelSource>,
    /// What was left out, skipped or guessed, in words for the user.
    pub warnings: Vec<String>,
    /// Where the heights lie, if the world is of heights.
    pub placement: Option<Placement>,
}

impl fmt::Debug for Imported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Imported");
        fields.field("bounds", &self.source.bounds()).field("warnings", &self.warnings).finish()
    }
}

/// Opens a `.vox` scene, a `.png` heightmap, an elevation model or a folder of them, a mesh, a
/// point cloud, a NumPy array, or a Minecraft `.mca` file, region folder, world folder or zipped world.
/// The result does not depend on the number of workers in `pool`.
///
/// `progress` is called on this thread with the work done and the total, in units of its own.
pub fn open<'a>(
    location: impl Into<Location<'a>>,
    options: &WorldOptions,
    pool: &Pool,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Imported, ImportError> {
    let _zone = zone!("import");
    let location @ Location { path, reading, .. } = location.into();
    let mut placement = None;
    let (mut request, format) = begin(location, options, pool, progress)?;
    let shared = |(world, warnings)| (Arc::new(world) as Arc<dyn VoxelSource>, warnings);
    let (source, mut warnings) = match format {
        Format::Vox => shared(vox::parts(request)?.into_memory()?),
        Format::Anvil | Format::ZippedWorld => {
            shared(anvil::parts(request, format)?.into_memory()?)
        }
        Format::Array => shared(array::parts(request)?.into_memory()?),
        _ if format.is_points() => shared(points::parts(request, format)?.into_memory()?),
        _ if format.is_mesh() => {
            (Arc::new(mesh::open(&mut request, format)?) as _, request.warnings)
        }
        _ => {
            let (landscape, own) =
                heights::open(&mut request, reading, !format.is_landscape(options))?;
            placement = Some(own);
            (Arc::new(landscape) as _, request.warnings)
        }
    };
    if source.bounds().is_some_and(|bounds| bounds.is_empty()) {
        let place = if options.region.is_some() && !options.tile { " within --region" } else { "" };
        warnings.push(format!("{} holds no blocks{place}", path.display()));
    }
    Ok(Imported { source, warnings, placement })
}

/// Opens a world to be read part by part, so that it need not fit in memory. Returns `None` for
/// heightmaps, elevation models and meshes, which make any node on demand.
pub fn open_in_parts<'a>(
    path: &'a Path,
    options: &'a WorldOptions,
    pool: &'a Pool,
    progress: &'a mut dyn FnMut(u64, u64),
) -> Result<Option<Parts<'a>>, ImportError> {
    match begin(path.into(), options, pool, progress)? {
        (request, Format::Vox) => vox::parts(request).map(Some),
        (request, format @ (Format::Anvil | Format::ZippedWorld)) => {
            anvil::parts(request, format).map(Some)
        }
        (request, Format::Array) => array::parts(request).map(Some),
        (request, format) if format.is_points() => points::parts(request, format).map(Some),
        _ => Ok(None),
    }
}

/// The files that [`open`] would take heights from, if it would read `world` as a landscape.
pub fn landscape_files<'a>(
    world: impl Into<Location<'a>>,
    options: &WorldOptions,
) -> Option<Vec<PathBuf>> {
    let Location { path, reading, .. } = world.into();
    let format = Format::of(Input { path, memory_limit_bytes: 0 }, options).ok()?;
    format.is_landscape(options).then(|| heights::files(path, options, reading.scope()).ok())?
}

fn begin<'a>(
    Location { path, original_path, .. }: Location<'a>,
    options: &'a WorldOptions,
    pool: &'a Pool,
    progress: &'a mut dyn FnMut(u64, u64),
) -> Result<(Request<'a>, Format), ImportError> {
    options.check()?;
    let input = Input { path, memory_limit_bytes: memory::limit_bytes() };
    let format = Format::of(input, options)?;
    let warnings = idle_options(options, format);
    Ok((Request { input, original_path, options, pool, progress, warnings }, format))
}

fn idle_options(options: &WorldOptions, format: Format) -> Vec<String> {
    let is_minecraft = matches!(format, Format::Anvil | Format::ZippedWorld);
    let kinds = [
        (tags::MINECRAFT, is_minecraft),
        (tags::HEIGHTS, format.has_heights()),
        (tags::FITTED, format.is_mesh() || format.is_points()),
        (tags::ARRAY, format == Format::Array),
    ];
    let idle =
        kinds.into_iter().filter(|(_, applies)| !applies).flat_map(|(tag, _)| options.chosen(tag));
    idle.map(|name| format!("--{name} has no effect on a {format}")).collect()
}
