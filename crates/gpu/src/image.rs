//! Images, which track their layout so that passes can insert transitions.

use std::cell::Cell;
use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{AllocationCreateDesc, AllocationScheme};

use crate::owned::{Owned, OwnedMemory};
use crate::{Gpu, Result};

/// The shape of an image.
#[derive(Clone, Copy, Debug)]
pub struct ImageSpec {
    /// The image's name in error messages.
    pub name: &'static str,
    /// The texel format.
    pub format: vk::Format,
    /// Width and height in texels.
    pub size: [u32; 2],
    /// The layers of an array, or `None` for a plain image. A depth array can be drawn to, and a
    /// colour array can be copied to.
    pub layers: Option<u32>,
    /// The number of mip levels.
    pub mips: u32,
}

impl ImageSpec {
    /// An image to draw to.
    pub fn target(name: &'static str, format: vk::Format, size: [u32; 2]) -> Self {
        Self { name, format, size, layers: None, mips: 1 }
    }
}

/// A 2D image or array in device memory, with a view of all of it.
pub struct Image {
    pub(crate) view: Owned<vk::ImageView>,
    pub(crate) handle: Owned<vk::Image>,
    pub(crate) range: vk::ImageSubresourceRange,
    /// The layout in which the passes recorded so far leave the image.
    pub(crate) layout: Cell<vk::ImageLayout>,
    spec: ImageSpec,
    memory: OwnedMemory,
}

impl Image {
    /// An image whose contents are undefined.
    pub fn new(gpu: &Arc<Gpu>, spec: ImageSpec) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        let ([width, height], limits) = (spec.size, gpu.limits());
        let [widest, tallest] = [limits.max_framebuffer_width, limits.max_framebuffer_height]
            .map(|most| most.min(limits.max_image_dimension2_d));
        if width > widest || height > tallest {
            return Err(gpu.adapter().lacks(format!("images larger than {widest}x{tallest}")));
        }
        let most_layers = limits.max_image_array_layers;
        if spec.layers.is_some_and(|layers| layers > most_layers) {
            return Err(gpu.adapter().lacks(format!("room for more than {most_layers} tiles")));
        }
        let (aspect, attachment) = match spec.format {
            vk::Format::D32_SFLOAT | vk::Format::D16_UNORM => {
                (vk::ImageAspectFlags::DEPTH, Usage::DEPTH_STENCIL_ATTACHMENT)
            }
            _ => (vk::ImageAspectFlags::COLOR, Usage::COLOR_ATTACHMENT),
        };
        let (view_type, usage) = match spec.layers {
            Some(_) if aspect == vk::ImageAspectFlags::COLOR => {
                (vk::ImageViewType::TYPE_2D_ARRAY, Usage::TRANSFER_DST)
            }
            Some(_) => (vk::ImageViewType::TYPE_2D_ARRAY, attachment),
            None => (vk::ImageViewType::TYPE_2D, attachment),
        };
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(spec.mips)
            .layer_count(spec.layers.unwrap_or(1));
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(spec.format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(range.level_count)
            .array_layers(range.layer_count)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | Usage::SAMPLED | Usage::TRANSFER_SRC);
        let device = &gpu.device;
        // SAFETY: the image is bound once, to memory that meets its requirements, before its
        // view is made.
        unsafe {
            let raw = device.create_image(&info, None)?;
            let handle = Owned::new(gpu, raw, ash::Device::destroy_image);
            let what = AllocationCreateDesc {
                name: spec.name,
                requirements: device.get_image_memory_requirements(raw),
                location: MemoryLocation::GpuOnly,
                linear: false,
                allocation_scheme: AllocationScheme::DedicatedImage(raw),
            };
            let memory = OwnedMemory::new(gpu, &what)?;
            let allocation = &memory.allocation;
            device.bind_image_memory(raw, allocation.memory(), allocation.offset())?;
            let view = vk::ImageViewCreateInfo::default()
                .image(raw)
                .view_type(view_type)
                .format(spec.format)
                .subresource_range(range);
            let view = device.create_image_view(&view, None)?;
            let view = Owned::new(gpu, view, ash::Device::destroy_image_view);
            Ok(Self { view, handle, range, layout: Cell::default(), spec, memory })
        }
    }

    /// Width and height in texels.
    pub fn size(&self) -> [u32; 2] {
        self.spec.size
    }

    /// The layers of an array, or 1.
    pub fn layers(&self) -> u32 {
        self.range.layer_count
    }

    /// The size of the image's memory.
    pub fn bytes(&self) -> u64 {
        self.memory.allocation.size()
    }

    /// One whole mip level, tightly packed in a buffer from `offset_bytes`.
    pub(crate) fn copy_region(&self, mip: u32, offset_bytes: u64) -> vk::BufferImageCopy {
        let [width, height] = self.size().map(|texels| (texels >> mip).max(1));
        let level = vk::ImageSubresourceLayers::default()
            .aspect_mask(self.range.aspect_mask)
            .mip_level(mip)
            .layer_count(self.range.layer_count);
        vk::BufferImageCopy::default()
            .buffer_offset(offset_bytes)
            .image_subresource(level)
            .image_extent(vk::Extent3D { width, height, depth: 1 })
    }

    /// The region of a blit from all of this image to all of one of `size`.
    pub(crate) fn blit_to(&self, size: [u32; 2]) -> vk::ImageBlit {
        let whole = |size: [u32; 2]| {
            [vk::Offset3D::default(), vk::Offset3D { x: size[0] as i32, y: size[1] as i32, z: 1 }]
        };
        let level = self.copy_region(0, 0).image_subresource;
        vk::ImageBlit {
            src_subresource: level,
            src_offsets: whole(self.size()),
            dst_subresource: level,
            dst_offsets: whole(size),
        }
    }
}
