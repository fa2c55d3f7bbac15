//! Cutting the rows of tiles into the pages of the finest mip.

use std::sync::Arc;

use farfield_profile::zone;
use glam::IVec2;

use super::mip::{Entry, Mip};
use super::pages::{AREA, PAGE, SIDE};
use crate::ImportError;
use crate::heights::grid::VOID;
use crate::heights::place::Tile;
use crate::request::Request;

/// Reads every tile into an empty `mip`. Where tiles overlap, the higher height counts: any height
/// is higher than a void.
pub(super) fn read(
    mip: &mut Mip,
    tiles: Vec<Tile>,
    request: &mut Request,
) -> Result<(), ImportError> {
    // The mips take about as long again.
    let (mut done, total, mut warnings) = (0, 2 * tiles.len() as u64, Vec::new());
    (request.progress)(done, total);
    let empty = Arc::new(mip.clone());
    request.pool.for_each(
        tiles,
        move |tile, _| cut(&tile, &empty),
        |result| {
            let (pieces, more) = result?;
            warnings.extend(more);
            for (key, mut piece) in pieces {
                if let Some(other) = mip.page(key) {
                    let own = mip.file.read(piece.extent);
                    let heights = other.heights.iter().zip(&own.heights).map(|(a, b)| *a.max(b));
                    piece = mip.write(key, heights.collect())?.unwrap_or(piece);
                }
                mip.pages.insert(key, piece);
            }
            done += 1;
            (request.progress)(done, total);
            Ok::<_, ImportError>(())
        },
    )?;
    warnings.sort();
    request.warnings.extend(warnings);
    Ok(())
}

type Pieces = Vec<(IVec2, Entry)>;

/// Reads a tile into the pages that it touches. Returns those, and its warnings.
fn cut(tile: &Tile, mip: &Mip) -> Result<(Pieces, Vec<String>), ImportError> {
    let _zone = zone!("read tile");
    let start = IVec2::from(tile.slot.start);
    let indent = (start.x % SIDE) as usize;
    let pages_across = (indent + tile.slot.columns as usize).div_ceil(PAGE);
    let (mut band, mut band_y, mut written) = (Vec::<Vec<i32>>::new(), -1, Vec::new());
    let mut flush = |band: &mut Vec<Vec<i32>>, y: i32| {
        for (key, heights) in (start.x / SIDE..).map(|x| IVec2::new(x, y)).zip(band.drain(..)) {
            written.extend(mip.write(key, heights)?.map(|entry| (key, entry)));
        }
        Ok::<_, ImportError>(())
    };
    let warnings = tile.read(&mut |row, mut heights| {
        let y = start.y + row as i32;
        if y / SIDE != band_y {
            flush(&mut band, band_y)?;
            (band, band_y) = (vec![vec![VOID; AREA]; pages_across], y / SIDE);
        }
        for (n, page) in band.iter_mut().enumerate() {
            let room =
                &mut page[(y % SIDE) as usize * PAGE..][if n == 0 { indent } else { 0 }..PAGE];
            let run;
            (run, heights) = heights.split_at(room.len().min(heights.len()));
            room[..run.len()].copy_from_slice(run);
        }
        Ok(())
    })?;
    flush(&mut band, band_y)?;
    Ok((written, warnings))
}
