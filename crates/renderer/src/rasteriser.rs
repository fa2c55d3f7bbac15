//! The quad rasteriser: culls the draw list, and draws quads into the G-buffer and the shadow maps.
//!
//! Solid quads use two-phase Hi-Z occlusion culling. The early phase draws what was visible in the
//! previous frame. The late phase tests everything against that depth, and draws what is missing.

use std::ffi::CStr;

use farfield_gpu::{Attachment, FRAMES_IN_FLIGHT, Image, Layout, Load, Recorder, Result};
use farfield_shaders::constants::{
    BINDING_SKY, BINDING_TILES, PHASE_EARLY, PHASE_FROZEN, PHASE_LATE, PHASE_ONLY,
};
use farfield_shaders::shared::CullCounters;
use farfield_shaders::{LIGHT_FRAG, WATER_FRAG};
use farfield_view::Technique;

use crate::culling::{CullPipelines, Culler, Phase, PixelBuffers};
use crate::draw_path::{self, DrawPath};
use crate::lighting::LightShaders;
use crate::scene::Batch;
use crate::shadows::{ShadowPipelines, Shadows};
use crate::shared::{Context, FrameInputs};
use crate::surfaces::QuadPipelines;
use crate::visibility::{Translucents, Visibility};
use crate::{Calls, Counts, PipelineKey, Sampling, View};

const LIGHT_SHADERS: LightShaders = LightShaders { solid: LIGHT_FRAG, liquid: WATER_FRAG };

pub(crate) struct Rasteriser {
    culler: Culler,
    path: Box<dyn DrawPath>,
    pipelines: QuadPipelines,
    shadows: Shadows,
    /// The draw calls of the main view so far in this frame.
    draw_calls: u32,
    /// For each frame in flight, what its draw path counted if that culls on the CPU.
    cpu_counters: [Option<CullCounters>; FRAMES_IN_FLIGHT],
}

impl Rasteriser {
    pub(crate) fn new(layout: &Layout, key: PipelineKey, size: [u32; 2]) -> Result<Self> {
        let (culler, shadows) = (Culler::new(layout, size)?, Shadows::new(layout)?);
        let (path, pipelines) = draw_path::make(layout, key)?;
        Ok(Self { culler, path, pipelines, shadows, draw_calls: 0, cpu_counters: [None; _] })
    }

    /// Makes every pipeline and drops it again. Returns the light shaders.
    pub(crate) fn compile(layout: &Layout, key: PipelineKey) -> Result<LightShaders> {
        CullPipelines::new(layout)?;
        ShadowPipelines::new(layout)?;
        draw_path::make(layout, key).map(|_| LIGHT_SHADERS)
    }

    /// The `PHASE_` constants of a frame's main view, in order.
    fn phases(&self, frame: &Context<'_>) -> &'static [u32] {
        let settings = frame.inputs.settings;
        let has_occlusion = settings.uses(Technique::Occlusion)
            && !settings.sampling.is_depth_only()
            && self.path.cpu_counters().is_none();
        match settings.culling.frozen_camera {
            _ if !has_occlusion => &[PHASE_ONLY],
            Some(_) => &[PHASE_FROZEN],
            None => &[PHASE_EARLY, PHASE_LATE],
        }
    }

    fn phase<'a>(&'a self, frame: &'a Context<'a>, kind: u32) -> Phase<'a> {
        let settings = frame.inputs.settings;
        // Even with no occlusion culling, most quads fall between sparse samples.
        let pays = kind != PHASE_ONLY || settings.sampling == Sampling::Occluders;
        self.culler.phase(frame, kind, pays && settings.uses(Technique::FineCulling))
    }

    /// Records one pass over `batches`, and returns its draw calls.
    fn draw(
        &self,
        recorder: &mut Recorder<'_>,
        name: &'static CStr,
        phase: &Phase<'_>,
        (targets, reads): (&[Attachment<'_>], &[&Image]),
        batches: &[Batch],
    ) -> u32 {
        let (mut calls, tiles) = (0, phase.frame.image(BINDING_TILES));
        recorder.draw(name, targets, &[reads, &[tiles]].concat(), |pass| {
            pass.restrict_to(phase.frame.inputs.size);
            pass.bind_indices(&self.culler.indices);
            for &batch in batches.iter().filter(|batch| phase.lists().has(**batch)) {
                let pipeline = self.pipelines.of(batch, phase.lists());
                pass.bind(pipeline, phase.frame.bindings, &phase.quad_push());
                calls += self.path.draw(pass, phase, batch);
            }
        });
        calls
    }
}

fn translucents(inputs: &FrameInputs<'_>) -> Translucents<Batch> {
    Translucents::new(inputs, [Batch::Glass, Batch::Liquid], |batch| inputs.lists.has(batch))
}

impl Visibility for Rasteriser {
    fn configure(
        &mut self,
        layout: &Layout,
        key: Option<PipelineKey>,
        size: Option<[u32; 2]>,
    ) -> Result<()> {
        let path = key.map(|key| draw_path::make(layout, key)).transpose()?;
        if let Some(size) = size {
            self.culler.buffers = PixelBuffers::new(layout.gpu(), size)?;
            self.shadows.map = None;
        }
        if let Some(path) = path {
            (self.path, self.pipelines) = path;
            self.shadows.forget();
        }
        Ok(())
    }

    fn reload_shaders(&mut self, layout: &Layout) -> Result<()> {
        self.culler.pipelines = CullPipelines::new(layout)?;
        ShadowPipelines::new(layout).map(|pipelines| self.shadows.pipelines = pipelines)
    }

    fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        inputs: &mut FrameInputs<'_>,
    ) -> Result<bool> {
        inputs.uniforms.flags |= translucents(inputs).flags();
        self.path.prepare(recorder, inputs)?;
        self.cpu_counters[recorder.frame_index()] = self.path.cpu_counters();
        self.culler.begin(recorder);
        self.shadows.prepare(recorder, inputs)
    }

    fn draw_solids(&mut self, recorder: &mut Recorder<'_>, frame: &Context<'_>) {
        self.draw_calls = 0;
        for &kind in self.phases(frame) {
            let (phase, is_late) = (self.phase(frame, kind), kind == PHASE_LATE);
            if is_late {
                self.culler.build_pyramid(recorder, frame);
            }
            self.path.cull(recorder, &phase);
            let name = if is_late { c"solid late" } else { c"solid" };
            let targets = frame.gbuffer.solid.attachments(!is_late);
            let calls = self.draw(recorder, name, &phase, (&targets, &[]), Batch::SOLID);
            self.path.end_phase(recorder, &phase);
            self.draw_calls += calls;
        }
    }

    fn draw_translucents(&mut self, recorder: &mut Recorder<'_>, frame: &Context<'_>) {
        // The last solid phase has left the commands of the translucent batches too.
        let phase = self.phase(frame, *self.phases(frame).last().expect("there is a phase"));
        let (Translucents { liquids, has_glass }, gbuffer) =
            (translucents(&frame.inputs), frame.gbuffer);
        let mut calls = 0;
        if !liquids.is_empty() {
            let targets = gbuffer.liquid.attachments(true);
            calls += self.draw(
                recorder,
                c"liquid",
                &phase,
                (&targets, &[&gbuffer.solid.depth]),
                &liquids,
            );
        }
        if frame.inputs.view == View::Shaded && phase.lists().has_liquid_walls() {
            let [depth, albedo, shape] = gbuffer.liquid.images();
            let targets = [albedo.attached(Load::Keep)];
            recorder.draw(c"liquid", &targets, &[depth, shape], |pass| {
                pass.bind_indices(&self.culler.indices);
                pass.bind(&self.pipelines.liquid_exits, frame.bindings, &phase.quad_push());
                calls += self.path.draw(pass, &phase, Batch::Liquid);
            });
        }
        if has_glass {
            let targets = [
                gbuffer.glass.attached(Load::Clear(1.0)),
                gbuffer.solid.depth.attached(Load::ReadOnly),
            ];
            let reads = [&gbuffer.liquid.images()[..], &[frame.image(BINDING_SKY)]].concat();
            calls += self.draw(recorder, c"glass", &phase, (&targets, &reads), &[Batch::Glass]);
        }
        self.draw_calls += calls;
    }

    fn draw_shadows(&mut self, recorder: &mut Recorder<'_>, frame: &Context<'_>) {
        self.shadows.record(recorder, frame, &self.culler);
    }

    fn end(&mut self, recorder: &mut Recorder<'_>) -> Calls {
        self.culler.counters.read_back(recorder);
        Calls { terrain: self.draw_calls, slots: self.culler.draw_slots.get() }
    }

    fn light_shaders(&self) -> LightShaders {
        LIGHT_SHADERS
    }

    fn shadow_image(&self) -> Option<&Image> {
        self.shadows.map.as_ref()
    }

    fn collect(&mut self, frame_index: usize) -> Counts {
        let on_gpu = self.culler.finish(frame_index);
        let main_view = self.cpu_counters[frame_index].unwrap_or(on_gpu);
        let (mut culling, spilled_commands) = (main_view.stats, on_gpu.spilled_commands);
        culling.shadow_quads = on_gpu.stats.shadow_quads;
        culling.shadow_commands = on_gpu.stats.shadow_commands;
        let stripes = main_view.level_quads;
        let quads = std::array::from_fn(|level| {
            stripes.iter().fold(0, |sum, stripe| stripe[level].wrapping_add(sum))
        });
        culling.quads_drawn = quads.iter().sum();
        Counts { culling, spilled_commands, quads, ..Counts::default() }
    }
}
