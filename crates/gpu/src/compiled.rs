//! The layouts and pipelines that a device has made. They last as long as the device, so a second
//! engine, or a setting that is switched back, compiles nothing again.

use std::collections::BTreeMap;

use ash::vk;

/// All that decides a pipeline.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PipelineIdentity {
    pub(crate) layout: vk::PipelineLayout,
    /// Each shader's file, and its SPIR-V if that has been replaced.
    pub(crate) shaders: Vec<(&'static str, Option<Vec<u32>>)>,
    pub(crate) constants: Vec<u32>,
    /// The fixed-function state of a graphics pipeline.
    pub(crate) state: Vec<i32>,
}

#[derive(Default)]
pub(crate) struct Compiled {
    /// By their numbers of uniform buffers and of images.
    pub(crate) layouts: BTreeMap<[usize; 2], (vk::DescriptorSetLayout, vk::PipelineLayout)>,
    pub(crate) pipelines: BTreeMap<PipelineIdentity, vk::Pipeline>,
}

impl Compiled {
    /// # Safety
    /// `device` must have made all of these, and must be idle.
    pub(crate) unsafe fn destroy(&self, device: &ash::Device) {
        // SAFETY: the caller vouches for the device, and each handle is here once.
        unsafe {
            self.pipelines.values().for_each(|pipeline| device.destroy_pipeline(*pipeline, None));
            for &(set, pipeline) in self.layouts.values() {
                device.destroy_pipeline_layout(pipeline, None);
                device.destroy_descriptor_set_layout(set, None);
            }
        }
    }
}
