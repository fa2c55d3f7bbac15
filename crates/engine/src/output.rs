//! Writing results, so that a file appears whole or not at all.

use std::path::Path;

use farfield_files::{OutputError, write_whole};
use farfield_profile::zone;
use farfield_renderer::Picture;

/// Writes a picture's colours as an 8-bit sRGB PNG.
pub fn write_png(path: &Path, picture: &Picture) -> Result<(), OutputError> {
    let _zone = zone!("write PNG");
    write_whole(path, |file| {
        let mut encoder = png::Encoder::new(file, picture.size[0], picture.size[1]);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(picture.colours.as_flattened())?;
        Ok(writer.finish()?)
    })
}

/// Writes a picture's distances as a NumPy array of `float32`, height × width.
pub fn write_npy(path: &Path, picture: &Picture) -> Result<(), OutputError> {
    let [width, height] = picture.size;
    let header =
        format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({height}, {width}), }}");
    write_whole(path, |file| {
        // Version 1.0, then the length of a header that brings the data to byte 128.
        file.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
        writeln!(file, "{header:<117}")?;
        picture.distances.iter().try_for_each(|distance| file.write_all(&distance.to_le_bytes()))
    })
}
