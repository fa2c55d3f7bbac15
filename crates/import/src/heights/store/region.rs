//! Sets of cells as a bit mask for each page, and the flood fill that finds connected ones.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::mip::Mip;
use super::pages::{PAGE, SIDE};
use crate::heights::grid::{FOUR_WAYS, VOID};

/// A row of a page in each word, with its western cell in the lowest bit.
pub(super) type Mask = [u128; PAGE];
const EMPTY: Mask = [0; PAGE];
pub(super) const FULL: Mask = [!0; PAGE];

/// No mask of a region is empty.
#[derive(Clone, Default)]
pub(super) struct Region(pub(super) FxHashMap<IVec2, Arc<Mask>>);

/// A mask for a region, unless it is empty. Full masks share their memory, so oceans take little.
pub(super) fn shared(mask: Mask) -> Option<Arc<Mask>> {
    static SHARED_FULL: LazyLock<Arc<Mask>> = LazyLock::new(|| Arc::new(FULL));
    (mask != EMPTY).then(|| if mask == FULL { SHARED_FULL.clone() } else { Arc::new(mask) })
}

/// The cells of a page whose heights pass a test. A page that is missing is all void.
pub(super) fn select(mip: &Mip, key: IVec2, test: impl Fn(i32) -> bool) -> Mask {
    let (page, on_map) = (mip.page(key), mip.on_map(key));
    let word = |run: &[i32]| run.iter().rev().fold(0, |bits, y| bits << 1 | u32::from(test(*y)));
    let mut mask = EMPTY;
    for (y, bits) in mask.iter_mut().enumerate().take(on_map.y as usize) {
        let row = page.as_ref().map_or(&[VOID; PAGE][..], |page| &page.heights[y * PAGE..][..PAGE]);
        *bits = row.chunks(32).rev().fold(0, |bits, run| bits << 32 | u128::from(word(run)));
        *bits &= !0 >> (SIDE - on_map.x);
    }
    mask
}

/// The cells of a mask, counted from its corner.
pub(super) fn cells(mask: Mask) -> impl Iterator<Item = IVec2> {
    (0..).zip(mask).flat_map(|(y, row)| columns(row).map(move |x| IVec2::new(x, y)))
}

pub(super) fn columns(row: u128) -> impl Iterator<Item = i32> {
    let rests = std::iter::successors(Some(row), |bits| Some(bits & bits.wrapping_sub(1)));
    rests.take_while(|bits| *bits != 0).map(|bits| bits.trailing_zeros() as i32)
}

/// The cells of a page whose neighbour towards `way` is in `own`, or in `next`, the page beyond.
pub(super) fn beside(own: &Mask, next: &Mask, way: IVec2) -> Mask {
    std::array::from_fn(|y| match (way.x, y as i32 + way.y) {
        (-1, _) => own[y] << 1 | next[y] >> (PAGE - 1),
        (1, _) => own[y] >> 1 | next[y] << (PAGE - 1),
        (_, row @ 0..SIDE) => own[row as usize],
        _ => next[PAGE - 1 - y],
    })
}

pub(super) fn combined(a: &Mask, b: &Mask, rule: impl Fn(u128, u128) -> u128) -> Mask {
    std::array::from_fn(|y| rule(a[y], b[y]))
}

/// Grows `mask` to all the cells of `open` that are connected to it.
fn spread(mask: &mut Mask, open: &Mask) {
    // The carry of an addition runs from each seed to the end of its run.
    let eastward = |seeds: u128, open: u128| (open.wrapping_add(seeds) ^ open) & open | seeds;
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for y in (0..PAGE).chain((0..PAGE).rev()) {
            let near = mask[y.max(1) - 1] | mask[(y + 1).min(PAGE - 1)];
            let seeds = (near | mask[y] | mask[y] << 1 | mask[y] >> 1) & open[y];
            if seeds != mask[y] {
                let east = eastward(seeds, open[y]).reverse_bits();
                (mask[y], has_grown) =
                    (eastward(east, open[y].reverse_bits()).reverse_bits(), true);
            }
        }
    }
}

impl Region {
    pub(super) fn mask(&self, key: IVec2) -> &Mask {
        self.0.get(&key).map_or(&EMPTY, |mask| mask)
    }

    pub(super) fn set(&mut self, key: IVec2, mask: Mask) {
        self.0.remove(&key);
        self.0.extend(shared(mask).map(|mask| (key, mask)));
    }

    pub(super) fn contains(&self, cell: IVec2) -> bool {
        self.mask(cell / SIDE)[(cell.y % SIDE) as usize] >> (cell.x % SIDE) & 1 == 1
    }

    pub(super) fn with(mut self, cells: impl IntoIterator<Item = IVec2>) -> Self {
        for cell in cells {
            let mask = Arc::make_mut(self.0.entry(cell / SIDE).or_insert_with(|| EMPTY.into()));
            mask[(cell.y % SIDE) as usize] |= 1 << (cell.x % SIDE);
        }
        self
    }

    /// Changes the pages that `other` has, by a rule on the rows of both.
    pub(super) fn combine(&mut self, other: &Self, rule: impl Fn(u128, u128) -> u128) {
        for (key, mask) in &other.0 {
            self.set(*key, combined(self.mask(*key), mask, &rule));
        }
    }

    /// All the cells that are connected to this region by their sides, among those that `open` gives
    /// for each page.
    pub(super) fn flooded(mut self, mut open: impl FnMut(IVec2) -> Mask) -> Self {
        let mut queue = VecDeque::from_iter(self.0.keys().copied());
        while let Some(key) = queue.pop_front() {
            let (mut mask, passable) = (*self.mask(key), open(key));
            spread(&mut mask, &passable);
            self.set(key, mask);
            for way in FOUR_WAYS {
                let (edge, next) = (beside(&EMPTY, &mask, -way), *self.mask(key + way));
                if combined(&edge, &next, |edge, next| edge & !next) != EMPTY {
                    let entered = combined(&edge, &open(key + way), |edge, open| edge & open);
                    let grown = combined(&next, &entered, |next, entered| next | entered);
                    if grown != next {
                        self.set(key + way, grown);
                        queue.push_back(key + way);
                    }
                }
            }
        }
        self
    }

    /// The cell across each side of the region's outline, with its height. Beyond the map that is
    /// [`VOID`].
    pub(super) fn shore(&self, mip: &Mip) -> impl Iterator<Item = (IVec2, i32)> {
        let sides = self.0.iter().flat_map(|page| FOUR_WAYS.map(|way| (page, way)));
        let mut last = (IVec2::MIN, None);
        let outside = sides.flat_map(|((key, mask), way)| {
            let outline = combined(mask, &beside(mask, self.mask(key + way), way), |a, b| a & !b);
            cells(outline).map(move |cell| key * SIDE + cell + way)
        });
        outside.map(move |cell| {
            if last.0 != cell / SIDE {
                last = (cell / SIDE, mip.page(cell / SIDE));
            }
            let page = last.1.as_ref().filter(|_| mip.contains(cell));
            (
                cell,
                page.map_or(VOID, |it| it.heights[(cell.y % SIDE * SIDE + cell.x % SIDE) as usize]),
            )
        })
    }
}
