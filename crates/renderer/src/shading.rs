//! The passes over the whole picture that turn the layers of surfaces into colours.

use farfield_gpu::{
    Attachment, Bindings, Blend, DepthTest, GpuError, GraphicsSpec, Image, Layout, Pipeline,
    Recorder, vk,
};
use farfield_shaders::constants::{PIXELS_DRY, PIXELS_SKY, PIXELS_WET};
use farfield_shaders::{CLASSIFY_FRAG, COMPOSE_FRAG, LIGHT_FRAG, SCREEN_VERT};

use crate::View;
use crate::targets::{COLOUR, LIGHT, Targets};

pub(crate) enum Shading {
    Shaded { classify: Pipeline, light: Pipeline, compose: [Pipeline; 3] },
    Diagnostic(Pipeline),
}

impl Shading {
    pub(crate) fn new(layout: &Layout, view: View) -> Result<Self, GpuError> {
        let make = |fragment, pixels, format: Option<vk::Format>, depth| {
            let colour = format.map(|format| (format, Blend::Replace));
            let spec = GraphicsSpec {
                vertex: SCREEN_VERT,
                fragment: Some(fragment),
                constants: &[view as u32, pixels],
                colours: colour.as_slice(),
                depth,
                cull: vk::CullModeFlags::NONE,
            };
            Pipeline::graphics(layout, &spec)
        };
        if view != View::Shaded {
            return make(COMPOSE_FRAG, 0, Some(COLOUR), DepthTest::Off).map(Self::Diagnostic);
        }
        let compose = |pixels| make(COMPOSE_FRAG, pixels, Some(COLOUR), DepthTest::Equal);
        Ok(Self::Shaded {
            classify: make(CLASSIFY_FRAG, 0, None, DepthTest::Reset)?,
            light: make(LIGHT_FRAG, PIXELS_WET, Some(LIGHT), DepthTest::Equal)?,
            compose: [compose(PIXELS_SKY)?, compose(PIXELS_WET)?, compose(PIXELS_DRY)?],
        })
    }

    pub(crate) fn record(
        &self,
        recorder: &mut Recorder<'_>,
        targets: &Targets,
        bindings: &Bindings,
    ) {
        let mut fill = |name, to: &[Attachment<'_>], pipelines: &[&Pipeline], classes| {
            let is_read = |layer: &&Image| !to.iter().any(|to| std::ptr::eq(*layer, to.image));
            let reads = Vec::from_iter(
                targets.layers().map(|(_, layer)| layer).into_iter().filter(is_read),
            );
            recorder.draw(name, to, &reads, |pass| {
                for pipeline in pipelines {
                    pass.bind(pipeline, bindings, &());
                    pass.vertices(3, classes);
                }
            });
        };
        let cleared = |image| Attachment { image, clear: Some(0.0) };
        match self {
            Self::Diagnostic(compose) => {
                fill(c"compose", &[cleared(&targets.picture)], &[compose], 1)
            }
            Self::Shaded { classify, light, compose } => {
                let classes = Attachment { image: &targets.classes, clear: None };
                fill(c"light", &[cleared(&targets.classes)], &[classify], 1);
                fill(c"light", &[cleared(&targets.lit), classes], &[light], 2);
                fill(c"compose", &[cleared(&targets.picture), classes], &compose.each_ref(), 1);
            }
        }
    }
}
