//! Surfaces before they are lit: the G-buffer, materials, level cross-fades and debris.

pub(crate) mod appearance;
mod debris;
mod depth_tiles;
mod gbuffer;
mod histogram;
mod materials;
mod pipelines;

pub(crate) use debris::Debris;
pub(crate) use depth_tiles::DepthTiles;
use farfield_gpu::{Layout, Pipeline, Recorder, Result};
use farfield_shaders::constants::{CULL_GROUP, FLAG_FADE};
use farfield_shaders::shared::FadePush;
use farfield_view::Technique;
pub(crate) use gbuffer::GBuffer;
pub(crate) use histogram::LevelHistogram;
pub use histogram::PixelCounts;
pub(crate) use materials::Materials;
pub(crate) use pipelines::{QuadPipelines, surface_spec};

use crate::shared::{Context, FrameInputs};

/// The settings of what goes into the G-buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfaceSettings {
    /// The distance at which level 1 begins. In the unlit views, textures fade out towards it.
    pub detail_blocks: f64,
    /// How many levels have ambient occlusion (AO) in their meshes. Coarser levels get an estimate.
    pub ao_levels: u32,
    /// Whether the eye is in an opaque block.
    pub is_eye_buried: bool,
}

pub(crate) fn prepare(inputs: &mut FrameInputs<'_>, materials: &Materials) {
    let (settings, uniforms) = (inputs.settings, &mut inputs.uniforms);
    uniforms.materials = materials.records.reads();
    let SurfaceSettings { detail_blocks, ao_levels, .. } = settings.surfaces;
    uniforms.detail_blocks = detail_blocks.min(1e20) as f32;
    uniforms.ao_levels = if settings.uses(Technique::Ao) { ao_levels } else { u32::MAX };
    uniforms.flags |= if settings.sampling.is_depth_only() { 0 } else { FLAG_FADE };
}

pub(crate) fn fade_pipeline(layout: &Layout) -> Result<Pipeline> {
    Pipeline::compute(layout, farfield_shaders::FADE_COMP, &[])
}

/// Copies the frame's fade windows into the node records.
pub(crate) fn record_fades(recorder: &mut Recorder<'_>, frame: &Context<'_>, fade: &Pipeline) {
    let lists = frame.inputs.lists;
    let (nodes, count) = (lists.tables().records.writes(), lists.windows.len() as u32);
    if count > 0 {
        let push = FadePush { nodes, windows: lists.windows_address(), count };
        let groups = [count.div_ceil(CULL_GROUP), 1];
        recorder.compute(c"cull", &[], |pass| pass.dispatch(fade, None, &push, groups));
    }
}
