//! Greyscale heightmaps, as a source that makes any node from the pixels when it is asked for.

mod cover;
mod crest;
mod picture;
mod pyramid;
mod source;

use farfield_storage::{BlockPos, Downsample};
use glam::I64Vec3;

pub(crate) use self::crest::crest;
pub(crate) use self::picture::greys;
use self::source::Heightmap;
pub(crate) use self::source::table_bytes;
use crate::request::Request;
use crate::{ImportError, ImportOptions};

pub(crate) fn read(request: &mut Request) -> Result<Heightmap, ImportError> {
    (request.progress)(0, 2);
    let picture = picture::read(request)?;
    (request.progress)(1, 2);
    let ImportOptions { cell_size, height_scale, downsample, .. } = *request.options;
    if matches!(downsample, Downsample::Custom(_)) {
        request
            .warnings
            .push("a heightmap has no cells for that --downsample, and uses coverage".into());
    }
    let map = Heightmap::new(picture, cell_size, height_scale, downsample);
    check_size(request, map.size_blocks())?;
    (request.progress)(2, 2);
    Ok(map)
}

/// Refuses a map that would pass the limit of coordinates, and warns of one that is a needle.
pub(crate) fn check_size(request: &mut Request, size: I64Vec3) -> Result<(), ImportError> {
    if size.max_element() > BlockPos::LIMIT {
        return Err(request.too_large(format!(
            "it would span {size} blocks, and coordinates end at 2^30; \
             lower --cell-size or --height-scale"
        )));
    }
    let width = size.x.max(size.z);
    if request.options.height_scale == 1.0 && size.y > 2 * width.max(255) {
        // To two digits, for mountains a fifth as high as the map is wide.
        let scale = format!("{:.1e}", (0.2 * width as f64 / size.y as f64).max(1e-4));
        request.warnings.push(format!(
            "it is {} blocks high and only {width} wide; try --height-scale {}, or a --cell-size",
            size.y,
            scale.parse().unwrap_or(1.0)
        ));
    }
    Ok(())
}
