//! Reading back the pictures and the depths that a run wrote.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use farfield_engine::Picture;

/// The header size of the `.npy` files that farfield writes.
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

/// Pictures that wait in a nameless temporary file. Writing them raw is quick, so the workers gain
/// little time while the clock is stopped.
pub(crate) struct Spool {
    file: File,
    /// The frame number of each picture.
    numbers: Vec<u32>,
}

impl Spool {
    pub(crate) fn in_folder(folder: &Path) -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile_in(folder)?, numbers: Vec::new() })
    }

    pub(crate) fn push(&mut self, number: u32, picture: &Picture) -> io::Result<()> {
        self.numbers.push(number);
        self.file.write_all(picture.colours.as_flattened())?;
        self.file.write_all(bytemuck::cast_slice(&picture.distances))
    }

    /// Each frame's number and picture. All are of the size of `like`.
    pub(crate) fn into_frames(
        mut self,
        like: &Picture,
    ) -> impl Iterator<Item = io::Result<(u32, Picture)>> {
        self.numbers.into_iter().enumerate().map(move |(n, number)| {
            let mut picture = like.clone();
            if n == 0 {
                self.file.rewind()?;
            }
            self.file.read_exact(picture.colours.as_flattened_mut())?;
            self.file.read_exact(bytemuck::cast_slice_mut(&mut picture.distances))?;
            Ok((number, picture))
        })
    }
}
