//! Finds the bulk of a bounded world, so that a few far-off blocks do not decide the default view.
//!
//! The world is split into a few thousand occupied nodes. Here a *cluster* is the nodes around one
//! of them, out to the first wide empty gap. The search repeats within the heaviest cluster that
//! stands far enough from the rest.

use glam::I64Vec3;

use farfield_storage::{BlockBox, BlockPos, NodeKey, VoxelSource, occupied_nodes};

/// The search descends to the first level that has more occupied nodes than this.
const ENOUGH_NODES: usize = 1024;
/// How many nodes are tried as the start of a cluster.
const SEEDS: u64 = 16;
/// A narrower cluster counts as this wide, so that a small scene is always kept whole.
const LEAST_WIDTH_BLOCKS: i64 = 64;
/// The gap that sets a cluster apart, in cluster widths, if the rest is at most a tenth of the
/// world.
const FAR_WIDTHS: i64 = 4;
/// The gap that sets a cluster apart even if the rest outweighs it. In a view of everything, such a
/// cluster would be a speck.
const VERY_FAR_WIDTHS: i64 = 16;

/// Where most of a bounded world is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bulk {
    /// The world's bounds, or a smaller box if they are mostly empty space.
    pub bounds: BlockBox,
    /// The lowest corner of the farthest blocks that lie outside the box, if any do.
    pub outlier: Option<BlockPos>,
}

/// A part of the world: its bounding box, and its weight in nodes or in blocks.
#[derive(Clone, Copy, Default)]
struct Part {
    blocks: BlockBox,
    weight: u64,
}

impl Part {
    fn join(self, other: &Self) -> Self {
        Self { blocks: self.blocks.union(other.blocks), weight: self.weight + other.weight }
    }

    fn sum(parts: &[Self]) -> Self {
        parts.iter().fold(Self::default(), Self::join)
    }

    /// The part for a full-detail node, weighted by its count of blocks. `None` if it is all air.
    fn of_chunk(source: &dyn VoxelSource, key: NodeKey) -> Option<Self> {
        let (count, blocks) = source.node(key).chunk.occupancy(key);
        (count > 0).then_some(Self { blocks, weight: count.into() })
    }
}

impl Bulk {
    /// The bulk of a world, or `None` for an endless one.
    pub fn of(source: &dyn VoxelSource) -> Option<Self> {
        let whole = source.bounds()?;
        let mut bulk = Self { bounds: whole, outlier: None };
        while !bulk.bounds.is_empty() {
            let (within, keys) = (bulk.bounds, nodes(source, bulk.bounds));
            let part =
                |key: &NodeKey| Part { blocks: key.blocks().intersection(within), weight: 1 };
            let mut parts = Vec::from_iter(keys.iter().map(part));
            let is_loose = |parts: &[Part]| {
                within != whole || FAR_WIDTHS * width(Part::sum(parts).blocks) < width(whole)
            };
            // Most worlds end here, before any chunk is read.
            if !is_loose(&parts) && clusters(&parts, |_, _| true).is_empty() {
                break;
            }
            if keys.iter().all(|key| key.level == 0) {
                parts = keys.iter().filter_map(|&key| Part::of_chunk(source, key)).collect();
            }
            let all = Part::sum(&parts);
            let stands_apart = |cluster: Part, widths: i64| {
                10 * cluster.weight >= 9 * all.weight
                    || (10 * cluster.weight >= all.weight && widths >= VERY_FAR_WIDTHS)
            };
            let apart = clusters(&parts, stands_apart).into_iter();
            let Some(cluster) = apart.max_by_key(|cluster| cluster.weight) else {
                if is_loose(&parts) && !parts.is_empty() {
                    bulk.bounds = all.blocks;
                }
                break;
            };
            bulk.bounds = cluster.blocks;
            bulk.outlier = bulk.outlier.or_else(|| {
                let farthest = parts.iter().max_by_key(|part| gap(part.blocks, cluster.blocks))?;
                let mut chunks = occupied_nodes(source, farthest.blocks).take(ENOUGH_NODES);
                let chunk = chunks.find_map(|key| Part::of_chunk(source, key));
                Some(chunk.unwrap_or(*farthest).blocks.min)
            });
        }
        Some(bulk)
    }
}

/// The occupied nodes of one level that meet a box, in the order of the octree.
fn nodes(source: &dyn VoxelSource, within: BlockBox) -> Vec<NodeKey> {
    let mut keys = NodeKey::roots().to_vec();
    loop {
        keys.retain(|&key| !key.blocks().intersection(within).is_empty() && !source.is_air(key));
        if keys.len() > ENOUGH_NODES || keys.first().is_none_or(|key| key.level == 0) {
            return keys;
        }
        keys = keys.into_iter().flat_map(NodeKey::children).collect();
    }
}

/// For each seed, the smallest cluster around it that `accepts` approves. `accepts` receives the
/// cluster and its gap to the next part, in cluster widths. Seeds are spread evenly by weight, so
/// every heavy cluster has one.
fn clusters(parts: &[Part], accepts: impl Fn(Part, i64) -> bool) -> Vec<Part> {
    let (total, mut passed, mut clusters) = (Part::sum(parts).weight, 0, Vec::new());
    let seeds = parts.iter().filter(|part| {
        passed += part.weight;
        (passed - part.weight) * SEEDS / total < passed * SEEDS / total
    });
    for seed in seeds {
        let mut nearest = Vec::from_iter(parts.iter().map(|p| (gap(p.blocks, seed.blocks), p)));
        nearest.sort_by_key(|(distance, _)| *distance);
        let mut cluster = Part::default();
        for (distance, part) in nearest {
            let widths = distance / width(cluster.blocks);
            if widths >= FAR_WIDTHS && accepts(cluster, widths) {
                clusters.push(cluster);
                break;
            }
            cluster = cluster.join(part);
        }
    }
    clusters
}

fn width(blocks: BlockBox) -> i64 {
    blocks.size().max_element().max(LEAST_WIDTH_BLOCKS)
}

/// The gap between two boxes in blocks, along the axis where it is widest.
fn gap(a: BlockBox, b: BlockBox) -> i64 {
    (a.min.0 - b.max.0).max(b.min.0 - a.max.0).max(I64Vec3::ZERO).max_element()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use farfield_storage::{Chunk, Class, Cropped, Material, MaterialTable, MemoryWorld, Srgb};

    /// Ground that is one chunk thick, given as its first chunk and its side in chunks.
    type Square = ([i32; 3], i32);

    fn world(squares: &[Square]) -> MemoryWorld {
        let mut materials = MaterialTable::default();
        let rock = materials.add(Material::new("rock", Class::Opaque, Srgb::default())).unwrap();
        let keys = squares.iter().flat_map(|&([x, y, z], side)| {
            (0..side * side).map(move |n| NodeKey::new(0, [x + n % side, y, z + n / side].into()))
        });
        let chunk = Chunk::uniform(rock, &materials, 0);
        MemoryWorld::new(materials, keys.map(|key| (key, chunk.clone())), <_>::default())
    }

    fn bounds(squares: &[Square]) -> BlockBox {
        world(squares).bounds().unwrap()
    }

    #[test]
    fn outliers_at_any_distance_and_on_any_side_are_left_out_and_the_farthest_is_named() {
        let strays =
            [([30_000_000, 0, 0], 1), ([-9000, 0, 40], 1), ([0, 700, 0], 1), ([5, 0, -900], 1)];
        for ground in [([-2, 0, -2], 5), ([7, -1, 3], 30)] {
            for count in 1..=strays.len() {
                let bulk = Bulk::of(&world(&[&[ground], &strays[..count]].concat())).unwrap();
                assert_eq!(bulk.bounds, bounds(&[ground]), "{ground:?} and {count}");
                assert_eq!(bulk.outlier, Some(BlockPos::new(960_000_000, 0, 0)));
            }
        }
    }

    #[test]
    fn a_bulk_too_large_to_list_by_chunks_is_found_to_a_small_part_of_its_width() {
        let ground = ([-101, 0, -33], 201);
        let bulk = Bulk::of(&world(&[ground, ([3001, 0, 7], 1)])).unwrap();
        let (found, wanted) = (bulk.bounds, bounds(&[ground]));
        assert_eq!(found.intersection(wanted), wanted);
        assert!(width(found) < width(wanted) * 11 / 10, "{found:?}");
        assert_eq!(bulk.outlier, Some(BlockPos::new(3001 * 32, 0, 7 * 32)));
    }

    #[test]
    fn of_parts_too_far_apart_for_one_picture_the_largest_is_the_bulk() {
        let towns = [([0; 3], 5), ([90_000, 0, 0], 6), ([0, 0, 1500], 5), ([-70_000, 0, 4], 4)];
        assert_eq!(Bulk::of(&world(&towns)).unwrap().bounds, bounds(&towns[1..2]));
    }

    #[test]
    fn a_world_that_one_picture_can_show_is_kept_whole() {
        let islands = Vec::from_iter((0..100).map(|n| ([n % 10 * 50, 0, n / 10 * 50], 2)));
        let (twins, offshore) = ([([0; 3], 4), ([40, 0, 0], 4)], [([0; 3], 20), ([60, 0, 0], 1)]);
        for squares in [&[][..], &[([0; 3], 70)], &twins, &offshore, &islands] {
            let whole = Bulk { bounds: bounds(squares), outlier: None };
            assert_eq!(Bulk::of(&world(squares)), Some(whole));
        }
    }

    #[test]
    fn a_region_that_cuts_off_the_outlier_leaves_no_empty_space_in_the_view() {
        let squares = [([0; 3], 3), ([50_000, 0, 0], 1)];
        let cropped = Cropped::new(Arc::new(world(&squares)), BlockBox::default().grown(1 << 20));
        assert_eq!(Bulk::of(&cropped), Some(Bulk { bounds: bounds(&squares[..1]), outlier: None }));
    }
}
