//! The height of any world's surface, read from its nodes at one level.

use farfield_storage::{CellPos, Chunk, Class, EDGE, Fill, NodeKey, Plane, VoxelSource};
use glam::{DVec2, DVec3, I64Vec2, IVec2, IVec3};
use rustc_hash::FxHashMap;

/// The surface of an endless world is searched for within this many blocks of y = 0.
const ENDLESS_REACH_BLOCKS: i64 = 1 << 15;

/// The top of each column of a node, by z and then x.
type Tops = [[Option<Top>; EDGE]; EDGE];

#[derive(Clone, Copy)]
struct Top {
    y: i32,
    is_liquid: bool,
}

pub(super) struct Heights<'a> {
    source: &'a dyn VoxelSource,
    level: u8,
    known: FxHashMap<IVec2, Box<Tops>>,
}

impl<'a> Heights<'a> {
    pub(super) fn new(source: &'a dyn VoxelSource, level: u8) -> Self {
        Self { source, level, known: FxHashMap::default() }
    }

    /// The height of the land or the water at x and z, or `None` if the column is all air.
    pub(super) fn at(&mut self, place: DVec2) -> Option<f64> {
        self.top(place).map(|top| top.y.into())
    }

    /// Whether the column at x and z has something in it, and no liquid on top.
    pub(super) fn is_land(&mut self, place: DVec2) -> bool {
        self.top(place).is_some_and(|top| !top.is_liquid)
    }

    fn top(&mut self, place: DVec2) -> Option<Top> {
        let cell = place.floor().as_i64vec2() >> self.level;
        let (column, within) = ((cell >> 5_u8).as_ivec2(), (cell & 31).as_usizevec2());
        let tops =
            self.known.entry(column).or_insert_with(|| tops(self.source, self.level, column));
        tops[within.y][within.x]
    }

    /// The centre of the top face of the highest cell within `radius_blocks` of `centre` on each
    /// axis. Ties go to the cell nearest to `centre`.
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

/// Finds the surface heights in one column of nodes, by descending it until every column of cells
/// has hit something.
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
        let fill = source.fill(key);
        let chunk = (fill == Fill::Mixed).then(|| source.node(key).chunk);
        let cells = chunk.as_ref().map_or(Plane::FULL, Chunk::occupied);
        for (y, z) in (0..EDGE).rev().flat_map(|y| (0..EDGE).map(move |z| (y, z))) {
            let mut met = cells[y][z] & open[z];
            open[z] &= !met;
            while met != 0 {
                let top = key.origin().0.y + (y as i64 + 1) * key.cell_blocks();
                let x = met.trailing_zeros() as usize;
                let class = chunk.as_ref().and_then(|chunk| chunk.class(CellPos::new(x, y, z)));
                let is_liquid = fill == Fill::Submerged || class == Some(Class::Liquid);
                tops[z][x] = Some(Top { y: top as i32, is_liquid });
                met &= met - 1;
            }
        }
    }
    tops
}
