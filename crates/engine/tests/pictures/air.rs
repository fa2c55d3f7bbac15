//! The sky, the haze, the clouds, and the light of far ground.

use farfield_engine::Picture;
use glam::DVec3;

use crate::rig::*;

/// The mean colour of the pixels that `is_wanted` takes by their place and their distance.
fn mean(picture: &Picture, is_wanted: impl Fn(usize, f32) -> bool) -> DVec3 {
    let pixels = (0..picture.colours.len()).filter(|&n| is_wanted(n, picture.distances[n]));
    let colours = Vec::from_iter(pixels.map(|n| DVec3::from(picture.colours[n].map(f64::from))));
    assert!(colours.len() >= 20);
    colours.iter().sum::<DVec3>() / colours.len() as f64
}

#[test]
fn the_sky_is_blue_by_day_red_under_a_low_sun_and_dark_at_night() {
    let view = "size=64x48 camera=0,100,0 look-at=0,100,-9 distance=65536 lod-pixels=8";
    let (mut engine, camera) = engine(&builtin("flat"), view);
    let [noon, sunset, night] = [1.0, 0.02, -0.5].map(|height| {
        let mut settings = engine.settings().clone();
        settings.sun = DVec3::new(0.3, height, -1.0);
        engine.set_settings(settings).unwrap();
        let picture = shoot(&mut engine, &camera).0;
        [0..4, 22..24].map(|rows| mean(&picture, |n, _| rows.contains(&(n / 64))))
    });
    assert!(noon[0].z > noon[0].x + 40.0 && noon[1].x > noon[0].x, "{noon:?}");
    assert!(sunset[1].x > sunset[1].z + 40.0, "{sunset:?}");
    assert!(night[0].max_element() < 70.0, "{night:?}");
}

#[test]
fn ground_turns_blue_with_distance_and_still_shows_at_half_a_million_blocks() {
    let view = "camera=0,9000,0 look-at=0,9000,-9 fov=12 distance=1048576 lod-pixels=64 sun=1,1,0";
    let picture = render(&builtin("flat"), view);
    let [near, far, sky] = [8e4..1.2e5, 4e5..7e5, 1e6..f32::MAX]
        .map(|range| mean(&picture, |_, distance| range.contains(&distance.min(2e6))));
    assert!(far.z / far.y > near.z / near.y && far.distance(sky) > 20.0, "{near} {far} {sky}");
}

#[test]
fn clouds_move_with_the_clock_shade_the_ground_and_can_be_switched_off() {
    let view = "camera=0,9000,0 look-at=0,8000,-9000 distance=200000 lod-pixels=16 sun=0,1,1";
    let [clear, off] = ["", "clouds=0.5 off=clouds"]
        .map(|more| render(&builtin("flat"), &format!("{view} {more}")));
    assert!(clear == off);
    let (mut engine, camera) = engine(&builtin("flat"), &format!("{view} clouds=0.5"));
    let cloudy = shoot(&mut engine, &camera).0;
    let changed = |on_ground: bool| {
        let pixels =
            (0..clear.colours.len()).filter(|&n| clear.distances[n].is_finite() == on_ground);
        share(pixels.map(|n| gap(clear.colours[n], cloudy.colours[n]) > 12))
    };
    assert!(changed(true) > 0.05 && changed(false) > 0.05, "{} {}", changed(true), changed(false));
    engine.set_clock(100.0);
    assert!(alike(&cloudy, &shoot(&mut engine, &camera).0, 4) < 0.95);
    engine.set_clock(0.0);
    assert!(cloudy == shoot(&mut engine, &camera).0);
}

#[test]
fn far_ground_is_as_bright_at_every_level_and_near_ground_is_shaded_alike_at_every_target() {
    let (source, view) = (builtin("terrain"), "size=128x72 distance=16384 off=fog");
    let [fine, coarse] =
        [1, 4].map(|pixels| render(&source, &format!("{view} lod-pixels={pixels}")));
    let [fine, coarse] =
        [fine, coarse].map(|picture| mean(&picture, |_, distance| distance.is_finite()));
    assert!((fine / coarse - 1.0).abs().max_element() < 0.05, "{fine} {coarse}");

    // All of this view is at full detail at both targets.
    let view = "camera=0,9,0 look-at=5,0,9 distance=60 off=fog";
    let [full, other] =
        [0, 2].map(|pixels| render(&builtin("flat"), &format!("{view} lod-pixels={pixels}")));
    assert!(alike(&full, &other, 0) > 0.999);
}
