//! The ground under one column of nodes, which all the nodes of the column share.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use farfield_profile::zone;
use farfield_simd::{one_at_a_time, vectorised};
use farfield_storage::{EDGE, NodeKey, Surface};
use glam::I64Vec2;

use crate::appearance::Looks;
use crate::blocks::Block;
use crate::cover::{Climate, TREE_LIMIT, cover};
use crate::field::fill;
use crate::floats::floor;
use crate::paint::Strata;
use crate::recent::RecentCache;
use crate::relief::Relief;
use crate::trees::{self, Tree};
use crate::underground::{self, Tunnels};
use crate::window::Window;

/// How many columns' ground each thread caches: the four under a parent node, twice over.
const REMEMBERED: usize = 8;
/// The margin of cells around the node. It covers the apron, the roots of trees that reach the
/// apron, and one more cell for their slope.
const MARGIN: usize = 4;
/// The depth beyond which the sea bed is invisible.
const SEEN_DEPTH_BLOCKS: f32 = 40.0;

pub(crate) struct Ground {
    /// The node's cells and a margin.
    pub(crate) window: Window,
    /// For each cell of the window, the y of its first cell above the ground.
    pub(crate) tops: Vec<i32>,
    pub(crate) cover: Vec<Block>,
    pub(crate) trees: Vec<Tree>,
    pub(crate) tunnels: Option<Tunnels>,
    /// Bounds on the surface in this column and one cell around it, at this level and all finer
    /// ones. Cells wholly below the first height are opaque, and cells wholly above the second are
    /// air or water.
    pub(crate) span_blocks: [f32; 2],
    /// At this level only: the lowest ground in the window, and an upper bound on the highest,
    /// including trees.
    pub(crate) cells: [i32; 2],
    /// At coarse levels with any sea, the true depth of each of the node's own columns, `[x][z]`,
    /// as an index into [`Surface::DEPTHS`]. A cell of water may be much deeper than that.
    pub(crate) sea_depths: Option<Box<[[u32; EDGE]; EDGE]>>,
    strata: OnceCell<Box<Strata>>,
    /// Only ground with some land or shallows has looks.
    pub(crate) looks: Option<Looks>,
}

impl Ground {
    /// The ground of the column that holds a node.
    pub(crate) fn of(seed: u64, key: NodeKey) -> Rc<Self> {
        thread_local!(static GROUNDS: RecentCache<Ground, REMEMBERED> = const { RecentCache::new() });
        let first = I64Vec2::new(key.index.x.into(), key.index.z.into()) * EDGE as i64;
        let window = Window::around(key.level, first - MARGIN as i64, EDGE + 2 * MARGIN);
        GROUNDS.with(|known| known.get(seed, window, || Self::new(seed, window)))
    }

    fn new(seed: u64, window: Window) -> Self {
        let _zone = zone!("find ground");
        let relief = Relief::sample(seed, window);
        let (height, per_block) = (&relief.height, 1.0 / window.cell_blocks());
        let mut tops = vec![0; window.side * window.side];
        fill!(tops, |height| top(height * per_block));
        let climate = Climate::of(seed, &relief);
        let mut ground = Self {
            window,
            tops,
            cover: cover(&relief, climate.as_ref()),
            trees: Vec::new(),
            tunnels: None,
            span_blocks: [0.0; 2],
            cells: [0; 2],
            sea_depths: None,
            strata: OnceCell::new(),
            looks: None,
        };
        if window.level > 0 && vectorised!(ground.tops.iter().fold(0, |all, top| all | top)) < 0 {
            ground.sea_depths = Some(ground.depths_of(&height.values));
        }
        if window.level == 0 {
            ground.tunnels = Tunnels::dig(seed, &ground);
        }
        if window.level <= trees::COARSEST_LEVEL {
            ground.trees = trees::plant(seed, &ground);
        } else {
            trees::raise_canopy(seed, &mut ground, height);
        }
        let tops = ground.tops.iter().copied();
        let [low, high] =
            vectorised!([tops.clone().fold(i32::MAX, i32::min), tops.fold(i32::MIN, i32::max)]);
        let tree_cells =
            if ground.trees.is_empty() { 0 } else { trees::TALLEST_BLOCKS as i32 >> window.level };
        ground.cells = [low, high + tree_cells];
        ground.span_blocks =
            if window.level == 0 { ground.exact_span() } else { span_with_finer(&relief) };
        ground.looks = climate.map(|it| Looks::new(relief, it));
        ground
    }

    /// The node's lowest cell, as x and z.
    pub(crate) fn origin(&self) -> I64Vec2 {
        self.window.first + MARGIN as i64
    }

    /// The index into `tops` and `cover` of column `x`, `z`, counted from the apron's corner.
    #[inline]
    pub(crate) fn column(&self, x: usize, z: usize) -> usize {
        (z + MARGIN - 1) * self.window.side + x + MARGIN - 1
    }

    pub(crate) fn strata(&self) -> &Strata {
        self.strata.get_or_init(|| Strata::of(self))
    }

    /// The painter's columns that a tunnel passes through, each with the tunnel's range of heights.
    pub(crate) fn hollows(&self) -> impl Iterator<Item = (usize, usize, Range<i32>)> {
        self.tunnels.iter().flat_map(move |tunnels| {
            let columns = (0..EDGE + 2).flat_map(|z| (0..EDGE + 2).map(move |x| (x, z)));
            let hollows = columns.map(move |(x, z)| (x, z, tunnels.hollow(self.column(x, z))));
            hollows.filter(|(.., hollow)| !hollow.is_empty())
        })
    }

    /// Estimates the visible surface's geometric error, from the rounding of its heights, its
    /// missing octaves and its trees. The bed of deep sea is invisible, and does not count.
    pub(crate) fn deviation_blocks(&self, seed: u64) -> f32 {
        let (relief, cell) = (Relief::sample(seed, self.window), self.window.cell_blocks());
        let columns = (1..=EDGE).flat_map(|z| (1..=EDGE).map(move |x| self.column(x, z)));
        let deviation = |at: usize| {
            let (height, finer) = (relief.height.values[at], relief.finer_blocks(at));
            let rounding = (self.tops[at].max(0) as f32 * cell - height.max(0.0)).abs();
            let is_forest = matches!(
                self.cover[at],
                Block::OakFloor | Block::PineFloor | Block::OakCanopy | Block::PineCanopy
            );
            match height + finer < -SEEN_DEPTH_BLOCKS {
                true => 0.0,
                false => rounding + finer + if is_forest { trees::CANOPY_BLOCKS } else { 0.0 },
            }
        };
        columns.map(deviation).fold(0.0, f32::max).min(cell)
    }

    fn depths_of(&self, heights: &[f32]) -> Box<[[u32; EDGE]; EDGE]> {
        let mut depths = Box::new([[0; EDGE]; EDGE]);
        vectorised!(for z in 0..EDGE {
            let (row, mut passed) = (&heights[self.column(1, z + 1)..][..EDGE], [0; EDGE]);
            for [a, b] in Surface::DEPTHS.array_windows() {
                let border = f32::from(a + b) / 2.0;
                (0..EDGE).for_each(|x| passed[x] += u32::from(-row[x] >= border));
            }
            one_at_a_time();
            depths.iter_mut().zip(passed).for_each(|(depths, passed)| depths[z] = passed);
        });
        depths
    }

    /// The lowest and the highest top of the painter's columns.
    fn top_range(&self) -> [i32; 2] {
        let rows = (0..EDGE + 2).map(|z| &self.tops[self.column(0, z)..][..EDGE + 2]);
        vectorised!(rows.fold([i32::MAX, i32::MIN], |range, row| {
            row.iter().fold(range, |[low, high], &top| [low.min(top), high.max(top)])
        }))
    }

    fn exact_span(&self) -> [f32; 2] {
        let [low, high] = self.top_range();
        let low = self.tunnels.as_ref().map_or(low, |tunnels| low.min(tunnels.lowest()));
        [low, self.trees.iter().map(Tree::top).fold(high, i32::max)].map(|y| y as f32)
    }
}

/// A height in cells, rounded. The sea keeps one cell of water, however shallow it is.
#[inline(always)]
pub(crate) fn top(height_cells: f32) -> i32 {
    let cells = floor(height_cells.abs() + 0.5);
    if height_cells < 0.0 { -cells.max(1) } else { cells }
}

fn span_with_finer(relief: &Relief) -> [f32; 2] {
    let level = relief.height.window.level;
    // The finer levels' apron cells and tree roots interpolate the cells inside this rim.
    let rim = if level <= trees::COARSEST_LEVEL { 0 } else { 2 };
    let [low, high] = relief.bound_finer(relief.height.range(rim));
    let has_land = high >= 0.0;
    [
        low.min((low - underground::DEEPEST_BLOCKS).max(0.0)),
        if has_land && low < TREE_LIMIT { high + trees::TALLEST_BLOCKS } else { high },
    ]
}
