//! The heights of one island under one column of nodes, which all the nodes of that column share.

use std::ops::Range;
use std::rc::Rc;

use farfield_profile::zone;
use farfield_simd::{one_at_a_time, vectorised};
use farfield_storage::{EDGE, Fill, NodeKey};
use glam::{I64Vec2, Vec3Swizzles};

use super::island::Island;
use crate::floats::{floor, max, min};
use crate::fractal::{GRID, Grid};
use crate::grove::TALLEST_BLOCKS;
use crate::recent::RecentCache;
use crate::window::Window;

/// The columns of a patch on each side of its node. They hold the roots of trees that reach it.
pub(super) const RIM: usize = (GRID - EDGE) / 2;
/// An island whose radius is under this many cells has no patch, and is painted without noise.
const LEAST_RADIUS_CELLS: i64 = 2;
/// The first level at which a wood is a canopy, and that canopy's height.
pub(super) const CANOPY_LEVEL: u8 = 3;
const CANOPY_BLOCKS: f32 = 8.0;
/// The heights above the rim at which trees end and snow begins.
const TREE_LINE_BLOCKS: f32 = 230.0;
const SNOW_LINE_BLOCKS: f32 = 400.0;

thread_local!(static RECENT: RecentCache<Patch, 48> = const { RecentCache::new() });

/// What grows on a column.
#[derive(Clone, Copy, PartialEq)]
#[repr(i16)]
pub(super) enum Cover {
    Meadow,
    Pasture,
    Wood,
    Rock,
    Snow,
}

/// A run of cells in each column, as the heights in cells of its start and its end.
pub(super) type Runs = [Grid<i16>; 2];

pub(super) struct Patch {
    /// The cell of the grids' first column, and the numbers of columns along x and z.
    pub(super) first: I64Vec2,
    pub(super) size: [usize; 2],
    pub(super) land: Box<Runs>,
    pub(super) cover: Box<Grid<i16>>,
    pub(super) cavern: Option<Box<Runs>>,
    pub(super) arch: Option<Box<Runs>>,
    /// At this and every finer level: the heights in blocks outside which all is air, and those
    /// between which all is rock but for caverns.
    outer: Range<f32>,
    inner: Range<f32>,
    /// Likewise, the heights outside which there is no cavern, and those between which all is cavern.
    outer_cavern: Range<f32>,
    inner_cavern: Range<f32>,
}

impl Patch {
    /// The patch of an island under a node, or `None` if the island is too small for one.
    pub(super) fn of(island: &Island, key: NodeKey) -> Option<Rc<Self>> {
        let first = key.index.xz().as_i64vec2() * EDGE as i64 - RIM as i64;
        let window = Window { level: key.level, first, side: GRID };
        (island.radius as i64 >= LEAST_RADIUS_CELLS << key.level).then(|| {
            RECENT.with(|recent| recent.get(island.seed, window, || Self::new(island, window)))
        })
    }

    fn new(island: &Island, window: Window) -> Self {
        let _zone = zone!("shape island");
        let (level, bounds, cell_blocks) = (window.level, island.bounds(), window.cell_blocks());
        let first = ((bounds.min.0.xz() >> level) - 1).max(window.first);
        let end = ((bounds.max.0.xz() >> level) + 2).min(window.first + GRID as i64).max(first + 1);
        let size = (end - first).as_usizevec2().to_array();
        let fields = island.fields();
        let [mut inlands, hills, crags] =
            fields.map(|field| field.grid(level, first.x..end.x, first.y..end.y));
        let corner = ((first << level) - island.centre.xz()).as_vec2() + 0.5 * cell_blocks;
        let offsets = |n: usize| -> [f32; GRID] {
            std::array::from_fn(|at| corner[n] + at as f32 * cell_blocks)
        };
        let (xs, zs, rim, per_block) =
            (offsets(0), offsets(1), island.centre.y as f32, 1.0 / cell_blocks);
        let nearest = |above_rim: f32| floor((rim + above_rim) * per_block + 0.5);

        let (mut land, mut cover) = (Box::new([[[0; GRID]; GRID]; 2]), Box::new([[0; GRID]; GRID]));
        let canopy_blocks = if level >= CANOPY_LEVEL { CANOPY_BLOCKS } else { 0.0 };
        let mut extremes = [[[f32::MAX; GRID]; 3], [[f32::MIN; GRID]; 3]];
        vectorised!(for x in 0..size[0] {
            one_at_a_time();
            for z in 0..GRID {
                let (hills, crags) = (hills[x][z], crags[x][z]);
                let inland = island.inland([xs[x], zs[z]], inlands[x][z]);
                let (top, depth) = (island.top(inland, hills, crags), island.depth(inland, crags));
                let climate = top - 130.0 * crags;
                let is_wood =
                    (crags - 0.5 * hills > 0.02) & (inland > 0.03) & (climate < TREE_LINE_BLOCKS);
                let kind = if hills + 0.6 * crags > 0.12 { Cover::Pasture } else { Cover::Meadow };
                let kind = if is_wood { Cover::Wood } else { kind };
                let kind = if climate > TREE_LINE_BLOCKS + 40.0 { Cover::Rock } else { kind };
                cover[x][z] = if climate > SNOW_LINE_BLOCKS { Cover::Snow } else { kind } as i16;
                // Land that is thinner than a cell keeps the cell that holds its middle.
                let (start, end) =
                    (nearest(-depth), nearest(top + if is_wood { canopy_blocks } else { 0.0 }));
                let middle = floor((rim + 0.5 * (top - depth)) * per_block);
                let (start, end) =
                    if start < end { (start, end) } else { (middle, middle.wrapping_add(1)) };
                (land[0][x][z], land[1][x][z]) =
                    if inland > 0.0 { (start as i16, end as i16) } else { (0, 0) };
                inlands[x][z] = inland;
            }
            for (n, field) in [&inlands, &hills, &crags].into_iter().enumerate() {
                for z in 0..GRID {
                    extremes[0][n][z] = min(extremes[0][n][z], field[x][z]);
                    extremes[1][n][z] = max(extremes[1][n][z], field[x][z]);
                }
            }
        });

        // A finer column lies up to 2.2 cells from the columns that its noise is a mean of.
        let drift = [4.4 * cell_blocks * island.scale.max_element(), 0.0, 0.0];
        let margin = |n: usize| fields[n].left_out(level) + drift[n] + 1e-4;
        let low = [0, 1, 2].map(|n| {
            extremes[0][n][..size[1]].iter().fold(f32::MAX, |a, b| min(a, *b)) - margin(n)
        });
        let high = [0, 1, 2].map(|n| {
            extremes[1][n][..size[1]].iter().fold(f32::MIN, |a, b| max(a, *b)) + margin(n)
        });
        let span = |[inland, hills, crags]: [f32; 3], above: f32| match inland > 0.0 {
            true => {
                rim - island.depth(inland, crags)..rim + island.top(inland, hills, crags) + above
            }
            false => 0.0..0.0,
        };
        let hollow = |crags: f32| match island.cavern(crags) {
            [floor, ceiling] if floor < ceiling => rim + floor..rim + ceiling,
            _ => 0.0..0.0,
        };
        let (mut outer, outer_cavern) = (span(high, TALLEST_BLOCKS as f32), hollow(low[2]));

        let runs = |heights: &dyn Fn(usize, &mut [[f32; GRID]; 2])| {
            let (mut runs, mut row) = (Box::new([[[0; GRID]; GRID]; 2]), [[0.0; GRID]; 2]);
            for x in 0..size[0] {
                heights(x, &mut row);
                vectorised!(for (runs, row) in runs.iter_mut().zip(&row) {
                    (0..GRID).for_each(|z| runs[x][z] = nearest(row[z]) as i16);
                });
            }
            runs
        };
        let has_cavern = outer_cavern.start < outer_cavern.end && outer.start < outer_cavern.end;
        let cavern = has_cavern.then(|| {
            runs(&|x, [floors, ceilings]| {
                vectorised!(
                    (0..GRID).for_each(|z| [floors[z], ceilings[z]] = island.cavern(crags[x][z]))
                );
            })
        });
        let arch = island.arch.filter(|arch| {
            let half = glam::Vec2::new(size[0] as f32, size[1] as f32) * 0.5 * cell_blocks;
            let middle = corner - 0.5 * cell_blocks + half;
            let gap = |way: glam::Vec2| middle.dot(way).abs() - half.dot(way.abs());
            gap(arch.along.perp()) < arch.thickest_blocks
                && gap(arch.along) < arch.span_blocks + arch.thickest_blocks
        });
        if let Some(arch) = arch {
            let start = if outer.is_empty() { rim } else { outer.start };
            outer = start..max(outer.end, rim + arch.span_blocks + arch.thickest_blocks);
        }
        let arch =
            arch.map(|arch| {
                runs(&|x, [unders, tops]| {
                    vectorised!((0..GRID).for_each(
                        |z| [unders[z], tops[z]] = arch.heights([xs[x], zs[z]], crags[x][z])
                    ));
                })
            });
        let (inner, inner_cavern) = (span(low, 0.0), hollow(high[2]));
        Self { first, size, land, cover, cavern, arch, outer, inner, outer_cavern, inner_cavern }
    }

    /// What the island makes of a node of the patch's column.
    pub(super) fn fill(&self, key: NodeKey) -> Fill {
        let (floor, ceiling) = (key.blocks().min.0.y as f32, key.blocks().max.0.y as f32);
        let holds = |span: &Range<f32>, margin: f32| {
            span.start <= floor - margin && ceiling + margin <= span.end
        };
        let meets = |span: &Range<f32>, margin: f32| {
            span.start <= ceiling + margin && floor - margin <= span.end && !span.is_empty()
        };
        let cell_blocks = key.cell_blocks() as f32;
        if !meets(&self.outer, 0.0) || holds(&self.inner_cavern, 0.0) {
            Fill::Air
        } else if holds(&self.inner, cell_blocks) && !meets(&self.outer_cavern, cell_blocks) {
            Fill::Solid
        } else {
            Fill::Mixed
        }
    }

    /// Whether any of the island may lie in a node of the patch's column, or in its apron.
    pub(super) fn reaches(&self, key: NodeKey) -> bool {
        let around = key.blocks().grown(key.cell_blocks());
        !self.outer.is_empty()
            && self.outer.start <= around.max.0.y as f32
            && around.min.0.y as f32 <= self.outer.end
    }
}
