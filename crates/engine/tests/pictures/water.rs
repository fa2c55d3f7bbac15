//! Liquid and glass.

use glam::DVec3;

use crate::rig::*;

/// A pool with a striped floor, and a green post that stands out of it.
fn pool() -> Source {
    let mut world =
        vec![([-24, -4, -24], [24, -3, 24], WHITE), ([-24, -3, -24], [24, 0, 24], WATER)];
    world.extend((-12..12).map(|n| ([-24, -4, 2 * n], [24, -3, 2 * n + 1], RED)));
    world.push(([-1, 0, 4], [1, 3, 5], GREEN));
    bricks(0, &world)
}

#[test]
fn refraction_moves_the_bed_and_lets_nothing_in_front_leak_into_it() {
    let view = "camera=0.2,6,10 look-at=0,-1,3 size=240x180 sun=0.1,1,0.5";
    let (mut engine, camera) = engine(&pool(), &format!("{view} off=shadows,reflection,ao"));
    let bent = shoot(&mut engine, &camera).0;
    let straight = render(&pool(), &format!("{view} off=shadows,reflection,ao,refraction"));
    let albedo = render(&pool(), &format!("{view} view=albedo"));

    let is_water = |n: &usize| albedo.colours[*n] == [0x35, 0x69, 0x9a];
    let rays = rays(&camera, bent.size);
    let bed = |n: usize| camera.eye + rays[n] * ((-3.0 - camera.eye.y) / rays[n].y);
    let in_place = |picture: &farfield_engine::Picture| {
        let near = (0..rays.len()).filter(is_water).filter(|&n| rays[n].y < -0.6);
        // Red takes the green out of what shows through.
        share(near.map(|n| (picture.colours[n][1] < 110) == (bed(n).z.rem_euclid(2.0) < 1.0)))
    };
    assert!(
        in_place(&straight) > 0.99 && in_place(&bent) < 0.92,
        "{}, {}",
        in_place(&straight),
        in_place(&bent)
    );

    let greenest = |picture: &farfield_engine::Picture| {
        (0..rays.len())
            .filter(is_water)
            .map(|n| i32::from(picture.colours[n][1]) - i32::from(picture.colours[n][2]))
            .max()
    };
    assert!(greenest(&bent) <= greenest(&straight).map(|most| most + 3));
}

#[test]
fn water_darkens_with_depth_and_mirrors_the_sky_at_a_low_angle() {
    let over = |depth: i64, eye: DVec3| {
        let world = [
            ([-20, -depth - 1, -20], [20, -depth, 20], WHITE),
            ([-20, -depth, -20], [20, 0, 20], WATER),
        ];
        let (mut engine, _) = engine(&bricks(0, &world), "off=shadows sun=0,1,1");
        centre_colour(&shoot(&mut engine, &aim(eye, -eye, 20.0)).0)
    };
    let [shallow, deep] = [1, 12].map(|depth| over(depth, DVec3::Y * 9.0));
    assert!((0..3).all(|n| deep[n] + 25 < shallow[n]), "{shallow:?}, {deep:?}");
    assert!(over(12, DVec3::new(15.0, 0.6, 0.0))[0] > deep[0] + 60);
}

#[test]
fn glass_and_water_all_show_in_any_order_from_both_sides() {
    // One spacing keeps the layers in one chunk, and the other spreads them over three.
    for spacing in [3, 20] {
        let look = |layers: [farfield_storage::MaterialId; 3]| {
            let layer = |n: usize| {
                ([-9, -9, 2 + spacing * n as i64], [9, 9, 3 + spacing * n as i64], layers[n])
            };
            let mut world =
                vec![([-9, -9, -8], [9, 9, -7], WHITE), ([-9, -9, 60], [9, 9, 61], WHITE)];
            world.extend([0, 1, 2].map(layer));
            let (mut engine, _) =
                engine(&bricks(0, &world), "off=shadows,fog size=32x32 sun=0,1,0");
            [(-5.0, DVec3::Z), (58.0, DVec3::NEG_Z)].map(|(z, ahead)| {
                centre_colour(&shoot(&mut engine, &aim(DVec3::new(0.4, 0.3, z), ahead, 5.0)).0)
            })
        };
        let layers = [YELLOW_GLASS, WATER, PINK_GLASS];
        let all = look(layers);
        for gone in 0..3 {
            let without = look(std::array::from_fn(|n| if n == gone { AIR } else { layers[n] }));
            assert!(
                (0..2).all(|side| gap(all[side], without[side]) > 4),
                "{spacing}, layer {gone}: {all:?}, {without:?}"
            );
        }
        let [one, other] =
            [[YELLOW_GLASS, AIR, PINK_GLASS], [PINK_GLASS, AIR, YELLOW_GLASS]].map(look);
        assert!(gap(one[0], other[0]) <= 2, "glass depends on its order");
    }
}

#[test]
fn from_under_water_distance_is_murky_and_the_sky_shows_overhead() {
    let mut world =
        vec![([-60, -9, -60], [60, 0, 60], WATER), ([-60, -10, -60], [60, -9, 60], WHITE)];
    world.extend([([2, -9, -3], [3, -1, 3], RED), ([-50, -9, -9], [-49, -1, 9], RED)]);
    let (mut engine, _) = engine(&bricks(0, &world), "sun=1,2,1 off=shadows");
    let [near, far, up] = [DVec3::X, DVec3::NEG_X, DVec3::Y].map(|ahead| {
        centre_colour(&shoot(&mut engine, &aim(DVec3::new(0.5, -4.0, 0.5), ahead, 30.0)).0)
    });
    assert!(near[0] > near[2] && far[2] > far[0] + 30, "{near:?}, {far:?}");
    assert!(up[2] > far[2] + 40, "{up:?}");
}

#[test]
fn an_eye_that_touches_a_face_of_water_sees_that_face_at_any_height_and_field_of_view() {
    for shift in [0, 37] {
        let world = [([-40, -6, -40], [40, -5, 40], WHITE), ([-30, -5, -30], [0, 0, 30], WATER)];
        let (mut engine, _) = engine(&bricks(shift, &world), "size=64x48 view=albedo");
        // A point on the top and one on a side, each with the face's normal.
        let faces =
            [(DVec3::new(-9.0, 0.0, 0.3), DVec3::Y), (DVec3::new(0.0, -2.5, 0.3), DVec3::X)];
        for (on_face, normal) in faces {
            for (gap_blocks, fov) in [(0.0, 70.0), (0.005, 70.0), (-0.005, 70.0), (0.1, 170.0)] {
                let towards = if gap_blocks < 0.0 { normal } else { -normal };
                let eye = on_face + gap_blocks * normal + shift as f64;
                let camera = aim(eye, DVec3::Z + 0.3 * towards, fov);
                let picture = shoot(&mut engine, &camera).0;
                let pixels = rays(&camera, picture.size).into_iter().zip(picture.colours);
                let crossing = pixels.filter(|(ray, _)| ray.dot(towards) > 0.2);
                let wet = share(crossing.map(|(_, colour)| colour == [0x35, 0x69, 0x9a]));
                assert_eq!(wet, 1.0, "from {eye}, at {fov} degrees");
            }
        }
    }
}

#[test]
fn the_sun_glints_only_on_water_that_it_reaches() {
    let pool = [([-40, -6, -40], [40, -4, 40], WHITE), ([-40, -4, -40], [40, 0, 40], WATER)];
    // This roof is out of view, so no reflection on screen can hide the sun.
    let roofed = [&pool[..], &[([-60, 20, -120], [60, 22, 0], WHITE)]].concat();
    for draw in ["indirect", "ray-march"] {
        let view =
            format!("camera=0,10,10 look-at=0,0,-10 fov=20 sun=0,0.5,-1 size=64x48 draw={draw}");
        let brightest = |world: &[Brick]| {
            let picture = render(&bricks(0, world), &view);
            picture.colours.iter().map(|colour| colour[0]).max().unwrap()
        };
        let (open, shaded) = (brightest(&pool), brightest(&roofed));
        assert!(open > 230 && shaded < 170, "{draw}: {open} {shaded}");
    }
}

#[test]
fn a_sheet_of_water_absorbs_by_its_thickness_and_not_by_the_air_behind_it() {
    for draw in ["indirect", "hybrid", "ray-march"] {
        let view =
            format!("camera=0,0,12 look-at=0,0,0 fov=20 sun=0.3,0.8,0.5 size=32x24 draw={draw}");
        let [thin, thick] = [1, 8].map(|blocks| {
            let (wall, sheet) =
                (([-40, -40, -82], [40, 40, -80], RED), ([-8, -8, -blocks], [8, 8, 0], WATER));
            centre_colour(&render(&bricks(0, &[wall, sheet]), &view))
        });
        assert!(thin[0] > thin[2] + 20 && thin[0] > thick[0] + 30, "{draw}: {thin:?} {thick:?}");
    }
}
