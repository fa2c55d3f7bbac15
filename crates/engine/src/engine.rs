//! One frame: take in finished meshes, stream, upload, draw.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use farfield_gpu::{Account, FRAMES_IN_FLIGHT, Frames, Gpu, GpuError, Image, Recorder};
use farfield_jobs::Pool;
use farfield_profile::{frame_mark, plot, zone};
use farfield_renderer::{Calls, Camera, Capture, Counts, DrawSettings, Picture, Purpose, Renderer};
use farfield_storage::{BlockBox, BlockPos, MaterialId, VoxelSource};
use farfield_stream::{LodMetric, Streamer};

use crate::counters::CULLING;
use crate::edits::Edits;
use crate::immersion::Immersion;
use crate::loader::Loader;
use crate::stage::Stage;
use crate::{COUNTERS, Error, FrameStats, Residency, Settings, Technique, ViewOptions};

/// The cap on the streamer's work in one frame.
const FAMILIES_PER_FRAME: usize = 256;
/// The most finished frames that wait to be taken.
const MAX_FINISHED: usize = 1024;

/// What a submission does besides streaming.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Work {
    /// Nothing. Changes of level are left to fade in the frames that follow, or are made at once.
    Stream { fades: bool },
    /// The next frame of a moving picture.
    Draw,
    /// One between its frames, in which fades do not move on.
    DrawAgain,
    /// A frame in which nothing fades.
    Still { purpose: Purpose, has_shadows: bool, is_captured: bool },
}

/// Streams and draws one world.
pub struct Engine {
    gpu: Arc<Gpu>,
    settings: Settings,
    frames: Frames,
    pub(crate) renderer: Renderer,
    streamer: Streamer,
    loader: Loader,
    edits: Edits,
    holds_nodes: bool,
    stage: Stage,
    /// The camera of the picture in the targets.
    last_camera: Option<Camera>,
    /// The frame in each slot, as far as the CPU knows it.
    in_flight: [Option<FrameStats>; FRAMES_IN_FLIGHT],
    finished: VecDeque<FrameStats>,
}

impl Engine {
    /// An engine that holds nothing of the world yet.
    pub fn new(
        gpu: &Arc<Gpu>,
        pool: &Pool,
        source: Arc<dyn VoxelSource>,
        settings: Settings,
    ) -> Result<Self, Error> {
        ViewOptions::of(&settings).check()?;
        let loader = Loader::new(gpu, pool, Arc::clone(&source), &settings)?;
        let mut frames = Frames::new(gpu)?;
        let mut recorder = frames.begin()?;
        let renderer = Renderer::new(
            gpu,
            &mut recorder,
            source.materials(),
            &settings.atlas,
            settings.size,
            settings.style(),
        )?;
        recorder.submit()?;
        Ok(Self {
            gpu: Arc::clone(gpu),
            settings,
            frames,
            renderer,
            streamer: Streamer::new(FAMILIES_PER_FRAME),
            edits: Edits::new(&loader),
            loader,
            holds_nodes: false,
            stage: Stage::new(&*source),
            last_camera: None,
            in_flight: Default::default(),
            finished: VecDeque::new(),
        })
    }

    /// Its settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes any setting but the memory budget and the upload cap, from the next frame on. After a
    /// change of mesher or of AO, each mesh is drawn until its successor has arrived. After leaving
    /// the `width` metric, the view streams in afresh. A failure changes nothing.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        let fixed = |settings: &Settings| (settings.memory_budget_bytes, settings.upload_cap_bytes);
        if fixed(&settings) != fixed(&self.settings) {
            let why = "the memory budget and the upload cap of an engine cannot change";
            return Err(Error::Usage(why.into()));
        }
        ViewOptions::of(&settings).check()?;
        self.loader.set_settings(&self.gpu, &settings)?;
        let atlas = (settings.atlas != self.settings.atlas)
            .then(|| (self.loader.source.materials(), &*settings.atlas));
        if let Err(error) = self.renderer.configure(settings.size, settings.style(), atlas) {
            self.loader.set_settings(&self.gpu, &self.settings)?;
            return Err(error.into());
        }
        let meshing =
            |settings: &Settings| (settings.mesher, settings.mesh_options(0).ao, settings.ao_level);
        if meshing(&settings) != meshing(&self.settings) {
            self.edits.note_remeshing();
        }
        // That metric leaves the nodes' deviations unmeasured.
        if self.settings.lod_metric == LodMetric::Width && settings.lod_metric != LodMetric::Width {
            self.edits.note_restart();
        }
        self.last_camera.take_if(|_| settings.size != self.settings.size);
        if settings != self.settings {
            self.renderer.forget_history();
        }
        self.settings = settings;
        Ok(())
    }

    /// Takes a newer snapshot of the world, which has the same materials and differs from the last
    /// only within `changed`. A small edit shows in the next frame, whatever the workers are
    /// doing. A large one streams in.
    pub fn set_source(&mut self, source: Arc<dyn VoxelSource>, changed: BlockBox) {
        assert_eq!(source.materials().iter().len(), self.loader.source.materials().iter().len());
        self.edits.note(&*source, changed);
        if !changed.is_empty() {
            self.renderer.note_edit(changed);
        }
        (self.loader.source, self.stage.immersion) = (source, Immersion::default());
    }

    /// Makes its pipelines again, from the shaders that the device now has.
    #[doc(hidden)]
    pub fn reload_shaders(&mut self) -> Result<(), Error> {
        self.flush()?;
        if let Some(compute) = &mut self.loader.compute {
            compute.reload_shaders()?;
            self.edits.note_remeshing();
        }
        Ok(self.renderer.reload_shaders()?)
    }

    /// Keeps culling and streaming to `camera`, wherever frames are drawn from. `None` thaws them.
    pub fn freeze(&mut self, camera: Option<Camera>) {
        self.stage.frozen = camera;
    }

    /// While this holds, streaming stops, so that frames from any camera have the same nodes.
    #[doc(hidden)]
    pub fn hold_nodes(&mut self, holds: bool) {
        self.holds_nodes = holds;
    }

    /// Gives the quad list less room than it has, to test its overflow.
    #[doc(hidden)]
    pub fn limit_quad_list(&mut self, quads: std::num::NonZeroU32) {
        self.stage.most_listed_quads = quads.get();
    }

    /// Sets the time that moving things, such as waves, are drawn at. It starts at 0 and stands still.
    pub fn set_clock(&mut self, seconds: f64) {
        self.stage.clock_seconds = seconds;
    }

    /// Says whether every frame should count its pixels by level, which takes a pass.
    pub fn count_pixels(&mut self, is_wanted: bool) {
        self.stage.counts_pixels = is_wanted;
    }

    /// Bursts a block of `material` into debris, which flies for a second of that clock.
    pub fn shatter(&mut self, block: BlockPos, material: MaterialId) {
        self.renderer.shatter(block, material, self.stage.clock_seconds);
    }

    /// The memory of the shadow maps, which follows the picture and is outside the budget.
    pub fn shadow_bytes(&self) -> u64 {
        self.renderer.shadow_bytes()
    }

    /// What is loaded now.
    pub fn residency(&self) -> Residency {
        let (status, scene, budget) =
            (self.streamer.status(), &self.loader.scene, &self.loader.memory.budget);
        Residency {
            settled: status.settled && self.loader.is_idle() && self.edits.is_idle(),
            covered: status.covered,
            lod_pixels_achieved: status.lod_pixels_achieved,
            widest_cell_pixels: status.widest_cell_pixels,
            pending_nodes: status.pending_nodes,
            outstanding_jobs: self.loader.outstanding_jobs(),
            shadow_bytes: self.shadow_bytes(),
            nodes_resident: scene.meshes(),
            quads_resident: scene.quads(),
            arena_bytes: scene.arena_bytes(),
            cpu_bytes: budget.used_bytes(Account::Cpu),
            gpu_bytes: budget.used_bytes(Account::Gpu),
            peak_cpu_bytes: budget.peak_bytes(Account::Cpu),
            peak_gpu_bytes: budget.peak_bytes(Account::Gpu),
        }
    }

    /// Whether [`Self::settle`] would have nothing to do.
    pub fn is_settled_for(&self, camera: &Camera) -> bool {
        let viewer = self.settings.viewer(self.stage.frozen.as_ref().unwrap_or(camera));
        self.residency().settled && self.streamer.is_settled_for(&viewer)
    }

    /// Streams, without drawing, until the view from `camera` is as complete as memory allows.
    pub fn settle(
        &mut self,
        camera: &Camera,
        progress: impl FnMut(&Residency),
    ) -> Result<Residency, Error> {
        self.settle_by(camera, Work::Stream { fades: false }, progress)
    }

    /// The same between two frames of a moving picture, in which the changes then fade.
    #[doc(hidden)]
    pub fn settle_between_frames(&mut self, camera: &Camera) -> Result<Residency, Error> {
        self.settle_by(camera, Work::Stream { fades: true }, |_| {})
    }

    fn settle_by(
        &mut self,
        camera: &Camera,
        work: Work,
        mut progress: impl FnMut(&Residency),
    ) -> Result<Residency, Error> {
        let _zone = zone!("settle");
        loop {
            self.submit(camera, work, |_, _| Ok(()))?;
            let residency = self.residency();
            progress(&residency);
            if residency.settled {
                self.flush()?;
                return if residency.covered { Ok(residency) } else { Err(Error::Uncovered) };
            }
            self.loader.wait_for_workers()?;
        }
    }

    /// Streams, without drawing, until the view is complete or about `limit` has passed.
    pub fn preload(&mut self, camera: &Camera, limit: Duration) -> Result<(), Error> {
        let start = Instant::now();
        while start.elapsed() < limit {
            self.submit(camera, Work::Stream { fades: false }, |_, _| Ok(()))?;
            if self.residency().settled {
                break;
            }
            self.loader.wait_for_workers()?;
        }
        Ok(())
    }

    /// Submits a frame of whatever has been streamed. It waits for the GPU only when that is
    /// more than a frame behind, and never for the workers.
    pub fn draw(&mut self, camera: &Camera) -> Result<(), Error> {
        self.draw_then(camera, |_, _| Ok(()))
    }

    /// The same for a frame that only keeps the GPU busy. Fades do not move on.
    #[doc(hidden)]
    pub fn draw_again(&mut self, camera: &Camera) -> Result<(), Error> {
        self.submit(camera, Work::DrawAgain, |_, _| Ok(())).map(drop)
    }

    /// [`Self::draw`] with more passes: `then` gets the finished picture, to draw over or to show.
    #[doc(hidden)]
    pub fn draw_then(
        &mut self,
        camera: &Camera,
        then: impl FnOnce(&mut Recorder<'_>, &Image) -> Result<(), GpuError>,
    ) -> Result<(), Error> {
        self.submit(camera, Work::Draw, then).map(drop)
    }

    /// The oldest frame that has finished and has not been taken yet. The last 1,024 are kept.
    pub fn take_finished(&mut self) -> Option<FrameStats> {
        self.finished.pop_front()
    }

    /// Waits for every frame in flight.
    pub fn flush(&mut self) -> Result<(), Error> {
        let oldest = self.frames.next_slot();
        (0..FRAMES_IN_FLIGHT).try_for_each(|n| self.finish((oldest + n) % FRAMES_IN_FLIGHT))?;
        self.loader.source.check()?;
        Ok(self.gpu.check_validation()?)
    }

    /// Draws a frame in which nothing fades, and reads it back. Frames not yet taken are dropped.
    pub(crate) fn capture(
        &mut self,
        camera: &Camera,
        purpose: Purpose,
    ) -> Result<(Picture, FrameStats), Error> {
        let work = Work::Still { purpose, has_shadows: true, is_captured: true };
        let capture = self.submit(camera, work, |_, _| Ok(()))?.expect("a capture was asked for");
        self.flush()?;
        let stats = self.finished.drain(..).next_back().expect("a frame was just drawn");
        Ok((capture.picture(), stats))
    }

    /// Reads back the last frame as it was drawn, if there is one. Its distances are those of the
    /// pixels' centres, with nothing fading.
    pub fn last_picture(&mut self) -> Result<Option<Picture>, Error> {
        let Some(camera) = self.last_camera else { return Ok(None) };
        self.flush()?;
        let mut recorder = self.frames.begin()?;
        if [Technique::Antialiasing, Technique::Fade]
            .iter()
            .any(|&one| self.settings.shades_with(one))
        {
            let settings =
                self.stage.settings(&self.settings, &camera, &self.streamer, &*self.loader.source);
            let (settings, scene) =
                (DrawSettings { purpose: Purpose::Depths, ..settings }, &mut self.loader.scene);
            let leaves = self.streamer.listed_leaves();
            let (items, version) = self.streamer.draw_list();
            scene.prepare_to_draw()?;
            scene.set_windows(&recorder, &[]);
            scene.set_list(&recorder, items, leaves, version);
            self.renderer.draw(&mut recorder, scene, &items[..leaves], &camera, &settings)?;
        }
        let capture = self.renderer.capture(&mut recorder, camera);
        recorder.submit()?;
        self.flush()?;
        Ok(Some(capture?.picture()))
    }

    fn finish(&mut self, slot: usize) -> Result<(), Error> {
        let passes = self.frames.finish(slot)?;
        if let Some(stats) = self.in_flight[slot].take() {
            let Counts { funnel, spilled_commands, quads, pixels } = self.renderer.finish(slot);
            let mut stats = FrameStats { passes: passes.into(), funnel, spilled_commands, ..stats };
            for (n, level) in stats.levels.iter_mut().enumerate() {
                (level.quads_drawn, level.pixels) = (quads[n].into(), pixels[n].into());
            }
            plot_counters(&stats, |group| group == CULLING);
            if self.finished.len() == MAX_FINISHED {
                self.finished.pop_front();
            }
            self.finished.push_back(stats);
        }
        Ok(())
    }

    pub(crate) fn submit(
        &mut self,
        camera: &Camera,
        work: Work,
        then: impl FnOnce(&mut Recorder<'_>, &Image) -> Result<(), GpuError>,
    ) -> Result<Option<Capture>, Error> {
        let is_drawn = !matches!(work, Work::Stream { .. });
        let _zone = if !is_drawn { zone!("stream step") } else { zone!("frame") };
        let is_sound = camera.eye.is_finite() && camera.forward.try_normalize().is_some();
        if !(is_sound && 0.0 < camera.fov_degrees && camera.fov_degrees < 180.0) {
            let why = "a camera needs a finite eye, a direction and a field of view under 180";
            return Err(Error::Usage(format!("{why}: {camera:?}")));
        }
        self.finish(self.frames.next_slot())?;
        let start = Instant::now();
        let mut recorder = self.frames.begin()?;
        self.loader.begin(&recorder)?;
        let may_fade = matches!(work, Work::Draw | Work::DrawAgain | Work::Stream { fades: true });
        self.streamer
            .set_fading(may_fade && self.settings.shades_with(Technique::Fade), &mut self.loader);
        self.edits.apply(&mut self.streamer, &mut self.loader);
        if self.edits.is_idle() && !self.holds_nodes {
            self.loader.upload()?;
            let viewer = self.settings.viewer(self.stage.frozen.as_ref().unwrap_or(camera));
            self.streamer.update(&viewer, &mut self.loader);
        }
        self.loader.source.check()?;
        let upload_bytes = self.loader.record(&mut recorder);

        let (mut calls, mut capture) = (Calls::default(), None);
        if is_drawn {
            let mut settings =
                self.stage.settings(&self.settings, camera, &self.streamer, &*self.loader.source);
            if let Work::Still { purpose, has_shadows, is_captured } = work {
                (settings.purpose, settings.census) = (purpose, settings.census || is_captured);
                settings.shadow_blocks *= f64::from(has_shadows);
            }
            let scene = &mut self.loader.scene;
            scene.prepare_to_draw()?;
            scene.set_windows(&recorder, self.streamer.fade_windows(work != Work::DrawAgain));
            let (items, version) = self.streamer.draw_list();
            scene.set_list(&recorder, items, items.len(), version);
            calls = self.renderer.draw(&mut recorder, scene, items, camera, &settings)?;
        }
        if let Work::Still { is_captured: true, .. } = work {
            capture = Some(self.renderer.capture(&mut recorder, *camera)?);
        }
        let cpu_ms = start.elapsed().as_secs_f64() * 1e3;
        then(&mut recorder, self.renderer.picture())?;
        let recorded = Instant::now();
        let slot = recorder.submit()?;

        let stats = FrameStats {
            cpu_ms,
            submit_ms: recorded.elapsed().as_secs_f64() * 1e3,
            terrain_draw_calls: calls.terrain,
            draw_slots: calls.slots,
            upload_bytes,
            residency: self.residency(),
            ..FrameStats::default()
        };
        plot_counters(&stats, |group| group != CULLING);
        if is_drawn {
            let levels = self.loader.times.levels(&self.loader.scene);
            self.in_flight[slot] = Some(FrameStats { levels, ..stats });
            self.last_camera = Some(*camera);
            frame_mark();
        }
        Ok(capture)
    }
}

fn plot_counters(stats: &FrameStats, is_known: impl Fn(&str) -> bool) {
    let known = COUNTERS.iter().filter(|counter| is_known(counter.group));
    known.for_each(|counter| plot(counter.name, counter.of(stats)));
}
