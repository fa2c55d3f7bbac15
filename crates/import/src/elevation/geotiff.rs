//! The heights of a GeoTIFF, on top of `tiff`: the first band of its first image.

use std::fs::File;
use std::io::{BufReader, Seek, SeekFrom};

use glam::IVec2;
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError, TiffResult, TiffUnsupportedError};

use super::geokeys::GeoTags;
use super::tile::{Rows, Tile};
use super::{picture, steps};
use crate::input::Input;
use crate::voids::VOID;
use crate::{Encoding, ImportError};

const MAX_SIDE: u32 = 1 << 20;
const GDAL_METADATA: Tag = Tag::Unknown(42_112);
const RETILE: &str = "save it in tiles, or open a part of it";

pub(super) type Tiff = Decoder<BufReader<File>>;

/// How stored values become heights.
#[derive(Clone, Copy)]
struct Values {
    no_data: Option<f64>,
    /// Whether the ends of the 16-bit ranges, and −9999, mean no data although that is not declared.
    has_sentinels: bool,
    scale: f64,
    offset: f64,
    encoding: Option<Encoding>,
}

pub(super) fn refusal(input: Input<'_>, error: TiffError) -> ImportError {
    match error {
        TiffError::IoError(error) => input.unreadable(error),
        TiffError::LimitsExceeded => {
            input.too_large(format!("a part of it would not fit in memory; {RETILE}"))
        }
        TiffError::UnsupportedError(TiffUnsupportedError::UnsupportedCompressionMethod(method)) => {
            let name = match method.to_u16() {
                34_887 => "LERC".into(),
                34_925 => "LZMA".into(),
                50_000 => "ZSTD".into(),
                number => format!("method {number}"),
            };
            input.unsupported(format!("it is compressed with {name}; save it with deflate or LZW"))
        }
        TiffError::UnsupportedError(form) => {
            input.unsupported(format!("farfield does not read this kind of TIFF ({form})"))
        }
        error => input.damaged(error.to_string().trim_end_matches('.')),
    }
}

pub(super) fn open(input: Input<'_>, file: BufReader<File>) -> Result<Tiff, ImportError> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = input.memory_limit_bytes as usize;
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    Ok(Decoder::new(file).map_err(|error| refusal(input, error))?.with_limits(limits))
}

/// `copy` is read in place of the file, if there is one.
pub(super) fn describe(
    input: Input<'_>,
    copy: Option<File>,
    encoding: Option<Encoding>,
) -> Result<Tile, ImportError> {
    let (failed, is_copy) = (|error| refusal(input, error), copy.is_some());
    let mut tiff =
        open(input, copy.map_or_else(|| input.open(), |copy| Ok(BufReader::new(copy)))?)?;
    let (width, depth) = tiff.dimensions().map_err(failed)?;
    let (_, band_rows) = tiff.chunk_dimensions();
    if width.max(depth) > MAX_SIDE {
        let cause = format!("it has {width} x {depth} cells, and the limit is {MAX_SIDE} a side");
        return Err(input.too_large(format!("{cause}; open a part of it")));
    }
    // A row of chunks as stored and as heights, and a row of pages.
    input.check_memory(u64::from(width) * (12 * u64::from(band_rows.min(depth)) + 512), RETILE)?;
    chunk_bytes(input, &mut tiff)?;
    let size = IVec2::new(width as i32, depth as i32);
    let tags = geo_tags(&mut tiff).map_err(failed)?;
    let refused = |cause| input.unsupported(cause);
    let (placement, flips) = tags.orientation(size).map_err(refused)?.unzip();

    let (name, mut warnings) = (input.path.display(), Vec::new());
    let encoding = match tiff.colortype().map_err(failed)? {
        ColorType::Gray(8..) | ColorType::GrayA(8..) => None,
        ColorType::Multiband { bit_depth: 8.., num_samples } => {
            warnings.push(format!("{name} has {num_samples} bands: took the first as heights"));
            None
        }
        ColorType::RGB(8) | ColorType::RGBA(8) if encoding.is_some() => encoding,
        _ => {
            return Err(input.unsupported(
                "it is a picture, not an elevation model. If its colours hold heights, give \
                 --encoding terrain-rgb or --encoding terrarium; to drape it, give it as --colour-map",
            ));
        }
    };
    let unit = tags.vertical_unit().map_err(refused)?;
    if unit.is_none() && tags.linear_unit().is_ok_and(|metres| (0.3..0.31).contains(&metres)) {
        warnings.push(format!(
            "{name} has a grid in feet and no unit of height, so heights are taken as metres: \
             if they are feet, give --height-scale 0.3048"
        ));
    }
    let [scale, offset] = tags.scale_and_offset().map(|number| number * unit.unwrap_or(1.0));
    let no_data = text(&mut tiff, Tag::GdalNodata).map_err(failed)?.trim().parse().ok();
    let has_sentinels = no_data.is_none() && placement.is_some();
    let values = Values { no_data, has_sentinels, scale, offset, encoding };
    // A folder may have more files than a process may keep open.
    let kept = is_copy.then_some(tiff);
    Ok(Tile {
        path: input.path.into(),
        size,
        placement,
        is_grey: false,
        warnings,
        read: Box::new(move |input, rows| {
            let mut tiff = kept.map_or_else(|| open(input, input.open()?), Ok)?;
            if tiff.dimensions().ok() != Some((width, depth)) {
                return Err(ImportError::Changed(input.path.into()));
            }
            read(input, &mut tiff, size, values, flips.unwrap_or_default(), rows)
                .map(|()| Vec::new())
        }),
    })
}

fn text(tiff: &mut Tiff, tag: Tag) -> TiffResult<String> {
    Ok(tiff.find_tag(tag)?.map(|value| value.into_string()).transpose()?.unwrap_or_default())
}

fn geo_tags(tiff: &mut Tiff) -> TiffResult<GeoTags> {
    let mut numbers = |tag| -> TiffResult<Vec<f64>> {
        Ok(tiff.find_tag(tag)?.map(|value| value.into_f64_vec()).transpose()?.unwrap_or_default())
    };
    Ok(GeoTags {
        doubles: numbers(Tag::GeoDoubleParamsTag)?,
        pixel_scale: numbers(Tag::ModelPixelScaleTag)?,
        tie_points: numbers(Tag::ModelTiepointTag)?,
        transformation: numbers(Tag::ModelTransformationTag)?,
        keys: tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default(),
        // Its other items may be in any encoding, and none of them matters.
        metadata: text(tiff, GDAL_METADATA).unwrap_or_default(),
    })
}

/// The stored size of each strip or tile. Fails unless they all lie within the file.
fn chunk_bytes(input: Input<'_>, tiff: &mut Tiff) -> Result<Vec<u64>, ImportError> {
    let tags = match tiff.get_chunk_type() {
        ChunkType::Strip => [Tag::StripOffsets, Tag::StripByteCounts],
        ChunkType::Tile => [Tag::TileOffsets, Tag::TileByteCounts],
    };
    let [starts, bytes] =
        tags.map(|tag| tiff.get_tag_u64_vec(tag).map_err(|why| refusal(input, why)));
    let (starts, bytes) = (starts?, bytes?);
    let length = tiff.inner().seek(SeekFrom::End(0)).map_err(ImportError::io(input.path))?;
    match starts.iter().zip(&bytes).all(|(start, bytes)| start.saturating_add(*bytes) <= length) {
        true => Ok(bytes),
        false => Err(input.damaged("it is cut short")),
    }
}

fn read(
    input: Input<'_>,
    tiff: &mut Tiff,
    size: IVec2,
    values: Values,
    [runs_west, runs_north]: [bool; 2],
    rows: Rows<'_>,
) -> Result<(), ImportError> {
    let (stored_bytes, (chunk_width, chunk_rows)) =
        (chunk_bytes(input, tiff)?, tiff.chunk_dimensions());
    let [width, depth, chunk_width, chunk_rows] =
        [size.x as u32, size.y as u32, chunk_width, chunk_rows].map(|side| side.max(1) as usize);
    let mut chunks = (0..).zip(stored_bytes);
    let mut band = Vec::new();
    for top in (0..depth).step_by(chunk_rows) {
        let band_rows = chunk_rows.min(depth - top);
        band.clear();
        for left in (0..width).step_by(chunk_width) {
            let (index, bytes) =
                chunks.next().ok_or_else(|| input.damaged("it lists too few parts"))?;
            // A sparse file leaves out the parts that have no data.
            let chunk = (bytes > 0).then(|| tiff.read_chunk(index)).transpose();
            let chunk = chunk.map_err(|error| refusal(input, error))?;
            band.resize(band_rows * width, VOID);
            let Some(chunk) = chunk else { continue };
            let columns = chunk_width.min(width - left);
            let heights = values.heights(&chunk, columns * band_rows).ok_or_else(|| {
                input
                    .unsupported("its colours lie in separate planes; save it interleaved by pixel")
            })?;
            for (row, heights) in band.chunks_mut(width).zip(heights.chunks(columns)) {
                row[left..][..heights.len()].copy_from_slice(heights);
            }
        }
        for (row, heights) in (top..).zip(band.chunks_mut(width)) {
            if runs_west {
                heights.reverse();
            }
            rows(if runs_north { depth - 1 - row } else { row }, heights)?;
        }
    }
    Ok(())
}

impl Values {
    fn heights(self, chunk: &DecodingResult, cells: usize) -> Option<Vec<i32>> {
        Some(match (chunk, self.encoding) {
            (DecodingResult::U8(all), Some(encoding)) => {
                let pixels = all.chunks_exact(Some(all.len() / cells).filter(|bands| *bands >= 3)?);
                Vec::from_iter(pixels.map(|pixel| match pixel.get(3) {
                    Some(0) => VOID,
                    _ => picture::decode(encoding, [pixel[0], pixel[1], pixel[2]]),
                }))
            }
            (DecodingResult::U8(all), _) => self.first_band(all, cells, f64::from),
            (DecodingResult::I8(all), _) => self.first_band(all, cells, f64::from),
            (DecodingResult::U16(all), _) => self.first_band(all, cells, f64::from),
            (DecodingResult::I16(all), _) => self.first_band(all, cells, f64::from),
            (DecodingResult::U32(all), _) => self.first_band(all, cells, f64::from),
            (DecodingResult::I32(all), _) => self.first_band(all, cells, f64::from),
            (DecodingResult::U64(all), _) => self.first_band(all, cells, |value| value as f64),
            (DecodingResult::I64(all), _) => self.first_band(all, cells, |value| value as f64),
            (DecodingResult::F16(all), _) => self.first_band(all, cells, f64::from),
            (DecodingResult::F32(all), _) => self.first_band(all, cells, f64::from),
            (DecodingResult::F64(all), _) => self.first_band(all, cells, f64::from),
        })
    }

    fn first_band<T: Copy>(self, all: &[T], cells: usize, number: impl Fn(T) -> f64) -> Vec<i32> {
        let no_data = self.no_data.unwrap_or(f64::NAN) as f32;
        let height = |value: f64| {
            let is_sentinel = [-32_768.0, -32_767.0, -9999.0, 32_767.0, 65_535.0].contains(&value);
            // The tag is text, and seldom has every digit of a float.
            let is_void = value as f32 == no_data || (self.has_sentinels && is_sentinel);
            if is_void { VOID } else { steps(value * self.scale + self.offset) }
        };
        all.iter().step_by((all.len() / cells).max(1)).map(|value| height(number(*value))).collect()
    }
}
