//! A region file: the file offsets of its 32 × 32 Minecraft chunks, and its position in the world.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use farfield_profile::zone;
use glam::IVec2;

use super::column::{Column, MAX_CHUNK_COORDINATE, NO_POSITION};
use super::compression::{MAX_CHUNK_BYTES, decompress};
use crate::ImportError;

/// Minecraft chunks along each side of a region.
pub(super) const SIDE: i32 = 32;
const SECTOR_BYTES: u64 = 4096;
const HEADER_SECTORS: u64 = 2;
/// Added to the compression scheme of a Minecraft chunk that is in a separate `.mcc` file.
const EXTERNAL: u8 = 128;
/// The most Minecraft chunks that are decoded to find a region's position.
const PROBES: usize = 16;

pub(super) struct Region {
    pub(super) path: PathBuf,
    /// The coordinates of the region's first Minecraft chunk.
    pub(super) first_chunk: IVec2,
    /// The location table. Each entry is a first sector in its high 24 bits and a sector count in
    /// its low 8, or 0 if the Minecraft chunk is absent.
    locations: Vec<u32>,
}

impl Region {
    /// Reads the header. Returns `None` for a file with no Minecraft chunks.
    pub(super) fn open(path: PathBuf) -> Result<Option<Self>, ImportError> {
        let _zone = zone!("open region");
        let damaged = |path, cause| Err(ImportError::DamagedRegion { path, cause });
        let header = read_at(&path, 0, HEADER_SECTORS * SECTOR_BYTES);
        let header = header.map_err(ImportError::io(&path))?;
        if !header.is_empty() && (header.len() as u64) < HEADER_SECTORS * SECTOR_BYTES {
            return damaged(path, "it is cut short within its header, or is no region".into());
        }
        let entries = header.as_chunks().0.iter().take((SIDE * SIDE) as usize);
        let locations = entries.copied().map(u32::from_be_bytes).collect();
        let named = first_chunk_by_name(&path);
        let mut region = Self { path, first_chunk: named.unwrap_or_default(), locations };

        // Files get renamed, so trust the coordinates inside the Minecraft chunks over the file's
        // name.
        let locals = (0..region.locations.len() as i32).map(|n| IVec2::new(n % SIDE, n / SIDE));
        let locals: Vec<_> = locals.filter(|&local| region.has(local)).take(PROBES).collect();
        let mut first_failure = None;
        for local in locals {
            let cause = match region.decode(local) {
                Ok(column) if column.position & (SIDE - 1) == local => {
                    region.first_chunk = column.position - local;
                    return Ok(Some(region));
                }
                Ok(column) => misplaced(&column),
                Err(cause) => cause,
            };
            first_failure.get_or_insert((local, cause));
        }
        match first_failure {
            None => Ok(None),
            Some((_, cause)) if cause == NO_POSITION => Err(ImportError::Unsupported {
                path: region.path,
                cause: "its chunks are not terrain, like those in poi/ and entities/; \
                    give the world folder, or a file from region/"
                    .into(),
            }),
            Some(_) if named.is_some() => Ok(Some(region)),
            Some((local, cause)) => {
                let cause = format!("it may be no region: the chunk in slot {local} {cause}");
                damaged(region.path, cause)
            }
        }
    }

    /// Whether the file has the name that the game would give it.
    pub(super) fn has_own_name(&self) -> bool {
        first_chunk_by_name(&self.path) == Some(self.first_chunk)
    }

    fn location(&self, local: IVec2) -> u32 {
        self.locations[(local.y * SIDE + local.x) as usize]
    }

    pub(super) fn has(&self, local: IVec2) -> bool {
        self.location(local) != 0
    }

    /// Decodes a Minecraft chunk that is present, given its coordinates within the region.
    pub(super) fn column(&self, local: IVec2) -> Result<Column, String> {
        let position = self.first_chunk + local;
        let placed = |column: Column| {
            if column.position == position { Ok(column) } else { Err(misplaced(&column)) }
        };
        let located = |cause| format!("chunk ({}, {}) {cause}", position.x, position.y);
        self.decode(local).and_then(placed).map_err(located)
    }

    fn decode(&self, local: IVec2) -> Result<Column, String> {
        let sector = u64::from(self.location(local) >> 8);
        if sector < HEADER_SECTORS {
            return Err("overlaps the file's header".into());
        }
        let read = |offset, bytes| {
            read_at(&self.path, sector * SECTOR_BYTES + offset, bytes)
                .map_err(|error| format!("cannot be read ({error})"))
        };
        let [a, b, c, d, scheme] = read(0, 5)?[..] else {
            return Err("lies beyond the end of the file".into());
        };
        let compressed = if scheme >= EXTERNAL {
            let position = self.first_chunk + local;
            let name = format!("c.{}.{}.mcc", position.x, position.y);
            read_at(&self.path.with_file_name(&name), 0, MAX_CHUNK_BYTES)
                .map_err(|error| format!("is kept in {name}, which cannot be read ({error})"))?
        } else {
            // The length counts the scheme's byte.
            let length = u64::from(u32::from_be_bytes([a, b, c, d]));
            if !(2..=MAX_CHUNK_BYTES).contains(&length) {
                return Err(format!("has an impossible length of {length} bytes"));
            }
            // Some tools forget to count that byte. Every stream marks its own end, so
            // reading one more does no harm, and the checksum is still checked.
            let compressed = read(5, length)?;
            if (compressed.len() as u64) < length - 1 {
                return Err("is cut short by the end of the file".into());
            }
            compressed
        };
        Column::decode(&decompress(scheme % EXTERNAL, compressed)?)
    }
}

fn misplaced(column: &Column) -> String {
    format!("says that it belongs at ({}, {})", column.position.x, column.position.y)
}

/// The coordinates of a region's first Minecraft chunk, from a file name of the form `r.X.Z.mca`.
fn first_chunk_by_name(path: &Path) -> Option<IVec2> {
    let name = path.file_name()?.to_str()?.to_ascii_lowercase();
    let (x, z) = name.strip_prefix("r.")?.strip_suffix(".mca")?.split_once('.')?;
    let chunk = |text: &str| {
        let chunk = text.parse::<i32>().ok()?.checked_mul(SIDE)?;
        (-MAX_CHUNK_COORDINATE..MAX_CHUNK_COORDINATE).contains(&chunk).then_some(chunk)
    };
    Some(IVec2::new(chunk(x)?, chunk(z)?))
}

/// Up to `bytes` bytes from `offset` on: fewer if the file ends first.
fn read_at(path: &Path, offset: u64, bytes: u64) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        // Opening a pipe would wait for ever.
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let mut data = Vec::with_capacity(bytes.min(metadata.len().saturating_sub(offset)) as usize);
    file.take(bytes).read_to_end(&mut data)?;
    Ok(data)
}
