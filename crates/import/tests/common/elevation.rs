//! Writing elevation models: SRTM tiles, GeoTIFFs a tag at a time, and archives.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

/// An SRTM tile of `side` heights each way, by column and row.
pub(crate) fn hgt(side: usize, height: impl Fn(usize, usize) -> i16) -> Vec<u8> {
    (0..side * side).flat_map(|n| height(n % side, n / side).to_be_bytes()).collect()
}

pub(crate) fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A little-endian TIFF of floats, in tiles of 16 × 16. One that is all NaN is left out.
#[derive(Clone)]
pub(crate) struct Tiff {
    /// Each tag's type, count and bytes.
    tags: BTreeMap<u16, (u16, usize, Vec<u8>)>,
    tiles: Vec<Vec<u8>>,
}

impl Tiff {
    pub(crate) fn new([width, depth]: [usize; 2], height: impl Fn(usize, usize) -> f32) -> Self {
        let across = width.div_ceil(16);
        let tiles = (0..across * depth.div_ceil(16)).map(|tile| {
            let cells =
                (0..256).map(|n| height(tile % across * 16 + n % 16, tile / across * 16 + n / 16));
            let is_empty = cells.clone().all(f32::is_nan);
            cells.filter(|_| !is_empty).flat_map(f32::to_le_bytes).collect()
        });
        let tags = [
            (256, width),
            (257, depth),
            (258, 32),
            (259, 1),
            (262, 1),
            (322, 16),
            (323, 16),
            (339, 3),
        ];
        let plain = Self { tags: BTreeMap::new(), tiles: tiles.collect() };
        tags.into_iter().fold(plain, |tiff, (tag, value)| tiff.shorts(tag, &[value as u16]))
    }

    /// In UTM zone 32, with its north-west corner and the side of a cell in metres.
    pub(crate) fn placed(self, [east, north]: [f64; 2], step: f64) -> Self {
        self.doubles(33_550, &[step, step, 0.0])
            .doubles(33_922, &[0.0, 0.0, 0.0, east, north, 0.0])
            .keys(&[])
    }

    /// Sets the keys of UTM zone 32 after these, which come first.
    pub(crate) fn keys(self, keys: &[[u16; 2]]) -> Self {
        let all = keys
            .iter()
            .chain(&[[1024, 1], [3072, 32_632]])
            .flat_map(|&[key, code]| [key, 0, 1, code]);
        self.shorts(
            34_735,
            &Vec::from_iter([1, 1, 0, keys.len() as u16 + 2].into_iter().chain(all)),
        )
    }

    /// Replaces each tile's bytes, as a compression does.
    pub(crate) fn packed(mut self, method: u16, pack: impl Fn(&[u8]) -> Vec<u8>) -> Self {
        self.tiles.iter_mut().for_each(|tile| *tile = pack(tile));
        self.shorts(259, &[method])
    }

    pub(crate) fn shorts(self, tag: u16, values: &[u16]) -> Self {
        self.with(tag, 3, values.len(), values.iter().flat_map(|one| one.to_le_bytes()).collect())
    }

    pub(crate) fn longs(self, tag: u16, values: &[u32]) -> Self {
        self.with(tag, 4, values.len(), values.iter().flat_map(|one| one.to_le_bytes()).collect())
    }

    pub(crate) fn doubles(self, tag: u16, values: &[f64]) -> Self {
        self.with(tag, 12, values.len(), values.iter().flat_map(|one| one.to_le_bytes()).collect())
    }

    pub(crate) fn text(self, tag: u16, text: &str) -> Self {
        self.with(tag, 2, text.len() + 1, [text.as_bytes(), &[0]].concat())
    }

    fn with(mut self, tag: u16, kind: u16, count: usize, bytes: Vec<u8>) -> Self {
        self.tags.insert(tag, (kind, count, bytes));
        self
    }

    /// The directory, then the long values, then the tiles.
    pub(crate) fn bytes(&self) -> Vec<u8> {
        let sizes = Vec::from_iter(self.tiles.iter().map(|tile| tile.len() as u32));
        let with_tiles_at = |mut next: u32| {
            let starts = Vec::from_iter(sizes.iter().map(|size| {
                next += size;
                next - size
            }));
            let tags = self.clone().longs(324, &starts).longs(325, &sizes).tags;
            let mut file = [&b"II*\0\x08\0\0\0"[..], &(tags.len() as u16).to_le_bytes()].concat();
            let (mut values, values_at) = (Vec::new(), 14 + 12 * tags.len());
            for (tag, (kind, count, mut bytes)) in tags {
                if bytes.len() > 4 {
                    let start = ((values_at + values.len()) as u32).to_le_bytes();
                    values.extend(std::mem::replace(&mut bytes, start.into()));
                }
                bytes.resize(4, 0);
                file.extend(
                    [
                        &tag.to_le_bytes()[..],
                        &kind.to_le_bytes(),
                        &(count as u32).to_le_bytes(),
                        &bytes,
                    ]
                    .concat(),
                );
            }
            [file, vec![0; 4], values].concat()
        };
        [with_tiles_at(with_tiles_at(0).len() as u32), self.tiles.concat()].concat()
    }
}

/// An ASCII grid in UTM's range of coordinates, with cells of 5 m.
pub(crate) fn ascii_grid(
    [width, depth]: [usize; 2],
    height: impl Fn(usize, usize) -> f32,
) -> String {
    let row = |z| Vec::from_iter((0..width).map(|x| height(x, z).to_string())).join(" ") + "\n";
    let corner = "xllcorner 400000\nyllcorner 5000000\ncellsize 5\nNODATA_value -1";
    format!("ncols {width}\nnrows {depth}\n{corner}\n{}", String::from_iter((0..depth).map(row)))
}

/// The same grid as a list of points.
pub(crate) fn points([width, depth]: [usize; 2], height: impl Fn(usize, usize) -> f32) -> String {
    let line = |(x, z)| format!("{}.5 {}.5 {}\n", 400_002 + 5 * x, 5_000_097 - 5 * z, height(x, z));
    (0..width * depth).map(|n| line((n % width, n / width))).collect()
}

/// Side files: a world file for cells of 5 m, UTM zone 32, and a scale and an offset in decimetres.
pub(crate) const WORLD_FILE: &str = "5\n0\n0\n-5\n400002.5\n5099997.5\n";
pub(crate) const UTM_32: &str = concat!(
    r#"PROJCS["UTM 32",GEOGCS["GCS",DATUM["D",SPHEROID["WGS",6378137.0,298.257223563]],"#,
    r#"PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],"#,
    r#"PARAMETER["False_Easting",500000.0],PARAMETER["Central_Meridian",9.0],"#,
    r#"PARAMETER["Scale_Factor",0.9996],UNIT["Meter",1.0]]"#,
);
pub(crate) const AUXILIARY: &str = r#"<PAMDataset><PAMRasterBand band="2"><Scale>9</Scale></PAMRasterBand>
<PAMRasterBand band="1"><UnitType>dm</UnitType><Scale>2</Scale><Offset>500</Offset></PAMRasterBand></PAMDataset>"#;
