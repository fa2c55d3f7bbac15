//! The passes that draw the main view's quads: solid ones in two phases, then liquid, then glass.

use std::ffi::CStr;

use farfield_gpu::{Attachment, Bindings, Buffer, Draw, Image, Pipeline, Recorder};
use farfield_shaders::constants::{PHASE_EARLY, PHASE_FROZEN, PHASE_LATE, PHASE_ONLY};
use farfield_shaders::shared::CullPush;

use crate::cull::{Culler, Stages};
use crate::pipelines::Pipelines;
use crate::tables::Batch;
use crate::targets::Targets;
use crate::ways::Way;
use crate::{DrawSettings, Purpose, Scene};

/// The names of the passes that cull the first phase and the late one.
pub(crate) const CULL_PASSES: [&CStr; 2] = [c"cull", c"cull late"];

/// What drawing quads takes, in one frame. A method that draws returns the calls that it made.
#[derive(Clone, Copy)]
pub(crate) struct QuadPasses<'a> {
    pub(crate) way: &'a dyn Way,
    pub(crate) scene: &'a Scene,
    pub(crate) culler: &'a Culler,
    pub(crate) targets: &'a Targets,
    pub(crate) bindings: &'a Bindings,
    /// The same with the camera to cull for.
    pub(crate) culling: &'a Bindings,
    pub(crate) indices: &'a Buffer,
    pub(crate) tiles: &'a Image,
}

impl QuadPasses<'_> {
    /// Culls for all batches, and draws the solid ones. Also returns the last phase, which has the others.
    pub(crate) fn solids(
        &self,
        recorder: &mut Recorder<'_>,
        settings: &DrawSettings,
    ) -> (u32, CullPush) {
        let Self { way, scene, culler, targets, .. } = *self;
        let phase = match settings.cull_camera {
            _ if !settings.occlusion
                || settings.purpose == Purpose::Depths
                || way.own_tally().is_some() =>
            {
                PHASE_ONLY
            }
            Some(_) => PHASE_FROZEN,
            None => PHASE_EARLY,
        };
        let is_fine = settings.fine_culling && phase != PHASE_ONLY;
        let most_listed = if is_fine { settings.most_listed_quads } else { 0 };
        let run = |recorder: &mut Recorder<'_>, name, phase| {
            let push = culler.push(recorder.slot(), phase, most_listed, scene, targets);
            way.cull(recorder, self, &push);
            let attachments = targets.solid.attachments(phase != PHASE_LATE);
            let calls = self.draw(recorder, name, &attachments, &[], &push, Batch::SOLID);
            way.end_phase(recorder, self, &push);
            (calls, push)
        };
        let first = run(recorder, c"solid", phase);
        if phase != PHASE_EARLY {
            return first;
        }
        culler.build_pyramid(recorder, targets, self.culling);
        let (calls, push) = run(recorder, c"solid late", PHASE_LATE);
        (first.0 + calls, push)
    }

    /// Keeps the nearest of these batches in each pixel, so the sea is one layer by construction.
    pub(crate) fn liquid(
        &self,
        recorder: &mut Recorder<'_>,
        push: &CullPush,
        batches: &[Batch],
    ) -> u32 {
        self.draw(recorder, c"liquid", &self.targets.liquid.attachments(true), &[], push, batches)
    }

    pub(crate) fn glass(&self, recorder: &mut Recorder<'_>, push: &CullPush) -> u32 {
        let glass = Attachment { image: &self.targets.glass, clear: Some(1.0) };
        let depth = Attachment { image: &self.targets.solid.depth, clear: None };
        let reads = [&self.targets.liquid.images()[..], &[&self.targets.sky]].concat();
        self.draw(recorder, c"glass", &[glass, depth], &reads, push, &[Batch::Glass])
    }

    fn draw(
        &self,
        recorder: &mut Recorder<'_>,
        name: &'static CStr,
        to: &[Attachment<'_>],
        reads: &[&Image],
        push: &CullPush,
        batches: &[Batch],
    ) -> u32 {
        let mut calls = 0;
        recorder.draw(name, to, &[reads, &[self.tiles]].concat(), |pass| {
            let present = batches.iter().filter(|batch| self.scene.has(**batch));
            calls = present.map(|&batch| self.way.draw(pass, self, push, batch)).sum();
        });
        calls
    }

    /// For a way to draw: culls a phase on the GPU, with its own shader for clusters.
    pub(crate) fn cull(
        &self,
        recorder: &mut Recorder<'_>,
        names: [&'static CStr; 2],
        clusters: &Pipeline,
        is_chunked: bool,
        push: &CullPush,
    ) {
        let Self { scene, culler, targets, culling, .. } = *self;
        let stages = Stages { choose: &culler.choose, clusters, is_chunked };
        recorder.compute(
            names[usize::from(push.phase == PHASE_LATE)],
            &[&targets.solid.depth, self.tiles],
            |pass| {
                culler.dispatch(pass, stages, push, scene, targets, culling);
            },
        );
    }

    /// For a way to draw: draws the commands of a batch.
    pub(crate) fn multi_draw(
        &self,
        pass: &Draw<'_>,
        pipelines: &Pipelines,
        push: &CullPush,
        batch: Batch,
    ) -> u32 {
        pass.bind_indices(self.indices);
        pass.bind(pipelines.of(batch, self.scene), self.bindings, push);
        self.culler.draw(pass, push, self.scene, batch)
    }
}
