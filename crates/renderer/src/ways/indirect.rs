//! The reference: compute culls down to single quads, and one multi-draw a batch draws the rest.

use farfield_gpu::{Draw, GpuError, Layout, Pipeline, Recorder};
use farfield_shaders::shared::CullPush;
use farfield_shaders::{CULL_CLUSTERS_COMP, QUAD_VERT};

use super::{Style, Way};
use crate::pipelines::Pipelines;
use crate::quads::{CULL_PASSES, QuadPasses};
use crate::tables::Batch;

pub(super) struct Indirect {
    clusters: Pipeline,
    pipelines: Pipelines,
}

impl Indirect {
    pub(super) fn new(layout: &Layout, style: Style) -> Result<Self, GpuError> {
        let clusters = Pipeline::compute(layout, CULL_CLUSTERS_COMP, &[])?;
        Ok(Self { clusters, pipelines: Pipelines::new(layout, style.view, QUAD_VERT, 0)? })
    }
}

impl Way for Indirect {
    fn cull(&self, recorder: &mut Recorder<'_>, quads: &QuadPasses<'_>, push: &CullPush) {
        quads.cull(recorder, CULL_PASSES, &self.clusters, false, push);
    }

    fn draw(&self, pass: &Draw<'_>, quads: &QuadPasses<'_>, push: &CullPush, batch: Batch) -> u32 {
        quads.multi_draw(pass, &self.pipelines, push, batch)
    }
}
