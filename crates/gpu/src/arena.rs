//! The quad arena: one logical heap of device memory, in pages that are made on demand.
//!
//! Shaders reach a range by its address, so pages need no binding and are never copied.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use farfield_profile::{MemoryPool, TrackedBlock};
use offset_allocator::{Allocation, Allocator};

use crate::address::Access;
use crate::{Account, Address, Budget, Buffer, Charge, Gpu, Memory, Staging, Transfer};

/// Ranges start at multiples of this.
const UNIT_BYTES: u64 = 8;
/// A new page is the arena's size divided by this. That bounds both the unused room and the time
/// that the driver takes to allocate a page.
const PAGE_DIVISOR: u64 = 64;
/// The least and the greatest size of a page.
const PAGE_BYTES: [u64; 2] = [1 << 20, 32 << 20];
/// The allocator of a page can track one range for each this many bytes of it.
const BYTES_PER_RANGE: u64 = 1024;
/// What the allocator keeps on the heap for each range that it can track.
const TRACKING_BYTES: u64 = 32;

static TRACY_POOL: MemoryPool = MemoryPool(c"quad arena");

/// A part of the arena. It must be given back with [`Arena::free`].
pub struct ArenaRange {
    page: u32,
    allocation: Allocation,
    page_address: u64,
    bytes: u32,
    _tracked: TrackedBlock,
}

impl ArenaRange {
    /// The range's address, for a shader that writes the range and may also read it.
    pub fn writes(&self) -> Address {
        let offset_bytes = u64::from(self.allocation.offset) * UNIT_BYTES;
        Address { buffer: self.page_address, offset_bytes, access: Access::Write }
    }

    /// The range's size.
    pub fn bytes(&self) -> u64 {
        self.bytes.into()
    }
}

struct Page {
    buffer: Buffer,
    allocator: Allocator,
    ranges: usize,
    uploads: Vec<vk::BufferCopy>,
    _tracking: Charge,
}

/// A sub-allocator of device memory for meshes.
pub struct Arena {
    gpu: Arc<Gpu>,
    budget: Budget,
    pages: Vec<Option<Page>>,
    /// The page of the last allocation. The next one tries this page first, so that uploads can
    /// merge.
    last_page: usize,
    page_bytes: u64,
    used_bytes: u64,
    /// A limit on the total size of the pages, which is set once the device has refused one.
    ceiling_bytes: u64,
}

impl Arena {
    /// An arena of no pages, which will charge them to `budget`.
    pub fn new(gpu: &Arc<Gpu>, budget: &Budget) -> Self {
        Self {
            gpu: Arc::clone(gpu),
            budget: budget.clone(),
            pages: vec![],
            last_page: 0,
            page_bytes: 0,
            used_bytes: 0,
            ceiling_bytes: u64::MAX,
        }
    }

    /// The size of all ranges.
    pub fn used_bytes(&self) -> u64 {
        self.used_bytes
    }

    /// The unused bytes in the pages, plus what the budget has left for new pages. Some gaps may be
    /// too small to use.
    pub fn room_bytes(&self) -> u64 {
        (self.page_bytes - self.used_bytes).saturating_add(self.growth_bytes())
    }

    fn growth_bytes(&self) -> u64 {
        self.budget.room_bytes(Account::Gpu).min(self.ceiling_bytes.saturating_sub(self.page_bytes))
    }

    /// A range of `bytes`, or `None` if neither the budget nor the device has room for it.
    pub fn allocate(&mut self, bytes: u64) -> Option<ArenaRange> {
        assert!(bytes > 0 && bytes.is_multiple_of(UNIT_BYTES));
        let mut pages = (self.last_page..self.pages.len()).chain(0..self.last_page);
        let old = pages.find_map(|page| self.allocate_in(page, bytes));
        old.or_else(|| {
            let page = self.add_page(bytes)?;
            self.allocate_in(page, bytes)
        })
    }

    fn allocate_in(&mut self, index: usize, bytes: u64) -> Option<ArenaRange> {
        let page = self.pages[index].as_mut()?;
        let size = u32::try_from(bytes).ok()?;
        let allocation = page.allocator.allocate(size / UNIT_BYTES as u32)?;
        page.ranges += 1;
        (self.last_page, self.used_bytes) = (index, self.used_bytes + bytes);
        let (page_address, offset) = (page.buffer.reads().number(), u64::from(allocation.offset));
        let _tracked = TRACY_POOL.track(page_address + offset * UNIT_BYTES, bytes);
        Some(ArenaRange { page: index as u32, allocation, page_address, bytes: size, _tracked })
    }

    fn add_page(&mut self, range_bytes: u64) -> Option<usize> {
        // The allocator rounds a request up to its bin, by at most an eighth.
        let least = (range_bytes + range_bytes / 4).max(PAGE_BYTES[0] / 16);
        let room = self.growth_bytes();
        let wanted = (self.page_bytes / PAGE_DIVISOR)
            .clamp(PAGE_BYTES[0], PAGE_BYTES[1])
            .min(room - room / 32);
        // A device that has no room for a large page may still have it for a smaller one.
        let page = [wanted, wanted / 4, least].into_iter().find_map(|bytes| {
            let bytes = bytes.max(least).next_multiple_of(UNIT_BYTES);
            let ranges = bytes / BYTES_PER_RANGE + 64;
            let tracking = self.budget.charge(Account::Cpu, ranges * TRACKING_BYTES)?;
            let affordable = bytes <= self.budget.room_bytes(Account::Gpu);
            let buffer =
                Buffer::charged(&self.gpu, &self.budget, "quads", bytes, Memory::Device).ok();
            if affordable && buffer.is_none() {
                // Leave some of the device's remaining memory for images and for other programs.
                self.ceiling_bytes = self.page_bytes + bytes / 4;
            }
            let buffer = buffer?;
            let allocator = Allocator::with_max_allocs((bytes / UNIT_BYTES) as u32, ranges as u32);
            Some(Page { buffer, allocator, ranges: 0, uploads: vec![], _tracking: tracking })
        })?;
        self.page_bytes += page.buffer.bytes();
        let index = self.pages.iter().position(Option::is_none).unwrap_or_else(|| {
            self.pages.push(None);
            self.pages.len() - 1
        });
        self.pages[index] = Some(page);
        Some(index)
    }

    /// Frees a range that no unfinished submission uses. An emptied page is given back.
    pub fn free(&mut self, range: ArenaRange) {
        let page = self.page(&range);
        page.allocator.free(range.allocation);
        page.ranges -= 1;
        if let Some(page) = self.pages[range.page as usize].take_if(|page| page.ranges == 0) {
            self.page_bytes -= page.buffer.bytes();
        }
        self.used_bytes -= range.bytes();
    }

    /// Stages `data`, to be copied to `offset_bytes` within `range`.
    pub fn write<T: Pod>(
        &mut self,
        staging: &mut Staging,
        range: &ArenaRange,
        offset_bytes: u64,
        data: &[T],
    ) {
        assert!(offset_bytes + size_of_val(data) as u64 <= range.bytes());
        let start = u64::from(range.allocation.offset) * UNIT_BYTES + offset_bytes;
        staging.stage(&mut self.page(range).uploads, data, start);
    }

    /// Records the copies of all that was written in this submission.
    pub fn flush(&mut self, staging: &Staging, pass: &Transfer<'_>) {
        for page in self.pages.iter_mut().flatten() {
            pass.copy(staging.buffer(), &page.buffer, &page.uploads);
            page.uploads.clear();
        }
    }

    fn page(&mut self, range: &ArenaRange) -> &mut Page {
        self.pages[range.page as usize].as_mut().expect("a page stays while it has ranges")
    }
}
