//! A PNG as a tile: a map tile whose colours hold metres, or shades of grey.

use std::f64::consts::{PI, TAU};
use std::path::Path;

use glam::IVec2;

use super::header::{Converter, Header};
use super::system::{Kind, System};
use super::{Raster, Rows, Samples};
use crate::heights::grid::{VOID, steps};
use crate::input::Input;
use crate::pixels::Pixels;
use crate::request::counted;
use crate::{Encoding, ImportError, Location, WorldOptions};

/// `address` is the picture's zoom, column and row, if it is a map tile.
pub(super) fn describe(
    input: Input<'_>,
    encoding: Option<Encoding>,
    address: Option<[u32; 3]>,
) -> Result<Raster, ImportError> {
    let ([width, depth], mut header) = (Pixels::size_of(input)?, Header::default());
    if let Some([zoom, column, row]) = address.filter(|_| width == depth) {
        let side = TAU / f64::from(1 << zoom);
        let [west, north, step] =
            [f64::from(column) * side - PI, PI - f64::from(row) * side, side / width as f64];
        header.transform = Some([west, step, 0.0, north, 0.0, -step]);
        header.system = Some(System::new(format!("map tiles of zoom {zoom}"), Kind::MapTiles, 1.0));
    }
    let read = Box::new(move |input: Input<'_>, converter: &mut Converter, rows: Rows<'_>| {
        // The pages may be in memory too.
        let pixels = Pixels::read(input, |bytes| bytes + 1)?;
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
            None => Box::new(
                greys(input, &pixels, &mut converter.warnings)?.map(|grey| steps(grey.into())),
            ),
        };
        (0..depth).try_for_each(|row| rows(row, &Vec::from_iter(heights.by_ref().take(width))))
    });
    let samples = if encoding.is_some() { Samples::Wide } else { Samples::Grey };
    Ok(Raster { size: IVec2::new(width as i32, depth as i32), samples, header, values: None, read })
}

/// Each pixel's grey, or [`VOID`] where it is transparent.
fn greys<'a>(
    input: Input<'_>,
    pixels: &'a Pixels,
    warnings: &mut Vec<String>,
) -> Result<impl Iterator<Item = i32> + use<'a>, ImportError> {
    // A picture with nothing but transparent pixels has an alpha that means nothing.
    let has_alpha = pixels.iter().any(|pixel| !pixel.is_transparent);
    let mut tinted = 0;
    for (n, pixel) in
        pixels.iter().enumerate().filter(|(_, one)| !(has_alpha && one.is_transparent))
    {
        if pixel.grey().is_none() {
            let (x, z) = (n % pixels.size[0], n / pixels.size[0]);
            return Err(input.unsupported(format!(
                "it is a picture in colour, not a heightmap: pixel ({x}, {z}) is not grey. If it is \
                a map tile of heights, give --encoding terrain-rgb or --encoding terrarium; \
                if not, export the heights as a greyscale PNG"
            )));
        }
        tinted += u64::from(!pixel.is_exactly_grey());
    }
    if tinted > 0 {
        warnings.push(format!("took {} as grey", counted(tinted, "nearly grey pixel")));
    }
    if !has_alpha {
        let all = counted(pixels.iter().len() as u64, "transparent pixel");
        warnings.push(format!("alpha is ignored: used the grey value of {all}"));
    }
    Ok(pixels.iter().map(move |pixel| {
        pixel.grey().filter(|_| !(has_alpha && pixel.is_transparent)).map_or(VOID, i32::from)
    }))
}

/// The height of a colour, in steps. Black is the lowest that an encoding has, and means no data.
pub(super) fn decode(encoding: Encoding, colour: [u8; 3]) -> i32 {
    if colour == [0; 3] { VOID } else { steps(encoding.metres(colour)) }
}

/// The zoom, column and row of a map tile `file` that is, or lies within, `world`. They are read from
/// a path that ends as `11-385-803.png` or `11/385/803@2x.png` does.
pub fn tile_address(world: Location<'_>, file: &Path, options: &WorldOptions) -> Option<[u32; 3]> {
    options.encoding?;
    let mut path = std::path::absolute(world.original_path).ok()?;
    path.extend(file.strip_prefix(world.path).ok()?);
    let text = path.to_string_lossy().replace("@2x", "");
    let mut parts =
        text.rsplit(['-', '_', '.', '/', '\\']).skip(1).map(|part| part.parse::<u32>().ok());
    let [row, column, zoom] = [parts.next()??, parts.next()??, parts.next()??];
    (zoom <= 24 && column.max(row) < 1 << zoom).then_some([zoom, column, row])
}
