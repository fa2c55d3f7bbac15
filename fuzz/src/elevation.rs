//! Elevation models: the tags of a GeoTIFF, SRTM tiles, and the landscape that is made of them.
//!
//! An input is a sea level and then a file, whose first bytes tell its kind.

use crate::fixtures::elevation::{Tiff, hgt, zip};
use crate::fixtures::options;

pub fn run(input: &[u8]) {
    let [sea, file @ ..] = input else { return };
    let name = match file {
        [b'I', b'I', ..] | [b'M', b'M', ..] => "a.tif",
        [b'P', b'K', ..] => "a.zip",
        _ => "N45E007.hgt",
    };
    crate::import(name, file, &options(|o| o.sea_level = Some((*sea as i8).into())));
}

pub fn seeds() -> Vec<Vec<u8>> {
    let tile = hgt(4, |x, z| if (x, z) == (1, 2) { i16::MIN } else { 9 * x as i16 - 9 });
    let tiff = Tiff::new([18, 3], |x, z| (x * z) as f32).placed([4e5, 5e6], 30.0);
    let described = tiff.clone().keys(&[[1024, 2], [1025, 2], [4099, 9002]]).text(42_113, "2");
    let files = [
        described.text(42_112, r#"<Item role="scale">0.1</Item>"#).bytes(),
        tiff.doubles(34_264, &[2.0, 0.0, 0.0, 1.0, 0.0, 2.0, 0.0, 1.0]).bytes(),
        zip(&[("N01E001.hgt", &tile), ("N01E002.hgt", &tile)]),
        tile,
    ];
    files.map(|file| [vec![0], file].concat()).into()
}
