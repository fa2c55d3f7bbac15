//! Translates an engine's settings for the streamer and the renderer.

use farfield_renderer::{PipelineKey, Resolution, View};
use farfield_storage::MaterialTable;
use farfield_stream::{LodMetric, Motion, Outlook, Viewer};
use farfield_view::Camera;
use glam::DVec3;

use crate::{Settings, Technique, ViewOptions};

impl Settings {
    /// Warnings about these settings, for a world with these materials.
    pub fn warnings(&self, materials: &MaterialTable) -> Vec<String> {
        let unused = self.atlas.unused_names(materials);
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

    pub(crate) fn resolution(&self) -> Resolution {
        Resolution::new(self.size, self.render_scale)
    }

    /// The focal length in the pixels that are drawn, which are those that the pixel target counts.
    pub(crate) fn focal_pixels(&self, camera: &Camera) -> f64 {
        camera.focal_pixels(self.resolution().drawn())
    }

    pub(crate) fn pipeline_key(&self) -> PipelineKey {
        PipelineKey { view: self.view, mode: self.draw, hybrid_pixels: self.hybrid_pixels }
    }

    pub(crate) fn uses(&self, technique: Technique) -> bool {
        !self.off.contains(technique)
    }

    /// Whether a technique of the shaded view is in use.
    pub(crate) fn shades_with(&self, technique: Technique) -> bool {
        self.view == View::Shaded && self.uses(technique)
    }

    /// Whether detail follows what shows. At a pixel target of 0 even the unseen has full detail.
    pub(crate) fn follows_visibility(&self) -> bool {
        self.uses(Technique::Visibility) && self.lod_pixels > 0.0
    }

    pub(crate) fn viewer(&self, camera: &Camera, motion: Motion) -> Viewer {
        let outlook = self.follows_visibility().then(|| Outlook {
            size: self.size,
            margin_degrees: self.view_margin_degrees,
            unseen_scale: self.unseen_scale,
            sun: self.sun.normalize(),
        });
        let sees_direction = outlook.is_some() || matches!(self.lod_metric, LodMetric::Custom(_));
        Viewer {
            eye: camera.eye,
            forward: if sees_direction { camera.forward } else { DVec3::ZERO },
            motion: if sees_direction { motion } else { Motion::default() },
            outlook,
            metric: self.lod_metric,
            hysteresis: self.hysteresis,
            focal_pixels: self.focal_pixels(camera),
            lod_pixels: self.lod_pixels,
            distance_blocks: self.distance_blocks,
        }
    }
}
