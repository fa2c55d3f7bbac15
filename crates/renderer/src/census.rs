//! The pass that counts a frame's pixels by level. It runs only when someone wants to know.

use std::sync::Arc;

use farfield_gpu::{
    Bindings, Buffer, FRAMES_IN_FLIGHT, Gpu, GpuError, Layout, Memory, Pipeline, Recorder,
};
use farfield_shaders::constants::PIXEL_GROUP;
use farfield_shaders::shared::CensusPush;

use crate::ByLevel;
use crate::targets::Targets;

pub(crate) struct Census {
    pipeline: Pipeline,
    pixels: Buffer,
    /// For each submission in flight, its copy of the counts, and whether it counted.
    readback: Vec<(Buffer, bool)>,
}

impl Census {
    pub(crate) fn new(gpu: &Arc<Gpu>, layout: &Layout) -> Result<Self, GpuError> {
        let counts = |memory| Buffer::new(gpu, "pixels", size_of::<ByLevel<u32>>() as u64, memory);
        let readback = (0..FRAMES_IN_FLIGHT).map(|_| Ok((counts(Memory::Readback)?, false)));
        Ok(Self {
            pipeline: Pipeline::compute(layout, farfield_shaders::CENSUS_COMP, &[])?,
            pixels: counts(Memory::Device)?,
            readback: readback.collect::<Result<_, GpuError>>()?,
        })
    }

    pub(crate) fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        targets: &Targets,
        bindings: &Bindings,
        is_wanted: bool,
    ) {
        let (readback, has_counted) = &mut self.readback[recorder.slot()];
        *has_counted = is_wanted;
        if is_wanted {
            let push = CensusPush { pixels: self.pixels.address() };
            let groups = targets.size().map(|pixels| pixels.div_ceil(PIXEL_GROUP));
            recorder.transfer(c"census", [&[]; 2], |pass| pass.zero(&self.pixels));
            recorder.compute(c"census", &targets.solid.images(), |pass| {
                pass.dispatch(&self.pipeline, Some(bindings), &push, groups);
            });
            recorder.transfer(c"census", [&[]; 2], |pass| pass.copy_all(&self.pixels, readback));
        }
    }

    /// The counts of the frame of `slot`, once that has finished, or zeros if it made none.
    pub(crate) fn pixels(&self, slot: usize) -> ByLevel<u32> {
        let (readback, has_counted) = &self.readback[slot];
        if *has_counted { readback.read()[0] } else { ByLevel::default() }
    }
}
