//! A frame's uniforms, and the one descriptor set that all of the renderer's shaders use.

use std::sync::Arc;

use farfield_gpu::{
    Address, Binding, Bindings, Buffer, FRAMES_IN_FLIGHT, Gpu, GpuError, Image, Layout, Memory,
    Result, Sampler,
};
use farfield_shaders::constants::{
    BINDING_COMPOSED, BINDING_HISTORY, BINDING_LIT, BINDING_SHADOWS, BINDING_SKY, BINDING_TILES,
    BINDINGS, WAVE_PERIOD_SECONDS,
};
use farfield_shaders::shared::Frame;
use farfield_storage::BlockPos;
use farfield_view::Camera;
use glam::DVec3;

use super::FrameInputs;
use crate::DrawSettings;

type FrameUniforms = Frame<Address>;

/// The sets of one frame in flight: for the camera that draws and for the camera that culls, a set
/// with each of the two history images.
type FrameSets = [[Bindings; 2]; 2];

/// The uniforms that belong to no one stage, without the camera.
pub(crate) fn common_uniforms(
    settings: &DrawSettings,
    size: [u32; 2],
    picture_size: [u32; 2],
) -> FrameUniforms {
    Frame {
        size,
        picture_size,
        retested_turns: u32::MAX,
        techniques_off: settings.off.bits(),
        distance_blocks: settings.distance_blocks as f32,
        sun: settings.sun.normalize_or(DVec3::Y).as_vec3().into(),
        shadow_blocks: settings.shadow_reach_blocks() as f32,
        seconds: settings.seconds.rem_euclid(WAVE_PERIOD_SECONDS.into()) as f32,
        ..Frame::default()
    }
}

pub(crate) struct Descriptors {
    pub(crate) layout: Layout,
    samplers: [Sampler; 3],
    /// For each frame in flight, the uniforms with the camera that draws and with the one that culls.
    buffers: Vec<[Buffer; 2]>,
    /// `None` until a frame needs the sets, and again after an image has been replaced.
    sets: [Option<FrameSets>; FRAMES_IN_FLIGHT],
}

impl Descriptors {
    pub(crate) fn layout(gpu: &Arc<Gpu>) -> Result<Layout> {
        Layout::new(gpu, 1, BINDINGS as usize - 1)
    }

    pub(crate) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let buffer = || Buffer::new(gpu, "frame", size_of::<Frame>() as u64, Memory::Upload);
        let buffers = (0..FRAMES_IN_FLIGHT).map(|_| Ok([buffer()?, buffer()?]));
        Ok(Self {
            layout: Self::layout(gpu)?,
            samplers: [Sampler::tiling(gpu)?, Sampler::exact(gpu)?, Sampler::smooth(gpu)?],
            buffers: buffers.collect::<Result<_>>()?,
            sets: Default::default(),
        })
    }

    /// Drops the descriptor sets. This must follow the replacement of any image in them.
    pub(crate) fn forget_images(&mut self) {
        self.sets = Default::default();
    }

    /// Writes this frame's uniforms, once with each camera, and returns its descriptor sets. The sets
    /// are made from the given images if there are none.
    pub(crate) fn bind(
        &mut self,
        inputs: &FrameInputs<'_>,
        images: &[(u32, &Image)],
        shadows: Option<&Image>,
        history: &[Image; 2],
    ) -> Result<&FrameSets> {
        let ([tiling, exact, smooth], index) = (&self.samplers, inputs.lists.frame_index);
        let [draws, culls] = &mut self.buffers[index];
        draws.write(0, &[with_camera(inputs, inputs.camera)]);
        culls.write(0, &[with_camera(inputs, inputs.cull_camera())]);
        let set = |buffer, previous: usize| {
            let pair =
                [(BINDING_HISTORY, &history[previous]), (BINDING_LIT, &history[1 - previous])];
            let mut bindings = [Binding::Uniform(buffer); BINDINGS as usize];
            for (number, image) in images.iter().copied().chain(pair) {
                let sampler = match number {
                    BINDING_TILES => tiling,
                    BINDING_SKY | BINDING_COMPOSED | BINDING_HISTORY => smooth,
                    _ => exact,
                };
                bindings[number as usize] = Binding::Image(image, sampler);
            }
            // A frame without shadows never samples them, but needs some array image in their place.
            bindings[BINDING_SHADOWS as usize] = shadows
                .map_or(bindings[BINDING_TILES as usize], |image| Binding::Image(image, exact));
            Bindings::new(&self.layout, &bindings)
        };
        let pair = |buffer| Ok::<_, GpuError>([set(buffer, 0)?, set(buffer, 1)?]);
        match &mut self.sets[index] {
            Some(sets) => Ok(sets),
            none => Ok(none.insert([pair(draws)?, pair(culls)?])),
        }
    }
}

fn with_camera(inputs: &FrameInputs<'_>, camera: &Camera) -> FrameUniforms {
    let subpixel_bits = inputs.gpu.limits().sub_pixel_precision_bits;
    let (size, narrow) = (inputs.size, |vector: DVec3| vector.as_vec3().into());
    let rounding = 5e-7 * (camera.focal_pixels(size) + f64::from(size[0].max(size[1])));
    let ([right, up], eye_block) =
        (camera.half_extents(inputs.picture_size), BlockPos::containing(camera.eye).0);
    Frame {
        right: narrow(right),
        near_blocks: Camera::NEAR_BLOCKS as f32,
        up: narrow(up),
        pixel_size: camera.focal_pixels(size).recip() as f32,
        forward: narrow(camera.forward),
        eye_block: eye_block.as_ivec3().into(),
        eye_fraction: narrow(camera.eye - eye_block.as_dvec3()),
        snap_pixels: (0.5_f64.powi(subpixel_bits as i32) + rounding) as f32,
        ..inputs.uniforms
    }
}
