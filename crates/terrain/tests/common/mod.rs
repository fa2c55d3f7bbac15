//! Finding and reading the ground of a generated world through its public interface.

use std::sync::Arc;

use farfield_storage::{BlockPos, CellPos, Chunk, EDGE, Fill, MaterialId, NodeKey, VoxelSource};
use glam::{I64Vec3, IVec3};

pub(crate) fn terrain(seed: u64) -> Arc<dyn VoxelSource> {
    farfield_terrain::builtin("terrain", seed, false).unwrap()
}

/// A block at sea level within `radius` of `centre` along x and z.
pub(crate) fn scatter(rng: &mut fastrand::Rng, centre: i64, radius: i64) -> BlockPos {
    let [x, z] = [(); 2].map(|()| centre + rng.i64(-radius..radius));
    BlockPos(I64Vec3::new(x, 0, z))
}

/// The nodes above and below `key` that may have faces, from the top down.
pub(crate) fn mixed_nodes(world: &dyn VoxelSource, key: NodeKey) -> Vec<NodeKey> {
    let heights = (-1000 >> (key.level + 5)..=5000 >> (key.level + 5)).rev();
    let keys = heights.map(|y| NodeKey::new(key.level, IVec3 { y, ..key.index }));
    keys.filter(|&key| world.fill(key) == Fill::Mixed).collect()
}

/// For each of a node's 32 × 32 columns, the y above its highest cell, and that cell's material.
/// `stack` runs from the top down.
pub(crate) fn surface(stack: impl IntoIterator<Item = (NodeKey, Chunk)>) -> Vec<(i64, MaterialId)> {
    let mut tops = vec![None; EDGE * EDGE];
    for (key, chunk) in stack {
        let cells = chunk.cells();
        for (n, top) in tops.iter_mut().enumerate().filter(|(_, top)| top.is_none()) {
            let column = (0..EDGE).map(|y| (y, cells[CellPos::new(n % EDGE, y, n / EDGE)]));
            *top = column.rev().find(|(_, material)| *material != MaterialId::AIR).map(
                |(y, material)| (i64::from(key.index.y) * EDGE as i64 + y as i64 + 1, material),
            );
        }
    }
    tops.into_iter().map(|top| top.expect("the ground has no hole")).collect()
}

/// The [`surface`] of the column of nodes that holds `key`.
pub(crate) fn surface_at(world: &dyn VoxelSource, key: NodeKey) -> Vec<(i64, MaterialId)> {
    surface(mixed_nodes(world, key).into_iter().map(|key| (key, world.node(key).chunk)))
}
