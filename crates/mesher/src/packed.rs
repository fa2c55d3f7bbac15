//! The packed form of a mesh that the arena holds, at a little over half the size.
//! `shared/node.glsl` reads it.
//!
//! | 32-bit words | contents |
//! | --- | --- |
//! | 1 for each quad | its position, size, facing and palette index |
//! | 1 for every 4 quads | their AO, if the mesh has any |
//! | up to 8, or 1 for every 2 quads | a palette of up to 16 materials, or each quad's material |
//! | 2 for each opaque or cut-out cluster | its bounding box, and a visibility bit for each quad |
//!
//! Each group is sorted along a Morton curve, so the quads of a cluster are neighbours in space.

use farfield_layout::{
    CELL_BITS, CLUSTER_QUADS, CLUSTERED_GROUPS, FORMAT_AO_SHIFT, FORMAT_PALETTE_SHIFT,
    FORMAT_QUADS_BITS, PACKED_CAP_FACING, PACKED_PALETTE_SHIFT,
};
use farfield_profile::zone;
use farfield_simd::{one_at_a_time, vectorised};
use farfield_storage::MaterialId;

use crate::morton::sorted;
use crate::{Mesh, Quad, QuadCounts};

const MAX_PALETTE: usize = 1 << (u32::BITS - PACKED_PALETTE_SHIFT);
/// The number of quads that are processed at once.
const LANES: usize = CLUSTER_QUADS as usize;
const CELL_MASK: u32 = (1 << CELL_BITS) - 1;

/// The layout of a packed mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PackedFormat {
    bits: u32,
    clusters: u32,
}

impl PackedFormat {
    /// The layout of a mesh that uses at most `materials` different materials.
    pub fn new(counts: &QuadCounts, has_ao: bool, materials: usize) -> Self {
        let palette_words = if materials <= MAX_PALETTE { materials.div_ceil(2) as u32 } else { 0 };
        Self {
            bits: counts.total() as u32
                | u32::from(has_ao) << FORMAT_AO_SHIFT
                | palette_words << FORMAT_PALETTE_SHIFT,
            clusters: Self::clusters_before(counts, counts.0.as_flattened().len()),
        }
    }

    /// The number of clusters in a mesh's first `groups` groups.
    pub fn clusters_before(counts: &QuadCounts, groups: usize) -> u32 {
        let clusters = |(group, &quads): (usize, &u16)| {
            u32::from(quads).div_ceil(CLUSTER_QUADS) * (CLUSTERED_GROUPS >> group & 1)
        };
        counts.0.as_flattened()[..groups].iter().enumerate().map(clusters).sum()
    }

    /// The layout, encoded as the word that shaders read.
    pub fn bits(self) -> u32 {
        self.bits
    }

    /// The number of clusters in all groups.
    pub fn clusters(self) -> u32 {
        self.clusters
    }

    /// The packed mesh's size, which is a multiple of 8.
    pub fn bytes(self) -> u64 {
        (4 * (self.clusters_at() + 2 * self.clusters as usize)).next_multiple_of(8) as u64
    }

    fn quads(self) -> usize {
        (self.bits & ((1 << FORMAT_QUADS_BITS) - 1)) as usize
    }

    fn has_ao(self) -> bool {
        self.bits >> FORMAT_AO_SHIFT & 1 == 1
    }

    fn palette_words(self) -> usize {
        (self.bits >> FORMAT_PALETTE_SHIFT) as usize
    }

    fn materials_at(self) -> usize {
        self.quads() + if self.has_ao() { self.quads().div_ceil(4) } else { 0 }
    }

    fn clusters_at(self) -> usize {
        let own_materials = if self.palette_words() == 0 { self.quads().div_ceil(2) } else { 0 };
        self.materials_at() + self.palette_words() + own_materials
    }
}

/// A mesh that is ready for the arena.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackedMesh {
    /// The size of each group.
    pub counts: QuadCounts,
    /// The layout of `words`.
    pub format: PackedFormat,
    /// The data to upload.
    pub words: Box<[u32]>,
}

impl PackedMesh {
    /// Packs the mesh of a chunk that has `materials`. `ao` says whether AO was asked for. If a
    /// custom mesher emits other materials, or AO that was not asked for, they are kept too.
    pub fn new(mesh: &Mesh, materials: &[MaterialId], ao: bool) -> Self {
        let _zone = zone!("store mesh");
        let has_ao = ao || mesh.quads.iter().fold(0, |any, quad| any | quad.occlusion().0) != 0;
        let quads = if mesh.quads.is_empty() { Vec::new() } else { sorted(mesh, LANES) };
        let pack = |materials: &[MaterialId]| {
            let format = PackedFormat::new(&mesh.counts, has_ao, materials.len());
            words(&quads, &mesh.counts, format, materials).map(|words| Self {
                counts: mesh.counts,
                format,
                words,
            })
        };
        pack(materials).or_else(|| pack(&[])).expect("without a palette, any material fits")
    }
}

/// Encodes `quads`, which are padded by [`LANES`]. Returns `None` if the format has a palette and a
/// quad's material is not in `palette`.
fn words(
    quads: &[Quad],
    counts: &QuadCounts,
    format: PackedFormat,
    palette: &[MaterialId],
) -> Option<Box<[u32]>> {
    if quads.is_empty() {
        return Some(Box::default());
    }
    let mut words = vec![0; format.bytes() as usize / 4].into_boxed_slice();
    let (shapes, rest) = words.split_at_mut(format.quads());
    let (ao, rest) = rest.split_at_mut(format.materials_at() - format.quads());
    let (materials, boxes) = rest.split_at_mut(format.clusters_at() - format.materials_at());
    let materials: &mut [u16] = bytemuck::cast_slice_mut(materials);
    let ao: &mut [u8] = bytemuck::cast_slice_mut(ao);
    let has_palette = format.palette_words() > 0;
    if has_palette {
        materials.iter_mut().zip(palette).for_each(|(entry, material)| *entry = material.0);
    } else {
        let own = materials.iter_mut().zip(&quads[..shapes.len()]);
        own.for_each(|(material, quad)| *material = quad.material().0);
    }
    let is_whole = vectorised!({
        ao.iter_mut().zip(&quads[..shapes.len()]).for_each(|(ao, quad)| *ao = quad.occlusion().0);
        let mut all_places = [0; LANES];
        for (shapes, quads) in shapes.chunks_mut(LANES).zip(quads.as_chunks::<LANES>().0) {
            one_at_a_time();
            let places = if has_palette { palette_indices(palette, quads) } else { [0; LANES] };
            let mut words = [0; LANES];
            for n in 0..LANES {
                words[n] = shape(quads[n]) | u32::from(places[n]) << PACKED_PALETTE_SHIFT;
                all_places[n] |= places[n];
            }
            match <&mut [u32; LANES]>::try_from(&mut *shapes) {
                Ok(shapes) => *shapes = words,
                Err(_) => shapes.copy_from_slice(&words[..shapes.len()]),
            }
        }
        let (mut start, mut boxes) = (0, boxes.iter_mut().step_by(2));
        for (number, count) in counts.0.as_flattened().iter().map(|n| usize::from(*n)).enumerate() {
            if CLUSTERED_GROUPS >> number & 1 == 1 {
                for (first, word) in (0..count).step_by(LANES).zip(&mut boxes) {
                    let cluster = quads[start + first..].first_chunk().expect("there is padding");
                    *word = cluster_box(cluster, (count - first).min(LANES) as u16);
                }
            }
            start += count;
        }
        all_places.iter().fold(0, |all, place| all | place) < MAX_PALETTE as u16
    });
    is_whole.then_some(words)
}

/// The index of each quad's material in `palette`, or `u16::MAX` if it is not there.
#[inline(always)]
fn palette_indices(palette: &[MaterialId], quads: &[Quad; LANES]) -> [u16; LANES] {
    let (mut own, mut places) = ([0; LANES], [u16::MAX; LANES]);
    for n in 0..LANES {
        own[n] = quads[n].material().0;
    }
    for (place, &MaterialId(material)) in (0..).zip(palette) {
        one_at_a_time();
        for n in 0..LANES {
            places[n] = places[n].min(place | u16::from(own[n] != material).wrapping_neg());
        }
    }
    places
}

/// The bounding box of the first `count` quads, which share a facing, packed as the x, y and z of
/// its first and last cells.
#[inline(always)]
fn cluster_box(quads: &[Quad; LANES], count: u16) -> u32 {
    let (mut first, mut last) = ([u16::MAX; 3], [0; 3]);
    for (n, quad) in (0..LANES as u16).zip(quads) {
        let word = quad.0 as u32;
        let field = |n: u32| (word >> (n * CELL_BITS) & CELL_MASK) as u16;
        let (u, v, w, unused) =
            (field(0), field(1), field(2), u16::from(n >= count).wrapping_neg());
        first = [first[0].min(u | unused), first[1].min(v | unused), first[2].min(w | unused)];
        let ends = [(u + field(3)) & !unused, (v + field(4)) & !unused, w & !unused];
        last = [last[0].max(ends[0]), last[1].max(ends[1]), last[2].max(ends[2])];
    }
    let pack = |uvw: [u16; 3]| {
        let [x, y, z] = quads[0].facing().axis().to_xyz(uvw.map(u32::from));
        x | y << CELL_BITS | z << (2 * CELL_BITS)
    };
    pack(first) | pack(last) << (3 * CELL_BITS)
}

/// A quad's packed word, without its palette index. A cap's `w` follows from its side of the node,
/// so that field is reused.
#[inline(always)]
fn shape(quad: Quad) -> u32 {
    let word = quad.0 as u32 & ((1 << PACKED_PALETTE_SHIFT) - 1);
    let (facing, w_shift) = (word >> Quad::FACING_SHIFT, 2 * CELL_BITS);
    let cap = word & !(7 << Quad::FACING_SHIFT | CELL_MASK << w_shift)
        | (PACKED_CAP_FACING + (facing & 1)) << Quad::FACING_SHIFT
        | (facing >> 1) << w_shift;
    if quad.is_cap() { cap } else { word }
}
