//! One resolution of a map, as pages. Only the pages that have data exist, so tiles may lie far apart.

use std::sync::Arc;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::pages::{Extent, Kind, PAGE, Page, PageFile, SIDE};
use crate::ImportError;
use crate::heights::grid::{VOID, points};
use crate::request::Request;

/// Texels along a side of a block, which is what has bounds.
pub(super) const BLOCK: usize = 16;
pub(super) const BLOCKS: usize = PAGE / BLOCK;

/// The lowest and highest cell under each block of a page, row by row. A void is the lowest.
pub(super) type Bounds = [[i32; 2]; BLOCKS * BLOCKS];

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) extent: Extent,
    pub(super) bounds: Arc<Bounds>,
    /// In the finest mip, how many of the page's cells have data, and the lowest of them.
    pub(super) known: i32,
    pub(super) lowest: i32,
}

#[derive(Clone)]
pub(crate) struct Mip {
    pub(crate) file: Arc<PageFile>,
    pub(crate) size: IVec2,
    pub(super) pages: FxHashMap<IVec2, Entry>,
}

/// A copy of a rectangle of texels, row by row.
pub(crate) struct Window {
    first: IVec2,
    pub(super) width: usize,
    pub(crate) heights: Vec<i32>,
    pub(crate) slopes: Vec<u8>,
    pub(crate) kinds: Vec<Kind>,
}

impl Window {
    #[inline]
    pub(crate) fn index(&self, texel: IVec2) -> usize {
        (texel.y - self.first.y) as usize * self.width + (texel.x - self.first.x) as usize
    }

    #[inline]
    pub(crate) fn height(&self, texel: IVec2) -> i32 {
        self.heights[self.index(texel)]
    }
}

impl Mip {
    /// The texels from `first` to `last`, as stored. Those beyond the edge repeat it.
    pub(crate) fn window(&self, first: IVec2, last: IVec2) -> Window {
        let [width, depth] = (last - first + 1).to_array().map(|side| side as usize);
        let (heights, slopes) = (vec![VOID; width * depth], vec![0; width * depth]);
        let kinds = vec![Kind::Open; width * depth];
        let mut window = Window { first, width, heights, slopes, kinds };
        let (low, high) = (first.max(IVec2::ZERO), last.min(self.size - 1));
        for key in points(low / SIDE, high / SIDE) {
            let Some(page) = self.page(key) else { continue };
            let origin = key * SIDE;
            let (from, to) = (low.max(origin), high.min(origin + SIDE - 1));
            let count = (to.x - from.x + 1) as usize;
            for y in from.y..=to.y {
                let source = (y - origin.y) as usize * PAGE + (from.x - origin.x) as usize;
                let target = window.index(from.with_y(y));
                window.heights[target..][..count].copy_from_slice(&page.heights[source..][..count]);
                if let Some(slopes) = page.slopes.get(source..source + count) {
                    window.slopes[target..][..count].copy_from_slice(slopes);
                }
                if let Some(kinds) = page.kinds.get(source..source + count) {
                    window.kinds[target..][..count].copy_from_slice(kinds);
                }
            }
        }
        if (low, high) != (first, last) {
            for texel in points(first, last) {
                let (to, from) = (window.index(texel), window.index(texel.clamp(low, high)));
                (window.heights[to], window.slopes[to], window.kinds[to]) =
                    (window.heights[from], window.slopes[from], window.kinds[from]);
            }
        }
        window
    }

    pub(super) fn page(&self, key: IVec2) -> Option<Arc<Page>> {
        self.pages.get(&key).map(|entry| self.file.read(entry.extent))
    }

    /// The columns and rows of a page that lie on the map.
    pub(super) fn on_map(&self, key: IVec2) -> IVec2 {
        (self.size - key * SIDE).min(IVec2::splat(SIDE))
    }

    pub(super) fn contains(&self, texel: IVec2) -> bool {
        texel.min_element() >= 0 && texel.cmplt(self.size).all()
    }

    /// Whether most of the pages are missing.
    pub(crate) fn is_sparse(&self) -> bool {
        2 * self.pages.len() < (self.size / SIDE).as_usizevec2().element_product()
    }

    pub(super) fn has_voids(&self, key: IVec2) -> bool {
        self.pages.get(&key).is_none_or(|page| page.known < self.on_map(key).element_product())
    }

    pub(super) fn bounds(&self, block: IVec2) -> [i32; 2] {
        let within = block % BLOCKS as i32;
        let entry = self.pages.get(&(block / BLOCKS as i32));
        entry.map_or([VOID; 2], |it| it.bounds[within.y as usize * BLOCKS + within.x as usize])
    }

    /// Writes a page of the finest mip to the file, unless it has no data.
    pub(super) fn write(&self, key: IVec2, heights: Vec<i32>) -> Written {
        let (on_map, mut bounds) = (self.on_map(key), [[i32::MAX, VOID]; BLOCKS * BLOCKS]);
        let (mut known, mut lowest) = (0, i32::MAX);
        for (y, row) in heights.chunks(PAGE).enumerate().take(on_map.y as usize) {
            let row = &row[..on_map.x as usize];
            for (bounds, run) in bounds[y / BLOCK * BLOCKS..].iter_mut().zip(row.chunks(BLOCK)) {
                *bounds = run.iter().fold(*bounds, |all, height| joined(all, [*height; 2]));
            }
            known += row.iter().map(|height| i32::from(*height != VOID)).sum::<i32>();
            lowest = row.iter().fold(lowest, |low, &y| if y == VOID { low } else { low.min(y) });
        }
        let extent = (known > 0).then(|| self.file.write(&Page { heights, ..Page::default() }));
        Ok(extent.transpose()?.map(|extent| Entry { extent, bounds: bounds.into(), known, lowest }))
    }

    /// Replaces some pages, on the workers. Each job sees the mip as it was before.
    pub(super) fn update(
        self: &mut Arc<Self>,
        request: &Request,
        keys: impl Iterator<Item = IVec2>,
        job: impl Fn(&Self, IVec2) -> Written + Send + Sync + 'static,
    ) -> Result<(), ImportError> {
        let before = self.clone();
        for (key, entry) in request.map(in_order(keys), move |key| (key, job(&before, key)))? {
            Arc::make_mut(self).pages.extend(entry?.map(|entry| (key, entry)));
        }
        Ok(())
    }
}

/// The entry of a page that was written, or `None` for a page without data.
pub(super) type Written = Result<Option<Entry>, ImportError>;

/// Each key once, with neighbours near each other, so that the cache serves their margins.
pub(super) fn in_order(keys: impl Iterator<Item = IVec2>) -> Vec<IVec2> {
    let mut keys = Vec::from_iter(keys);
    keys.sort_unstable_by_key(|key| (key.x / 8, key.y, key.x));
    keys.dedup();
    keys
}

pub(super) fn joined([low, high]: [i32; 2], other: [i32; 2]) -> [i32; 2] {
    [low.min(other[0]), high.max(other[1])]
}
