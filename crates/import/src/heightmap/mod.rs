//! Greyscale heightmaps, as a source that makes any node from the pixels when it is asked for.

mod cover;
mod crest;
mod picture;
mod pyramid;
mod source;

use farfield_storage::{BlockPos, Downsample};

use self::source::Heightmap;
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
    let size = map.size_blocks();
    if size.max_element() > BlockPos::LIMIT {
        return Err(request.too_large(format!(
            "it would span {size} blocks, and coordinates end at 2^30; \
             lower --cell-size or --height-scale"
        )));
    }
    (request.progress)(2, 2);
    Ok(map)
}
