//! Opens a world and takes a picture of it: `cargo run --release --example picture -- terrain a.png`

use std::error::Error;
use std::path::Path;

use farfield_engine::{Viewport, ViewportOptions, output::write_png};

fn take_picture(world: &str, file: &Path, size: [u32; 2]) -> Result<(), Box<dyn Error>> {
    let mut options = ViewportOptions::default();
    options.view.size = Some(size);
    let mut viewport = Viewport::open(world, &options)?;
    viewport.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(write_png(file, &viewport.picture()?)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, world, file] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a world and the name of a PNG".into());
    };
    take_picture(world, file.as_ref(), [1280, 720])
}

#[test]
fn the_picture_shows_the_world_against_the_sky() {
    let file = tempfile::NamedTempFile::new().unwrap();
    take_picture("sphere", file.path(), [32, 18]).unwrap();
    let bytes = std::io::Cursor::new(std::fs::read(&file).unwrap());
    let mut pixels = [[0; 3]; 32 * 18];
    png::Decoder::new(bytes).read_info().unwrap().next_frame(pixels.as_flattened_mut()).unwrap();
    assert_ne!(pixels[9 * 32 + 16], pixels[9 * 32]);
}
