//! The atmosphere: the sky's lookup table (LUT), and the uniforms of haze, fog and clouds.

use std::cell::Cell;
use std::sync::Arc;

use farfield_gpu::{
    Blend, DepthTest, Gpu, Image, ImageSpec, Layout, Load, Pipeline, Recorder, Result,
};
use farfield_shaders::SKY_FRAG;
use farfield_shaders::constants::{CLOUD_PERIOD_BLOCKS, KNEE_PERCENT, SKY_TEXELS};
use farfield_storage::Srgb;
use farfield_view::Technique;
use glam::{DVec2, Vec3Swizzles};

use crate::View;
use crate::shared::{Context, FrameInputs, LIGHT, full_screen_pipeline};

/// The clouds lie above the highest summits of `terrain`, and above the scenario `cruise`.
const CLOUD_HEIGHT_BLOCKS: f64 = 11_000.0;
/// The clouds' velocity, in blocks a second.
const WIND: DVec2 = DVec2::new(14.0, 6.0);
/// The sky's table is drawn again when the eye's altitude has changed by this much.
const ALTITUDE_STEP_KM: f64 = 1.0 / 64.0;

/// The settings of the sky, the clouds and the fog.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AirSettings {
    /// The height at which the air is as dense as at sea level.
    pub ground_y: f64,
    /// The share of the sky that clouds cover.
    pub cloud_cover: f64,
    /// Where the world's origin lies in the cloud pattern when the clock reads 0, in blocks.
    pub cloud_origin: DVec2,
    /// Where linear fog starts and ends, or `None` for aerial perspective.
    pub fog_blocks: Option<[f64; 2]>,
    /// The colour of the fog and of the horizon, or `None` for the sky's own.
    pub fog_colour: Option<Srgb>,
}

pub(crate) struct Sky {
    pub(crate) table: Image,
    /// The sun's direction and the eye's altitude that `table` was drawn for.
    drawn_for: Cell<Option<([f32; 3], f32)>>,
}

impl Sky {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let table = Image::new(gpu, ImageSpec::target("sky", LIGHT, [SKY_TEXELS; 2]))?;
        Ok(Self { table, drawn_for: Cell::new(None) })
    }

    pub(crate) fn pipeline(layout: &Layout) -> Result<Pipeline> {
        full_screen_pipeline(layout, SKY_FRAG, &[], &[(LIGHT, Blend::Replace)], DepthTest::Off)
    }

    /// Has the next frame draw the table again.
    pub(crate) fn forget(&mut self) {
        self.drawn_for.set(None);
    }

    pub(crate) fn prepare(inputs: &mut FrameInputs<'_>) {
        let (settings, eye, uniforms) = (inputs.settings, inputs.camera.eye, &mut inputs.uniforms);
        let AirSettings { ground_y, cloud_cover, cloud_origin, fog_blocks, fog_colour } =
            settings.air;
        uniforms.fog_blocks = fog_blocks.unwrap_or_default().map(|blocks| blocks as f32);
        // The Earth's air would hide all beyond 300 km. So the atmosphere is scaled up with the view.
        let air_blocks = 5.5 * settings.distance_blocks.sqrt();
        let altitude_km = ((eye.y - ground_y) / air_blocks).clamp(0.0, 10.0);
        uniforms.air_blocks = air_blocks as f32;
        uniforms.altitude_km = ((altitude_km / ALTITUDE_STEP_KM).round() * ALTITUDE_STEP_KM) as f32;

        let place = cloud_origin + eye.xz() - WIND * settings.seconds;
        uniforms.cloud_offset =
            place.rem_euclid(DVec2::splat(CLOUD_PERIOD_BLOCKS.into())).as_vec2().into();
        uniforms.cloud_cover =
            if settings.uses(Technique::Clouds) { cloud_cover as f32 } else { 0.0 };
        uniforms.cloud_height = (ground_y + CLOUD_HEIGHT_BLOCKS - eye.y) as f32;
        if let Some(colour) = fog_colour.filter(|_| settings.uses(Technique::Fog)) {
            let [r, g, b] = before_shoulder(colour);
            uniforms.fog_colour = [r, g, b, 1.0];
        }
    }

    /// Draws the table, if the sun or the eye's altitude has changed.
    pub(crate) fn record(&self, recorder: &mut Recorder<'_>, frame: &Context<'_>, sky: &Pipeline) {
        let wanted = Some((frame.inputs.uniforms.sun, frame.inputs.uniforms.altitude_km));
        if frame.inputs.view == View::Shaded && self.drawn_for.replace(wanted) != wanted {
            let table = [self.table.attached(Load::Discard)];
            frame.full_screen_pass(recorder, c"sky", &table, &[], &[sky]);
        }
    }
}

/// The inverse of the shaders' tone curve, `shoulder`: the light that is shown as `colour`.
fn before_shoulder(colour: Srgb) -> [f32; 3] {
    let knee = KNEE_PERCENT as f32 / 100.0;
    let bent = |shown: f32| knee - (1.0 - knee) * ((1.0 - shown).max(1e-3) / (1.0 - knee)).ln();
    colour.to_linear().map(|shown| if shown < knee { shown } else { bent(shown) })
}
