//! A GeoTIFF's heights, which are the first band of its first image, or its colours.

use std::path::{Path, PathBuf};

use glam::IVec2;
use tiff::tags::Tag;
use tiff::{ColorType, TiffResult};

use super::band::{self, Band, Tiff, refusal};
use super::geokeys::GeoTags;
use super::header::{Converter, Frame, Header};
use super::{Found, Raster, Rows, Samples, Scope, picture, side, version_1};
use crate::heights::grid::VOID;
use crate::input::Input;
use crate::{Encoding, ImportError};

const GDAL_METADATA: Tag = Tag::Unknown(42_112);
/// The kind of subfile that masks the full image, and the meaning of samples that index a palette.
const FULL_MASK: u32 = 4;
const PALETTE: u16 = 3;
const PICTURE: &str = "it is a picture, not an elevation model. If its colours hold heights, give \
    --encoding terrain-rgb or --encoding terrarium; to drape it, give it as --colour-map";

/// A band in which zero means no data: its file if that is another, its image, and its number.
type Mask = (Option<PathBuf>, usize, usize);

/// `beside` is the path by which its side files are found.
pub(super) fn describe(
    input: Input<'_>,
    beside: &Path,
    encoding: Option<Encoding>,
    scope: Scope,
) -> Found<Raster> {
    let (failed, is_current) = (|error| refusal(input, error), scope != Scope::Version1);
    let mut tiff = band::open(input)?;
    if tiff.get_tag_unsigned::<u16>(Tag::PhotometricInterpretation).map_err(failed)? == PALETTE {
        return Ok(Err(input.unsupported(PICTURE)));
    }
    let mut first = Band::open(input, 0, 0, is_current)?;
    let (colours, size) = (first.colours()?, first.size);
    let encoding = match colours {
        ColorType::Gray(8..) | ColorType::Multiband { bit_depth: 8.., .. } => None,
        ColorType::RGB(8) | ColorType::RGBA(8) if encoding.is_some() => encoding,
        _ => return Ok(Err(input.unsupported(PICTURE))),
    };
    let tags = geo_tags(&mut tiff).map_err(failed)?;
    let described = match is_current {
        true => tags.header().map(|header| (header, None)),
        false => version_1::header(&tags).map(|(header, values)| (header, Some(values))),
    };
    let (mut header, values) = described.map_err(|cause| input.unsupported(cause))?;

    let (bands, mut masks) = (usize::from(colours.num_samples()), Vec::<Mask>::new());
    let extra = tiff.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples).map_err(failed)?;
    let has_alpha = is_current
        && bands > 1
        && encoding.is_none()
        && matches!(extra.as_deref(), Some([.., 1 | 2]));
    masks.extend((has_alpha || colours == ColorType::RGBA(8)).then_some((None, 0, bands - 1)));
    if encoding.is_none() && bands > 1 + usize::from(has_alpha) {
        header.warnings.push(format!("has {bands} bands: took the first as heights"));
    }
    if is_current {
        let own = mask_image(&mut tiff).map_err(failed)?.map(|image| (None, image, 0));
        masks.extend(own.or_else(|| Some((Some(side::mask(beside)?), 0, 0))));
    }
    // The file is opened again, since a folder may have more files than a process may keep open.
    let read = Box::new(move |input: Input<'_>, converter: &mut Converter, rows: Rows<'_>| {
        let colours = [(None, 0, 1), (None, 0, 2)];
        let open = |mask| open_like_first(input, mask, size, is_current);
        let mut green_and_blue = encoding
            .map(|_| Ok::<_, ImportError>([open(&colours[0])?, open(&colours[1])?]))
            .transpose()?;
        let (mut first, mut masks) = (
            Band::open(input, 0, 0, is_current)?,
            masks.iter().map(open).collect::<Result<Vec<_>, _>>()?,
        );
        if first.size != size {
            return Err(ImportError::Changed(input.path.into()));
        }
        for row in 0..size[1] {
            let heights = first.row(row, |value| {
                if encoding.is_some() { value as i32 } else { converter.steps(value) }
            })?;
            if let (Some(encoding), Some([green, blue])) = (encoding, &mut green_and_blue) {
                let (green, blue) =
                    (green.row(row, |it| it as i32)?, blue.row(row, |it| it as i32)?);
                for (red, (green, blue)) in heights.iter_mut().zip(green.iter().zip(blue)) {
                    *red = picture::decode(encoding, [*red, *green, *blue].map(|it| it as u8));
                }
            }
            for mask in &mut masks {
                let cells = heights.iter_mut().zip(mask.row(row, |value| i32::from(value > 0.0))?);
                cells.filter(|(_, mask)| **mask <= 0).for_each(|(height, _)| *height = VOID);
            }
            rows(row, heights)?;
        }
        Ok(())
    });
    let samples =
        if colours.bit_depth() == 8 && encoding.is_none() { Samples::Bytes } else { Samples::Wide };
    Ok(Ok(Raster {
        size: IVec2::new(size[0] as i32, size[1] as i32),
        samples,
        header,
        values,
        read,
    }))
}

/// Opens another band, which must have the `size` of the first.
fn open_like_first<'a>(
    input: Input<'a>,
    (path, image, band): &'a Mask,
    size: [usize; 2],
    is_raw: bool,
) -> Result<Band<'a>, ImportError> {
    let own = Input { path: path.as_deref().unwrap_or(input.path), ..input };
    let band = Band::open(own, *image, *band, is_raw)?;
    if band.size == size { Ok(band) } else { Err(own.damaged("its mask has another size")) }
}

/// The number of the image that masks the first. It comes before the overviews, or after them.
fn mask_image(tiff: &mut Tiff) -> TiffResult<Option<usize>> {
    for image in 1..64 {
        if !tiff.more_images() {
            break;
        }
        tiff.next_image()?;
        if tiff.find_tag_unsigned(Tag::NewSubfileType)? == Some(FULL_MASK) {
            return Ok(Some(image));
        }
    }
    Ok(None)
}

fn geo_tags(tiff: &mut Tiff) -> TiffResult<GeoTags> {
    let mut text = |tag| -> TiffResult<String> {
        let mut directory = tiff.image_ifd();
        let mut bytes =
            vec![0; directory.find_entry(tag).map_or(0, |it| it.count().min(1 << 22) as usize)];
        directory.find_tag_bytes(tag, &mut bytes, 0)?;
        Ok(String::from_utf8_lossy(&bytes).split('\0').next().unwrap_or_default().into())
    };
    let (citations, metadata) =
        (text(Tag::GeoAsciiParamsTag).unwrap_or_default(), text(GDAL_METADATA).unwrap_or_default());
    let no_data = text(Tag::GdalNodata)?;
    let mut numbers = |tag| -> TiffResult<Vec<f64>> {
        Ok(tiff.find_tag(tag)?.map(|value| value.into_f64_vec()).transpose()?.unwrap_or_default())
    };
    Ok(GeoTags {
        doubles: numbers(Tag::GeoDoubleParamsTag)?,
        pixel_scale: numbers(Tag::ModelPixelScaleTag)?,
        tie_points: numbers(Tag::ModelTiepointTag)?,
        transformation: numbers(Tag::ModelTransformationTag)?,
        keys: tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default(),
        citations,
        metadata,
        no_data,
    })
}

/// The size and the pixels of a TIFF picture. `check` may refuse the size.
pub(crate) fn colours(
    input: Input<'_>,
    check: impl Fn([usize; 2]) -> Result<(), ImportError>,
) -> Result<([usize; 2], Vec<[u8; 3]>), ImportError> {
    let mut first = Band::open(input, 0, 0, false)?;
    let (size @ [width, depth], bands) = match first.colours()? {
        ColorType::Gray(8) => (first.size, [0; 3]),
        ColorType::RGB(8) | ColorType::RGBA(8) => (first.size, [0, 1, 2]),
        _ => return Ok((first.size, Vec::new())),
    };
    check(size)?;
    let mut pixels = vec![[0; 3]; width * depth];
    for (channel, band) in bands.into_iter().enumerate() {
        let mut band = Band::open(input, 0, band, false)?;
        for (row, pixels) in pixels.chunks_mut(width).enumerate() {
            let values = band.row(row, |value| value as i32)?;
            pixels.iter_mut().zip(values).for_each(|(pixel, value)| pixel[channel] = *value as u8);
        }
    }
    Ok((size, pixels))
}

/// Where a picture of `size` lies, if its tags or its side files say.
pub(crate) fn frame_of_picture(
    input: Input<'_>,
    is_tiff: bool,
    size: IVec2,
) -> Result<Option<Frame>, ImportError> {
    let mut header = Header::default();
    if is_tiff {
        let tags = geo_tags(&mut band::open(input)?).map_err(|error| refusal(input, error))?;
        header = tags.header().map_err(|cause| input.unsupported(cause))?;
    }
    side::read(input, &mut header)?;
    header.frame(size).map_err(|cause| input.unsupported(cause))
}
