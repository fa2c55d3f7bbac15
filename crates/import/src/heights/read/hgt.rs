//! SRTM tiles: a degree each way of big-endian 16-bit metres, with the corner in the file's name.
//! The first and last rows and columns lie on the whole degrees, so neighbours share them.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use glam::{DVec2, IVec2};

use super::files::Entry;
use super::header::{Converter, Header};
use super::system::System;
use super::{Raster, Rows, Samples, Scope};
use crate::ImportError;
use crate::archive::Archive;
use crate::folder::{has_extension, plain_name};
use crate::heights::grid::{STEPS_PER_METRE, VOID};
use crate::input::Input;

/// A tenth of an arc second.
const MAX_SIDE: u64 = 36_001;

/// An `.hgt` or `.hgt.gz` file, or an `.hgt` in a zip.
pub(super) fn describe(
    input: Input<'_>,
    entry: &Entry,
    scope: Scope,
) -> Result<Raster, ImportError> {
    let (mut file, member) = (input.open()?, entry.member.clone());
    let is_packed = has_extension(input.path, &["gz"]);
    let bytes = match &member {
        Some(member) => Ok(member.bytes),
        // A gzip file ends with the size of what it holds.
        None if is_packed => file.seek(SeekFrom::End(-4)).and_then(|_| {
            let mut size = [0; 4];
            file.read_exact(&mut size).map(|()| u32::from_le_bytes(size).into())
        }),
        None => file.seek(SeekFrom::End(0)),
    };
    let size = size(input, bytes.map_err(|error| input.unreadable(error))?, scope)?;
    input.check_memory(member.as_ref().map_or(0, |member| member.bytes), "unzip it first")?;
    let (named, step) = (south_west(&entry.name), (size - 1).as_dvec2().recip());
    let corner = named.unwrap_or_default() + DVec2::new(-step.x / 2.0, 1.0 + step.y / 2.0);
    let unnamed =
        "is taken to lie on the equator, since it is not named for its corner, as N46E007.hgt is";
    let header = Header {
        transform: Some([corner.x, step.x, 0.0, corner.y, 0.0, -step.y]),
        system: Some(System::wgs_84()),
        warnings: Vec::from_iter(named.is_none().then(|| unnamed.into())),
        ..Header::default()
    };
    let read = Box::new(move |input: Input<'_>, _: &mut Converter, rows: Rows<'_>| match &member {
        Some(member) => {
            let mut bytes = Vec::new();
            Archive::open(input)?.unpack(member, &mut bytes)?;
            read(input, &bytes[..], size, rows)
        }
        None if is_packed => read(input, MultiGzDecoder::new(input.open()?), size, rows),
        None => read(input, input.open()?, size, rows),
    });
    Ok(Raster { size, samples: Samples::Wide, header, values: None, read })
}

fn size(input: Input<'_>, bytes: u64, scope: Scope) -> Result<IVec2, ImportError> {
    let side = (bytes / 2).isqrt();
    // A download that stopped at a power of two may be a square too, but no round number divides its degree.
    let is_round = side > 1 && (3600_u64.is_multiple_of(side - 1) || side % 100 == 1);
    if bytes == 2 * 1801 * 3601 {
        // Beyond 50°, some tiles have every other column.
        Ok(IVec2::new(1801, 3601))
    } else if 2 * side * side != bytes || side < 2 || !(is_round || scope == Scope::Version1) {
        Err(input.damaged(
            "it is cut short, or is not a square of 16-bit heights such as 1201 x 1201 or 3601 x 3601",
        ))
    } else if side > MAX_SIDE {
        Err(input.too_large(format!("it is {side} heights wide, and the limit is {MAX_SIDE}")))
    } else {
        Ok(IVec2::splat(side as i32))
    }
}

/// The longitude and latitude in a name such as `N46E007.SRTMGL1.hgt` or `s09_w078_1arc.hgt`.
fn south_west(path: &Path) -> Option<DVec2> {
    let name = plain_name(path).replace('_', "");
    let degrees = |text: &[u8], signs: &[u8; 2], most: u16| {
        let sign = [1.0, -1.0][signs.iter().position(|sign| *sign == text[0])?];
        let number = str::from_utf8(&text[1..]).ok()?.parse::<u16>().ok()?;
        (number <= most).then(|| sign * f64::from(number))
    };
    name.as_bytes().windows(7).find_map(|part| {
        Some(DVec2::new(degrees(&part[3..], b"ew", 180)?, degrees(&part[..3], b"ns", 90)?))
    })
}

fn read(
    input: Input<'_>,
    mut from: impl Read,
    size: IVec2,
    rows: Rows<'_>,
) -> Result<(), ImportError> {
    let mut bytes = vec![[0; 2]; size.x as usize];
    let mut heights = vec![0; bytes.len()];
    for row in 0..size.y as usize {
        from.read_exact(bytes.as_flattened_mut()).map_err(|error| input.unreadable(error))?;
        for (height, bytes) in heights.iter_mut().zip(&bytes) {
            let metres = i32::from(i16::from_be_bytes(*bytes));
            *height = if metres.abs() >= 32_767 { VOID } else { metres * STEPS_PER_METRE as i32 };
        }
        rows(row, &heights)?;
    }
    // Reading to the end makes gzip check its sum.
    match from.read(&mut [0]).map_err(|error| input.unreadable(error))? {
        0 => Ok(()),
        _ => Err(input.damaged("it is longer than it says")),
    }
}
