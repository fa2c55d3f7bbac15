//! From tiles to a pyramid: cutting rows into pages, joining overlaps, filling voids, making mips.

use std::sync::Arc;

use farfield_profile::zone;
use farfield_storage::Downsample;
use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::mosaic::Mosaic;
use super::pages::{AREA, PAGE, Page, PageFile};
use super::pyramid::{BLOCK, BLOCKS, Bounds, Entry, Mip, Pyramid, UNIT_SLOPE, joined, points};
use super::shape::Shape;
use super::tile::Tile;
use super::{STEPS_PER_METRE, steps};
use crate::input::Input;
use crate::request::Request;
use crate::voids::{self, VOID, Voids};
use crate::{ImportError, heightmap};

const SIDE: i32 = PAGE as i32;
/// Land that comes this near to sea level has a coast, so its large voids are sea.
const COAST_METRES: f64 = 10.0;

/// A page of the finest mip, once it is in the file.
struct Written {
    key: IVec2,
    entry: Entry,
    /// How many of its cells have data, and the lowest of them.
    known: u64,
    lowest: i32,
}

pub(super) fn pyramid(
    mosaic: Mosaic,
    shape: &Shape,
    request: &mut Request,
) -> Result<Pyramid, ImportError> {
    let (file, size) = (Arc::new(PageFile::new(request.path)), mosaic.size);
    let mut pages = read_tiles(mosaic, &file, request)?;
    let known =
        |pages: &FxHashMap<IVec2, Written>| pages.values().map(|page| page.known).sum::<u64>();
    let given = known(&pages);
    fill_voids(&mut pages, size, shape, &file, request)?;
    let voids = Voids {
        filled: known(&pages) - given,
        left: size.as_u64vec2().element_product() - known(&pages),
    };
    let Some(lowest) = pages.values().map(|page| page.lowest).min() else {
        return Err(
            request.unsupported("it has no heights: every cell is marked as having no data")
        );
    };
    let highest =
        pages.values().flat_map(|page| page.entry.bounds.map(|it| it[1])).fold(lowest, i32::max);
    let sea = shape.sea_blocks.map_or(VOID, |y| steps(y as f64 / shape.height_scale));
    let is_sea = voids.left > 0 && sea != VOID && lowest <= sea + steps(COAST_METRES);
    request.warnings.extend(voids.warning("cell", if is_sea { "sea" } else { "holes" }));
    let mut pyramid = Pyramid {
        file,
        mips: vec![finest(&pages, size)],
        void_height: if is_sea { sea } else { VOID },
        range: if is_sea { joined([lowest, highest], [sea; 2]) } else { [lowest, highest] },
        slope_scale: Vec2::splat(UNIT_SLOPE)
            * (shape.unit_metres / STEPS_PER_METRE / shape.cell_metres).as_vec2(),
    };
    drop(pages);
    let coast = shape.sea_blocks.map_or(VOID, |y| steps((y as f64 + 0.5) / shape.height_scale));
    let cell_steps =
        (shape.cell_blocks.max_element() / shape.height_scale * STEPS_PER_METRE) as f32;
    while let Some(finer) = pyramid.mips.last().filter(|mip| mip.size != IVec2::ONE) {
        let (keys, size) = (in_order(finer.pages.keys().map(|key| *key / 2)), (finer.size + 1) / 2);
        let mip = pyramid.mips.len();
        let rule = Rule {
            downsample: request.options.downsample,
            coast,
            width: cell_steps * (1 << mip) as f32,
            mip,
        };
        let below = pyramid.clone();
        let pages = request.map(keys, move |key| Ok((key, coarsen(&below, key, rule)?)))?;
        pyramid.mips.push(Arc::new(Mip {
            size,
            pages: pages.into_iter().collect::<Result<_, ImportError>>()?,
        }));
    }
    pyramid.file.failure()?;
    (request.progress)(1, 1);
    Ok(pyramid)
}

/// Each key once, with neighbours near each other, so that the cache serves their margins.
fn in_order(keys: impl Iterator<Item = IVec2>) -> Vec<IVec2> {
    let mut keys = Vec::from_iter(keys);
    keys.sort_unstable_by_key(|key| (key.x / 8, key.y, key.x));
    keys.dedup();
    keys
}

fn finest(pages: &FxHashMap<IVec2, Written>, size: IVec2) -> Arc<Mip> {
    Arc::new(Mip {
        size,
        pages: pages.iter().map(|(key, page)| (*key, page.entry.clone())).collect(),
    })
}

/// Writes a page of the finest mip of a map of `size`, unless it has no data.
fn write(
    file: &PageFile,
    size: IVec2,
    key: IVec2,
    heights: Vec<i32>,
) -> Result<Option<Written>, ImportError> {
    let on_map = (size - key * SIDE).min(IVec2::splat(SIDE));
    let mut bounds: Box<Bounds> = Box::new([[i32::MAX, VOID]; _]);
    let (mut known, mut lowest) = (0, i32::MAX);
    for (y, row) in heights.chunks(PAGE).enumerate().take(on_map.y as usize) {
        let row = &row[..on_map.x as usize];
        for (bounds, run) in bounds[y / BLOCK * BLOCKS..].iter_mut().zip(row.chunks(BLOCK)) {
            *bounds = run.iter().fold(*bounds, |all, height| joined(all, [*height; 2]));
        }
        known += row.iter().filter(|height| **height != VOID).count() as u64;
        lowest = row
            .iter()
            .fold(lowest, |low, &height| if height == VOID { low } else { low.min(height) });
    }
    if known == 0 {
        return Ok(None);
    }
    let extent = file.write(&Page { heights, slopes: Vec::new() })?;
    Ok(Some(Written { key, entry: Entry { extent, bounds }, known, lowest }))
}

/// Where tiles overlap, the higher height counts: any height is higher than a void.
fn read_tiles(
    mosaic: Mosaic,
    file: &Arc<PageFile>,
    request: &mut Request,
) -> Result<FxHashMap<IVec2, Written>, ImportError> {
    let (size, memory_limit_bytes, shared) =
        (mosaic.size, request.memory_limit_bytes, file.clone());
    // The mips take about as long again.
    let (mut done, total) = (0, 2 * mosaic.tiles.len() as u64);
    (request.progress)(done, total);
    let job = move |(start, tile): (IVec2, Tile), _: &mut _| {
        cut(tile, start, size, &shared, memory_limit_bytes)
    };
    let (mut pages, mut warnings) = (FxHashMap::<IVec2, Written>::default(), Vec::new());
    request.pool.for_each(mosaic.tiles, job, |result| {
        let (pieces, more) = result?;
        warnings.extend(more);
        for mut piece in pieces {
            if let Some(other) = pages.get(&piece.key) {
                let [a, b] = [other, &piece].map(|page| file.read(page.entry.extent));
                let heights = a.heights.iter().zip(&b.heights).map(|(a, b)| *a.max(b)).collect();
                piece = write(file, size, piece.key, heights)?.unwrap_or(piece);
            }
            pages.insert(piece.key, piece);
        }
        done += 1;
        (request.progress)(done, total);
        Ok::<_, ImportError>(())
    })?;
    warnings.sort();
    request.warnings.extend(warnings);
    Ok(pages)
}

/// Reads a tile into the pages that it touches. Returns those, and its warnings.
fn cut(
    tile: Tile,
    start: IVec2,
    map: IVec2,
    file: &PageFile,
    memory_limit_bytes: u64,
) -> Result<(Vec<Written>, Vec<String>), ImportError> {
    let _zone = zone!("read tile");
    let indent = (start.x % SIDE) as usize;
    let pages_across = (indent + tile.size.x as usize).div_ceil(PAGE);
    let (mut band, mut band_y, mut written) = (Vec::<Vec<i32>>::new(), -1, Vec::new());
    let mut flush = |band: &mut Vec<Vec<i32>>, y: i32| {
        for (x, heights) in (start.x / SIDE..).zip(band.drain(..)) {
            written.extend(write(file, map, IVec2::new(x, y), heights)?);
        }
        Ok::<_, ImportError>(())
    };
    let warnings =
        (tile.read)(Input { path: &tile.path, memory_limit_bytes }, &mut |row, mut heights| {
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

/// Fills the small voids. Each page sees far enough around it to tell which those are.
fn fill_voids(
    pages: &mut FxHashMap<IVec2, Written>,
    size: IVec2,
    shape: &Shape,
    file: &Arc<PageFile>,
    request: &Request,
) -> Result<(), ImportError> {
    let widest = voids::widest_small(
        size.to_array().map(|side| side as usize),
        shape.cell_metres.max_element(),
    );
    let is_whole = |key: &IVec2| {
        let on_map = (size - key * SIDE).min(IVec2::splat(SIDE));
        pages.get(key).is_some_and(|page| page.known == on_map.element_product() as u64)
    };
    // A page on the map's edge may be so narrow that a small void empties it.
    let last = (size - 1) / SIDE;
    let beside = pages.keys().flat_map(|key| points(*key, (key + 1).min(last)));
    let keys =
        beside.filter(|key| (pages.contains_key(key) || key.cmpeq(last).any()) && !is_whole(key));
    let (keys, mip, file) = (in_order(keys), finest(pages, size), file.clone());
    let filled = request.map(keys, move |key| {
        let _zone = zone!("fill voids");
        let (first, last) = (key * SIDE, (key * SIDE + SIDE).min(size) - 1);
        let margin = widest as i32;
        let mut window =
            mip.window(&file, (first - margin).max(IVec2::ZERO), (last + margin).min(size - 1));
        voids::fill(&mut window.heights, window.width, widest);
        let mut heights = vec![VOID; AREA];
        for cell in points(first, last) {
            heights[((cell.y % SIDE) * SIDE + cell.x % SIDE) as usize] =
                window.heights[window.index(cell)];
        }
        write(&file, size, key, heights)
    })?;
    for page in filled {
        pages.extend(page?.map(|page| (page.key, page)));
    }
    Ok(())
}

/// How the texels of a mip are made.
#[derive(Clone, Copy)]
struct Rule {
    downsample: Downsample,
    mip: usize,
    /// The width of a texel, in steps of height.
    width: f32,
    /// The lowest height of dry land.
    coast: i32,
}

/// Makes a page of the mip after the last.
fn coarsen(pyramid: &Pyramid, key: IVec2, rule: Rule) -> Result<Entry, ImportError> {
    let _zone = zone!("coarsen heights");
    let finer = &pyramid.mips[rule.mip - 1];
    let on_map = ((finer.size + 1) / 2 - key * SIDE).min(IVec2::splat(SIDE));
    let first = key * 2 * SIDE;
    let window = pyramid.window(rule.mip - 1, first - 2, first + 2 * on_map + 1);
    let mut page = Page { heights: vec![VOID; AREA], slopes: vec![0; AREA] };
    for y in 0..on_map.y as usize {
        let row = window.index(first + IVec2::Y * 2 * y as i32);
        for x in 0..on_map.x as usize {
            let at = row + 2 * x;
            let four = [at, at + 1, at + window.width, at + window.width + 1];
            let around = |[dx, dz]: [isize; 2]| {
                window.heights[at.wrapping_add_signed(dz * window.width as isize + dx)]
            };
            page.heights[y * PAGE + x] = rule.height(four.map(|at| window.heights[at]), around);
            // Halves round up and down in turn, so that slopes do not grow with the mips.
            let sum: u16 = four.iter().map(|at| u16::from(window.slopes[*at])).sum();
            page.slopes[y * PAGE + x] = ((sum + 1 + rule.mip as u16 % 2) / 4) as u8;
        }
    }
    let last_block = (finer.size - 1) / BLOCK as i32;
    let bounds = Box::new(std::array::from_fn(|n| {
        let first =
            2 * (key * BLOCKS as i32 + IVec2::new((n % BLOCKS) as i32, (n / BLOCKS) as i32));
        points(first, (first + 1).min(last_block))
            .map(|block| finer.bounds(block))
            .fold([i32::MAX, VOID], joined)
    }));
    Ok(Entry { extent: pyramid.file.write(&page)?, bounds })
}

impl Rule {
    /// The height over `four` texels. `around` gives any finer texel within two of them.
    #[inline]
    fn height(self, four: [i32; 4], around: impl Fn([isize; 2]) -> i32) -> i32 {
        let [low, high] =
            four.iter().fold([i32::MAX, VOID], |all, height| joined(all, [*height; 2]));
        if low == high || self.downsample == Downsample::Any {
            return high;
        } else if low == VOID {
            let known =
                four.iter().filter(|height| **height != VOID).map(|height| i64::from(*height));
            return (known.clone().sum::<i64>() / known.count() as i64) as i32;
        }
        let mean = (four.iter().map(|height| i64::from(*height)).sum::<i64>() >> 2) as i32;
        if (high - low) as f32 > self.width && self.downsample != Downsample::Majority {
            let wall = heightmap::crest(|step| around(step) as f32, self.width, self.mip % 2 == 1);
            if let Some(top) = wall {
                return (top as i32).clamp(low, high);
            }
        }
        if !(low < self.coast && self.coast <= high) {
            return mean;
        }
        // A mean would move every coast out to sea. Ties go to the land and to the sea in turn.
        let wet = four.iter().copied().filter(|height| *height < self.coast);
        let voted = match wet.clone().count() + self.mip % 2 > 2 {
            true => mean.min(wet.fold(low, i32::max)),
            false => mean.max(self.coast),
        };
        if (mean - voted).abs() as f32 <= self.width / 2.0 { voted } else { mean }
    }
}
