//! A buffer that is charged to a budget at once, but allocated only when it is first needed.
//!
//! While a view streams in and nothing is drawn, the renderer's tables grow many times. If each
//! size were allocated, the old buffers would pile up until the GPU was known to be done with them.

use std::sync::Arc;

use crate::{Account, Budget, Buffer, Charge, Gpu, GpuError, Memory, Result};

/// A lazily allocated buffer. Growing it discards its contents.
pub struct DeferredBuffer {
    name: &'static str,
    memory: Memory,
    bytes: u64,
    /// The charge for a buffer that has not been allocated yet. Once allocated, the buffer holds
    /// the charge.
    charge: Option<Charge>,
    buffer: Option<Buffer>,
}

impl DeferredBuffer {
    /// An empty buffer.
    pub fn new(name: &'static str, memory: Memory) -> Self {
        Self { name, memory, bytes: 0, charge: None, buffer: None }
    }

    /// Raises the buffer's size and charge to `bytes`, if they are less. Returns the allocation that
    /// this replaces, if there is one. A failure changes nothing.
    pub fn grow(&mut self, budget: &Budget, bytes: u64) -> Result<Option<Buffer>> {
        let refusal = GpuError::OutOfMemory(self.name);
        match &mut self.charge {
            _ if bytes <= self.bytes => return Ok(None),
            Some(charge) => charge.resize(bytes).then_some(()).ok_or(refusal)?,
            None => self.charge = Some(budget.charge(Account::Gpu, bytes).ok_or(refusal)?),
        }
        self.bytes = bytes;
        Ok(self.buffer.take())
    }

    /// Allocates the buffer if it has grown since it was last allocated, and returns whether it
    /// did.
    pub fn make(&mut self, gpu: &Arc<Gpu>) -> Result<bool> {
        let is_new = self.buffer.is_none();
        if is_new {
            let mut buffer = Buffer::new(gpu, self.name, self.bytes, self.memory)?;
            buffer.memory.charge = self.charge.take();
            self.buffer = Some(buffer);
        }
        Ok(is_new)
    }
}

impl std::ops::Deref for DeferredBuffer {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        self.buffer.as_ref().expect("it is made before it is used")
    }
}

impl std::ops::DerefMut for DeferredBuffer {
    fn deref_mut(&mut self) -> &mut Buffer {
        self.buffer.as_mut().expect("it is made before it is used")
    }
}
