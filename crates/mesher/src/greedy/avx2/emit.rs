//! The emitter's steps with AVX2, eight rows or eight quads at a time.

use std::arch::x86_64::*;

use bytemuck::cast;
use farfield_storage::{Axis, EDGE};

use super::transpose::load;
use crate::Quad;
use crate::greedy::ao::AoSlice;
use crate::greedy::emit::{Attributes, Pending, SLACK, Shapes};
use crate::greedy::indices::Indices;
use crate::greedy::runs::Runs;
use crate::greedy::transposed::Slices;

const ROWS: usize = EDGE * EDGE;

/// For each byte value, the positions of its set bits, packed one to a byte.
static SET_BITS: [i64; 256] = {
    let (mut table, mut byte) = ([0; 256], 1);
    while byte < 256 {
        table[byte] = table[byte & (byte - 1)] << 8 | byte.trailing_zeros() as i64;
        byte += 1;
    }
    table
};

#[inline(always)]
fn read(list: &[u32], at: usize) -> __m256i {
    cast(*list[at..].first_chunk::<8>().expect("lists have slack"))
}

#[inline(always)]
fn write(list: &mut [u32], at: usize, lanes: __m256i) {
    *list[at..].first_chunk_mut::<8>().expect("lists have slack") = cast(lanes);
}

/// A bit for each lane that is not zero.
#[inline]
#[target_feature(enable = "avx2")]
fn nonzero(lanes: __m256i) -> u8 {
    !_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(lanes, _mm256_setzero_si256())))
        as u8
}

/// Appends the `kept` lanes of the four fields to the `count` rows of `pending`.
#[inline]
#[target_feature(enable = "avx2,popcnt")]
fn keep(pending: &mut Pending, count: usize, kept: u8, fields: [__m256i; 4]) -> usize {
    let order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(SET_BITS[usize::from(kept)]));
    let lists = [&mut pending.rows, &mut pending.firsts, &mut pending.joined, &mut pending.repeats];
    for (list, field) in lists.into_iter().zip(fields) {
        write(list, count % ROWS, _mm256_permutevar8x32_epi32(field, order));
    }
    count + kept.count_ones() as usize
}

/// The position of each lane's highest set bit, plus 127, read from the exponent of its conversion
/// to float. This is exact for a single bit, and for a lane under 2³¹ with no two adjacent bits
/// set.
#[inline]
#[target_feature(enable = "avx2")]
fn exponent(lanes: __m256i) -> __m256i {
    _mm256_srli_epi32::<24>(_mm256_slli_epi32::<1>(_mm256_castps_si256(_mm256_cvtepi32_ps(lanes))))
}

#[inline]
#[target_feature(enable = "avx2,bmi1,popcnt")]
pub(super) fn list_rows(runs: &Runs, slices: Slices, pending: &mut Pending) {
    // First list the groups of eight rows that have any quad. On most surfaces, under half do.
    let (mut groups, mut group_count) = ([0_u8; 4 * EDGE], 0);
    for w in slices.map(|w| w % EDGE) {
        for group in 0..4 {
            let firsts = load(&runs.firsts[w], group);
            groups[group_count % (4 * EDGE)] = (4 * w + group) as u8;
            group_count += 1 - _mm256_testz_si256(firsts, firsts) as usize;
        }
    }
    let (lanes, mut count) = (_mm256_setr_epi32(0, 32, 64, 96, 128, 160, 192, 224), 0);
    for row in groups[..group_count].iter().map(|&group| 8 * usize::from(group) % ROWS) {
        let (rows, firsts) = (
            _mm256_add_epi32(_mm256_set1_epi32(32 * row as i32), lanes),
            read(runs.firsts.rows(), row),
        );
        let [joined, repeats] =
            [cast(*runs.joined.from::<8>(row)), cast(*runs.repeats.from::<8>(row + 1))];
        count = keep(pending, count, nonzero(firsts), [rows, firsts, joined, repeats]);
    }
    pending.count = count;
}

#[inline]
#[target_feature(enable = "avx2,bmi2,popcnt")]
pub(super) fn round(now: &Pending, next: &mut Pending, shapes: &mut Shapes) {
    let (count, mut kept, mut tall) = (now.count.min(ROWS), 0, shapes.tall_count);
    for n in (0..count).step_by(8) {
        let valid = _bzhi_u32(0xff, (count - n).min(8) as u32) as u8;
        let [rows, firsts] = [read(&now.rows, n), read(&now.firsts, n)];
        let [joined, repeats] = [read(&now.joined, n), read(&now.repeats, n)];
        let less_one = _mm256_add_epi32(firsts, _mm256_set1_epi32(-1));
        let (rest, lowest) =
            (_mm256_and_si256(firsts, less_one), _mm256_andnot_si256(less_one, firsts));
        kept = keep(next, kept, nonzero(rest) & valid, [rows, rest, joined, repeats]);

        // The run starts at the highest cell, up to its last, that is not joined to the one before.
        let starts = _mm256_andnot_si256(joined, _mm256_xor_si256(firsts, less_one));
        let halved =
            _mm256_srli_epi32::<1>(_mm256_andnot_si256(_mm256_srli_epi32::<1>(starts), starts));
        let first = _mm256_subs_epu16(exponent(halved), _mm256_set1_epi32(126));
        let wider =
            _mm256_sub_epi32(_mm256_sub_epi32(exponent(lowest), _mm256_set1_epi32(127)), first);
        let word = _mm256_or_si256(
            _mm256_or_si256(rows, first),
            _mm256_slli_epi32::<{ Quad::WIDTH_SHIFT as i32 }>(wider),
        );
        let at = (shapes.count + n) % (ROWS * EDGE);
        write(&mut shapes.words, at, word);

        let is_tall = nonzero(_mm256_and_si256(repeats, lowest)) & valid;
        let lanes = _mm_cvtepu8_epi16(_mm_cvtsi64_si128(SET_BITS[usize::from(is_tall)]));
        let places = _mm_add_epi16(lanes, _mm_set1_epi16(at as i16));
        *shapes.tall[tall..].first_chunk_mut::<8>().expect("lists have slack") = cast(places);
        tall += is_tall.count_ones() as usize;
    }
    (next.count, shapes.count, shapes.tall_count) = (kept, shapes.count + count, tall);
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn finish_quads(shapes: &Shapes, attrs: &Attributes<'_>, quads: &mut Vec<Quad>) {
    assert!(attrs.palette.len() >> attrs.indices.planes.len() > 0);
    quads.reserve(shapes.count + SLACK);
    let (len, room) = (quads.len(), quads.spare_capacity_mut());
    for (n, room) in (0..shapes.count).step_by(8).zip(room.as_chunks_mut::<8>().0) {
        // Lanes beyond the last shape hold stale words. That is safe, since every index is masked
        // into range.
        let words = read(&shapes.words, n);
        let mut high = materials(words, attrs);
        if let Some(ao_slices) = attrs.ao_slices {
            high = _mm256_or_si256(
                high,
                _mm256_slli_epi32::<{ Quad::AO_SHIFT as i32 - 32 }>(ao(words, ao_slices)),
            );
        }
        let low = _mm256_or_si256(words, _mm256_set1_epi32(attrs.flags as i32));
        let (even, odd) = (_mm256_unpacklo_epi32(low, high), _mm256_unpackhi_epi32(low, high));
        let in_order = [
            _mm256_permute2x128_si256::<0x20>(even, odd),
            _mm256_permute2x128_si256::<0x31>(even, odd),
        ];
        room.write_copy_of_slice(&cast::<_, [Quad; 8]>(in_order));
    }
    // SAFETY: the room held the shapes rounded up to eights, and each was written above.
    unsafe { quads.set_len(len + shapes.count) };
}

/// `u`, `v` and `w` of each shape's first cell.
#[inline]
#[target_feature(enable = "avx2")]
fn first_cells(words: __m256i) -> [__m256i; 3] {
    let five = |bits| _mm256_and_si256(bits, _mm256_set1_epi32(31));
    [five(words), five(_mm256_srli_epi32::<5>(words)), five(_mm256_srli_epi32::<10>(words))]
}

#[inline]
#[target_feature(enable = "avx2")]
fn materials(words: __m256i, attrs: &Attributes<'_>) -> __m256i {
    let [x, y, z] = Axis::to_xyz(attrs.axis, first_cells(words));
    let Indices { planes, width, .. } = attrs.indices;
    let within = _mm256_and_si256(x, _mm256_set1_epi32(width as i32 - 1));
    let row = _mm256_or_si256(_mm256_slli_epi32::<10>(within), _mm256_slli_epi32::<5>(y));
    let (row, shift) = (_mm256_or_si256(row, z), _mm256_sub_epi32(x, within));
    let (mut index, mut rest) = (_mm256_setzero_si256(), planes);
    while !rest.is_empty() {
        let last;
        (rest, last) = rest.split_at(rest.len() - width);
        let first = last.as_ptr().cast();
        // SAFETY: `within` is under `width`, and `y` and `z` are under 32, so `row` is in `last`.
        let rows = unsafe { _mm256_i32gather_epi32::<4>(first, row) };
        let bits =
            _mm256_and_si256(_mm256_srlv_epi32(rows, shift), _mm256_set1_epi32((1 << width) - 1));
        index = _mm256_or_si256(_mm256_sllv_epi32(index, _mm256_set1_epi32(width as i32)), bits);
    }
    if attrs.indices.bits <= 3 {
        return _mm256_permutevar8x32_epi32(read(attrs.palette, 0), index);
    }
    // SAFETY: `finish_quads` checked that the palette covers every index that the planes can encode.
    unsafe { _mm256_i32gather_epi32::<4>(attrs.palette.as_ptr().cast(), index) }
}

/// [`AoSlice::ao`] for eight shapes.
#[inline]
#[target_feature(enable = "avx2")]
fn ao(words: __m256i, ao_slices: &[AoSlice; EDGE]) -> __m256i {
    // One load brings the three rows of a lane's window, and a transpose sorts them by row.
    let [u, v, w] = first_cells(words);
    let half = _mm256_srli_epi32::<4>(u);
    const { assert!(size_of::<[AoSlice; EDGE]>() < 1 << 16, "offsets are multiplied in 16 bits") };
    let times = |lanes, bytes: usize| _mm256_mullo_epi16(lanes, _mm256_set1_epi32(bytes as i32));
    let offsets = _mm256_add_epi32(
        times(w, size_of::<AoSlice>()),
        times(half, size_of_val(&ao_slices[0].halves[0])),
    );
    // Pass the offsets through memory: eight loads cost less than eight lane extractions.
    let offsets: [u32; 8] = cast(_mm256_add_epi32(offsets, _mm256_slli_epi32::<2>(v)));
    let (offsets, first) = (
        std::hint::black_box(&offsets),
        ao_slices.as_ptr().cast::<u8>().wrapping_add(std::mem::offset_of!(AoSlice, halves)),
    );
    // SAFETY: each offset is that of `ao_slices[w].halves[half][v]`, with `w` and `v` under 32 and
    // `half` under 2, and a half has at least three more rows.
    let window =
        |lane: usize| unsafe { first.add(offsets[lane] as usize).cast::<[u32; 4]>().read() };
    let pair = |lane: usize| cast::<_, __m256i>([window(lane), window(lane + 4)]);
    let (a, b, c, d) = (pair(0), pair(1), pair(2), pair(3));
    let (ab, cd) = (_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d));
    let after = _mm256_unpacklo_epi64(_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d));

    let shift = _mm256_sub_epi32(u, _mm256_add_epi32(half, half));
    let three = |rows| _mm256_and_si256(_mm256_srlv_epi32(rows, shift), _mm256_set1_epi32(7));
    let (before, beside, after) =
        (three(_mm256_unpacklo_epi64(ab, cd)), three(_mm256_unpackhi_epi64(ab, cd)), three(after));

    // A byte for each corner: its diagonal cell at bit 0 or 2, and its two sides at bits 1 and 3.
    let twice = |words, factor| _mm256_mullo_epi16(words, _mm256_set1_epi16(factor));
    let rows = twice(_mm256_or_si256(before, _mm256_slli_epi32::<16>(after)), 0x0101);
    let sides = _mm256_and_si256(
        twice(_mm256_or_si256(beside, _mm256_slli_epi32::<16>(beside)), 0x0208),
        _mm256_set1_epi16(0x0808),
    );
    let corners = _mm256_or_si256(_mm256_and_si256(rows, _mm256_set1_epi16(0x0603)), sides);
    let darkness = _mm256_shuffle_epi8(cast([AoSlice::DARKNESS; 2]), corners);
    _mm256_madd_epi16(
        _mm256_maddubs_epi16(darkness, _mm256_set1_epi32(0x4010_0401)),
        _mm256_set1_epi16(1),
    )
}
