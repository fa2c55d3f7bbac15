//! The height of any world's surface, read from its nodes at one level.

use farfield_storage::{EDGE, Fill, NodeKey, VoxelSource};
use glam::{DVec2, DVec3, I64Vec2, IVec2, IVec3};
use rustc_hash::FxHashMap;

/// An endless world's surface is looked for within this many blocks of y = 0.
const ENDLESS_REACH_BLOCKS: i64 = 1 << 15;

/// The top of each column of a node, by z and then x.
type Tops = [[Option<i32>; EDGE]; EDGE];

pub(super) struct Heights<'a> {
    source: &'a dyn VoxelSource,
    level: u8,
    known: FxHashMap<IVec2, Box<Tops>>,
}

impl<'a> Heights<'a> {
    pub(super) fn new(source: &'a dyn VoxelSource, level: u8) -> Self {
        Self { source, level, known: FxHashMap::default() }
    }

    /// The top of the land or the water at x and z, unless there is nothing but air.
    pub(super) fn at(&mut self, place: DVec2) -> Option<f64> {
        let cell = place.floor().as_i64vec2() >> self.level;
        let (column, within) = ((cell >> 5_u8).as_ivec2(), (cell & 31).as_usizevec2());
        let tops =
            self.known.entry(column).or_insert_with(|| tops(self.source, self.level, column));
        tops[within.y][within.x].map(f64::from)
    }

    /// The middle of the top of the highest cell within `radius_blocks` of `centre` on each axis.
    /// Of several that are as high, the nearest to the centre.
    pub(super) fn summit(&mut self, centre: DVec2, radius_blocks: f64) -> Option<DVec3> {
        let cell_blocks = f64::from(1 << self.level);
        let (middle, reach) =
            ((centre / cell_blocks).floor(), (radius_blocks / cell_blocks) as i64);
        let steps =
            (-reach..=reach).flat_map(|z| (-reach..=reach).map(move |x| I64Vec2::new(x, z)));
        let top = |step: I64Vec2| {
            let place = (middle + step.as_dvec2() + 0.5) * cell_blocks;
            Some((DVec3::new(place.x, self.at(place)?, place.y), step.length_squared()))
        };
        let highest =
            steps.filter_map(top).max_by(|a, b| a.0.y.total_cmp(&b.0.y).then(b.1.cmp(&a.1)));
        highest.map(|(point, _)| point)
    }
}

/// Walks down one column of the octree, from the top, until every cell has met something.
fn tops(source: &dyn VoxelSource, level: u8, column: IVec2) -> Box<Tops> {
    let endless = [-ENDLESS_REACH_BLOCKS, ENDLESS_REACH_BLOCKS];
    let [low, high] = source.bounds().map_or(endless, |bounds| [bounds.min.0.y, bounds.max.0.y]);
    let first = level.max(((high - low).max(1).ilog2() as u8).saturating_sub(7));
    let [low, high] = [low, high - 1].map(|y| (y >> (first + 5)) as i32);
    let mut stack = Vec::from_iter((low..=high).map(|y| (first, y)));
    let (mut tops, mut open) = (Box::<Tops>::default(), [u32::MAX; EDGE]);
    while let Some((at, y)) = stack.pop().filter(|_| open != [0; EDGE]) {
        let index = column >> (at - level);
        let key = NodeKey::new(at, IVec3::new(index.x, y, index.y));
        if source.is_air(key) {
            continue;
        } else if at > level {
            stack.extend([(at - 1, 2 * y), (at - 1, 2 * y + 1)]);
            continue;
        }
        let cells = match source.fill(key) {
            Fill::Mixed => source.node(key).chunk.occupied(),
            _ => farfield_storage::Plane::FULL,
        };
        for (y, z) in (0..EDGE).rev().flat_map(|y| (0..EDGE).map(move |z| (y, z))) {
            let mut met = cells[y][z] & open[z];
            open[z] &= !met;
            while met != 0 {
                let top = key.origin().0.y + (y as i64 + 1) * key.cell_blocks();
                tops[z][met.trailing_zeros() as usize] = Some(top as i32);
                met &= met - 1;
            }
        }
    }
    tops
}
