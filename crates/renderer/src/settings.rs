//! What a frame should show, and by which techniques.

use farfield_options::Named;
use farfield_shaders::constants as glsl;
use farfield_view::{Technique, Techniques};
use glam::DVec3;

use crate::{AirSettings, CullSettings, DrawMode, LightSettings, SurfaceSettings};

/// What the colour of a pixel means. In every view but `Shaded`, the background is black, and glass
/// and liquid hide what is behind them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum View {
    /// The lit world.
    #[default]
    Shaded = glsl::VIEW_SHADED,
    /// Unlit surface colour.
    Albedo = glsl::VIEW_ALBEDO,
    /// A hue for each level of detail.
    Lod = glsl::VIEW_LOD,
    /// The surface's normal, mapped from −1…1 to 0…1.
    Normals = glsl::VIEW_NORMALS,
    /// A random colour for each quad.
    Quads = glsl::VIEW_QUADS,
    /// The fragments that passed the depth test: blue for 1, then green, yellow, orange, red,
    /// purple, pink and white.
    Overdraw = glsl::VIEW_OVERDRAW,
}

impl Named for View {
    const ALL: &'static [(&'static str, Self)] = &[
        ("shaded", Self::Shaded),
        ("albedo", Self::Albedo),
        ("lod", Self::Lod),
        ("normals", Self::Normals),
        ("quads", Self::Quads),
        ("overdraw", Self::Overdraw),
    ];
}

/// The settings that pipelines are compiled for. Changing one is slow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PipelineKey {
    /// What the colour of a pixel means.
    pub view: View,
    /// The draw path.
    pub mode: DrawMode,
    /// The most pixels in the bounds of a quad that [`DrawMode::Hybrid`] rasterises in compute.
    pub hybrid_pixels: u32,
}

/// The size of a picture, and that of the frames that it is resolved from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resolution {
    pub(crate) picture: [u32; 2],
    pub(crate) drawn: [u32; 2],
}

impl Resolution {
    /// A picture of `size`, whose frames are drawn at `render_scale` times that size.
    pub fn new(size: [u32; 2], render_scale: f64) -> Self {
        let drawn = size.map(|pixels| ((f64::from(pixels) * render_scale).round() as u32).max(1));
        Self { picture: size, drawn }
    }

    /// The size of the frames.
    pub fn drawn(self) -> [u32; 2] {
        self.drawn
    }
}

/// How a frame samples its pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampling {
    /// One sample, this many pixels right of and below each pixel's centre. Drops the TAA history.
    Single([f64; 2]),
    /// Temporal antialiasing (TAA): one jittered sample, blended with the previous frames.
    Temporal,
    /// Only the depth at each pixel's centre, without cross-fades. The picture and history are kept.
    DepthOnly,
    /// Like `DepthOnly`, but a large picture is sampled sparsely, into a corner of the G-buffer. That
    /// is enough for streaming to learn what is hidden.
    Occluders,
}

impl Sampling {
    /// Whether the frame ends once the solid surfaces' depths are drawn.
    pub(crate) fn is_depth_only(self) -> bool {
        matches!(self, Self::DepthOnly | Self::Occluders)
    }

    /// The pixels from one sample to the next, in a picture of `size`.
    pub(crate) fn stride_pixels(self, size: [u32; 2]) -> u32 {
        match (self, size[0].min(size[1])) {
            (Self::Occluders, 720..) => 4,
            (Self::Occluders, 360..) => 2,
            _ => 1,
        }
    }
}

/// The settings of one frame: those that several stages use, and then each stage's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawSettings {
    /// The techniques that are switched off.
    pub off: Techniques,
    /// How the frame samples its pixels.
    pub sampling: Sampling,
    /// The clock of waves, clouds and debris.
    pub seconds: f64,
    /// The view distance.
    pub distance_blocks: f64,
    /// The direction towards the sun.
    pub sun: DVec3,
    /// How far from the eye shadows reach, or 0 for no shadows.
    pub shadow_blocks: f64,
    /// Whether to count the pixels of each level, which takes a pass.
    pub counts_pixels: bool,
    /// Whether to read back the depths that tell streaming what is hidden, which takes a pass.
    pub reads_depths: bool,
    /// The settings of culling.
    pub culling: CullSettings,
    /// The settings of what goes into the G-buffer.
    pub surfaces: SurfaceSettings,
    /// The settings of the sky, the clouds and the fog.
    pub air: AirSettings,
    /// The settings of lighting.
    pub lighting: LightSettings,
}

impl DrawSettings {
    pub(crate) fn uses(&self, technique: Technique) -> bool {
        !self.off.contains(technique)
    }

    /// How far shadows reach, allowing for the view distance and for `--off shadows`.
    pub(crate) fn shadow_reach_blocks(&self) -> f64 {
        let reach = self.shadow_blocks.min(1.25 * self.distance_blocks);
        if self.uses(Technique::Shadows) { reach } else { 0.0 }
    }
}
