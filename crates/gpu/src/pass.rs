//! Passes of copies and of dispatches, and the commands that each can record.
//!
//! Ranges of buffers are checked here. What shaders do with an address is up to their authors.

use std::ffi::CStr;

use ash::vk::{self, ImageLayout as Layout, PipelineStageFlags2 as Stages};
use bytemuck::Pod;
use farfield_shaders::constants::{MAX_WORKGROUPS, PUSH_BYTES};

use crate::bindings::STAGES;
use crate::frames::barrier_between;
use crate::{Bindings, Buffer, Image, Pipeline, Recorder};

pub(crate) fn in_layout<'a>(images: &[&'a Image], layout: Layout) -> Vec<(&'a Image, Layout)> {
    images.iter().map(|&image| (image, layout)).collect()
}

impl Recorder<'_> {
    /// A pass of copies, which may read the images `sources` and write the images `targets`.
    /// Its copies must not touch what another of them writes.
    pub fn transfer(
        &mut self,
        name: &'static CStr,
        [sources, targets]: [&[&Image]; 2],
        record: impl FnOnce(&Transfer<'_>),
    ) {
        let mut images = in_layout(sources, Layout::TRANSFER_SRC_OPTIMAL);
        images.extend(in_layout(targets, Layout::TRANSFER_DST_OPTIMAL));
        self.pass(name, Stages::ALL_TRANSFER, &images, |device, commands| {
            record(&Transfer(Commands { device, commands }));
        });
    }

    /// A pass of dispatches, which may sample the images `reads`.
    pub fn compute(
        &mut self,
        name: &'static CStr,
        reads: &[&Image],
        record: impl FnOnce(&Compute<'_>),
    ) {
        let images = in_layout(reads, Layout::SHADER_READ_ONLY_OPTIMAL);
        self.pass(name, Stages::COMPUTE_SHADER, &images, |device, commands| {
            record(&Compute(Commands { device, commands }));
        });
    }
}

/// A command buffer that is recording a pass.
pub(crate) struct Commands<'a> {
    pub(crate) device: &'a ash::Device,
    pub(crate) commands: vk::CommandBuffer,
}

impl Commands<'_> {
    pub(crate) fn bind<T: Pod>(
        &self,
        at: vk::PipelineBindPoint,
        pipeline: &Pipeline,
        set: Option<&Bindings>,
        push: &T,
    ) {
        // Shaders rely on the last word being 0.
        const { assert!(size_of::<T>() + 4 <= PUSH_BYTES as usize) };
        let mut bytes = [0; PUSH_BYTES as usize];
        bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(push));
        // SAFETY: the command buffer is recording, and every layout has room for the constants.
        unsafe {
            self.device.cmd_bind_pipeline(self.commands, at, pipeline.handle.raw);
            if let Some(set) = set {
                self.device.cmd_bind_descriptor_sets(
                    self.commands,
                    at,
                    set.layout,
                    0,
                    &[set.set],
                    &[],
                );
            }
            self.device.cmd_push_constants(self.commands, pipeline.layout, STAGES, 0, &bytes);
        }
    }
}

/// The commands of a transfer pass.
pub struct Transfer<'a>(Commands<'a>);

impl Transfer<'_> {
    /// Copies ranges from one buffer to another.
    pub fn copy(&self, from: &Buffer, to: &Buffer, ranges: &[vk::BufferCopy]) {
        let fits = |r: &vk::BufferCopy| {
            r.src_offset + r.size <= from.bytes() && r.dst_offset + r.size <= to.bytes()
        };
        assert!(ranges.iter().all(|range| range.size > 0 && fits(range)));
        if !ranges.is_empty() {
            // SAFETY: the ranges were checked above.
            unsafe {
                self.0.device.cmd_copy_buffer(
                    self.0.commands,
                    from.handle.raw,
                    to.handle.raw,
                    ranges,
                )
            };
        }
    }

    /// Copies all of one buffer to the start of another.
    pub fn copy_all(&self, from: &Buffer, to: &Buffer) {
        self.copy(from, to, &[vk::BufferCopy::default().size(from.bytes())]);
    }

    /// Sets a whole buffer to zero.
    pub fn zero(&self, buffer: &Buffer) {
        // SAFETY: the command buffer is recording.
        unsafe {
            self.0.device.cmd_fill_buffer(self.0.commands, buffer.handle.raw, 0, vk::WHOLE_SIZE, 0)
        };
    }

    /// Fills every mip level of an image of 4-byte texels, from a buffer that has them in turn.
    pub fn fill_image(&self, from: &Buffer, to: &Image) {
        let mut offset = 0;
        let regions = (0..to.range.level_count).map(|mip| {
            let region = to.copy_region(mip, offset);
            offset += 4 * u64::from(
                region.image_extent.width * region.image_extent.height * to.range.layer_count,
            );
            region
        });
        let (regions, layout) = (Vec::from_iter(regions), to.layout.get());
        assert!(offset <= from.bytes() && layout == Layout::TRANSFER_DST_OPTIMAL);
        // SAFETY: the size and the layout were checked above.
        unsafe {
            self.0.device.cmd_copy_buffer_to_image(
                self.0.commands,
                from.handle.raw,
                to.handle.raw,
                layout,
                &regions,
            );
        }
    }

    /// Copies an image of 4-byte texels to a buffer, top row first.
    pub fn read_image(&self, from: &Image, to: &Buffer) {
        let ([width, height], layout) = (from.size().map(u64::from), from.layout.get());
        assert!(4 * width * height <= to.bytes() && layout == Layout::TRANSFER_SRC_OPTIMAL);
        let regions = [from.copy_region(0, 0)];
        // SAFETY: the size and the layout were checked above.
        unsafe {
            self.0.device.cmd_copy_image_to_buffer(
                self.0.commands,
                from.handle.raw,
                layout,
                to.handle.raw,
                &regions,
            );
        }
    }
}

/// The commands of a compute pass.
pub struct Compute<'a>(Commands<'a>);

impl Compute<'_> {
    /// Runs `groups` workgroups along x and y, with `push` as the push constants.
    pub fn dispatch<T: Pod>(
        &self,
        pipeline: &Pipeline,
        set: Option<&Bindings>,
        push: &T,
        groups: [u32; 2],
    ) {
        assert!(
            groups.iter().all(|&count| count <= MAX_WORKGROUPS),
            "more workgroups than Vulkan promises"
        );
        self.0.bind(vk::PipelineBindPoint::COMPUTE, pipeline, set, push);
        // SAFETY: a compute pipeline is bound.
        unsafe { self.0.device.cmd_dispatch(self.0.commands, groups[0], groups[1], 1) };
    }

    /// Runs as many workgroups as the first three words of `groups` say.
    pub fn dispatch_indirect<T: Pod>(
        &self,
        pipeline: &Pipeline,
        set: &Bindings,
        push: &T,
        groups: &Buffer,
    ) {
        assert!(groups.bytes() >= size_of::<vk::DispatchIndirectCommand>() as u64);
        self.0.bind(vk::PipelineBindPoint::COMPUTE, pipeline, Some(set), push);
        // SAFETY: a compute pipeline is bound, and the size was checked above.
        unsafe { self.0.device.cmd_dispatch_indirect(self.0.commands, groups.handle.raw, 0) };
    }

    /// Makes the dispatches after this wait for those before it, even to read their sizes.
    pub fn barrier(&self) {
        let after = Stages::DRAW_INDIRECT | Stages::COMPUTE_SHADER;
        let memory = [barrier_between(Stages::COMPUTE_SHADER, after)];
        let info = vk::DependencyInfo::default().memory_barriers(&memory);
        // SAFETY: the command buffer is recording, outside any rendering.
        unsafe { self.0.device.cmd_pipeline_barrier2(self.0.commands, &info) };
    }
}
