//! Textures: decoding PNG and JPEG images, and sampling their mipmaps.

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use farfield_profile::zone;
use farfield_storage::Srgb;
use glam::{Vec2, Vec4};
use png::Transformations;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::soup::read_whole;
use crate::ImportError;
use crate::input::Input;
use crate::request::Request;
use crate::scene::colour::{to_light, to_srgb};

const MAX_SIDE_TEXELS: usize = 1 << 15;
/// A texel's memory, with its share of the mipmaps.
const TEXEL_BYTES: u64 = 6;

/// An image that has not been decoded yet.
pub(super) struct Image {
    /// Its name in messages.
    pub(super) name: String,
    pub(super) channels: Channels,
    pub(super) origin: Origin,
}

pub(super) enum Origin {
    File(PathBuf),
    Embedded(Vec<u8>),
}

/// What a surface takes from an image.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Channels {
    Colour,
    ColourAndAlpha,
    /// Its alpha, or its brightness if it is opaque throughout.
    Mask,
}

#[derive(Clone, Copy)]
pub(super) enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

impl Wrap {
    /// The texel at `coordinate`, in a row or a column of `count`.
    fn texel(self, coordinate: f32, count: usize) -> usize {
        let share = match self {
            Self::Repeat => coordinate - coordinate.floor(),
            Self::Mirror => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
            Self::Clamp => coordinate,
        };
        ((share * count as f32) as usize).min(count - 1)
    }
}

/// One level of a texture: sRGB and alpha, row by row from the top.
pub(super) struct Mip {
    size: [usize; 2],
    texels: Vec<[u8; 4]>,
}

impl Mip {
    /// The linear light and the alpha of the nearest texel.
    pub(super) fn sample(&self, uv: Vec2, wrap: [Wrap; 2]) -> Vec4 {
        self.at(wrap[0].texel(uv.x, self.size[0]), wrap[1].texel(uv.y, self.size[1]))
    }

    fn at(&self, x: usize, y: usize) -> Vec4 {
        let [red, green, blue, alpha] = self.texels[y * self.size[0] + x];
        to_light(Srgb([red, green, blue])).extend(f32::from(alpha) / 255.0)
    }

    /// The next mipmap. Colours are averaged in linear light and weighted by alpha, so that the
    /// colour of a hole does not show.
    fn halved(&self) -> Self {
        let size = self.size.map(|side| (side / 2).max(1));
        let span = |axis: usize, n: usize| {
            n * self.size[axis] / size[axis]..(n + 1) * self.size[axis] / size[axis]
        };
        let mut texels = Vec::with_capacity(size[0] * size[1]);
        for (rows, x) in (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (span(1, y), x))) {
            let (mut sum, columns) = (Vec4::ZERO, span(0, x));
            let count = (rows.len() * columns.len()) as f32;
            for y in rows {
                for texel in columns.clone().map(|x| self.at(x, y)) {
                    sum += texel.with_w(1.0) * texel.w.max(1e-4);
                }
            }
            let [red, green, blue] = to_srgb(sum.truncate() / sum.w).0;
            texels.push([red, green, blue, (255.0 * sum.w / count + 0.5) as u8]);
        }
        Self { size, texels }
    }
}

pub(super) struct Texture {
    mips: Vec<Mip>,
}

impl Texture {
    pub(super) fn finest(&self) -> &Mip {
        &self.mips[0]
    }

    /// The coarsest mipmap whose texels cover at most this share of the image.
    pub(super) fn mip_for(&self, share: f32) -> &Mip {
        let texels = (share * self.finest().texels.len() as f32) as u64;
        &self.mips[(texels.max(1).ilog2() as usize / 2).min(self.mips.len() - 1)]
    }

    pub(super) fn bytes(&self) -> usize {
        self.mips.iter().map(|mip| size_of_val(&mip.texels[..])).sum()
    }
}

/// Decodes the images on the workers. One that is missing or unreadable is `None`, with a warning.
/// `held_bytes` is the memory that the rest of the mesh takes.
pub(super) fn decode_all(
    request: &mut Request,
    images: Vec<Image>,
    held_bytes: u64,
) -> Result<Vec<Option<Texture>>, ImportError> {
    let (held, limit) = (Arc::new(AtomicU64::new(held_bytes)), request.memory_limit_bytes);
    let counter = Arc::clone(&held);
    let decoded = request.map(images, move |Image { name, channels, origin }| {
        let _zone = zone!("decode texture");
        let admit = |size: [usize; 2]| {
            if size.iter().any(|side| !(1..=MAX_SIDE_TEXELS).contains(side)) {
                return Err(format!("its sides must be from 1 to {MAX_SIDE_TEXELS} texels"));
            }
            let bytes = (size[0] * size[1]) as u64 * TEXEL_BYTES;
            let fits = counter.fetch_add(bytes, Ordering::Relaxed) + bytes <= limit;
            fits.then_some(()).ok_or_else(|| "it does not fit in memory".to_owned())
        };
        let bytes = match origin {
            Origin::Embedded(bytes) => Ok(bytes),
            Origin::File(path) if !path.exists() => Err("it is missing".into()),
            Origin::File(path) => read_whole(Input { path: &path, memory_limit_bytes: limit }, 1)
                .map_err(|why| why.to_string()),
        };
        let finest = bytes.and_then(|bytes| decode(&bytes, admit));
        finest
            .map(|mip| with_mips(mip, channels))
            .map_err(|why| format!("left out the texture {name}: {why}"))
    })?;
    request.check_memory(held.load(Ordering::Relaxed), "scale its textures down")?;
    let warn = |warning| {
        if !request.warnings.contains(&warning) {
            request.warnings.push(warning);
        }
    };
    let (textures, warnings): (Vec<_>, Vec<_>) = decoded
        .into_iter()
        .map(|it| it.map_or_else(|why| (None, Some(why)), |it| (Some(it), None)))
        .unzip();
    warnings.into_iter().flatten().for_each(warn);
    Ok(textures)
}

/// `admit` may refuse the image's size, before its memory is taken.
fn decode(bytes: &[u8], admit: impl Fn([usize; 2]) -> Result<(), String>) -> Result<Mip, String> {
    let (size, samples) = if bytes.starts_with(b"\x89PNG") {
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().map_err(|why| why.to_string())?;
        let size = [reader.info().width as usize, reader.info().height as usize];
        admit(size)?;
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
        reader.next_frame(&mut samples).map_err(|why| why.to_string())?;
        (size, samples)
    } else if bytes.starts_with(b"\xff\xd8") {
        let options = DecoderOptions::default().set_max_width(1 << 16).set_max_height(1 << 16);
        let options = options.jpeg_set_out_colorspace(ColorSpace::RGB);
        let mut jpeg = JpegDecoder::new_with_options(Cursor::new(bytes), options);
        jpeg.decode_headers().map_err(|why| why.to_string())?;
        let size = jpeg.dimensions().unwrap_or_default().into();
        admit(size)?;
        (size, jpeg.decode().map_err(|why| why.to_string())?)
    } else {
        return Err("it is not a PNG or a JPEG".into());
    };
    let texel = |samples: &[u8]| match *samples {
        [grey] => [grey, grey, grey, 255],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [samples[0], samples[1], samples[2], samples.get(3).copied().unwrap_or(255)],
    };
    Ok(Mip {
        size,
        texels: samples.chunks_exact(samples.len() / (size[0] * size[1])).map(texel).collect(),
    })
}

fn with_mips(mut finest: Mip, channels: Channels) -> Texture {
    match channels {
        Channels::Colour => finest.texels.iter_mut().for_each(|texel| texel[3] = 255),
        Channels::Mask if finest.texels.iter().all(|texel| texel[3] == 255) => {
            finest.texels.iter_mut().for_each(|texel| texel[3] = texel[1]);
        }
        _ => {}
    }
    let mips =
        std::iter::successors(Some(finest), |mip| (mip.size != [1, 1]).then(|| mip.halved()));
    Texture { mips: mips.collect() }
}
