//! Square pages of heights, packed into a temporary file, with the latest ones kept unpacked.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use farfield_profile::zone;
use farfield_storage::SourceError;
use tempfile::SpooledTempFile;

use crate::ImportError;
use crate::voids::VOID;

/// Texels along a side of a page.
pub(super) const PAGE: usize = 128;
pub(super) const AREA: usize = PAGE * PAGE;
const CACHED_PAGES: usize = 1024;
/// Up to this size, the file is memory.
const SPOOL_BYTES: usize = 64 << 20;

/// Texels row by row, from the north.
pub(super) struct Page {
    pub(super) heights: Vec<i32>,
    /// The mean slope of the cells under each texel. Empty in the finest mip.
    pub(super) slopes: Vec<u8>,
}

/// Where a page is in the file.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Extent {
    start: u64,
    bytes: u32,
}

type Slot = Mutex<Option<(Extent, Arc<Page>)>>;

pub(super) struct PageFile {
    /// What the heights are of.
    world: PathBuf,
    file: Mutex<SpooledTempFile>,
    cache: Vec<Slot>,
    failure: OnceLock<io::Error>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl PageFile {
    pub(super) fn new(world: &Path) -> Self {
        Self {
            world: world.into(),
            file: Mutex::new(SpooledTempFile::new(SPOOL_BYTES)),
            cache: (0..CACHED_PAGES).map(|_| Slot::default()).collect(),
            failure: OnceLock::new(),
        }
    }

    pub(super) fn write(&self, page: &Page) -> Result<Extent, ImportError> {
        let packed = page.pack();
        let mut file = lock(&self.file);
        let start = file.seek(SeekFrom::End(0)).and_then(|at| file.write_all(&packed).map(|()| at));
        Ok(Extent {
            start: start.map_err(ImportError::temporary(&self.world))?,
            bytes: packed.len() as u32,
        })
    }

    /// A page that cannot be read has no data, and [`Self::failure`] says why.
    pub(super) fn read(&self, extent: Extent) -> Arc<Page> {
        let hash = extent.start.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        let slot = &self.cache[hash as usize % CACHED_PAGES];
        if let Some((_, page)) = lock(slot).as_ref().filter(|(held, _)| *held == extent) {
            return page.clone();
        }
        let _zone = zone!("read heights");
        let mut packed = vec![0; extent.bytes as usize];
        let mut file = lock(&self.file);
        let result =
            file.seek(SeekFrom::Start(extent.start)).and_then(|_| file.read_exact(&mut packed));
        drop(file);
        let page =
            result.and_then(|()| Page::unpack(&packed).ok_or(io::ErrorKind::InvalidData.into()));
        let page = Arc::new(page.unwrap_or_else(|error| {
            self.failure.get_or_init(|| error);
            Page { heights: vec![VOID; AREA], slopes: Vec::new() }
        }));
        *lock(slot) = Some((extent, page.clone()));
        page
    }

    pub(super) fn failure(&self) -> Result<(), ImportError> {
        let copy = |error: &io::Error| io::Error::new(error.kind(), error.to_string());
        self.failure.get().map(copy).map(ImportError::temporary(&self.world)).map_or(Ok(()), Err)
    }

    pub(super) fn check(&self) -> Result<(), SourceError> {
        self.failure().map_err(SourceError::new)
    }

    /// The most memory that it takes with this many pages.
    pub(super) fn resident_bytes(&self, pages: usize) -> usize {
        let mut file = lock(&self.file);
        let spooled = if file.is_rolled() { 0 } else { file.seek(SeekFrom::End(0)).unwrap_or(0) };
        spooled as usize + CACHED_PAGES * size_of::<Slot>() + pages.min(CACHED_PAGES) * 5 * AREA
    }
}

impl Page {
    /// The low zero bits that all heights share, then each height's difference from the last as a
    /// zigzag varint, then the slopes. Whole metres take about a byte each.
    fn pack(&self) -> Vec<u8> {
        let shift = self.heights.iter().fold(1 << 30, |all, height| all | height).trailing_zeros();
        let mut packed = Vec::with_capacity(3 * AREA);
        packed.push(shift as u8);
        let mut last = 0;
        for height in self.heights.iter().map(|height| height >> shift) {
            let change = height.wrapping_sub(std::mem::replace(&mut last, height));
            let mut zigzag = (change << 1 ^ change >> 31) as u32;
            while zigzag >= 0x80 {
                packed.push(zigzag as u8 | 0x80);
                zigzag >>= 7;
            }
            packed.push(zigzag as u8);
        }
        packed.extend(&self.slopes);
        packed
    }

    fn unpack(packed: &[u8]) -> Option<Self> {
        let mut bytes = packed.iter();
        let (shift, mut last) = (*bytes.next()?, 0_i32);
        let mut heights = vec![0; AREA];
        for height in &mut heights {
            let (mut zigzag, mut bits) = (0, 0);
            loop {
                let byte = *bytes.next()?;
                zigzag |= u32::from(byte & 0x7f).wrapping_shl(bits);
                if byte < 0x80 {
                    break;
                }
                bits += 7;
            }
            last = last.wrapping_add((zigzag >> 1) as i32 ^ -((zigzag & 1) as i32));
            *height = last.wrapping_shl(shift.into());
        }
        [0, AREA].contains(&bytes.len()).then(|| Self { heights, slopes: bytes.as_slice().into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_heights_come_back_as_they_were_packed() {
        let mut random = fastrand::Rng::with_seed(1);
        for shift in [0, 3, 8, 31] {
            let mut height =
                |n| if n % 7 == 0 { VOID } else { random.i32(..) >> (n % 32) << shift };
            let page =
                Page { heights: (0..AREA).map(&mut height).collect(), slopes: vec![shift; AREA] };
            let back = Page::unpack(&page.pack()).unwrap();
            assert!(back.heights == page.heights && back.slopes == page.slopes, "{shift}");
        }
    }
}
