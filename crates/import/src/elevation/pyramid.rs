//! A landscape's heights at every power of two, and bounds on them over any rectangle.
//!
//! A texel of mip `k` covers 2ᵏ cells each way, and mip 0 is the cells themselves. Only the pages
//! that have data exist, so tiles may lie far apart.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::pages::{Extent, PAGE, PageFile};
use crate::voids::VOID;

/// Texels along a side of a block, which is what has bounds.
pub(super) const BLOCK: usize = 16;
pub(super) const BLOCKS: usize = PAGE / BLOCK;
/// The stored slope of ground that rises as much as it runs.
pub(super) const UNIT_SLOPE: f32 = 160.0;

/// The lowest and highest cell under each block of a page, row by row. A void is the lowest.
pub(super) type Bounds = [[i32; 2]; BLOCKS * BLOCKS];

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) extent: Extent,
    pub(super) bounds: Box<Bounds>,
}

pub(super) struct Mip {
    pub(super) size: IVec2,
    pub(super) pages: FxHashMap<IVec2, Entry>,
}

/// A copy of a rectangle of texels, row by row.
pub(super) struct Window {
    pub(super) first: IVec2,
    pub(super) width: usize,
    pub(super) heights: Vec<i32>,
    pub(super) slopes: Vec<u8>,
}

impl Window {
    #[inline]
    pub(super) fn index(&self, texel: IVec2) -> usize {
        (texel.y - self.first.y) as usize * self.width + (texel.x - self.first.x) as usize
    }
}

/// The points from `first` to `last`, row by row.
pub(super) fn points(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> + Clone {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
}

impl Mip {
    /// The texels from `first` to `last`, as stored. Those beyond the edge repeat it.
    pub(super) fn window(&self, file: &PageFile, first: IVec2, last: IVec2) -> Window {
        let [width, depth] = (last - first + 1).to_array().map(|side| side as usize);
        let (heights, slopes) = (vec![VOID; width * depth], vec![0; width * depth]);
        let mut window = Window { first, width, heights, slopes };
        let (low, high) = (first.max(IVec2::ZERO), last.min(self.size - 1));
        for key in points(low / PAGE as i32, high / PAGE as i32) {
            let Some(entry) = self.pages.get(&key) else { continue };
            let (page, origin) = (file.read(entry.extent), key * PAGE as i32);
            let (from, to) = (low.max(origin), high.min(origin + PAGE as i32 - 1));
            let count = (to.x - from.x + 1) as usize;
            for y in from.y..=to.y {
                let source = (y - origin.y) as usize * PAGE + (from.x - origin.x) as usize;
                let target = window.index(from.with_y(y));
                window.heights[target..][..count].copy_from_slice(&page.heights[source..][..count]);
                if let Some(slopes) = page.slopes.get(source..source + count) {
                    window.slopes[target..][..count].copy_from_slice(slopes);
                }
            }
        }
        if (low, high) != (first, last) {
            for texel in points(first, last) {
                let (to, from) = (window.index(texel), window.index(texel.clamp(low, high)));
                (window.heights[to], window.slopes[to]) =
                    (window.heights[from], window.slopes[from]);
            }
        }
        window
    }

    pub(super) fn bounds(&self, block: IVec2) -> [i32; 2] {
        let within = block % BLOCKS as i32;
        let entry = self.pages.get(&(block / BLOCKS as i32));
        entry.map_or([VOID; 2], |it| it.bounds[within.y as usize * BLOCKS + within.x as usize])
    }
}

pub(super) fn joined([low, high]: [i32; 2], other: [i32; 2]) -> [i32; 2] {
    [low.min(other[0]), high.max(other[1])]
}

#[derive(Clone)]
pub(super) struct Pyramid {
    pub(super) file: Arc<PageFile>,
    /// To a single texel.
    pub(super) mips: Vec<Arc<Mip>>,
    /// The height that a cell without data has: the sea's, or [`VOID`].
    pub(super) void_height: i32,
    /// The lowest and highest cell that is not a hole.
    pub(super) range: [i32; 2],
    /// The stored slope for a step of height between neighbouring cells, along x and z.
    pub(super) slope_scale: Vec2,
}

impl Pyramid {
    /// The texels of a mip from `first` to `last`. Those of mip 0 have no slopes.
    pub(super) fn heights(&self, mip: usize, first: IVec2, last: IVec2) -> Window {
        let mut window = self.mips[mip].window(&self.file, first, last);
        for height in &mut window.heights {
            *height = if *height == VOID { self.void_height } else { *height };
        }
        window
    }

    /// At least those texels, with their slopes.
    pub(super) fn window(&self, mip: usize, first: IVec2, last: IVec2) -> Window {
        let margin = i32::from(mip == 0);
        let mut window = self.heights(mip, first - margin, last + margin);
        if mip == 0 {
            let (width, scale) = (window.width, self.slope_scale / 2.0);
            let rise =
                |a: i32, b: i32| if a.min(b) == VOID { 0.0 } else { a.wrapping_sub(b) as f32 };
            let heights = &window.heights;
            let across = heights[width - 1..].iter().zip(&heights[width + 1..]);
            let down = heights.iter().zip(&heights[2 * width..]);
            for (slope, ((west, east), (north, south))) in
                window.slopes[width..].iter_mut().zip(across.zip(down))
            {
                let (x, z) = (rise(*west, *east) * scale.x, rise(*north, *south) * scale.y);
                *slope = ((x * x + z * z).sqrt() + 0.5) as u8;
            }
        }
        window
    }

    /// Bounds on the cells from `first` to `last`. The lower is [`VOID`] if there may be a hole.
    pub(super) fn range_between(&self, first: IVec2, last: IVec2) -> [i32; 2] {
        /// The most blocks read along an axis, less one.
        const SPAN: i32 = 11;
        let span = |mip: usize| {
            ((last >> mip as i32) / BLOCK as i32 - (first >> mip as i32) / BLOCK as i32)
                .max_element()
        };
        let mip = (0..self.mips.len()).find(|mip| span(*mip) <= SPAN).unwrap_or(0);
        let [from, to] = [first, last].map(|cell| (cell >> mip as i32) / BLOCK as i32);
        let all = points(from, to).map(|block| self.mips[mip].bounds(block));
        match all.fold([i32::MAX, VOID], joined) {
            [_, VOID] => [self.void_height; 2],
            [VOID, high] if self.void_height != VOID => [self.range[0], high.max(self.void_height)],
            range => range,
        }
    }

    pub(super) fn resident_bytes(&self) -> usize {
        let pages: usize = self.mips.iter().map(|mip| mip.pages.len()).sum();
        let index: usize = self.mips.iter().map(|mip| mip.pages.capacity()).sum();
        self.file.resident_bytes(pages)
            + pages * size_of::<Bounds>()
            + index * size_of::<(IVec2, Entry)>()
    }
}
