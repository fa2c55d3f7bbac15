//! Reading back the pictures and the depths that a run wrote.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

/// Where the values start in a `.npy` file of farfield's.
const NPY_HEADER_BYTES: usize = 128;

/// A picture's size and colours.
pub(crate) fn read_png(path: &Path) -> io::Result<([u32; 2], Vec<[u8; 3]>)> {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path)?)).read_info()?;
    if reader.output_color_type() != (png::ColorType::Rgb, png::BitDepth::Eight) {
        return Err(io::Error::other("it is not the picture that the run wrote"));
    }
    let size = [reader.info().width, reader.info().height];
    let mut colours = vec![[0; 3]; size[0] as usize * size[1] as usize];
    reader.next_frame(colours.as_flattened_mut())?;
    Ok((size, colours))
}

pub(crate) fn read_npy(path: &Path) -> io::Result<Vec<f32>> {
    let file = std::fs::read(path)?;
    let values = file.get(NPY_HEADER_BYTES..).unwrap_or_default().as_chunks().0;
    Ok(values.iter().copied().map(f32::from_le_bytes).collect())
}
