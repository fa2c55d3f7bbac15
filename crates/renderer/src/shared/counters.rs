//! Counters that shaders add to during a frame, and that the CPU reads once the frame has finished.

use std::ffi::CStr;
use std::sync::Arc;

use bytemuck::Pod;
use farfield_gpu::{Buffer, FRAMES_IN_FLIGHT, Gpu, Memory, Recorder, Result};

pub(crate) struct Counters {
    pub(crate) buffer: Buffer,
    /// A copy for each frame in flight.
    readback: Vec<Buffer>,
    /// The name of the passes that clear and copy the counters.
    pass: &'static CStr,
}

impl Counters {
    pub(crate) fn new<T>(gpu: &Arc<Gpu>, pass: &'static CStr) -> Result<Self> {
        let buffer = |memory| Buffer::new(gpu, "counters", size_of::<T>() as u64, memory);
        let readback = (0..FRAMES_IN_FLIGHT).map(|_| buffer(Memory::Readback));
        Ok(Self { buffer: buffer(Memory::Device)?, readback: Result::from_iter(readback)?, pass })
    }

    pub(crate) fn clear(&self, recorder: &mut Recorder<'_>) {
        recorder.transfer(self.pass, |pass| pass.zero(&self.buffer));
    }

    pub(crate) fn read_back(&self, recorder: &mut Recorder<'_>) {
        let readback = &self.readback[recorder.frame_index()];
        recorder.transfer(self.pass, |pass| pass.copy_all(&self.buffer, readback));
    }

    /// The counters as a finished frame read them back.
    pub(crate) fn get<T: Pod>(&self, frame_index: usize) -> T {
        self.readback[frame_index].read()[0]
    }
}
