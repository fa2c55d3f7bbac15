//! Sorts the quads of each group along a Morton curve, by computing each quad's rank directly.

use farfield_layout::CELL_BITS;
use farfield_simd::{one_at_a_time, vectorised};

use crate::{Mesh, Quad};

/// The number of keys that are compared at once.
const LANES: usize = 32;
/// A group of up to this many is ranked by comparing all pairs, and a larger one by a bitmap.
const FEW_QUADS: usize = 4 * LANES;
const BITMAP_WORDS: usize = 1 << (3 * CELL_BITS - u64::BITS.ilog2());

/// The quads with each group in the order of [`key`], and then `padding` copies of the first.
/// Ties keep their order.
pub(crate) fn sorted(mesh: &Mesh, padding: usize) -> Vec<Quad> {
    let mut sorted = vec![mesh.quads[0]; mesh.quads.len() + padding];
    let mut keys = vec![0; mesh.quads.len() + LANES];
    vectorised!({
        keys.iter_mut().zip(&mesh.quads).for_each(|(own, quad)| *own = key(*quad));
        let mut start = 0;
        for &count in mesh.counts.0.as_flattened().iter().filter(|count| **count > 0) {
            let range = start..start + usize::from(count);
            let (from, to, keys) = (&mesh.quads[range.clone()], &mut sorted[range], &keys[start..]);
            let were_distinct = if from.len() <= FEW_QUADS {
                by_pairs(keys, from, to)
            } else {
                by_bitmap(keys, from, to)
            };
            // Duplicate keys need a real sort. Only a custom mesher starts two quads of a group in
            // one cell.
            if !were_distinct {
                to.copy_from_slice(from);
                to.sort_by_key(|quad| key(*quad));
            }
            start += from.len();
        }
    });
    sorted
}

/// The Morton code of a quad's first cell: the bits of `u`, `v` and `w`, interleaved.
#[inline(always)]
fn key(quad: Quad) -> i16 {
    let spread = |field: u32| {
        let bits = (quad.0 as u16 >> (field * CELL_BITS)) & ((1 << CELL_BITS) - 1);
        let bits = (bits | bits << 8) & 0x100f;
        let bits = (bits | bits << 4) & 0x10c3;
        (bits | bits << 2) & 0x1249
    };
    (spread(0) | spread(1) << 1 | spread(2) << 2) as i16
}

/// Ranks each key by counting the smaller keys. Returns whether all keys were distinct.
#[inline(always)]
fn by_pairs(keys: &[i16], from: &[Quad], to: &mut [Quad]) -> bool {
    let mut sum = 0;
    for (quads, &own) in from.chunks(LANES).zip(keys.as_chunks::<LANES>().0) {
        let mut places = [0_u16; LANES];
        for &other in &keys[..from.len()] {
            one_at_a_time();
            for n in 0..LANES {
                places[n] += u16::from(other < own[n]);
            }
        }
        for (quad, &place) in quads.iter().zip(&places) {
            to[usize::from(place)] = *quad;
            sum += usize::from(place);
        }
    }
    2 * sum == from.len() * (from.len() - 1)
}

/// Ranks each key by the population count below its bit in a bitmap. Returns whether all keys were
/// distinct.
#[inline(always)]
fn by_bitmap(keys: &[i16], from: &[Quad], to: &mut [Quad]) -> bool {
    let locate = |key: i16| (key as usize / 64 % BITMAP_WORDS, 1 << (key as usize % 64));
    let (mut bitmap, mut before, mut total) = ([0_u64; BITMAP_WORDS], [0; BITMAP_WORDS], 0);
    for (word, bit) in keys[..from.len()].iter().map(|key| locate(*key)) {
        bitmap[word] |= bit;
    }
    // Skip empty runs of words, which are most of the bitmap for a surface.
    for (words, before) in bitmap.as_chunks::<8>().0.iter().zip(before.as_chunks_mut::<8>().0) {
        if *words != [0; 8] {
            for (word, before) in words.iter().zip(before) {
                (*before, total) = (total, total + word.count_ones());
            }
        }
    }
    for (quad, (word, bit)) in from.iter().zip(keys.iter().map(|key| locate(*key))) {
        to[(before[word] + (bitmap[word] & (bit - 1)).count_ones()) as usize] = *quad;
    }
    total as usize == from.len()
}

#[cfg(test)]
mod tests {
    use farfield_simd::CpuPath;

    use super::*;
    use crate::QuadCounts;

    #[test]
    fn groups_of_any_size_are_sorted_and_ties_keep_their_order() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in (1..300).chain([5000, 1 << 15]) {
            let mut cells = Vec::from_iter(0..1 << 15);
            rng.shuffle(&mut cells);
            if count % 3 == 0 {
                cells[count - 1] = cells[0];
            }
            let quads = cells[..count].iter().zip(0..).map(|(cell, n)| Quad(cell | n << 32));
            let (mut expected, mut counts) = (Vec::from_iter(quads), QuadCounts::default());
            (counts.0[0][1], counts.0[2][0]) = (count as u16, count as u16);
            let mesh = Mesh::from_groups(expected.repeat(2), counts);
            expected.sort_by_key(|quad| key(*quad));
            for path in CpuPath::all() {
                assert!(path.scope(|| sorted(&mesh, 0)) == expected.repeat(2), "{count}, {path}");
            }
        }
    }
}
