//! Transfer passes and compute passes, and the commands that each can record.

use std::ffi::CStr;

use ash::vk::{self, ImageLayout as Layout, PipelineStageFlags2 as Stages};
use farfield_shaders::constants::{MAX_WORKGROUPS, PUSH_BYTES};
use farfield_shaders::shared::Shared;

use crate::barriers::Barriers;
use crate::bindings::STAGES;
use crate::{Address, Bindings, Buffer, Image, Pipeline, Recorder};

pub(crate) fn in_layout<'a>(images: &[&'a Image], layout: Layout) -> Vec<(&'a Image, Layout)> {
    images.iter().map(|&image| (image, layout)).collect()
}

impl Recorder<'_> {
    /// Records a pass of buffer copies.
    pub fn transfer(&mut self, name: &'static CStr, record: impl FnOnce(&Transfer<'_>)) {
        self.transfer_images(name, [&[]; 2], record);
    }

    /// Records a pass of copies that may also read the images `sources` and write `targets`.
    pub fn transfer_images(
        &mut self,
        name: &'static CStr,
        [sources, targets]: [&[&Image]; 2],
        record: impl FnOnce(&Transfer<'_>),
    ) {
        let mut images = in_layout(sources, Layout::TRANSFER_SRC_OPTIMAL);
        images.extend(in_layout(targets, Layout::TRANSFER_DST_OPTIMAL));
        self.pass(name, Stages::ALL_TRANSFER, &images, |pass| record(&Transfer(pass)));
    }

    /// Records a pass of dispatches, which may sample the images `reads`.
    pub fn compute(
        &mut self,
        name: &'static CStr,
        reads: &[&Image],
        record: impl FnOnce(&Compute<'_>),
    ) {
        let images = in_layout(reads, Layout::READ_ONLY_OPTIMAL);
        self.pass(name, Stages::COMPUTE_SHADER, &images, |pass| record(&Compute(pass)));
    }
}

/// A command buffer that is recording a pass.
#[derive(Clone, Copy)]
pub(crate) struct Commands<'a> {
    pub(crate) device: &'a ash::Device,
    pub(crate) commands: vk::CommandBuffer,
    pub(crate) barriers: &'a Barriers,
}

impl Commands<'_> {
    /// Binds a pipeline with its push constants, and shows `declare` every address among them.
    pub(crate) fn bind<T: Shared<Address>>(
        &self,
        at: vk::PipelineBindPoint,
        pipeline: &Pipeline,
        set: Option<&Bindings>,
        push: &T,
        mut declare: impl FnMut(&Address),
    ) {
        // Shaders rely on the last word being 0: see `shared/frame.glsl`.
        const { assert!(T::BYTES + 4 <= PUSH_BYTES as usize) };
        let mut bytes = [0; PUSH_BYTES as usize];
        T::encode(std::slice::from_ref(push), &mut bytes, &mut |address| {
            declare(address);
            address.number()
        });
        pipeline.note_use();
        let Self { device, commands, .. } = *self;
        // SAFETY: the command buffer is recording, and every layout has room for the constants.
        unsafe {
            device.cmd_bind_pipeline(commands, at, pipeline.handle);
            if let Some(set) = set {
                device.cmd_bind_descriptor_sets(commands, at, set.layout, 0, &[set.set], &[]);
            }
            device.cmd_push_constants(commands, pipeline.layout, STAGES, 0, &bytes);
        }
    }
}

/// The commands of a transfer pass. A copy that conflicts with an earlier one gets a barrier before it.
pub struct Transfer<'a>(Commands<'a>);

impl Transfer<'_> {
    /// Copies ranges from one buffer to another.
    pub fn copy(&self, from: &Buffer, to: &Buffer, ranges: &[vk::BufferCopy]) {
        let fits = |r: &vk::BufferCopy| {
            r.src_offset + r.size <= from.bytes() && r.dst_offset + r.size <= to.bytes()
        };
        assert!(ranges.iter().all(|range| range.size > 0 && fits(range)));
        let Commands { device, commands, .. } = self.0;
        if !ranges.is_empty() {
            self.0.declare(&[from.reads(), to.writes()]);
            // SAFETY: the ranges were checked above.
            unsafe { device.cmd_copy_buffer(commands, from.handle.raw, to.handle.raw, ranges) };
        }
    }

    /// Copies all of one buffer to the start of another.
    pub fn copy_all(&self, from: &Buffer, to: &Buffer) {
        self.copy(from, to, &[vk::BufferCopy::default().size(from.bytes())]);
    }

    /// Sets a whole buffer to zero.
    pub fn zero(&self, buffer: &Buffer) {
        self.0.declare(&[buffer.writes()]);
        let Commands { device, commands, .. } = self.0;
        // SAFETY: the command buffer is recording.
        unsafe { device.cmd_fill_buffer(commands, buffer.handle.raw, 0, vk::WHOLE_SIZE, 0) };
    }

    /// Fills an image of 4-byte texels from a buffer that holds its mip levels one after another.
    pub fn fill_image(&self, from: &Buffer, to: &Image) {
        self.0.declare(&[from.reads()]);
        let mut offset = 0;
        let regions = (0..to.range.level_count).map(|mip| {
            let region = to.copy_region(mip, offset);
            let vk::Extent3D { width, height, .. } = region.image_extent;
            offset += 4 * u64::from(width * height * to.range.layer_count);
            region
        });
        let (regions, layout) = (Vec::from_iter(regions), to.layout.get());
        assert!(offset <= from.bytes() && layout == Layout::TRANSFER_DST_OPTIMAL);
        let (Commands { device, commands, .. }, from, to) =
            (self.0, from.handle.raw, to.handle.raw);
        // SAFETY: the size and the layout were checked above.
        unsafe { device.cmd_copy_buffer_to_image(commands, from, to, layout, &regions) };
    }

    /// Copies an image of 4-byte texels to a buffer, top row first.
    pub fn read_image(&self, from: &Image, to: &Buffer) {
        let ([width, height], layout) = (from.size().map(u64::from), from.layout.get());
        assert!(4 * width * height <= to.bytes() && layout == Layout::TRANSFER_SRC_OPTIMAL);
        self.0.declare(&[to.writes()]);
        let regions = [from.copy_region(0, 0)];
        let (Commands { device, commands, .. }, from, to) =
            (self.0, from.handle.raw, to.handle.raw);
        // SAFETY: the size and the layout were checked above.
        unsafe { device.cmd_copy_image_to_buffer(commands, from, layout, to, &regions) };
    }

    /// Scales a colour image to fill another.
    pub fn blit(&self, from: &Image, to: &Image) {
        let (source, target) = (from.layout.get(), to.layout.get());
        assert!(source == Layout::TRANSFER_SRC_OPTIMAL && target == Layout::TRANSFER_DST_OPTIMAL);
        let (Commands { device, commands, .. }, blit) = (self.0, [from.blit_to(to.size())]);
        let (from, to, filter) = (from.handle.raw, to.handle.raw, vk::Filter::LINEAR);
        // SAFETY: both images are in the right layouts, and the region is the whole of each.
        unsafe { device.cmd_blit_image(commands, from, source, to, target, &blit, filter) };
    }
}

/// The commands of a compute pass. A dispatch whose [`Address`]es conflict with those of an earlier
/// dispatch gets a barrier before it.
pub struct Compute<'a>(Commands<'a>);

impl Compute<'_> {
    /// Runs `groups` workgroups along x and y, with `push` as the push constants.
    pub fn dispatch(
        &self,
        pipeline: &Pipeline,
        set: Option<&Bindings>,
        push: &impl Shared<Address>,
        [x, y]: [u32; 2],
    ) {
        assert!(x.max(y) <= MAX_WORKGROUPS, "more workgroups than Vulkan promises");
        self.prepare(pipeline, set, push, Vec::new());
        // SAFETY: a compute pipeline is bound.
        unsafe { self.0.device.cmd_dispatch(self.0.commands, x, y, 1) };
    }

    /// Runs as many workgroups as the three words at byte `at` of the buffer `groups` say.
    pub fn dispatch_indirect(
        &self,
        pipeline: &Pipeline,
        set: Option<&Bindings>,
        push: &impl Shared<Address>,
        (groups, at): (&Buffer, u64),
    ) {
        assert!(groups.bytes() >= at + size_of::<vk::DispatchIndirectCommand>() as u64);
        self.prepare(pipeline, set, push, vec![groups.reads()]);
        // SAFETY: a compute pipeline is bound, and the size was checked above.
        unsafe { self.0.device.cmd_dispatch_indirect(self.0.commands, groups.handle.raw, at) };
    }

    /// Binds the next dispatch, and records a barrier if `push` or `accesses` make a hazard.
    fn prepare(
        &self,
        pipeline: &Pipeline,
        set: Option<&Bindings>,
        push: &impl Shared<Address>,
        mut accesses: Vec<Address>,
    ) {
        self.0.bind(vk::PipelineBindPoint::COMPUTE, pipeline, set, push, |&a| accesses.push(a));
        self.0.declare(&accesses);
    }
}

#[cfg(test)]
mod tests;
