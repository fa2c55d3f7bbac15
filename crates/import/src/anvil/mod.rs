//! Minecraft Java worlds in the Anvil format.
//!
//! The world is read in batches of *tiles*. A tile is the 2 × 2 Minecraft chunks under one column
//! of nodes. Workers decode a batch. This thread then gives ids to its new blocks, in tile order,
//! so that timing cannot change them. Finally workers pack the batch. Only one batch is unpacked at
//! a time.

mod biomes;
mod blocks;
mod catalogue;
mod column;
mod compression;
mod folder;
mod index;
mod legacy;
mod nbt;
mod region;
mod tile;
mod variants;
mod zipped;

use std::path::{Path, PathBuf};

use farfield_storage::{Chunk, MaterialTable, NodeKey};

use self::catalogue::{Catalogue, Mapping};
use self::index::RegionEntry;
use self::nbt::State;
use self::tile::Tile;
use self::zipped::Unpacked;
use crate::format::Format;
use crate::parts::{Notes, Reader, Variant};
use crate::request::{Request, USE_REGION, counted};
use crate::{ImportError, Parts};

pub(crate) use self::folder::is_world;

pub(crate) const MCREGION_REFUSAL: &str = "it is in the McRegion format, which is older than \
    Anvil; open the world in Minecraft once to convert it";

const BATCH_TILES_PER_WORKER: usize = 8;

struct World {
    unpacked: Option<Unpacked>,
    regions: Vec<RegionEntry>,
    /// The running total of tiles at the end of each region.
    ends: Vec<u64>,
    catalogue: Catalogue,
    /// Whether blocks get no tints and no supports.
    is_plain: bool,
    /// The file and the error of each region, and of each Minecraft chunk, that could not be read.
    skipped_regions: Vec<(String, String)>,
    skipped_chunks: Vec<(String, String)>,
    unfinished: u64,
}

pub(crate) fn parts(mut request: Request, format: Format) -> Result<Parts, ImportError> {
    let (unpacked, files) = match format {
        Format::ZippedWorld => Unpacked::new(&request).map(|(all, files)| (Some(all), files))?,
        _ => (None, folder::region_files(&request, request.path)?),
    };
    let mut skipped_regions = Vec::new();
    let shown = |path: &Path| shown(unpacked.as_ref(), path);
    let regions = index::regions(&mut request, files, shown, &mut skipped_regions)?;
    let ends = regions.iter().scan(0, |end, region| {
        *end += region.tiles;
        Some(*end)
    });
    let (ends, catalogue) = (ends.collect(), Catalogue::new(request.options.solid));
    let skipped_chunks = Vec::new();
    let world = World {
        unpacked,
        regions,
        ends,
        catalogue,
        is_plain: request.options.solid || request.options.plain_blocks,
        skipped_regions,
        skipped_chunks,
        unfinished: 0,
    };
    Ok(Parts::new(request, world))
}

/// A region file's path for messages: inside the archive, if the world was zipped.
fn shown(unpacked: Option<&Unpacked>, path: &Path) -> PathBuf {
    unpacked.map_or(path.into(), |unpacked| unpacked.shown(path))
}

impl World {
    /// The next batch of tiles, after the first `done`.
    fn batch(&self, request: &Request, done: u64) -> Result<Vec<Tile>, ImportError> {
        let (size, mut batch) = (BATCH_TILES_PER_WORKER * request.pool.threads(), Vec::new());
        let first = self.ends.partition_point(|&end| end <= done);
        for (region, end) in self.regions.iter().zip(&self.ends).skip(first) {
            let passed = done.saturating_sub(end - region.tiles) as usize;
            let tiles = region.open(request.options)?.into_iter();
            batch.extend(tiles.skip(passed).take(size - batch.len()));
            if batch.len() == size {
                break;
            }
        }
        Ok(batch)
    }

    fn map(
        &mut self,
        request: &Request,
        kinds: &[(State, u64)],
    ) -> Result<Vec<Mapping>, ImportError> {
        let mappings = self.catalogue.map(kinds);
        mappings.map_err(|error| request.too_large(format!("{error}; {USE_REGION}")))
    }
}

impl Reader for World {
    fn tiles(&self) -> u64 {
        self.ends.last().copied().unwrap_or(0)
    }

    fn read(
        &mut self,
        request: &Request,
        done: u64,
    ) -> Result<(u64, Vec<(NodeKey, Chunk)>), ImportError> {
        let (batch, mut named) = (self.batch(request, done)?, Vec::new());
        let is_plain = self.is_plain;
        for (tile, columns) in
            request.map(batch, move |tile| (tile.clone(), tile.decode(is_plain)))?
        {
            let mut kept = Vec::new();
            for column in columns {
                match column {
                    Err(cause) => {
                        let path = shown(self.unpacked.as_ref(), tile.path());
                        skip(request, &mut self.skipped_chunks, &path, cause)?;
                    }
                    Ok(column) if request.options.finished_only && !column.finished => {
                        self.unfinished += 1;
                    }
                    Ok(column) => {
                        let mappings = self.map(request, &column.kinds)?;
                        kept.push((column, mappings));
                    }
                }
            }
            named.push((tile, kept));
        }
        let (materials, options) = (self.materials().clone(), request.options.clone());
        let packed =
            request.map(named, move |(tile, kept)| tile.pack(kept, &materials, &options))?;
        Ok((packed.len() as u64, packed.into_iter().flatten().collect()))
    }

    fn materials(&self) -> &MaterialTable {
        self.catalogue.materials()
    }

    fn files(&self, request: &Request) -> Result<Vec<PathBuf>, ImportError> {
        if self.unpacked.is_some() {
            Ok(vec![request.path.into()])
        } else {
            folder::chunk_files(request)
        }
    }

    fn notes(&self) -> Notes {
        let kinds = self.catalogue.kinds();
        let kinds = kinds.map(|(state, blocks)| (state.name.clone(), state.waterlogged, blocks));
        let skipped = self.skipped_chunks.clone();
        let variants = self.catalogue.kinds().map(|(state, _)| state.variant.clone());
        let variants = (!self.is_plain).then(|| variants.collect());
        Notes { kinds: kinds.collect(), variants, skipped, unfinished: self.unfinished }
    }

    fn recall(&mut self, request: &Request, notes: Notes) -> Result<(), ImportError> {
        // Replaying the block states in their original order gives them the same ids.
        self.is_plain = notes.variants.is_none();
        let variants =
            notes.variants.into_iter().flatten().chain(std::iter::repeat(Variant::Plain));
        for ((name, waterlogged, blocks), variant) in notes.kinds.into_iter().zip(variants) {
            self.map(request, &[(State { name, waterlogged, variant }, blocks)])?;
        }
        self.unfinished = notes.unfinished;
        let mut skipped = notes.skipped.into_iter();
        skipped.try_for_each(|(path, cause)| {
            skip(request, &mut self.skipped_chunks, path.as_ref(), cause)
        })
    }

    fn warnings(&self) -> Vec<String> {
        let skipped = self.skipped_regions.iter().chain(&self.skipped_chunks);
        let skipped = Vec::from_iter(skipped.map(|(path, cause)| format!("{path}: {cause}")));
        let mut warnings = Vec::new();
        if !skipped.is_empty() {
            let count = counted(skipped.len() as u64, "unreadable part");
            warnings.push(format!("skipped {count}:\n  {}", skipped.join("\n  ")));
        }
        if self.unfinished > 0 {
            warnings.push(format!("left out {}", counted(self.unfinished, "unfinished chunk")));
        }
        warnings.extend(self.catalogue.warnings());
        warnings
    }
}

/// Records unreadable data under `--skip-damaged`, and otherwise fails.
fn skip(
    request: &Request,
    skipped: &mut Vec<(String, String)>,
    path: &Path,
    cause: String,
) -> Result<(), ImportError> {
    if !request.options.skip_damaged {
        return Err(ImportError::DamagedRegion { path: path.to_owned(), cause });
    }
    skipped.push((path.display().to_string(), cause));
    Ok(())
}
