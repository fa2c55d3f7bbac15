//! One band of one image of a TIFF, row by row, on top of `tiff`.
//!
//! `tiff` refuses masks, inverts or refuses "white is zero", and lacks LERC and a ZSTD without C. So
//! it reads the file through a [`Patched`] view, in which those tags say what it can decode.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};

use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, Tag};
use tiff::{TiffError, TiffResult, TiffUnsupportedError};

use crate::ImportError;
use crate::format::to_geotiff;
use crate::heights::grid::VOID;
use crate::input::Input;

const MAX_SIDE: u32 = 1 << 20;
const RETILE: &str = "save it in tiles, or open a part of it";
const LERC: u16 = 34_887;
const ZSTD: u16 = 50_000;
const LERC_PARAMETERS: Tag = Tag::Unknown(50_674);
const WHITE_IS_ZERO: u16 = 0;
const MASK: u16 = 4;

pub(super) type Tiff = Decoder<Patched>;

/// A file with some bytes replaced.
pub(super) struct Patched {
    file: BufReader<File>,
    position: u64,
    patches: Vec<(u64, u8)>,
    /// While there is one, every read is of this decompressed chunk.
    chunk: Option<Cursor<Vec<u8>>>,
}

impl Read for Patched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(chunk) = &mut self.chunk {
            return chunk.read(buffer);
        }
        let count = self.file.read(buffer)?;
        for (at, byte) in &self.patches {
            if let Some(own) = buffer[..count].get_mut(at.wrapping_sub(self.position) as usize) {
                *own = *byte;
            }
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Patched {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.file.seek(to)?;
        Ok(self.position)
    }
}

pub(super) fn refusal(input: Input<'_>, error: TiffError) -> ImportError {
    let what = match error {
        TiffError::IoError(error) => return input.unreadable(error),
        TiffError::LimitsExceeded => {
            return input.too_large(format!("a part of it would not fit in memory; {RETILE}"));
        }
        TiffError::UnsupportedError(TiffUnsupportedError::UnsupportedCompressionMethod(method)) => {
            format!("its compression, which is method {}", method.to_u16())
        }
        TiffError::UnsupportedError(form) => format!("this kind of TIFF ({form})"),
        error => return input.damaged(error.to_string().trim_end_matches('.')),
    };
    input.unsupported(format!("farfield does not read {what}; {}", to_geotiff(input.path)))
}

pub(super) fn open(input: Input<'_>) -> Result<Tiff, ImportError> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = input.memory_limit_bytes as usize;
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    let file = Patched { file: input.open()?, position: 0, patches: Vec::new(), chunk: None };
    Ok(Decoder::new(file).map_err(|error| refusal(input, error))?.with_limits(limits))
}

/// Makes one of the current image's tags read as 1, which for compression is none, and for the
/// meaning of samples is plain grey. It takes effect when the image is next sought.
fn set_to_one(tiff: &mut Tiff, tag: Tag) -> TiffResult<()> {
    tiff.goto_offset(2)?;
    let (is_big, directory) = (tiff.read_short()? == 43, tiff.ifd_pointer().map_or(0, |it| it.0));
    tiff.goto_offset_u64(directory)?;
    let (count, first, entry_bytes, value_at) = if is_big {
        (tiff.read_long8()?, 8, 20, 12)
    } else {
        (tiff.read_short()?.into(), 2, 12, 8)
    };
    let one = if tiff.byte_order() == ByteOrder::LittleEndian { [1, 0] } else { [0, 1] };
    for entry in (0..count).map(|n| directory + first + n * entry_bytes) {
        tiff.goto_offset_u64(entry)?;
        if tiff.read_short()? == tag.to_u16() {
            tiff.inner().patches.extend((entry + value_at..).zip(one));
        }
    }
    Ok(())
}

pub(super) struct Band<'a> {
    input: Input<'a>,
    tiff: Tiff,
    /// The image's columns and rows, and those of a strip or a tile.
    pub(super) size: [usize; 2],
    chunk_size: [usize; 2],
    /// Where each strip or tile is, and its bytes.
    chunks: Vec<(u64, u64)>,
    /// The band's first chunk, its place among the samples of a pixel there, and their number.
    first_chunk: usize,
    sample: usize,
    samples: usize,
    bits: u8,
    compression: u16,
    /// The rows of the current row of chunks.
    rows: Vec<i32>,
}

impl<'a> Band<'a> {
    /// With `is_raw`, samples are as stored even where the file says that white is zero.
    pub(super) fn open(
        input: Input<'a>,
        image: usize,
        band: usize,
        is_raw: bool,
    ) -> Result<Self, ImportError> {
        let own = Self::new(input, open(input)?, image, band, is_raw);
        let mut own = own.map_err(|error| refusal(input, error))?;
        let [width, depth] = own.size;
        if width.max(depth) > MAX_SIDE as usize {
            let cause =
                format!("it has {width} x {depth} cells, and the limit is {MAX_SIDE} a side");
            return Err(input.too_large(format!("{cause}; open a part of it")));
        }
        // A row of chunks as stored and as heights, and a row of pages.
        input.check_memory((width * (12 * own.chunk_size[1].min(depth) + 512)) as u64, RETILE)?;
        let length =
            own.tiff.inner().seek(SeekFrom::End(0)).map_err(ImportError::io(input.path))?;
        match own.chunks.iter().all(|(start, bytes)| start.saturating_add(*bytes) <= length) {
            true => Ok(own),
            false => Err(input.damaged("it is cut short")),
        }
    }

    fn new(
        input: Input<'a>,
        mut tiff: Tiff,
        image: usize,
        band: usize,
        is_raw: bool,
    ) -> TiffResult<Self> {
        (0..image).try_for_each(|_| tiff.next_image())?;
        let compression = tiff.find_tag_unsigned(Tag::Compression)?.unwrap_or(1);
        if compression == LERC || compression == ZSTD {
            set_to_one(&mut tiff, Tag::Compression)?;
        }
        let meaning: u16 = tiff.get_tag_unsigned(Tag::PhotometricInterpretation)?;
        if meaning == MASK || (meaning == WHITE_IS_ZERO && is_raw) {
            set_to_one(&mut tiff, Tag::PhotometricInterpretation)?;
        }
        tiff.seek_to_image(image)?;
        let [starts, bytes] = match tiff.get_chunk_type() {
            ChunkType::Strip => [Tag::StripOffsets, Tag::StripByteCounts],
            ChunkType::Tile => [Tag::TileOffsets, Tag::TileByteCounts],
        };
        let chunks = tiff.get_tag_u64_vec(starts)?.into_iter().zip(tiff.get_tag_u64_vec(bytes)?);
        let sides = |(x, y): (u32, u32)| [x, y].map(|side| side.max(1) as usize);
        let (size, chunk_size) = (sides(tiff.dimensions()?), sides(tiff.chunk_dimensions()));
        let (colours, plane) =
            (tiff.colortype()?, size[0].div_ceil(chunk_size[0]) * size[1].div_ceil(chunk_size[1]));
        let (first_chunk, sample, samples) =
            match tiff.find_tag_unsigned(Tag::PlanarConfiguration)? {
                Some(2_u16) => (band * plane, 0, 1),
                _ => (0, band, colours.num_samples().into()),
            };
        let (chunks, bits, rows) = (chunks.collect(), colours.bit_depth(), Vec::new());
        Ok(Self {
            input,
            tiff,
            size,
            chunk_size,
            chunks,
            first_chunk,
            sample,
            samples,
            bits,
            compression,
            rows,
        })
    }

    pub(super) fn colours(&mut self) -> Result<tiff::ColorType, ImportError> {
        self.tiff.colortype().map_err(|error| refusal(self.input, error))
    }

    /// A row, with each sample passed through `convert`. Rows must be asked for in order.
    pub(super) fn row(
        &mut self,
        row: usize,
        mut convert: impl FnMut(f64) -> i32,
    ) -> Result<&mut [i32], ImportError> {
        let ([width, depth], [chunk_width, chunk_rows]) = (self.size, self.chunk_size);
        if row.is_multiple_of(chunk_rows) {
            let mut rows = std::mem::take(&mut self.rows);
            rows.clear();
            let first = self.first_chunk + row / chunk_rows * width.div_ceil(chunk_width);
            for (index, left) in (first..).zip((0..width).step_by(chunk_width)) {
                let chunk =
                    self.chunk(index, &mut convert).map_err(|error| refusal(self.input, error))?;
                rows.resize(chunk_rows.min(depth - row) * width, VOID);
                // A sparse file leaves out the parts that have no data.
                let Some((values, stride)) = chunk else { continue };
                for (row, values) in rows.chunks_mut(width).zip(values.chunks(stride)) {
                    row[left..]
                        .iter_mut()
                        .zip(values)
                        .take(chunk_width)
                        .for_each(|(to, from)| *to = *from);
                }
            }
            self.rows = rows;
        }
        Ok(&mut self.rows[row % chunk_rows * width..][..width])
    }

    /// The band's converted samples in a strip or a tile, and how many of them make a row.
    fn chunk(
        &mut self,
        index: usize,
        convert: &mut impl FnMut(f64) -> i32,
    ) -> TiffResult<Option<(Vec<i32>, usize)>> {
        let &(start, bytes) =
            self.chunks.get(index).ok_or(io::Error::other("it lists too few parts"))?;
        if bytes == 0 {
            return Ok(None);
        } else if self.compression == LERC {
            let blob = self.decompress(start, bytes)?;
            return self.lerc(&blob, convert).map(Some);
        } else if self.compression == ZSTD {
            self.tiff.inner().chunk = Some(Cursor::new(self.decompress(start, bytes)?));
        }
        let (chunk, columns) =
            (self.tiff.read_chunk(index as u32), self.tiff.chunk_data_dimensions(index as u32).0);
        self.tiff.inner().chunk = None;
        macro_rules! own {
            ($all:expr, $number:expr) => {
                $all.into_iter()
                    .skip(self.sample)
                    .step_by(self.samples)
                    .map($number)
                    .map(convert)
                    .collect()
            };
        }
        let values = match chunk? {
            DecodingResult::U8(all) if self.bits == 1 => {
                let bits = all.into_iter().flat_map(|byte| (0..8).map(move |n| byte << n >> 7));
                return Ok(Some((own!(bits, f64::from), columns.next_multiple_of(8) as usize)));
            }
            DecodingResult::U8(all) => own!(all, f64::from),
            DecodingResult::I8(all) => own!(all, f64::from),
            DecodingResult::U16(all) => own!(all, f64::from),
            DecodingResult::I16(all) => own!(all, f64::from),
            DecodingResult::U32(all) => own!(all, f64::from),
            DecodingResult::I32(all) => own!(all, f64::from),
            DecodingResult::U64(all) => own!(all, |value| value as f64),
            DecodingResult::I64(all) => own!(all, |value| value as f64),
            DecodingResult::F16(all) => own!(all, f64::from),
            DecodingResult::F32(all) => own!(all, f64::from),
            DecodingResult::F64(all) => own!(all, f64::from),
        };
        Ok(Some((values, columns as usize)))
    }

    /// The bytes of a chunk of ZSTD, or of a LERC blob that may be compressed once more.
    fn decompress(&mut self, start: u64, bytes: u64) -> TiffResult<Vec<u8>> {
        let [width, rows] = self.chunk_size.map(|side| side as u64);
        let most =
            width.saturating_mul(rows.min(MAX_SIDE.into())).saturating_mul(self.samples as u64 * 9);
        if most > self.input.memory_limit_bytes / 2 {
            return Err(TiffError::LimitsExceeded);
        }
        let outer = self
            .tiff
            .find_tag_unsigned_vec::<u32>(LERC_PARAMETERS)?
            .and_then(|it| it.get(1).copied());
        self.tiff.goto_offset_u64(start)?;
        let (stored, mut plain) = (self.tiff.inner().take(bytes), Vec::new());
        let reader: Box<dyn Read> = match (self.compression, outer) {
            (ZSTD, _) | (_, Some(2)) => {
                Box::new(ruzstd::decoding::StreamingDecoder::new(stored).map_err(io::Error::other)?)
            }
            (_, Some(1)) => Box::new(flate2::read::ZlibDecoder::new(stored)),
            _ => Box::new(stored),
        };
        reader.take(most + 4096).read_to_end(&mut plain)?;
        Ok(plain)
    }

    fn lerc(
        &self,
        blob: &[u8],
        convert: &mut impl FnMut(f64) -> i32,
    ) -> TiffResult<(Vec<i32>, usize)> {
        let damaged = |cause: &dyn ToString| io::Error::other(cause.to_string());
        // The sizes are checked first, since a tiny blob may claim any.
        let info = blob.starts_with(b"Lerc2 ").then(|| lerc_reader::inspect_first(blob));
        let info =
            info.ok_or(damaged(&"a part of it is not LERC"))?.map_err(|error| damaged(&error))?;
        let [width, rows, depth] = [info.width, info.height, info.depth].map(|side| side as usize);
        if width != self.chunk_size[0]
            || rows > self.chunk_size[1]
            || !(1..=self.samples).contains(&depth)
        {
            return Err(damaged(&"a part of it has the wrong size").into());
        }
        let decoded = lerc_reader::decode_first_to_f64(blob).map_err(|error| damaged(&error))?;
        let values =
            decoded.pixels.chunks(depth).enumerate().map(|(n, pixel)| match &decoded.mask {
                Some(mask) if mask.get(n) == Some(&0) => VOID,
                // A band of alpha may be left out, and kept as the mask.
                _ => convert(pixel.get(self.sample).copied().unwrap_or(255.0)),
            });
        Ok((values.collect(), width))
    }
}
