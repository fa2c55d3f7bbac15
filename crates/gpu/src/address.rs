//! Device addresses that carry the access for which a shader is given them.
//!
//! Vulkan's validation cannot see a hazard through a buffer device address. So the number of an
//! address never leaves this crate: a push block holds an [`Address`], which can only be had by
//! declaring an access, and a compute pass places its barriers from those declarations.

/// What a shader does with a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Access {
    #[default]
    Read,
    Write,
    Accumulate,
}

/// A place in a buffer, with the access that was declared for it. The default is the null address.
///
/// [`Buffer::reads`](crate::Buffer::reads) and its siblings make one. The access covers the whole
/// buffer, and also any memory that the shader reaches through addresses stored in the buffer.
///
/// ```
/// # use {farfield_gpu::*, farfield_shaders::shared::PyramidPush};
/// # fn record(pass: &Compute<'_>, pipeline: &Pipeline, buffer: &Buffer) {
/// pass.dispatch(pipeline, None, &PyramidPush { pyramid: buffer.writes() }, [1, 1]);
/// # }
/// ```
///
/// A bare number is refused:
///
/// ```compile_fail
/// # use {farfield_gpu::*, farfield_shaders::shared::PyramidPush};
/// # fn record(pass: &Compute<'_>, pipeline: &Pipeline, buffer: &Buffer) {
/// pass.dispatch(pipeline, None, &PyramidPush { pyramid: 4096_u64 }, [1, 1]);
/// # }
/// ```
#[derive(Clone, Copy, Default)]
pub struct Address {
    /// The device address of the buffer's first byte, which also identifies the buffer.
    pub(crate) buffer: u64,
    pub(crate) offset_bytes: u64,
    pub(crate) access: Access,
}

impl Address {
    /// The address `bytes` further into the same buffer, with the same access.
    #[must_use]
    pub fn offset(self, bytes: u64) -> Self {
        Self { offset_bytes: self.offset_bytes + bytes, ..self }
    }

    /// Whether the address is a multiple of `bytes`.
    pub fn is_aligned_to(self, bytes: usize) -> bool {
        self.number().is_multiple_of(bytes as u64)
    }

    pub(crate) fn number(&self) -> u64 {
        self.buffer + self.offset_bytes
    }

    /// Whether the two accesses are a read-after-write, write-after-read or write-after-write hazard.
    pub(crate) fn conflicts_with(&self, other: &Self) -> bool {
        self.buffer == other.buffer && [self.access, other.access] != [Access::Read; 2]
    }
}
