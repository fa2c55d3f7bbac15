//! A map's heights at every power of two, and bounds on them over any rectangle.
//!
//! A texel of mip `k` covers 2ᵏ cells each way, and mip 0 is the cells themselves.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{IVec2, Vec2};

use super::mip::{BLOCK, Bounds, Entry, Mip, Window, joined};
use crate::heights::grid::{VOID, points};

/// The stored slope of ground that rises as much as it runs.
pub(crate) const UNIT_SLOPE: f32 = 160.0;

#[derive(Clone)]
pub(crate) struct Pyramid {
    /// The heights of the lakes.
    pub(crate) lakes: BTreeSet<i32>,
    /// To a single texel.
    pub(crate) mips: Vec<Arc<Mip>>,
    /// The mips by the default rule, which are `mips` unless another was chosen. The cover reads these,
    /// so that the rule changes no block's colour.
    pub(crate) default_mips: Vec<Arc<Mip>>,
    /// The height that a cell without data has: the sea's, a heightmap's zero, or [`VOID`].
    pub(crate) void_height: i32,
    /// The lowest and highest cell that is not a hole.
    pub(crate) range: [i32; 2],
    /// The stored slope for a step of height between neighbouring cells, along x and z.
    pub(crate) slope_scale: Vec2,
}

impl Pyramid {
    /// The texels of a mip from `first` to `last`. Those of mip 0 have no slopes.
    pub(crate) fn heights(&self, mip: usize, first: IVec2, last: IVec2) -> Window {
        self.without_voids(self.mips[mip].window(first, last))
    }

    /// Like [`Self::heights`], by the default rule.
    pub(crate) fn surroundings(&self, mip: usize, first: IVec2, last: IVec2) -> Window {
        self.without_voids(self.default_mips[mip].window(first, last))
    }

    fn without_voids(&self, mut window: Window) -> Window {
        for height in &mut window.heights {
            *height = if *height == VOID { self.void_height } else { *height };
        }
        window
    }

    /// At least those texels, with their slopes.
    pub(crate) fn window(&self, mip: usize, first: IVec2, last: IVec2) -> Window {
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
    pub(crate) fn range_between(&self, first: IVec2, last: IVec2) -> [i32; 2] {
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

    pub(crate) fn resident_bytes(&self) -> usize {
        let pairs = self.default_mips.iter().zip(&self.mips);
        let others = pairs.filter(|(a, b)| !Arc::ptr_eq(a, b)).map(|(default, _)| default);
        let mips = self.mips.iter().chain(others);
        let pages: usize = mips.clone().map(|mip| mip.pages.len()).sum();
        let index: usize = mips.map(|mip| mip.pages.capacity()).sum();
        self.mips[0].file.resident_bytes(pages)
            + pages * size_of::<Bounds>()
            + index * size_of::<(IVec2, Entry)>()
    }
}
