//! Levels of detail: their seams, the sea, and precision far away.

use std::collections::BTreeSet;
use std::sync::Arc;

use farfield_mesher::{Layer, Mesh, MeshOptions, Mesher};
use farfield_storage::*;
use fastrand::Rng;
use glam::{DVec3, IVec3};

use crate::rig::*;

const CAVE_RADIUS: f64 = 3000.0;

/// A closed cave with steep, rough walls, which every level puts somewhere else.
fn cave() -> Source {
    let cell = |p: DVec3, level: u8| {
        let rough = 40.0 * (p.x / 47.0).sin() * (p.y / 31.0).sin() + 25.0 * (p.z / 23.0).sin();
        let drift = f64::from(1 << level) * [0.0, 1.5, -1.5][usize::from(level) % 3];
        if p.length() + rough > CAVE_RADIUS + drift.clamp(-150.0, 150.0) { WHITE } else { AIR }
    };
    let fill = |key: NodeKey| {
        let (blocks, margin) = (key.blocks(), 65.0 + 4.0 * key.cell_blocks() as f64);
        let farthest = blocks.min.0.abs().max(blocks.max.0.abs()).as_dvec3().length();
        match blocks.distance_from(DVec3::ZERO) {
            nearest if nearest > CAVE_RADIUS + margin => Fill::Solid,
            _ if farthest < CAVE_RADIUS - margin => Fill::Air,
            _ => Fill::Mixed,
        }
    };
    Arc::new(Formula { materials: materials(), cell, fill })
}

#[test]
fn no_pairing_of_levels_shows_a_slit_on_any_side() {
    let (source, mut rng) = (cave(), Rng::with_seed(5));
    // The coarse target makes neighbours differ by several levels.
    for lod_pixels in [3, 12] {
        let (mut engine, _) = engine(
            &source,
            &format!("view=lod size=128x128 distance=8000 lod-pixels={lod_pixels}"),
        );
        for side in Facing::ALL {
            let outwards =
                (side.normal().as_dvec3() + 0.4 * random_direction(&mut rng)).normalize();
            let eye = outwards * (CAVE_RADIUS - 90.0);
            engine.settle(&aim(eye, outwards, 120.0), |_| {}).unwrap();
            let mut shades = BTreeSet::new();
            for direction in Facing::ALL {
                let (picture, _) = engine
                    .snapshot(&aim(eye, direction.normal().as_dvec3() + 0.01, 120.0))
                    .unwrap();
                assert!(
                    picture.distances.iter().all(|d| d.is_finite()),
                    "{lod_pixels}, {side:?}, {direction:?}"
                );
                shades.extend(picture.colours);
            }
            assert!(shades.len() >= 12, "too few levels met");
        }
    }
}

fn ocean() -> Source {
    let cell = |p: DVec3, level: u8| match p.y {
        0.0.. => AIR,
        y if y > -f64::from(128.max(1 << level)) => WATER,
        _ => WHITE,
    };
    let fill = |key: NodeKey| match [key.blocks().min.0.y, key.blocks().max.0.y] {
        [bottom, _] if bottom >= 0 => Fill::Air,
        [_, top] if top < -128 - key.cell_blocks() => Fill::Solid,
        _ => Fill::Mixed,
    };
    Arc::new(Formula { materials: materials(), cell, fill })
}

#[test]
fn the_sea_is_one_layer_of_one_colour_at_every_level() {
    let view = "camera=0.3,40,0.2 look-at=100,-20,70 distance=30000 off=fog,shadows,reflection";
    let [fine, coarse] = [3, 24].map(|lod| render(&ocean(), &format!("{view} lod-pixels={lod}")));
    let albedo = render(&ocean(), &format!("{view} lod-pixels=3 view=albedo"));
    let below = rays(&engine(&ocean(), view).1, albedo.size).into_iter().map(|ray| ray.y < -0.02);
    for (n, _) in below.enumerate().filter(|(_, below)| *below) {
        assert_eq!(albedo.colours[n], [0x35, 0x69, 0x9a], "a gap at pixel {n}");
        assert!(gap(fine.colours[n], coarse.colours[n]) <= 1, "a line at pixel {n}");
    }
}

#[test]
fn the_open_sea_has_no_walls_of_water() {
    let (source, mut mesher, mut mesh) = (builtin("terrain"), Mesher::default(), Mesh::default());
    let (shore, mut options) =
        (BlockPos::containing(source.viewpoint().unwrap()[0].with_y(-1.0)), MeshOptions::default());
    options.caps = true;
    for level in [2, 3, 5, 8, 11] {
        let mut surface = 0;
        for step in (0..242).map(|n| IVec3::new(n % 11 - 5, -(n / 121), n / 11 % 11 - 5)) {
            mesher.mesh(&source.node(shore.locate(level).0.offset(step)), options, &mut mesh);
            let counts = mesh.counts().0[Layer::Liquid as usize].map(usize::from);
            assert_eq!(counts.iter().sum::<usize>(), counts[Facing::PosY as usize]);
            surface += counts[Facing::PosY as usize];
        }
        assert!(surface > 0, "no sea at level {level}");
    }
}

#[test]
fn of_two_plates_a_block_apart_at_64_km_the_nearer_wins() {
    // The near plate's own front is two blocks before the far one's, in the same chunk or the next.
    for z in [64_010, 63_998] {
        let plates =
            [([-60, -60, z + 2], [60, 60, z + 3], RED), ([-60, -60, z], [60, 60, z + 1], GREEN)];
        let picture = render(
            &bricks(0, &plates),
            &format!(
                "view=albedo camera=900,700,0 look-at=0,0,{z} fov=0.1 size=64x64 distance=70000 off=occlusion"
            ),
        );
        assert!(picture.colours.iter().all(|colour| *colour == [0x01, 0xfe, 0x37]));
    }
}

#[test]
fn from_high_up_the_ground_reaches_the_horizon_without_a_hole() {
    let options = "camera=0,20000,0 look-at=1000,20000,300 fov=12 size=96x200 lod-pixels=12 distance=1048576 view=albedo";
    let (mut engine, camera) = engine(&builtin("terrain"), options);
    let (picture, stats) = shoot(&mut engine, &camera);
    assert!(stats.residency.lod_pixels_achieved <= 12.0);
    assert!(picture.distances.iter().any(|d| (900_000.0..2e6).contains(d)));
    for (ray, colour) in rays(&camera, picture.size).into_iter().zip(&picture.colours) {
        assert!(ray.y > -20_000.0 / 1_000_000.0 || *colour != [0; 3], "a hole along {ray}");
    }
}
