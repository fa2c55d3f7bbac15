//! Finds the part of a bounded world that can be repeated without gaps.

use std::cmp::Reverse;

use glam::{I64Vec2, IVec2, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{BlockBox, BlockPos, EDGE, Fill, NodeKey, Slice, VoxelSource};

/// The search descends to the first level that has more columns of nodes, or more nodes, than this.
const ENOUGH_COLUMNS: usize = 1 << 14;
const ENOUGH_NODES: usize = 1 << 20;
const FULL: Slice = [!0; EDGE];

/// A set of columns of cells. Each column of nodes has bit x of row z set for its members.
type Footprint = FxHashMap<IVec2, Slice>;

/// The largest box of a bounded world that has a block in every column, and whose sides along X and
/// Z are powers of two. Ties go to the squarest, and then to the lowest z and x. `None` if the
/// world is endless or empty.
///
/// A world of more than about 4,096 × 4,096 columns is searched at a coarse level. Saves of
/// imported worlds repeat the search, so its result must not change.
pub fn largest_whole_part(source: &dyn VoxelSource) -> Option<BlockBox> {
    let bounds = source.bounds()?;
    let (level, mut wide) = footprint(source, bounds);
    let mut best = None;
    // Morphological erosion: after each doubling, a column remains if the rectangle that starts at
    // it is whole.
    let mut width = 1;
    while !wide.is_empty() {
        let (mut deep, mut depth) = (wide.clone(), 1);
        while let Some([z, x]) = first_column(&deep) {
            best = best.max(Some((width * depth, width.min(depth), Reverse([z, x]), width, depth)));
            (deep, depth) = (eroded(&deep, I64Vec2::Y * depth), 2 * depth);
        }
        (wide, width) = (eroded(&wide, I64Vec2::X * width), 2 * width);
    }
    let (.., Reverse([z, x]), width, depth) = best?;
    let corner = |x: i64, y, z: i64| BlockPos::new(x << level, y, z << level);
    Some(BlockBox::new(corner(x, bounds.min.0.y, z), corner(x + width, bounds.max.0.y, z + depth)))
}

/// The level that is searched, and its columns that hold anything and lie wholly within `bounds`.
fn footprint(source: &dyn VoxelSource, bounds: BlockBox) -> (u8, Footprint) {
    let (mut level, mut keys) = (NodeKey::ROOT_LEVEL, NodeKey::roots().to_vec());
    loop {
        keys.retain(|key| !source.is_air(*key));
        let columns = FxHashSet::from_iter(keys.iter().map(|key| key.index.xz())).len();
        if level == 0 || columns > ENOUGH_COLUMNS || keys.len() > ENOUGH_NODES {
            break;
        }
        (level, keys) = (level - 1, keys.into_iter().flat_map(NodeKey::children).collect());
    }
    // The lowest node usually fills its whole column, and the others are then not read.
    keys.sort_by_key(|key| key.index.y);
    let mut footprint = Footprint::default();
    for key in keys {
        let rows = footprint.entry(key.index.xz()).or_default();
        if *rows == FULL || source.fill(key) != Fill::Mixed {
            *rows = FULL;
            continue;
        }
        for slice in source.node(key).chunk.occupied().0 {
            rows.iter_mut().zip(slice).for_each(|(row, cells)| *row |= cells);
        }
    }
    let [low, high] = [bounds.min.0.xz() + (1 << level) - 1, bounds.max.0.xz()].map(|c| c >> level);
    footprint.retain(|index, rows| {
        let origin = index.as_i64vec2() * EDGE as i64;
        let below = |x: i64| !u32::MAX.unbounded_shl((x - origin.x).clamp(0, 32) as u32);
        for (z, row) in (origin.y..).zip(&mut *rows) {
            *row &= if (low.y..high.y).contains(&z) { below(high.x) & !below(low.x) } else { 0 };
        }
        *rows != [0; EDGE]
    });
    (level, footprint)
}

/// The lowest column, as z and x.
fn first_column(footprint: &Footprint) -> Option<[i64; 2]> {
    let first = |(index, rows): (&IVec2, &Slice)| {
        let (origin, z) =
            (index.as_i64vec2() * EDGE as i64, rows.iter().position(|row| *row != 0)?);
        Some([origin.y + z as i64, origin.x + i64::from(rows[z].trailing_zeros())])
    };
    footprint.iter().filter_map(first).min()
}

/// The columns that have another column `step` further on. The step lies along one axis.
fn eroded(footprint: &Footprint, step: I64Vec2) -> Footprint {
    let (nodes, cells) = ((step >> 5_u8).as_ivec2(), (step & 31).as_usizevec2());
    let erode = |(&index, rows): (&IVec2, &Slice)| {
        let [near, far] = [index + nodes, index + nodes + step.signum().as_ivec2()]
            .map(|index| footprint.get(&index).unwrap_or(&[0; EDGE]));
        let further = |z: usize| match z + cells.y {
            z @ EDGE.. => far[z - EDGE],
            z => ((u64::from(far[z]) << EDGE | u64::from(near[z])) >> cells.x) as u32,
        };
        let rows: Slice = std::array::from_fn(|z| rows[z] & further(z));
        (rows != [0; EDGE]).then_some((index, rows))
    };
    footprint.iter().filter_map(erode).collect()
}
