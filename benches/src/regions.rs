//! A Minecraft 1.21 world of any size, to import: hills, lakes, caves and ores.

use std::io::{self, Write};
use std::path::Path;

use fastnbt::{LongArray, Value, nbt};
use flate2::Compression;
use flate2::write::ZlibEncoder;

const SECTOR_BYTES: usize = 4096;
const ZLIB: u8 = 2;
const SEA_LEVEL: i32 = 30;
/// The first seven are placed by shape, and the rest are ores. The last is unknown to farfield.
const BLOCKS: [&str; 12] = [
    "minecraft:air",
    "minecraft:water",
    "minecraft:grass_block",
    "minecraft:sand",
    "minecraft:dirt",
    "minecraft:stone",
    "minecraft:deepslate",
    "minecraft:coal_ore",
    "minecraft:iron_ore",
    "minecraft:gravel",
    "minecraft:granite",
    "example:tin_ore",
];

/// Writes `folder/region/`, with this many Minecraft chunks along X and Z. Each is 128 blocks high.
pub fn write_world(folder: &Path, [width, depth]: [i32; 2]) -> io::Result<()> {
    std::fs::create_dir_all(folder.join("region"))?;
    for (x, z) in (0..width).step_by(32).flat_map(|x| (0..depth).step_by(32).map(move |z| (x, z))) {
        let mut file = vec![0; 2 * SECTOR_BYTES];
        for (slot, [x, z]) in (0..1024).map(|n| [x + n % 32, z + n / 32]).enumerate() {
            if x < width && z < depth {
                append(&mut file, slot, &chunk(x, z))?;
            }
        }
        std::fs::write(folder.join(format!("region/r.{}.{}.mca", x / 32, z / 32)), file)?;
    }
    Ok(())
}

fn append(file: &mut Vec<u8>, slot: usize, chunk: &Value) -> io::Result<()> {
    let mut encoder = ZlibEncoder::new(vec![ZLIB], Compression::fast());
    encoder.write_all(&fastnbt::to_bytes(chunk).map_err(io::Error::other)?)?;
    let (stored, first) = (encoder.finish()?, file.len() / SECTOR_BYTES);
    file.extend((stored.len() as u32).to_be_bytes());
    file.extend(stored);
    file.resize(file.len().next_multiple_of(SECTOR_BYTES), 0);
    let location = (first << 8 | (file.len() / SECTOR_BYTES - first)) as u32;
    file[4 * slot..][..4].copy_from_slice(&location.to_be_bytes());
    Ok(())
}

fn chunk(x: i32, z: i32) -> Value {
    let columns: [_; 256] =
        std::array::from_fn(|n| Column::at(16 * x + n as i32 % 16, 16 * z + n as i32 / 16));
    let palette = Value::List(BLOCKS.map(|name| nbt!({ "Name": name })).into());
    let section = |section: i8| {
        let layers = (0..16).map(|y| 16 * i32::from(section) + y);
        let rows = layers.flat_map(|y| columns.chunks(16).map(move |row| (y, row)));
        let words = rows.map(|(y, row)| row.iter().rfold(0, |word, at| word << 4 | at.block(y)));
        let data = Value::LongArray(LongArray::new(words.collect()));
        nbt!({ "Y": section, "block_states": { "palette": palette.clone(), "data": data } })
    };
    let sections = Value::List((-4..4).map(section).collect());
    nbt!({ "DataVersion": 3953, "xPos": x, "zPos": z, "Status": "full", "sections": sections })
}

struct Column {
    ground: i32,
    cave: std::ops::Range<i32>,
    /// Shared by 2 × 2 columns, so that ores come in lumps.
    seed: u32,
}

impl Column {
    fn at(x: i32, z: i32) -> Self {
        let wave = |a: f64, b: f64| (f64::from(x) * a).sin() * (f64::from(z) * b).cos();
        let ground = (36.0 + 18.0 * wave(0.013, 0.017) + 5.0 * wave(0.071, 0.059)) as i32;
        let (floor, height) = (30.0 * wave(0.021, 0.011) - 25.0, 12.0 * wave(0.09, 0.07) - 3.0);
        let seed = ((x / 2) as u32).wrapping_mul(0x9e37_79b9) ^ ((z / 2) as u32) << 8;
        Self { ground, cave: floor as i32..(floor + height) as i32, seed }
    }

    /// The block at height `y`, as an index into [`BLOCKS`].
    fn block(&self, y: i32) -> i64 {
        let mixed = self.seed.wrapping_add((y >> 1) as u32).wrapping_mul(0x85eb_ca6b);
        let roll = i64::from((mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) >> 26);
        match self.ground - y {
            ..=0 => i64::from(y < SEA_LEVEL),
            1 => 2 + i64::from(y <= SEA_LEVEL),
            2..=4 => 4,
            _ if self.cave.contains(&y) => 0,
            _ if roll < 5 => 7 + roll,
            _ => 5 + i64::from(y < 0),
        }
    }
}
