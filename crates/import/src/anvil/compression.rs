//! The four compression schemes of a Minecraft chunk.

use std::io::Read;

use farfield_profile::zone;
use flate2::bufread::{GzDecoder, ZlibDecoder};
use twox_hash::XxHash32;

/// The largest Minecraft chunk that is read, compressed or not. Real ones take about 50 KiB.
pub(super) const MAX_CHUNK_BYTES: u64 = 64 << 20;

/// Decompresses a Minecraft chunk. Errors complete the sentence "chunk (x, z) …".
pub(super) fn decompress(scheme: u8, input: Vec<u8>) -> Result<Vec<u8>, String> {
    let _zone = zone!("decompress chunk");
    match scheme {
        1 => inflate(GzDecoder::new(&input[..]), "gzip"),
        2 => inflate(ZlibDecoder::new(&input[..]), "zlib"),
        3 => Ok(input),
        4 => lz4_blocks(&input),
        _ => Err(format!("uses compression {scheme}, which is not gzip, zlib, LZ4 or none")),
    }
}

fn too_large() -> String {
    format!("decompresses to more than the limit of {} MiB", MAX_CHUNK_BYTES >> 20)
}

fn inflate(decoder: impl Read, name: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::with_capacity(64 << 10);
    match decoder.take(MAX_CHUNK_BYTES).read_to_end(&mut bytes) {
        Ok(length) if length as u64 == MAX_CHUNK_BYTES => Err(too_large()),
        Ok(_) => Ok(bytes),
        Err(error) => Err(format!("has corrupt {name} data ({error})")),
    }
}

/// The block stream of lz4-java, which is not an LZ4 frame. Each block has a signature, a
/// method, two lengths and a checksum; an empty block ends the stream.
fn lz4_blocks(mut stream: &[u8]) -> Result<Vec<u8>, String> {
    const CHECKSUM_SEED: u32 = 0x9747_b28c;
    let corrupt = |why: &str| format!("has corrupt LZ4 data ({why})");
    let mut bytes = Vec::new();
    loop {
        let header = stream.split_off(..21).ok_or_else(|| corrupt("it is cut short"))?;
        if !header.starts_with(b"LZ4Block") {
            return Err(corrupt("a block has no signature"));
        }
        let word = |n: usize| u32::from_le_bytes(header[9..].as_chunks().0[n]);
        let (stored_bytes, plain_bytes, checksum) = (word(0) as usize, word(1) as usize, word(2));
        let start = bytes.len();
        if plain_bytes == 0 {
            return Ok(bytes);
        } else if start as u64 + plain_bytes as u64 >= MAX_CHUNK_BYTES {
            return Err(too_large());
        }
        let input = stream.split_off(..stored_bytes).ok_or_else(|| corrupt("it is cut short"))?;
        let written = match header[8] >> 4 {
            1 => {
                bytes.extend_from_slice(input);
                stored_bytes
            }
            2 => {
                bytes.resize(start + plain_bytes, 0);
                lz4_flex::block::decompress_into(input, &mut bytes[start..])
                    .map_err(|error| corrupt(&error.to_string()))?
            }
            _ => return Err(corrupt("a block has an unknown method")),
        };
        // lz4-java keeps only the low 28 bits of its checksum.
        let mismatch = (XxHash32::oneshot(CHECKSUM_SEED, &bytes[start..]) ^ checksum) << 4;
        if written != plain_bytes || mismatch != 0 {
            return Err(corrupt("a block fails its checksum"));
        }
    }
}
