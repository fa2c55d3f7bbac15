//! The ways to draw the main view's quads. They share the arena, the culling of nodes, the targets
//! and all that follows. Each is a file here, and a folder of `shaders/glsl` if it needs one.

mod direct;
mod hybrid;
mod indirect;
mod mesh_shader;

use std::sync::Arc;

use farfield_gpu::{Adapter, Draw, Feature, Gpu, GpuError, Layout, Recorder};
use farfield_mesher::DrawItem;
use farfield_options::Named;
use farfield_shaders::shared::{CullPush, Tally};

use crate::quads::QuadPasses;
use crate::tables::Batch;
use crate::{Camera, DrawSettings, Scene, View};

/// How quads reach the picture. Shadows are always drawn indirectly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DrawMode {
    /// The GPU culls, and one multi-draw a pass draws every node.
    #[default]
    Indirect,
    /// The CPU culls by frustum alone, and makes a call for each node.
    Direct,
    /// The GPU culls clusters, and mesh shaders cull and emit their quads.
    MeshShader,
    /// A compute shader rasterises the small quads, and a multi-draw the rest.
    Hybrid,
}

impl Named for DrawMode {
    const ALL: &'static [(&'static str, Self)] = &[
        ("indirect", Self::Indirect),
        ("direct", Self::Direct),
        ("mesh-shader", Self::MeshShader),
        ("hybrid", Self::Hybrid),
    ];
}

impl DrawMode {
    /// Fails, naming what is missing, unless the device can draw in this way.
    pub fn check(self, adapter: &Adapter) -> Result<(), GpuError> {
        let (feature, name) = match self {
            Self::MeshShader => (Feature::MeshShaders, "mesh-shaders (VK_EXT_mesh_shader)"),
            Self::Hybrid => (Feature::Int64Atomics, "int64-atomics (shaderBufferInt64Atomics)"),
            Self::Indirect | Self::Direct => return Ok(()),
        };
        let lack = || adapter.lacks(format!("{name}, which --draw {} needs", self.name()));
        adapter.has(feature).then_some(()).ok_or_else(lack)
    }
}

/// The settings that pipelines are made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// What the colour of a pixel means.
    pub view: View,
    /// How quads reach the picture.
    pub mode: DrawMode,
    /// The most pixels in the bounds of a quad that [`DrawMode::Hybrid`] rasterises in compute.
    pub hybrid_pixels: u32,
}

pub(crate) fn make(
    gpu: &Arc<Gpu>,
    layout: &Layout,
    style: Style,
) -> Result<Box<dyn Way>, GpuError> {
    style.mode.check(gpu.adapter())?;
    Ok(match style.mode {
        DrawMode::Indirect => Box::new(indirect::Indirect::new(layout, style)?),
        DrawMode::Direct => Box::new(direct::Direct::new(layout, style)?),
        DrawMode::MeshShader => Box::new(mesh_shader::MeshShader::new(gpu, layout, style)?),
        DrawMode::Hybrid => Box::new(hybrid::Hybrid::new(gpu, layout, style)?),
    })
}

/// What a frame shows.
pub(crate) struct Sight<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) items: &'a [DrawItem],
    /// The camera that culls.
    pub(crate) camera: &'a Camera,
    pub(crate) size: [u32; 2],
    pub(crate) settings: &'a DrawSettings,
}

/// A frame calls `begin`, and then for each phase `cull`, `draw` for each batch, and `end_phase`.
pub(crate) trait Way: Send {
    /// Returns the address that shaders find as `frame.way_buffer`.
    fn begin(&mut self, _: &mut Recorder<'_>, _: &Sight<'_>) -> Result<u64, GpuError> {
        Ok(0)
    }

    /// What it has counted, if it culls on the CPU. There is then one phase.
    fn own_tally(&self) -> Option<Tally> {
        None
    }

    fn cull(&self, recorder: &mut Recorder<'_>, quads: &QuadPasses<'_>, push: &CullPush);

    /// Returns the draw calls that it made.
    fn draw(&self, pass: &Draw<'_>, quads: &QuadPasses<'_>, push: &CullPush, batch: Batch) -> u32;

    /// Follows the draws of a phase's solid batches.
    fn end_phase(&self, _: &mut Recorder<'_>, _: &QuadPasses<'_>, _: &CullPush) {}
}
