//! A picture that is laid over the landscape, in at most 256 colours.

use std::io::Read;
use std::path::Path;

use color_quant::NeuQuant;
use farfield_profile::zone;
use farfield_storage::Srgb;
use glam::{DVec2, IVec2, Vec3};
use rustc_hash::FxHashSet;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::ImportError;
use crate::heights::grid::points;
use crate::heights::place::{Placement, Shape};
use crate::heights::read;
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

pub(in crate::heights) struct Drape {
    /// The picture's north-west corner and its size, as shares of the map's sides.
    corner: DVec2,
    size: DVec2,
    mips: Vec<Picture>,
    pub(super) palette: Vec<Srgb>,
    /// The index in the palette for each red, green and blue.
    nearest: Vec<u8>,
}

impl Drape {
    /// A georeferenced picture lies where it says. Any other is stretched over the whole map.
    pub(in crate::heights) fn read(
        world: Input<'_>,
        path: &Path,
        placement: &Placement,
        shape: &Shape,
        warnings: &mut Vec<String>,
    ) -> Result<Self, ImportError> {
        let _zone = zone!("read colour map");
        let input = Input { path, ..world };
        let (picture, is_tiff) = Picture::read(input)?;
        let placed = Self::place(input, is_tiff, picture.size, placement, warnings)?;
        let (pixels, cells) = (picture.size.as_dvec2(), shape.cells.as_dvec2());
        let is_like = |size: DVec2| (pixels.x / pixels.y / (size.x / size.y)).ln().abs() < 0.1;
        if placed.is_none() && !is_like(cells) && !is_like(shape.map_blocks()) {
            let [pixels, cells] = [pixels, cells].map(|size| format!("{} x {}", size.x, size.y));
            warnings.push(format!(
                "the colour map of {pixels} pixels is stretched to fit {cells} cells"
            ));
        }
        let [corner, size] = placed.unwrap_or([DVec2::ZERO, DVec2::ONE]);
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
        Ok(Self { corner, size, mips: mips.collect(), nearest: nearest.collect(), palette })
    }

    /// The corner and the size of a picture on the map, if both say where they lie.
    fn place(
        input: Input<'_>,
        is_tiff: bool,
        pixels: IVec2,
        placement: &Placement,
        warnings: &mut Vec<String>,
    ) -> Result<Option<[DVec2; 2]>, ImportError> {
        let Some(map) = &placement.extent else { return Ok(None) };
        let Some(own) = read::frame_of_picture(input, is_tiff, pixels)? else { return Ok(None) };
        if own.system.name != map.system && !own.system.is_guessed && !map.is_guessed {
            return Err(input.unsupported(format!(
                "the colour map is in {} and the heights in {}; farfield does not reproject, so warp \
                 it to theirs with gdalwarp", own.system.name, map.system
            )));
        }
        let (map_corner, map_size) = (DVec2::from(map.corner), DVec2::from(map.size));
        let corner = (own.corner - map_corner) * DVec2::new(1.0, -1.0) / map_size;
        let size = own.step * pixels.as_dvec2() / map_size;
        let covered = ((corner + size).min(DVec2::ONE) - corner.max(DVec2::ZERO)).max(DVec2::ZERO);
        match covered.element_product() {
            0.0 => return Err(input.unsupported(format!(
                "the colour map shows another place: its north-west corner is at {}, and that of \
                 the heights at {map_corner}",
                own.corner
            ))),
            share @ ..0.99 => warnings
                .push(format!("the colour map covers only {:.0}% of the land", 100.0 * share)),
            _ => {}
        }
        let flips = own.flips.into();
        Ok(Some([DVec2::select(flips, corner + size, corner), DVec2::select(flips, -size, size)]))
    }

    /// The mip for cells that are this share of the map's sides.
    pub(super) fn mip_for(&self, share: DVec2) -> usize {
        let pixels = (share / self.size.abs() * self.mips[0].size.as_dvec2()).min_element();
        ((pixels as u64).max(1).ilog2() as usize).min(self.mips.len() - 1)
    }

    /// The index in the palette at a place from 0 to 1 on the map, if the picture covers that.
    pub(super) fn colour(&self, mip: usize, place: DVec2) -> Option<u8> {
        // A coarse column on the map's edge may have its centre beyond it.
        let (picture, place) = (&self.mips[mip], (place.min(DVec2::ONE) - self.corner) / self.size);
        if (place - 0.5).abs().cmpgt(0.5 + 1.0 / picture.size.as_dvec2()).any() {
            return None;
        }
        let at = (place * picture.size.as_dvec2() - 0.5).max(DVec2::ZERO);
        let (first, share) = (at.as_ivec2(), at.fract().as_vec2());
        let row = |at: IVec2| picture.at(at).lerp(picture.at(at + IVec2::X), share.x);
        let colour = row(first).lerp(row(first + IVec2::Y), share.y).to_array();
        let index = colour.iter().fold(0, |index, channel| index * STEPS + *channel as usize / 4);
        Some(self.nearest[index])
    }

    pub(super) fn resident_bytes(&self) -> usize {
        self.nearest.len() + self.mips.iter().map(|mip| size_of_val(&mip.pixels[..])).sum::<usize>()
    }
}

impl Picture {
    /// Reads a picture, and tells whether it is a TIFF.
    fn read(input: Input<'_>) -> Result<(Self, bool), ImportError> {
        let mut start = Vec::new();
        input.open()?.take(2).read_to_end(&mut start).map_err(ImportError::io(input.path))?;
        let picture = match &start[..] {
            b"\x89P" => {
                let pixels = Pixels::read(input, |_| BYTES_PER_PIXEL)?;
                Self::new(input, pixels.size, pixels.iter().map(|pixel| pixel.colour()).collect())
            }
            b"\xff\xd8" => Self::jpeg(input),
            b"II" | b"MM" => {
                let check = |[width, depth]: [usize; 2]| {
                    input.check_memory((width * depth) as u64 * BYTES_PER_PIXEL, SHRINK)
                };
                read::colours(input, check)
                    .and_then(|(size, pixels)| Self::new(input, size, pixels))
            }
            _ => Err(input.unsupported("a colour map is a PNG, a JPEG or a TIFF")),
        };
        Ok((picture?, matches!(&start[..], b"II" | b"MM")))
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
