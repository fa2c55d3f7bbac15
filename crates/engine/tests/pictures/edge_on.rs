//! Quads that are seen edge on, from an eye in their plane or next to it.

use farfield_engine::*;
use farfield_shaders::constants::{GROWTH_DIVISOR, MAX_GROWTH_SLANT};
use farfield_view::RayCaster;
use fastrand::Rng;
use glam::DVec3;

use crate::rig::*;

/// An eye's distances from a plane of the grid: in it, and up to where slant is no longer extreme.
const OFFSETS: [f64; 8] = [0.0, 0.0, 1e-6, -1e-4, 1e-3, -3e-3, 1e-2, -0.05];
/// A view from just above a lake, whose plane runs on into the sea.
const LAKE: &str = "camera=23877,6,-9560 look-at=23600,70,-9000 distance=262144 lod-pixels=4";

/// The pixels whose point in space is far from every block, with their depths. A quad's growth and
/// a block's diagonal are not far.
fn strays(source: &Source, camera: &Camera, picture: &Picture) -> Vec<(usize, f32)> {
    let mut caster = RayCaster::new(&**source);
    let growth = f64::from(MAX_GROWTH_SLANT) / f64::from(GROWTH_DIVISOR);
    let rays = rays(camera, picture.size);
    let is_stray = |&(n, depth): &(usize, f32)| {
        let (point, depth) = (camera.eye + rays[n] * f64::from(depth), f64::from(depth));
        let room = (2.0 * growth * depth / camera.focal_pixels(picture.size)).ceil() as i32 + 1;
        let around = (-room..=room).flat_map(|x| {
            (-room..=room).flat_map(move |y| (-room..=room).map(move |z| [x, y, z].map(f64::from)))
        });
        let mut near = [rays[n] * 0.01].into_iter().chain(around.map(DVec3::from));
        near.all(|step| caster.class_at(point + step).is_none())
    };
    let depths = picture.distances.iter().copied().enumerate();
    depths.filter(|(_, depth)| depth.is_finite()).filter(is_stray).collect()
}

#[test]
fn no_pixel_has_a_depth_at_which_there_is_no_block() {
    let mut rng = Rng::with_seed(5);
    let reported = [DVec3::new(54.0, 118.0, 225.0), DVec3::new(124.0, 31.0, 124.0)];
    let mut wrong = Vec::new();
    for (source, cameras) in [(builtin("sphere"), 48), (bricks(0, &town(4)), 160)] {
        let (mut engine, _) = engine(&source, "view=albedo size=320x180");
        let bounds = source.bounds().unwrap();
        let (centre, size) = (bounds.centre(), bounds.size().as_dvec3());
        let seeded = (0..cameras).map(|n| {
            // Outside the world along one axis, and among its planes along the others.
            let mut from = DVec3::from([(); 3].map(|()| rng.f64() - 0.5)) * size;
            from[n % 3] = (size[n % 3] / 2.0 + 40.0 + 100.0 * rng.f64()).copysign(from[n % 3]);
            let eye = (centre + from).round() + OFFSETS[n % OFFSETS.len()];
            [eye, (centre + 40.0 * random_direction(&mut rng)).round()]
        });
        for [eye, target] in [reported].into_iter().chain(seeded) {
            let camera = aim(eye, target - eye, 70.0);
            engine.settle(&camera, |_| {}).unwrap();
            let found = strays(&source, &camera, &engine.snapshot(&camera).unwrap().0);
            wrong.extend((!found.is_empty()).then(|| format!("{eye} to {target}: {found:?}")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_crack_opens_in_a_sealed_room_whose_ledges_are_seen_edge_on() {
    let mut rng = Rng::with_seed(6);
    let mut room = vec![([-41; 3], [41; 3], WHITE), ([-40; 3], [40; 3], AIR)];
    room.extend((0..900).map(|n| {
        let mut min = [(); 3].map(|()| rng.i64(-40..36));
        min[n % 3] = [-42, 36][n % 2];
        (min, min.map(|low| low + rng.i64(3..7)), [RED, GREEN][rng.usize(..2)])
    }));
    let (mut engine, _) = engine(&bricks(0, &room), "view=albedo size=320x180");
    for n in 0..96 {
        let eye = DVec3::from([(); 3].map(|()| rng.i64(-30..30) as f64)) + OFFSETS[n % 8];
        // Along an axis, the edge of a plane runs through a whole row of pixel centres.
        let along = (DVec3::AXES[n % 2 * 2] + DVec3::Y * 0.5 / 128.533).normalize();
        let direction = if n < 16 { along } else { random_direction(&mut rng) };
        let camera = aim(eye, direction, [70.0, 70.0, 150.0][n % 3]);
        engine.settle(&camera, |_| {}).unwrap();
        let picture = engine.snapshot(&camera).unwrap().0;
        assert!(picture.distances.iter().all(|depth| *depth < 150.0), "{camera:?}");
    }
}

#[test]
fn quads_grow_by_less_than_a_quarter_pixel_at_the_sides_of_a_wide_view() {
    let (source, mut rng) = (bricks(0, &town(4)), Rng::with_seed(7));
    let (mut engine, _) = engine(&source, "view=albedo size=320x180");
    let (mut caster, mut covered, mut beside) = (RayCaster::new(&*source), 0, 0);
    for _ in 0..12 {
        let eye = 60.0 * random_direction(&mut rng).with_y(0.0) + 40.3 * DVec3::Y;
        let camera = aim(eye, random_direction(&mut rng), 170.0);
        let picture = shoot(&mut engine, &camera).0;
        for (n, _) in (0..).zip(&picture.distances).filter(|(_, depth)| depth.is_finite()) {
            let fine = |k: u32| [9 * (n % 320) + 2 + k % 5, 9 * (n / 320) + 2 + k / 5];
            let mut around = (0..25).map(|k| camera.ray([9 * 320, 9 * 180], fine(k)));
            beside += u32::from(around.all(|ray| caster.cast(eye, ray, 300.0).is_none()));
            covered += 1;
        }
    }
    assert!(covered > 20_000 && beside == 0, "{beside} of {covered} pixels lie beside the world");
}

#[test]
fn far_water_does_not_grow_over_the_eye_where_pixels_are_wide() {
    let (mut engine, _) = engine(&builtin("terrain"), &format!("{LAKE} size=128x72 view=lod"));
    for fov in [160.0, 170.0, 178.0] {
        let camera = aim(DVec3::new(23877.0, 6.0, -9560.0), DVec3::new(-277.0, 64.0, 560.0), fov);
        let stats = shoot(&mut engine, &camera).1;
        // A node of level 13 is over 1,000 blocks off, so its sea lies within a row of the horizon.
        assert!(stats.levels[13].pixels <= 128, "{fov} degrees: {:?}", stats.levels[13]);
    }
}

#[test]
fn the_hybrid_grows_quads_no_more_than_the_rasteriser_where_pixels_are_wide() {
    let view = format!("{LAKE} size=128x72 fov=170 view=albedo");
    let [hybrid, indirect] = ["hybrid", "indirect"]
        .map(|way| render(&builtin("terrain"), &format!("{view} draw={way}")));
    let depths = hybrid.distances.iter().zip(&indirect.distances);
    let nearer = depths.filter(|&(hybrid, indirect)| *hybrid < 0.999 * indirect).count();
    assert!(nearer <= 3, "{nearer} pixels are nearer");
}
