//! What all stages share: a frame's inputs, its uniforms and descriptors, and full-screen passes.

mod counters;
mod staged_table;
mod uniforms;

use std::ffi::CStr;
use std::sync::Arc;

pub(crate) use counters::Counters;
use farfield_gpu::{
    Address, Attachment, Bindings, Blend, DepthTest, Gpu, GraphicsSpec, Image, Layout, Pipeline,
    Recorder, Result, vk,
};
use farfield_shaders::shared::Frame;
use farfield_shaders::{SCREEN_VERT, Shader};
use farfield_view::Camera;
pub(crate) use staged_table::StagedTable;
pub(crate) use uniforms::{Descriptors, common_uniforms};

use crate::surfaces::GBuffer;
use crate::{DrawSettings, FrameLists, View};

/// The format of colours. Shaders encode them as sRGB themselves.
pub(crate) const COLOUR: vk::Format = vk::Format::R8G8B8A8_UNORM;
/// The format of linear light.
pub(crate) const LIGHT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

/// What one frame is asked to show, and the uniforms to which each stage adds its part.
pub(crate) struct FrameInputs<'a> {
    pub(crate) gpu: &'a Arc<Gpu>,
    pub(crate) lists: &'a FrameLists<'a>,
    pub(crate) camera: &'a Camera,
    pub(crate) settings: &'a DrawSettings,
    /// The pixels that are drawn.
    pub(crate) size: [u32; 2],
    /// The pixels of the picture, which give the view its aspect ratio.
    pub(crate) picture_size: [u32; 2],
    pub(crate) view: View,
    pub(crate) uniforms: Frame<Address>,
}

impl FrameInputs<'_> {
    /// The camera that culls, which differs from the one that draws while culling is frozen.
    pub(crate) fn cull_camera(&self) -> &Camera {
        self.settings.culling.frozen_camera.as_ref().unwrap_or(self.camera)
    }
}

/// What a stage needs to record its passes of one frame.
pub(crate) struct Context<'a> {
    pub(crate) inputs: FrameInputs<'a>,
    pub(crate) gbuffer: &'a GBuffer,
    /// The images that any stage may sample, each with its `BINDING_` number.
    pub(crate) images: Vec<(u32, &'a Image)>,
    /// The descriptor set with the camera that draws.
    pub(crate) bindings: &'a Bindings,
    /// The descriptor set with the camera that culls.
    pub(crate) cull_bindings: &'a Bindings,
}

impl Context<'_> {
    /// The image at one of the `BINDING_` numbers.
    pub(crate) fn image(&self, binding: u32) -> &Image {
        self.images.iter().find(|(number, _)| *number == binding).expect("the image is bound").1
    }

    /// Records a pass with a full-screen triangle for each of `pipelines`. Shaders may sample `private`,
    /// and any of `images` that the pass does not write.
    pub(crate) fn full_screen_pass(
        &self,
        recorder: &mut Recorder<'_>,
        name: &'static CStr,
        targets: &[Attachment<'_>],
        private: &[&Image],
        pipelines: &[&Pipeline],
    ) {
        let images = self.images.iter().map(|&(_, image)| image).chain(private.iter().copied());
        let is_read = |image: &&Image| !targets.iter().any(|to| std::ptr::eq(*image, to.image));
        recorder.draw(name, targets, &Vec::from_iter(images.filter(is_read)), |pass| {
            for pipeline in pipelines {
                pass.bind(pipeline, self.bindings, &());
                pass.vertices(3, 1);
            }
        });
    }
}

/// A pipeline for [`Context::full_screen_pass`].
pub(crate) fn full_screen_pipeline(
    layout: &Layout,
    fragment: Shader,
    constants: &[u32],
    colours: &[(vk::Format, Blend)],
    depth: DepthTest,
) -> Result<Pipeline> {
    let (vertex, fragment, cull) = (SCREEN_VERT, Some(fragment), vk::CullModeFlags::NONE);
    Pipeline::graphics(layout, &GraphicsSpec { vertex, fragment, constants, colours, depth, cull })
}
