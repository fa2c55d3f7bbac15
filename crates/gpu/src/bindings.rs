//! Samplers, and the one descriptor set that a family of pipelines shares.

use std::sync::Arc;

use ash::vk;
use farfield_shaders::constants::PUSH_BYTES;

use crate::device::lock;
use crate::owned::Owned;
use crate::{Buffer, Gpu, Image, Result};

pub(crate) const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::ALL;

/// How an image is read.
pub struct Sampler(Owned<vk::Sampler>);

impl Sampler {
    /// For fetches and gathers: no filtering, which depth and integer formats may lack. It repeats.
    pub fn exact(gpu: &Arc<Gpu>) -> Result<Self> {
        Self::new(gpu, vk::SamplerCreateInfo::default())
    }

    /// For lookup tables: bilinear, and clamped to the edges.
    pub fn smooth(gpu: &Arc<Gpu>) -> Result<Self> {
        let info = vk::SamplerCreateInfo::default()
            .min_filter(vk::Filter::LINEAR)
            .mag_filter(vk::Filter::LINEAR)
            .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE);
        Self::new(gpu, info)
    }

    /// For repeating pixel art: sharp when magnified, and trilinear when minified.
    pub fn tiling(gpu: &Arc<Gpu>) -> Result<Self> {
        let info = vk::SamplerCreateInfo::default()
            .min_filter(vk::Filter::LINEAR)
            .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
            .max_lod(vk::LOD_CLAMP_NONE);
        Self::new(gpu, info)
    }

    fn new(gpu: &Arc<Gpu>, info: vk::SamplerCreateInfo<'_>) -> Result<Self> {
        // SAFETY: all kinds use core features only.
        let raw = unsafe { gpu.device.create_sampler(&info, None) }?;
        Ok(Self(Owned::new(gpu, raw, ash::Device::destroy_sampler)))
    }
}

/// A pipeline layout of one descriptor set: uniform buffers at the first bindings, then sampled
/// images.
pub struct Layout {
    gpu: Arc<Gpu>,
    pub(crate) pipeline: vk::PipelineLayout,
    set: vk::DescriptorSetLayout,
    kinds: Vec<vk::DescriptorType>,
}

impl Layout {
    /// A layout with this many bindings of each kind.
    pub fn new(gpu: &Arc<Gpu>, uniforms: usize, images: usize) -> Result<Self> {
        let mut kinds = vec![vk::DescriptorType::UNIFORM_BUFFER; uniforms];
        kinds.resize(uniforms + images, vk::DescriptorType::COMBINED_IMAGE_SAMPLER);
        let mut compiled = lock(&gpu.compiled);
        if let Some(&(set, pipeline)) = compiled.layouts.get(&[uniforms, images]) {
            return Ok(Self { gpu: Arc::clone(gpu), pipeline, set, kinds });
        }
        let binding = |(number, &kind)| {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(number);
            binding.descriptor_type(kind).descriptor_count(1).stage_flags(STAGES)
        };
        let bindings: Vec<_> = (0..).zip(&kinds).map(binding).collect();
        let push = [vk::PushConstantRange::default().stage_flags(STAGES).size(PUSH_BYTES)];
        // SAFETY: the infos and all that they point to outlive the calls.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let sets = [gpu.device.create_descriptor_set_layout(&info, None)?];
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&sets)
                .push_constant_ranges(&push);
            let made = gpu.device.create_pipeline_layout(&info, None);
            let pipeline =
                made.inspect_err(|_| gpu.device.destroy_descriptor_set_layout(sets[0], None))?;
            compiled.layouts.insert([uniforms, images], (sets[0], pipeline));
            Ok(Self { gpu: Arc::clone(gpu), pipeline, set: sets[0], kinds })
        }
    }

    /// The device that the layout was made on.
    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }
}

/// What fills one binding.
#[derive(Clone, Copy)]
pub enum Binding<'a> {
    /// A whole buffer.
    Uniform(&'a Buffer),
    /// A sampled image. A pass that samples it must list it among the images that it reads.
    Image(&'a Image, &'a Sampler),
}

/// An immutable descriptor set.
pub struct Bindings {
    pub(crate) set: vk::DescriptorSet,
    pub(crate) layout: vk::PipelineLayout,
    _pool: Owned<vk::DescriptorPool>,
}

impl Bindings {
    /// Fills each binding of `layout`. The resources must outlive every use.
    pub fn new(layout: &Layout, bindings: &[Binding<'_>]) -> Result<Self> {
        assert_eq!(bindings.len(), layout.kinds.len());
        let (gpu, layouts) = (&layout.gpu, [layout.set]);
        let size = |&ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 };
        let sizes: Vec<_> = layout.kinds.iter().map(size).collect();
        // SAFETY: the pool has room for exactly this set, which nothing uses yet.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let raw = gpu.device.create_descriptor_pool(&info, None)?;
            let pool = Owned::new(gpu, raw, ash::Device::destroy_descriptor_pool);
            let info =
                vk::DescriptorSetAllocateInfo::default().descriptor_pool(raw).set_layouts(&layouts);
            let set = gpu.device.allocate_descriptor_sets(&info)?[0];
            for ((number, binding), &kind) in (0..).zip(bindings).zip(&layout.kinds) {
                let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(number);
                let (buffers, images);
                let write = match binding {
                    Binding::Uniform(buffer) => {
                        let whole = vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE);
                        buffers = [whole.buffer(buffer.handle.raw)];
                        write.buffer_info(&buffers)
                    }
                    Binding::Image(image, sampler) => {
                        images = [vk::DescriptorImageInfo {
                            sampler: sampler.0.raw,
                            image_view: image.view.raw,
                            image_layout: vk::ImageLayout::READ_ONLY_OPTIMAL,
                        }];
                        write.image_info(&images)
                    }
                };
                gpu.device.update_descriptor_sets(&[write.descriptor_type(kind)], &[]);
            }
            Ok(Self { set, layout: layout.pipeline, _pool: pool })
        }
    }
}
