//! The rival ways to draw, against the indirect one, in moving pictures.

use farfield_engine::*;
use glam::DVec3;

use crate::rig::*;

/// An antialiased flight in which levels fade, with meshes from compute. Returns its last frame.
fn flight(draw: &str) -> (Picture, FrameStats) {
    let options = format!(
        "size=128x72 lod-pixels=2 distance=4096 off=none shadow-distance=48 mesher=compute draw={draw}"
    );
    let (mut engine, start) = engine(&builtin("terrain"), &options);
    engine.settle(&start, |_| {}).unwrap();
    for n in 0..6 {
        let camera = Camera { eye: start.eye + DVec3::new(3.0, 1.0, 2.0) * f64::from(n), ..start };
        engine.settle_between_frames(&camera).unwrap();
        engine.draw(&camera).unwrap();
    }
    let picture = engine.last_picture().unwrap().unwrap();
    (picture, std::iter::from_fn(|| engine.take_finished()).last().unwrap())
}

fn assert_like_indirect(draw: &str) -> CullStats {
    let ((picture, stats), (again, _)) = (flight(draw), flight(draw));
    assert!(picture.colours == again.colours, "it does not repeat");
    let share = alike(&picture, &flight("indirect").0, 8);
    assert!(share > 0.99, "{share}");
    assert_eq!(
        stats.levels.iter().map(|level| level.quads_drawn).sum::<u64>(),
        u64::from(stats.culling.quads_drawn)
    );
    stats.culling
}

#[test]
fn the_hybrid_draws_much_in_compute_and_repeats_the_indirect_picture() {
    let culling = assert_like_indirect("hybrid");
    assert!(culling.quads_in_compute > culling.quads_drawn / 4, "{culling:?}");
}

#[test]
#[ignore = "needs a driver with mesh shaders"]
fn mesh_shaders_cull_quads_and_repeat_the_indirect_picture() {
    let culling = assert_like_indirect("mesh-shader");
    assert!(
        culling.mesh_workgroups > 100 && culling.quads_drawn < culling.quads_tested,
        "{culling:?}"
    );
}
