//! Writing Minecraft chunks and region files.

use std::io::Write;
use std::path::Path;

use fastnbt::{LongArray, Value, nbt};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};

pub(crate) const GZIP: u8 = 1;
pub(crate) const ZLIB: u8 = 2;
pub(crate) const RAW: u8 = 3;
pub(crate) const LZ4: u8 = 4;

pub(crate) fn palette(names: &[impl AsRef<str>]) -> Value {
    Value::List(names.iter().map(|name| nbt!({ "Name": name.as_ref() })).collect())
}

/// Packs a section's indices a bit at a time. `index` takes y × 256 + z × 16 + x.
pub(crate) fn words(bits: usize, padded: bool, index: impl Fn(usize) -> usize) -> Value {
    let (mut words, mut at) = (Vec::<i64>::new(), 0_usize);
    for index in (0..4096).map(index) {
        if padded && at % 64 + bits > 64 {
            at = at.next_multiple_of(64);
        }
        for bit in 0..bits {
            words.resize(at / 64 + 1, 0);
            words[at / 64] |= ((index >> bit & 1) as i64) << (at % 64);
            at += 1;
        }
    }
    Value::LongArray(LongArray::new(words))
}

/// A section of 1.18 or later, with at most 16 entries in its palette.
pub(crate) fn section(y: i8, palette: Value, index: impl Fn(usize) -> usize) -> Value {
    nbt!({ "Y": y, "block_states": { "palette": palette, "data": words(4, true, index) } })
}

/// A finished chunk of 1.21.
pub(crate) fn chunk([x, z]: [i32; 2], sections: Vec<Value>) -> Value {
    let sections = Value::List(sections);
    nbt!({ "DataVersion": 3953, "xPos": x, "zPos": z, "Status": "minecraft:full", "sections": sections })
}

/// A chunk with a floor one block thick at y = 0.
pub(crate) fn floor(position: [i32; 2], name: &str) -> Value {
    let section = section(0, palette(&["minecraft:air", name]), |n| usize::from(n < 256));
    chunk(position, vec![section])
}

pub(crate) fn bytes(chunk: &Value) -> Vec<u8> {
    fastnbt::to_bytes(chunk).unwrap()
}

pub(crate) fn compress(scheme: u8, plain: &[u8]) -> Vec<u8> {
    let mut stored = Vec::new();
    match scheme {
        GZIP => GzEncoder::new(&mut stored, Compression::fast()).write_all(plain).unwrap(),
        ZLIB => ZlibEncoder::new(&mut stored, Compression::fast()).write_all(plain).unwrap(),
        LZ4 => {
            // Blocks are compressed and raw in turn, and an empty one ends the stream.
            for (n, block) in plain.chunks(700).chain([&[][..]]).enumerate() {
                let raw = n % 2 == 1 || block.is_empty();
                let data = if raw { block.to_vec() } else { lz4_flex::block::compress(block) };
                let checksum = twox_hash::XxHash32::oneshot(0x9747_b28c, block) & 0x0fff_ffff;
                stored.extend(b"LZ4Block".iter().chain(if raw { &[0x16] } else { &[0x26] }));
                stored.extend(super::vox::words(&[
                    data.len() as u32,
                    block.len() as u32,
                    checksum,
                ]));
                stored.extend(data);
            }
        }
        _ => stored.extend(plain),
    }
    stored
}

/// A region file of positions, schemes and stored bytes. Its last sector is not padded.
pub(crate) fn region_of(chunks: &[([i32; 2], u8, Vec<u8>)]) -> Vec<u8> {
    let mut file = vec![0; 8192];
    for ([x, z], scheme, stored) in chunks {
        file.resize(file.len().next_multiple_of(4096), 0);
        let location = (file.len() / 4096) << 8 | (stored.len() + 5).div_ceil(4096).min(255);
        let entry = 4 * ((z & 31) * 32 + (x & 31)) as usize;
        file[entry..entry + 4].copy_from_slice(&(location as u32).to_be_bytes());
        file.extend((stored.len() as u32 + 1).to_be_bytes());
        file.push(*scheme);
        file.extend(stored);
    }
    file
}

/// A region file of one chunk.
pub(crate) fn region(position: [i32; 2], chunk: &Value) -> Vec<u8> {
    region_of(&[(position, ZLIB, compress(ZLIB, &bytes(chunk)))])
}

/// Writes a file and the folders above it.
pub(crate) fn write(path: &Path, bytes: &[u8]) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}
