//! Writing results, so that a file appears whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use farfield_profile::zone;
use farfield_renderer::Picture;
use farfield_world::Temporary;

use crate::Error;

/// Runs `write` on a temporary file beside `path`, which then takes its place and its mode. A
/// symbolic link is followed.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let attempt = || {
        // A device or a pipe, such as /dev/null, must not be replaced by a file.
        if path.metadata().is_ok_and(|kind| !kind.is_file()) {
            return write(&mut std::fs::File::create(path)?);
        }
        let (file, temporary) = Temporary::beside(path)?;
        let mut buffered = BufWriter::new(file);
        write(&mut buffered)?;
        buffered.into_inner()?.sync_all()?;
        temporary.replace()
    };
    attempt().map_err(|cause| Error::Write { path: path.into(), cause })
}

/// Writes a picture's colours as an 8-bit sRGB PNG.
pub fn write_png(path: &Path, picture: &Picture) -> Result<(), Error> {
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
pub fn write_npy(path: &Path, picture: &Picture) -> Result<(), Error> {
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
