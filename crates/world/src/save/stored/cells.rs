//! The cells of a stored node as bytes: a palette and an index for each cell, compressed.

use std::io::{Read, Write};

use farfield_profile::zone;
use farfield_storage::{Chunk, EDGE, MaterialId, MaterialTable, NodeKey};
use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;

use crate::SaveFault;

const CELLS: usize = EDGE.pow(3);
/// The largest decompressed size, which is reached if every cell has a different material.
const MAX_BYTES: usize = 2 + 4 * CELLS;

/// The bytes of each cell's index.
fn width(palette_length: usize) -> usize {
    usize::from(palette_length > 1) + usize::from(palette_length > 256)
}

pub(super) fn encode(chunk: &Chunk) -> Vec<u8> {
    let _zone = zone!("encode node");
    let (palette, width) = (chunk.materials(), width(chunk.materials().len()));
    let mut plain = Vec::with_capacity(2 + 2 * palette.len() + width * CELLS);
    plain.extend((palette.len() as u16).to_le_bytes());
    plain.extend(palette.iter().flat_map(|id| id.0.to_le_bytes()));
    match width {
        0 => {}
        1 => plain.extend(chunk.indices().as_flattened().iter().map(|place| *place as u8)),
        _ => plain
            .extend(chunk.indices().as_flattened().iter().flat_map(|place| place.to_le_bytes())),
    }
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(3));
    encoder.write_all(&plain).and_then(|()| encoder.finish()).expect("a vector takes every byte")
}

pub(super) fn decode(
    key: NodeKey,
    data: &[u8],
    materials: &MaterialTable,
) -> Result<Chunk, SaveFault> {
    let _zone = zone!("decode node");
    let damaged = |what: &str| SaveFault::damaged(format!("{key} {what}"));
    let mut plain = Vec::with_capacity(CELLS + 1024);
    let inflating = zone!("inflate node");
    let unpacked = DeflateDecoder::new(data).take(MAX_BYTES as u64 + 1).read_to_end(&mut plain);
    drop(inflating);
    unpacked.map_err(|_| damaged("cannot be unpacked"))?;
    let length = plain.first_chunk().map_or(0, |bytes| usize::from(u16::from_le_bytes(*bytes)));
    if !(1..=CELLS).contains(&length) || plain.len() != 2 + 2 * length + width(length) * CELLS {
        return Err(damaged("has the wrong length"));
    }
    let (palette, indices) = plain[2..].split_at(2 * length);
    let palette = palette.as_chunks().0.iter().map(|id| MaterialId(u16::from_le_bytes(*id)));
    let palette: Vec<_> = palette.collect();
    if palette.iter().any(|id| usize::from(id.0) > materials.iter().len()) {
        return Err(damaged("has an unknown material"));
    }
    let chunk = match width(length) {
        0 => Some(Chunk::uniform(palette[0], materials, key.level)),
        1 => Chunk::from_indices(in_rows(indices), &palette, materials, key.level),
        _ => {
            let indices = indices.as_chunks().0.iter().map(|place| u16::from_le_bytes(*place));
            Chunk::from_indices(in_rows(&Vec::from_iter(indices)), &palette, materials, key.level)
        }
    };
    chunk.ok_or_else(|| damaged("has a cell beyond its palette"))
}

fn in_rows<T>(indices: &[T]) -> &[[T; EDGE]; EDGE * EDGE] {
    indices.as_chunks().0.try_into().expect("the length was checked")
}

#[cfg(test)]
mod tests {
    use farfield_storage::{CellPos, Cells, Class, Material, Srgb};

    use super::*;

    const KEY: NodeKey = NodeKey::new(0, glam::IVec3::ZERO);

    fn materials(count: usize) -> MaterialTable {
        let mut table = MaterialTable::default();
        for n in 0..count {
            table.add(Material::new(n.to_string(), Class::ALL[n % 4], Srgb::default())).unwrap();
        }
        table
    }

    #[test]
    fn palettes_of_every_width_come_back() {
        let materials = materials(CELLS);
        for length in [1, 2, 256, 257, CELLS] {
            let mut cells = Cells::default();
            for (n, cell) in CellPos::all().enumerate() {
                cells[cell] = MaterialId((CELLS - n * 7 % length) as u16);
            }
            let chunk = Chunk::pack(&cells, &materials, 0);
            assert_eq!(chunk.materials().len(), length);
            assert!(decode(KEY, &encode(&chunk), &materials).unwrap() == chunk, "{length}");
        }
    }

    #[test]
    fn wrong_bytes_under_a_right_checksum_are_refused() {
        let two = |index: u8, count: usize| [&[2, 0, 0, 0, 1, 0], &vec![index; count][..]].concat();
        for (plain, complaint) in [
            (vec![], "wrong length"),
            (vec![0, 0], "wrong length"),
            (two(1, CELLS - 1), "wrong length"),
            (two(1, 32 << 20), "wrong length"),
            (two(2, CELLS), "beyond its palette"),
            (vec![1, 0, 2, 0], "unknown material"),
        ] {
            let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(&plain).unwrap();
            let error = decode(KEY, &encoder.finish().unwrap(), &materials(1)).unwrap_err();
            assert!(error.to_string().contains(complaint), "{error}");
        }
        assert!(decode(KEY, &[0xff; 9], &materials(1)).is_err());
    }
}
