//! What every stage shares: the unit of a stored height, and walking over a grid.

use glam::IVec2;

/// Heights are kept as whole numbers, in this many steps to the metre or to the shade of grey.
pub(super) const STEPS_PER_METRE: f64 = 256.0;
/// The height of a cell without data. It is below every other.
pub(super) const VOID: i32 = i32::MIN;
pub(super) const FOUR_WAYS: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];

/// A height in steps. One that no ground has is [`VOID`], and so is NaN.
#[inline]
pub(super) fn steps(metres: f64) -> i32 {
    let rounded = metres * STEPS_PER_METRE + 0.5_f64.copysign(metres);
    if metres.abs() < 4e6 { rounded as i32 } else { VOID }
}

/// The points from `first` to `last`, row by row.
pub(super) fn points(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> + Clone {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
}

/// Bilinear interpolation between four values, which are given row by row.
#[inline]
pub(super) fn bilinear([a, b, c, d]: [f64; 4], x: f64, z: f64) -> f64 {
    let (north, south) = (a + (b - a) * x, c + (d - c) * x);
    north + (south - north) * z
}
