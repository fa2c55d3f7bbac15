//! Depth and colour against the CPU ray cast, near the origin and far from it.

use farfield_engine::*;
use farfield_view::{Hit, RayCaster};
use fastrand::Rng;
use glam::DVec3;

use crate::rig::*;

/// The parts of the pixels whose depth and whose colour agree with the ray cast.
fn agreement(source: &Source, camera: &Camera, picture: &Picture, reach: f64) -> [f64; 2] {
    let mut caster = RayCaster::new(&**source);
    let hits = Vec::from_iter(
        rays(camera, picture.size).into_iter().map(|ray| caster.cast(camera.eye, ray, reach)),
    );
    assert!(share(hits.iter().map(Option::is_some)) > 0.15, "the view shows too little");
    let depths = hits.iter().zip(&picture.distances).map(|(hit, &found)| match hit {
        Some(hit) => (f64::from(found) / hit.distance_blocks - 1.0).abs() < 1e-3,
        None => f64::from(found) > reach,
    });
    let colour = |hit: &Option<Hit>| {
        hit.map_or([0; 3], |hit| source.materials().get(hit.material).unwrap().colour.0)
    };
    [
        share(depths),
        share(hits.iter().zip(&picture.colours).map(|(hit, found)| colour(hit) == *found)),
    ]
}

#[test]
fn depth_and_albedo_agree_with_the_ray_cast_with_every_mesher() {
    for (shift, mesher) in [
        (0, "greedy"),
        (1_000_000_000, "greedy"),
        (-(1 << 30), "culled"),
        (0, "naive"),
        (0, "compute"),
    ] {
        let source = bricks(shift, &town(1));
        let (mut engine, overview) = engine(&source, &format!("view=albedo mesher={mesher}"));
        let inside =
            aim(DVec3::new(3.3, 27.7, -0.4) + shift as f64, DVec3::new(-0.6, -0.7, 0.2), 100.0);
        for camera in [overview, inside, aim(inside.eye, DVec3::NEG_Y, 70.0)] {
            let found = agreement(&source, &camera, &shoot(&mut engine, &camera).0, 1000.0);
            assert!(found.iter().all(|share| *share >= 0.99), "{mesher} at {shift}: {found:?}");
        }
    }
}

#[test]
fn generated_terrain_agrees_with_the_ray_cast_at_a_billion() {
    // Without holes in the leaves, which the ray cast does not know of.
    let mut options = WorldOptions::default();
    options.solid = true;
    let pool = Pool::new(Pool::default_threads()).unwrap();
    let source = World::open("terrain".as_ref(), &options, &pool, &mut |_, _| {}).unwrap().source;
    for place in [0.3, 1e9] {
        let above = DVec3::new(place, 6000.0, -place);
        let ground = RayCaster::new(&*source).cast(above, DVec3::NEG_Y, 1e4).unwrap();
        let camera = aim(
            above - DVec3::Y * (ground.distance_blocks - 40.3),
            DVec3::new(0.3, -1.0, 0.2),
            60.0,
        );
        let (picture, _) =
            shoot(&mut engine(&source, "view=lod distance=200 size=96x72").0, &camera);
        let [depths, _] = agreement(&source, &camera, &picture, 200.0);
        assert!(depths >= 0.99, "at {place}: {depths}");
    }
}

#[test]
fn no_pose_in_a_sealed_room_shows_the_background() {
    let mut rng = Rng::with_seed(2);
    for half in [20, 150] {
        let mut room = Vec::new();
        for (axis, side) in (0..3).flat_map(|axis| [(axis, -half - 1), (axis, half)]) {
            let mut patch = |min: [i64; 3], size: i64, material| {
                let (mut min, mut max) = (min, min.map(|low| (low + size).min(half + 1)));
                (min[axis], max[axis]) = (side, side + 1);
                room.push((min, max, material));
            };
            patch([-half - 1; 3], 2 * half + 2, WHITE);
            for n in 0..4 * half as usize {
                patch([(); 3].map(|()| rng.i64(-half..half)), rng.i64(1..6), [RED, GREEN][n % 2]);
            }
        }
        let (mut engine, _) = engine(&bricks(0, &room), "view=albedo size=320x240");
        for pose in 0..12 {
            // Some eyes nearly touch a wall, and see it edge on.
            let eye = (random_direction(&mut rng) * half as f64 * [0.5, 3.0][pose % 2])
                .map(|c| c.clamp(0.3 - half as f64, half as f64 - 0.3));
            let camera = aim(eye, random_direction(&mut rng), 90.0);
            engine.settle(&camera, |_| {}).unwrap();
            let holes = engine
                .snapshot(&camera)
                .unwrap()
                .0
                .distances
                .iter()
                .filter(|d| d.is_infinite())
                .count();
            assert_eq!(holes, 0, "{camera:?}");
        }
    }
}

#[test]
fn the_picture_is_the_same_a_billion_blocks_away() {
    let mut world = town(3);
    world.extend([([-20, -4, -20], [20, -2, 20], WATER), ([22, -4, 0], [26, 3, 9], LEAVES)]);
    // A billion is a whole number of chunks and of the waves' period, but not of shadow texels.
    let [home, east, west] = [0, 1_000_000_000, -1_000_000_000].map(|shift| {
        let (mut engine, _) = engine(&bricks(shift, &world), "off=shadows distance=500");
        [0.0, 1.0 / 64.0].map(|step| {
            let eye = DVec3::new(40.25 + step, 25.5, 31.125) + shift as f64;
            shoot(&mut engine, &aim(eye, DVec3::new(-1.0, -0.75, -0.5), 70.0)).0
        })
    });
    assert!(home == east && home == west);
    assert!(home[0] != home[1], "a step of 1/64 block must show");
}
