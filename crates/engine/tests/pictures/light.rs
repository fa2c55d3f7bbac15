//! Occlusion, shadows and fog.

use farfield_engine::{Camera, Picture};
use farfield_view::RayCaster;
use glam::DVec3;

use crate::rig::*;

/// A floor with all 256 rings of blocks around a cell, turned by quarters about the origin.
fn neighbourhoods(quarters: u32) -> Source {
    let mut world = vec![([-36, -1, -36], [36, 0, 36], WHITE)];
    let ring = [[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2], [0, 1]];
    for (pattern, (bit, [dx, dz])) in
        (0..256).flat_map(|n| ring.into_iter().enumerate().map(move |cell| (n, cell)))
    {
        let place = [pattern % 16 * 4 - 32 + dx, pattern / 16 * 4 - 32 + dz];
        let [x, z] = (0..quarters).fold(place, |[x, z], _| [-1 - z, x]);
        world.extend((pattern >> bit & 1 == 1).then_some(([x, 0, z], [x + 1, 1, z + 1], WHITE)));
    }
    bricks(0, &world)
}

#[test]
fn occlusion_is_the_same_in_every_rotation_merged_or_not() {
    // From so high that only tops show, at four pixels a block.
    const SIDE: usize = 288;
    let fov = 2.0 * (36.0_f64 / 20_000.0).atan().to_degrees();
    let view = format!(
        "camera=0,20000,0 look-at=0,0,0 fov={fov} size={SIDE}x{SIDE} sun=0,1,0 distance=30000"
    );
    let draw = |quarters, more: &str| {
        render(&neighbourhoods(quarters), &format!("{view} off=shadows,fog {more}"))
    };
    let first = draw(0, "");
    assert!(
        alike(&first, &draw(0, "off=shadows,fog,ao"), 3) < 0.7,
        "there is no occlusion to compare"
    );
    assert_eq!(alike(&first, &draw(0, "mesher=culled"), 1), 1.0);
    for quarters in 1..4 {
        let turned = draw(quarters, "");
        for n in 0..SIDE * SIDE {
            let [x, y] = (0..quarters).fold([n % SIDE, n / SIDE], |[x, y], _| [SIDE - 1 - y, x]);
            assert!(
                gap(first.colours[n], turned.colours[y * SIDE + x]) <= 2,
                "{quarters} quarters, pixel {n}"
            );
        }
    }
}

/// Of the surfaces that face the sun, the dark part of those in true shadow and of the others.
fn darkness(source: &Source, view: &str, sun: DVec3) -> [f64; 2] {
    let view = format!("{view} size=256x192 sun={},{},{}", sun.x, sun.y, sun.z);
    let (mut engine, camera) = engine(source, &format!("{view} off=fog"));
    let (shaded, plain) =
        (shoot(&mut engine, &camera).0, render(source, &format!("{view} off=fog,shadows")));
    let (mut caster, mut dark) = (RayCaster::new(&**source), [vec![], vec![]]);
    let brightness =
        |picture: &Picture, n: usize| picture.colours[n].map(f64::from).iter().sum::<f64>();
    for (n, ray) in rays(&camera, shaded.size).into_iter().enumerate() {
        let Some(hit) = caster.cast(camera.eye, ray, 1e4) else { continue };
        let normal = hit.facing.normal().as_dvec3();
        if normal.dot(sun.normalize()) > 0.2 {
            let lit = caster
                .cast(camera.eye + ray * hit.distance_blocks + normal * 1e-4, sun, 1e4)
                .is_none();
            dark[usize::from(lit)].push(brightness(&shaded, n) < 0.87 * brightness(&plain, n));
        }
    }
    dark.map(share)
}

#[test]
fn shadows_agree_with_a_ray_cast_to_the_sun() {
    let far = 1_000_000_000;
    for (shift, view, sun) in [
        (0, "", [0.5, 0.7, 0.2]),
        (0, "camera=50.3,3.2,44.1 look-at=0,-4,0", [-0.8, 0.3, 0.4]),
        (far, "", [-0.3, 0.9, -0.5]),
    ] {
        let [shadow, lit] = darkness(&bricks(shift, &town(6)), view, sun.into());
        println!("{shadow:.3} of the true shadow is dark, and {lit:.4} of the lit surface");
        assert!(shadow >= 0.85 && lit <= 0.03, "{view}: {shadow}, {lit}");
    }
}

#[test]
fn a_peak_behind_the_eye_shades_ground_two_thousand_blocks_away() {
    let world = [([-60, -1, -60], [60, 0, 60], WHITE), ([-20, 780, 2000], [20, 1220, 2002], RED)];
    let [shadow, lit] =
        darkness(&bricks(0, &world), "camera=0,70,60 look-at=0,0,0", DVec3::new(0.0, 1.0, 2.0));
    assert!(shadow >= 0.85 && lit <= 0.03, "{shadow}, {lit}");
}

#[test]
fn a_shadow_starts_at_the_foot_of_its_block() {
    let source = bricks(0, &[([-9, -1, -9], [9, 0, 9], WHITE), ([0, 0, -9], [1, 3, 9], WHITE)]);
    let view = "camera=1.6,1.5,0 look-at=1.3,0,0 fov=40 sun=-1,0.6,0.1";
    let floor = |picture: Picture, camera: Camera| {
        let on_floor = rays(&camera, picture.size)
            .into_iter()
            .map(|ray| camera.eye.x - ray.x * 1.5 / ray.y > 1.001);
        Vec::from_iter(
            on_floor.zip(picture.colours).filter_map(|(floor, colour)| floor.then_some(colour[0])),
        )
    };
    let (mut engine, camera) = engine(&source, &format!("{view} off=ao"));
    let reds = floor(shoot(&mut engine, &camera).0, camera);
    let sunlit = floor(render(&source, &format!("{view} off=ao,shadows")), camera)[0];
    assert!(reds.iter().all(|red| red.abs_diff(reds[0]) <= 1) && reds[0] + 20 < sunlit);
}

#[test]
fn linear_fog_has_its_start_its_end_and_its_colour() {
    let wall = bricks(0, &[([-30, -30, 0], [30, 30, 1], RED)]);
    let (mut foggy, _) = engine(&wall, "fog=100,200 fog-colour=20e0c0 off=shadows");
    let mut at =
        |z| centre_colour(&shoot(&mut foggy, &aim(DVec3::new(0.0, 0.0, z), DVec3::NEG_Z, 10.0)).0);
    let clear = centre_colour(&render(&wall, "off=fog,shadows camera=0,0,99 look-at=0,0,0"));
    assert!(gap(at(99.0), clear) <= 1 && gap(at(202.0), [0x20, 0xe0, 0xc0]) <= 1);
    assert!(at(125.0)[1] + 20 < at(175.0)[1] && at(175.0)[1] + 10 < 0xe0);
}

#[test]
fn haze_hides_the_edge_of_the_view() {
    let view = "camera=0,300,0 look-at=1000,0,0 fov=30 distance=1000 lod-pixels=4";
    let (flat, nothing) = (builtin("flat"), bricks(0, &[([-9000, 0, 0], [-8999, 1, 1], RED)]));
    let [ground, sky] = [flat, nothing].map(|source| render(&source, &format!("{view} sun=0,1,1")));
    let at_edge =
        (0..ground.colours.len()).filter(|&n| (990.0..2000.0).contains(&ground.distances[n]));
    assert_eq!(share(at_edge.map(|n| gap(ground.colours[n], sky.colours[n]) <= 1)), 1.0);
    assert!(alike(&ground, &sky, 8) < 0.8);
}

#[test]
fn level_ground_is_lit_alike_out_to_the_horizon_and_the_corners() {
    let view = "camera=0,1.6,0 look-at=0,1.6,-9 lod-pixels=8 distance=4096 sun=1,1,0 off=fog";
    let picture = render(&builtin("flat"), view);
    let far = (0..picture.colours.len()).filter(|&n| (25.0..1e4).contains(&picture.distances[n]));
    let far = Vec::from_iter(far.map(|n| picture.colours[n]));
    assert!(far.iter().all(|colour| gap(*colour, far[far.len() - 80]) <= 5));
}
