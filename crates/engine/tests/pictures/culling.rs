//! No stage of culling, and no way of drawing, changes the picture.

use fastrand::Rng;
use glam::DVec3;

use crate::rig::*;

const UNCULLED: &str = "off=frustum,facing,occlusion";
const FAR: &str = "lod-pixels=4 distance=100000 shadow-distance=1000";

#[test]
fn an_eye_on_a_chunks_face_edge_or_corner_sees_everything() {
    let (source, mut rng) = (bricks(0, &town(4)), Rng::with_seed(4));
    let [(mut culled, _), (mut whole, _)] =
        ["", UNCULLED].map(|off| engine(&source, &format!("view=normals {off}")));
    for eye in
        [[0.0, 5.5, 7.3], [32.0, 0.0, -9.1], [-32.0, 32.0, 32.0], [0.0; 3], [64.0, -4.0, 0.0]]
    {
        for direction in [DVec3::NEG_X, DVec3::NEG_Y, DVec3::Z, random_direction(&mut rng)] {
            let camera = aim(eye.into(), direction, 100.0);
            assert_same(&shoot(&mut culled, &camera).0, &shoot(&mut whole, &camera).0, camera);
        }
    }
}

#[test]
fn no_angle_size_or_altitude_loses_terrain() {
    let source = builtin("terrain");
    for (size, fov, height) in [
        ("97x53", 10.0, 0.0),
        ("53x131", 140.0, 0.0),
        ("161x91", 70.0, 20_000.0),
        ("1x77", 60.0, 0.0),
    ] {
        let [culled, whole] = ["", UNCULLED].map(|off| {
            let (mut engine, start) = engine(&source, &format!("{FAR} size={size} {off}"));
            shoot(
                &mut engine,
                &aim(start.eye + DVec3::Y * height, start.forward - DVec3::Y * height / 3e4, fov),
            )
        });
        assert_same(&culled.0, &whole.0, (size, fov));
        assert!(culled.1.culling.quads_drawn < whole.1.culling.quads_drawn);
        assert_eq!(whole.1.culling.quads_drawn, whole.1.culling.quads_in_range);
    }
}

#[test]
fn the_first_frame_after_a_half_turn_is_complete() {
    let source = builtin("terrain");
    let [(mut culled, start), (mut whole, _)] =
        ["", UNCULLED].map(|off| engine(&source, &format!("{FAR} {off}")));
    // From under the ground all is hidden, which is the worst that the last frame can teach.
    let back = aim(start.eye, -start.forward, 70.0);
    let buried = aim(start.eye - DVec3::Y * 400.0, back.forward, 70.0);
    whole.settle(&start, |_| {}).unwrap();
    let expected = whole.snapshot(&back).unwrap().0;
    shoot(&mut culled, &start);
    assert_same(&culled.snapshot(&back).unwrap().0, &expected, "after the turn");

    let [culled, whole] = [culled, whole].map(|mut engine| {
        shoot(&mut engine, &buried);
        engine.settle(&back, |_| {}).unwrap();
        engine.snapshot(&back).unwrap().0
    });
    assert_same(&culled, &whole, "after surfacing");
}

#[test]
fn a_wall_hides_what_is_behind_it_and_each_stage_is_counted() {
    let mut world = town(5);
    world.push(([-90, -30, 100], [90, 60, 101], RED));
    let (mut engine, _) = engine(&bricks(0, &world), "");
    let (_, stats) = shoot(&mut engine, &aim(DVec3::new(0.0, 10.0, 130.0), DVec3::NEG_Z, 25.0));
    let culling = stats.culling;
    assert!(
        culling.quads_in_range > culling.quads_in_frustum
            && culling.quads_in_frustum > culling.quads_facing
    );
    assert!(
        culling.quads_drawn > 0 && culling.quads_drawn * 20 < culling.quads_facing,
        "{culling:?}"
    );
    assert_eq!(stats.terrain_draw_calls, 2);
}

#[test]
fn a_far_view_repeats_exactly_with_either_mesher_and_nearly_when_drawn_directly() {
    let source = builtin("terrain");
    let [first, again, compute, direct] = ["", "", "mesher=compute", "draw=direct"].map(|option| {
        let (mut engine, camera) = engine(&source, &format!("{FAR} {option}"));
        shoot(&mut engine, &camera)
    });
    assert!(first.0 == again.0 && first.1.culling == again.1.culling);
    assert!(first.0 == compute.0 && first.1.culling == compute.1.culling);
    assert!(alike(&first.0, &direct.0, 0) > 0.995);
    assert!(first.1.terrain_draw_calls < 10 && direct.1.terrain_draw_calls > 50);
}
