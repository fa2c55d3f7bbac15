//! Compute culls down to clusters. A workgroup of a mesh shader culls the quads of one, and emits the rest.

use std::sync::Arc;

use farfield_gpu::{Draw, Gpu, GpuError, Layout, Pipeline, Recorder};
use farfield_shaders::constants::{CHUNK_QUADS, MAX_WORKGROUPS, MESH_ROW};
use farfield_shaders::shared::CullPush;
use farfield_shaders::{CHUNK_MESH, LIST_CLUSTERS_COMP};

use super::{Sight, Style, Way};
use crate::pipelines::Pipelines;
use crate::quads::{CULL_PASSES, QuadPasses};
use crate::tables::Batch;

pub(super) struct MeshShader {
    gpu: Arc<Gpu>,
    clusters: Pipeline,
    pipelines: Pipelines,
}

impl MeshShader {
    pub(super) fn new(gpu: &Arc<Gpu>, layout: &Layout, style: Style) -> Result<Self, GpuError> {
        // More than one for each vertex would be idle.
        let invocations = gpu.adapter().mesh_limits.invocations.clamp(1, 4 * CHUNK_QUADS);
        Ok(Self {
            gpu: Arc::clone(gpu),
            clusters: Pipeline::compute(layout, LIST_CLUSTERS_COMP, &[])?,
            pipelines: Pipelines::new(layout, style.view, CHUNK_MESH, invocations)?,
        })
    }
}

impl Way for MeshShader {
    fn begin(&mut self, _: &mut Recorder<'_>, sight: &Sight<'_>) -> Result<u64, GpuError> {
        let adapter = self.gpu.adapter();
        let most = adapter.mesh_limits.workgroups.min(MAX_WORKGROUPS * MESH_ROW) - MESH_ROW;
        match sight.scene.most_chunks() {
            chunks if chunks > most.into() => {
                Err(adapter.lacks(format!("room for {chunks} mesh workgroups in a draw")))
            }
            _ => Ok(0),
        }
    }

    fn cull(&self, recorder: &mut Recorder<'_>, quads: &QuadPasses<'_>, push: &CullPush) {
        quads.cull(recorder, CULL_PASSES, &self.clusters, true, push);
    }

    fn draw(&self, pass: &Draw<'_>, quads: &QuadPasses<'_>, push: &CullPush, batch: Batch) -> u32 {
        pass.bind(self.pipelines.of(batch, quads.scene), quads.bindings, push);
        quads.culler.draw_chunks(pass, batch);
        1
    }
}
