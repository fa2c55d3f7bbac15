//! Finding where each region of a world is, and how much of it is wanted.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::IVec2;

use super::region::Region;
use super::skip;
use super::tile::Tile;
use crate::request::Request;
use crate::{ImportError, WorldOptions};

/// A region file, without its location table, which a world of many regions could not keep in
/// memory.
pub(super) struct RegionEntry {
    pub(super) path: PathBuf,
    first_chunk: IVec2,
    has_own_name: bool,
    /// How many of the region's tiles `--region` selects.
    pub(super) tiles: u64,
}

fn wanted_tiles(region: Region, options: &WorldOptions) -> Vec<Tile> {
    Tile::all(&Arc::new(region)).filter(|tile| options.wants(tile.blocks())).collect()
}

impl RegionEntry {
    fn of(region: Region, options: &WorldOptions) -> Self {
        let (path, first_chunk) = (region.path.clone(), region.first_chunk);
        let has_own_name = region.has_own_name();
        Self { path, first_chunk, has_own_name, tiles: wanted_tiles(region, options).len() as u64 }
    }

    /// Reopens the file, and returns its selected tiles.
    pub(super) fn open(&self, options: &WorldOptions) -> Result<Vec<Tile>, ImportError> {
        let region = Region::open(self.path.clone())?;
        let region = region.filter(|region| region.first_chunk == self.first_chunk);
        let tiles = region.map(|region| wanted_tiles(region, options));
        let tiles = tiles.filter(|tiles| tiles.len() as u64 == self.tiles);
        tiles.ok_or_else(|| ImportError::Changed(self.path.clone()))
    }
}

/// The regions that have selected tiles, sorted by position. `shown` gives a file's name for
/// messages.
pub(super) fn regions(
    request: &mut Request,
    files: Vec<PathBuf>,
    shown: impl Fn(&Path) -> PathBuf,
    skipped: &mut Vec<(String, String)>,
) -> Result<Vec<RegionEntry>, ImportError> {
    let options = request.options.clone();
    let read = move |path| Ok(Region::open(path)?.map(|region| RegionEntry::of(region, &options)));
    let mut regions = Vec::new();
    for region in request.map(files, read)? {
        match region.map_err(|error: ImportError| error.renamed(&shown)) {
            Ok(region) => regions.extend(region),
            Err(ImportError::DamagedRegion { path, cause }) => {
                skip(request, skipped, &path, cause)?;
            }
            Err(error) => return Err(error),
        }
    }
    // If two files claim one position, prefer the one with the right name, as the game does.
    regions.sort_by_key(|region| !region.has_own_name);
    let mut by_place = BTreeMap::<_, RegionEntry>::new();
    for region in regions {
        if let Some(first) = by_place.get(&region.first_chunk.to_array()) {
            let [copy, first] = [&region, first].map(|one| shown(&one.path).display().to_string());
            request.warnings.push(format!("left out {copy}: it covers the same ground as {first}"));
        } else {
            by_place.insert(region.first_chunk.to_array(), region);
        }
    }
    Ok(by_place.into_values().filter(|region| region.tiles > 0).collect())
}
