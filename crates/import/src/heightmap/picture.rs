//! The values of a grey PNG.

use super::pyramid::{BYTES_PER_PIXEL, Grid};
use crate::ImportError;
use crate::input::Input;
use crate::pixels::{Pixels, SHRINK};
use crate::request::{Request, counted};
use crate::voids::{self, VOID, Voids};

/// Each pixel's grey, or [`VOID`] where it is transparent.
pub(crate) fn greys<'a>(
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

pub(super) fn read(request: &mut Request) -> Result<Grid<u16>, ImportError> {
    let pixels = Pixels::read(request.input, |pixel_bytes| BYTES_PER_PIXEL.max(pixel_bytes + 2))?;
    let (size, values) = (pixels.size, greys(request.input, &pixels, &mut request.warnings)?);
    if !pixels.iter().any(|pixel| pixel.is_transparent) {
        return Ok(Grid { size, texels: values.map(|value| value as u16).collect() });
    }
    request.check_memory(15 * pixels.iter().len() as u64, SHRINK)?;
    let mut values = Vec::from_iter(values);
    let count = |values: &[i32]| values.iter().filter(|value| **value == VOID).count() as u64;
    let all = count(&values);
    voids::fill(&mut values, size[0], voids::widest_small(size, request.options.cell_size));
    let voids = Voids { filled: all - count(&values), left: count(&values) };
    request.warnings.extend(voids.warning("transparent pixel", "holes"));
    Ok(Grid { size, texels: values.into_iter().map(|value| value.max(0) as u16).collect() })
}
