//! The budget and the caps on a frame's work.

use farfield_engine::{Engine, Error, Pool};
use farfield_view::RayCaster;
use glam::DVec3;

use crate::rig::*;

const VIEW: &str = "size=320x180 lod-pixels=2 distance=262144 view=albedo";

#[test]
fn the_least_budget_keeps_the_ground_underfoot_and_reports_the_shortfall() {
    let source = builtin("terrain");
    for mesher in ["greedy", "compute"] {
        let open = |bytes| {
            engine_on(
                &gpu(),
                &source,
                &format!("{VIEW} mesher={mesher} memory-budget={bytes} off=visibility"),
            )
        };
        let Err(Error::BudgetTooSmall { least_bytes, .. }) = open(1000) else {
            panic!("1,000 bytes were accepted")
        };
        assert!(matches!(open(least_bytes - 1), Err(Error::BudgetTooSmall { .. })));

        let (mut engine, start) = open(least_bytes).unwrap();
        let mut caster = RayCaster::new(&*source);
        for offset in [0.0, 700.0, -5000.0] {
            let above = (start.eye + offset).with_y(6000.0);
            let ground = caster.cast(above, DVec3::NEG_Y, 1e4).unwrap();
            let camera = aim(above - DVec3::Y * (ground.distance_blocks - 1.6), DVec3::NEG_Y, 70.0);
            let (picture, stats) = shoot(&mut engine, &camera);
            let now = stats.residency;
            assert!(
                now.peak_cpu_bytes + now.peak_gpu_bytes <= least_bytes
                    && now.lod_pixels_achieved > 2.0,
                "{now:?}"
            );
            // Any coarser, and no step of one block would show. A leaf's holes show the next one.
            let underfoot = &picture.distances[90 * 320 + 130..][..60];
            assert!(
                share(underfoot.iter().map(|d| (1.59..1.7).contains(d))) > 0.5,
                "{mesher}: {underfoot:?}"
            );
        }
    }
}

#[test]
fn a_view_that_does_not_fit_gives_the_same_picture_on_any_number_of_threads() {
    // The children of one node of this checkerboard outgrow the share of the builds in flight.
    let checker = (0..64 * 32 * 160)
        .map(|n| [n % 64, n / 64 % 32, n / 2048])
        .filter(|[x, y, z]| (x + y + z) % 2 == 0);
    let mut checker = Vec::from_iter(checker.map(|min| (min, min.map(|c| c + 1), RED)));
    checker.extend(town(1));
    let (gpu, terrain, checker) = (gpu(), builtin("terrain"), bricks(0, &checker));
    for (source, options) in [
        (&terrain, "lod-pixels=0.25 memory-budget=8MiB"),
        (&checker, "memory-budget=11900KiB mesher=compute"),
        (&checker, "memory-budget=7800KiB"),
    ] {
        let options = format!("size=96x54 view=normals {options}");
        let (first, camera) = engine_on(&gpu, source, &options).unwrap();
        let settings = first.settings();
        let outcomes = [1, 5].map(|threads| {
            let pool = Pool::new(threads.try_into().unwrap()).unwrap();
            let mut engine = Engine::new(&gpu, &pool, source.clone(), settings.clone()).unwrap();
            let (picture, stats) = shoot(&mut engine, &camera);
            let now = stats.residency;
            assert!(now.lod_pixels_achieved > settings.lod_pixels, "{options} fits");
            assert!(now.peak_cpu_bytes + now.peak_gpu_bytes <= settings.memory_budget_bytes);
            (picture, now.lod_pixels_achieved, now.quads_resident, now.peak_gpu_bytes)
        });
        assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{options}");
    }
}

#[test]
fn a_looped_flight_leaks_nothing_and_keeps_to_its_caps() {
    let budget = 64 << 20;
    let options =
        format!("size=96x54 lod-pixels=2 distance=16384 view=albedo memory-budget={budget}");
    let (mut engine, home) = engine(&builtin("terrain"), &options);
    // The second time, the meshes that the first replaced have been freed.
    let start = [(); 2].map(|()| engine.settle(&home, |_| {}).unwrap())[1];
    let mut uploaded = 0;
    for frame in 0..150 {
        let angle = f64::from(frame) / 24.0;
        engine
            .draw(&aim(
                home.eye + 9000.0 * DVec3::new(angle.cos(), 0.2, angle.sin()),
                DVec3::X,
                70.0,
            ))
            .unwrap();
        while let Some(stats) = engine.take_finished() {
            assert!(stats.upload_bytes <= budget / 64, "{} bytes in one frame", stats.upload_bytes);
            uploaded += stats.upload_bytes;
        }
    }
    assert!(uploaded > 0);
    // Hysteresis would rightly keep more than a cold start, so the way home is from far off.
    engine.settle(&aim(DVec3::splat(1e8), DVec3::X, 70.0), |_| {}).unwrap();
    engine.settle(&home, |_| {}).unwrap();
    let end = engine.settle(&home, |_| {}).unwrap();
    assert_eq!((end.nodes_resident, end.arena_bytes), (start.nodes_resident, start.arena_bytes));
    assert!(end.peak_cpu_bytes + end.peak_gpu_bytes <= budget);
}

#[test]
fn a_mesh_larger_than_one_frames_uploads_arrives_whole() {
    let checker = (0..32 * 32 * 32)
        .map(|n| [n % 32, n / 32 % 32, n / 1024])
        .filter(|[x, y, z]| (x + y + z) % 2 == 0);
    let source = bricks(0, &Vec::from_iter(checker.map(|min| (min, min.map(|c| c + 1), RED))));
    let [tight, roomy] =
        ["memory-budget=8MiB", ""].map(|budget| render(&source, &format!("view=normals {budget}")));
    assert!(tight == roomy);
}

#[test]
fn a_device_that_runs_out_before_the_budget_coarsens_the_view_and_still_follows_the_eye() {
    let gpu = gpu();
    let (mut engine, start) = engine_on(&gpu, &builtin("terrain"), VIEW).unwrap();
    // The first frame's staging memory must be freed now, or it would add to the allowance.
    engine.snapshot(&start).unwrap();
    engine.snapshot(&start).unwrap();
    gpu.refuse_memory_after(1 << 20);
    for offset in [0.0, 3_000.0] {
        let now = engine
            .settle(&aim(start.eye + DVec3::X * offset, start.forward, 70.0), |_| {})
            .unwrap();
        assert!((2.1..12.0).contains(&now.lod_pixels_achieved), "{now:?}");
    }
}
