//! `city`, `islands` and `sponge` keep the promises of a `VoxelSource`, and their coarse levels look
//! like their blocks.

use std::collections::HashMap;
use std::sync::Arc;

use farfield_simd::CpuPath;
use farfield_storage::{Apron, BlockPos, Chunk, Class, Facing, Fill, Node, NodeKey, VoxelSource};
use farfield_terrain::builtin;
use fastrand::Rng;
use glam::{DVec3, IVec3, Vec3};

const NAMES: [&str; 3] = ["city", "islands", "sponge"];
/// A height above everything in each world.
const SKIES: [f64; 3] = [1300.0, 8200.0, 1.0];

fn open(name: &str, seed: u64) -> Arc<dyn VoxelSource> {
    builtin(name, seed, false).unwrap()
}

/// Where a ray first meets a cell of `level`, and that cell's class and linear colour. It takes
/// steps of a third of a cell, and skips empty nodes.
fn cast(
    world: &dyn VoxelSource,
    known: &mut HashMap<NodeKey, Chunk>,
    level: u8,
    [mut at, way]: [DVec3; 2],
) -> (DVec3, Class, Vec3) {
    loop {
        let block = BlockPos::containing(at);
        if let Some(key) = [3, 0]
            .map(|up| block.locate((level + up).min(20)).0)
            .into_iter()
            .find(|key| world.is_air(*key))
        {
            let exits =
                [key.blocks().min, key.blocks().max].map(|corner| (corner.0.as_dvec3() - at) / way);
            at += way * (exits[0].max(exits[1]).min_element() + 0.01);
            continue;
        }
        let key = block.locate(level).0;
        let chunk = known.entry(key).or_insert_with(|| world.node(key).chunk);
        while let (own, cell) = BlockPos::containing(at).locate(level)
            && own == key
        {
            if let Some(material) = world.materials().get(chunk.material(cell)) {
                return (at, material.class, material.colour.to_linear().into());
            }
            at += way * key.cell_blocks() as f64 / 3.0;
        }
    }
}

/// Rays that descend at about 35° into the land around the default view's target.
fn rays(world: &dyn VoxelSource, sky: f64, count: usize, reach_blocks: f64) -> Vec<[DVec3; 2]> {
    let (mut rng, [_, target]) = (Rng::with_seed(1), world.viewpoint().unwrap());
    let ray = |_| {
        let way = DVec3::new(0.82, -0.57, 0.0).rotate_y(7.0 * rng.f64());
        let through =
            target + DVec3::new(rng.f64() - 0.5, 0.0, rng.f64() - 0.5) * 2.0 * reach_blocks;
        [through + way * (sky - through.y) / way.y, way]
    };
    (0..count).map(ray).collect()
}

/// Nodes that have a surface, at every level: near the default view, and at the limits of space.
fn surface_nodes(world: &dyn VoxelSource, sky: f64, rays_each: usize) -> Vec<NodeKey> {
    let mut rays = rays(world, sky, rays_each, 1200.0);
    rays.extend([-1e9, 1e9].map(|far| [DVec3::new(far, sky, -far), DVec3::new(0.3, -0.9, 0.3)]));
    let hits =
        Vec::from_iter(rays.into_iter().map(|ray| cast(world, &mut HashMap::new(), 0, ray).0));
    let thinned =
        |level: u8| hits.iter().rev().take(hits.len() >> (level / 4)).map(move |at| (level, at));
    let keys = (0..=NodeKey::MAX_LEVEL)
        .flat_map(thinned)
        .map(|(level, at)| BlockPos::containing(*at).locate(level).0);
    let mut keys = Vec::from_iter(keys);
    keys.dedup();
    keys
}

fn steps() -> impl Iterator<Item = IVec3> {
    (0..27).map(|n| IVec3::new(n % 3, n / 3 % 3, n / 9) - 1)
}

#[test]
fn aprons_equal_the_neighbours_chunks() {
    for (name, sky) in NAMES.into_iter().zip(SKIES) {
        // Leaves show in an apron at full detail only when they are opaque.
        for world in [open(name, 1), builtin(name, 2, true).unwrap()] {
            for key in surface_nodes(&*world, sky, 14) {
                let (node, around) = (
                    world.node(key),
                    Vec::from_iter(steps().map(|step| world.node(key.offset(step)).chunk)),
                );
                let gathered =
                    Apron::gather(|step| &around[(step + 1).dot(IVec3::new(1, 3, 9)) as usize]);
                assert!(node.chunk == Chunk::AIR || node.apron == gathered, "{name}, {key}");
            }
        }
    }
}

#[test]
fn fill_holds_for_descendants() {
    for (name, sky) in NAMES.into_iter().zip(SKIES) {
        let (world, mut rng, mut checked) = (open(name, 3), Rng::with_seed(3), 0);
        for near in surface_nodes(&*world, sky, 60).into_iter().filter(|key| key.level < 12) {
            for mut key in steps().map(|step| near.offset(step * rng.i32(1..4))).collect::<Vec<_>>()
            {
                let fill = world.fill(key);
                if fill == Fill::Mixed {
                    continue;
                }
                loop {
                    let Node { chunk, apron } = world.node(key);
                    let is_hidden = Facing::ALL
                        .iter()
                        .all(|&side| apron.hiding(Class::Opaque, side) == [!0; 32]);
                    let holds = if fill == Fill::Air {
                        chunk == Chunk::AIR
                    } else {
                        chunk.is_all(Class::Opaque) && is_hidden
                    };
                    assert!(holds, "{name}, {key} is not {fill:?}");
                    checked += 1;
                    if key.level == 0 {
                        break;
                    }
                    key = key.children()[rng.usize(..8)];
                }
            }
        }
        assert!(checked > 1000, "{name}: {checked}");
    }
}

#[test]
fn order_threads_cpu_paths_and_other_worlds_change_nothing() {
    for (name, sky) in NAMES.into_iter().zip(SKIES) {
        let (world, other) = (open(name, 7), open(name, 8));
        let expected = Vec::from_iter(
            surface_nodes(&*world, sky, 14).into_iter().map(|key| (key, world.node(key))),
        );
        assert!(expected.iter().any(|(key, node)| other.node(*key) != *node));
        for path in CpuPath::all_to_test() {
            let compare = || {
                for (key, node) in expected.iter().rev() {
                    other.node(*key);
                    assert!(world.node(*key) == *node, "{name}, {key} on {path}");
                }
            };
            std::thread::scope(|scope| scope.spawn(|| path.scope(compare)).join().unwrap());
        }
    }
}

/// Saved edits lie on top of these blocks. If a digest changes, the generator needs a new version.
#[test]
fn a_seed_gives_the_same_blocks_everywhere() {
    let digest = |name, heights: std::ops::Range<i32>, [x, z]: [i32; 2]| {
        let (world, mut digest) = (open(name, 0), 0xcbf2_9ce4_8422_2325_u64);
        let columns = (0..120).map(|n| [x + n % 12 * 5 + n / 12, z + n / 12 * 7 + n % 12]);
        let keys = columns
            .flat_map(|[x, z]| heights.clone().map(move |y| NodeKey::new(0, IVec3::new(x, y, z))));
        for key in keys.filter(|key| world.fill(*key) == Fill::Mixed) {
            let chunk = world.node(key).chunk;
            let names = chunk.materials().iter().filter_map(|id| world.materials().get(*id));
            let rows =
                chunk.planes().iter().chain([chunk.opaque()]).flat_map(|plane| *plane.rows());
            for word in names.flat_map(|one| one.name.bytes().map(u32::from)).chain(rows) {
                digest = (digest ^ u64::from(word)).wrapping_mul(0x100_0000_01b3);
            }
        }
        format!("{digest:016x}")
    };
    let found = [
        digest("city", -1..19, [-160, -440]),
        digest("islands", -1..232, [-970, -230]),
        digest("sponge", -4..0, [-30, -30]),
    ];
    assert_eq!(found, ["158e7d8e2f106b5b", "307f57150bbdedc2", "6ca621c37f5c8bc5"]);
}

/// The same rays are cast into the blocks and into each level.
fn assert_levels_look_like_blocks(name: &str, sky: f64, reach_blocks: f64, coarsest: u8) {
    let world = open(name, 5);
    let rays = rays(&*world, sky, 1200, reach_blocks);
    let view = |level| {
        let mut known = HashMap::new();
        Vec::from_iter(rays.iter().map(|ray| cast(&*world, &mut known, level, *ray)))
    };
    let look = |hits: &[(DVec3, Class, Vec3)]| {
        let land =
            Vec::from_iter(hits.iter().filter(|hit| hit.1 != Class::Liquid).map(|hit| hit.2));
        (
            land.len() as f32 / hits.len() as f32,
            (land.iter().sum::<Vec3>() / land.len() as f32).map(f32::sqrt),
        )
    };
    let blocks = view(0);
    let (land_share, colour) = look(&blocks);
    for level in 1..=coarsest {
        let cells = view(level);
        let is_in_place =
            |(a, b): &(&(DVec3, _, _), &(DVec3, _, _))| a.0.distance(b.0) < f64::from(3 << level);
        let in_place =
            cells.iter().zip(&blocks).filter(is_in_place).count() as f32 / rays.len() as f32;
        let (own_share, own_colour) = look(&cells);
        let found = format!(
            "{name}, level {level}: {in_place} in place; {own_share} land for {land_share}; {own_colour} for {colour}"
        );
        assert!(in_place > 0.75 && (own_share / land_share - 1.0).abs() < 0.15, "{found}");
        assert!(own_colour.abs_diff_eq(colour, 0.08), "{found}");
    }
}

#[test]
fn the_coarse_city_looks_like_its_blocks() {
    assert_levels_look_like_blocks("city", SKIES[0], 12_000.0, 10);
}

#[test]
fn the_coarse_islands_look_like_their_blocks() {
    assert_levels_look_like_blocks("islands", SKIES[1], 40_000.0, 10);
}

#[test]
fn the_coarse_sponge_looks_like_its_blocks() {
    assert_levels_look_like_blocks("sponge", SKIES[2], 3000.0, 10);
}

#[test]
fn every_default_view_is_in_the_open() {
    for (name, seed) in NAMES.into_iter().flat_map(|name| (0..12).map(move |seed| (name, seed))) {
        let world = open(name, seed);
        for [eye, _] in [world.viewpoint().unwrap(), world.vista().unwrap()] {
            let (key, cell) = BlockPos::containing(eye).locate(0);
            assert_eq!(world.node(key).chunk.class(cell), None, "{name}, seed {seed}");
        }
    }
}
