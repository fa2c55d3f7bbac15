//! Elevation models, as a landscape that makes any node from the heights when it is asked for.
//!
//! The files are read once, into the pages of a temporary file, so a country needs little memory.

mod build;
mod cover;
mod drape;
mod geokeys;
mod geotiff;
mod hgt;
mod mosaic;
mod pages;
mod paint;
mod picture;
mod placement;
mod pyramid;
mod sampling;
mod shape;
mod source;
mod tile;
mod viewpoint;

use farfield_storage::Downsample;

use self::drape::Drape;
use self::mosaic::Mosaic;
use self::shape::Shape;
use self::source::Landscape;
pub(crate) use self::tile::{EXTENSIONS, files};
use crate::request::Request;
use crate::voids::VOID;
use crate::{ImportError, heightmap};

/// Heights are kept as whole numbers, in this many steps to the metre.
const STEPS_PER_METRE: f64 = 256.0;

/// A height in steps. One that no ground has is [`VOID`], and so is NaN.
#[inline]
fn steps(metres: f64) -> i32 {
    let rounded = metres * STEPS_PER_METRE + 0.5_f64.copysign(metres);
    if metres.abs() < 4e6 { rounded as i32 } else { VOID }
}

pub(crate) fn read(request: &mut Request) -> Result<Landscape, ImportError> {
    let (input, options) = (request.input, request.options);
    if matches!(options.downsample, Downsample::Custom(_)) {
        request
            .warnings
            .push("heights have no cells for that --downsample, and use coverage".into());
    }
    let mosaic = Mosaic::new(tile::describe(request)?, request)?;
    let shape = Shape::new(&mosaic, options);
    // Before the long part: a map that is too wide, and a picture that cannot be read.
    heightmap::check_size(request, shape.footprint_blocks())?;
    let drape = options.colour_map.as_deref().map(|path| Drape::read(input, path)).transpose()?;
    request
        .warnings
        .extend(drape.as_ref().and_then(|it| it.misfit(mosaic.size, shape.cell_blocks)));
    let pyramid = build::pyramid(mosaic, &shape, request)?;
    let landscape = Landscape::new(pyramid, shape, drape, options);
    heightmap::check_size(request, landscape.size_blocks())?;
    Ok(landscape)
}
