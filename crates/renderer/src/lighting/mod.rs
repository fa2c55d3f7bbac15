//! Deferred lighting: the full-screen passes that turn the G-buffer into colours.

mod edit_tree;
mod taa;

use std::sync::Arc;

use farfield_gpu::{
    Attachment, DepthTest, Gpu, Image, ImageSpec, Layout, Pipeline, Recorder, Result, vk,
};
use farfield_shaders::constants::{
    BINDING_COMPOSED, BINDING_LIT, PIXELS_DRY, PIXELS_SKY, PIXELS_WET,
};
use farfield_shaders::{CLASSIFY_FRAG, COMPOSE_FRAG, Shader};
use farfield_storage::Srgb;
pub use taa::STILL_FRAMES;
pub(crate) use taa::Taa;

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

pub(crate) enum LightingPipelines {
    /// `compose` has a pipeline for each class of pixel: sky, wet and dry.
    Shaded {
        classify: Pipeline,
        light: Pipeline,
        compose: Box<[Pipeline; 3]>,
    },
    Diagnostic(Pipeline),
}

impl LightingPipelines {
    pub(crate) fn new(layout: &Layout, view: View, light: Shader) -> Result<Self> {
        let make = |shader, first_class, formats: &[_], depth| {
            full_screen_pipeline(layout, shader, &[view as u32, first_class], formats, depth)
        };
        if view != View::Shaded {
            return make(COMPOSE_FRAG, 0, &[COLOUR], DepthTest::Off).map(Self::Diagnostic);
        }
        let compose = |class| make(COMPOSE_FRAG, class, &[LIGHT], DepthTest::Equal);
        Ok(Self::Shaded {
            classify: make(CLASSIFY_FRAG, 0, &[], DepthTest::Reset)?,
            light: make(light, PIXELS_WET, &[LIGHT], DepthTest::Equal)?,
            compose: Box::new([compose(PIXELS_SKY)?, compose(PIXELS_WET)?, compose(PIXELS_DRY)?]),
        })
    }
}

pub(crate) struct Lighting {
    /// Each pixel's class as a depth, so that the depth test keeps each shader to its own pixels.
    classes: Image,
    /// The light that leaves the solid surfaces.
    lit: Image,
    /// The frame's colours before antialiasing.
    composed: Image,
}

impl Lighting {
    pub(crate) fn new(gpu: &Arc<Gpu>, size: [u32; 2]) -> Result<Self> {
        let image = |name, format| Image::new(gpu, ImageSpec::target(name, format, size));
        let classes = image("classes", vk::Format::D32_SFLOAT)?;
        Ok(Self { classes, lit: image("light", LIGHT)?, composed: image("composed", LIGHT)? })
    }

    pub(crate) fn bindings(&self) -> [(u32, &Image); 2] {
        [(BINDING_LIT, &self.lit), (BINDING_COMPOSED, &self.composed)]
    }

    pub(crate) fn prepare(inputs: &mut FrameInputs<'_>) {
        let (settings, uniforms) = (inputs.settings.lighting, &mut inputs.uniforms);
        uniforms.ao_strength = settings.ao_strength as f32;
        if let Some(Srgb([r, g, b])) = settings.immersion {
            uniforms.immersion = [r, g, b, 255].map(|channel| f32::from(channel) / 255.0);
        }
    }

    /// Lights the G-buffer into `composed`. A diagnostic view goes straight into `picture` instead.
    pub(crate) fn record(
        &self,
        recorder: &mut Recorder<'_>,
        frame: &Context<'_>,
        pipelines: &LightingPipelines,
        shadows: Option<&Image>,
        picture: &Image,
    ) {
        let mut pass = |name, targets: &[_], draws: &[_]| {
            frame.full_screen_pass(recorder, name, targets, shadows, draws);
        };
        match pipelines {
            LightingPipelines::Diagnostic(compose) => {
                pass(c"compose", &[Attachment::cleared(picture)], &[(compose, 1)]);
            }
            LightingPipelines::Shaded { classify, light, compose } => {
                let classes = Attachment { image: &self.classes, clear: None };
                // The clear value is a huge log depth, which keeps the sky out of smoothing.
                let lit = Attachment { image: &self.lit, clear: Some(1000.0) };
                let composed = Attachment::cleared(&self.composed);
                pass(c"light", &[Attachment::cleared(&self.classes)], &[(classify, 1)]);
                pass(c"light", &[lit, classes], &[(light, 2)]);
                pass(c"compose", &[composed, classes], &compose.each_ref().map(|one| (one, 1)));
            }
        }
    }
}
