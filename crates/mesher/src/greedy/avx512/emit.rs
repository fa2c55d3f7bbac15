//! The emitter's steps with AVX-512, sixteen rows or sixteen quads at a time.

use std::arch::x86_64::*;

use bytemuck::cast;
use farfield_storage::{Axis, EDGE};

use crate::Quad;
use crate::greedy::ao::AoSlice;
use crate::greedy::emit::{Attributes, Pending, SLACK, Shapes};
use crate::greedy::indices::Indices;
use crate::greedy::runs::{RunInputs, Runs};

const ROWS: usize = EDGE * EDGE;

#[inline(always)]
fn read(list: &[u32], at: usize) -> __m512i {
    cast(*list[at..].first_chunk::<16>().expect("lists have slack"))
}

#[inline(always)]
fn write(list: &mut [u32], at: usize, lanes: __m512i) {
    *list[at..].first_chunk_mut::<16>().expect("lists have slack") = cast(lanes);
}

const ROW_NUMBERS: [u8; EDGE] = {
    let (mut numbers, mut n) = ([0; EDGE], 0);
    while n < EDGE {
        (numbers[n], n) = (n as u8, n + 1);
    }
    numbers
};
/// A permutation that interleaves the first eight lanes of two registers.
const ZIPPED: [u32; 16] = [0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23];

/// Appends the `kept` lanes of the four fields to the `count` rows of `pending`.
#[inline]
#[target_feature(enable = "avx512f,popcnt")]
fn keep(pending: &mut Pending, count: usize, kept: u16, fields: [__m512i; 4]) -> usize {
    let lists = [&mut pending.rows, &mut pending.firsts, &mut pending.joined, &mut pending.repeats];
    for (list, field) in lists.into_iter().zip(fields) {
        // Compress in a register with merge masking: Zen 4 is very slow at compressing to memory or
        // with zero masking.
        write(list, count % ROWS, _mm512_mask_compress_epi32(field, kept, field));
    }
    count + kept.count_ones() as usize
}

/// Fuses [`Runs::find`] with the listing of rows, so that a slice stays in two registers
/// throughout.
#[target_feature(enable = "avx512f,avx512vl,avx512vbmi2,bmi1,popcnt")]
pub(super) fn list_rows(surface: &RunInputs<'_>, runs: &mut Runs, pending: &mut Pending) {
    let (zero, mut count) = (_mm512_setzero_si512(), 0);
    let (and, or, without) = (
        |a, b| _mm512_and_si512(a, b),
        |a, b| _mm512_or_si512(a, b),
        |a, b| _mm512_andnot_si512(b, a),
    );
    for w in surface.faces.slices {
        let w = w % EDGE;
        let ao_edges =
            surface.ao_slices.map_or(&[[0; EDGE]; 2], |ao_slices| &ao_slices[w].ao_edges);
        let [own, hiding] = surface.faces.of(w);
        // Each array holds a slice's two halves and a register of zeros, for shifting rows in at
        // one end.
        let [mut joined, mut stackable, mut repeats, mut firsts] = [[zero; 3]; 4];
        for (half, v) in [(0, 0), (1, 16)] {
            let cells = without(read(own, v), read(hiding, v));
            let flat = without(cells, read(&ao_edges[0], v));
            let own =
                without(and(flat, _mm512_slli_epi32::<1>(flat)), read(&surface.edges[0][w], v));
            (joined[half + 1], stackable[half + 1]) = (own, without(cells, read(&ao_edges[1], v)));
            let before = |rows: [__m512i; 3]| _mm512_alignr_epi32::<15>(rows[half + 1], rows[half]);
            let (starts, ends) = (without(cells, own), without(cells, _mm512_srli_epi32::<1>(own)));
            let cut_apart = _mm512_xor_si512(own, before(joined));
            let unlike =
                or(read(&surface.edges[1][w], v), or(cut_apart, _mm512_srli_epi32::<1>(cut_apart)));
            let alike = without(and(stackable[half + 1], before(stackable)), unlike);
            repeats[half] = and(_mm512_add_epi32(without(alike, ends), starts), and(ends, alike));
            firsts[half] = without(ends, repeats[half]);
            write(runs.repeats.slice_mut(w), v, repeats[half]);
        }
        let kept = |half: usize| u32::from(_mm512_test_epi32_mask(firsts[half], firsts[half]));
        let next_repeats = |half: usize| _mm512_alignr_epi32::<1>(repeats[half + 1], repeats[half]);
        let (kept, next_repeats) = (kept(0) | kept(1) << 16, [next_repeats(0), next_repeats(1)]);
        let mut list = |at: usize, order: __m128i| {
            let (order, at) = (_mm512_cvtepu8_epi32(order), at % ROWS);
            let pick = |low, high| _mm512_permutex2var_epi32(low, order, high);
            write(
                &mut pending.rows,
                at,
                or(_mm512_slli_epi32::<5>(order), _mm512_set1_epi32((w * ROWS) as i32)),
            );
            write(&mut pending.firsts, at, pick(firsts[0], firsts[1]));
            write(&mut pending.joined, at, pick(joined[1], joined[2]));
            write(&mut pending.repeats, at, pick(next_repeats[0], next_repeats[1]));
        };
        let order = _mm256_mask_compress_epi8(cast(ROW_NUMBERS), kept, cast(ROW_NUMBERS));
        list(count, _mm256_castsi256_si128(order));
        if kept.count_ones() > 16 {
            list(count + 16, _mm256_extracti128_si256::<1>(order));
        }
        count += kept.count_ones() as usize;
    }
    pending.count = count;
}

#[inline]
#[target_feature(enable = "avx512f,avx512cd,avx512vl,avx512vbmi2,bmi2,popcnt")]
pub(super) fn round(now: &Pending, next: &mut Pending, shapes: &mut Shapes) {
    let (count, mut kept, mut tall) = (now.count.min(ROWS), 0, shapes.tall_count);
    for n in (0..count).step_by(16) {
        let valid = _bzhi_u32(0xffff, (count - n).min(16) as u32) as u16;
        let [rows, firsts] = [read(&now.rows, n), read(&now.firsts, n)];
        let [joined, repeats] = [read(&now.joined, n), read(&now.repeats, n)];
        let less_one = _mm512_add_epi32(firsts, _mm512_set1_epi32(-1));
        let (rest, lowest) =
            (_mm512_and_si512(firsts, less_one), _mm512_andnot_si512(less_one, firsts));
        kept = keep(
            next,
            kept,
            _mm512_mask_test_epi32_mask(valid, rest, rest),
            [rows, rest, joined, repeats],
        );

        // The run starts at the highest cell, up to its last, that is not joined to the one before.
        let above_first =
            _mm512_lzcnt_epi32(_mm512_andnot_si512(joined, _mm512_xor_si512(firsts, less_one)));
        let wider = _mm512_sub_epi32(above_first, _mm512_lzcnt_epi32(lowest));
        let first = _mm512_xor_si512(above_first, _mm512_set1_epi32(31));
        let word = _mm512_or_si512(
            _mm512_or_si512(rows, first),
            _mm512_slli_epi32::<{ Quad::WIDTH_SHIFT }>(wider),
        );
        let at = (shapes.count + n) % (ROWS * EDGE);
        write(&mut shapes.words, at, word);

        let is_tall = _mm512_mask_test_epi32_mask(valid, repeats, lowest);
        let places = _mm256_add_epi16(
            _mm256_cvtepu8_epi16(_mm256_castsi256_si128(cast(ROW_NUMBERS))),
            _mm256_set1_epi16(at as i16),
        );
        *shapes.tall[tall..].first_chunk_mut::<16>().expect("lists have slack") =
            cast(_mm256_mask_compress_epi16(places, is_tall, places));
        tall += is_tall.count_ones() as usize;
    }
    (next.count, shapes.count, shapes.tall_count) = (kept, shapes.count + count, tall);
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
pub(super) fn finish_quads(shapes: &Shapes, attrs: &Attributes<'_>, quads: &mut Vec<Quad>) {
    assert!(attrs.palette.len() >> attrs.indices.planes.len() > 0);
    quads.reserve(shapes.count + SLACK);
    let (len, room) = (quads.len(), quads.spare_capacity_mut());
    for (n, room) in (0..shapes.count).step_by(16).zip(room.as_chunks_mut::<16>().0) {
        // Lanes beyond the last shape hold stale words. That is safe, since every index is masked
        // into range.
        let words = read(&shapes.words, n);
        let mut high = materials(words, attrs);
        if let Some(ao_slices) = attrs.ao_slices {
            high = _mm512_or_si512(
                high,
                _mm512_slli_epi32::<{ Quad::AO_SHIFT - 32 }>(ao(words, ao_slices)),
            );
        }
        let low = _mm512_or_si512(words, _mm512_set1_epi32(attrs.flags as i32));
        let eight = |first| {
            _mm512_permutex2var_epi32(
                low,
                _mm512_add_epi32(cast(ZIPPED), _mm512_set1_epi32(first)),
                high,
            )
        };
        room.write_copy_of_slice(&cast::<_, [Quad; 16]>([eight(0), eight(8)]));
    }
    // SAFETY: the room held the shapes rounded up to sixteens, and each was written above.
    unsafe { quads.set_len(len + shapes.count) };
}

/// `u`, `v` and `w` of each shape's first cell.
#[inline]
#[target_feature(enable = "avx512f")]
fn first_cells(words: __m512i) -> [__m512i; 3] {
    let five = |bits| _mm512_and_si512(bits, _mm512_set1_epi32(31));
    [five(words), five(_mm512_srli_epi32::<5>(words)), five(_mm512_srli_epi32::<10>(words))]
}

#[inline]
#[target_feature(enable = "avx512f")]
fn materials(words: __m512i, attrs: &Attributes<'_>) -> __m512i {
    let [x, y, z] = Axis::to_xyz(attrs.axis, first_cells(words));
    let Indices { planes, width, .. } = attrs.indices;
    let within = _mm512_and_si512(x, _mm512_set1_epi32(width as i32 - 1));
    let row = _mm512_or_si512(_mm512_slli_epi32::<10>(within), _mm512_slli_epi32::<5>(y));
    let (row, shift) = (_mm512_or_si512(row, z), _mm512_sub_epi32(x, within));
    let (mut index, mut rest) = (_mm512_setzero_si512(), planes);
    while !rest.is_empty() {
        let last;
        (rest, last) = rest.split_at(rest.len() - width);
        let first = last.as_ptr().cast();
        // SAFETY: `within` is under `width`, and `y` and `z` are under 32, so `row` is in `last`.
        let rows = unsafe { _mm512_i32gather_epi32::<4>(row, first) };
        let bits =
            _mm512_and_si512(_mm512_srlv_epi32(rows, shift), _mm512_set1_epi32((1 << width) - 1));
        index = _mm512_or_si512(_mm512_sllv_epi32(index, _mm512_set1_epi32(width as i32)), bits);
    }
    if attrs.indices.bits <= 5 {
        return _mm512_permutex2var_epi32(read(attrs.palette, 0), index, read(attrs.palette, 16));
    }
    // SAFETY: `finish_quads` checked that the palette covers every index that the planes can encode.
    unsafe { _mm512_i32gather_epi32::<4>(index, attrs.palette.as_ptr().cast()) }
}

/// [`AoSlice::ao`] for sixteen shapes, by the steps of the AVX2 form.
#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn ao(words: __m512i, ao_slices: &[AoSlice; EDGE]) -> __m512i {
    let [u, v, w] = first_cells(words);
    let half = _mm512_srli_epi32::<4>(u);
    let times = |lanes, bytes: usize| _mm512_mullo_epi16(lanes, _mm512_set1_epi32(bytes as i32));
    let offsets = _mm512_add_epi32(
        times(w, size_of::<AoSlice>()),
        times(half, size_of_val(&ao_slices[0].halves[0])),
    );
    let offsets: [u32; 16] = cast(_mm512_add_epi32(offsets, _mm512_slli_epi32::<2>(v)));
    let first = ao_slices.as_ptr().cast::<u8>().wrapping_add(std::mem::offset_of!(AoSlice, halves));
    let offsets = std::hint::black_box(&offsets);
    // SAFETY: each offset is that of `ao_slices[w].halves[half][v]`, with `w` and `v` under 32 and
    // `half` under 2, and a half has at least three more rows.
    let window =
        |lane: usize| unsafe { first.add(offsets[lane] as usize).cast::<[u32; 4]>().read() };
    let four = |n: usize| cast([window(n), window(n + 4), window(n + 8), window(n + 12)]);
    let [a, b, c, d] = [four(0), four(1), four(2), four(3)];
    let (ab, cd) = (_mm512_unpacklo_epi32(a, b), _mm512_unpacklo_epi32(c, d));
    let after = _mm512_unpacklo_epi64(_mm512_unpackhi_epi32(a, b), _mm512_unpackhi_epi32(c, d));

    let shift = _mm512_sub_epi32(u, _mm512_add_epi32(half, half));
    let three = |rows| _mm512_and_si512(_mm512_srlv_epi32(rows, shift), _mm512_set1_epi32(7));
    let (before, beside, after) =
        (three(_mm512_unpacklo_epi64(ab, cd)), three(_mm512_unpackhi_epi64(ab, cd)), three(after));
    let twice = |words, factor| _mm512_mullo_epi16(words, _mm512_set1_epi16(factor));
    let rows = twice(_mm512_or_si512(before, _mm512_slli_epi32::<16>(after)), 0x0101);
    let sides = twice(_mm512_or_si512(beside, _mm512_slli_epi32::<16>(beside)), 0x0208);
    let corners = _mm512_or_si512(
        _mm512_and_si512(rows, _mm512_set1_epi16(0x0603)),
        _mm512_and_si512(sides, _mm512_set1_epi16(0x0808)),
    );
    let darkness = _mm512_shuffle_epi8(cast([AoSlice::DARKNESS; 4]), corners);
    _mm512_madd_epi16(
        _mm512_maddubs_epi16(darkness, _mm512_set1_epi32(0x4010_0401)),
        _mm512_set1_epi16(1),
    )
}
