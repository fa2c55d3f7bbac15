//! Edited worlds against worlds that were built with the same blocks.

use std::collections::HashMap;
use std::sync::Arc;

use farfield_storage::*;
use farfield_world::*;
use fastrand::Rng;
use glam::{DVec3, I64Vec3, IVec3};

const AIR: MaterialId = MaterialId::AIR;

fn builtin(name: &str) -> Arc<dyn VoxelSource> {
    farfield_terrain::builtin(name, 0, false).unwrap()
}

fn cube(min: I64Vec3, side: i64) -> BlockBox {
    BlockBox::new(BlockPos(min), BlockPos(min + side))
}

fn around(key: NodeKey) -> impl Iterator<Item = NodeKey> {
    (0..27).map(move |n| key.offset(IVec3::new(n % 3, n / 3 % 3, n / 9) - 1))
}

fn cell(world: &Edited, block: I64Vec3, level: u8) -> MaterialId {
    let (key, cell) = BlockPos(block).locate(level);
    world.node(key).chunk.material(cell)
}

/// Checks what every source promises: aprons match the neighbours, and fills are conservative.
fn check_contract(world: &Edited, key: NodeKey) {
    let chunks: HashMap<_, _> = around(key).map(|key| (key, world.node(key).chunk)).collect();
    let (node, apron) = (world.node(key), Apron::gather(|step| &chunks[&key.offset(step)]));
    assert!(node.chunk == Chunk::AIR || node.apron == apron, "{key}");
    let is_closed = |side| apron.hiding(Class::Opaque, side) == [!0; EDGE];
    match world.fill(key) {
        Fill::Air => assert!(node.chunk == Chunk::AIR, "{key}"),
        Fill::Solid => {
            assert!(
                node.chunk.is_all(Class::Opaque) && Facing::ALL.into_iter().all(is_closed),
                "{key}"
            )
        }
        Fill::Submerged | Fill::Mixed => {}
    }
}

/// Blocks and boxes at the borders of chunks, on both sides of every axis.
fn border_edits(world: &mut Edited, seed: u64) -> HashMap<BlockPos, MaterialId> {
    let (mut rng, mut model) = (Rng::with_seed(seed), HashMap::new());
    for _ in 0..150 {
        let at = [0; 3].map(|_| rng.choice([-33, -32, -1, 0, 31, 32]).unwrap());
        let (side, material) =
            (rng.choice([1, 1, 2, 3, 8]).unwrap(), world.building_blocks()[rng.usize(..9)]);
        let (min, material) =
            (I64Vec3::from(at) - rng.i64(0..side), if rng.bool() { AIR } else { material });
        world.fill_box(cube(min, side), material).unwrap();
        let steps =
            (0..side.pow(3)).map(|n| I64Vec3::new(n % side, n / side % side, n / side / side));
        model.extend(steps.map(|step| (BlockPos(min + step), material)));
    }
    model
}

#[test]
fn edits_at_negative_borders_equal_a_rebuild_at_every_level_also_after_reopening() {
    let mut world = Edited::new(builtin("flat"), false).unwrap();
    let (model, mut reader) = (border_edits(&mut world, 17), BlockReader::default());
    let (plain, mut rebuilt) = (builtin("flat"), Edited::new(builtin("flat"), false).unwrap());
    let original =
        |block: BlockPos| plain.node(block.locate(0).0).chunk.material(block.locate(0).1);
    let changed: HashMap<_, _> =
        model.iter().map(|(b, m)| (*b, *m)).filter(|(b, m)| original(*b) != *m).collect();
    assert!(world.edits().collect::<HashMap<_, _>>() == changed);
    for (&block, &material) in &model {
        assert_eq!(reader.material(&world, block), material);
        rebuilt.set_block(block, material);
    }

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("borders.farfield");
    let origin = Origin::Generated { name: "flat".into(), version: 1, options: <_>::default() };
    let mut file = SaveFile::create(&path, &Recipe { origin, solid: false, region: None }).unwrap();
    file.save(&world, None).unwrap();
    let reopened = Saved::read(&path).unwrap().restore(builtin("flat"), false).unwrap();

    let mut flipped = [0; 4];
    for level in 0..=NodeKey::MAX_LEVEL {
        let reach = if level == 0 { -2..2 } else { -1..1 };
        let indices = (0..64).map(|n| IVec3::new(n % 4, n / 4 % 4, n / 16) - 2);
        for index in indices.filter(|index| index.to_array().iter().all(|c| reach.contains(c))) {
            let key = NodeKey::new(level, index);
            let (node, before) = (world.node(key), plain.node(key).chunk.cells());
            assert!(node == rebuilt.node(key) && node == reopened.node(key), "{key}");
            check_contract(&world, key);
            let cells = node.chunk.cells();
            for cell in CellPos::all().filter(|cell| cells[*cell] != before[*cell]) {
                let near = cube(key.block_of(cell).0, 1 << level).grown(if level == 0 {
                    0
                } else {
                    1 << level
                });
                assert!(changed.keys().any(|block| near.contains(*block)), "{key} {cell:?}");
                flipped[usize::from(level.min(3))] += 1;
            }
        }
    }
    assert!(flipped.iter().all(|cells| *cells > 0), "{flipped:?}");
}

#[test]
fn one_block_flips_no_coarse_cell_and_a_build_shows_wherever_it_fills_one() {
    let mut world = Edited::new(builtin("flat"), false).unwrap();
    let (bricks, corner) = (world.building_blocks()[0], I64Vec3::new(-1_000_000_000, 0, 1 << 20));
    let plain = world.clone();
    assert_eq!(world.set_block(BlockPos(corner - 1), AIR).blocks, 1);
    assert_eq!(world.fill_box(cube(corner, 64), bricks).unwrap().blocks, 64 * 64 * 64);
    for level in 0..=NodeKey::MAX_LEVEL {
        let dug = cell(&world, corner - 1, level);
        assert_eq!(dug == AIR, level == 0);
        // At the first level, a quarter of its colour may be that of the bared soil.
        assert!(level <= 1 || dug == cell(&plain, corner - 1, level), "{level}");
        assert_eq!(cell(&world, corner, level), if level <= 6 { bricks } else { AIR }, "{level}");
        assert_eq!(world.fill(BlockPos(corner).locate(level).0), Fill::Mixed);
        assert_eq!(cell(&plain, corner, level), AIR, "a snapshot does not change");
    }
}

#[test]
fn edits_in_generated_terrain_keep_aprons_and_fills_right() {
    let mut world = Edited::new(builtin("terrain"), false).unwrap();
    let top = BlockReader::default().surface(&world, BlockPos::new(-70, 6000, 5), -6000).unwrap().0;
    let (sky, deep) = (top + I64Vec3::Y * 40, top.with_y(-7000) & !31);
    world.fill_sphere(top.as_dvec3(), 20.0, AIR).unwrap();
    world.fill_sphere(sky.as_dvec3(), 12.0, world.building_blocks()[6]).unwrap();
    world.set_block(BlockPos(deep), AIR);
    for (block, level) in
        [top, sky, deep, deep - I64Vec3::X].into_iter().flat_map(|at| (0..5).map(move |l| (at, l)))
    {
        check_contract(&world, BlockPos(block).locate(level).0);
    }
    assert_eq!(world.fill(BlockPos(deep - I64Vec3::X).locate(0).0), Fill::Mixed);
    assert_eq!(world.fill(BlockPos(deep + 32).locate(0).0), Fill::Solid);
}

#[test]
fn undoing_an_edit_leaves_nothing_and_bounds_follow_builds() {
    let mut world = Edited::new(builtin("sphere"), false).unwrap();
    let (bytes, far, version) =
        (world.resident_bytes(), BlockPos::new(5000, 0, 0), world.version());
    assert_eq!((world.set_block(far, AIR).blocks, world.version()), (0, version));
    assert_eq!(world.set_block(far, world.building_blocks()[0]).bounds, cube(far.0, 1));
    assert!(world.bounds().unwrap().contains(far) && world.version() > version);
    world.set_block(far, AIR);
    assert_eq!((world.edits().count(), world.resident_bytes()), (0, bytes));
    assert!(world.fill_sphere(DVec3::ZERO, 1e9, AIR).is_err());
    assert_eq!(world.fill_sphere(DVec3::NAN, -1.0, AIR).unwrap().blocks, 0);
    assert_eq!(world.set_block(BlockPos::new(i64::MAX, 0, i64::MIN), AIR).blocks, 0);
}

#[test]
fn a_built_roof_stays_closed_and_a_dug_pit_stays_open_at_coarse_levels() {
    let mut world = Edited::new(builtin("flat"), false).unwrap();
    let bricks = world.building_blocks()[0];
    // At 45° and one block thick, across the borders of nodes.
    for z in -70..70 {
        let row = BlockBox::new(BlockPos::new(-70, 100 - z, z), BlockPos::new(70, 101 - z, z + 1));
        world.fill_box(row, bricks).unwrap();
    }
    world.fill_box(cube(I64Vec3::new(200, -63, -31), 63), AIR).unwrap();
    for level in 1..=4 {
        let mut known = HashMap::new();
        let mut at = |x, y, z| {
            let (key, cell) = BlockPos::new(x, y, z).locate(level);
            known.entry(key).or_insert_with(|| world.node(key).chunk).material(cell)
        };
        for (x, z) in (-48..48).flat_map(|x| (-48..48).map(move |z| (x, z))) {
            let reach = 2 << level;
            assert!(
                (100 - z - reach..100 - z + reach).any(|y| at(x, y, z) == bricks),
                "{x} {z} at level {level}"
            );
        }
        assert!(at(232, -30, 0) == AIR && at(232, -90, 0) != AIR && at(0, 20, 0) == AIR);
    }
}
