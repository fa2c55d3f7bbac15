//! A table in device memory that the CPU replaces whole, at most once in a frame.

use std::sync::Arc;

use bytemuck::Pod;
use farfield_gpu::{Address, Buffer, FRAMES_IN_FLIGHT, Gpu, Memory, Recorder, Result, vk};

/// The table's buffers grow with the largest contents so far.
pub(crate) struct StagedTable {
    name: &'static str,
    /// As large as `table` for each frame in flight.
    staging: Buffer,
    table: Buffer,
}

impl StagedTable {
    pub(crate) fn new(gpu: &Arc<Gpu>, name: &'static str) -> Result<Self> {
        Self::with_room(gpu, name, 4096)
    }

    fn with_room(gpu: &Arc<Gpu>, name: &'static str, bytes: u64) -> Result<Self> {
        let staging = Buffer::new(gpu, name, FRAMES_IN_FLIGHT as u64 * bytes, Memory::Upload)?;
        Ok(Self { name, staging, table: Buffer::new(gpu, name, bytes, Memory::Device)? })
    }

    /// Records the upload of `rows`, which must not be empty.
    pub(crate) fn upload(
        &mut self,
        gpu: &Arc<Gpu>,
        recorder: &mut Recorder<'_>,
        rows: &[impl Pod],
    ) -> Result<()> {
        let bytes = size_of_val(rows) as u64;
        if bytes > self.table.bytes() {
            *self = Self::with_room(gpu, self.name, (bytes + bytes / 4).next_multiple_of(16))?;
        }
        let offset = recorder.frame_index() as u64 * self.table.bytes();
        self.staging.write(offset, rows);
        let range = vk::BufferCopy::default().src_offset(offset).size(bytes);
        recorder.transfer(c"upload", |pass| pass.copy(&self.staging, &self.table, &[range]));
        Ok(())
    }

    pub(crate) fn reads(&self) -> Address {
        self.table.reads()
    }
}
