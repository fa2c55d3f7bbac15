//! Render passes, and the commands that they can record.

use std::ffi::CStr;
use std::ops::Range;

use ash::vk::{self, ImageLayout as Layout, PipelineStageFlags2 as Stages};
use farfield_shaders::shared::Shared;

use crate::address::Access;
use crate::pass::{Commands, in_layout};
use crate::{Address, Bindings, Buffer, Feature, Gpu, Image, Pipeline, Recorder};

/// What a pass does with the contents that an attachment had.
#[derive(Clone, Copy, PartialEq)]
pub enum Load {
    /// The pass draws over them.
    Keep,
    /// The pass sets every channel to this value first.
    Clear(f32),
    /// The pass writes every pixel that is read later, so they are not needed.
    Discard,
    /// The pass only tests against these depths, and may also sample them.
    ReadOnly,
}

/// An image to draw to, and its load operation.
#[derive(Clone, Copy)]
pub struct Attachment<'a> {
    /// A colour image, or a depth one.
    pub image: &'a Image,
    /// What becomes of the image's contents.
    pub load: Load,
}

impl Image {
    /// The image as an attachment of a pass.
    pub fn attached(&self, load: Load) -> Attachment<'_> {
        Attachment { image: self, load }
    }
}

impl Attachment<'_> {
    fn is_depth(&self) -> bool {
        self.image.range.aspect_mask == vk::ImageAspectFlags::DEPTH
    }

    fn layout(&self) -> Layout {
        if self.load == Load::ReadOnly {
            Layout::READ_ONLY_OPTIMAL
        } else if self.is_depth() {
            Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL
        } else {
            Layout::COLOR_ATTACHMENT_OPTIMAL
        }
    }

    fn info(&self) -> vk::RenderingAttachmentInfo<'static> {
        use vk::{AttachmentLoadOp as LoadOp, AttachmentStoreOp as StoreOp};
        let (load, store, value) = match self.load {
            Load::Keep => (LoadOp::LOAD, StoreOp::STORE, 0.0),
            Load::Clear(value) => (LoadOp::CLEAR, StoreOp::STORE, value),
            Load::Discard => (LoadOp::DONT_CARE, StoreOp::STORE, 0.0),
            Load::ReadOnly => (LoadOp::LOAD, StoreOp::NONE, 0.0),
        };
        let depth_stencil = vk::ClearDepthStencilValue { depth: value, stencil: 0 };
        let value = match self.is_depth() {
            true => vk::ClearValue { depth_stencil },
            false => vk::ClearValue { color: vk::ClearColorValue { float32: [value; 4] } },
        };
        vk::RenderingAttachmentInfo::default()
            .image_view(self.image.view.raw)
            .image_layout(self.layout())
            .load_op(load)
            .store_op(store)
            .clear_value(value)
    }
}

impl Recorder<'_> {
    /// Records a render pass over the whole of the first of `attachments`. It may sample the images `reads`.
    pub fn draw(
        &mut self,
        name: &'static CStr,
        attachments: &[Attachment<'_>],
        reads: &[&Image],
        record: impl FnOnce(&Draw<'_>),
    ) {
        let mut images = in_layout(reads, Layout::READ_ONLY_OPTIMAL);
        images.extend(attachments.iter().map(|target| (target.image, target.layout())));
        let colours: Vec<_> =
            attachments.iter().filter(|a| !a.is_depth()).map(Attachment::info).collect();
        let depth = attachments.iter().find(|a| a.is_depth()).map(Attachment::info);
        let [width, height] = attachments[0].image.size();
        let mut info = vk::RenderingInfo::default()
            .render_area(vk::Extent2D { width, height }.into())
            .layer_count(attachments[0].image.layers())
            .color_attachments(&colours);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }

        let gpu = &attachments[0].image.handle.gpu;
        // SAFETY: the command buffer is recording, and the barrier gave each image its layout.
        self.pass(name, Stages::ALL_GRAPHICS, &images, |pass| unsafe {
            pass.device.cmd_begin_rendering(pass.commands, &info);
            let draw = Draw(pass, gpu);
            draw.restrict_to([width, height]);
            record(&draw);
            pass.device.cmd_end_rendering(pass.commands);
        });
    }
}

/// The commands of a drawing pass.
pub struct Draw<'a>(Commands<'a>, &'a Gpu);

impl Draw<'_> {
    /// Binds the pipeline, descriptor set and push constants of the following draws.
    ///
    /// Vulkan has no buffer barrier between the draws of one pass, so this panics if `push` holds
    /// an address from [`Buffer::writes`].
    pub fn bind(&self, pipeline: &Pipeline, set: &Bindings, push: &impl Shared<Address>) {
        self.0.bind(vk::PipelineBindPoint::GRAPHICS, pipeline, Some(set), push, |address| {
            assert!(address.access != Access::Write, "a draw may not write a buffer");
        });
    }

    /// Binds a buffer of 32-bit indices.
    pub fn bind_indices(&self, indices: &Buffer) {
        let (Commands { device, commands, .. }, raw) = (&self.0, indices.handle.raw);
        // SAFETY: the command buffer is recording.
        unsafe { device.cmd_bind_index_buffer(*commands, raw, 0, vk::IndexType::UINT32) };
    }

    /// Makes the viewport the top left corner of the targets, with this size.
    pub fn restrict_to(&self, [width, height]: [u32; 2]) {
        let viewport = vk::Viewport::default().width(width as f32).height(height as f32);
        let (Commands { device, commands, .. }, area) = (self.0, vk::Extent2D { width, height });
        // SAFETY: the command buffer is rendering.
        unsafe {
            device.cmd_set_viewport(commands, 0, &[viewport.max_depth(1.0)]);
            device.cmd_set_scissor(commands, 0, &[area.into()]);
        }
    }

    /// Sets the scissor rectangle, in pixels.
    pub fn clip(&self, [x, y]: [u16; 2], [width, height]: [u16; 2]) {
        let area = vk::Rect2D {
            offset: vk::Offset2D { x: x.into(), y: y.into() },
            extent: vk::Extent2D { width: width.into(), height: height.into() },
        };
        // SAFETY: the command buffer is rendering, and the sums cannot overflow.
        unsafe { self.0.device.cmd_set_scissor(self.0.commands, 0, &[area]) };
    }

    /// Draws one instance with the first `indices` indices.
    pub fn indexed(&self, indices: u32, first_vertex: u32, instance: u32) {
        let Commands { device, commands, .. } = self.0;
        // SAFETY: the command buffer is rendering.
        unsafe { device.cmd_draw_indexed(commands, indices, 1, 0, first_vertex as i32, instance) };
    }

    /// Draws without indices.
    pub fn vertices(&self, vertices: u32, instances: u32) {
        // SAFETY: the command buffer is rendering.
        unsafe { self.0.device.cmd_draw(self.0.commands, vertices, instances, 0, 0) };
    }

    /// A multi-draw of the indirect commands numbered `slots`. Returns how many draw calls the
    /// device needed for it.
    ///
    /// The draw count is the `u32` at byte `count_at` of `counts`. A device may ignore it, so the
    /// commands beyond the count must be empty.
    pub fn indirect(
        &self,
        commands: &Buffer,
        slots: Range<u32>,
        counts: &Buffer,
        count_at: usize,
    ) -> u32 {
        const STRIDE: u32 = size_of::<vk::DrawIndexedIndirectCommand>() as u32;
        let (Commands { device, commands: cb, .. }, adapter) = (&self.0, self.1.adapter());
        let (offset, at) = (|slot: u32| u64::from(slot) * u64::from(STRIDE), count_at as u64);
        assert!(offset(slots.end) <= commands.bytes() && at + 4 <= counts.bytes());
        let (raw, counts, most) = (commands.handle.raw, counts.handle.raw, adapter.most_draws());
        let firsts = slots.clone().step_by(most as usize);
        for first in firsts.clone() {
            let (start, n) = (offset(first), (slots.end - first).min(most));
            // SAFETY: the ranges were checked above.
            unsafe {
                // Calls with and without a count are never mixed: lavapipe applies the last count
                // to both.
                if adapter.has(Feature::DrawCount) {
                    device.cmd_draw_indexed_indirect_count(*cb, raw, start, counts, at, n, STRIDE);
                } else {
                    device.cmd_draw_indexed_indirect(*cb, raw, start, n, STRIDE);
                }
            }
        }
        firsts.len() as u32
    }

    /// Runs the bound mesh shader, with the workgroup counts at byte `at` of `groups`.
    pub fn mesh_workgroups(&self, groups: &Buffer, at: usize) {
        assert!((at + size_of::<vk::DrawMeshTasksIndirectCommandEXT>()) as u64 <= groups.bytes());
        let driver = self.1.mesh_shaders.as_ref().expect("the device has mesh shaders");
        let (commands, groups) = (self.0.commands, groups.handle.raw);
        // SAFETY: the range was checked above.
        unsafe { driver.cmd_draw_mesh_tasks_indirect(commands, groups, at as u64, 1, 0) };
    }
}
