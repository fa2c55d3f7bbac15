//! Options as users type them, on the command line or in a file. Each parser holds its option's
//! limits, and its error says what was expected.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use farfield_storage::{BlockBox, BlockPos, Srgb};
use glam::DVec3;

/// The largest view radius. Offsets from the eye are exact in `f32` up to here.
pub const MAX_DISTANCE_BLOCKS: f64 = (1 << 24) as f64;

/// A number within `range`.
pub fn number(text: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
}

/// A whole number within `range`.
pub fn count(text: &str, range: RangeInclusive<u32>) -> Result<u32, String> {
    let count = text.trim().parse().ok().filter(|count| range.contains(count));
    count
        .ok_or_else(|| format!("expected a whole number from {} to {}", range.start(), range.end()))
}

/// `true` or `false`.
pub fn switch(text: &str) -> Result<bool, String> {
    text.parse().map_err(|_| "expected true or false".into())
}

/// Two distances in blocks, as `START,END`.
pub fn span(text: &str) -> Result<[f64; 2], String> {
    let span =
        coordinates(text).filter(|&[start, end]| 0.0 <= start && (start as f32) < end as f32);
    span.ok_or_else(|| "expected START,END in blocks, with 0 <= START < END".into())
}

/// A colour, as `RRGGBB` or `#RRGGBB`.
pub fn colour(text: &str) -> Result<Srgb, String> {
    let digits = text.trim().trim_start_matches('#');
    let valid = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let colour = u32::from_str_radix(digits, 16).ok().filter(|_| valid);
    colour.map(Srgb::hex).ok_or_else(|| "expected six hexadecimal digits, such as c0d0e0".into())
}

/// The path of a file.
pub fn path(text: &str) -> Result<PathBuf, String> {
    if text.is_empty() { Err("expected a name or a path".into()) } else { Ok(text.into()) }
}

/// A pixel target.
pub fn lod_pixels(text: &str) -> Result<f64, String> {
    number(text, 0.0..=1024.0)
}

/// A factor on the size of a heightmap. Its reader has tighter limits, which depend on the file.
pub fn scale(text: &str) -> Result<f64, String> {
    number(text, 1e-6..=1e6)
}

/// A seed. A negative one is the same 64 bits.
pub fn seed(text: &str) -> Result<u64, String> {
    let seed = text.trim().parse().or_else(|_| text.trim().parse().map(i64::cast_unsigned));
    seed.map_err(|_| "expected a whole number that fits 64 bits".into())
}

fn coordinates<const N: usize>(text: &str) -> Option<[f64; N]> {
    // A little beyond the limit, so that a camera can look at a world that touches it.
    let limit = BlockPos::LIMIT as f64 + MAX_DISTANCE_BLOCKS;
    let numbers: Option<Vec<_>> =
        text.split(',').map(|part| number(part, -limit..=limit).ok()).collect();
    numbers?.try_into().ok()
}

/// A point, as `X,Y,Z`.
pub fn point(text: &str) -> Result<DVec3, String> {
    coordinates(text).map(DVec3::from).ok_or_else(|| "expected X,Y,Z, each within ±2^30".into())
}

/// A direction, as `X,Y,Z`.
pub fn direction(text: &str) -> Result<DVec3, String> {
    let direction = point(text).ok().filter(|direction| direction.try_normalize().is_some());
    direction.ok_or_else(|| "expected X,Y,Z, not all zero".into())
}

/// A box of blocks, as `X0,Y0,Z0,X1,Y1,Z1` with the upper bounds exclusive.
pub fn region(text: &str) -> Result<BlockBox, String> {
    let whole = coordinates::<6>(text).filter(|all| all.iter().all(|c| c.fract() == 0.0));
    let [x0, y0, z0, x1, y1, z1] =
        whole.ok_or("expected X0,Y0,Z0,X1,Y1,Z1 as whole numbers within ±2^30")?.map(|c| c as i64);
    let region = BlockBox::new(BlockPos::new(x0, y0, z0), BlockPos::new(x1, y1, z1));
    if region.is_empty() {
        Err("each upper bound must be greater than its lower one".into())
    } else {
        Ok(region)
    }
}

/// A picture's size, as `WxH`.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|pixels| (1..=16_384).contains(pixels));
    let size = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| "expected WxH, such as 1920x1080, each from 1 to 16384".into())
}

/// An amount of memory, as `512MiB`, `2GB` or plain bytes.
pub fn bytes(text: &str) -> Result<u64, String> {
    let text = text.trim().to_ascii_lowercase();
    let amount = text.trim_end_matches(char::is_alphabetic);
    let unit = &text[amount.len()..];
    let power = ['k', 'm', 'g', 't'].iter().position(|prefix| unit.starts_with(*prefix));
    let scale = match (power, &unit[usize::from(power.is_some())..]) {
        (None, "" | "b") => Some(1.0),
        (Some(power), "b") => Some(1000_f64.powi(power as i32 + 1)),
        (Some(power), "ib") => Some(1024_f64.powi(power as i32 + 1)),
        _ => None,
    };
    let bytes = scale.and_then(|scale| {
        number(amount, 1.0 / scale..=(1_u64 << 50) as f64 / scale).ok().map(|n| n * scale)
    });
    bytes
        .map(|bytes| bytes as u64)
        .ok_or_else(|| "expected a size such as 512MiB, 2GB or 1000000".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_of_memory_take_both_kinds_of_unit() {
        let amounts = ["512MiB", "2GB", "1.5 gib", "1000", "3kB"].map(|text| bytes(text).unwrap());
        assert_eq!(amounts, [512 << 20, 2_000_000_000, 3 << 29, 1000, 3000]);
        for wrong in ["", "0", "-1MB", "MB", "5M", "5 apples", "nan", "inf", "1e30", "5é"] {
            assert!(bytes(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn points_sizes_and_regions_keep_to_their_limits() {
        assert_eq!(point("-1.5, 2,1e9"), Ok(DVec3::new(-1.5, 2.0, 1e9)));
        assert!(["1,2", "1,2,3,4", "nan,0,0", "3e9,0,0"].iter().all(|text| point(text).is_err()));
        assert_eq!(size("640x360"), Ok([640, 360]));
        assert!(["0x10", "640", "99999x1"].iter().all(|text| size(text).is_err()));
        assert_eq!(region("-1,0,0,1,2,3").unwrap().size().to_array(), [2, 2, 3]);
        assert!(["0,0,0,1,1,0", "0,0,0,1,1,1.5"].iter().all(|text| region(text).is_err()));
    }
}
