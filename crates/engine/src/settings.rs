//! Everything that an engine is told, with nothing left to a default.

use farfield_mesher::MeshOptions;
use farfield_renderer::{Camera, DrawSettings, View};
use farfield_stream::Viewer;
use glam::DVec3;

use crate::MesherChoice;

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
    /// Haze with distance.
    Fog,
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
}

impl Settings {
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
            ao_strength: 0.65,
            frustum: self.uses(Technique::Frustum),
            facing: self.uses(Technique::Facing),
            occlusion: self.uses(Technique::Occlusion),
            fog: self.uses(Technique::Fog),
        }
    }
}
