//! Refinement by visibility, with depth pictures that are made up.

use std::collections::{HashMap, VecDeque};

use farfield_storage::NodeKey;
use farfield_stream::*;
use farfield_view::Camera;
use fastrand::Rng;
use glam::{DQuat, DVec3};

use crate::{GROUND_Y, Rig};

const SIZE: [u32; 2] = [400, 400];
const TILE_PIXELS: u32 = 8;
const WALL_BLOCKS: f64 = 30.0;

/// A rig that looks along +x, with a quarter turn in view and the sun overhead.
fn looking(seed: u64, capacity: usize) -> Rig {
    let mut rig = Rig::new(seed, capacity);
    let outlook = Outlook { size: SIZE, margin_degrees: 5.0, unseen_scale: 4.0, sun: DVec3::Y };
    (rig.viewer.outlook, rig.viewer.forward, rig.viewer.lod_pixels) =
        (Some(outlook), DVec3::X, 1.0);
    rig
}

/// The depths of a wall that fills the left half of the viewer's picture, before the sky.
fn wall(viewer: &Viewer) -> Occluders {
    let camera = Camera { eye: viewer.eye, forward: viewer.forward, fov_degrees: 90.0 };
    let side = SIZE[0] / TILE_PIXELS;
    let depth =
        |n| if n % side < side / 2 { (Camera::NEAR_BLOCKS / WALL_BLOCKS) as f32 } else { 0.0 };
    let depths = Vec::from_iter((0..side * side).map(depth));
    Occluders::Surfaces(DepthPyramid::new(&camera, SIZE, TILE_PIXELS, &depths))
}

/// The level of the ground 3,000 blocks away, this many degrees to the left of the view.
fn level_towards(rig: &mut Rig, degrees: f64) -> u8 {
    let direction = DQuat::from_rotation_y(degrees.to_radians()) * rig.viewer.forward;
    let levels = Rig::levels_at(&rig.drawn(), rig.viewer.eye + 3000.0 * direction);
    assert_eq!(levels.len(), 1);
    levels[0]
}

fn assert_drawn_once(drawn: &HashMap<NodeKey, u8>, eye: DVec3, rng: &mut Rng) {
    for _ in 0..50 {
        let (angle, reach) = (rng.f64() * 6.3, rng.f64().powi(4) * 19_000.0);
        let at = eye + reach * DVec3::new(angle.cos(), 0.0, angle.sin());
        assert_eq!(Rig::levels_at(drawn, at).len(), 1, "{at}");
    }
}

#[test]
fn what_is_hidden_or_out_of_view_is_two_levels_coarser_unless_it_is_before_the_sun() {
    let mut rig = looking(0, usize::MAX);
    rig.streamer.set_occluders(wall(&rig.viewer));
    rig.settle();
    // At 3,000 blocks, a pixel is 15 blocks wide.
    assert_eq!(
        [-22.0, 22.0, 120.0, 180.0].map(|angle| level_towards(&mut rig, angle)),
        [3, 5, 5, 5]
    );
    assert!(rig.streamer.detail().complete && rig.streamer.detail().lod_pixels_achieved <= 1.0);

    rig.viewer.outlook.as_mut().unwrap().sun = DVec3::new(-1.0, 0.1, 0.0).normalize();
    rig.settle();
    assert_eq!([120.0, 180.0].map(|angle| level_towards(&mut rig, angle)), [5, 3]);
}

#[test]
fn a_still_camera_comes_to_rest_however_its_depths_flicker_and_a_moving_one_forgets() {
    let mut rig = looking(1, usize::MAX);
    rig.settle();
    let asked = rig.fake.asked.len();
    for round in 0..300 {
        rig.streamer.set_occluders(if round % 3 == 1 {
            Occluders::Nothing
        } else {
            wall(&rig.viewer)
        });
        rig.settle();
    }
    assert_eq!((rig.fake.asked.len(), rig.step().families_visited), (asked, 0));
    for moves in 1..=300 {
        rig.viewer.eye.x += 1e-6;
        rig.settle();
        if moves == 200 || moves == 300 {
            assert_eq!(level_towards(&mut rig, 22.0), if moves == 200 { 3 } else { 5 });
        }
    }
}

#[test]
fn detail_is_fetched_ahead_of_a_turn_and_of_a_flight() {
    let mut rig = looking(2, usize::MAX);
    rig.viewer.motion.turn = DVec3::Y * 8.0_f64.to_radians();
    rig.settle();
    assert_eq!([85.0, -85.0].map(|angle| level_towards(&mut rig, angle)), [3, 5]);
    rig.viewer.motion.velocity = DVec3::X * 290.0;
    rig.settle();
    assert_eq!(level_towards(&mut rig, 0.0), 0);
}

#[test]
fn depths_that_are_late_lost_or_of_nodes_that_have_gone_leave_no_hole_and_no_lasting_harm() {
    for (seed, capacity) in [(3, usize::MAX), (4, 2500)] {
        let (mut rig, mut rng, mut late) =
            (looking(seed, capacity), Rng::with_seed(seed), VecDeque::new());
        rig.settle();
        for frame in 0..400 {
            rig.viewer.eye += DVec3::new(if frame % 100 == 50 { 900.0 } else { 3.0 }, 0.0, -2.0);
            rig.viewer.forward = DQuat::from_rotation_y(0.2 * rng.f64()) * rig.viewer.forward;
            late.extend(rng.bool().then(|| wall(&rig.viewer)));
            if late.len() > rng.usize(..30) {
                rig.streamer.set_occluders(late.pop_front().unwrap());
            }
            rig.step();
            assert_drawn_once(&rig.drawn(), rig.viewer.eye, &mut rng);
        }
        rig.fake.capacity = usize::MAX;
        rig.streamer.set_occluders(wall(&rig.viewer));
        assert!(!rig.settle().is_short_of_memory);
        assert_eq!(level_towards(&mut rig, -22.0), 3);
    }
}

#[test]
fn under_a_tight_budget_the_unseen_gives_way_first() {
    let mut roomy = looking(5, usize::MAX);
    roomy.settle();
    let mut rig = looking(5, roomy.fake.meshes.len() * 19 / 20);
    assert!(rig.settle().is_short_of_memory && rig.streamer.detail().lod_pixels_achieved <= 1.0);
    let eye = rig.viewer.eye;
    let behind =
        |rig: &mut Rig| rig.drawn().keys().filter(|key| key.blocks().centre().x < eye.x).count();
    assert!(behind(&mut rig) < behind(&mut roomy));
}

#[test]
fn what_turns_into_view_fades_across_several_levels_and_every_pixel_shows_it_once() {
    let (mut rig, mut rng, mut windows) =
        (looking(6, usize::MAX), Rng::with_seed(6), HashMap::new());
    rig.settle();
    rig.viewer.forward = -DVec3::X;
    let mut levels = Vec::new();
    for _ in 0..9 {
        rig.streamer.set_fading(true, &mut rig.fake);
        rig.settle();
        windows.extend(rig.streamer.fade_windows(true).iter().map(|window| window.parts()));
        let is_shown =
            |item: &&DrawItem| windows.get(&item.slot()).is_none_or(|range| range.contains(&4));
        let items = rig.streamer.draw_list().0.iter().filter(is_shown);
        let shown =
            HashMap::from_iter(items.map(|item| (rig.fake.meshes[&item.slot()], item.caps())));
        assert_drawn_once(&shown, rig.viewer.eye, &mut rng);
        levels.extend(Rig::levels_at(
            &shown,
            (rig.viewer.eye - 3000.0 * DVec3::X).with_y(GROUND_Y as f64),
        ));
        rig.viewer.eye.y += 1e-6;
    }
    assert_eq!(levels, [5, 5, 5, 5, 3, 3, 3, 3, 3]);
}
