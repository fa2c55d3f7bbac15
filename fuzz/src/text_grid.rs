//! Heights as text, and the side files of a raster.
//!
//! An input is the number of a kind of file, and then that file.

use crate::fixtures::elevation::{AUXILIARY, Tiff, UTM_32, WORLD_FILE, ascii_grid, points, zip};
use crate::fixtures::options;

const NAMES: [&str; 5] = ["a.asc", "a.xyz", "a.tfw", "a.prj", "a.tif.aux.xml"];

pub fn run(input: &[u8]) {
    let [kind, text @ ..] = input else { return };
    let (kind, raster) =
        (usize::from(*kind) % NAMES.len(), Tiff::new([3, 2], |x, _| x as f32).bytes());
    let mut files = vec![(NAMES[kind], text)];
    files.extend((kind >= 2).then_some(("a.tif", &raster[..])));
    files.extend((kind >= 3).then_some(("a.tfw", WORLD_FILE.as_bytes())));
    crate::import("a.zip", &zip(&files), &options(|_| {}));
}

pub fn seeds() -> Vec<Vec<u8>> {
    let height = |x, z| (x * z) as f32 - 1.0;
    let (grid, list) = (ascii_grid([3, 2], height), points([3, 2], height));
    let texts = [&grid, &list, WORLD_FILE, UTM_32, AUXILIARY];
    (0..).zip(texts).map(|(kind, text)| [&[kind], text.as_bytes()].concat()).collect()
}
