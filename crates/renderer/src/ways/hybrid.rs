//! Compute culls down to clusters and rasterises their small quads. A multi-draw draws the others,
//! and a pass over the picture merges the two.

use std::sync::Arc;

use farfield_gpu::{
    Buffer, Draw, Gpu, GpuError, GraphicsSpec, Layout, Memory, Pipeline, Recorder, vk,
};
use farfield_shaders::constants::{PHASE_LATE, VIEW_ID, WAY_ID};
use farfield_shaders::shared::CullPush;
use farfield_shaders::{MERGE_FRAG, QUAD_VERT, RASTERISE_COMP, SCREEN_VERT};

use super::{Sight, Style, Way};
use crate::pipelines::{Pipelines, surface_spec};
use crate::quads::QuadPasses;
use crate::tables::Batch;

pub(super) struct Hybrid {
    gpu: Arc<Gpu>,
    rasterise: Pipeline,
    merge: Pipeline,
    pipelines: Pipelines,
    /// The nearest fragment of each pixel: see `hybrid/fragments.glsl`.
    fragments: Buffer,
}

impl Hybrid {
    pub(super) fn new(gpu: &Arc<Gpu>, layout: &Layout, style: Style) -> Result<Self, GpuError> {
        let mut constants = [0; WAY_ID as usize + 1];
        (constants[VIEW_ID as usize], constants[WAY_ID as usize]) =
            (style.view as u32, style.hybrid_pixels);
        let merge = GraphicsSpec {
            cull: vk::CullModeFlags::NONE,
            ..surface_spec(style.view, SCREEN_VERT, MERGE_FRAG, &[])
        };
        Ok(Self {
            gpu: Arc::clone(gpu),
            rasterise: Pipeline::compute(layout, RASTERISE_COMP, &constants)?,
            merge: Pipeline::graphics(layout, &merge)?,
            pipelines: Pipelines::new(layout, style.view, QUAD_VERT, 0)?,
            fragments: Buffer::new(gpu, "fragments", 0, Memory::Device)?,
        })
    }
}

impl Way for Hybrid {
    fn begin(&mut self, recorder: &mut Recorder<'_>, sight: &Sight<'_>) -> Result<u64, GpuError> {
        let bytes = sight.size.map(u64::from).iter().product::<u64>() * size_of::<u64>() as u64;
        if bytes != self.fragments.bytes() {
            self.fragments = Buffer::new(&self.gpu, "fragments", bytes, Memory::Device)?;
        }
        recorder.transfer(c"raster", [&[]; 2], |pass| pass.zero(&self.fragments));
        Ok(self.fragments.address())
    }

    fn cull(&self, recorder: &mut Recorder<'_>, quads: &QuadPasses<'_>, push: &CullPush) {
        quads.cull(recorder, [c"raster", c"raster late"], &self.rasterise, false, push);
    }

    fn draw(&self, pass: &Draw<'_>, quads: &QuadPasses<'_>, push: &CullPush, batch: Batch) -> u32 {
        quads.multi_draw(pass, &self.pipelines, push, batch)
    }

    fn end_phase(&self, recorder: &mut Recorder<'_>, quads: &QuadPasses<'_>, push: &CullPush) {
        if push.list_room > 0 {
            let name = if push.phase == PHASE_LATE { c"merge late" } else { c"merge" };
            recorder.draw(name, &quads.targets.solid.attachments(false), &[], |pass| {
                pass.bind(&self.merge, quads.bindings, &());
                pass.vertices(3, 1);
            });
        }
    }
}
