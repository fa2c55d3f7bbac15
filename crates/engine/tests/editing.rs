//! Edits and live settings, against engines that started with the result.

use std::sync::Arc;

use farfield_engine::*;
use farfield_storage::{BlockBox, BlockPos, Cropped, MaterialId, VoxelSource};
use farfield_world::Edited;
use glam::DVec3;

struct Rig {
    gpu: Arc<Gpu>,
    pool: Pool,
    world: Edited,
    camera: Camera,
    settings: Settings,
}

impl Rig {
    fn new(eye: [f64; 3], target: [f64; 3]) -> Self {
        let (mut device, mut view) = (GpuOptions::default(), ViewOptions::default());
        device.validate = true;
        (view.camera, view.look_at) = (Some(eye.into()), Some(target.into()));
        (view.size, view.distance_blocks, view.lod_pixels) =
            (Some([96, 64]), Some(1500.0), Some(2.0));
        let gpu = Gpu::new(&device).unwrap();
        let world =
            Edited::new(farfield_terrain::builtin("flat", 0, false).unwrap(), false).unwrap();
        let (camera, mut settings) = view.resolve(&world, gpu.adapter()).unwrap();
        settings.off = Techniques::from_iter([Technique::Shadows, Technique::Occlusion]);
        Self { gpu, pool: Pool::new(1.try_into().unwrap()).unwrap(), world, camera, settings }
    }

    fn settled(&self) -> Engine {
        let source = Arc::new(self.world.clone());
        let mut engine = Engine::new(&self.gpu, &self.pool, source, self.settings.clone()).unwrap();
        engine.settle(&self.camera, |_| {}).unwrap();
        engine
    }

    fn edit(&mut self, engine: &mut Engine, min: [i64; 3], side: i64, material: MaterialId) {
        let blocks = BlockBox::new(BlockPos(min.into()), BlockPos(min.map(|c| c + side).into()));
        let changed = self.world.fill_box(blocks, material).unwrap();
        assert!(changed.blocks > 0);
        engine.set_source(Arc::new(self.world.clone()), changed.bounds);
    }

    fn frame(&self, engine: &mut Engine) -> Picture {
        engine.snapshot(&self.camera).unwrap().0
    }

    fn fresh_picture(&self) -> Picture {
        self.frame(&mut self.settled())
    }
}

#[test]
fn edits_at_faces_edges_and_corners_show_whole_in_the_next_frame_with_jobs_in_flight() {
    let mut rig = Rig::new([2.5, 3.5, 3.5], [0.0, -1.0, 0.0]);
    let (mut engine, [bricks, .., glass, _, water]) = (rig.settled(), rig.world.building_blocks());
    let edits = [
        ([-1, -1, -1], MaterialId::AIR),
        ([0, -1, 1], MaterialId::AIR),
        ([0, 0, -1], bricks),
        ([-1, 0, 1], glass),
        ([2, -1, 0], water),
        ([0, 0, -1], MaterialId::AIR),
    ];
    let mut before = rig.frame(&mut engine);
    for (n, (block, material)) in edits.into_iter().enumerate() {
        // The only worker is held up, behind requests to remesh the chunks that the edit touches.
        let (release, held) = std::sync::mpsc::channel::<()>();
        let mut queue = rig.pool.queue();
        let _ticket = queue.submit(
            farfield_jobs::Priority(f32::INFINITY),
            farfield_jobs::Affinity::Any,
            move |_| _ = held.recv(),
        );
        rig.settings.mesher = [MesherChoice::Compute, MesherChoice::Greedy][n % 2];
        engine.set_settings(rig.settings.clone()).unwrap();
        engine.draw(&rig.camera).unwrap();
        // Half of the time it has finished them, from the old blocks, when the edit comes.
        let release = Some(release).filter(|_| n % 4 < 2);
        if release.is_none() {
            queue.submit(farfield_jobs::Priority(0.0), farfield_jobs::Affinity::Any, |_| {});
            while queue.wait().unwrap().is_some() {}
        }

        rig.edit(&mut engine, block, 1, material);
        let (next, stats) = engine.snapshot(&rig.camera).unwrap();
        assert!(release.is_none() || stats.residency.pending_nodes > 0);
        drop(release);
        let fresh = rig.fresh_picture();
        assert!(next == fresh && next != before, "edit {n}");
        engine.settle(&rig.camera, |_| {}).unwrap();
        before = rig.frame(&mut engine);
        assert!(before == fresh, "edit {n} was undone by a stale mesh");
    }
}

#[test]
fn a_block_in_a_large_node_of_air_or_of_rock_shows_in_the_next_frame() {
    for (y, material) in [(700, Some(0)), (-700, None)] {
        let mut rig = Rig::new([-250.5, f64::from(y) + 0.5, 300.5], [-260.0, f64::from(y), 300.0]);
        let mut engine = rig.settled();
        let (before, bricks) = (rig.frame(&mut engine), rig.world.building_blocks()[0]);
        match material {
            Some(_) => rig.edit(&mut engine, [-256, y.into(), 300], 1, bricks),
            None => rig.edit(&mut engine, [-256, i64::from(y) - 3, 297], 7, MaterialId::AIR),
        }
        let next = rig.frame(&mut engine);
        assert!(next != before && next.distances == rig.fresh_picture().distances, "y = {y}");
    }
}

#[test]
fn a_large_build_streams_in_and_is_still_there_from_afar() {
    let mut rig = Rig::new([0.5, 30.0, 160.0], [0.0, 30.0, 0.0]);
    rig.settings.lod_pixels = 0.4;
    rig.settings.distance_blocks = 300.0;
    let mut engine = rig.settled();
    rig.edit(&mut engine, [-96, 0, -96], 192, rig.world.building_blocks()[0]);
    let middle = |engine: &mut Engine, camera| {
        engine.settle(&camera, |_| {}).unwrap();
        engine.snapshot(&camera).unwrap().0.distances[31 * 96 + 48]
    };
    assert!((middle(&mut engine, rig.camera) - 64.0).abs() < 0.1);

    (rig.settings.lod_pixels, rig.settings.distance_blocks) = (2.0, 4000.0);
    engine.set_settings(rig.settings.clone()).unwrap();
    let afar = Camera { eye: DVec3::new(0.5, 90.0, 1096.0), ..rig.camera };
    assert!((middle(&mut engine, afar) - 1000.0).abs() < 1.0);
}

#[test]
fn live_settings_leave_no_hole_and_end_as_a_fresh_engine_does() {
    let mut rig = Rig::new([3.5, 9.0, 7.5], [0.0, 0.0, 0.0]);
    rig.world.fill_sphere(DVec3::ZERO, 5.0, MaterialId::AIR).unwrap();
    rig.settings.distance_blocks = 100.0;
    let mut engine = rig.settled();
    let changes: [fn(&mut Settings); 4] = [
        |settings| settings.mesher = MesherChoice::Culled,
        |settings| {
            settings.off =
                Techniques::from_iter([Technique::Ao, Technique::Shadows, Technique::Occlusion])
        },
        |settings| settings.mesher = MesherChoice::Compute,
        |settings| (settings.size, settings.view) = ([75, 64], View::Normals),
    ];
    for (n, change) in changes.into_iter().enumerate() {
        let quads = engine.residency().quads_resident;
        change(&mut rig.settings);
        engine.set_settings(rig.settings.clone()).unwrap();
        let mut fresh = rig.settled();
        let wanted = rig.frame(&mut fresh);
        loop {
            let picture = rig.frame(&mut engine);
            let is_hole = |(a, b): (&f32, &f32)| a.is_infinite() && *b < 80.0;
            assert!(!picture.distances.iter().zip(&wanted.distances).any(is_hole), "change {n}");
            if engine.residency().settled {
                break assert!(picture == wanted, "change {n}");
            }
        }
        assert_eq!(engine.residency().quads_resident, fresh.residency().quads_resident);
        assert!(n % 2 == 1 || engine.residency().quads_resident != quads);
    }
}

#[test]
fn frozen_culling_and_streaming_keep_to_their_camera() {
    let rig = Rig::new([0.5, 20.0, 0.5], [100.0, 0.0, 0.0]);
    let mut engine = rig.settled();
    let before = engine.snapshot(&rig.camera).unwrap().1;
    engine.freeze(Some(rig.camera));
    let away = Camera::look_at(DVec3::new(-300.0, 900.0, 0.0), DVec3::ZERO, 70.0).unwrap();
    engine.settle(&away, |_| {}).unwrap();
    let frozen = engine.snapshot(&away).unwrap().1;
    assert_eq!(
        (frozen.culling, frozen.residency.nodes_resident),
        (before.culling, before.residency.nodes_resident)
    );
    engine.freeze(None);
    assert_ne!(
        engine.settle(&away, |_| {}).unwrap().nodes_resident,
        before.residency.nodes_resident
    );
}

#[test]
fn neighbours_swap_together_even_when_their_upload_takes_several_frames() {
    let mut rig = Rig::new([32.3, 36.0, 9.0], [32.0, 32.0, 8.0]);
    let checker = farfield_terrain::builtin("checker", 0, false).unwrap();
    let two_chunks = BlockBox::new(BlockPos::new(0, 0, 0), BlockPos::new(64, 32, 20));
    rig.world = Edited::new(Arc::new(Cropped::new(checker, two_chunks)), false).unwrap();
    rig.settings.memory_budget_bytes = rig.world.resident_bytes() as u64 + (20 << 20);
    rig.settings.distance_blocks = 30.0;
    let mut engine = rig.settled();
    let before = rig.frame(&mut engine);
    rig.edit(&mut engine, [31, 30, 7], 2, rig.world.building_blocks()[0]);
    let mut frames = (0..100).map(|_| rig.frame(&mut engine)).enumerate();
    let (waited, first_change) = frames.find(|(_, frame)| *frame != before).unwrap();
    assert!(waited > 0 && first_change == rig.fresh_picture(), "after {waited} frames");
}

#[test]
fn a_block_shows_in_the_next_frame_where_streaming_has_barely_begun() {
    let mut rig = Rig::new([0.5, 0.5, 3.0], [0.5, 0.5, 0.0]);
    rig.settings.distance_blocks = 1e6;
    let source = Arc::new(rig.world.clone());
    let mut engine = Engine::new(&rig.gpu, &rig.pool, source, rig.settings.clone()).unwrap();
    engine.settle(&Camera { eye: DVec3::Y * 5e5, ..rig.camera }, |_| {}).unwrap();
    engine.draw(&rig.camera).unwrap();
    let before = engine.residency();
    assert!(!before.settled && before.nodes_resident < 100, "{before:?}");
    rig.edit(&mut engine, [0, 0, 0], 1, rig.world.building_blocks()[0]);
    let distance = rig.frame(&mut engine).distances[31 * 96 + 48];
    assert!((distance - 2.0).abs() < 0.01, "{distance}");
}
