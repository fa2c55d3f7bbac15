//! The seam between finding what is visible and shading it.
//!
//! Behind the seam is whatever turns resident nodes into pixels: the quad rasteriser, or the ray marcher. Sky,
//! lighting, water and antialiasing lie in front of it, and know only the G-buffer.

use farfield_gpu::{Image, Layout, Recorder, Result};
use farfield_shaders::constants::{FLAG_GLASS, FLAG_LIQUID};
use farfield_view::Technique;

use crate::lighting::LightShaders;
use crate::rasteriser::Rasteriser;
use crate::ray_march::RayMarcher;
use crate::shared::{Context, FrameInputs};
use crate::{ByLevel, CullStats, PipelineKey, PixelCounts, View};

/// What the CPU asked of the driver in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Calls {
    /// The draw calls for the quads of the main view.
    pub terrain: u32,
    /// The draw slots: the sum of `maxDrawCount` over all multi-draws.
    pub slots: u32,
}

/// What the GPU counted in one frame.
#[derive(Default)]
pub struct Counts {
    /// How many quads each stage of culling left.
    pub culling: CullStats,
    /// The indirect commands that found no draw slot.
    pub spilled_commands: u32,
    /// The quads drawn in the main view.
    pub quads: ByLevel<u32>,
    /// The mean steps of a pixel's rays from the eye.
    pub ray_steps: f64,
    /// The rays that ran out of steps.
    pub exhausted_rays: u32,
    /// The pixels of solid surfaces.
    pub pixels: PixelCounts,
}

/// Where a frame's glass and liquid go. Only the shaded view sees through glass: the other views draw
/// glass into the liquid layer.
pub(crate) struct Translucents<T> {
    /// What goes into the liquid layer.
    pub(crate) liquids: Vec<T>,
    /// Whether there is a glass pass.
    pub(crate) has_glass: bool,
}

impl<T: Copy> Translucents<T> {
    /// `glass` and `liquid` are an implementation's own names for the two, and `has` says which it holds.
    pub(crate) fn new(
        inputs: &FrameInputs<'_>,
        [glass, liquid]: [T; 2],
        has: impl Fn(T) -> bool,
    ) -> Self {
        let has_glass = inputs.settings.uses(Technique::Glass) && has(glass);
        let glass = (has_glass && inputs.view != View::Shaded).then_some(glass);
        let liquids = glass.into_iter().chain(has(liquid).then_some(liquid)).collect();
        Self { liquids, has_glass: has_glass && glass.is_none() }
    }

    /// The frame's flags for the layers of the G-buffer that get filled.
    pub(crate) fn flags(&self) -> u32 {
        let liquid = if self.liquids.is_empty() { 0 } else { FLAG_LIQUID };
        liquid | if self.has_glass { FLAG_GLASS } else { 0 }
    }
}

/// The implementation that `key` names, for pictures of `size`.
pub(crate) fn make(
    layout: &Layout,
    key: PipelineKey,
    size: [u32; 2],
) -> Result<Box<dyn Visibility>> {
    Ok(match key.mode.draws_quads() {
        true => Box::new(Rasteriser::new(layout, key, size)?),
        false => Box::new(RayMarcher::new(layout, key.view, size)?),
    })
}

/// Makes that implementation's pipelines and drops them again. Returns its light shaders.
pub(crate) fn compile(layout: &Layout, key: PipelineKey) -> Result<LightShaders> {
    match key.mode.draws_quads() {
        true => Rasteriser::compile(layout, key),
        false => RayMarcher::compile(layout, key.view),
    }
}

/// Fills the G-buffer, and says what is in shadow.
///
/// A frame calls `prepare`, the three `draw_` methods and `end`, in that order. A frame of depths
/// alone stops after `draw_solids`, and may fill only a corner of the G-buffer, of the inputs' size.
pub(crate) trait Visibility: Send {
    /// Takes a new pipeline key, a new picture size, or both. A failure changes nothing.
    fn configure(
        &mut self,
        layout: &Layout,
        key: Option<PipelineKey>,
        size: Option<[u32; 2]>,
    ) -> Result<()>;

    /// Makes again the pipelines that do not depend on the key, from the device's present shaders.
    fn reload_shaders(&mut self, _: &Layout) -> Result<()> {
        Ok(())
    }

    /// Starts a frame. Sets `FLAG_LIQUID` and `FLAG_GLASS` in the uniforms for the layers that the
    /// frame will draw, and whatever the light shaders need to find shadows. Returns whether
    /// `shadow_image` has been replaced.
    fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        inputs: &mut FrameInputs<'_>,
    ) -> Result<bool>;

    /// Fills the G-buffer's solid layer.
    fn draw_solids(&mut self, recorder: &mut Recorder<'_>, frame: &Context<'_>);

    /// Fills the G-buffer's liquid layer and its glass image, as far as `prepare` has flagged them.
    fn draw_translucents(&mut self, recorder: &mut Recorder<'_>, frame: &Context<'_>);

    /// Brings `shadow_image` up to date for the surfaces in the G-buffer.
    fn draw_shadows(&mut self, recorder: &mut Recorder<'_>, frame: &Context<'_>);

    /// Ends a frame, and records the readback of its counters.
    fn end(&mut self, recorder: &mut Recorder<'_>) -> Calls;

    /// The shaders that light the G-buffer, and know how to read this implementation's shadows.
    fn light_shaders(&self) -> LightShaders;

    /// The image that the light shaders read at `BINDING_SHADOWS`, if there is one.
    fn shadow_image(&self) -> Option<&Image> {
        None
    }

    /// The counts of a finished frame, without its pixels.
    fn collect(&mut self, frame_index: usize) -> Counts;
}
