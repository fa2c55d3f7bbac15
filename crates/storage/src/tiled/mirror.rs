//! Mirrored repetition: reads a node of the endless world out of the part that is repeated.

use farfield_profile::zone;
use glam::IVec3;

use crate::{
    BlockBox, CellPos, Cells, Chunk, Class, EDGE, Fill, MaterialTable, NodeKey, VoxelSource,
};

/// A node's cells along X or Z, each mapped to the source's cell that it shows.
struct Fold {
    cells: [i64; EDGE],
    /// The same, but moved inwards from the part's edge. A coarse cell there has the colour of the
    /// cliff where the source ends.
    inner_cells: [i64; EDGE],
    /// The lowest and the highest of the source's nodes that the node or its descendants show.
    nodes: [i32; 2],
}

impl Fold {
    fn new(part: BlockBox, key: NodeKey, axis: usize) -> Self {
        let (low, size, width) = (part.min.0[axis], part.size()[axis], key.cell_blocks());
        let fold = |block: i64| {
            let within = (block - low).rem_euclid(2 * size);
            low + within.min(2 * size - 1 - within)
        };
        // Coarse cells that lie partly outside the part are avoided.
        let (first, last) = ((low + width - 1) >> key.level, ((low + size) >> key.level) - 1);
        let (start, margin) = (key.origin().0[axis], i64::from(key.level > 0));
        let cells = std::array::from_fn(|n| {
            (fold(start + n as i64 * width + width / 2) >> key.level).clamp(first, last)
        });
        let inner_cells = cells.map(|cell| cell.clamp(first + margin, last - margin));
        let shown = cells.iter().chain(&inner_cells).map(|cell| cell << key.level);
        let [least, most] = shown.fold([i64::MAX, i64::MIN], |[a, b], c| [a.min(c), b.max(c)]);
        // Finer cells may show blocks a little beyond those of the node's own.
        let ends = [fold(start), fold(start + EDGE as i64 * width - 1)];
        let holds = |block: i64| (block - start).rem_euclid(2 * size) < EDGE as i64 * width;
        let least = if holds(low) { low } else { least.min(ends[0]).min(ends[1]) };
        let most = if holds(low + size) { low + size - 1 } else { most.max(ends[0]).max(ends[1]) };
        let nodes = [least, most].map(|block| (block >> (key.level + 5)) as i32);
        Self { cells, inner_cells, nodes }
    }
}

/// The source's nodes that a node shows.
fn pieces(key: NodeKey, [x, z]: [&Fold; 2]) -> impl Iterator<Item = NodeKey> + use<> {
    let ([x0, x1], [z0, z1]) = (x.nodes, z.nodes);
    (z0..=z1).flat_map(move |z| {
        (x0..=x1).map(move |x| NodeKey::new(key.level, IVec3::new(x, key.index.y, z)))
    })
}

/// The [`Fill`] of a node that is no wider than two copies of `part`.
pub(super) fn fill(source: &dyn VoxelSource, part: BlockBox, key: NodeKey) -> Fill {
    let [x, z] = [0, 2].map(|axis| Fold::new(part, key, axis));
    let all_air = pieces(key, [&x, &z]).all(|piece| source.is_air(piece));
    // A buried node also needs its neighbours' outermost cells, which may come from other pieces.
    let is_buried = |key: NodeKey| {
        let [x, z] = [0, 2].map(|axis| Fold::new(part, key, axis));
        pieces(key, [&x, &z]).all(|piece| source.fill(piece) == Fill::Solid)
    };
    let around = [IVec3::ZERO, IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z];
    match all_air {
        true => Fill::Air,
        false if around.into_iter().all(|step| is_buried(key.offset(step))) => Fill::Solid,
        false => Fill::Mixed,
    }
}

/// The cells of a node of level 0, or of one that is no wider than two copies of `part`.
pub(super) fn chunk(
    source: &dyn VoxelSource,
    part: BlockBox,
    key: NodeKey,
    materials: &MaterialTable,
) -> Chunk {
    let _zone = zone!("mirror tiles");
    let [xs, zs] = [0, 2].map(|axis| Fold::new(part, key, axis));
    let pieces = pieces(key, [&xs, &zs]).filter(|piece| !source.is_air(*piece));
    let pieces = Vec::from_iter(pieces.map(|piece| (piece, source.node(piece).chunk.cells())));
    if pieces.is_empty() {
        return Chunk::AIR;
    }
    let mut cells = gather(&pieces, [&xs.cells, &zs.cells]);
    if (xs.cells, zs.cells) != (xs.inner_cells, zs.inner_cells) {
        let inner = gather(&pieces, [&xs.inner_cells, &zs.inner_cells]);
        let is_opaque = |id| materials.class(id, key.level) == Some(Class::Opaque);
        for cell in CellPos::all() {
            if cells[cell] != inner[cell] && is_opaque(cells[cell]) && is_opaque(inner[cell]) {
                cells[cell] = inner[cell];
            }
        }
    }
    Chunk::pack(&cells, materials, key.level)
}

/// The cells of `pieces` at the given coordinates along X and Z.
fn gather(pieces: &[(NodeKey, Cells)], [xs, zs]: [&[i64; EDGE]; 2]) -> Cells {
    let mut cells = Cells::default();
    for (piece, from) in pieces {
        let within = |shown: &[i64; EDGE], index: i32| {
            let shown = shown.iter().enumerate().filter(|(_, at)| **at >> 5 == index.into());
            Vec::from_iter(shown.map(|(own, at)| (own, (at & 31) as usize)))
        };
        let (xs, zs) = (within(xs, piece.index.x), within(zs, piece.index.z));
        for (y, &(z, from_z)) in (0..EDGE).flat_map(|y| zs.iter().map(move |z| (y, z))) {
            let (from, to) = (from.row(y, from_z), cells.row_mut(y, z));
            xs.iter().for_each(|&(x, from_x)| to[x] = from[from_x]);
        }
    }
    cells
}
