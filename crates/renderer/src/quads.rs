//! The passes that draw the main view's quads: solid ones in two phases, then liquid, then glass.

use std::ffi::CStr;

use farfield_gpu::{Attachment, Bindings, Buffer, Image, Recorder};
use farfield_shaders::constants::{PHASE_EARLY, PHASE_FROZEN, PHASE_LATE, PHASE_ONLY};
use farfield_shaders::shared::{CullPush, QuadPush};

use crate::cull::Culler;
use crate::direct::DirectCalls;
use crate::pipelines::Pipelines;
use crate::tables::Batch;
use crate::targets::Targets;
use crate::{DrawSettings, Purpose, Scene};

/// What drawing quads takes, in one frame. Each method returns the draw calls that it made.
#[derive(Clone, Copy)]
pub(crate) struct QuadPasses<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) culler: &'a Culler,
    pub(crate) targets: &'a Targets,
    pub(crate) pipelines: &'a Pipelines,
    pub(crate) bindings: &'a Bindings,
    pub(crate) indices: &'a Buffer,
    pub(crate) tiles: &'a Image,
    /// Stands in for the GPU's culling.
    pub(crate) direct: Option<&'a DirectCalls>,
}

impl QuadPasses<'_> {
    /// Culls for all batches, and draws the solid ones. `culling` has the camera to cull for.
    pub(crate) fn solids(
        &self,
        recorder: &mut Recorder<'_>,
        culling: &Bindings,
        settings: &DrawSettings,
    ) -> u32 {
        let Self { scene, culler, targets, .. } = *self;
        let phase = match settings.cull_camera {
            _ if !settings.occlusion
                || settings.purpose == Purpose::Depths
                || self.direct.is_some() =>
            {
                PHASE_ONLY
            }
            Some(_) => PHASE_FROZEN,
            None => PHASE_EARLY,
        };
        let is_fine = settings.fine_culling && phase != PHASE_ONLY;
        let most_listed = if is_fine { settings.most_listed_quads } else { 0 };
        let push = culler.push(recorder.slot(), phase, most_listed, scene, targets);
        if self.direct.is_none() {
            culler.cull(recorder, &push, scene, targets, culling);
        }
        let early =
            self.draw(recorder, c"solid", &targets.solid.attachments(true), &[], Batch::SOLID);
        if phase != PHASE_EARLY {
            return early;
        }
        culler.build_pyramid(recorder, targets, culling);
        culler.cull(recorder, &CullPush { phase: PHASE_LATE, ..push }, scene, targets, culling);
        let attachments = targets.solid.attachments(false);
        early + self.draw(recorder, c"solid late", &attachments, &[], Batch::SOLID)
    }

    /// Keeps the nearest of these batches in each pixel, so the sea is one layer by construction.
    pub(crate) fn liquid(&self, recorder: &mut Recorder<'_>, batches: &[Batch]) -> u32 {
        self.draw(recorder, c"liquid", &self.targets.liquid.attachments(true), &[], batches)
    }

    pub(crate) fn glass(&self, recorder: &mut Recorder<'_>) -> u32 {
        let glass = Attachment { image: &self.targets.glass, clear: Some(1.0) };
        let depth = Attachment { image: &self.targets.solid.depth, clear: None };
        self.draw(
            recorder,
            c"glass",
            &[glass, depth],
            &[&self.targets.liquid.images()[..], &[&self.targets.sky]].concat(),
            &[Batch::Glass],
        )
    }

    fn draw(
        &self,
        recorder: &mut Recorder<'_>,
        name: &'static CStr,
        to: &[Attachment<'_>],
        reads: &[&Image],
        batches: &[Batch],
    ) -> u32 {
        let (nodes, list) = (self.scene.tables.records.address(), self.targets.quad_list.address());
        let (mut calls, push) = (0, QuadPush { nodes, list });
        recorder.draw(name, to, &[reads, &[self.tiles]].concat(), |pass| {
            pass.bind_indices(self.indices);
            for &batch in batches.iter().filter(|batch| self.scene.has(**batch)) {
                pass.bind(self.pipelines.of(batch, self.scene.is_fading()), self.bindings, &push);
                calls += match self.direct {
                    Some(direct) => direct.draw(pass, batch),
                    None => {
                        self.culler.draw(pass, self.scene, batch);
                        1
                    }
                };
            }
        });
        calls
    }
}
