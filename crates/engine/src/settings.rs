//! What an engine's settings mean to the mesher, the streamer and the renderer.

use farfield_mesher::MeshOptions;
use farfield_renderer::{Camera, DrawSettings, Purpose, Style, View, Weather};
use farfield_storage::MaterialTable;
use farfield_stream::{LodMetric, Viewer};
use glam::DVec3;

use crate::{Settings, Technique, ViewOptions};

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
        unused.into_iter().chain(self.camera_warnings.clone()).collect()
    }

    /// The options that give these settings and this camera, on any device.
    pub fn options(&self, camera: &Camera) -> ViewOptions {
        ViewOptions {
            camera: Some(camera.eye),
            look_at: Some(camera.eye + camera.forward * 1000.0),
            fov_degrees: Some(camera.fov_degrees),
            ..ViewOptions::of(self)
        }
    }

    pub(crate) fn style(&self) -> Style {
        Style { view: self.view, mode: self.draw, hybrid_pixels: self.hybrid_pixels }
    }

    pub(crate) fn uses(&self, technique: Technique) -> bool {
        !self.off.contains(technique)
    }

    /// Whether a technique of the shaded view is in use.
    pub(crate) fn shades_with(&self, technique: Technique) -> bool {
        self.view == View::Shaded && self.uses(technique)
    }

    pub(crate) fn mesh_options(&self, level: u8) -> MeshOptions {
        let mut options = self.mesher.options(self.off);
        options.ao &= u32::from(level) <= self.ao_level;
        options.caps = true;
        options
    }

    pub(crate) fn viewer(&self, camera: &Camera) -> Viewer {
        let sees_direction = matches!(self.lod_metric, LodMetric::Custom(_));
        Viewer {
            eye: camera.eye,
            forward: if sees_direction { camera.forward } else { DVec3::ZERO },
            metric: self.lod_metric,
            hysteresis: self.hysteresis,
            focal_pixels: camera.focal_pixels(self.size),
            lod_pixels: self.lod_pixels,
            distance_blocks: self.distance_blocks,
        }
    }

    /// `lod_pixels` is the target in force, which memory may have raised.
    pub(crate) fn draw_settings(
        &self,
        camera: &Camera,
        lod_pixels: f64,
        weather: Weather,
    ) -> DrawSettings {
        let detail_blocks = 2.0 * camera.focal_pixels(self.size) / lod_pixels;
        DrawSettings {
            distance_blocks: self.distance_blocks,
            detail_blocks,
            ao_levels: self.uses(Technique::Ao).then_some(self.ao_level + 1),
            purpose: if self.shades_with(Technique::Antialiasing) {
                Purpose::Antialiased
            } else {
                Purpose::Single([0.0; 2])
            },
            weather: Weather {
                cloud_cover: if self.uses(Technique::Clouds) { self.cloud_cover } else { 0.0 },
                ..weather
            },
            census: false,
            sun: self.sun,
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
            fine_culling: self.uses(Technique::FineCulling),
            most_listed_quads: u32::MAX,
            shadow_cache: self.uses(Technique::ShadowCache),
            fog: self.uses(Technique::Fog),
            refraction: self.uses(Technique::Refraction),
            reflection: self.uses(Technique::Reflection),
            smoothing: self.uses(Technique::Smoothing),
            glass: self.uses(Technique::Glass),
            debris: self.uses(Technique::Fragments),
        }
    }
}
