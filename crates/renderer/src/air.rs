//! The air and the clouds of a frame.

use farfield_shaders::constants::{CLOUD_PERIOD_BLOCKS, KNEE_PERCENT};
use farfield_shaders::shared::Frame;
use farfield_storage::Srgb;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::DrawSettings;

/// Above the highest summits of `terrain`, and above the scenario `cruise`.
const CLOUD_HEIGHT_BLOCKS: f64 = 11_000.0;
/// In blocks a second.
const WIND: DVec2 = DVec2::new(14.0, 6.0);
/// The sky's table is made again when the eye has climbed by this.
const ALTITUDE_STEP_KM: f64 = 1.0 / 64.0;

/// The sky of a world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Weather {
    /// The height at which the air is as dense as at sea level.
    pub ground_y: f64,
    /// The share of the sky that clouds cover.
    pub cloud_cover: f64,
    /// Where in their pattern the origin lies when the clock reads 0, in blocks.
    pub cloud_origin: DVec2,
}

/// Fills in the air and the clouds, as `eye` sees them.
pub(crate) fn fill(frame: &mut Frame, settings: &DrawSettings, eye: DVec3) {
    let Weather { ground_y, cloud_cover, cloud_origin } = settings.weather;
    // The Earth's air would hide all beyond 300 km. A longer view gets a larger planet's.
    let air_blocks = 5.5 * settings.distance_blocks.sqrt();
    let altitude_km = ((eye.y - ground_y) / air_blocks).clamp(0.0, 10.0);
    frame.air_blocks = air_blocks as f32;
    frame.altitude_km = ((altitude_km / ALTITUDE_STEP_KM).round() * ALTITUDE_STEP_KM) as f32;

    let place = cloud_origin + eye.xz() - WIND * settings.seconds;
    frame.cloud_offset =
        place.rem_euclid(DVec2::splat(CLOUD_PERIOD_BLOCKS.into())).as_vec2().into();
    frame.cloud_cover = cloud_cover as f32;
    frame.cloud_height = (ground_y + CLOUD_HEIGHT_BLOCKS - eye.y) as f32;
    if let Some(colour) = settings.fog_colour.filter(|_| settings.fog) {
        let [r, g, b] = before_shoulder(colour);
        frame.fog_colour = [r, g, b, 1.0];
    }
}

/// The light that the shaders' `shoulder` turns into this colour.
fn before_shoulder(colour: Srgb) -> [f32; 3] {
    let knee = KNEE_PERCENT as f32 / 100.0;
    let bent = |shown: f32| knee - (1.0 - knee) * ((1.0 - shown).max(1e-3) / (1.0 - knee)).ln();
    colour.to_linear().map(|shown| if shown < knee { shown } else { bent(shown) })
}
