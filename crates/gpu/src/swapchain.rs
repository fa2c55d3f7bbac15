//! Presenting finished pictures in a window.
//!
//! A frame calls `acquire`, `record` and `present`. All waiting is in `acquire`, so that the caller
//! can read its input after the wait.
//!
//! Acquire semaphores are used in turn, and each is free again once the submission that waited for
//! it has finished. A present semaphore belongs to its image, and is free again once that image has
//! been acquired again. Nothing else tells when a present is done.

use std::collections::VecDeque;
use std::sync::Arc;

use ash::khr;
use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stages};
use farfield_profile::zone;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::device::Handover;
use crate::faults::swapchain_fault;
use crate::owned::Owned;
use crate::surface::{PRESENTATION, SRGB, Surface};
use crate::{FRAMES_IN_FLIGHT, Gpu, Image, ImageSpec, Recorder, Result};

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

/// An image that was acquired, and is still to be presented.
struct Acquired {
    index: u32,
    /// Signalled once the image may be written.
    ready: Owned<vk::Semaphore>,
    /// The submission that writes it, once that has been recorded.
    submission: Option<u64>,
}

/// A window's surface and its images.
pub struct Swapchain {
    /// Declared first, so that it is destroyed before the instance and the window.
    surface: Surface,
    gpu: Arc<Gpu>,
    swapchains: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    format: vk::SurfaceFormatKHR,
    mode: PresentMode,
    size: [u32; 2],
    /// Each image, with the semaphore that its present waits for.
    images: Vec<(vk::Image, Owned<vk::Semaphore>)>,
    /// Semaphores for acquires, the oldest first, each with the last submission that waited for it.
    spare_semaphores: VecDeque<(Owned<vk::Semaphore>, u64)>,
    /// A copy of the picture's bytes in an sRGB format, for a surface that offers no UNORM format.
    as_srgb: Option<Image>,
    acquired: Option<Acquired>,
    wants_remaking: bool,
    _window: Arc<dyn HasWindowHandle>,
}

fn semaphore(gpu: &Arc<Gpu>) -> Result<Owned<vk::Semaphore>> {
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
    ) -> Result<Self> {
        assert!(gpu.windowed, "the device was opened without windows");
        let (instance, adapter) = (&gpu.instance, gpu.adapter());
        let unable = || adapter.lacks(PRESENTATION);
        // SAFETY: the swapchain keeps the device's instance and the window until the surface has gone.
        let surface = unsafe { Surface::new(instance, window) }?.ok_or_else(unable)?;
        let format =
            surface.format_for(adapter.physical, adapter.queue_family).ok_or_else(unable)?;
        let (functions, physical, raw) = (&surface.functions, adapter.physical, surface.raw);
        // SAFETY: the device supports the surface, since it has a format for it.
        let modes = unsafe { functions.get_physical_device_surface_present_modes(physical, raw) }?;
        let spare_semaphores = (0..FRAMES_IN_FLIGHT).map(|_| Ok((semaphore(gpu)?, 0)));
        Ok(Self {
            surface,
            gpu: Arc::clone(gpu),
            swapchains: khr::swapchain::Device::new(&instance.raw, &gpu.device),
            raw: vk::SwapchainKHR::null(),
            format,
            mode: if modes.contains(&mode.raw()) { mode } else { PresentMode::Fifo },
            size: [0; 2],
            images: Vec::new(),
            spare_semaphores: spare_semaphores.collect::<Result<_>>()?,
            as_srgb: None,
            acquired: None,
            wants_remaking: true,
            _window: window.clone(),
        })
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
    /// without area gets none. Call it between submissions. While an image is acquired, it does nothing.
    pub fn fit(&mut self, window_size: [u32; 2]) -> Result<()> {
        if self.acquired.is_some() || (!self.wants_remaking && window_size == self.size) {
            return Ok(());
        }
        let _zone = zone!("make swapchain");
        self.wait_for_queue()?;
        self.images.clear();
        let (Surface { raw, functions }, physical) = (&self.surface, self.gpu.adapter().physical);
        // SAFETY: the surface is alive.
        let able = unsafe { functions.get_physical_device_surface_capabilities(physical, *raw) }?;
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
            .surface(self.surface.raw)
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
        let images = images.into_iter().map(|image| Ok((image, semaphore(&self.gpu)?)));
        self.images = images.collect::<Result<_>>()?;
        self.wants_remaking = false;
        Ok(())
    }

    fn wait_for_queue(&self) -> Result<(), vk::Result> {
        // SAFETY: the queue is locked.
        unsafe { self.gpu.device.queue_wait_idle(*self.gpu.queue()) }
    }

    /// Waits until the GPU has room for another frame and the window has an image for it. Returns
    /// whether an image is now acquired. If one already was, it returns at once.
    pub fn acquire(&mut self) -> Result<bool> {
        if self.acquired.is_some() || self.images.is_empty() {
            return Ok(self.acquired.is_some());
        }
        let _zone = zone!("acquire");
        let (ready, last_use) = &self.spare_semaphores[0];
        self.gpu.wait_for(*last_use)?;
        // SAFETY: the last submission that waited for this semaphore has finished.
        let outcome = swapchain_fault("acquire").and_then(|()| unsafe {
            let no_fence = vk::Fence::null();
            self.swapchains.acquire_next_image(self.raw, ACQUIRE_TIMEOUT_NS, ready.raw, no_fence)
        });
        match outcome {
            Ok((index, _)) => {
                let (ready, _) = self.spare_semaphores.pop_front().expect("it was just used");
                self.acquired = Some(Acquired { index, ready, submission: None });
            }
            Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => return Ok(false),
            Err(_) => {}
        }
        self.note_outcome(outcome.map(|(_, is_suboptimal)| is_suboptimal))
    }

    /// Records a copy of `picture`, RGBA8 UNORM with sRGB bytes, stretched over the acquired image.
    /// Follow the submission with [`Self::present`]. Panics unless an image is acquired.
    pub fn record(&mut self, recorder: &mut Recorder<'_>, picture: &Image) -> Result<()> {
        assert!(recorder.handover.is_none(), "one picture a submission");
        if SRGB.contains(&self.format.format) {
            self.reinterpret(recorder, picture)?;
        }
        let acquired = self.acquired.as_mut().filter(|image| image.submission.is_none());
        let acquired = acquired.expect("an image is acquired for each picture");
        let (image, filled) = &self.images[acquired.index as usize];
        recorder.handover = Some(Handover { acquired: acquired.ready.raw, filled: filled.raw });
        acquired.submission = Some(self.gpu.next_submission());

        let from = self.as_srgb.as_ref().unwrap_or(picture);
        let blit = from.blit_to(self.size);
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
        recorder.pass(c"present", Stages::ALL_TRANSFER, &[(from, source)], |pass| unsafe {
            let info = vk::DependencyInfo::default();
            pass.barrier(info.image_memory_barriers(&before));
            let nearest = vk::Filter::NEAREST;
            pass.device.cmd_blit_image(
                pass.commands,
                from.handle.raw,
                source,
                *image,
                target,
                &[blit],
                nearest,
            );
            pass.barrier(info.image_memory_barriers(&after));
        });
        Ok(())
    }

    /// Copies the picture into `as_srgb`. A blit to an sRGB surface encodes colours, so its source
    /// must be an image that the blit decodes.
    fn reinterpret(&mut self, recorder: &mut Recorder<'_>, from: &Image) -> Result<()> {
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
        recorder.pass(c"as sRGB", Stages::ALL_TRANSFER, &images, |pass| unsafe {
            let (from, to) = (from.handle.raw, to.handle.raw);
            pass.device.cmd_copy_image(pass.commands, from, source, to, target, &[copy]);
        });
        self.as_srgb = Some(to);
        Ok(())
    }

    /// Shows what [`Self::record`] recorded, once that has been submitted. Returns whether the
    /// window took the image, which it does not if the swapchain is out of date.
    pub fn present(&mut self) -> Result<bool> {
        let Some(Acquired { index, ready, submission: Some(submission) }) = self.acquired.take()
        else {
            panic!("a picture is recorded before it is presented")
        };
        self.spare_semaphores.push_back((ready, submission));
        let _zone = zone!("present");
        let (waits, chains, indices) = ([self.images[index as usize].1.raw], [self.raw], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&chains)
            .image_indices(&indices);
        // SAFETY: the queue is locked, and the submission that signals the semaphore is on it.
        let outcome = swapchain_fault("present")
            .and_then(|()| unsafe { self.swapchains.queue_present(*self.gpu.queue(), &info) });
        self.note_outcome(outcome)
    }

    /// Returns whether the images still work. Suboptimal ones do until they are remade.
    fn note_outcome(&mut self, is_suboptimal: Result<bool, vk::Result>) -> Result<bool> {
        self.wants_remaking |= is_suboptimal != Ok(false);
        if is_suboptimal == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
            self.wait_for_queue()?;
            self.images.clear();
            return Ok(false);
        }
        Ok(is_suboptimal.map(|_| true)?)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // A lost device fails these waits, and has stopped working just the same.
        let is_unsubmitted =
            |image: &&Acquired| image.submission.is_none_or(|n| n == self.gpu.next_submission());
        if let Some(image) = self.acquired.as_ref().filter(is_unsubmitted) {
            // A semaphore must not be destroyed with a signal on its way.
            let waits = [vk::SemaphoreSubmitInfo::default()
                .semaphore(image.ready.raw)
                .stage_mask(Stages::ALL_COMMANDS)];
            let info = [vk::SubmitInfo2::default().wait_semaphore_infos(&waits)];
            // SAFETY: the queue is locked, and no submission has waited for this signal.
            let _ = unsafe {
                self.gpu.device.queue_submit2(*self.gpu.queue(), &info, vk::Fence::null())
            };
        }
        let _ = self.wait_for_queue();
        // SAFETY: the queue is done with the images, and the window is still there.
        unsafe { self.swapchains.destroy_swapchain(self.raw, None) };
    }
}
