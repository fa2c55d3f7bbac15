//! Making each mip from the one before.

use std::array::from_fn;
use std::sync::Arc;

use farfield_profile::zone;
use farfield_storage::Downsample;
use glam::{DVec2, IVec2};

use super::crest::{crest, ground};
use super::mip::{BLOCK, BLOCKS, Entry, Mip, Written, joined};
use super::pages::{AREA, Kind, PAGE, Page, SIDE};
use super::pyramid::Pyramid;
use crate::ImportError;
use crate::heights::grid::{STEPS_PER_METRE, VOID, bilinear, points};
use crate::heights::place::Shape;
use crate::request::Request;

/// How the texels of a mip are made.
#[derive(Clone, Copy)]
struct Rule {
    downsample: Downsample,
    is_heightmap: bool,
    mip: usize,
    /// The width of a texel, in steps of height.
    width: f32,
    /// The lowest height of dry land.
    coast: i32,
}

/// Adds mips to a pyramid that has only its finest, down to a single texel.
pub(super) fn add_mips(
    pyramid: &mut Pyramid,
    shape: &Shape,
    downsample: Downsample,
    request: &Request,
) -> Result<(), ImportError> {
    let cell_steps =
        (shape.cell_blocks.max_element() / shape.height_scale * STEPS_PER_METRE) as f32;
    let is_heightmap = shape.is_heightmap;
    while let Some(finer) = pyramid.mips.last().filter(|mip| mip.size != IVec2::ONE) {
        let (mip, below) = (pyramid.mips.len(), pyramid.clone());
        let width = cell_steps * (1 << mip) as f32;
        let rule = Rule { downsample, is_heightmap, coast: shape.coast(), width, mip };
        let (file, size) = (finer.file.clone(), (finer.size + 1) / 2);
        let mut next = Arc::new(Mip { file, size, pages: Default::default() });
        let keys = finer.pages.keys().map(|key| *key / 2);
        next.update(request, keys, move |next, key| coarsen(&below, next, key, rule))?;
        pyramid.mips.push(next);
    }
    Ok(())
}

/// Makes a page of `next`, the mip after the pyramid's last.
fn coarsen(pyramid: &Pyramid, next: &Mip, key: IVec2, rule: Rule) -> Written {
    let _zone = zone!("coarsen heights");
    let (finer, on_map, first) = (&pyramid.mips[rule.mip - 1], next.on_map(key), key * 2 * SIDE);
    let window = pyramid.window(rule.mip - 1, first - 2, first + 2 * on_map + 1);
    let has_kinds = window.kinds.iter().fold(0, |any, kind| any | *kind as u8) != 0;
    let kinds = vec![Kind::Open; if has_kinds { AREA } else { 0 }];
    let mut page = Page { heights: vec![VOID; AREA], slopes: vec![0; AREA], kinds };
    let finer_cells = pyramid.mips[0].size.as_dvec2() / f64::from(1 << (rule.mip - 1));
    for y in 0..on_map.y as usize {
        let row = window.index(first + IVec2::Y * 2 * y as i32);
        for x in 0..on_map.x as usize {
            let at = row + 2 * x;
            let four = [at, at + 1, at + window.width, at + window.width + 1];
            let (heights, own) = (four.map(|at| window.heights[at]), y * PAGE + x);
            let around = |[dx, dz]: [isize; 2]| {
                window.heights[at.wrapping_add_signed(dz * window.width as isize + dx)] as f32
            };
            // On a heightmap, a texel that overhangs the edge weighs only what it covers.
            let shares = rule.is_heightmap.then(|| {
                let second = (first + 2 * IVec2::new(x as i32, y as i32) + 1).as_dvec2();
                let covered = (finer_cells - second).clamp(DVec2::ZERO, DVec2::ONE);
                covered / (1.0 + covered)
            });
            page.heights[own] = rule.height(heights, shares, around);
            if has_kinds && four.iter().any(|at| window.kinds[*at] != Kind::Open) {
                let kinds = four.map(|at| window.kinds[at]);
                (page.kinds[own], page.heights[own]) = rule.kind(kinds, heights, page.heights[own]);
            }
            // Halves round up and down in turn, so that slopes do not grow with the mips.
            let sum: u16 = four.iter().map(|at| u16::from(window.slopes[*at])).sum();
            page.slopes[own] = ((sum + 1 + rule.mip as u16 % 2) / 4) as u8;
        }
    }
    let last_block = (finer.size - 1) / BLOCK as i32;
    let bounds = Arc::new(from_fn(|n| {
        let first =
            2 * (key * BLOCKS as i32 + IVec2::new((n % BLOCKS) as i32, (n / BLOCKS) as i32));
        let blocks = points(first, (first + 1).min(last_block));
        blocks.map(|block| finer.bounds(block)).fold([i32::MAX, VOID], joined)
    }));
    Ok(Some(Entry { extent: next.file.write(&page)?, bounds, known: 0, lowest: VOID }))
}

impl Rule {
    /// The height over `four` texels. `shares` are the weights of their second column and row, where
    /// those may be less than half. `around` gives any finer texel within two of them.
    #[inline]
    fn height(
        self,
        four: [i32; 4],
        shares: Option<DVec2>,
        around: impl Fn([isize; 2]) -> f32,
    ) -> i32 {
        let [low, high] =
            four.iter().fold([i32::MAX, VOID], |all, height| joined(all, [*height; 2]));
        if low == high || self.downsample == Downsample::Any {
            return high;
        } else if low == VOID {
            let known =
                four.iter().filter(|height| **height != VOID).map(|height| i64::from(*height));
            return (known.clone().sum::<i64>() / known.count() as i64) as i32;
        }
        let mean = match shares {
            Some(shares) => bilinear(four.map(f64::from), shares.x, shares.y).round() as i32,
            None => (four.iter().map(|height| i64::from(*height)).sum::<i64>() >> 2) as i32,
        };
        if (high - low) as f32 > self.width && self.downsample != Downsample::Majority {
            let cliff = || self.is_heightmap.then(|| ground(&around, self.width, mean as f32));
            if let Some(top) = crest(&around, self.width, self.mip % 2 == 1).or_else(cliff) {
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

    /// The kind over four texels, and its height: a lake's own, and else `height`.
    fn kind(self, kinds: [Kind; 4], heights: [i32; 4], height: i32) -> (Kind, i32) {
        if kinds == [Kind::Lake; 4] {
            return (Kind::Lake, heights[0]);
        }
        let four = kinds.into_iter().zip(heights);
        let mut lakes = four.clone().filter(|(kind, _)| *kind == Kind::Lake);
        let low = four.filter(|(_, height)| *height < self.coast);
        let sea = low.clone().filter(|(kind, _)| *kind == Kind::Open).count();
        match (lakes.clone().count() + self.mip % 2 > 2, lakes.next()) {
            (true, Some(lake)) => lake,
            _ if height < self.coast && 2 * sea < low.count() => (Kind::Basin, height),
            _ => (Kind::Open, height),
        }
    }
}
