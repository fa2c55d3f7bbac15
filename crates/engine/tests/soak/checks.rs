//! What the run is held to.

use std::sync::Arc;

use farfield_engine::*;
use farfield_options::Named;
use farfield_storage::{BlockBox, BlockPos};
use farfield_world::Edited;
use glam::DVec3;

use crate::steps::{FARTHEST_BLOCKS, FINEST_PIXELS, SKY};
use crate::{HEAP, Soak, Tally};

/// What an engine holds with nothing in view.
#[derive(Debug, PartialEq)]
pub(crate) struct Held {
    meshes: usize,
    arena_bytes: u64,
    cpu_bytes: u64,
    gpu_bytes: u64,
    /// Every Vulkan object and allocation has an owner, which holds the device.
    vulkan_owners: usize,
}

fn refine_everywhere(settings: &mut Settings) {
    settings.off = settings.off.iter().chain([Technique::Visibility]).collect();
}

impl Soak {
    /// Looks at the site, and names whatever differs from an engine that has just read the save.
    ///
    /// Hysteresis keeps nodes that a fresh engine would not make. Asking for a little less detail,
    /// and then for the same again, removes exactly those. The other meshes stay as the run left
    /// them, so one that is stale or lost shows. What was lately seen is kept too, so both engines
    /// have visibility off.
    pub(crate) fn differences_from_fresh(&mut self) -> Vec<&'static str> {
        let eye = self.site + DVec3::new(12.0, 28.0, 17.0);
        self.camera = Camera::look_at(eye, self.site, self.camera.fov_degrees).unwrap();
        let of_the_run = self.engine.settings().clone();
        self.change(refine_everywhere);
        let wanted = self.engine.settings().clone();
        self.change(|settings| {
            settings.lod_pixels *= 1.3;
            settings.distance_blocks /= 1.25;
        });
        self.settle();
        self.engine.set_settings(wanted.clone()).unwrap();

        self.save.save(&self.world, None).unwrap();
        let (path, options) = (self.folder.path().join("soak.farfield"), WorldOptions::default());
        let saved = World::open(&path, &options, &self.pool, &mut |_, _| {}).unwrap();
        let mut fresh = Engine::new(&self.gpu, &self.pool, saved.source, wanted.clone()).unwrap();
        let [(picture, stats), (fresh_picture, fresh_stats)] =
            [&mut self.engine, &mut fresh].map(|engine| {
                engine.settle(&self.camera, |_| {}).unwrap();
                // What culling learnt from other views takes two frames to wear off.
                engine.draw(&self.camera).unwrap();
                engine.picture(&self.camera).unwrap()
            });
        // The same again with nothing kept between frames, and every node drawn whole.
        let mut plain = wanted;
        plain.off = Techniques::parse(
            &[
                Vec::from_iter(plain.off.iter().map(Named::name)),
                vec!["fine-culling", "shadow-cache"],
            ]
            .concat()
            .join(","),
        )
        .unwrap();
        // Whole nodes are not rasterised in compute, so their edges may differ.
        let (is_overdraw, is_hybrid) =
            (plain.view == View::Overdraw, plain.draw == DrawMode::Hybrid);
        fresh.set_settings(plain).unwrap();
        let plain = fresh.picture(&self.camera).unwrap().0;
        let ties = picture.colours.iter().zip(&plain.colours).filter(|(a, b)| a != b).count();
        let is_close = |(a, b): (&f32, &f32)| a == b || (a / b - 1.0).abs() <= 1e-4;

        let (own, fresh) = (stats.residency, fresh_stats.residency);
        assert!(fresh.nodes_resident > 0 && fresh_picture.distances.iter().any(|d| d.is_finite()));
        let checks = [
            ("colours", picture.colours == fresh_picture.colours),
            ("depths", picture.distances == fresh_picture.distances),
            (
                "plain colours",
                is_overdraw || is_hybrid || ties <= plain.colours.len().div_ceil(1000),
            ),
            (
                "plain depths",
                is_hybrid || picture.distances.iter().zip(&plain.distances).all(is_close),
            ),
            ("nodes", own.nodes_resident == fresh.nodes_resident),
            ("quads", own.quads_resident == fresh.quads_resident),
            ("arena", own.arena_bytes == fresh.arena_bytes),
            ("detail", own.lod_pixels_achieved == fresh.lod_pixels_achieved),
            ("culling", stats.culling == fresh_stats.culling),
        ];
        self.engine.set_settings(of_the_run).unwrap();
        checks.into_iter().filter(|(_, holds)| !holds).map(|(what, _)| what).collect()
    }

    /// Tables never shrink, and the compute mesher and each thread's scratch stay once they are
    /// made. This grows them beyond what any leg needs, so that all later growth is a leak.
    pub(crate) fn warm_up(&mut self) {
        self.change(|settings| {
            (settings.mesher, settings.lod_pixels) = (MesherChoice::Compute, FINEST_PIXELS / 2.0);
            settings.distance_blocks = 3.0 * FARTHEST_BLOCKS;
            refine_everywhere(settings);
        });
        self.settle();
        self.engine.picture(&self.camera).unwrap();
        self.change(|settings| settings.off = Techniques::default());
        // The driver keeps the code that it compiles for each way to draw.
        for draw in [DrawMode::RayMarch, DrawMode::Indirect] {
            self.change(|settings| settings.draw = draw);
            self.settle();
            self.engine.picture(&self.camera).unwrap();
        }
        self.leg(300);
        self.differences_from_fresh();
        self.tally = Tally::default();
    }

    /// Draws every view by every draw path. The device keeps each pipeline until it closes, and a long run
    /// meets them all.
    pub(crate) fn compile_every_pipeline(&mut self) {
        let (settings, gpu) = (self.engine.settings().clone(), Arc::clone(&self.gpu));
        for &(_, draw) in DrawMode::ALL.iter().filter(|(_, draw)| draw.check(gpu.adapter()).is_ok())
        {
            for &(_, view) in View::ALL {
                self.change(|settings| (settings.draw, settings.view) = (draw, view));
                self.settle();
                self.engine.picture(&self.camera).unwrap();
            }
        }
        self.engine.set_settings(settings).unwrap();
    }

    /// Goes back to `world` and `settings`, out of sight of the ground, and gives what is still
    /// held, the size of the heap, and the resident memory of the process.
    pub(crate) fn rest(&mut self, world: &Edited, settings: &Settings) -> (Held, i64, i64) {
        self.world = world.clone();
        self.save.save(world, None).unwrap();
        let everywhere = BlockBox::new(BlockPos::new(0, 0, 0), BlockPos::new(1, 1, 1));
        self.engine.set_source(Arc::new(world.clone()), everywhere.grown(BlockPos::LIMIT));
        self.engine.set_settings(settings.clone()).unwrap();
        self.camera.eye = SKY;
        self.settle();
        self.engine.picture(&self.camera).unwrap();
        // Meshes retire, and then the pages that held them.
        let now = (0..3).map(|_| self.settle()).last().unwrap();
        let held = Held {
            meshes: now.nodes_resident,
            arena_bytes: now.arena_bytes,
            cpu_bytes: now.cpu_bytes,
            gpu_bytes: now.gpu_bytes,
            vulkan_owners: Arc::strong_count(&self.gpu),
        };
        let heap = HEAP.stats();
        let resident = memory_stats::memory_stats().expect("the system tells").physical_mem;
        (held, heap.bytes_allocated as i64 - heap.bytes_deallocated as i64, resident as i64)
    }
}
