//! Heightmaps: the decoding on top of `png`, and the source that is made of the pixels.
//!
//! An input is two scales and then a PNG, whose checksums `png` ignores while fuzzing. If it does
//! not start as one, it is a format, a width and the pixels, which are encoded first.

use png::{BitDepth, ColorType};

use crate::fixtures::{options, png};

const FORMATS: [(ColorType, BitDepth); 7] = [
    (ColorType::Grayscale, BitDepth::Eight),
    (ColorType::Grayscale, BitDepth::Sixteen),
    (ColorType::Grayscale, BitDepth::Two),
    (ColorType::GrayscaleAlpha, BitDepth::Sixteen),
    (ColorType::Rgb, BitDepth::Eight),
    (ColorType::Rgba, BitDepth::Sixteen),
    (ColorType::Indexed, BitDepth::Four),
];
/// The byte that stands for a scale of 1.
const UNSCALED: u8 = 100;

pub fn run(input: &[u8]) {
    let [across, up, rest @ ..] = input else { return };
    let scale = |byte: u8| 10_f64.powf(f64::from(byte) / 25.0 - 4.0).clamp(1e-4, 1e6);
    let options = options(|o| (o.cell_size, o.height_scale) = (Some(scale(*across)), scale(*up)));
    let file = if rest.starts_with(b"\x89") { Some(rest.to_vec()) } else { encode(rest) };
    if let Some(file) = file {
        crate::import("a.png", &file, &options);
    }
}

fn encode(input: &[u8]) -> Option<Vec<u8>> {
    let [format, width @ 1..=255, pixels @ ..] = input else { return None };
    let (colour, bits) = FORMATS[usize::from(*format) % FORMATS.len()];
    let row_bytes = (usize::from(*width) * colour.samples() * bits as usize).div_ceil(8);
    let rows = pixels.len() / row_bytes;
    let (size, greys) = ([u32::from(*width), rows as u32], [[0; 3], [9; 3], [255; 3]].concat());
    (rows > 0).then(|| png(size, (colour, bits), &greys, &pixels[..rows * row_bytes]))
}

pub fn seeds() -> Vec<Vec<u8>> {
    let pixels = [[1; 24], [0; 24], [200; 24]].concat();
    let plain = (0..FORMATS.len() as u8).map(|format| [&[format, 3], &pixels[..]].concat());
    let both = plain.flat_map(|plain| [encode(&plain).unwrap(), plain]);
    both.map(|rest| [vec![UNSCALED; 2], rest].concat()).collect()
}
