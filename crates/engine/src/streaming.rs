//! The first step of a frame: applying edits, uploading finished nodes, and requesting more.

use std::sync::Arc;

use farfield_gpu::{Account, Gpu, Recorder};
use farfield_jobs::Pool;
use farfield_storage::{BlockBox, VoxelSource};
use farfield_stream::{DepthPyramid, Detail, Motion, Occluders, Streamer};
use farfield_view::Camera;

use crate::edits::Edits;
use crate::feedback::Feedback;
use crate::loader::{BuildPlan, Loader, Pacing};
use crate::{Error, Residency, Settings, Technique};

/// The most families of eight nodes that the streamer judges in one frame.
const FAMILIES_PER_FRAME: usize = 256;

pub(crate) struct Streaming {
    pub(crate) streamer: Streamer,
    pub(crate) loader: Loader,
    pub(crate) holds_nodes: bool,
    pub(crate) feedback: Feedback,
    edits: Edits,
    /// The detail as of the last frame, or of the end of settling.
    detail: Detail,
}

impl Streaming {
    pub(crate) fn new(
        gpu: &Arc<Gpu>,
        pool: &Pool,
        source: Arc<dyn VoxelSource>,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let loader = Loader::new(gpu, pool, source, settings)?;
        let (streamer, edits) = (Streamer::new(FAMILIES_PER_FRAME), Edits::new(&loader));
        Ok(Self {
            streamer,
            loader,
            holds_nodes: false,
            feedback: Feedback::default(),
            edits,
            detail: Detail::default(),
        })
    }

    /// Builds later nodes by `settings`, and renews the resident ones if they would now differ.
    pub(crate) fn configure(&mut self, settings: &Settings) {
        let plan = BuildPlan::new(settings);
        let old = std::mem::replace(&mut self.loader.plan, plan);
        if plan.format != old.format {
            self.edits.note_remeshing();
        }
        if plan.measures_deviation && !old.measures_deviation || !plan.format.can_draw(old.format) {
            self.edits.note_restart();
        }
    }

    pub(crate) fn set_source(&mut self, source: Arc<dyn VoxelSource>, changed: BlockBox) {
        assert_eq!(source.materials().iter().len(), self.loader.source.materials().iter().len());
        self.edits.note(&*source, changed);
        self.loader.source = source;
    }

    pub(crate) fn reload_shaders(&mut self) -> Result<(), Error> {
        if self.loader.store.reload_shaders()? {
            self.edits.note_remeshing();
        }
        Ok(())
    }

    /// Records one submission's share of streaming, and returns the bytes that it uploads. Unless
    /// `fades`, changes of level are made at once.
    pub(crate) fn step(
        &mut self,
        recorder: &mut Recorder<'_>,
        settings: &Settings,
        camera: &Camera,
        fades: bool,
        pacing: Pacing,
    ) -> Result<u64, Error> {
        let Self { streamer, loader, edits, .. } = self;
        loader.begin(recorder, pacing)?;
        streamer.set_fading(fades && settings.shades_with(Technique::Fade), loader);
        edits.apply(streamer, loader);
        if edits.is_idle() && !self.holds_nodes {
            loader.upload()?;
            streamer.update(&settings.viewer(camera, self.feedback.motion), loader);
        }
        if pacing != Pacing::Lockstep || streamer.status().settled {
            self.detail = streamer.detail();
        }
        loader.source.check()?;
        Ok(loader.store.record(recorder))
    }

    /// Whether the depths of the draw list from `camera` would tell streaming nothing new.
    pub(crate) fn has_depths_of(&mut self, settings: &Settings, camera: &Camera) -> bool {
        let version = self.streamer.draw_list().1;
        self.feedback.depths_of == Some((settings.viewer(camera, Motion::default()), version))
    }

    /// Lets frames from `camera` read back no depths until the view or the draw list changes.
    pub(crate) fn note_depths_of(&mut self, settings: &Settings, camera: &Camera) {
        let version = self.streamer.draw_list().1;
        self.feedback.depths_of = Some((settings.viewer(camera, Motion::default()), version));
    }

    /// Takes the depths that the finished submission in `slot` read back, if it did.
    pub(crate) fn take_depths(&mut self, slot: usize, depths: Option<DepthPyramid>) {
        // Depths that are not awaited are of another world.
        if let (true, Some(depths)) = (std::mem::take(&mut self.feedback.awaited[slot]), depths) {
            self.streamer.set_occluders(Occluders::Surfaces(depths));
        }
    }

    /// The parts of `blocks` that the draw list does not yet show as they are in the source.
    pub(crate) fn unshown_parts(&self, blocks: BlockBox) -> Vec<BlockBox> {
        if self.edits.is_idle() {
            self.streamer.unshown_parts(blocks).collect()
        } else {
            vec![blocks]
        }
    }

    /// The residency, without the renderer's memory.
    pub(crate) fn residency(&self) -> Residency {
        let Loader { store, memory, .. } = &self.loader;
        let status = self.streamer.status();
        Residency {
            settled: status.settled
                && store.is_idle()
                && self.edits.is_idle()
                && !self.feedback.awaited.contains(&true),
            complete: self.detail.complete && self.edits.is_idle(),
            covered: status.covered,
            lod_pixels_achieved: self.detail.lod_pixels_achieved,
            widest_cell_pixels: self.detail.widest_cell_pixels,
            pending_nodes: status.pending_nodes,
            outstanding_jobs: self.loader.builder.outstanding(),
            shadow_bytes: 0,
            device_bytes: 0,
            nodes_resident: store.meshes.mesh_count(),
            quads_resident: store.meshes.quads(),
            arena_bytes: store.meshes.arena_bytes(),
            cpu_bytes: memory.used_bytes(Account::Cpu),
            gpu_bytes: memory.used_bytes(Account::Gpu),
            peak_cpu_bytes: memory.peak_bytes(Account::Cpu),
            peak_gpu_bytes: memory.peak_bytes(Account::Gpu),
        }
    }
}
