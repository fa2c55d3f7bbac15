//! A picture that is stretched over the whole landscape, in at most 256 colours.

use std::io::Read;
use std::path::Path;

use color_quant::NeuQuant;
use farfield_profile::zone;
use farfield_storage::Srgb;
use glam::{DVec2, IVec2, Vec3};
use rustc_hash::FxHashSet;
use tiff::ColorType;
use tiff::decoder::DecodingResult;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::geotiff;
use super::pyramid::points;
use crate::ImportError;
use crate::input::Input;
use crate::pixels::Pixels;

const COLOURS: usize = 256;
/// Steps of each channel in the table of nearest colours.
const STEPS: usize = 64;
/// A pixel as it is decoded, and in the mips.
const BYTES_PER_PIXEL: u64 = 12;
const SHRINK: &str = "scale the picture down";

struct Picture {
    size: IVec2,
    pixels: Vec<[u8; 3]>,
}

pub(super) struct Drape {
    mips: Vec<Picture>,
    pub(super) palette: Vec<Srgb>,
    /// The index in the palette for each red, green and blue.
    nearest: Vec<u8>,
}

impl Drape {
    pub(super) fn read(world: Input<'_>, path: &Path) -> Result<Self, ImportError> {
        let _zone = zone!("read colour map");
        let picture = Picture::read(Input { path, ..world })?;
        let palette = picture.palette();
        let nearest = (0..STEPS.pow(3)).map(|n| {
            let colour = [2, 1, 0].map(|digit| (n / STEPS.pow(digit) % STEPS * 4 + 2) as i32);
            let off =
                |own: &Srgb| (0..3).map(|c| (i32::from(own.0[c]) - colour[c]).pow(2)).sum::<i32>();
            palette
                .iter()
                .enumerate()
                .map(|(index, own)| off(own) << 8 | index as i32)
                .min()
                .unwrap_or(0) as u8
        });
        let mips =
            std::iter::successors(Some(picture), |it| (it.size != IVec2::ONE).then(|| it.halved()));
        Ok(Self { mips: mips.collect(), nearest: nearest.collect(), palette })
    }

    /// A warning, if its shape is neither that of the grid nor that of the land.
    pub(super) fn misfit(&self, cells: IVec2, cell_blocks: DVec2) -> Option<String> {
        let IVec2 { x, y } = self.mips[0].size;
        let is_like =
            |size: DVec2| (f64::from(x) / f64::from(y) / (size.x / size.y)).ln().abs() < 0.1;
        (!is_like(cells.as_dvec2()) && !is_like(cells.as_dvec2() * cell_blocks)).then(|| {
            format!(
                "the colour map of {x} x {y} pixels is stretched to fit {} x {} cells",
                cells.x, cells.y
            )
        })
    }

    /// The mip for cells that are this share of the map's sides.
    pub(super) fn mip_for(&self, share: DVec2) -> usize {
        let pixels = (share * self.mips[0].size.as_dvec2()).min_element();
        ((pixels as u64).max(1).ilog2() as usize).min(self.mips.len() - 1)
    }

    /// The index in the palette at a place from 0 to 1 on the map.
    pub(super) fn colour(&self, mip: usize, place: DVec2) -> u8 {
        let picture = &self.mips[mip];
        let at = (place * picture.size.as_dvec2() - 0.5).max(DVec2::ZERO);
        let (first, share) = (at.as_ivec2(), at.fract().as_vec2());
        let row = |at: IVec2| picture.at(at).lerp(picture.at(at + IVec2::X), share.x);
        let colour = row(first).lerp(row(first + IVec2::Y), share.y).to_array();
        self.nearest[colour.iter().fold(0, |index, channel| index * STEPS + *channel as usize / 4)]
    }

    pub(super) fn resident_bytes(&self) -> usize {
        self.nearest.len() + self.mips.iter().map(|mip| size_of_val(&mip.pixels[..])).sum::<usize>()
    }
}

impl Picture {
    fn read(input: Input<'_>) -> Result<Self, ImportError> {
        let mut start = Vec::new();
        input.open()?.take(2).read_to_end(&mut start).map_err(ImportError::io(input.path))?;
        match &start[..] {
            b"\x89P" => {
                let pixels = Pixels::read(input, |_| BYTES_PER_PIXEL)?;
                Self::new(input, pixels.size, pixels.iter().map(|pixel| pixel.colour()).collect())
            }
            b"\xff\xd8" => Self::jpeg(input),
            b"II" | b"MM" => Self::tiff(input),
            _ => Err(input.unsupported("a colour map is a PNG, a JPEG or a TIFF")),
        }
    }

    fn new(
        input: Input<'_>,
        [width, depth]: [usize; 2],
        pixels: Vec<[u8; 3]>,
    ) -> Result<Self, ImportError> {
        match !pixels.is_empty() && pixels.len() == width * depth {
            true => Ok(Self { size: IVec2::new(width as i32, depth as i32), pixels }),
            false => Err(input.unsupported("farfield cannot read its colours; save it as a PNG")),
        }
    }

    fn jpeg(input: Input<'_>) -> Result<Self, ImportError> {
        let options = DecoderOptions::default().set_max_width(1 << 16).set_max_height(1 << 16);
        let options = options.jpeg_set_out_colorspace(ColorSpace::RGB).set_strict_mode(true);
        let mut jpeg = JpegDecoder::new_with_options(input.open()?, options);
        let failed =
            |why| input.unsupported(format!("it cannot be read as a JPEG ({why}); save it again"));
        jpeg.decode_headers().map_err(failed)?;
        let (width, depth) = jpeg.dimensions().unwrap_or_default();
        input.check_memory((width * depth) as u64 * BYTES_PER_PIXEL, SHRINK)?;
        Self::new(input, [width, depth], jpeg.decode().map_err(failed)?.as_chunks().0.into())
    }

    fn tiff(input: Input<'_>) -> Result<Self, ImportError> {
        let (mut tiff, failed) =
            (geotiff::open(input, input.open()?)?, |why| geotiff::refusal(input, why));
        let (width, depth) = tiff.dimensions().map_err(failed)?;
        input.check_memory(
            (u64::from(width) * u64::from(depth)).saturating_mul(BYTES_PER_PIXEL),
            SHRINK,
        )?;
        let pixels = match (tiff.colortype().map_err(failed)?, tiff.read_image().map_err(failed)?) {
            (ColorType::Gray(8), DecodingResult::U8(all)) => {
                all.iter().map(|grey| [*grey; 3]).collect()
            }
            (ColorType::RGB(8), DecodingResult::U8(all)) => all.as_chunks().0.into(),
            (ColorType::RGBA(8), DecodingResult::U8(all)) => {
                all.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect()
            }
            _ => Vec::new(),
        };
        Self::new(input, [width as usize, depth as usize], pixels)
    }

    fn at(&self, pixel: IVec2) -> Vec3 {
        let pixel = pixel.min(self.size - 1).as_usizevec2();
        self.pixels[pixel.y * self.size.x as usize + pixel.x].map(f32::from).into()
    }

    fn halved(&self) -> Self {
        let size = (self.size + 1) / 2;
        let pixels = points(IVec2::ZERO, size - 1).map(|at| {
            // Light adds up as about the square of what is stored.
            let light: Vec3 = points(2 * at, 2 * at + 1).map(|at| self.at(at) * self.at(at)).sum();
            (light / 4.0).to_array().map(|light| (light.sqrt() + 0.5) as u8)
        });
        Self { size, pixels: pixels.collect() }
    }

    /// Its own colours if they are few, and else the best for them.
    fn palette(&self) -> Vec<Srgb> {
        let mut own = FxHashSet::default();
        let are_few = self.pixels.iter().all(|pixel| !own.insert(*pixel) || own.len() <= COLOURS);
        let mut palette = Vec::from_iter(own);
        if !are_few {
            let sample =
                self.pixels.iter().cycle().step_by((self.pixels.len() >> 17) | 1).take(1 << 17);
            let sample =
                Vec::from_iter(sample.flat_map(|&[red, green, blue]| [red, green, blue, 255]));
            palette = NeuQuant::new(1, COLOURS, &sample).color_map_rgb().as_chunks().0.into();
        }
        palette.sort_unstable();
        palette.dedup();
        palette.into_iter().map(Srgb).collect()
    }
}
