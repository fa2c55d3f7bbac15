//! The way from the CPU into device memory, with a fixed allowance for each submission.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use crate::{Budget, Buffer, FRAMES_IN_FLIGHT, Gpu, GpuError, Memory, Recorder};

/// An upload buffer with one part for each submission in flight.
pub struct Staging {
    buffer: Buffer,
    allowance_bytes: u64,
    start: u64,
    used_bytes: u64,
}

impl Staging {
    /// Room for `allowance_bytes` in each submission.
    pub fn new(gpu: &Arc<Gpu>, budget: &Budget, allowance_bytes: u64) -> Result<Self, GpuError> {
        let bytes = allowance_bytes * FRAMES_IN_FLIGHT as u64;
        let buffer = Buffer::charged(gpu, budget, "staging", bytes, Memory::Upload)?;
        Ok(Self { buffer, allowance_bytes, start: 0, used_bytes: 0 })
    }

    /// Starts on the part that belongs to this submission.
    pub fn begin(&mut self, recorder: &Recorder<'_>) {
        (self.start, self.used_bytes) = (recorder.slot() as u64 * self.allowance_bytes, 0);
    }

    /// What this submission has staged.
    pub fn used_bytes(&self) -> u64 {
        self.used_bytes
    }

    /// What it still may.
    pub fn room_bytes(&self) -> u64 {
        self.allowance_bytes - self.used_bytes
    }

    /// Stages `data`, and returns the copy that takes it to `offset_bytes` in another buffer.
    /// Panics if there is no room.
    pub fn stage<T: Pod>(&mut self, data: &[T], offset_bytes: u64) -> vk::BufferCopy {
        let (src_offset, size) = (self.start + self.used_bytes, size_of_val(data) as u64);
        assert!(size <= self.room_bytes(), "the submission's allowance is used up");
        self.buffer.write(src_offset, data);
        self.used_bytes += size;
        vk::BufferCopy { src_offset, dst_offset: offset_bytes, size }
    }

    /// The same, but adds the copy to `copies`, as part of the last one if it continues that.
    pub fn stage_among<T: Pod>(
        &mut self,
        copies: &mut Vec<vk::BufferCopy>,
        data: &[T],
        offset_bytes: u64,
    ) {
        let copy = self.stage(data, offset_bytes);
        let end = |last: &vk::BufferCopy| [last.src_offset, last.dst_offset].map(|n| n + last.size);
        match copies.last_mut().filter(|last| end(last) == [copy.src_offset, copy.dst_offset]) {
            Some(last) => last.size += copy.size,
            None => copies.push(copy),
        }
    }

    /// The source of those copies.
    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }
}
