//! Reading a landscape's heights at the columns of a node.

use std::array::from_fn;

use farfield_storage::{ColumnPainter, EDGE, NodeKey};
use glam::IVec2;

use super::Landscape;
use crate::heights::grid::{VOID, bilinear};
use crate::heights::store::{Kind, Pyramid, Window};

pub(super) const SIDE: usize = ColumnPainter::SIDE;

/// The two texels on either side of a position, along one axis.
#[derive(Clone, Copy)]
pub(super) struct Tap {
    before: i32,
    after: i32,
    fraction: f64,
}

/// The ground at a position between four texels.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) steps: f64,
    /// As it is stored.
    pub(super) slope: f64,
    /// Whether a basin or a lake is among the four, which keeps the sea out.
    pub(super) is_inland: bool,
    /// The height of a lake among the four, and whether that lake is the nearest of them.
    pub(super) lake: Option<(i32, bool)>,
}

/// The ground between four texels, unless the nearest is a hole.
#[inline]
pub(super) fn sample(window: &Window, x: Tap, z: Tap) -> Option<Sample> {
    let four = [[x.before, z.before], [x.after, z.before], [x.before, z.after], [x.after, z.after]];
    let four = four.map(|texel| window.index(texel.into()));
    let nearest = four[usize::from(x.fraction >= 0.5) + 2 * usize::from(z.fraction >= 0.5)];
    let height = Some(window.heights[nearest]).filter(|height| *height != VOID)?;
    let heights =
        four.map(|at| if window.heights[at] == VOID { height } else { window.heights[at] });
    let is_inland = four.iter().any(|at| window.kinds[*at] != Kind::Open);
    let is_lake = |at: &usize| window.kinds[*at] == Kind::Lake;
    let lake = is_inland.then(|| [nearest].into_iter().chain(four).find(is_lake)).flatten();
    Some(Sample {
        steps: bilinear(heights.map(f64::from), x.fraction, z.fraction),
        slope: bilinear(four.map(|at| window.slopes[at].into()), x.fraction, z.fraction),
        is_inland,
        lake: lake.map(|at| (window.heights[at], at == nearest)),
    })
}

/// The highest texel whose centre is within `reach` texels of a position. A cell that is wider than
/// a texel could miss a thin wall by interpolation.
pub(super) fn highest_within(window: &Window, x: Tap, z: Tap, reach: f64) -> f64 {
    let near = |tap: Tap| {
        let both = [(tap.before, tap.fraction), (tap.after, 1.0 - tap.fraction)];
        both.into_iter().filter(move |(_, off)| *off <= reach).map(|(texel, _)| texel)
    };
    let texels = near(z).flat_map(|z| near(x).map(move |x| IVec2::new(x, z)));
    texels.map(|texel| window.height(texel)).fold(0, i32::max).into()
}

/// The centre of one of the painter's columns, along x (0) or z (1).
#[inline]
pub(super) fn centre_blocks(key: NodeKey, axis: usize, column: usize) -> f64 {
    let cell = i64::from(key.index[2 * axis]) * EDGE as i64 + column as i64 - 1;
    (cell as f64 + 0.5) * key.cell_blocks() as f64
}

impl Landscape {
    /// The coarsest mip whose texels are no wider than a node's cells. Where one side of a texel is
    /// much the shorter, it is coarser still, so that a node reads a bounded number.
    pub(super) fn mip(&self, key: NodeKey) -> usize {
        let texels = key.cell_blocks() as f64 / self.shape.cell_blocks;
        let texels = texels.min_element().max(texels.max_element() / 4.0);
        ((texels as u64).max(1).ilog2() as usize).min(self.pyramid.mips.len() - 1)
    }

    /// The tap at the centre of one of the painter's columns, along x (0) or z (1).
    fn tap(&self, key: NodeKey, mip: usize, axis: usize, column: usize) -> Tap {
        let last = self.pyramid.mips[mip].size[axis] - 1;
        let texel_blocks = self.shape.cell_blocks[axis] * f64::from(1 << mip);
        let texel = (centre_blocks(key, axis, column) / texel_blocks - 0.5).clamp(0.0, last.into());
        let before = texel as i32;
        Tap { before, after: (before + 1).min(last), fraction: texel - f64::from(before) }
    }

    /// The taps of all the painter's columns, and the texels that they `read`.
    pub(super) fn taps(
        &self,
        key: NodeKey,
        mip: usize,
        read: fn(&Pyramid, usize, IVec2, IVec2) -> Window,
    ) -> ([[Tap; SIDE]; 2], Window) {
        let [xs, zs] = [0, 1].map(|axis| from_fn::<_, SIDE, _>(|n| self.tap(key, mip, axis, n)));
        let last = IVec2::new(xs[SIDE - 1].after, zs[SIDE - 1].after);
        ([xs, zs], read(&self.pyramid, mip, IVec2::new(xs[0].before, zs[0].before), last))
    }

    /// Bounds in blocks on the ground that a node and its descendants read: the lowest unless there
    /// may be a hole, and the highest unless there is nothing else.
    pub(super) fn range(&self, key: NodeKey) -> [Option<i64>; 2] {
        /// Up to this many cells across, the cells are read.
        const FEW: i32 = 40;
        let mip = self.mip(key);
        let [x, z] = [0, 1].map(|axis| [0, SIDE - 1].map(|end| self.tap(key, mip, axis, end)));
        let first = IVec2::new(x[0].before, z[0].before) << mip as i32;
        let last =
            ((IVec2::new(x[1].after, z[1].after) + 1) << mip as i32).min(self.shape.cells) - 1;
        let [low, high] = self.pyramid.range_between(first, last);
        if mip > 0 || (last - first).max_element() > FEW || low == high || (low == VOID) {
            return [low, high]
                .map(|steps| (steps != VOID).then(|| self.shape.blocks(steps.into())));
        }
        // A node may be far smaller than a cell. A bilinear patch has its extremes at its corners,
        // so the ends and the centres of the cells between them give the exact range.
        let window = self.pyramid.heights(0, first, last);
        let stops = |[from, to]: [Tap; 2]| {
            let centre = |n| Tap { before: n, after: n, fraction: 0.0 };
            (from.before + 1..=to.before).map(centre).chain([from, to])
        };
        let samples = stops(z).flat_map(|z| stops(x).map(move |x| (x, z)));
        let heights = samples.filter_map(|(x, z)| sample(&window, x, z));
        // A basin counts as reaching the coast, as it does in the pyramid's bounds.
        let has_basin = window.kinds.iter().any(|kind| *kind != Kind::Open);
        let start =
            [high, if has_basin { low.max(self.shape.coast()) } else { low }].map(f64::from);
        let [low, high] =
            heights.fold(start, |[low, high], at| [low.min(at.steps), high.max(at.steps)]);
        [low - 1e-3, high + 1e-3].map(|steps| Some(self.shape.blocks(steps)))
    }
}
