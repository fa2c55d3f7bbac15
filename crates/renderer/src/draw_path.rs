//! The draw paths, by which the rasteriser gets the main view's quads into the G-buffer.
//!
//! Each path is a module of its own. All share the meshes, and all but `direct` share node culling.

use farfield_gpu::{Adapter, Draw, Feature, Layout, Recorder, Result};
use farfield_options::{Named, named};
use farfield_shaders::shared::CullCounters;
use farfield_shaders::{QUAD_VERT, Shader};

use crate::culling::Phase;
use crate::scene::Batch;
use crate::shared::FrameInputs;
use crate::surfaces::QuadPipelines;
use crate::{PipelineKey, direct, hybrid, indirect, mesh_shader};

named! {
    /// The way to draw: the ray marcher, or a draw path of the rasteriser. Every draw path draws its
    /// shadows indirectly.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum DrawMode {
        /// The GPU culls, and in each pass one multi-draw draws every node.
        #[default]
        Indirect = "indirect",
        /// The CPU culls by frustum alone, and makes a call for each node.
        Direct = "direct",
        /// The GPU culls clusters, and mesh shaders cull and emit their quads.
        MeshShader = "mesh-shader",
        /// A compute shader rasterises the small quads, and a multi-draw the rest.
        Hybrid = "hybrid",
        /// Compute shaders march rays through trees of bit masks, with no quads and no shadow maps.
        RayMarch = "ray-march",
    }
}

impl DrawMode {
    /// Whether resident nodes hold meshes. Otherwise they hold [trees](crate::NodeTree).
    pub fn draws_quads(self) -> bool {
        self != Self::RayMarch
    }

    /// Checks that the device supports this draw path. The error names the missing feature.
    pub fn check(self, adapter: &Adapter) -> Result<()> {
        let (feature, name) = match self {
            Self::MeshShader => (Feature::MeshShaders, "mesh-shaders (VK_EXT_mesh_shader)"),
            Self::Hybrid => (Feature::Int64Atomics, "int64-atomics (shaderBufferInt64Atomics)"),
            Self::Indirect | Self::Direct | Self::RayMarch => return Ok(()),
        };
        let lack = || adapter.lacks(format!("{name}, which --draw {} needs", self.name()));
        adapter.has(feature).then_some(()).ok_or_else(lack)
    }
}

/// The draw path that `key` names, and the pipelines that draw its quads.
pub(crate) fn make(
    layout: &Layout,
    key: PipelineKey,
) -> Result<(Box<dyn DrawPath>, QuadPipelines)> {
    key.mode.check(layout.gpu().adapter())?;
    let path: Box<dyn DrawPath> = match key.mode {
        DrawMode::Indirect => Box::new(indirect::Indirect::new(layout)?),
        DrawMode::Direct => Box::new(direct::Direct::default()),
        DrawMode::MeshShader => Box::new(mesh_shader::MeshShader::new(layout)?),
        DrawMode::Hybrid => Box::new(hybrid::Hybrid::new(layout, key)?),
        DrawMode::RayMarch => unreachable!("only the rasteriser has draw paths"),
    };
    let (vertex, own) = path.vertex_shader();
    Ok((path, QuadPipelines::new(layout, key.view, vertex, own)?))
}

/// A frame calls `prepare`, and then in each phase `cull`, `draw` for each batch, and `end_phase`.
pub(crate) trait DrawPath: Send {
    /// The vertex or mesh shader of the quads, and its specialization constant `PATH_ID`.
    fn vertex_shader(&self) -> (Shader, u32) {
        (QUAD_VERT, 0)
    }

    fn prepare(&mut self, _: &mut Recorder<'_>, _: &FrameInputs<'_>) -> Result<()> {
        Ok(())
    }

    /// What `prepare` counted, if this path culls on the CPU. Such a path has only one phase.
    fn cpu_counters(&self) -> Option<CullCounters> {
        None
    }

    /// Records the culling of one phase, for all batches.
    fn cull(&self, recorder: &mut Recorder<'_>, phase: &Phase<'_>);

    /// Draws one batch of a phase with the bound pipeline, and returns the number of draw calls.
    fn draw(&self, pass: &Draw<'_>, phase: &Phase<'_>, batch: Batch) -> u32 {
        phase.multi_draw(pass, batch)
    }

    /// Records any passes that follow the draws of a phase's solid batches.
    fn end_phase(&self, _: &mut Recorder<'_>, _: &Phase<'_>) {}
}
