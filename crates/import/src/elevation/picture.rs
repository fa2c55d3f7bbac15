//! A PNG as a tile: a map tile whose colours hold metres, or shades of grey.

use std::path::Path;

use glam::IVec2;

use super::placement::Placement;
use super::steps;
use super::tile::Tile;
use crate::input::Input;
use crate::pixels::Pixels;
use crate::voids::VOID;
use crate::{Encoding, ImportError, heightmap};

pub(super) fn describe(input: Input<'_>, encoding: Option<Encoding>) -> Result<Tile, ImportError> {
    let [width, depth] = Pixels::size_of(input)?;
    let size = IVec2::new(width as i32, depth as i32);
    let address = address(input.path).filter(|_| encoding.is_some() && width == depth);
    Ok(Tile {
        path: input.path.into(),
        size,
        placement: address.map(|address| Placement::of_map_tile(address, size.x)),
        is_grey: encoding.is_none(),
        warnings: Vec::new(),
        read: Box::new(move |input, rows| {
            let (pixels, mut warnings) = (Pixels::read(input, |bytes| bytes)?, Vec::new());
            if pixels.size != [width, depth] {
                return Err(ImportError::Changed(input.path.into()));
            }
            let mut heights: Box<dyn Iterator<Item = i32>> = match encoding {
                Some(encoding) => {
                    Box::new(pixels.iter().map(move |pixel| match pixel.is_transparent {
                        true => VOID,
                        false => decode(encoding, pixel.colour()),
                    }))
                }
                None => {
                    let greys = heightmap::greys(input, &pixels, &mut warnings)?;
                    Box::new(greys.map(|grey| steps(grey.into())))
                }
            };
            (0..depth)
                .try_for_each(|row| rows(row, &Vec::from_iter(heights.by_ref().take(width))))?;
            Ok(warnings)
        }),
    })
}

/// The height of a colour, in steps. Black is the lowest that an encoding has, and means no data.
pub(super) fn decode(encoding: Encoding, colour: [u8; 3]) -> i32 {
    if colour == [0; 3] { VOID } else { steps(encoding.metres(colour)) }
}

/// The zoom, column and row in a path that ends as `11-385-803.png` or `11/385/803@2x.png` does.
fn address(path: &Path) -> Option<[u32; 3]> {
    let path = std::path::absolute(path).ok()?;
    let text = path.to_string_lossy().replace("@2x", "");
    let mut parts =
        text.rsplit(['-', '_', '.', '/', '\\']).skip(1).map(|part| part.parse::<u32>().ok());
    let [row, column, zoom] = [parts.next()??, parts.next()??, parts.next()??];
    (zoom <= 24 && column.max(row) < 1 << zoom).then_some([zoom, column, row])
}
