//! The engine. Each frame has three steps: stream, draw, and, once the GPU has finished, collect.

use std::sync::Arc;
use std::time::Instant;

use farfield_gpu::{FRAMES_IN_FLIGHT, Frames, Gpu, GpuError, Image, Recorder};
use farfield_jobs::Pool;
use farfield_profile::{frame_mark, zone};
use farfield_renderer::Renderer;
use farfield_storage::{BlockBox, BlockPos, MaterialId, VoxelSource};
use farfield_view::Camera;

use crate::collector::Collector;
use crate::drawing::{Drawing, Fading, Shot};
use crate::loader::Pacing;
use crate::streaming::Streaming;
use crate::thumbnails::Thumbnails;
use crate::{Error, FrameStats, Residency, Settings, ViewOptions};

/// Streams and draws one world.
pub struct Engine {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) settings: Settings,
    pub(crate) frames: Frames,
    pub(crate) drawing: Drawing,
    pub(crate) streaming: Streaming,
    pub(crate) collector: Collector,
    pub(crate) next_pacing: Pacing,
    thumbnails: Thumbnails,
}

impl Engine {
    /// An engine that holds nothing of the world yet.
    pub fn new(
        gpu: &Arc<Gpu>,
        pool: &Pool,
        source: Arc<dyn VoxelSource>,
        settings: Settings,
    ) -> Result<Self, Error> {
        let _zone = zone!("make engine");
        ViewOptions::of(&settings).check()?;
        let streaming = Streaming::new(gpu, pool, Arc::clone(&source), &settings)?;
        let mut frames = Frames::new(gpu)?;
        let mut recorder = frames.begin()?;
        let drawing = Drawing::new(gpu, &mut recorder, &*source, &settings)?;
        recorder.submit()?;
        let (gpu, collector) = (Arc::clone(gpu), Collector::default());
        Ok(Self {
            gpu,
            settings,
            frames,
            drawing,
            streaming,
            collector,
            next_pacing: Pacing::Free,
            thumbnails: Thumbnails::default(),
        })
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes any setting but the memory budget and the upload cap, from the next frame on. After a
    /// change of mesher or of AO, each old mesh is drawn until its replacement has arrived. After a
    /// change from the `width` metric to another, or between quads and rays, the view streams in afresh.
    /// If this fails, nothing changes.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        let fixed = |settings: &Settings| (settings.memory_budget_bytes, settings.upload_cap_bytes);
        if fixed(&settings) != fixed(&self.settings) {
            let why = "the memory budget and the upload cap of an engine cannot change";
            return Err(Error::Usage(why.into()));
        }
        ViewOptions::of(&settings).check()?;
        self.streaming.loader.prepare_for(&settings)?;
        self.drawing.configure(&self.settings, &settings, &*self.streaming.loader.source)?;
        self.streaming.configure(&settings);
        self.settings = settings;
        Ok(())
    }

    /// Takes a newer snapshot of the world, which has the same materials and differs from the last
    /// only within `changed`. A small edit shows in the next frame, whatever the workers are
    /// doing. A large one streams in.
    pub fn set_source(&mut self, source: Arc<dyn VoxelSource>, changed: BlockBox) {
        self.drawing.note_edit(changed);
        self.streaming.set_source(source, changed);
    }

    /// The parts of an edit's `blocks` that the last frame did not yet show, because their nodes were
    /// still to be meshed again or to be split.
    pub fn unshown_parts(&self, blocks: BlockBox) -> Vec<BlockBox> {
        self.streaming.unshown_parts(blocks)
    }

    /// Rebuilds the pipelines from the shaders that the device now has.
    pub fn reload_shaders(&mut self) -> Result<(), Error> {
        self.flush()?;
        self.streaming.reload_shaders()?;
        Ok(self.drawing.renderer.reload_shaders()?)
    }

    /// Makes culling and streaming use `camera`, wherever frames are drawn from. `None` undoes that.
    pub fn freeze(&mut self, camera: Option<Camera>) {
        self.drawing.frozen = camera;
    }

    /// Stops or resumes streaming. While it is stopped, frames from any camera have the same nodes.
    pub fn hold_nodes(&mut self, holds: bool) {
        self.streaming.holds_nodes = holds;
    }

    /// Shortens the list of quads that fine culling writes, so that a test can make it overflow.
    pub fn limit_quad_list(&mut self, quads: std::num::NonZeroU32) {
        self.drawing.most_listed_quads = quads.get();
    }

    /// Sets the time at which waves, clouds and debris are drawn. The clock starts at 0, and does not
    /// run by itself.
    pub fn set_clock(&mut self, seconds: f64) {
        self.drawing.clock_seconds = seconds;
    }

    /// Sets whether every frame counts its pixels by level, which takes one more pass.
    pub fn count_pixels(&mut self, is_wanted: bool) {
        self.drawing.counts_pixels = is_wanted;
    }

    /// Sets whether the GPU times each pass, as it does at first. While Tracy is running it always does.
    pub fn time_passes(&mut self, is_wanted: bool) {
        self.frames.time_passes(is_wanted);
    }

    /// Bursts a block of `material` into debris, which flies for a second of [the clock](Self::set_clock).
    pub fn shatter(&mut self, block: BlockPos, material: MaterialId) {
        self.drawing.renderer.shatter(block, material, self.drawing.clock_seconds);
    }

    /// What is resident now, and what it costs.
    pub fn residency(&self) -> Residency {
        let shadow_bytes = self.drawing.renderer.shadow_bytes();
        Residency {
            shadow_bytes,
            device_bytes: self.gpu.allocated_bytes(),
            ..self.streaming.residency()
        }
    }

    /// Submits a frame of whatever has been streamed so far. This waits for the GPU only when the
    /// GPU is more than a frame behind, and it never waits for the workers.
    pub fn draw(&mut self, camera: &Camera) -> Result<(), Error> {
        self.draw_then(camera, |_, _| Ok(()))
    }

    /// Submits an extra frame that keeps the GPU busy. Cross-fades do not advance.
    pub fn draw_again(&mut self, camera: &Camera) -> Result<(), Error> {
        self.frame(camera, Shot::moving(Fading::Paused), |_, _| Ok(()))
    }

    /// Like [`Self::draw`], and lets `then` record passes that draw over the picture or present it.
    pub fn draw_then(
        &mut self,
        camera: &Camera,
        then: impl FnOnce(&mut Recorder<'_>, &Image) -> Result<(), GpuError>,
    ) -> Result<(), Error> {
        let shot = Shot::moving(Fading::Advances);
        self.frame(camera, shot, |recorder, renderer| then(recorder, renderer.picture()))
    }

    /// The oldest frame that has finished and has not been taken yet. The last 1,024 are kept.
    pub fn take_finished(&mut self) -> Option<FrameStats> {
        self.collector.finished.pop_front()
    }

    /// Waits for every frame in flight.
    pub fn flush(&mut self) -> Result<(), Error> {
        let oldest = self.frames.next_frame_index();
        (0..FRAMES_IN_FLIGHT).try_for_each(|n| self.collect((oldest + n) % FRAMES_IN_FLIGHT))?;
        self.streaming.loader.source.check()?;
        Ok(self.gpu.check_validation()?)
    }

    /// Streams, draws and submits one frame. `then` records whatever follows the picture.
    pub(crate) fn frame<T>(
        &mut self,
        camera: &Camera,
        shot: Shot,
        then: impl FnOnce(&mut Recorder<'_>, &mut Renderer) -> Result<T, GpuError>,
    ) -> Result<T, Error> {
        let _zone = zone!("frame");
        let streamed_from = self.streaming_camera(camera)?;
        self.collect(self.frames.next_frame_index())?;
        let start = Instant::now();
        let takes_depths = self.takes_depths();
        let mut recorder = self.frames.begin()?;
        let (settings, fades) = (&self.settings, shot.fading != Fading::Ended);
        let pacing = std::mem::replace(&mut self.next_pacing, Pacing::Free);
        if shot.fading == Fading::Advances {
            self.streaming.feedback.follow(&streamed_from);
        }
        let upload_bytes =
            self.streaming.step(&mut recorder, settings, &streamed_from, fades, pacing)?;
        let reads_depths = takes_depths && !self.streaming.has_depths_of(settings, camera);
        if reads_depths {
            self.streaming.note_depths_of(settings, camera);
            self.streaming.feedback.awaited[recorder.frame_index()] = true;
        }
        let shot = Shot { reads_depths, ..shot };
        let calls =
            self.drawing.draw(&mut recorder, &mut self.streaming, settings, camera, shot)?;
        let cpu_ms = start.elapsed().as_secs_f64() * 1e3;
        // A readback that `then` records is no part of what the engine holds.
        let (residency, device_bytes) = (self.streaming.residency(), self.gpu.allocated_bytes());
        let result = then(&mut recorder, &mut self.drawing.renderer)?;
        self.thumbnails.record(&self.gpu, &mut recorder, self.drawing.renderer.picture())?;
        let (barriers, recorded) = (recorder.barriers(), Instant::now());
        let slot = recorder.submit()?;

        let stats = FrameStats {
            cpu_ms,
            submit_ms: recorded.elapsed().as_secs_f64() * 1e3,
            terrain_draw_calls: calls.terrain,
            draw_slots: calls.slots,
            barriers,
            upload_bytes,
            residency: Residency {
                shadow_bytes: self.drawing.renderer.shadow_bytes(),
                device_bytes,
                ..residency
            },
            levels: self.streaming.loader.levels(),
            ..FrameStats::default()
        };
        self.collector.note_submitted(slot, stats);
        self.thumbnails.note_submitted(slot, frame_mark());
        Ok(result)
    }

    /// Waits for the submission in `slot`, and completes its statistics with the GPU's.
    pub(crate) fn collect(&mut self, slot: usize) -> Result<(), Error> {
        let passes = self.frames.finish(slot)?;
        self.collector.collect(slot, passes, &mut self.drawing.renderer);
        self.streaming.take_depths(slot, self.drawing.renderer.take_depths(slot));
        self.thumbnails.send(slot);
        Ok(())
    }

    /// Whether streaming learns from the depths of what is drawn.
    pub(crate) fn takes_depths(&self) -> bool {
        self.settings.follows_visibility()
            && self.drawing.frozen.is_none()
            && !self.streaming.holds_nodes
    }

    /// Checks `camera`, and returns the camera that streaming follows.
    pub(crate) fn streaming_camera(&self, camera: &Camera) -> Result<Camera, Error> {
        let is_sound = camera.eye.is_finite() && camera.forward.try_normalize().is_some();
        if !(is_sound && 0.0 < camera.fov_degrees && camera.fov_degrees < 180.0) {
            let why = "a camera needs a finite eye, a direction and a field of view under 180";
            return Err(Error::Usage(format!("{why}: {camera:?}")));
        }
        Ok(self.drawing.frozen.unwrap_or(*camera))
    }
}
