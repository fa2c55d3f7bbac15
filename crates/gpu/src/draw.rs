//! Passes of draws, and the commands that they can record.

use std::ffi::CStr;
use std::ops::Range;

use ash::vk::{self, ImageLayout as Layout, PipelineStageFlags2 as Stages};
use bytemuck::Pod;

use crate::pass::{Commands, in_layout};
use crate::{Bindings, Buffer, Feature, Gpu, Image, Pipeline, Recorder};

/// An image to draw to, and what it starts as.
#[derive(Clone, Copy)]
pub struct Attachment<'a> {
    /// A colour image, or a depth one.
    pub image: &'a Image,
    /// The value of every channel, or `None` to keep what it holds.
    pub clear: Option<f32>,
}

impl Attachment<'_> {
    fn is_depth(&self) -> bool {
        self.image.range.aspect_mask == vk::ImageAspectFlags::DEPTH
    }

    fn layout(&self) -> Layout {
        if self.is_depth() {
            Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL
        } else {
            Layout::COLOR_ATTACHMENT_OPTIMAL
        }
    }

    fn info(&self) -> vk::RenderingAttachmentInfo<'static> {
        let value = self.clear.unwrap_or(0.0);
        let value = match self.is_depth() {
            true => vk::ClearValue {
                depth_stencil: vk::ClearDepthStencilValue { depth: value, stencil: 0 },
            },
            false => vk::ClearValue { color: vk::ClearColorValue { float32: [value; 4] } },
        };
        vk::RenderingAttachmentInfo::default()
            .image_view(self.image.view.raw)
            .image_layout(self.layout())
            .load_op(self.clear.map_or(vk::AttachmentLoadOp::LOAD, |_| vk::AttachmentLoadOp::CLEAR))
            .store_op(vk::AttachmentStoreOp::STORE)
            .clear_value(value)
    }
}

impl Recorder<'_> {
    /// A pass of draws over the whole of `attachments`, which may sample the images `reads`.
    pub fn draw(
        &mut self,
        name: &'static CStr,
        attachments: &[Attachment<'_>],
        reads: &[&Image],
        record: impl FnOnce(&Draw<'_>),
    ) {
        let mut images = in_layout(reads, Layout::SHADER_READ_ONLY_OPTIMAL);
        images.extend(attachments.iter().map(|target| (target.image, target.layout())));
        let colours: Vec<_> =
            attachments.iter().filter(|a| !a.is_depth()).map(Attachment::info).collect();
        let depth = attachments.iter().find(|a| a.is_depth()).map(Attachment::info);
        let [width, height] = attachments[0].image.size();
        let area = vk::Extent2D { width, height }.into();
        let mut info = vk::RenderingInfo::default()
            .render_area(area)
            .layer_count(attachments[0].image.layers())
            .color_attachments(&colours);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }

        let gpu = &attachments[0].image.handle.gpu;
        // SAFETY: the command buffer is recording, and the barrier gave each image its layout.
        self.pass(name, Stages::ALL_GRAPHICS, &images, |device, commands| unsafe {
            device.cmd_begin_rendering(commands, &info);
            let pass = Draw(Commands { device, commands }, gpu);
            pass.cover(area);
            record(&pass);
            device.cmd_end_rendering(commands);
        });
    }
}

/// The commands of a drawing pass.
pub struct Draw<'a>(Commands<'a>, &'a Gpu);

impl Draw<'_> {
    /// Chooses what the draws after this use, with `push` as the push constants.
    pub fn bind<T: Pod>(&self, pipeline: &Pipeline, set: &Bindings, push: &T) {
        self.0.bind(vk::PipelineBindPoint::GRAPHICS, pipeline, Some(set), push);
    }

    /// Chooses the 32-bit indices of the draws after this.
    pub fn bind_indices(&self, indices: &Buffer) {
        // SAFETY: the command buffer is recording.
        unsafe {
            self.0.device.cmd_bind_index_buffer(
                self.0.commands,
                indices.handle.raw,
                0,
                vk::IndexType::UINT32,
            )
        };
    }

    /// Keeps the draws after this within a rectangle of the attachments, in pixels.
    pub fn clip(&self, [x, y]: [u16; 2], [width, height]: [u16; 2]) {
        let area = vk::Rect2D {
            offset: vk::Offset2D { x: x.into(), y: y.into() },
            extent: vk::Extent2D { width: width.into(), height: height.into() },
        };
        // SAFETY: the command buffer is rendering, and the sums cannot overflow.
        unsafe { self.0.device.cmd_set_scissor(self.0.commands, 0, &[area]) };
    }

    /// Maps the draws after this to the whole of attachments of this size.
    fn cover(&self, area: vk::Rect2D) {
        let vk::Extent2D { width, height } = area.extent;
        let viewport = vk::Viewport::default().width(width as f32).height(height as f32);
        // SAFETY: the command buffer is recording.
        unsafe {
            self.0.device.cmd_set_viewport(self.0.commands, 0, &[viewport.max_depth(1.0)]);
            self.0.device.cmd_set_scissor(self.0.commands, 0, &[area]);
        }
    }

    /// Draws one instance with the first `indices` indices.
    pub fn indexed(&self, indices: u32, first_vertex: u32, instance: u32) {
        // SAFETY: the command buffer is rendering.
        unsafe {
            self.0.device.cmd_draw_indexed(
                self.0.commands,
                indices,
                1,
                0,
                first_vertex as i32,
                instance,
            )
        };
    }

    /// Draws without indices.
    pub fn vertices(&self, vertices: u32, instances: u32) {
        // SAFETY: the command buffer is rendering.
        unsafe { self.0.device.cmd_draw(self.0.commands, vertices, instances, 0, 0) };
    }

    /// Draws the commands numbered `slots`, in as many calls as the device needs, and returns those.
    /// Each call may stop after as many as the `u32` at byte `count_at` of `counts` says, so the
    /// commands beyond that must be empty.
    pub fn indirect(
        &self,
        commands: &Buffer,
        slots: Range<u32>,
        counts: &Buffer,
        count_at: usize,
    ) -> u32 {
        const STRIDE: u32 = size_of::<vk::DrawIndexedIndirectCommand>() as u32;
        let (Self(pass, gpu), offset) = (self, |slot: u32| u64::from(slot) * u64::from(STRIDE));
        assert!(offset(slots.end) <= commands.bytes() && count_at as u64 + 4 <= counts.bytes());
        let (commands, counts, most) =
            (commands.handle.raw, counts.handle.raw, gpu.adapter().most_draws());
        let firsts = slots.clone().step_by(most as usize);
        for first in firsts.clone() {
            let (start, draws) = (offset(first), (slots.end - first).min(most));
            // SAFETY: the ranges were checked above.
            unsafe {
                // The two are never mixed: lavapipe applies the last count to a call without one.
                if gpu.adapter().has(Feature::DrawCount) {
                    pass.device.cmd_draw_indexed_indirect_count(
                        pass.commands,
                        commands,
                        start,
                        counts,
                        count_at as u64,
                        draws,
                        STRIDE,
                    );
                } else {
                    pass.device.cmd_draw_indexed_indirect(
                        pass.commands,
                        commands,
                        start,
                        draws,
                        STRIDE,
                    );
                }
            }
        }
        firsts.len() as u32
    }

    /// Runs as many workgroups of a mesh shader as three words at a byte of `groups` say.
    pub fn mesh_workgroups(&self, groups: &Buffer, at: usize) {
        assert!((at + size_of::<vk::DrawMeshTasksIndirectCommandEXT>()) as u64 <= groups.bytes());
        let driver = self.1.mesh_shaders.as_ref().expect("the device has mesh shaders");
        // SAFETY: the range was checked above.
        unsafe {
            driver.cmd_draw_mesh_tasks_indirect(self.0.commands, groups.handle.raw, at as u64, 1, 0)
        };
    }
}
