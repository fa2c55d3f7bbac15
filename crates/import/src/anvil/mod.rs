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
mod index;
mod legacy;
mod nbt;
mod region;
mod tile;
mod zipped;

use std::path::{Path, PathBuf};

use farfield_storage::{Chunk, MaterialTable, NodeKey};

use self::catalogue::{Catalogue, Role};
use self::index::RegionEntry;
use self::nbt::State;
use self::tile::Tile;
use self::zipped::Unpacked;
use crate::format::Format;
use crate::parts::{Notes, Reader};
use crate::request::{Request, USE_REGION, counted};
use crate::{ImportError, Parts};

pub(crate) use self::folder::is_world;

pub(crate) const MCREGION_REFUSAL: &str = "it is in the McRegion format, which is older than \
    Anvil; open the world in Minecraft once to convert it";

const BATCH_TILES_PER_WORKER: usize = 8;

struct World {
    unpacked: Option<Unpacked>,
    regions: Vec<RegionEntry>,
    /// How many tiles there are up to the end of each region.
    ends: Vec<u64>,
    catalogue: Catalogue,
    /// The file and the fault of each region, and of each chunk, that could not be read.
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
        skipped_regions,
        skipped_chunks,
        unfinished: 0,
    };
    Ok(Parts::new(request, world))
}

/// A region file as the user knows it.
fn shown(unpacked: Option<&Unpacked>, path: &Path) -> PathBuf {
    unpacked.map_or(path.into(), |unpacked| unpacked.shown(path))
}

impl World {
    /// The tiles that follow the first `done`.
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

    fn roles(
        &mut self,
        request: &Request,
        kinds: &[(State, u64)],
    ) -> Result<Vec<Role>, ImportError> {
        let roles = self.catalogue.roles(kinds);
        roles.map_err(|error| request.too_large(format!("{error}; {USE_REGION}")))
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
        for (tile, columns) in request.map(batch, |tile| (tile.clone(), tile.decode()))? {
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
                        let roles = self.roles(request, &column.kinds)?;
                        kept.push((column, roles));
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
        Notes { kinds: kinds.collect(), skipped, unfinished: self.unfinished }
    }

    fn recall(&mut self, request: &Request, notes: Notes) -> Result<(), ImportError> {
        // Meeting the same kinds in the same order gives them the same ids.
        for (name, waterlogged, blocks) in notes.kinds {
            self.roles(request, &[(State { name, waterlogged }, blocks)])?;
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

/// Notes something unreadable, or fails on it, as the options say.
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
