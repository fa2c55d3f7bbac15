//! `terrain` keeps the promises of a `VoxelSource`, at every level and far from the origin.

mod common;

use common::{mixed_nodes, scatter, surface_at, terrain};
use farfield_simd::CpuPath;
use farfield_storage::{
    Apron, BlockPos, CellPos, Chunk, Class, Facing, Fill, Node, NodeKey, VoxelSource,
};
use farfield_terrain::{NAMES, builtin};
use glam::IVec3;

/// Nodes at the surface, on every level: in the mountains at the origin, and anywhere.
fn surface_nodes(world: &dyn VoxelSource, columns_a_level: usize) -> Vec<NodeKey> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut keys = Vec::new();
    for level in 0..=NodeKey::MAX_LEVEL {
        for n in 0..columns_a_level * if level < 4 { 6 } else { 1 } {
            let block = scatter(&mut rng, 0, if n % 3 == 0 { 1 << 31 } else { 30_000 });
            keys.extend(mixed_nodes(world, block.locate(level).0));
        }
    }
    keys
}

#[test]
fn every_name_is_a_world() {
    assert!(NAMES.iter().all(|name| builtin(name, 0, false).is_some()));
    assert!(builtin("moon", 0, false).is_none());
}

#[test]
fn aprons_equal_the_neighbours_chunks() {
    // Leaves show in an apron at full detail only when they are opaque.
    for world in [terrain(1), builtin("terrain", 2, true).unwrap()] {
        for key in surface_nodes(&*world, 4) {
            let node = world.node(key);
            let steps = (0..27).map(|n| IVec3::new(n / 3 % 3, n % 3, n / 9) - 1);
            let around: Vec<_> = steps.map(|step| world.node(key.offset(step)).chunk).collect();
            let gathered =
                Apron::gather(|step| &around[(step + 1).dot(IVec3::new(3, 1, 9)) as usize]);
            assert!(node.chunk == Chunk::AIR || node.apron == gathered, "{key}");
        }
    }
}

#[test]
fn fill_holds_for_descendants() {
    for (seed, solid) in [(3, false), (4, true)] {
        let world = builtin("terrain", seed, solid).unwrap();
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut submerged = 0;
        for mixed in surface_nodes(&*world, 6) {
            for (side, key) in [(0, mixed.offset(IVec3::Y)), (2, mixed.offset(IVec3::NEG_Y))] {
                let (fill, mut key) = (world.fill(key), key);
                submerged += usize::from(fill == Fill::Submerged);
                if fill == Fill::Mixed {
                    continue;
                }
                loop {
                    let Node { chunk, apron } = world.node(key);
                    let hides = |class| {
                        Facing::ALL.iter().all(|&side| apron.hiding(class, side) == [!0; 32])
                    };
                    let holds = match fill {
                        Fill::Solid => chunk.is_all(Class::Opaque) && hides(Class::Opaque),
                        Fill::Submerged => chunk.is_all(Class::Liquid) && hides(Class::Liquid),
                        _ => chunk == Chunk::AIR,
                    };
                    assert!(holds, "{key} is not {fill:?}");
                    if key.level == 0 {
                        break;
                    }
                    // Of the children, those towards the surface are the likeliest to break it.
                    key = key.children()[rng.usize(..8) & 5 | side];
                }
            }
        }
        assert_eq!(submerged == 0, solid);
    }
}

#[test]
fn every_face_has_only_mixed_ancestors_and_few_nodes_are_mixed_in_vain() {
    let world = terrain(5);
    let (mut mixed, mut with_faces) = (0, 0);
    for mut key in surface_nodes(&*world, 60).into_iter().filter(|key| key.level <= 8) {
        let Node { chunk, apron } = world.node(key);
        let is_buried = chunk.is_all(Class::Opaque) && apron == Apron::uniform(Some(Class::Opaque));
        let is_sunk = chunk.is_all(Class::Liquid) && key.index.y < -1;
        mixed += 1;
        if chunk != Chunk::AIR && !is_buried && !is_sunk {
            with_faces += 1;
            while key.level < NodeKey::MAX_LEVEL {
                key = key.parent();
                assert_eq!(world.fill(key), Fill::Mixed, "{key}");
            }
        }
    }
    assert!(4 * with_faces > 3 * mixed, "{with_faces} of {mixed}");
}

#[test]
fn water_lies_below_y_0_and_never_beside_or_above_air() {
    let (world, mut wet_cells) = (terrain(6), 0);
    let eye = BlockPos::containing(world.viewpoint().unwrap()[0]);
    let shores = (0..4).flat_map(|level| {
        let centre = BlockPos::new(eye.0.x, -1, eye.0.z).locate(level).0;
        (0..400).map(move |n| centre.offset(IVec3::new(n % 20 - 10, 0, n / 20 - 10) * 2))
    });
    for key in surface_nodes(&*world, 6).into_iter().chain(shores) {
        let node = world.node(key);
        if !node.chunk.has(Class::Liquid) {
            continue;
        }
        assert!(key.index.y < 0, "{key}");
        for cell in CellPos::all().filter(|&cell| node.chunk.class(cell) == Some(Class::Liquid)) {
            let is_open = |side: Facing| node.class(cell.to_ivec3() + side.normal()).is_none();
            let is_top = key.index.y == -1 && cell.xyz()[1] == 31;
            assert!(
                Facing::ALL
                    .into_iter()
                    .all(|side| !is_open(side) || (is_top && side == Facing::PosY)),
                "{key}"
            );
            wet_cells += 1;
        }
    }
    assert!(wet_cells > 100_000);
}

#[test]
fn order_threads_cpu_paths_and_other_worlds_change_nothing() {
    let (world, other) = (terrain(7), terrain(8));
    let expected: Vec<_> =
        surface_nodes(&*world, 3).into_iter().map(|key| (key, world.node(key))).collect();
    assert!(expected.iter().any(|(key, node)| other.node(*key) != *node));
    std::thread::scope(|scope| {
        for (thread, path) in (0..).zip(CpuPath::all_to_test().chain([CpuPath::fastest()])) {
            let (mut shuffled, other) = (Vec::from_iter(&expected), &other);
            fastrand::Rng::with_seed(thread).shuffle(&mut shuffled);
            scope.spawn(move || {
                path.scope(|| {
                    let world = terrain(7);
                    for (key, node) in shuffled {
                        other.fill(*key);
                        assert!(world.node(*key) == *node, "{key} on {path}");
                    }
                });
            });
        }
    });
}

/// Saved edits lie on top of the generated ground, so a seed's world must not change by accident.
#[test]
fn a_seed_gives_the_same_cells_everywhere() {
    let (world, mut digest) = (terrain(0), 0xcbf2_9ce4_8422_2325_u64);
    for level in 0..=NodeKey::MAX_LEVEL {
        for at in [-20_011, 0, 9_973, 1_000_000_000] {
            for key in mixed_nodes(&*world, BlockPos::new(at, 0, -at).locate(level).0) {
                let cells = world.node(key).chunk.cells();
                for material in CellPos::all().map(|cell| cells[cell]) {
                    let surface = world.materials().get(material).and_then(|one| one.surface);
                    assert!(level > 0 || surface.is_none());
                    let material = surface.map_or(material, |surface| surface.liquid);
                    digest = (digest ^ u64::from(material.0)).wrapping_mul(0x100_0000_01b3);
                }
            }
        }
    }
    assert_eq!(digest, 0x87d_cd0e_b47d_6d76, "{digest:#x}");
}

#[test]
fn the_corners_of_space_have_ground() {
    let world = terrain(u64::MAX);
    for level in 0..=NodeKey::MAX_LEVEL {
        for (x, z) in [(-1 << 31, (1 << 31) - 1), ((1 << 31) - 1, -1 << 31)] {
            let key = |y| BlockPos::new(x, y, z).locate(level).0;
            assert!(
                surface_at(&*world, key(0))
                    .iter()
                    .all(|(top, _)| (0..5000).contains(&(top << level)))
            );
            assert!(world.node(key((1 << 31) - 1)) == Node::AIR);
            assert!(world.node(key(-1 << 31)).chunk.is_all(Class::Opaque));
        }
    }
}
