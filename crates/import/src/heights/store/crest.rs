//! The rule `coverage`, for heights: a wall one pixel thick keeps its height at every level, and a
//! lone spike does not. Elsewhere a coarse texel is the mean of its four finer ones.

const CORNERS: [[isize; 2]; 4] = [[0, 0], [1, 0], [0, 1], [1, 1]];

/// The height of the wall under a coarse texel, if one stands more than the texel's `width` above
/// the ground on both sides. `height` gives the finer texels, of which the four from `[0, 0]` are
/// its own. With `keeps_poles`, it need not go on into a neighbour.
pub(super) fn crest(
    height: impl Fn([isize; 2]) -> f32,
    width: f32,
    keeps_poles: bool,
) -> Option<f32> {
    let sorted = |[x, z]: [isize; 2]| {
        let mut four = CORNERS.map(|[dx, dz]| height([2 * x + dx, 2 * z + dz]));
        four.sort_by(f32::total_cmp);
        four
    };
    // Up to this height most of a coarse texel is filled.
    let bulk = |texel| sorted(texel)[1];
    let stands_free = |&[x, z]: &[isize; 2]| {
        let ground =
            [[0, 0], [2 * x - 1, 0], [0, 2 * z - 1]].map(bulk).into_iter().fold(f32::MIN, f32::max);
        height([x, z]) > ground + width
    };
    let top = CORNERS.into_iter().filter(stands_free).map(&height).reduce(f32::max)?;
    let around = (0..9).filter(|n| *n != 4).map(|n| sorted([n % 3 - 1, n / 3 - 1])[3]);
    let halfway = top.midpoint(bulk([0, 0]));
    (keeps_poles || around.into_iter().any(|neighbour| neighbour >= halfway)).then_some(top)
}

/// The height of a coarse texel without a wall: the `mean`, unless one of the four finer texels
/// pulls that more than its `width` from the others, as at the corner of a cliff.
pub(super) fn ground(height: impl Fn([isize; 2]) -> f32, width: f32, mean: f32) -> f32 {
    let mut four = CORNERS.map(height);
    four.sort_by(f32::total_cmp);
    let middle = mean.clamp(four[1], four[2]);
    if (middle - mean).abs() > width { middle } else { mean }
}
