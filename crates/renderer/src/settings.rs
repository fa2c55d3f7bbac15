//! What a frame should show, and by which techniques.

use farfield_options::Named;
use farfield_shaders::constants as glsl;
use farfield_storage::Srgb;
use glam::DVec3;

use crate::{Camera, Weather};

/// What the colour of a pixel means. In all but the first, nothing is black, and glass and liquid
/// hide what is behind them.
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

/// What a frame is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// A picture of its own, through the points this far right of and below the pixels' centres.
    Single([f64; 2]),
    /// One of a sequence that is antialiased.
    Antialiased,
    /// The depths of the pixels' centres alone, with nothing fading. It changes nothing else.
    Depths,
}

/// The settings of one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawSettings {
    /// Freezes culling as this camera left it, so that another can look at the result.
    pub cull_camera: Option<Camera>,
    /// The clock of waves and debris.
    pub seconds: f64,
    /// The colour of the liquid that the eye is in.
    pub immersion: Option<Srgb>,
    /// How far shadows reach. 0 is none.
    pub shadow_blocks: f64,
    /// Where linear fog starts and ends. `None` is haze.
    pub fog_blocks: Option<[f64; 2]>,
    /// The colour of the fog and of the horizon. `None` is the sky's.
    pub fog_colour: Option<Srgb>,
    /// The view radius.
    pub distance_blocks: f64,
    /// The distance at which level 1 begins. Unlit textures fade out towards it.
    pub detail_blocks: f64,
    /// The levels whose meshes have AO, unless it is switched off. That of the others is estimated.
    pub ao_levels: Option<u32>,
    /// What the frame is for.
    pub purpose: Purpose,
    /// The air and the clouds.
    pub weather: Weather,
    /// Whether to count the pixels of each level.
    pub census: bool,
    /// The direction towards the sun.
    pub sun: DVec3,
    /// How dark a closed corner is, from 0 to 1.
    pub ao_strength: f64,
    /// Whether nodes outside the picture are culled.
    pub frustum: bool,
    /// Whether groups of quads that face away are culled.
    pub facing: bool,
    /// Whether hidden nodes are culled.
    pub occlusion: bool,
    /// Whether occlusion culling goes on to clusters and quads.
    pub fine_culling: bool,
    /// A limit on the quad list, beside the one that follows the size of the picture. At least 1.
    pub most_listed_quads: u32,
    /// Whether shadow maps are kept from frame to frame.
    pub shadow_cache: bool,
    /// Whether distance adds haze.
    pub fog: bool,
    /// Whether a liquid bends what is seen through it.
    pub refraction: bool,
    /// Whether a liquid mirrors the land, as well as the sky.
    pub reflection: bool,
    /// Whether coarse ground takes the mean light of the faces around it.
    pub smoothing: bool,
    /// Whether glass is drawn.
    pub glass: bool,
    /// Whether broken blocks shatter.
    pub debris: bool,
}
