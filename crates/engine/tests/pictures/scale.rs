//! Frames that are drawn at a render scale, and resolved to the whole picture.

use farfield_engine::Camera;
use glam::DVec3;

use crate::rig::*;

const VIEW: &str = "size=121x75 lod-pixels=0 off=none";

#[test]
fn a_still_picture_regains_the_detail_that_one_frame_lacks_in_every_way_to_draw() {
    let source = bricks(0, &town(3));
    for draw in ["indirect", "hybrid", "ray-march"] {
        let [(whole, _), (resolved, single)] = [1.0, 0.5].map(|scale| {
            let (mut engine, camera) =
                engine(&source, &format!("{VIEW} draw={draw} render-scale={scale}"));
            engine.settle(&camera, |_| {}).unwrap();
            let single = engine.snapshot(&camera).unwrap().0;
            (engine.picture(&camera).unwrap().0, single)
        });
        assert_eq!(resolved.size, [121, 75]);
        let errors = [&resolved, &single].map(|picture| mean_gap(picture, &whole));
        assert!(errors[0] < 0.6 * errors[1], "{draw}: {errors:?}");
        let is_near = |(a, b): (&f32, &f32)| a == b || (a / b - 1.0).abs() < 0.05;
        assert!(share(resolved.distances.iter().zip(&whole.distances).map(is_near)) > 0.9);
    }
}

#[test]
fn a_moving_picture_keeps_its_history_and_a_change_of_scale_takes_effect() {
    let (mut engine, start) = engine(&bricks(0, &town(3)), VIEW);
    let at =
        |n: u32| Camera { eye: start.eye + DVec3::new(0.1, 0.0, -0.07) * f64::from(n), ..start };
    engine.settle(&start, |_| {}).unwrap();
    let whole = engine.picture(&at(24)).unwrap().0;
    let mut settings = engine.settings().clone();
    settings.render_scale = 0.5;
    engine.set_settings(settings).unwrap();
    (0..=24).for_each(|n| engine.draw(&at(n)).unwrap());
    let moving = engine.last_picture().unwrap().unwrap();
    let errors =
        [moving, engine.snapshot(&at(24)).unwrap().0].map(|picture| mean_gap(&picture, &whole));
    assert!(0.0 < errors[0] && errors[0] < 0.8 * errors[1], "{errors:?}");
}

#[test]
fn an_unlit_view_shows_the_pixels_that_were_drawn() {
    let source = bricks(0, &town(3));
    let view =
        |options| render(&source, &format!("view=normals camera=40,30,50 look-at=0,0,0 {options}"));
    let (small, doubled) = (view("size=40x30"), view("size=80x60 render-scale=0.5"));
    let under = |n: usize| small.colours[n / 160 * 40 + n % 80 / 2];
    assert!((0..80 * 60).all(|n| doubled.colours[n] == under(n)));
}
