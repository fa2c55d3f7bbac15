//! What an engine draws by besides its settings: the clock, the weather, and what it was told.

use farfield_renderer::{Camera, DrawSettings, Weather};
use farfield_storage::VoxelSource;
use farfield_stream::Streamer;
use glam::{DVec3, Vec3Swizzles};

use crate::Settings;
use crate::immersion::Immersion;

pub(crate) struct Stage {
    /// The camera that culling and streaming keep to, while they are frozen.
    pub(crate) frozen: Option<Camera>,
    pub(crate) most_listed_quads: u32,
    pub(crate) clock_seconds: f64,
    pub(crate) counts_pixels: bool,
    pub(crate) immersion: Immersion,
    weather: Weather,
}

impl Stage {
    pub(crate) fn new(source: &dyn VoxelSource) -> Self {
        Self {
            frozen: None,
            most_listed_quads: u32::MAX,
            clock_seconds: 0.0,
            counts_pixels: false,
            immersion: Immersion::default(),
            weather: weather_of(source),
        }
    }

    /// The settings of the next frame of a moving picture.
    pub(crate) fn settings(
        &mut self,
        settings: &Settings,
        camera: &Camera,
        streamer: &Streamer,
        source: &dyn VoxelSource,
    ) -> DrawSettings {
        DrawSettings {
            cull_camera: self.frozen,
            most_listed_quads: self.most_listed_quads,
            seconds: self.clock_seconds,
            census: self.counts_pixels,
            immersion: self.immersion.at(source, camera.eye),
            ..settings.draw_settings(camera, streamer.status().lod_pixels_allowed, self.weather)
        }
    }
}

/// The sky of a world, without its clouds' cover. Its seed fixes its viewpoint, and so its clouds.
fn weather_of(source: &dyn VoxelSource) -> Weather {
    let (viewpoint, bounds) = (source.viewpoint().unwrap_or_default(), source.bounds());
    let low = bounds.map_or(DVec3::ZERO, |bounds| bounds.min.0.as_dvec3());
    Weather {
        ground_y: low.y,
        cloud_cover: 0.0,
        cloud_origin: 977.0 * viewpoint[0].xz().round() - low.xz(),
    }
}
