//! The edits of one chunk as bytes: a line of JSON and a 16-bit code for each cell, compressed.

use std::io::{Read, Write};

use farfield_storage::{CellPos, EDGE, MaterialId, MaterialTable, NodeKey};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};

use super::SaveFault;
use crate::patch::ChangedCells;

const CODE_BYTES: usize = 2 * EDGE.pow(3);
/// The limit on decompressed size, far above that of any valid chunk.
const MAX_BYTES: u64 = 16 << 20;

#[derive(Serialize, Deserialize)]
struct Header {
    /// A copy of the row's key, so that the checksum covers it.
    chunk: [i32; 3],
    /// Code `n` is entry `n - 1`, and code 0 an unchanged block. `None` is air.
    palette: Vec<Option<String>>,
}

/// Encodes a chunk's edits. Also returns the materials that they use.
pub(super) fn encode(
    key: NodeKey,
    blocks: &ChangedCells,
    materials: &MaterialTable,
) -> std::io::Result<(Vec<u8>, Vec<MaterialId>)> {
    let (mut used, mut codes) = (Vec::new(), vec![0; CODE_BYTES]);
    for (cell, material) in blocks.iter() {
        let known = used.iter().position(|other| *other == material);
        used.extend(known.is_none().then_some(material));
        let (code, [x, y, z]) = (known.map_or(used.len(), |at| at + 1) as u16, cell.xyz());
        codes[2 * ((y * EDGE + z) * EDGE + x)..][..2].copy_from_slice(&code.to_le_bytes());
    }
    let palette = used.iter().map(|id| materials.get(*id).map(|m| m.name.clone())).collect();
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(3));
    encoder.write_all(&serde_json::to_vec(&Header { chunk: key.index.into(), palette })?)?;
    encoder.write_all(b"\n")?;
    encoder.write_all(&codes)?;
    Ok((encoder.finish()?, used))
}

pub(super) fn decode(
    key: NodeKey,
    blob: &[u8],
    materials: &MaterialTable,
) -> Result<Vec<(CellPos, MaterialId)>, SaveFault> {
    let damaged = |what: &str| SaveFault::damaged(format!("chunk {} {what}", key.index));
    let mut bytes = Vec::new();
    let unpacked = ZlibDecoder::new(blob).take(MAX_BYTES).read_to_end(&mut bytes);
    unpacked.map_err(|_| damaged("fails its checksum"))?;
    let start = bytes.len().checked_sub(CODE_BYTES).ok_or_else(|| damaged("is cut short"))?;
    let header = serde_json::from_slice::<Header>(&bytes[..start]).ok();
    let header = header.filter(|header| header.chunk == key.index.to_array());
    let find = |name: Option<String>| match name {
        Some(name) => materials.find(&name).ok_or_else(|| damaged(&format!("has unknown {name}"))),
        None => Ok(MaterialId::AIR),
    };
    let palette = header.ok_or_else(|| damaged("has a wrong header"))?.palette;
    let palette = palette.into_iter().map(find).collect::<Result<Vec<_>, _>>()?;
    let codes = bytes[start..].as_chunks().0.iter().map(|code| u16::from_le_bytes(*code));
    let block = |(cell, code): (CellPos, u16)| {
        let material = palette.get(usize::from(code) - 1);
        Ok((cell, *material.ok_or_else(|| damaged("has a code beyond its palette"))?))
    };
    CellPos::all().zip(codes).filter(|(_, code)| *code != 0).map(block).collect()
}
