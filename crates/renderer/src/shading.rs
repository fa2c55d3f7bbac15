//! The passes over the whole picture that turn the layers of surfaces into colours.

use std::ffi::CStr;

use farfield_gpu::{
    Attachment, Bindings, Blend, DepthTest, GpuError, GraphicsSpec, Image, Layout, Pipeline,
    Recorder, vk,
};
use farfield_shaders::constants::{PIXELS_DRY, PIXELS_SKY, PIXELS_WET};
use farfield_shaders::{
    CLASSIFY_FRAG, COMPOSE_FRAG, LIGHT_FRAG, RESOLVE_FRAG, SCREEN_VERT, SKY_FRAG,
};

use crate::View;
use crate::targets::{COLOUR, LIGHT, Targets};

pub(crate) enum Shading {
    Shaded(Box<Shaded>),
    Diagnostic(Pipeline),
}

pub(crate) struct Shaded {
    sky: Pipeline,
    classify: Pipeline,
    light: Pipeline,
    compose: [Pipeline; 3],
    /// Without the frames before, and with them.
    resolve: [Pipeline; 2],
}

/// What the passes of one frame draw to and read.
pub(crate) struct Screen<'a> {
    pub(crate) targets: &'a Targets,
    pub(crate) bindings: &'a Bindings,
    /// The image of history that `bindings` has.
    pub(crate) history: usize,
}

impl Shading {
    pub(crate) fn new(layout: &Layout, view: View) -> Result<Self, GpuError> {
        let make = |fragment, [pixels, antialias]: [u32; 2], formats: &[vk::Format], depth| {
            let spec = GraphicsSpec {
                vertex: SCREEN_VERT,
                fragment: Some(fragment),
                constants: &[view as u32, pixels, antialias],
                colours: &Vec::from_iter(formats.iter().map(|&format| (format, Blend::Replace))),
                depth,
                cull: vk::CullModeFlags::NONE,
            };
            Pipeline::graphics(layout, &spec)
        };
        if view != View::Shaded {
            return make(COMPOSE_FRAG, [0; 2], &[COLOUR], DepthTest::Off).map(Self::Diagnostic);
        }
        let compose = |pixels| make(COMPOSE_FRAG, [pixels, 0], &[LIGHT], DepthTest::Equal);
        let resolve = |blends| make(RESOLVE_FRAG, [0, blends], &[COLOUR, LIGHT], DepthTest::Off);
        Ok(Self::Shaded(Box::new(Shaded {
            sky: make(SKY_FRAG, [0; 2], &[LIGHT], DepthTest::Off)?,
            classify: make(CLASSIFY_FRAG, [0; 2], &[], DepthTest::Reset)?,
            light: make(LIGHT_FRAG, [PIXELS_WET, 0], &[LIGHT], DepthTest::Equal)?,
            compose: [compose(PIXELS_SKY)?, compose(PIXELS_WET)?, compose(PIXELS_DRY)?],
            resolve: [resolve(vk::FALSE)?, resolve(vk::TRUE)?],
        })))
    }

    /// Fills the sky's table.
    pub(crate) fn record_sky(&self, recorder: &mut Recorder<'_>, screen: &Screen<'_>) {
        if let Self::Shaded(shaded) = self {
            screen.fill(recorder, c"sky", &[cleared(&screen.targets.sky)], &[&shaded.sky], 1);
        }
    }

    /// Makes the picture, and leaves it as history in the image that `screen` does not read.
    pub(crate) fn record(&self, recorder: &mut Recorder<'_>, screen: &Screen<'_>, blends: bool) {
        let targets = screen.targets;
        let picture = cleared(&targets.picture);
        let Shaded { classify, light, compose, resolve, .. } = match self {
            Self::Diagnostic(compose) => {
                return screen.fill(recorder, c"compose", &[picture], &[compose], 1);
            }
            Self::Shaded(shaded) => &**shaded,
        };
        let classes = Attachment { image: &targets.classes, clear: None };
        // The sky is too far off to take part in smoothing.
        let lit = Attachment { image: &targets.lit, clear: Some(1000.0) };
        let kept = cleared(&targets.history[1 - screen.history]);
        screen.fill(recorder, c"light", &[cleared(&targets.classes)], &[classify], 1);
        screen.fill(recorder, c"light", &[lit, classes], &[light], 2);
        screen.fill(
            recorder,
            c"compose",
            &[cleared(&targets.composed), classes],
            &compose.each_ref(),
            1,
        );
        screen.fill(recorder, c"resolve", &[picture, kept], &[&resolve[usize::from(blends)]], 1);
    }
}

fn cleared(image: &Image) -> Attachment<'_> {
    Attachment { image, clear: Some(0.0) }
}

impl Screen<'_> {
    /// A pass in which each pipeline shades `classes` classes of pixels.
    fn fill(
        &self,
        recorder: &mut Recorder<'_>,
        name: &'static CStr,
        to: &[Attachment<'_>],
        pipelines: &[&Pipeline],
        classes: u32,
    ) {
        let layers = self.targets.layers(self.history).into_iter().map(|(_, layer)| layer);
        let is_read = |layer: &&Image| !to.iter().any(|to| std::ptr::eq(*layer, to.image));
        recorder.draw(name, to, &Vec::from_iter(layers.filter(is_read)), |pass| {
            for pipeline in pipelines {
                pass.bind(pipeline, self.bindings, &());
                pass.vertices(3, classes);
            }
        });
    }
}
