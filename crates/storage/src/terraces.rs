//! Estimates an appearance map from a node's own cells, for a source that knows no better.
//!
//! A slope is quantised into a staircase of cells. A line through the middles of its steps recovers the
//! slope. Whatever is not such a staircase, like a wall, a bump or an overhang, keeps its faces.

use farfield_profile::zone;

use crate::apron::PADDED;
use crate::{AppearanceMap, CellPos, Class, Cover, EDGE, Facing, Node, Texel};

/// On a steeper slope the steps are too close to show as lines, and their faces are the better picture.
const STEEPEST: f32 = 0.26;
/// A ridge or a groove of up to this many cells across is a feature, and not a terrace.
const FEATURE_CELLS: usize = 5;
/// Ground that does not reach the node's floor may be this many cells thick, as a mesh's surface is.
const SHEET_CELLS: u32 = 3;

/// The heights in cells along one line of columns, with the apron's at both ends. A column that is not
/// plain ground has none.
type Profile = [Option<i8>; PADDED];

/// A node of `level`, with the map that its cells suggest. The steps of full detail are real.
pub(crate) fn with_terraces(node: Node, level: u8) -> (Node, Option<AppearanceMap>) {
    let map = if level > 0 { AppearanceMap::of_terraces(&node) } else { None };
    (node, map)
}

impl AppearanceMap {
    /// The map of the staircases on a node's ground, or `None` if the node has no ground.
    fn of_terraces(node: &Node) -> Option<Self> {
        let _zone = zone!("find terraces");
        (node.chunk.has(Class::Opaque) && !node.chunk.is_all(Class::Opaque)).then_some(())?;
        let heights = heights(node);
        let along_z: [_; EDGE] = std::array::from_fn(|x| slopes(&heights[x + 1]));
        let mut map = Self::default();
        for (z, texels) in map.0.iter_mut().enumerate() {
            let along_x = slopes(&std::array::from_fn(|x| heights[x][z + 1]));
            for (x, texel) in texels.iter_mut().enumerate() {
                if let (Some(top @ 1..), Some(by_x), Some(by_z)) =
                    (heights[x + 1][z + 1], along_x[x], along_z[x][z])
                    && (f32::MIN_POSITIVE..=STEEPEST).contains(&by_x.abs().max(by_z.abs()))
                {
                    let cell = CellPos::new(x, top as usize - 1, z);
                    *texel = Texel::new([by_x, by_z], 0.0, Cover::of(node.chunk.material(cell)));
                }
            }
        }
        Some(map)
    }
}

/// The profiles along z, for each x. Heights count from the node's floor, and end in the apron.
fn heights(node: &Node) -> [Profile; PADDED] {
    let mut inner = node.chunk.opaque().clone();
    inner.swap_bits_and_slices();
    let wall = |side| node.apron.opaque(side);
    let column = |x: usize, z: usize| match (x, z) {
        (0, _) => wall(Facing::NegX)[z],
        (33, _) => wall(Facing::PosX)[z],
        (_, 0 | 33) => {
            let rows = wall(if z == 0 { Facing::NegZ } else { Facing::PosZ });
            rows.iter().rev().fold(0, |bits, row| bits << 1 | row >> x & 1)
        }
        _ => {
            let [below, above] = [Facing::NegY, Facing::PosY].map(|side| wall(side)[z] >> x & 1);
            below | u64::from(inner[x - 1][z - 1]) << 1 | above << (EDGE + 1)
        }
    };
    let height = |bits: u64| {
        let (top, cells) = (u64::BITS - bits.leading_zeros(), bits.count_ones());
        let is_sheet = cells <= SHEET_CELLS && top == bits.trailing_zeros() + cells;
        // A column that reaches the apron's top may be of any height.
        ((top == cells || is_sheet) && top < PADDED as u32).then_some(top as i8 - 1)
    };
    std::array::from_fn(|x| std::array::from_fn(|z| height(column(x, z))))
}

/// The rise over run of each inner column of a profile, unless the column keeps its faces.
fn slopes(heights: &Profile) -> [Option<f32>; EDGE] {
    // The rise into a column from the one before it.
    let rise = |n: usize| Some((*heights.get(n)?)? - heights[n.checked_sub(1)?]?);
    // A rise of several cells belongs to a slope only if another follows or precedes it at once.
    let stair = |n: usize| {
        let continues = |own: i8, other| {
            rise(other).is_some_and(|it: i8| it.signum() == own.signum() && (own - it).abs() <= 2)
        };
        rise(n).filter(|&own| own.abs() == 1 || continues(own, n - 1) || continues(own, n + 1))
    };
    let (mut slopes, mut start) = ([None; PADDED], 0);
    for end in (1..=PADDED).filter(|&end| rise(end) != Some(0)) {
        let width = end - start;
        // A terrace that runs out of the node is taken to be twice as wide as the part in sight.
        let slope = match (stair(start), stair(end)) {
            (Some(up), Some(on)) if (up > 0) != (on > 0) && width <= FEATURE_CELLS => None,
            (Some(up), Some(on)) => Some(f32::from(up + on) / (2 * width) as f32),
            (Some(_), None) | (None, Some(_))
                if start > 0 && end < PADDED && width <= FEATURE_CELLS =>
            {
                None
            }
            (Some(only), None) | (None, Some(only)) => {
                Some(f32::from(only) / (2 * width).max(4) as f32)
            }
            (None, None) => Some(0.0),
        };
        slopes[start..end].fill(slope);
        // The column at the top of a wall shows the wall.
        for (column, at, downwards) in [(start, start, 1), (end - 1, end, -1)] {
            if stair(at).is_none() && rise(at).is_none_or(|rise| rise * downwards > 0) {
                slopes[column] = None;
            }
        }
        start = end;
    }
    std::array::from_fn(|n| slopes[n + 1])
}
