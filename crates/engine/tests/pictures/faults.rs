//! A device that is lost, or runs out of memory, at any moment.

use std::sync::Arc;

use farfield_engine::{Engine, Error, Gpu};
use farfield_gpu::GpuError;

use crate::rig::*;

const VIEW: &str =
    "size=32x24 view=albedo off=shadows,occlusion mesher=compute memory-budget=16MiB";

/// Nothing holds the device any more, and nothing that let go of it broke a rule.
fn assert_let_go(gpu: &Arc<Gpu>) {
    assert_eq!(Arc::strong_count(gpu), 1);
    gpu.check_validation().unwrap();
}

#[test]
fn a_lost_device_fails_every_later_call_and_drops_cleanly() {
    let source = bricks(0, &town(1));
    let is_lost = |error| matches!(error, Some(Error::Gpu(GpuError::DeviceLost)));
    // With meshes being counted, being emitted, and settled; between frames and within one.
    for (frames, within) in [(0, false), (2, true), (3, false), (30, true)] {
        let gpu = gpu();
        let (mut engine, camera) = engine_on(&gpu, &source, VIEW).unwrap();
        (0..frames).for_each(|_| engine.draw(&camera).unwrap());
        if !within {
            gpu.lose_device();
        }
        let lose = |_: &mut farfield_gpu::Recorder<'_>, _: &_| {
            gpu.lose_device();
            Ok(())
        };
        assert!(is_lost(engine.draw_then(&camera, lose).err()));
        assert!(is_lost(engine.settle(&camera, |_| {}).err()));
        assert!(is_lost(engine.picture(&camera).err()) && is_lost(engine.flush().err()));
        drop(engine);
        assert_let_go(&gpu);
    }
}

#[test]
fn memory_that_runs_out_at_any_point_of_a_start_gives_an_error_or_a_picture() {
    let (source, gpu) = (bricks(0, &town(1)), gpu());
    let run = |(mut engine, camera): (Engine, _)| {
        engine.settle(&camera, |_| {})?;
        engine.picture(&camera)
    };
    let mut failures = std::collections::BTreeSet::new();
    let enough = (0..).map(|step| (16e3 * 1.15_f64.powi(step)) as u64).find(|&bytes| {
        // An empty submission frees what the last engine retired.
        drop(farfield_gpu::Frames::new(&gpu).unwrap().begin().unwrap().submit());
        gpu.refuse_memory_after(bytes);
        let failure = engine_on(&gpu, &source, VIEW).and_then(run).err().map(|e| e.to_string());
        assert_let_go(&gpu);
        assert!(
            failure.as_ref().is_none_or(|text| text.contains("--memory-budget")),
            "{failure:?}"
        );
        assert!(bytes < 64 << 20, "{failure:?}");
        failure.map(|text| failures.insert(text)).is_none()
    });
    assert!(failures.len() >= 4, "{failures:?}, and then {enough:?} bytes were enough");
}
