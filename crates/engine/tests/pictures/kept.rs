//! What is kept between frames saves work, and changes no picture even when its lists overflow.

use farfield_engine::Camera;
use glam::{DQuat, DVec3};

use crate::rig::*;

const FAR: &str = "size=192x108 lod-pixels=2 distance=30000";

fn step(start: Camera, n: u32) -> Camera {
    let forward = DQuat::from_rotation_y(0.02 * f64::from(n)) * start.forward;
    Camera { eye: start.eye + DVec3::new(0.9, 0.1, -0.7) * f64::from(n), forward, ..start }
}

#[test]
fn a_still_frame_draws_no_shadows_and_a_moving_one_few() {
    let source = builtin("terrain");
    let [kept, fresh] = ["", "off=shadow-cache,fine-culling"].map(|off| {
        let (mut engine, start) = engine(&source, &format!("{FAR} {off}"));
        let still = shoot(&mut engine, &start).1.culling;
        engine.hold_nodes(true);
        let moving =
            (1..4).map(|n| engine.snapshot(&step(start, n)).unwrap().1.culling.shadow_quads);
        (still, moving.sum::<u32>())
    });
    assert!(kept.0.shadow_quads == 0 && fresh.0.shadow_quads > 0);
    assert!(kept.1 > 0 && kept.1 * 4 < fresh.1, "{} against {}", kept.1, fresh.1);
    assert!(kept.0.quads_drawn * 2 < fresh.0.quads_drawn && fresh.0.quads_tested == 0);
    assert!(kept.0.quads_drawn < kept.0.quads_tested && kept.0.quads_tested < kept.0.quads_facing);
}

#[test]
fn a_moving_frame_has_few_draw_slots_and_barriers() {
    let (mut engine, start) = engine(&builtin("terrain"), FAR);
    shoot(&mut engine, &start);
    (1..8).for_each(|n| engine.draw(&step(start, 3 * n)).unwrap());
    engine.flush().unwrap();
    for frame in std::iter::from_fn(|| engine.take_finished()) {
        assert!(frame.culling.commands <= frame.draw_slots && frame.draw_slots < 20, "{frame:?}");
        assert!(frame.spilled_commands == 0 && (15..=30).contains(&frame.barriers), "{frame:?}");
    }
}

#[test]
fn a_quad_list_that_overflows_loses_nothing() {
    let source = builtin("terrain");
    // Room for nothing, for the late phase alone, and for all.
    let [tiny, small, roomy] = [1, 4000, u32::MAX].map(|room| {
        let (mut engine, start) = engine(&source, FAR);
        engine.limit_quad_list(room.try_into().unwrap());
        shoot(&mut engine, &start);
        engine.hold_nodes(true);
        [1, 2, 30].map(|n| engine.snapshot(&step(start, n)).unwrap())
    });
    for (n, (right, stats)) in roomy.iter().enumerate() {
        for (picture, overflowed) in [&tiny[n], &small[n]] {
            assert_same(picture, right, n);
            assert!(overflowed.culling.quads_drawn > stats.culling.quads_drawn);
            let by_level: u64 = overflowed.levels.iter().map(|level| level.quads_drawn).sum();
            assert_eq!(by_level, u64::from(overflowed.culling.quads_drawn));
        }
        assert!(tiny[n].1.culling.shadow_quads > stats.culling.shadow_quads);
    }
}

#[test]
fn casters_are_held_to_their_cascades_whatever_culling_is_off() {
    let source =
        bricks(0, &[([-900, -1, -900], [900, 0, 900], WHITE), ([3, 0, 3], [6, 5, 6], RED)]);
    let shadow_quads = |off| {
        let options = format!("shadow-distance=40 sun=1,2,1 off=shadow-cache{off}");
        let camera = aim(DVec3::new(0.0, 9.0, 0.0), DVec3::new(1.0, -1.0, 1.0), 70.0);
        let culling = shoot(&mut engine(&source, &options).0, &camera).1.culling;
        assert!(
            culling.shadow_quads > 0 && culling.shadow_quads * 20 < culling.quads_listed,
            "{culling:?}"
        );
        culling.shadow_quads
    };
    assert_eq!(shadow_quads(""), shadow_quads(",frustum"));
    assert!(shadow_quads("") <= shadow_quads(",frustum,occlusion"));
}
