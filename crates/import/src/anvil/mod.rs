//! Minecraft Java worlds in the Anvil format.
//!
//! The world is read in batches of *tiles*: the 2 × 2 chunk columns under one stack of nodes.
//! Workers decode a batch; this thread gives ids to its new blocks, in the order of the tiles,
//! so that timing cannot change them; and workers pack it. Only one batch is ever unpacked.

mod blocks;
mod catalogue;
mod column;
mod compression;
mod folder;
mod legacy;
mod nbt;
mod region;
mod tile;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use farfield_storage::StoredWorld;

use self::catalogue::Catalogue;
use self::region::Region;
use self::tile::Tile;
use crate::ImportError;
use crate::request::{Request, USE_REGION, counted};

pub(crate) const MCREGION_REFUSAL: &str = "it is in the McRegion format, which is older than \
    Anvil; open the world in Minecraft once to convert it";

const BATCH_TILES_PER_WORKER: usize = 8;

pub(crate) fn read(request: &mut Request) -> Result<StoredWorld, ImportError> {
    let mut skipped = Vec::new();
    let regions = survey(request, &mut skipped)?;
    let options = request.options;
    let tiles = || regions.iter().flat_map(Tile::all).filter(|tile| options.wants(tile.blocks()));
    let total = tiles().count() as u64;

    let mut catalogue = Catalogue::new(options.solid);
    let (mut chunks, mut held_bytes, mut done, mut unfinished) = (Vec::new(), 0, 0, 0);
    let mut tiles = tiles();
    (request.progress)(0, total);
    while done < total {
        let batch = tiles.by_ref().take(BATCH_TILES_PER_WORKER * request.pool.threads());
        let mut named = Vec::new();
        for (tile, columns) in request.map(batch, |tile| (tile.clone(), tile.decode()))? {
            let mut kept = Vec::new();
            for column in columns {
                match column {
                    Err(cause) => skip(request, &mut skipped, tile.path(), cause)?,
                    Ok(column) if options.finished_only && !column.finished => unfinished += 1,
                    Ok(column) => {
                        let roles = catalogue
                            .roles(&column.kinds)
                            .map_err(|error| request.too_large(format!("{error}; {USE_REGION}")))?;
                        kept.push((column, roles));
                    }
                }
            }
            named.push((tile, kept));
            done += 1;
        }
        let (materials, options) = (catalogue.materials().clone(), options.clone());
        let packed =
            request.map(named, move |(tile, kept)| tile.pack(kept, &materials, &options))?;
        for (key, chunk) in packed.into_iter().flatten() {
            // Its entry here, and later in the world's table, may each have as much room again.
            held_bytes += (chunk.bytes() + 4 * size_of_val(&(key, &chunk))) as u64;
            chunks.push((key, chunk));
        }
        request.check_memory(expected_bytes(request, held_bytes, done, total), USE_REGION)?;
        (request.progress)(done, total);
    }

    if !skipped.is_empty() {
        let count = counted(skipped.len() as u64, "damaged part");
        request.warnings.push(format!("skipped {count}:\n  {}", skipped.join("\n  ")));
    }
    if unfinished > 0 {
        request.warnings.push(format!("left out {}", counted(unfinished, "unfinished chunk")));
    }
    request.warnings.extend(catalogue.warnings());
    Ok(StoredWorld::new(catalogue.materials().clone(), chunks))
}

/// The least that the whole world is likely to take, so that a hopeless one is refused early:
/// once there is a fair sample, an eighth of what it predicts.
fn expected_bytes(request: &Request, held_bytes: u64, done: u64, total: u64) -> u64 {
    let is_fair = held_bytes > request.memory_limit_bytes / 16;
    held_bytes.max(if is_fair { (held_bytes / done).saturating_mul(total) / 8 } else { 0 })
}

/// The region files that have chunks, by their place in the world.
fn survey(
    request: &mut Request,
    skipped: &mut Vec<String>,
) -> Result<Vec<Arc<Region>>, ImportError> {
    let files = folder::region_files(request)?;
    let mut regions = Vec::new();
    for (path, region) in request.map(files, |path| (path.clone(), Region::open(path)))? {
        match region {
            Ok(region) => regions.extend(region),
            Err(ImportError::DamagedRegion { cause, .. }) => skip(request, skipped, &path, cause)?,
            Err(error) => return Err(error),
        }
    }
    // Of two files for one place, the game would read the one with the right name.
    regions.sort_by_key(|region| !region.has_own_name());
    let mut by_place = BTreeMap::<_, Arc<Region>>::new();
    for region in regions.into_iter().map(Arc::new) {
        let first = by_place.entry(region.first_chunk.to_array()).or_insert(Arc::clone(&region));
        if first.path != region.path {
            let (copy, first) = (region.path.display(), first.path.display());
            request.warnings.push(format!("left out {copy}: it covers the same ground as {first}"));
        }
    }
    Ok(by_place.into_values().collect())
}

/// Notes something unreadable, or fails on it, as the options say.
fn skip(
    request: &Request,
    skipped: &mut Vec<String>,
    path: &Path,
    cause: String,
) -> Result<(), ImportError> {
    if !request.options.skip_damaged {
        return Err(ImportError::DamagedRegion { path: path.to_owned(), cause });
    }
    skipped.push(format!("{}: {cause}", path.display()));
    Ok(())
}
