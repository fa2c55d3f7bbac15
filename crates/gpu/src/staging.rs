//! Staging of uploads to device memory, with a fixed allowance for each submission.

use std::sync::Arc;

use ash::vk;
use farfield_shaders::shared::Shared;

use crate::{Address, Budget, Buffer, FRAMES_IN_FLIGHT, Gpu, Memory, Recorder, Result};

/// An upload buffer with one part for each submission in flight.
pub struct Staging {
    buffer: Buffer,
    allowance_bytes: u64,
    start: u64,
    used_bytes: u64,
}

impl Staging {
    /// Room for `allowance_bytes` in each submission.
    pub fn new(gpu: &Arc<Gpu>, budget: &Budget, allowance_bytes: u64) -> Result<Self> {
        let bytes = allowance_bytes * FRAMES_IN_FLIGHT as u64;
        let buffer = Buffer::charged(gpu, budget, "staging", bytes, Memory::Upload)?;
        Ok(Self { buffer, allowance_bytes, start: 0, used_bytes: 0 })
    }

    /// Starts a submission, with that submission's part of the buffer empty.
    pub fn begin(&mut self, recorder: &Recorder<'_>) {
        (self.start, self.used_bytes) = (recorder.frame_index() as u64 * self.allowance_bytes, 0);
    }

    /// The bytes that this submission has staged.
    pub fn used_bytes(&self) -> u64 {
        self.used_bytes
    }

    /// The bytes that this submission may still stage.
    pub fn room_bytes(&self) -> u64 {
        self.allowance_bytes - self.used_bytes
    }

    /// Stages `data`, and appends to `copies` the copy that takes it to `dst_offset` in another
    /// buffer. Contiguous copies are merged. Panics if there is no room.
    pub fn stage<T: Shared<Address>>(
        &mut self,
        copies: &mut Vec<vk::BufferCopy>,
        data: &[T],
        dst_offset: u64,
    ) {
        let (src_offset, size) = (self.start + self.used_bytes, (data.len() * T::BYTES) as u64);
        assert!(size <= self.room_bytes(), "the submission's allowance is used up");
        self.buffer.write(src_offset, data);
        self.used_bytes += size;
        let end = |last: &vk::BufferCopy| [last.src_offset, last.dst_offset].map(|n| n + last.size);
        match copies.last_mut().filter(|last| end(last) == [src_offset, dst_offset]) {
            Some(last) => last.size += size,
            None => copies.push(vk::BufferCopy { src_offset, dst_offset, size }),
        }
    }

    /// The source buffer of the staged copies.
    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }
}
