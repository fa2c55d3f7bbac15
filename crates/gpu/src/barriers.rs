//! Places the barriers of one submission, and counts them.
//!
//! Every barrier is global, and waits for the stages of the pass before. So the barriers form a chain,
//! and a command sees all that was written before the last one. Copies and dispatches declare what they
//! access, and need no barrier between them until two of them conflict.

use std::cell::{Cell, RefCell};

use ash::vk::{self, PipelineStageFlags2 as Stages};

use crate::pass::Commands;
use crate::{Address, Image};

/// The state of the chain within one submission.
pub(crate) struct Barriers {
    /// The stages of the last pass.
    pub(crate) stages: Cell<Stages>,
    pub(crate) count: Cell<u32>,
    /// The declared accesses since the last barrier.
    pending: RefCell<Vec<Address>>,
}

impl Barriers {
    /// The chain of a submission that follows a pass in `stages`.
    pub(crate) fn after(stages: Stages) -> Self {
        Self { stages: stages.into(), count: 0.into(), pending: RefCell::default() }
    }
}

impl Commands<'_> {
    /// Starts a pass that runs in `stages`, and needs `images` in the given layouts.
    pub(crate) fn begin_pass(&self, stages: Stages, images: &[(&Image, vk::ImageLayout)]) {
        let before = self.barriers.stages.replace(stages);
        let memory = barrier_between(before, stages);
        let transition = |&(image, layout): &(&Image, _)| {
            let from = image.layout.replace(layout);
            (from != layout).then(|| {
                vk::ImageMemoryBarrier2::default()
                    .src_stage_mask(memory.src_stage_mask)
                    .src_access_mask(memory.src_access_mask)
                    .dst_stage_mask(memory.dst_stage_mask)
                    .dst_access_mask(memory.dst_access_mask)
                    .old_layout(from)
                    .new_layout(layout)
                    .image(image.handle.raw)
                    .subresource_range(image.range)
            })
        };
        let transitions = Vec::from_iter(images.iter().filter_map(transition));
        // Accesses to images are not declared one by one, but dispatches only read images.
        let is_declared = match stages {
            Stages::COMPUTE_SHADER => transitions.is_empty(),
            Stages::ALL_TRANSFER => images.is_empty(),
            _ => false,
        };
        if !(is_declared && stages == before && self.barriers.count.get() > 0) {
            self.global_barrier(memory, &transitions);
        }
    }

    /// Declares the accesses of the next copy or dispatch, and records a barrier if they make a hazard.
    pub(crate) fn declare(&self, accesses: &[Address]) {
        let Barriers { stages, pending, .. } = self.barriers;
        if accesses.iter().any(|new| pending.borrow().iter().any(|old| new.conflicts_with(old))) {
            self.global_barrier(barrier_between(stages.get(), stages.get()), &[]);
        }
        pending.borrow_mut().extend(accesses);
    }

    fn global_barrier(
        &self,
        memory: vk::MemoryBarrier2<'_>,
        images: &[vk::ImageMemoryBarrier2<'_>],
    ) {
        let memory = [memory];
        self.barrier(
            vk::DependencyInfo::default().memory_barriers(&memory).image_memory_barriers(images),
        );
        self.barriers.pending.borrow_mut().clear();
    }

    /// Records one barrier, outside any rendering.
    pub(crate) fn barrier(&self, info: vk::DependencyInfo<'_>) {
        self.barriers.count.update(|count| count + 1);
        // SAFETY: the command buffer is recording, and only `Recorder::draw` begins rendering.
        unsafe { self.device.cmd_pipeline_barrier2(self.commands, &info) };
    }
}

/// A barrier that makes all writes of the stages `from` visible to all accesses of the stages `to`.
fn barrier_between(from: Stages, to: Stages) -> vk::MemoryBarrier2<'static> {
    // A dispatch may be indirect.
    let to = if to == Stages::COMPUTE_SHADER { to | Stages::DRAW_INDIRECT } else { to };
    vk::MemoryBarrier2::default()
        .src_stage_mask(from)
        .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
        .dst_stage_mask(to)
        .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
}
