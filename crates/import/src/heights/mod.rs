//! Heightmaps and elevation models, as a source that makes any node from the heights on demand.
//!
//! Data flows one way. `read` finds the files and what each says of itself. `place` lays them on one
//! grid, as a [`Placement`]. `store` reads the heights once, into the pages of a temporary file, so
//! that a country needs little memory. `paint` makes nodes of them.

mod grid;
mod paint;
mod place;
mod read;
mod store;

use farfield_storage::{BlockPos, Downsample};
use glam::I64Vec3;

use self::paint::{Drape, Landscape};
use self::place::Shape;
pub use self::place::{Placement, Reading};
pub(crate) use self::read::{files, has_heights_by_name, is_point_cloud, walk};
pub use self::read::{side_files, tile_address};
use crate::ImportError;
use crate::request::Request;

/// Opens the heights of `request`. A heightmap is a grey PNG or an array for which no landscape was asked.
pub(crate) fn open(
    request: &mut Request,
    reading: Reading<'_>,
    is_heightmap: bool,
) -> Result<(Landscape, Placement), ImportError> {
    let (input, options) = (request.input, request.options);
    if matches!(options.downsample, Downsample::Custom(_)) {
        let warning = "heights have no cells for that --downsample, and use coverage";
        request.warnings.push(warning.into());
    }
    let grids = read::grids(request, reading.scope())?;
    let is_grey = grids.iter().all(|grid| grid.samples == read::Samples::Grey);
    let (placement, tiles) = place::place(grids, reading, request)?;
    let mut shape = Shape::new(&placement, reading, options, is_grey, is_heightmap);
    // Before the long part: a map that is too wide, and a picture that cannot be used.
    check_size(request, shape.footprint_blocks())?;
    let drape = options.colour_map.as_deref();
    let drape =
        drape.map(|path| Drape::read(input, path, &placement, &shape, &mut request.warnings));
    let drape = drape.transpose()?;
    let pyramid = store::build(tiles, &mut shape, request)?;
    let landscape = Landscape::new(pyramid, shape, drape, options);
    check_size(request, landscape.size_blocks())?;
    Ok((landscape, placement))
}

/// Refuses a map that would pass the limit of coordinates, and warns of one that is a needle.
fn check_size(request: &mut Request, size: I64Vec3) -> Result<(), ImportError> {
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
