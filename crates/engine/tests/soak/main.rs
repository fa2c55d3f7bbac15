//! A long, seeded run of flight, teleports, edits and changed settings.
//!
//! It goes in legs, each of which ends equal to a fresh load of its save. After the last, the
//! engine must hold what it held before the first. This is a binary of its own, with one test,
//! because it counts the whole heap. `CONTRIBUTING.md` says how to run a long one.

mod checks;
mod steps;

use std::alloc::System;
use std::sync::Arc;

use farfield_content::Playable;
use farfield_engine::*;
use farfield_world::{Edited, SaveFile};
use glam::DVec3;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const LEG_STEPS: u64 = 1000;
/// Enough for the greedy meshers, and too little for the naive one.
const BUDGET_BYTES: u64 = 32 << 20;
/// The generator's caches are bounded, but what they hold at rest depends on timing.
const HEAP_SLACK_BYTES: i64 = 1 << 20;
/// Resident memory includes the driver's, and the freed memory that allocators keep.
const RESIDENT_SLACK_BYTES: i64 = 64 << 20;

struct Soak {
    gpu: Arc<Gpu>,
    pool: Pool,
    engine: Engine,
    world: Edited,
    save: SaveFile,
    folder: tempfile::TempDir,
    rng: fastrand::Rng,
    camera: Camera,
    velocity: DVec3,
    /// Places on the ground, and the one that flight and edits keep to.
    sites: Vec<DVec3>,
    site: DVec3,
    tally: Tally,
}

/// What the run has been through.
#[derive(Debug, Default)]
struct Tally {
    teleports: u64,
    edits: u64,
    settings: u64,
    frames: u64,
    /// Steps that left work pending for the next one to upset.
    unsettled: u64,
    /// Times that the budget held detail back.
    squeezes: u64,
}

impl Soak {
    fn new(seed: u64) -> Self {
        let (mut device, mut view) = (GpuOptions::default(), ViewOptions::default());
        (device.validate, view.memory_budget_bytes) = (true, Some(BUDGET_BYTES));
        (view.size, view.distance_blocks, view.shadow_blocks) =
            (Some([64, 48]), Some(1000.0), Some(40.0));
        let (gpu, pool) = (Gpu::new(&device).unwrap(), Pool::new(2.try_into().unwrap()).unwrap());
        let (folder, options) = (tempfile::tempdir().unwrap(), WorldOptions::default());
        let path = folder.path().join("soak.farfield");
        let Playable { world, save, .. } =
            Playable::open(None, Some(&path), &options, &pool, &mut |_, _| {}).unwrap();
        let (camera, settings) = view.resolve(&world, gpu.adapter()).unwrap();
        let sites = steps::sites(&world, camera.eye);
        Self {
            engine: Engine::new(&gpu, &pool, Arc::new(world.clone()), settings).unwrap(),
            save: save.unwrap(),
            rng: fastrand::Rng::with_seed(seed),
            velocity: DVec3::ZERO,
            site: sites[0],
            tally: Tally::default(),
            gpu,
            pool,
            world,
            folder,
            camera,
            sites,
        }
    }

    fn change(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.engine.settings().clone();
        change(&mut settings);
        self.engine.set_settings(settings).unwrap();
    }

    #[track_caller]
    fn settle(&mut self) -> Residency {
        let settled = self.engine.settle(&self.camera, |_| {});
        assert!(settled.is_ok(), "{settled:?}: {:?}\n{:?}", self.engine.residency(), self.camera);
        self.engine.residency()
    }
}

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().expect(variable))
}

#[test]
fn a_long_run_ends_equal_to_a_fresh_load_within_budget_and_leaks_nothing() {
    let mut soak = Soak::new(number("FARFIELD_SOAK_SEED", 1));
    let legs = number("FARFIELD_SOAK_STEPS", LEG_STEPS).div_ceil(LEG_STEPS);
    let (world, settings) = (soak.world.clone(), soak.engine.settings().clone());
    if legs > 1 {
        soak.compile_every_pipeline();
    }
    soak.warm_up();
    let before = soak.rest(&world, &settings);

    for leg in 0..legs {
        soak.leg(LEG_STEPS);
        assert_eq!(soak.differences_from_fresh(), [""; 0], "leg {leg}");
        eprintln!("leg {leg} of {legs} equals a fresh load");
    }
    let (end, tally) = (soak.engine.residency(), &soak.tally);
    eprintln!("{} steps: {tally:?}\n{end:?}", legs * LEG_STEPS);
    assert!(end.peak_cpu_bytes + end.peak_gpu_bytes <= BUDGET_BYTES);
    let Tally { teleports, edits, settings: changes, frames, unsettled, squeezes } = *tally;
    assert!([teleports, edits, changes, frames, unsettled, squeezes].iter().all(|n| *n > 0));

    // The comparison can fail: this is an edit that the engine is not told of.
    soak.world.fill_sphere(soak.site, 15.0, soak.world.building_blocks()[0]).unwrap();
    let found = soak.differences_from_fresh();
    assert!(["colours", "depths", "quads"].iter().all(|what| found.contains(what)), "{found:?}");

    let after = soak.rest(&world, &settings);
    eprintln!("before: {before:?}\nafter: {after:?}");
    assert_eq!(after.0, before.0);
    assert!(after.1 - before.1 <= HEAP_SLACK_BYTES, "the heap grew by {}", after.1 - before.1);
    assert!(
        after.2 - before.2 <= RESIDENT_SLACK_BYTES,
        "the process grew by {}",
        after.2 - before.2
    );
    let gpu = Arc::clone(&soak.gpu);
    drop(soak);
    assert_eq!(Arc::strong_count(&gpu), 1);
    gpu.check_validation().unwrap();
}
