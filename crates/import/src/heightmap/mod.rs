//! Greyscale heightmaps, as a source that makes any node from the pixels when it is asked for.

mod cover;
mod picture;
mod pyramid;
mod source;

use farfield_storage::BlockPos;

use self::source::Heightmap;
use crate::ImportError;
use crate::request::Request;

pub(crate) fn read(request: &mut Request) -> Result<Heightmap, ImportError> {
    (request.progress)(0, 2);
    let picture = picture::read(request)?;
    (request.progress)(1, 2);
    let map = Heightmap::new(picture, request.options.cell_size, request.options.height_scale);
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
