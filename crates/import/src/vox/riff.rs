//! The RIFF-style chunks of a .vox file, including the variants that other tools write.

use flate2::{Decompress, FlushDecompress, Status};

use crate::error::Fault;

/// The most RIFF chunks in a file. Each may take a few hundred bytes once parsed.
const MAX_CHUNKS: usize = 1 << 20;
const HEADER_BYTES: usize = 20;
const PALETTE_BYTES: usize = 1024;
/// The end of the empty stored block that zlib writes for a sync flush or a full flush.
const FLUSH_MARKER: [u8; 4] = [0, 0, 0xff, 0xff];

pub(super) struct RiffChunk<'a> {
    pub(super) tag: &'a [u8; 4],
    pub(super) content: &'a [u8],
    children: &'a [u8],
}

/// The children of the `MAIN` chunk.
pub(super) fn list_chunks(file: &[u8]) -> Result<Vec<RiffChunk<'_>>, Fault> {
    let main = take_chunk(&mut file.get(8..).unwrap_or_default()).ok_or("it is cut short")?;
    if main.tag != b"MAIN" {
        return Err("it has no MAIN chunk".into());
    }
    let (mut rest, mut chunks) = (main.children, Vec::new());
    while !rest.is_empty() {
        let chunk = take_chunk(&mut rest).ok_or("a chunk runs past the end of the file")?;
        if !chunk.tag.iter().all(u8::is_ascii_graphic) || !chunk.children.is_empty() {
            return Err(
                format!("the chunk \"{}\" has a bad header", chunk.tag.escape_ascii()).into()
            );
        } else if chunks.len() == MAX_CHUNKS {
            return Err(Fault::OverLimit(format!("it has more than {MAX_CHUNKS} chunks")));
        }
        chunks.push(chunk);
    }
    if chunks.is_empty() && file.len() > HEADER_BYTES + main.content.len() {
        return Err("its MAIN chunk claims to be empty, but data follows".into());
    }
    Ok(chunks)
}

fn take_chunk<'a>(bytes: &mut &'a [u8]) -> Option<RiffChunk<'a>> {
    let header = bytes.split_off(..12)?;
    let content = bytes.split_off(..word(header, 1)? as usize)?;
    let children = bytes.split_off(..word(header, 2)? as usize)?;
    Some(RiffChunk { tag: header.first_chunk()?, content, children })
}

/// The `n`th little-endian 32-bit word.
pub(super) fn word(bytes: &[u8], n: usize) -> Option<u32> {
    bytes.as_chunks().0.get(n).copied().map(u32::from_le_bytes)
}

/// The model's size, from the first three words of a RIFF chunk.
pub(super) fn model_size(content: &[u8]) -> Result<[u32; 3], Fault> {
    match [0, 1, 2].map(|n| word(content, n)) {
        [Some(x), Some(y), Some(z)] if x.max(y).max(z) <= 256 => Ok([x, y, z]),
        [Some(x), Some(y), Some(z)] => Err(Fault::OverLimit(format!(
            "a model has the size {:?}, and the format ends at 256; split the model",
            [x, y, z]
        ))),
        _ => Err("a model's size is malformed".into()),
    }
}

/// Rewrites the file as MagicaVoxel would write it, in at most `max_bytes`. Teardown's `TDCZ`
/// chunks become voxel lists, and a short palette is completed.
pub(super) fn standardise(file: &[u8], max_bytes: u64) -> Result<Vec<u8>, Fault> {
    let chunks = list_chunks(file)?;
    let mut standard = [&file[..8], b"MAIN", &[0; 8]].concat();
    for RiffChunk { tag, content, .. } in chunks {
        let (tag, content) = match tag {
            b"TDCZ" => (b"XYZI", &*voxel_list(content)?),
            b"RGBA" if (1..PALETTE_BYTES).contains(&content.len()) && content.len() % 4 == 0 => {
                (tag, &*[content, &[0; PALETTE_BYTES][content.len()..]].concat())
            }
            _ => (tag, content),
        };
        standard.extend([*tag, (content.len() as u32).to_le_bytes(), [0; 4]].as_flattened());
        standard.extend(content);
        if standard.len() as u64 > max_bytes.min(u32::MAX.into()) {
            let cause = "unpacked, it would not fit in memory; split the scene into several files";
            return Err(Fault::OverLimit(cause.into()));
        }
    }
    let children_bytes = (standard.len() - HEADER_BYTES) as u32;
    standard[HEADER_BYTES - 4..HEADER_BYTES].copy_from_slice(&children_bytes.to_le_bytes());
    Ok(standard)
}

/// Converts a `TDCZ` chunk to a voxel list. It holds a size and a zlib stream of palette indices, x
/// fastest and then y.
fn voxel_list(content: &[u8]) -> Result<Vec<u8>, Fault> {
    let [width, depth, height] = model_size(content)?.map(|side| side as usize);
    let indices =
        inflate(&content[12..], width * depth * height).ok_or("a compressed model is malformed")?;
    let mut list = vec![0; 4];
    for (n, index) in indices.into_iter().enumerate().filter(|(_, index)| *index != 0) {
        list.extend([
            (n % width) as u8,
            (n / width % depth) as u8,
            (n / width / depth) as u8,
            index,
        ]);
    }
    let count = list.len() as u32 / 4 - 1;
    list[..4].copy_from_slice(&count.to_le_bytes());
    Ok(list)
}

/// Inflates a zlib stream that must be complete and hold exactly `bytes`. Teardown ends its streams
/// with a flush instead of a final block and a checksum, which also counts as complete.
fn inflate(stream: &[u8], bytes: usize) -> Option<Vec<u8>> {
    // One spare byte of capacity detects a stream that is too long.
    let (mut inflater, mut contents) = (Decompress::new(true), Vec::with_capacity(bytes + 1));
    let status = inflater.decompress_vec(stream, &mut contents, FlushDecompress::None).ok()?;
    let is_flushed = inflater.total_in() == stream.len() as u64 && stream.ends_with(&FLUSH_MARKER);
    ((status == Status::StreamEnd || is_flushed) && contents.len() == bytes).then_some(contents)
}
