//! Everything that an engine is told, with nothing left to a default.

use std::sync::Arc;

use farfield_assets::Atlas;
use farfield_mesher::MeshOptions;
use farfield_renderer::{Camera, DrawMode, DrawSettings, View};
use farfield_storage::{MaterialTable, Srgb};
use farfield_stream::Viewer;
use glam::DVec3;

use crate::{Error, MesherChoice};

/// The coarsest level with ambient occlusion. Beyond it a cell is too small on screen to show any,
/// and it would nearly double the quads.
const LAST_AO_LEVEL: u8 = 1;

/// A technique that can be switched off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Technique {
    /// Ambient occlusion, in the mesh and in the picture.
    Ao,
    /// Culling of nodes outside the picture.
    Frustum,
    /// Culling of groups of quads that face away.
    Facing,
    /// Culling of hidden nodes.
    Occlusion,
    /// Shadows from the sun.
    Shadows,
    /// Fog, or haze with distance.
    Fog,
    /// The bending of what is seen through a liquid.
    Refraction,
    /// The mirroring of the land in a liquid. The sky is always mirrored.
    Reflection,
    /// Lighting far ground by its slope instead of its faces.
    Smoothing,
    /// Drawing glass.
    Glass,
    /// The shattering of broken blocks.
    Fragments,
}

/// A set of techniques.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Techniques(u32);

impl Techniques {
    /// Whether `technique` is in the set.
    pub fn contains(self, technique: Technique) -> bool {
        self.0 >> technique as u32 & 1 == 1
    }
}

impl FromIterator<Technique> for Techniques {
    fn from_iter<T: IntoIterator<Item = Technique>>(techniques: T) -> Self {
        Self(techniques.into_iter().fold(0, |set, technique| set | 1 << technique as u32))
    }
}

/// An engine's settings. [`ViewOptions::resolve`](crate::ViewOptions::resolve) makes them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The picture's width and height in pixels.
    pub size: [u32; 2],
    /// The view radius.
    pub distance_blocks: f64,
    /// The widest that a coarse cell may be on screen. 0 is full detail everywhere.
    pub lod_pixels: f64,
    /// The cap on the world's data, on the CPU and the GPU together.
    pub memory_budget_bytes: u64,
    /// The direction towards the sun.
    pub sun: DVec3,
    /// What the colour of a pixel means.
    pub view: View,
    /// What turns chunks into quads.
    pub mesher: MesherChoice,
    /// The techniques that are switched off.
    pub off: Techniques,
    /// Who issues the draws.
    pub draw: DrawMode,
    /// How dark a closed corner is, from 0 to 1.
    pub ao_strength: f64,
    /// How far from the eye shadows reach.
    pub shadow_blocks: f64,
    /// Where linear fog starts and ends. `None` is haze.
    pub fog_blocks: Option<[f64; 2]>,
    /// The colour of the fog and of the horizon. `None` is the sky's.
    pub fog_colour: Option<Srgb>,
    pub(crate) atlas: Arc<Atlas>,
    /// What the default camera left out of the picture.
    pub(crate) framing_warning: Option<String>,
}

impl Settings {
    /// What the user should know of how these settings meet a world.
    pub fn warnings(&self, materials: &MaterialTable) -> Vec<String> {
        let names = materials
            .iter()
            .map(|(_, material)| (material.name.as_str(), material.texture.as_deref()));
        let unused = self.atlas.unused_names(names);
        let unused = (!unused.is_empty()).then(|| {
            format!("--blocks names what this world does not have: {}", unused.join(", "))
        });
        unused.into_iter().chain(self.framing_warning.clone()).collect()
    }

    /// Holds them to the limits of their options.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.options(&Camera { eye: DVec3::ZERO, forward: DVec3::X, fov_degrees: 70.0 }).check()
    }

    fn uses(&self, technique: Technique) -> bool {
        !self.off.contains(technique)
    }

    pub(crate) fn mesh_options(&self, level: u8) -> MeshOptions {
        let mut options = self.mesher.options(self.off);
        options.ao &= level <= LAST_AO_LEVEL;
        options.caps = true;
        options
    }

    pub(crate) fn viewer(&self, camera: &Camera) -> Viewer {
        Viewer {
            eye: camera.eye,
            focal_pixels: camera.focal_pixels(self.size),
            lod_pixels: self.lod_pixels,
            distance_blocks: self.distance_blocks,
        }
    }

    /// `lod_pixels` is the target in force, which memory may have raised.
    pub(crate) fn draw_settings(&self, camera: &Camera, lod_pixels: f64) -> DrawSettings {
        DrawSettings {
            view: self.view,
            distance_blocks: self.distance_blocks,
            detail_blocks: 2.0 * camera.focal_pixels(self.size) / lod_pixels,
            sun: self.sun,
            mode: self.draw,
            cull_camera: None,
            seconds: 0.0,
            immersion: None,
            ao_strength: self.ao_strength,
            shadow_blocks: if self.uses(Technique::Shadows) {
                self.shadow_blocks.min(1.25 * self.distance_blocks)
            } else {
                0.0
            },
            fog_blocks: self.fog_blocks,
            fog_colour: self.fog_colour,
            frustum: self.uses(Technique::Frustum),
            facing: self.uses(Technique::Facing),
            occlusion: self.uses(Technique::Occlusion),
            fog: self.uses(Technique::Fog),
            refraction: self.uses(Technique::Refraction),
            reflection: self.uses(Technique::Reflection),
            smoothing: self.uses(Technique::Smoothing),
            glass: self.uses(Technique::Glass),
            fragments: self.uses(Technique::Fragments),
        }
    }
}
