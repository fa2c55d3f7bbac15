//! Decoding a PNG into one value for each pixel.

use std::fs::File;
use std::io::{BufReader, ErrorKind};

use farfield_profile::zone;
use png::{BitDepth, DecodingError, Transformations};

use super::pyramid::{BYTES_PER_PIXEL, Grid};
use crate::ImportError;
use crate::request::{Request, counted};

const MAX_SIDE_PIXELS: u32 = 1 << 17;
const MAX_PIXELS: u64 = 1 << 30;
const SHRINK: &str = "crop the picture, or scale it down and raise --cell-size";

pub(super) fn read(request: &mut Request) -> Result<Grid<u16>, ImportError> {
    let _zone = zone!("decode heightmap");
    let file = File::open(request.path).map_err(ImportError::io(request.path))?;
    let failed = |error| match error {
        DecodingError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            request.damaged("it is cut short")
        }
        DecodingError::IoError(error) => ImportError::io(request.path)(error),
        error => request.damaged(error.to_string().trim_end_matches('.')),
    };
    let mut decoder = png::Decoder::new(BufReader::new(file));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, depth) = decoder.read_header_info().map_err(failed)?.size();
    let pixels = u64::from(width) * u64::from(depth);
    if width.max(depth) > MAX_SIDE_PIXELS || pixels > MAX_PIXELS {
        return Err(request.too_large(format!(
            "it has {width} x {depth} pixels, and the limits are {MAX_SIDE_PIXELS} a side and \
             {MAX_PIXELS} in all; {SHRINK}"
        )));
    }
    let mut reader = decoder.read_info().map_err(failed)?;
    let (colour_type, bit_depth) = reader.output_color_type();
    let (channels, sample_bytes) =
        (colour_type.samples(), 1 + usize::from(bit_depth == BitDepth::Sixteen));
    let pixel_bytes = channels * sample_bytes;
    request.check_memory(pixels * BYTES_PER_PIXEL.max(pixel_bytes as u64 + 2), SHRINK)?;
    let mut bytes = vec![0; pixels as usize * pixel_bytes];
    let frame = reader.next_frame(&mut bytes).map_err(failed)?;
    reader.finish().map_err(failed)?;
    if (frame.width, frame.height) != (width, depth) {
        return Err(request.damaged("its first frame does not fill the picture"));
    }

    let (width, depth) = (width as usize, depth as usize);
    let (mut values, mut transparent) = (Vec::with_capacity(pixels as usize), 0);
    for (n, pixel) in bytes.chunks_exact(pixel_bytes).enumerate() {
        let sample = |channel: usize| match sample_bytes {
            1 => u16::from(pixel[channel]),
            _ => u16::from_be_bytes([pixel[2 * channel], pixel[2 * channel + 1]]),
        };
        if channels >= 3 && (sample(1) != sample(0) || sample(2) != sample(0)) {
            return Err(request.unsupported(format!(
                "it is a picture in colour, not a heightmap: pixel ({}, {}) is not grey; \
                 export the heights as a greyscale PNG",
                n % width,
                n / width
            )));
        }
        transparent += u64::from(channels % 2 == 0 && sample(channels - 1) == 0);
        values.push(sample(0));
    }
    if transparent > 0 {
        let pixels = counted(transparent, "transparent pixel");
        request.warnings.push(format!("alpha is ignored: used the grey value of {pixels}"));
    }
    Ok(Grid { size: [width, depth], texels: values })
}
