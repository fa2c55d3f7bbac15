//! Decoding a PNG, on top of `png`.

use farfield_profile::zone;
use png::{BitDepth, DecodingError, Transformations};

use crate::ImportError;
use crate::input::Input;

const MAX_SIDE_PIXELS: u32 = 1 << 17;
const MAX_PIXELS: u64 = 1 << 30;
pub(crate) const SHRINK: &str = "crop the picture, or scale it down and raise --cell-size";
/// A pixel counts as grey if its channels differ by at most this, of 255. Editors leave such
/// errors.
const GREY_TOLERANCE: u16 = 3;

/// A picture, row by row from the top.
pub(crate) struct Pixels {
    pub(crate) size: [usize; 2],
    channels: usize,
    sample_bytes: usize,
    bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(crate) struct Pixel {
    /// Red, green and blue, in as many bits as the file has.
    samples: [u16; 3],
    is_wide: bool,
    pub(crate) is_transparent: bool,
}

impl Pixel {
    /// Red, green and blue in 8 bits.
    pub(crate) fn colour(self) -> [u8; 3] {
        self.samples.map(|sample| (if self.is_wide { sample >> 8 } else { sample }) as u8)
    }

    /// The median of the pixel's channels, if the pixel is grey.
    pub(crate) fn grey(self) -> Option<u16> {
        let [r, g, b] = self.samples;
        let (low, high) = (r.min(g).min(b), r.max(g).max(b));
        (high - low <= GREY_TOLERANCE * if self.is_wide { 257 } else { 1 })
            .then(|| r.clamp(g.min(b), g.max(b)))
    }

    pub(crate) fn is_exactly_grey(self) -> bool {
        self.samples == [self.samples[0]; 3]
    }
}

type Decoder = png::Decoder<std::io::BufReader<std::fs::File>>;

fn refusal(input: Input<'_>, error: DecodingError) -> ImportError {
    match error {
        DecodingError::IoError(error) => input.unreadable(error),
        DecodingError::LimitsExceeded => {
            input.too_large(format!("a part of it has over 64 MiB; {SHRINK}"))
        }
        error => input.damaged(error.to_string().trim_end_matches('.')),
    }
}

impl Pixels {
    fn begin(input: Input<'_>) -> Result<(Decoder, [usize; 2]), ImportError> {
        let mut decoder = png::Decoder::new(input.open()?);
        decoder.set_transformations(Transformations::EXPAND);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let (width, depth) = decoder.read_header_info().map_err(|why| refusal(input, why))?.size();
        if width.max(depth) > MAX_SIDE_PIXELS || u64::from(width) * u64::from(depth) > MAX_PIXELS {
            return Err(input.too_large(format!(
                "it has {width} x {depth} pixels, and the limits are {MAX_SIDE_PIXELS} a side and \
                 {MAX_PIXELS} in all; {SHRINK}"
            )));
        }
        Ok((decoder, [width as usize, depth as usize]))
    }

    pub(crate) fn size_of(input: Input<'_>) -> Result<[usize; 2], ImportError> {
        Ok(Self::begin(input)?.1)
    }

    /// Decodes a PNG. `memory` maps the file's bytes per pixel to the bytes per pixel that the
    /// caller will need, for the memory check.
    pub(crate) fn read(input: Input<'_>, memory: impl Fn(u64) -> u64) -> Result<Self, ImportError> {
        let _zone = zone!("decode PNG");
        let ((decoder, size), failed) = (Self::begin(input)?, |why| refusal(input, why));
        let mut reader = decoder.read_info().map_err(failed)?;
        let (colour_type, bit_depth) = reader.output_color_type();
        let (channels, sample_bytes) =
            (colour_type.samples(), 1 + usize::from(bit_depth == BitDepth::Sixteen));
        let (pixels, pixel_bytes) = (size[0] * size[1], channels * sample_bytes);
        input.check_memory(pixels as u64 * memory(pixel_bytes as u64), SHRINK)?;
        let mut bytes = vec![0; pixels * pixel_bytes];
        let frame = reader.next_frame(&mut bytes).map_err(failed)?;
        reader.finish().map_err(failed)?;
        if [frame.width, frame.height].map(|side| side as usize) != size {
            return Err(input.damaged("its first frame does not fill the picture"));
        }
        Ok(Self { size, channels, sample_bytes, bytes })
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = Pixel> {
        let (channels, is_wide) = (self.channels, self.sample_bytes == 2);
        self.bytes.chunks_exact(channels * self.sample_bytes).map(move |pixel| {
            let sample = |channel: usize| match is_wide {
                false => u16::from(pixel[channel]),
                true => u16::from_be_bytes([pixel[2 * channel], pixel[2 * channel + 1]]),
            };
            let samples = if channels >= 3 { [0, 1, 2].map(sample) } else { [sample(0); 3] };
            Pixel {
                samples,
                is_wide,
                is_transparent: channels % 2 == 0 && sample(channels - 1) == 0,
            }
        })
    }
}
