//! Devices that lack an optional feature, or have a low limit, draw the same pictures.

use farfield_engine::*;

use crate::rig::*;

#[test]
fn few_slots_a_low_limit_and_no_draw_count_change_no_pixel() {
    let world = builtin("terrain");
    let frames = |without: &[Feature], most_draws, off| {
        let mut device = GpuOptions::default();
        (device.validate, device.without, device.most_draws) = (true, without.into(), most_draws);
        let options =
            &format!("size=128x72 lod-pixels=0.4 distance=4096 shadow-distance=140 off={off}");
        let (mut engine, ahead) = engine_on(&Gpu::new(&device).unwrap(), &world, options).unwrap();
        engine.settle(&ahead, |_| {}).unwrap();
        // The sky needs no commands, so the frame after it has too few slots.
        let sky = Camera { forward: glam::DVec3::Y, ..ahead };
        [sky, ahead, ahead, ahead, ahead].map(|camera| engine.snapshot(&camera).unwrap())
    };
    // Without the quad list, each node has commands of its own.
    let plain = frames(&[], None, "fine-culling");
    let [_, (spilled, first), .., (steady, last)] = &plain;
    assert!(first.spilled_commands > 20 && last.spilled_commands == 0, "{first:?}");
    assert_same(spilled, steady, "spilled");
    assert!(
        last.draw_slots <= 4 * last.culling.commands + 300 && !last.passes.is_empty(),
        "{last:?}"
    );

    for ((listed, _), (right, _)) in
        frames(&[Feature::DrawCount], Some(1), "none").iter().zip(&plain)
    {
        assert_same(listed, right, "the quad list");
    }
    for (without, most_draws) in
        [(&[Feature::DrawCount, Feature::Timestamps][..], None), (&[], Some(7))]
    {
        for ((got, stats), (right, right_stats)) in
            frames(without, most_draws, "fine-culling").iter().zip(&plain)
        {
            assert!(
                got.colours == right.colours && got.distances == right.distances,
                "{without:?}"
            );
            assert_eq!(
                (stats.culling, stats.passes.is_empty()),
                (right_stats.culling, !without.is_empty())
            );
            assert_eq!(
                stats.terrain_draw_calls > right_stats.terrain_draw_calls,
                most_draws.is_some()
            );
        }
    }
}

#[test]
fn a_way_to_draw_that_the_device_lacks_is_refused_by_name_and_changes_nothing() {
    let mut device = GpuOptions::default();
    device.without = vec![Feature::MeshShaders, Feature::Int64Atomics];
    let (gpu, world) = (Gpu::new(&device).unwrap(), bricks(0, &town(1)));
    let (mut engine, _) = engine_on(&gpu, &world, "view=albedo").unwrap();
    for (draw, name) in
        [(DrawMode::MeshShader, "mesh-shaders"), (DrawMode::Hybrid, "int64-atomics")]
    {
        let mut settings = engine.settings().clone();
        settings.draw = draw;
        assert!(engine.set_settings(settings).unwrap_err().to_string().contains(name));
        assert_eq!(engine.settings().draw, DrawMode::Indirect);
    }
}
