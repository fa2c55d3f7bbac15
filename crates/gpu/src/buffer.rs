//! Buffers, which shaders reach by device address.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use farfield_shaders::shared::Shared;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{AllocationCreateDesc, AllocationScheme};

use crate::address::Access;
use crate::owned::{Owned, OwnedMemory};
use crate::{Account, Address, Budget, Gpu, GpuError, Result};

/// Who reads and writes a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Only the GPU reads and writes the buffer.
    Device,
    /// The CPU writes it, and the GPU reads it.
    Upload,
    /// The GPU writes it, and the CPU reads it.
    Readback,
}

/// A buffer for any use. Mapped memory is coherent, so it needs no flush.
pub struct Buffer {
    pub(crate) handle: Owned<vk::Buffer>,
    pub(crate) memory: OwnedMemory,
    address: u64,
    bytes: u64,
}

impl Buffer {
    /// A buffer of `bytes`, whose contents are undefined.
    pub fn new(gpu: &Arc<Gpu>, name: &'static str, bytes: u64, memory: Memory) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::INDIRECT_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS;
        let (device, info) =
            (&gpu.device, vk::BufferCreateInfo::default().size(bytes.max(4)).usage(usage));
        // SAFETY: the buffer is bound once, to memory that meets its requirements, before its
        // address is asked for.
        unsafe {
            let raw = device.create_buffer(&info, None).or(Err(GpuError::OutOfMemory(name)))?;
            let handle = Owned::new(gpu, raw, ash::Device::destroy_buffer);
            if gpu.statistics.is_some() {
                // A device that was opened only for shader statistics may have no memory.
                return Ok(Self { handle, memory: OwnedMemory::none(gpu), address: 0, bytes });
            }
            let mut requirements = device.get_buffer_memory_requirements(raw);
            // Shaders assume that buffer references are aligned to 16 bytes.
            requirements.alignment = requirements.alignment.max(16);
            let what = AllocationCreateDesc {
                name,
                requirements,
                location: match memory {
                    Memory::Device => MemoryLocation::GpuOnly,
                    Memory::Upload => MemoryLocation::CpuToGpu,
                    Memory::Readback => MemoryLocation::GpuToCpu,
                },
                linear: true,
                allocation_scheme: match bytes {
                    OwnedMemory::DEDICATED_BYTES.. => AllocationScheme::DedicatedBuffer(raw),
                    _ => AllocationScheme::GpuAllocatorManaged,
                },
            };
            let memory = OwnedMemory::new(gpu, &what)?;
            let allocation = &memory.allocation;
            device.bind_buffer_memory(raw, allocation.memory(), allocation.offset())?;
            let address = device
                .get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(raw));
            Ok(Self { handle, memory, address, bytes })
        }
    }

    /// Like [`Self::new`], but charged to `budget` for as long as the memory is held.
    pub fn charged(
        gpu: &Arc<Gpu>,
        budget: &Budget,
        name: &'static str,
        bytes: u64,
        memory: Memory,
    ) -> Result<Self> {
        let charge = budget.charge(Account::Gpu, bytes).ok_or(GpuError::OutOfMemory(name))?;
        let mut buffer = Self::new(gpu, name, bytes, memory)?;
        buffer.memory.charge = Some(charge);
        Ok(buffer)
    }

    /// An upload buffer that holds `data`.
    pub fn holding<T: Pod>(gpu: &Arc<Gpu>, name: &'static str, data: &[T]) -> Result<Self> {
        let mut buffer = Self::new(gpu, name, size_of_val(data) as u64, Memory::Upload)?;
        buffer.write(0, data);
        Ok(buffer)
    }

    /// The buffer's address, for a shader that only reads the buffer.
    pub fn reads(&self) -> Address {
        Address { buffer: self.address, offset_bytes: 0, access: Access::Read }
    }

    /// The buffer's address, for a compute shader that writes the buffer and may also read it.
    pub fn writes(&self) -> Address {
        Address { access: Access::Write, ..self.reads() }
    }

    /// The buffer's address, for a shader whose only writes are atomic additions to counters that
    /// no draw of the same pass reads. This is the one kind of write that a draw may make.
    pub fn accumulates(&self) -> Address {
        Address { access: Access::Accumulate, ..self.reads() }
    }

    /// The buffer's size.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Writes to an upload buffer, in a part that no unfinished submission reads.
    pub fn write<T: Shared<Address>>(&mut self, offset_bytes: u64, data: &[T]) {
        let mapped = self.memory.allocation.mapped_slice_mut().expect("the buffer is mapped");
        T::encode(data, &mut mapped[offset_bytes as usize..], &mut Address::number);
    }

    /// The contents of a readback buffer, once the submission that wrote them has finished.
    pub fn read<T: Pod>(&self) -> &[T] {
        let mapped = self.memory.allocation.mapped_slice().expect("the buffer is mapped");
        bytemuck::cast_slice(&mapped[..self.bytes as usize / size_of::<T>() * size_of::<T>()])
    }
}
