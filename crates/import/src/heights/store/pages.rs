//! Square pages of heights, packed into a temporary file, with the latest ones kept unpacked.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use farfield_profile::zone;
use farfield_storage::SourceError;
use tempfile::SpooledTempFile;

use crate::ImportError;
use crate::heights::grid::VOID;

/// Texels along a side of a page.
pub(super) const PAGE: usize = 128;
pub(super) const SIDE: i32 = PAGE as i32;
pub(super) const AREA: usize = PAGE * PAGE;
const CACHED_PAGES: usize = 850;
/// Up to this size, the file is memory.
const SPOOL_BYTES: usize = 64 << 20;

/// What a texel's height does not tell of its water.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// Sea if it is at or below sea level, and else land.
    Open,
    /// Dry land below sea level.
    Basin,
    /// Water whose surface is at the texel's height.
    Lake,
}

/// Texels row by row, from the north.
#[derive(Default, PartialEq)]
pub(super) struct Page {
    pub(super) heights: Vec<i32>,
    /// The mean slope of the cells under each texel. Empty in the finest mip.
    pub(super) slopes: Vec<u8>,
    /// Empty if all are [`Kind::Open`].
    pub(super) kinds: Vec<Kind>,
}

/// Where a page is in the file.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Extent {
    start: u64,
    bytes: u32,
}

type Slot = Mutex<Option<(Extent, Arc<Page>)>>;

pub(crate) struct PageFile {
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
            Page { heights: vec![VOID; AREA], ..Page::default() }
        }));
        *lock(slot) = Some((extent, page.clone()));
        page
    }

    pub(super) fn failure(&self) -> Result<(), ImportError> {
        let copy = |error: &io::Error| io::Error::new(error.kind(), error.to_string());
        self.failure.get().map(copy).map(ImportError::temporary(&self.world)).map_or(Ok(()), Err)
    }

    pub(crate) fn check(&self) -> Result<(), SourceError> {
        self.failure().map_err(SourceError::new)
    }

    /// The most memory that it takes with this many pages.
    pub(super) fn resident_bytes(&self, pages: usize) -> usize {
        let mut file = lock(&self.file);
        let spooled = if file.is_rolled() { 0 } else { file.seek(SeekFrom::End(0)).unwrap_or(0) };
        spooled as usize + CACHED_PAGES * size_of::<Slot>() + pages.min(CACHED_PAGES) * 6 * AREA
    }
}

impl Page {
    /// Whether there are kinds, then the planes of the heights and of the kinds, then the slopes.
    fn pack(&self) -> Vec<u8> {
        let mut packed = Vec::with_capacity(3 * AREA);
        packed.push(u8::from(!self.kinds.is_empty()));
        pack_plane(&self.heights, &mut packed);
        if !self.kinds.is_empty() {
            pack_plane(&Vec::from_iter(self.kinds.iter().map(|kind| *kind as i32)), &mut packed);
        }
        packed.extend(&self.slopes);
        packed
    }

    fn unpack(mut packed: &[u8]) -> Option<Self> {
        let (has_kinds, heights) = (*packed.split_off_first()? == 1, unpack_plane(&mut packed)?);
        let kinds = if has_kinds { unpack_plane(&mut packed)? } else { Vec::new() };
        let kinds = kinds.iter().map(|n| [Kind::Open, Kind::Basin, Kind::Lake][*n as usize % 3]);
        let page = Self { heights, kinds: kinds.collect(), slopes: packed.into() };
        [0, AREA].contains(&packed.len()).then_some(page)
    }
}

/// The low zero bits that all values share, and then each row as its differences from the row
/// before, after their width in bytes. Whole metres take about a byte each, and both ways vectorise.
fn pack_plane(values: &[i32], packed: &mut Vec<u8>) {
    let shift = values.iter().fold(1 << 30, |all, value| all | value).trailing_zeros();
    packed.push(shift as u8);
    let (mut last, mut changes) = (&[0; PAGE], [0; PAGE]);
    for row in values.as_chunks::<PAGE>().0 {
        for ((change, value), last) in changes.iter_mut().zip(row).zip(last) {
            *change = value.wrapping_sub(*last) >> shift;
        }
        let reach = changes.iter().fold(0, |all, change| all | (change ^ change >> 31));
        let width = [0, 1, 2, 4]
            [usize::from(row != last) + usize::from(reach > 0x7f) + usize::from(reach > 0x7fff)];
        packed.push(width);
        match width {
            0 => {}
            1 => packed.extend(changes.iter().map(|change| *change as u8)),
            2 => packed.extend(changes.map(|change| (change as i16).to_le_bytes()).as_flattened()),
            _ => packed.extend(changes.map(i32::to_le_bytes).as_flattened()),
        }
        last = row;
    }
}

fn unpack_plane(packed: &mut &[u8]) -> Option<Vec<i32>> {
    fn add<const N: usize>(row: &mut [i32], bytes: &[u8], change: impl Fn([u8; N]) -> i32) {
        for (value, bytes) in row.iter_mut().zip(bytes.as_chunks().0) {
            *value = value.wrapping_add(change(*bytes));
        }
    }
    let shift = packed.split_off_first()? % 32;
    let (mut values, mut row) = (Vec::with_capacity(AREA), [0; PAGE]);
    for _ in 0..PAGE {
        let width = usize::from(*packed.split_off_first()?);
        let bytes = packed.split_off(..width * PAGE)?;
        match width {
            1 => add(&mut row, bytes, |bytes| i32::from(i8::from_le_bytes(bytes)) << shift),
            2 => add(&mut row, bytes, |bytes| i32::from(i16::from_le_bytes(bytes)) << shift),
            _ => add(&mut row, bytes, |bytes| i32::from_le_bytes(bytes) << shift),
        }
        values.extend(&row);
    }
    Some(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_heights_come_back_as_they_were_packed() {
        let mut random = fastrand::Rng::with_seed(1);
        for shift in [0, 3, 8, 31] {
            // Each run of four rows has differences of another width.
            let mut height = |n: usize| match n / (4 * PAGE) {
                0 if n.is_multiple_of(7) => VOID,
                1 => 5 << shift,
                bits => random.i32(..) >> bits << shift,
            };
            let heights = (0..AREA).map(&mut height).collect();
            let kinds = (0..AREA).map(|n| [Kind::Lake, Kind::Open, Kind::Basin][n / 50 % 3]);
            let page = Page { heights, slopes: vec![shift; AREA], kinds: kinds.collect() };
            assert!(Page::unpack(&page.pack()) == Some(page), "{shift}");
        }
    }
}
