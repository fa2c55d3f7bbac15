//! Parsers for option values, as typed on the command line or in a file. Each parser enforces its
//! option's limits, and its error says what was expected.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use glam::DVec3;

use crate::{Form, Parser};

/// How far a world may reach from the origin, along each axis.
pub const MAX_COORDINATE_BLOCKS: i64 = 1 << 30;
/// The largest view radius. Offsets from the eye are exact in `f32` up to here.
pub const MAX_DISTANCE_BLOCKS: f64 = (1 << 24) as f64;

/// The limit on a coordinate. It is a little beyond a world's, so that a camera can look at a world
/// that touches the limit.
const MAX_POINT_BLOCKS: f64 = MAX_COORDINATE_BLOCKS as f64 + MAX_DISTANCE_BLOCKS;

/// A pixel target.
pub const LOD_PIXELS: RangeInclusive<f64> = 0.0..=1024.0;
/// A factor on the size of a height field. Its reader has tighter limits, which depend on the file.
pub const SCALE: RangeInclusive<f64> = 1e-6..=1e6;

/// Two distances in blocks.
pub const SPAN: Form<[f64; 2]> = Form {
    read: coordinates,
    accepts: |&[start, end]| 0.0 <= start && (start as f32) < end as f32 && end <= MAX_POINT_BLOCKS,
    error: "expected START,END in blocks, with 0 <= START < END",
};

/// A point in the world.
pub const POINT: Form<DVec3> = Form {
    read: |text| coordinates(text).map(DVec3::from),
    accepts: |point| point.abs().cmple(DVec3::splat(MAX_POINT_BLOCKS)).all(),
    error: "expected X,Y,Z, each within ±2^30",
};

/// A direction, of any length.
pub const DIRECTION: Form<DVec3> = Form {
    read: POINT.read,
    accepts: |direction| direction.try_normalize().is_some(),
    error: "expected X,Y,Z, not all zero",
};

/// The width and height of a picture.
pub const SIZE: Form<[u32; 2]> = Form {
    read: |text| {
        let (width, height) = text.split_once(['x', 'X', '×'])?;
        Some([width.trim().parse().ok()?, height.trim().parse().ok()?])
    },
    accepts: |sides| sides.iter().all(|pixels| (1..=16_384).contains(pixels)),
    error: "expected WxH, such as 1920x1080, each from 1 to 16384",
};

/// An amount of memory.
pub const BYTES: Form<u64> = Form {
    read: bytes,
    accepts: |bytes| (1..=1 << 50).contains(bytes),
    error: "expected a size such as 512MiB, 2GB or 1000000",
};

/// `true` or `false`.
pub fn switch(text: &str) -> Result<bool, String> {
    text.parse().map_err(|_| "expected true or false".into())
}

/// The path of a file.
pub fn path(text: &str) -> Result<PathBuf, String> {
    if text.is_empty() { Err("expected a name or a path".into()) } else { Ok(text.into()) }
}

/// A seed. A negative number is reinterpreted as unsigned.
pub fn seed(text: &str) -> Result<u64, String> {
    let seed = text.trim().parse().or_else(|_| text.trim().parse().map(i64::cast_unsigned));
    seed.map_err(|_| "expected a whole number that fits 64 bits".into())
}

/// Numbers with commas between them, as the parsers here read them.
pub fn commas(numbers: &[impl ToString]) -> String {
    Vec::from_iter(numbers.iter().map(ToString::to_string)).join(",")
}

/// Exactly `N` coordinates, with commas between them.
pub fn coordinates<const N: usize>(text: &str) -> Option<[f64; N]> {
    let limits = -MAX_POINT_BLOCKS..=MAX_POINT_BLOCKS;
    let numbers: Option<Vec<_>> = text.split(',').map(|part| limits.parse(part).ok()).collect();
    numbers?.try_into().ok()
}

fn bytes(text: &str) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    let amount = text.trim_end_matches(char::is_alphabetic);
    let unit = &text[amount.len()..];
    let power = ['k', 'm', 'g', 't'].iter().position(|prefix| unit.starts_with(*prefix));
    let scale = match (power, &unit[usize::from(power.is_some())..]) {
        (None, "" | "b") => 1.0,
        (Some(power), "b") => 1000_f64.powi(power as i32 + 1),
        (Some(power), "ib") => 1024_f64.powi(power as i32 + 1),
        _ => return None,
    };
    Some((amount.trim().parse::<f64>().ok()? * scale) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_of_memory_take_both_kinds_of_unit() {
        let amounts =
            ["512MiB", "2GB", "1.5 gib", "1000", "3kB"].map(|text| BYTES.parse(text).unwrap());
        assert_eq!(amounts, [512 << 20, 2_000_000_000, 3 << 29, 1000, 3000]);
        for wrong in ["", "0", "-1MB", "MB", "5M", "5 apples", "nan", "inf", "1e30", "5é"] {
            assert!(BYTES.parse(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn points_and_sizes_keep_to_their_limits() {
        assert_eq!(POINT.parse("-1.5, 2,1e9"), Ok(DVec3::new(-1.5, 2.0, 1e9)));
        assert!(
            ["1,2", "1,2,3,4", "nan,0,0", "3e9,0,0"].iter().all(|text| POINT.parse(text).is_err())
        );
        assert_eq!(SIZE.parse("640x360"), Ok([640, 360]));
        assert!(["0x10", "640", "99999x1"].iter().all(|text| SIZE.parse(text).is_err()));
    }
}
