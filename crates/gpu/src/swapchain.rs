//! Showing finished pictures in a window.
//!
//! The semaphore that an acquire signals belongs to the submission's slot, and is free again once
//! that submission has finished. The one that a present waits for belongs to the image, and is
//! free again once that image has been acquired again: nothing else tells when a present is done.

use std::sync::Arc;

use ash::khr;
use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stages};
use farfield_profile::zone;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::device::Handover;
use crate::owned::Owned;
use crate::{FRAMES_IN_FLIGHT, Gpu, GpuError, Image, ImageSpec, Recorder};

/// A hidden window may never give an image back.
const ACQUIRE_TIMEOUT_NS: u64 = 250_000_000;

/// When a picture replaces the one on screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PresentMode {
    /// At the next refresh, and frames wait for it. Every driver has this.
    Fifo,
    /// At the next refresh, and frames do not wait.
    Mailbox,
    /// At once, which may tear.
    Immediate,
}

impl PresentMode {
    fn raw(self) -> vk::PresentModeKHR {
        match self {
            Self::Fifo => vk::PresentModeKHR::FIFO,
            Self::Mailbox => vk::PresentModeKHR::MAILBOX,
            Self::Immediate => vk::PresentModeKHR::IMMEDIATE,
        }
    }
}

/// An image that was recorded to, and is still to be presented.
struct Pending {
    index: u32,
    acquired: vk::Semaphore,
    submission: u64,
}

/// A window's surface and its images.
pub struct Swapchain {
    gpu: Arc<Gpu>,
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    surface: vk::SurfaceKHR,
    raw: vk::SwapchainKHR,
    format: vk::SurfaceFormatKHR,
    mode: PresentMode,
    size: [u32; 2],
    /// Each image, with the semaphore that its present waits for.
    images: Vec<(vk::Image, Owned<vk::Semaphore>)>,
    acquired: Vec<Owned<vk::Semaphore>>,
    /// The picture's bytes under an sRGB format, for a surface that offers no other kind.
    as_srgb: Option<Image>,
    pending: Option<Pending>,
    wants_remaking: bool,
    /// Outlives the surface.
    _window: Arc<dyn HasWindowHandle>,
}

const UNORM: [vk::Format; 2] = [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM];
const SRGB: [vk::Format; 2] = [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB];

fn semaphore(gpu: &Arc<Gpu>) -> Result<Owned<vk::Semaphore>, GpuError> {
    // SAFETY: a binary semaphore has no preconditions.
    let raw = unsafe { gpu.device.create_semaphore(&vk::SemaphoreCreateInfo::default(), None) }?;
    Ok(Owned::new(gpu, raw, ash::Device::destroy_semaphore))
}

impl Swapchain {
    /// A surface on `window`, without images until [`Self::fit`]. If the driver lacks `mode`, it
    /// takes [`PresentMode::Fifo`]. Panics unless `gpu` was opened as `windowed`.
    pub fn new<W: HasDisplayHandle + HasWindowHandle + 'static>(
        gpu: &Arc<Gpu>,
        window: &Arc<W>,
        mode: PresentMode,
    ) -> Result<Self, GpuError> {
        assert!(gpu.windowed, "the device was opened without windows");
        let (instance, adapter) = (&gpu.instance, gpu.adapter());
        let unable = || adapter.lacks("a way to show pictures on this display");
        let display = window.display_handle().map_err(|_| unable())?.as_raw();
        let handle = window.window_handle().map_err(|_| unable())?.as_raw();
        // SAFETY: the handles are those of a window that is kept until the surface has gone.
        let surface = unsafe {
            let offered = instance.entry.enumerate_instance_extension_properties(None)?;
            let is_offered = |&name| {
                let name = std::ffi::CStr::from_ptr(name);
                offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
            };
            if !ash_window::enumerate_required_extensions(display)?.iter().all(is_offered) {
                return Err(unable());
            }
            ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None)?
        };
        let mut chain = Self {
            gpu: Arc::clone(gpu),
            surfaces: khr::surface::Instance::new(&instance.entry, &instance.raw),
            swapchains: khr::swapchain::Device::new(&instance.raw, &gpu.device),
            surface,
            raw: vk::SwapchainKHR::null(),
            format: vk::SurfaceFormatKHR::default(),
            mode,
            size: [0; 2],
            images: Vec::new(),
            acquired: Vec::new(),
            as_srgb: None,
            pending: None,
            wants_remaking: true,
            _window: window.clone(),
        };
        let (surfaces, physical) = (&chain.surfaces, adapter.physical);
        // SAFETY: the surface and the device are of one instance, and support is checked first.
        let (formats, modes) = unsafe {
            let family = adapter.queue_family;
            if !surfaces.get_physical_device_surface_support(physical, family, surface)? {
                return Err(unable());
            }
            (
                surfaces.get_physical_device_surface_formats(physical, surface)?,
                surfaces.get_physical_device_surface_present_modes(physical, surface)?,
            )
        };
        let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
        let wanted = UNORM.into_iter().chain(SRGB);
        let mut wanted = wanted.map(|format| vk::SurfaceFormatKHR { format, color_space });
        chain.format = wanted.find(|format| formats.contains(format)).ok_or_else(unable)?;
        if !modes.contains(&mode.raw()) {
            chain.mode = PresentMode::Fifo;
        }
        Ok(chain)
    }

    /// The mode in use.
    pub fn mode(&self) -> PresentMode {
        self.mode
    }

    /// The size of the images, or `None` if there are none to show a picture in.
    pub fn size(&self) -> Option<[u32; 2]> {
        (!self.images.is_empty()).then_some(self.size)
    }

    /// Remakes the images if the window's size has changed or the driver asked for it. A window
    /// without area gets none. Call it between submissions.
    pub fn fit(&mut self, window_size: [u32; 2]) -> Result<(), GpuError> {
        if !self.wants_remaking && window_size == self.size {
            return Ok(());
        }
        let _zone = zone!("make swapchain");
        self.wait_for_queue()?;
        self.images.clear();
        // SAFETY: the surface is alive.
        let able = unsafe {
            let physical = self.gpu.adapter().physical;
            self.surfaces.get_physical_device_surface_capabilities(physical, self.surface)
        }?;
        let (least, most) = (able.min_image_extent, able.max_image_extent);
        let extent = match able.current_extent.width {
            u32::MAX => vk::Extent2D {
                width: window_size[0].max(least.width).min(most.width),
                height: window_size[1].max(least.height).min(most.height),
            },
            _ => able.current_extent,
        };
        (self.size, self.wants_remaking) = ([extent.width, extent.height], true);
        if window_size.contains(&0) || self.size.contains(&0) {
            return Ok(());
        } else if !able.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST) {
            return Err(self.gpu.adapter().lacks("copies to a window"));
        }
        let most_images = if able.max_image_count == 0 { u32::MAX } else { able.max_image_count };
        // The lowest bit is OPAQUE, where that is offered.
        let alpha = 1 << able.supported_composite_alpha.as_raw().trailing_zeros();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count((able.min_image_count + 1).min(most_images))
            .image_format(self.format.format)
            .image_color_space(self.format.color_space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(able.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(self.mode.raw())
            .clipped(true)
            .old_swapchain(self.raw);
        // SAFETY: `info` keeps to the capabilities, and the queue is done with the old swapchain.
        let images = unsafe {
            let made = self.swapchains.create_swapchain(&info, None);
            let old = std::mem::replace(&mut self.raw, made.unwrap_or_default());
            self.swapchains.destroy_swapchain(old, None);
            match made {
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(()),
                made => self.swapchains.get_swapchain_images(made?)?,
            }
        };
        let acquired = (0..FRAMES_IN_FLIGHT).map(|_| semaphore(&self.gpu));
        self.acquired = acquired.collect::<Result<_, _>>()?;
        let images = images.into_iter().map(|image| Ok((image, semaphore(&self.gpu)?)));
        self.images = images.collect::<Result<_, GpuError>>()?;
        self.wants_remaking = false;
        Ok(())
    }

    fn wait_for_queue(&self) -> Result<(), vk::Result> {
        // SAFETY: the queue is locked.
        unsafe { self.gpu.device.queue_wait_idle(*self.gpu.queue()) }
    }

    /// Records a copy of `picture`, RGBA8 UNORM with sRGB bytes, stretched over the window. Follow
    /// the submission with [`Self::present`]. It records nothing if no image can be had.
    pub fn record(&mut self, recorder: &mut Recorder<'_>, picture: &Image) -> Result<(), GpuError> {
        assert!(self.pending.is_none() && recorder.handover.is_none(), "one picture a submission");
        if self.images.is_empty() {
            return Ok(());
        } else if SRGB.contains(&self.format.format) {
            self.reinterpret(recorder, picture)?;
        }
        let acquired = self.acquired[recorder.slot()].raw;
        let Some(index) = self.acquire(acquired)? else { return Ok(()) };
        let (image, filled) = &self.images[index as usize];
        recorder.handover = Some(Handover { acquired, filled: filled.raw });
        self.pending = Some(Pending { index, acquired, submission: self.gpu.next_submission() });

        let from = self.as_srgb.as_ref().unwrap_or(picture);
        let whole = |size: [u32; 2]| {
            [vk::Offset3D::default(), vk::Offset3D { x: size[0] as i32, y: size[1] as i32, z: 1 }]
        };
        let level = from.copy_region(0, 0).image_subresource;
        let blit = vk::ImageBlit {
            src_subresource: level,
            src_offsets: whole(from.size()),
            dst_subresource: level,
            dst_offsets: whole(self.size),
        };
        let (source, target) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        let barrier = vk::ImageMemoryBarrier2::default()
            .image(*image)
            .subresource_range(from.range)
            .src_stage_mask(Handover::STAGE);
        let before = [barrier
            .dst_stage_mask(Handover::STAGE)
            .dst_access_mask(Access::TRANSFER_WRITE)
            .new_layout(target)];
        let after = [barrier
            .src_access_mask(Access::TRANSFER_WRITE)
            .dst_stage_mask(Stages::ALL_COMMANDS)
            .old_layout(target)
            .new_layout(Layout::PRESENT_SRC_KHR)];
        // SAFETY: the image is acquired, and its first barrier is chained to the semaphore's wait.
        recorder.pass(c"present", Stages::ALL_TRANSFER, &[(from, source)], |device, cb| unsafe {
            let info = vk::DependencyInfo::default();
            device.cmd_pipeline_barrier2(cb, &info.image_memory_barriers(&before));
            let nearest = vk::Filter::NEAREST;
            device.cmd_blit_image(cb, from.handle.raw, source, *image, target, &[blit], nearest);
            device.cmd_pipeline_barrier2(cb, &info.image_memory_barriers(&after));
        });
        Ok(())
    }

    /// A blit to an sRGB format encodes, so it must start from an image that it decodes.
    fn reinterpret(&mut self, recorder: &mut Recorder<'_>, from: &Image) -> Result<(), GpuError> {
        let to = match self.as_srgb.take() {
            Some(image) if image.size() == from.size() => image,
            _ => {
                let spec = ImageSpec::target("window", vk::Format::R8G8B8A8_SRGB, from.size());
                Image::new(&self.gpu, ImageSpec { layers: Some(1), ..spec })?
            }
        };
        let region = from.copy_region(0, 0);
        let copy = vk::ImageCopy::default()
            .src_subresource(region.image_subresource)
            .dst_subresource(region.image_subresource)
            .extent(region.image_extent);
        let (source, target) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        let images = [(from, source), (&to, target)];
        // SAFETY: both images have the same size and 4-byte texels, and are in these layouts.
        recorder.pass(c"as sRGB", Stages::ALL_TRANSFER, &images, |device, commands| unsafe {
            device.cmd_copy_image(
                commands,
                from.handle.raw,
                source,
                to.handle.raw,
                target,
                &[copy],
            );
        });
        self.as_srgb = Some(to);
        Ok(())
    }

    fn acquire(&mut self, signal: vk::Semaphore) -> Result<Option<u32>, GpuError> {
        let _zone = zone!("acquire");
        // SAFETY: the last submission that waited for this semaphore has finished.
        let outcome = unsafe {
            self.swapchains.acquire_next_image(
                self.raw,
                ACQUIRE_TIMEOUT_NS,
                signal,
                vk::Fence::null(),
            )
        };
        match outcome {
            Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => Ok(None),
            _ => self
                .note_outcome(outcome.map(|(_, suboptimal)| suboptimal))
                .map(|()| outcome.ok().map(|ok| ok.0)),
        }
    }

    /// Shows what [`Self::record`] recorded, once that has been submitted.
    pub fn present(&mut self) -> Result<(), GpuError> {
        let Some(Pending { index, .. }) = self.pending.take() else { return Ok(()) };
        let _zone = zone!("present");
        let (waits, chains, indices) = ([self.images[index as usize].1.raw], [self.raw], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&chains)
            .image_indices(&indices);
        // SAFETY: the queue is locked, and the submission that signals the semaphore is on it.
        let outcome = unsafe { self.swapchains.queue_present(*self.gpu.queue(), &info) };
        self.note_outcome(outcome)
    }

    /// Suboptimal images still work until they are remade. Outdated ones do not.
    fn note_outcome(&mut self, is_suboptimal: Result<bool, vk::Result>) -> Result<(), GpuError> {
        self.wants_remaking |= is_suboptimal != Ok(false);
        if is_suboptimal == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
            self.wait_for_queue()?;
            self.images.clear();
            return Ok(());
        }
        Ok(is_suboptimal.map(drop)?)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // A lost device fails these waits, and has stopped working just the same.
        if let Some(pending) = self.pending.take_if(|p| p.submission == self.gpu.next_submission())
        {
            // Its frame failed, and a semaphore must not be destroyed with a signal on its way.
            let waits = [vk::SemaphoreSubmitInfo::default()
                .semaphore(pending.acquired)
                .stage_mask(Stages::ALL_COMMANDS)];
            let info = [vk::SubmitInfo2::default().wait_semaphore_infos(&waits)];
            // SAFETY: the queue is locked, and no submission has waited for this signal.
            let _ = unsafe {
                self.gpu.device.queue_submit2(*self.gpu.queue(), &info, vk::Fence::null())
            };
        }
        let _ = self.wait_for_queue();
        // SAFETY: the queue is done with the images, and the window is still there.
        unsafe {
            self.swapchains.destroy_swapchain(self.raw, None);
            self.surfaces.destroy_surface(self.surface, None);
        }
    }
}
