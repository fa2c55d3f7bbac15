//! A buffer that is charged to a budget now, and made when it is first needed.
//!
//! While a view streams in and nothing is drawn, its tables grow many times. Made at once, each
//! would be held beside the one before, until the GPU was known to be done with that.

use std::sync::Arc;

use crate::{Account, Budget, Buffer, Charge, Gpu, GpuError, Memory};

/// A buffer whose contents need not outlive its growth.
pub struct DeferredBuffer {
    name: &'static str,
    memory: Memory,
    bytes: u64,
    /// It has the one or the other, unless it is empty.
    charge: Option<Charge>,
    buffer: Option<Buffer>,
}

impl DeferredBuffer {
    /// One of no bytes.
    pub fn new(name: &'static str, memory: Memory) -> Self {
        Self { name, memory, bytes: 0, charge: None, buffer: None }
    }

    /// Charges `bytes` for it in all, if that is more than it has. A failure changes nothing.
    pub fn grow(&mut self, budget: &Budget, bytes: u64) -> Result<(), GpuError> {
        let refusal = GpuError::OutOfMemory(self.name);
        match &mut self.charge {
            _ if bytes <= self.bytes => return Ok(()),
            Some(charge) => charge.resize(bytes).then_some(()).ok_or(refusal)?,
            None => self.charge = Some(budget.charge(Account::Gpu, bytes).ok_or(refusal)?),
        }
        (self.bytes, self.buffer) = (bytes, None);
        Ok(())
    }

    /// Makes the buffer if it has grown since it was last made, and says whether it had.
    pub fn make(&mut self, gpu: &Arc<Gpu>) -> Result<bool, GpuError> {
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
