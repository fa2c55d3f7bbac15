//! A region file: where its 32 × 32 chunks are in the file, and where they are in the world.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use farfield_profile::zone;
use glam::IVec2;

use super::column::{Column, MAX_CHUNK_COORDINATE, NO_POSITION};
use super::compression::{MAX_CHUNK_BYTES, decompress};
use crate::ImportError;

/// Chunks along each side of a region.
pub(super) const SIDE: i32 = 32;
const SECTOR_BYTES: u64 = 4096;
const HEADER_SECTORS: u64 = 2;
/// Added to the compression scheme of a chunk that is stored in a file of its own.
const EXTERNAL: u8 = 128;
/// How many chunks are tried in learning where a region is.
const PROBES: usize = 16;

pub(super) struct Region {
    pub(super) path: PathBuf,
    /// The chunk coordinates of slot (0, 0).
    pub(super) first_chunk: IVec2,
    /// For each slot, its first sector above its count of sectors. 0 is an empty slot.
    locations: Vec<u32>,
}

impl Region {
    /// Reads the header. A file without chunks gives `None`.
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

        // Files get renamed, so the chunks' own word on where they are counts for more.
        let slots = (0..region.locations.len() as i32).map(|n| IVec2::new(n % SIDE, n / SIDE));
        let slots: Vec<_> = slots.filter(|&slot| region.has(slot)).take(PROBES).collect();
        let mut first_failure = None;
        for slot in slots {
            let cause = match region.decode(slot) {
                Ok(column) if column.position & (SIDE - 1) == slot => {
                    region.first_chunk = column.position - slot;
                    return Ok(Some(region));
                }
                Ok(column) => misplaced(&column),
                Err(cause) => cause,
            };
            first_failure.get_or_insert((slot, cause));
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
            Some((slot, cause)) => {
                let cause = format!("it may be no region: the chunk in slot {slot} {cause}");
                damaged(region.path, cause)
            }
        }
    }

    /// Whether the file has the name that the game would give it.
    pub(super) fn has_own_name(&self) -> bool {
        first_chunk_by_name(&self.path) == Some(self.first_chunk)
    }

    fn location(&self, slot: IVec2) -> u32 {
        self.locations[(slot.y * SIDE + slot.x) as usize]
    }

    pub(super) fn has(&self, slot: IVec2) -> bool {
        self.location(slot) != 0
    }

    /// The chunk in an occupied slot, or a sentence on what is wrong with it.
    pub(super) fn column(&self, slot: IVec2) -> Result<Column, String> {
        let position = self.first_chunk + slot;
        let placed = |column: Column| {
            if column.position == position { Ok(column) } else { Err(misplaced(&column)) }
        };
        let located = |cause| format!("chunk ({}, {}) {cause}", position.x, position.y);
        self.decode(slot).and_then(placed).map_err(located)
    }

    fn decode(&self, slot: IVec2) -> Result<Column, String> {
        let sector = u64::from(self.location(slot) >> 8);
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
        let stored = if scheme >= EXTERNAL {
            let position = self.first_chunk + slot;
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
            let stored = read(5, length)?;
            if (stored.len() as u64) < length - 1 {
                return Err("is cut short by the end of the file".into());
            }
            stored
        };
        Column::decode(&decompress(scheme % EXTERNAL, stored)?)
    }
}

fn misplaced(column: &Column) -> String {
    format!("says that it belongs at ({}, {})", column.position.x, column.position.y)
}

/// From a name of the form `r.X.Z.mca`.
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
