//! Deferred lighting: the full-screen passes that turn the G-buffer into colours.

mod edit_tree;
mod taa;

use std::sync::Arc;

use farfield_gpu::{
    Blend, DepthTest, Gpu, Image, ImageSpec, Layout, Load, Pipeline, Recorder, Result,
};
use farfield_shaders::constants::FLAG_LIQUID;
use farfield_shaders::{BACKGROUND_FRAG, DIAGNOSTIC_FRAG, Shader};
use farfield_storage::Srgb;
pub(crate) use taa::{Taa, TaaPipelines};

use crate::View;
use crate::shared::{COLOUR, Context, FrameInputs, LIGHT, full_screen_pipeline};

/// The settings of lighting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LightSettings {
    /// How much ambient occlusion darkens a closed corner, from 0 to 1.
    pub ao_strength: f64,
    /// The colour of the liquid that the eye is in.
    pub immersion: Option<Srgb>,
}

/// `lighting/light.glsl` and `lighting/water.glsl`, each with a way to find what is in shadow.
#[derive(Clone, Copy)]
pub(crate) struct LightShaders {
    pub(crate) solid: Shader,
    pub(crate) liquid: Shader,
}

pub(crate) enum LightingPipelines {
    /// A test against the G-buffer's depths keeps each shader to its own pixels. So no other pixel pays for
    /// the water shader, either in registers or on a driver that runs every branch.
    Shaded {
        sky: Pipeline,
        solid: Pipeline,
        liquid: Pipeline,
    },
    Diagnostic(Pipeline),
}

impl LightingPipelines {
    pub(crate) fn new(layout: &Layout, view: View, shaders: LightShaders) -> Result<Self> {
        let make = |shader, colours: &[_], depth| {
            full_screen_pipeline(layout, shader, &[view as u32], colours, depth)
        };
        if view != View::Shaded {
            let picture = [(COLOUR, Blend::Replace)];
            return make(DIAGNOSTIC_FRAG, &picture, DepthTest::Off).map(Self::Diagnostic);
        }
        let written = (LIGHT, Blend::Replace);
        Ok(Self::Shaded {
            sky: make(BACKGROUND_FRAG, &[written, (LIGHT, Blend::Keep)], DepthTest::Equal)?,
            solid: make(shaders.solid, &[written; 2], DepthTest::Behind)?,
            liquid: make(shaders.liquid, &[written], DepthTest::Behind)?,
        })
    }
}

pub(crate) struct Lighting {
    /// The frame's colours before antialiasing.
    pub(crate) composed: Image,
}

impl Lighting {
    pub(crate) fn new(gpu: &Arc<Gpu>, size: [u32; 2]) -> Result<Self> {
        Ok(Self { composed: Image::new(gpu, ImageSpec::target("composed", LIGHT, size))? })
    }

    pub(crate) fn prepare(inputs: &mut FrameInputs<'_>) {
        let (settings, uniforms) = (inputs.settings.lighting, &mut inputs.uniforms);
        uniforms.ao_strength = settings.ao_strength as f32;
        if let Some(Srgb([r, g, b])) = settings.immersion {
            uniforms.immersion = [r, g, b, 255].map(|channel| f32::from(channel) / 255.0);
        }
    }

    /// Lights the G-buffer into `composed`. A diagnostic view goes straight into the picture instead.
    pub(crate) fn record(
        &self,
        recorder: &mut Recorder<'_>,
        frame: &Context<'_>,
        pipelines: &LightingPipelines,
        shadows: Option<&Image>,
        taa: &Taa,
    ) {
        let (sky, solid, liquid) = match pipelines {
            LightingPipelines::Shaded { sky, solid, liquid } => (sky, solid, liquid),
            LightingPipelines::Diagnostic(view) => {
                let picture = [taa.picture.attached(Load::Discard)];
                return frame.full_screen_pass(recorder, c"compose", &picture, &[], &[view]);
            }
        };
        // The light that leaves the solids is kept for the liquids, in the history that is written last.
        let (lit, gbuffer) = (&taa.history[1 - taa.previous], frame.gbuffer);
        let reads = Vec::from_iter(shadows.into_iter().chain([lit]));
        let [composed, lit] = [&self.composed, lit].map(|image| image.attached(Load::Discard));
        let targets = [composed, lit, gbuffer.solid.depth.attached(Load::ReadOnly)];
        frame.full_screen_pass(recorder, c"light", &targets, &reads, &[solid, sky]);
        if frame.inputs.uniforms.flags & FLAG_LIQUID != 0 {
            let targets =
                [self.composed.attached(Load::Keep), gbuffer.liquid.depth.attached(Load::ReadOnly)];
            frame.full_screen_pass(recorder, c"compose", &targets, &reads, &[liquid]);
        }
    }
}
