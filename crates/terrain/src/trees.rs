//! Forests: single trees at the finest levels, and a canopy in their place at the others.
//!
//! Leaves keep their inner faces, so a crown is a few boxes, whose faces merge well.

use std::hint::select_unpredictable;
use std::ops::Range;

use farfield_simd::vectorised;
use farfield_storage::{Brush, ColumnPainter, EDGE};
use glam::I64Vec2;

use crate::blocks::Block;
use crate::field::Field;
use crate::ground::{Ground, top};
use crate::hash::hash;
use crate::noise::{Stream, signed};

/// The coarsest level with single trees.
pub(crate) const COARSEST_LEVEL: u8 = 2;
/// An upper bound on the height of a tree or canopy above the ground, including rounding.
pub(crate) const TALLEST_BLOCKS: f32 = 24.0;

/// A forest has a tree in each square plot of this width.
const PLOT_BLOCKS: i64 = 12;
/// The farthest that leaves are from their trunk.
const REACH_BLOCKS: i64 = 4;
/// The average height of a forest's top, gaps included, and how far clumps of it differ.
pub(crate) const CANOPY_BLOCKS: f32 = 6.0;
const CLUMP_BLOCKS: f32 = 6.0;

/// A box of leaves: its reach from the trunk along x and z, and its heights above the crown's base.
type Bough = ([i64; 2], [i32; 2]);

const BROAD: &[Bough] = &[([4, 4], [1, 5]), ([3, 3], [0, 7])];
const ROUND: &[Bough] = &[([3, 3], [0, 5]), ([2, 2], [5, 7])];
const SLIM: &[Bough] = &[([2, 2], [0, 7]), ([1, 1], [7, 9])];
const FIR: &[Bough] = &[([3, 3], [0, 3]), ([2, 2], [3, 7]), ([1, 1], [7, 11]), ([0, 0], [11, 13])];
const SPRUCE: &[Bough] = &[([3, 3], [0, 2]), ([2, 2], [2, 5]), ([1, 1], [5, 8]), ([0, 0], [8, 10])];

pub(crate) struct Tree {
    /// The trunk's x and z, in blocks from the node's origin.
    root: I64Vec2,
    /// The y of the first cell above the ground.
    foot: i32,
    trunk_blocks: i32,
    crown: &'static [Bough],
    leaves: Block,
}

/// The trees that reach into a node's column or its apron, in the same order for neighbouring
/// nodes.
pub(crate) fn plant(seed: u64, ground: &Ground) -> Vec<Tree> {
    let (seed, level) = (Stream::Trees.seed(seed, 0), ground.window.level);
    let low = ((ground.origin() - 1) << level) - REACH_BLOCKS;
    let high = ((ground.origin() + EDGE as i64 + 1) << level) + REACH_BLOCKS;
    let [first, last] = [low, high - 1].map(|block| block.div_euclid(I64Vec2::splat(PLOT_BLOCKS)));
    let plots =
        (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| I64Vec2::new(x, z)));
    let tree = |plot: I64Vec2| {
        let random = hash(seed, plot.to_array()).to_le_bytes();
        let root = plot * PLOT_BLOCKS
            + I64Vec2::new(random[0].into(), random[1].into()) * (PLOT_BLOCKS - 2) / 256;
        // Nudge roots away from the positions where leaves would reach a node whose window lacks
        // the root.
        let root = root.map(|c| match c & 31 {
            3 | 27 => c - 1,
            4 | 28 => c + 1,
            _ => c,
        });
        if root.cmplt(low).any() || root.cmpge(high).any() {
            return None;
        }
        let at = ground.window.index(root >> level);
        let (crown, leaves, shortest) = match (ground.cover[at], random[2]) {
            (Block::OakFloor, 0..110) => (BROAD, Block::OakLeaves, 4),
            (Block::OakFloor, 110..190) => (ROUND, Block::OakLeaves, 3),
            (Block::OakFloor, _) => (SLIM, Block::BirchLeaves, 4),
            (Block::PineFloor, 0..150) => (FIR, Block::PineNeedles, 2),
            (Block::PineFloor, _) => (SPRUCE, Block::PineNeedles, 2),
            (Block::Meadow | Block::Pasture, 0..3) if ground.tops[at] > 0 => {
                (BROAD, Block::OakLeaves, 3)
            }
            _ => return None,
        };
        let foot = ground.tops[at];
        if ground.tunnels.as_ref().is_some_and(|tunnels| tunnels.hollow(at).contains(&(foot - 1))) {
            return None;
        }
        let trunk_blocks = shortest + i32::from(random[3] % 5);
        Some(Tree { root: root - (ground.origin() << level), foot, trunk_blocks, crown, leaves })
    };
    plots.filter_map(tree).collect()
}

impl Tree {
    /// The y of the first block above the tree, at full detail.
    pub(crate) fn top(&self) -> i32 {
        self.foot + self.trunk_blocks + self.crown_blocks()
    }

    /// The node's columns of `level` that the crown may cover, along x and z.
    pub(crate) fn footprint(&self, level: u8) -> [Range<usize>; 2] {
        let cells =
            |blocks: i64| ((blocks + (1 << level >> 1)) >> level).clamp(0, EDGE as i64) as usize;
        let reach = self.crown[0].0;
        [0, 1].map(|n| cells(self.root[n] - reach[n])..cells(self.root[n] + reach[n] + 1))
    }

    fn crown_blocks(&self) -> i32 {
        self.crown.iter().fold(0, |top, (_, [_, end])| top.max(*end))
    }

    /// Paints the tree into the node whose lowest cells are at y = `floor`.
    pub(crate) fn paint(
        &self,
        painter: &mut ColumnPainter,
        brush: &mut impl FnMut(&mut ColumnPainter, Block) -> Brush,
        level: u8,
        floor: i64,
    ) {
        let cells = |blocks: i64| (blocks + (1 << level >> 1)) >> level;
        let y = |blocks: i32| i64::from(self.foot) - floor + cells(blocks.into());
        let mut fill = |block, low: I64Vec2, high: I64Vec2, bits: u64| {
            let columns =
                |low: i64, high: i64| (low + 1).max(0)..(high + 1).min(ColumnPainter::SIDE as i64);
            if bits != 0 {
                let brush = brush(painter, block);
                for x in columns(low.x, high.x) {
                    columns(low.y, high.y)
                        .for_each(|z| painter.paint(brush, x as usize, z as usize, bits));
                }
            }
        };
        // A coarse trunk is too thick, so fewer trees get one. The other trees' crowns are lowered
        // to the ground.
        let has_trunk = level == 0 || (level == 1 && self.trunk_blocks % 2 == 0);
        if has_trunk {
            let trunk = ColumnPainter::run(y(0)..y(self.trunk_blocks));
            fill(Block::Log, self.root >> level, (self.root >> level) + 1, trunk);
        }
        // At the coarsest level a crown is its first and widest box, at three quarters of its height.
        let lump = [(self.crown[0].0, [0, self.crown_blocks() * 3 / 4])];
        for &(reach, [start, end]) in if level < COARSEST_LEVEL { self.crown } else { &lump } {
            let reach = I64Vec2::from(reach);
            let start = if has_trunk { self.trunk_blocks + start } else { 0 };
            let bits = ColumnPainter::run(y(start)..y(self.trunk_blocks + end));
            fill(
                self.leaves,
                (self.root - reach).map(cells),
                (self.root + reach + 1).map(cells),
                bits,
            );
        }
    }
}

/// Raises the forests of a coarse ground to the height of their trees, in clumps of 2 × 2 cells.
pub(crate) fn raise_canopy(seed: u64, ground: &mut Ground, height: &Field) {
    let Ground { window, tops, cover, .. } = ground;
    let (seed, per_block) = (Stream::Trees.seed(seed, window.level), 1.0 / window.cell_blocks());
    let (clump_blocks, first) = (CLUMP_BLOCKS * (8.0 * per_block).sqrt(), window.first >> 1_u8);
    let is_forest = |cover| (cover == Block::OakFloor) | (cover == Block::PineFloor);
    let (side, mut trees) = (window.side, Field::zero(*window));
    vectorised!({
        let rows = trees.values.chunks_exact_mut(2 * side).zip(cover.chunks_exact(2 * side));
        for (z, (trees, cover)) in (first.y..).zip(rows) {
            if cover.iter().fold(false, |any, &cover| any | is_forest(cover)) {
                let (near, far) = trees.as_chunks_mut().0.split_at_mut(side / 2);
                for (x, (near, far)) in (first.x..).zip(near.iter_mut().zip(far)) {
                    let blocks = CANOPY_BLOCKS + clump_blocks * signed(hash(seed, [x, z]), 0);
                    [*near, *far] = [[blocks; 2]; 2];
                }
            }
        }
        let heights = height.values.iter().zip(&*trees.values);
        for ((foot, cover), (height, trees)) in tops.iter_mut().zip(cover).zip(heights) {
            let canopy =
                if *cover == Block::OakFloor { Block::OakCanopy } else { Block::PineCanopy };
            let (raised, is_raised) = (top((height + trees) * per_block), is_forest(*cover));
            *foot = select_unpredictable(is_raised, raised, *foot);
            *cover = select_unpredictable(is_raised, canopy, *cover);
        }
    });
}
