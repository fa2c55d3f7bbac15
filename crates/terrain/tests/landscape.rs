//! `terrain` is the landscape that the manual describes, at every level and far from the origin.

mod common;

use std::collections::BTreeSet;

use common::{mixed_nodes, scatter, surface, surface_at, terrain};
use farfield_storage::{
    BlockPos, CellPos, Downsample, MaterialId, MemoryWorld, NodeKey, VoxelSource,
};
use glam::{DVec3, IVec3};

fn name(world: &dyn VoxelSource, material: MaterialId) -> &str {
    world.materials().get(material).map_or("air", |material| &material.name)
}

fn colour(world: &dyn VoxelSource, material: MaterialId) -> DVec3 {
    world.materials().get(material).unwrap().colour.0.map(f64::from).into()
}

#[test]
fn every_feature_occurs() {
    let (world, mut rng) = (terrain(0), fastrand::Rng::with_seed(0));
    let (mut seen, mut highest, mut cave_floors) = (BTreeSet::new(), 0, 0);
    for radius in [40_000, 1_000_000].repeat(750) {
        for key in mixed_nodes(&*world, scatter(&mut rng, 0, radius).locate(0).0) {
            let chunk = world.node(key).chunk;
            seen.extend(chunk.materials().iter().map(|&material| name(&*world, material)));
            highest = highest.max(chunk.occupancy(key).1.max.0.y);
            let is = |x, y, wanted| name(&*world, chunk.material(CellPos::new(x, y, 16))) == wanted;
            cave_floors += (0..32).filter(|&x| is(x, 15, "air") && is(x, 16, "stone")).count();
        }
    }
    let features = "water sand silt meadow steppe heath dirt stone crag scree snow log oak_leaves \
                    birch_leaves pine_needles coal_ore iron_ore copper_ore gold_ore";
    for feature in features.split(' ') {
        assert!(seen.contains(feature), "no {feature}");
    }
    assert!((3000..5000).contains(&highest), "{highest}");
    assert!(cave_floors > 10, "{cave_floors}");
}

#[test]
fn a_shallow_sea_keeps_its_depth_at_coarse_levels() {
    let (world, mut rng, mut errors) = (terrain(0), fastrand::Rng::with_seed(3), Vec::new());
    let material = |block: BlockPos, level| {
        let (key, cell) = block.locate(level);
        world.node(key).chunk.material(cell)
    };
    while errors.len() < 40 {
        let centre = scatter(&mut rng, 0, 200_000).0.map(|n| n & !31 | 16);
        let under = |blocks: i64| BlockPos(centre.with_y(-blocks));
        let is_wet = |blocks: &i64| name(&*world, material(under(*blocks), 0)) == "water";
        if !is_wet(&10) && is_wet(&3) {
            let surface = world.materials().get(material(under(1), 5)).unwrap().surface;
            let depth = (1..).take_while(is_wet).count() as u8;
            errors.extend(surface.map(|surface| surface.depth_blocks.abs_diff(depth)));
        }
    }
    assert!(errors.iter().all(|blocks| *blocks <= 6), "{errors:?}");
}

#[test]
fn relief_is_the_same_at_a_billion_blocks() {
    let world = terrain(1);
    // The share of land, its mean height, and how often neighbouring blocks of it differ in height.
    let [near, far] = [0, 1_000_000_000].map(|centre| {
        let (mut rng, mut sums) = (fastrand::Rng::with_seed(2), DVec3::ZERO);
        for _ in 0..1500 {
            let tops = surface_at(&*world, scatter(&mut rng, centre, 5_000_000).locate(0).0);
            if name(&*world, tops[0].1) != "water" {
                let steps = tops[..32].windows(2).filter(|pair| pair[0].0 != pair[1].0).count();
                sums += DVec3::new(1.0, tops[0].0 as f64, steps as f64 / 31.0);
            }
        }
        sums / DVec3::new(1500.0, sums.x, sums.x)
    });
    assert!((0.4..0.7).contains(&near.x) && near.y > 200.0 && near.z > 0.1, "{near}");
    assert!((far / near - 1.0).abs().max_element() < 0.15, "{near} {far}");
}

/// The surface of `key`'s column, downsampled from generated nodes `levels` finer.
fn downsampled(world: &dyn VoxelSource, key: NodeKey, levels: u8) -> Vec<(i64, MaterialId)> {
    let across = 1 << levels;
    let first = NodeKey::new(key.level - levels, key.index * across);
    let columns = (0..across * across).map(|n| first.offset(IVec3::new(n % across, 0, n / across)));
    let heights: BTreeSet<_> = columns
        .clone()
        .flat_map(|column| mixed_nodes(world, column))
        .map(|key| key.index.y >> levels)
        .collect();
    let heights = heights.first().unwrap() - 1..heights.last().unwrap() + 1;
    let fine = columns.flat_map(|column| {
        (heights.start * across..heights.end * across).map(move |y| IVec3 { y, ..column.index })
    });
    let chunk =
        |index| (NodeKey::new(0, index), world.node(NodeKey::new(first.level, index)).chunk);
    let stored = MemoryWorld::new(world.materials().clone(), fine.map(chunk), Downsample::Majority);
    let keys = heights.rev().map(|y| NodeKey::new(levels, IVec3 { y, ..key.index }));
    surface(keys.map(|key| (key, stored.node(key).chunk)))
}

/// The limits are those in docs/terrain.md.
#[test]
fn coarse_nodes_stay_near_downsampled_ones() {
    let (world, mut rng) = (terrain(2), fastrand::Rng::with_seed(3));
    for (level, levels) in (1..=13).map(|level| (level, 1)).chain([(3, 3), (6, 2), (10, 2)]) {
        let (mut errors, mut drift) = (Vec::new(), DVec3::ZERO);
        for _ in 0..if levels == 1 { 24 } else { 6 } {
            let key = scatter(&mut rng, 0, 30_000.max(64 << level)).locate(level).0;
            for (own, fine) in
                surface_at(&*world, key).into_iter().zip(downsampled(&*world, key, levels))
            {
                errors.push(own.0 - fine.0);
                drift += colour(&*world, own.1) - colour(&*world, fine.1);
            }
        }
        let count = errors.len() as f64;
        let bias = errors.iter().sum::<i64>() as f64 / count;
        let close = errors.iter().filter(|error| error.abs() <= 1).count() as f64 / count;
        let worst = errors.iter().map(|error| error.abs()).max().unwrap();
        let drift = drift.abs().max_element() / count;
        let report = format!("level {level} from {levels} finer: {bias} {close} {worst} {drift}");
        assert!(bias.abs() < 0.5 && close >= 0.95 && drift < 4.0, "{report}");
        assert!(worst <= 1 || worst << level <= 32, "{report}");
    }
}

#[test]
fn the_viewpoint_is_in_the_air_above_low_ground_and_faces_snow() {
    for seed in 0..12 {
        let world = terrain(seed);
        let [eye, target] = world.viewpoint().unwrap();
        let under = |point: DVec3, level| {
            let (key, cell) = BlockPos::containing(point).locate(level);
            surface_at(&*world, key)[cell.xyz()[2] * 32 + cell.xyz()[0]]
        };
        assert!((80.0..120.0).contains(&(eye.y - under(eye, 0).0 as f64)), "seed {seed}");
        assert!(eye.length() < 60_000.0 && eye.y < 800.0, "seed {seed}");
        let ahead = (target - eye).normalize();
        assert!(ahead.y.abs() < 0.1);
        let across = ahead.cross(DVec3::Y);
        let fan = (1..40).flat_map(|step| {
            (-3..=3)
                .map(move |side| (ahead + across * f64::from(side) / 4.0) * f64::from(200 * step))
        });
        let seen: BTreeSet<_> = fan.map(|offset| under(eye + offset, 6).1).collect();
        assert!(seen.iter().any(|&material| name(&*world, material) == "snow"), "seed {seed}");
        assert!(
            seen.iter().any(|&material| name(&*world, material).ends_with("canopy")),
            "seed {seed}"
        );
    }
}
