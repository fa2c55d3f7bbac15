//! Level beds of rock, thick ones with thin ones inside them.

use crate::canvas::{Canvas, SIDE};
use crate::hash::hash;

/// The number of tones that a bed can have.
pub(crate) const TONES: usize = 6;

/// The rows of the canvas that have each tone. The thickest beds are as high as a cell of level
/// `coarsest`. Beds thinner than two cells are left out, and their mean is the middle tone.
pub(crate) fn rows_by_tone(canvas: &Canvas<'_>, seed: u64, coarsest: u8) -> [u64; TONES] {
    let (level, mut sums) = (canvas.key.level, [0; SIDE]);
    let octaves = (0..=coarsest)
        .rev()
        .step_by(2)
        .take_while(|own| *own > level.max(1) || *own == coarsest && *own >= level);
    for (own, weight) in octaves.zip([5, 3].into_iter().chain(std::iter::repeat(2))) {
        let mut last = None;
        for (y, sum) in (canvas.first.y..).zip(&mut sums) {
            let bed = y >> (own - level);
            let random = last.filter(|(known, _)| *known == bed).map(|(_, random)| random);
            let random = random.unwrap_or_else(|| i32::from(hash(seed, [bed, own.into()]) as i8));
            (*sum, last) = (*sum + weight * random, Some((bed, random)));
        }
    }
    let mut rows = [0; TONES];
    for (row, sum) in sums.into_iter().enumerate() {
        rows[((sum >> 8) + TONES as i32 / 2).clamp(0, TONES as i32 - 1) as usize] |= 1 << row;
    }
    rows
}
