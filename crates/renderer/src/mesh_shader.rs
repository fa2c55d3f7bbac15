//! The mesh-shader draw path: a compute shader culls clusters. Each workgroup of a mesh shader then
//! takes one meshlet, culls its quads, and emits the rest.

use farfield_gpu::{Address, Draw, Layout, Pipeline, Recorder, Result};
use farfield_shaders::constants::{MAX_WORKGROUPS, MESH_ROW, MESHLET_QUADS};
use farfield_shaders::{LIST_CLUSTERS_COMP, MESHLET_MESH, Shader};

use crate::culling::{Output, Phase};
use crate::draw_path::DrawPath;
use crate::scene::Batch;
use crate::shared::FrameInputs;

pub(crate) struct MeshShader {
    clusters: Pipeline,
    /// The size of a workgroup of the mesh shader.
    invocations: u32,
}

impl MeshShader {
    pub(crate) fn new(layout: &Layout) -> Result<Self> {
        // A meshlet has no work for more invocations than it has vertices.
        let invocations =
            layout.gpu().adapter().mesh_limits.invocations.clamp(1, 4 * MESHLET_QUADS);
        Ok(Self { clusters: Pipeline::compute(layout, LIST_CLUSTERS_COMP, &[])?, invocations })
    }
}

impl DrawPath for MeshShader {
    fn vertex_shader(&self) -> (Shader, u32) {
        (MESHLET_MESH, self.invocations)
    }

    fn prepare(&mut self, _: &mut Recorder<'_>, inputs: &FrameInputs<'_>) -> Result<()> {
        let (adapter, meshes) = (inputs.gpu.adapter(), inputs.lists.meshes());
        let limit = adapter.mesh_limits.workgroups.min(MAX_WORKGROUPS * MESH_ROW) - MESH_ROW;
        // An upper bound for one batch: each command and each group may end in a partial meshlet.
        let commands = meshes.demand.node_commands.into_iter().max().unwrap_or(0);
        let meshlets = meshes.quads() / u64::from(MESHLET_QUADS) + 3 * u64::from(commands);
        if meshlets > limit.into() {
            return Err(adapter.lacks(format!("room for {meshlets} mesh workgroups in a draw")));
        }
        Ok(())
    }

    fn cull(&self, recorder: &mut Recorder<'_>, phase: &Phase<'_>) {
        phase.cull(recorder, Phase::CULL, (&self.clusters, Address::default()), Output::Meshlets);
    }

    fn draw(&self, pass: &Draw<'_>, phase: &Phase<'_>, batch: Batch) -> u32 {
        phase.draw_meshlets(pass, batch);
        1
    }
}
