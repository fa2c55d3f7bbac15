//! A mesh as the arena holds it, in a little over half the bytes. `shared/node.glsl` reads it.
//!
//! | words | hold |
//! | --- | --- |
//! | one a quad | its place, size and facing, and which of the palette's materials it has |
//! | one for 4 quads | their AO, if the mesh has any |
//! | up to 8, or one for 2 quads | a palette of up to 16 materials, or else each quad's own |
//! | two a cluster of solid quads, caps apart | the box of its cells, and a bit for each quad, which culling keeps |
//!
//! Each group is sorted along a Morton curve, so the quads of a cluster are neighbours in space.

use farfield_layout::{
    CELL_BITS, CLUSTER_QUADS, CLUSTERED_GROUPS, FORMAT_AO_SHIFT, FORMAT_PALETTE_SHIFT,
    FORMAT_QUADS_BITS, STORED_CAP_FACING, STORED_PALETTE_SHIFT,
};
use farfield_profile::zone;
use farfield_simd::{one_at_a_time, vectorised};
use farfield_storage::MaterialId;

use crate::{Mesh, Quad, QuadCounts};

const MAX_PALETTE: usize = 1 << (u32::BITS - STORED_PALETTE_SHIFT);
/// A group of up to this many is sorted by counting.
const FEW_QUADS: usize = 64;
const CELL_MASK: u32 = (1 << CELL_BITS) - 1;

/// Where the parts of a stored mesh lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StoredFormat {
    bits: u32,
    clusters: u32,
}

impl StoredFormat {
    /// The format of a mesh whose quads have none but `materials` different materials.
    pub fn new(counts: &QuadCounts, has_ao: bool, materials: usize) -> Self {
        let palette_words = if materials <= MAX_PALETTE { materials.div_ceil(2) as u32 } else { 0 };
        Self {
            bits: counts.total() as u32
                | u32::from(has_ao) << FORMAT_AO_SHIFT
                | palette_words << FORMAT_PALETTE_SHIFT,
            clusters: Self::clusters_before(counts, counts.0.as_flattened().len()),
        }
    }

    /// The clusters of a mesh's first `groups` groups.
    pub fn clusters_before(counts: &QuadCounts, groups: usize) -> u32 {
        let clusters = |(group, &quads): (usize, &u16)| {
            u32::from(quads).div_ceil(CLUSTER_QUADS) * (CLUSTERED_GROUPS >> group & 1)
        };
        counts.0.as_flattened()[..groups].iter().enumerate().map(clusters).sum()
    }

    /// The word that shaders read.
    pub fn bits(self) -> u32 {
        self.bits
    }

    /// The clusters of all groups.
    pub fn clusters(self) -> u32 {
        self.clusters
    }

    /// The size of the whole, which is a multiple of 8.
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
pub struct StoredMesh {
    /// The size of each group.
    pub counts: QuadCounts,
    /// Where the parts of `words` lie.
    pub format: StoredFormat,
    /// What is uploaded.
    pub words: Box<[u32]>,
}

impl StoredMesh {
    /// Stores the mesh of a chunk that has `materials`, meshed with `ao` or without. A custom
    /// mesher may give other materials, or AO that was not asked for: those are kept too.
    pub fn new(mesh: &Mesh, materials: &[MaterialId], ao: bool) -> Self {
        let _zone = zone!("store mesh");
        let has_ao = ao || mesh.quads.iter().fold(0, |any, quad| any | quad.occlusion().0) != 0;
        let quads = sorted(mesh);
        let store = |materials: &[MaterialId]| {
            let format = StoredFormat::new(&mesh.counts, has_ao, materials.len());
            words(&quads, &mesh.counts, format, materials).map(|words| Self {
                counts: mesh.counts,
                format,
                words,
            })
        };
        store(materials).or_else(|| store(&[])).expect("without a palette, any material fits")
    }
}

/// `None` if the format has a palette, and a quad's material is not in `palette`.
fn words(
    quads: &[Quad],
    counts: &QuadCounts,
    format: StoredFormat,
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
    let is_whole = vectorised!({
        for (ao, quad) in bytemuck::cast_slice_mut::<_, u8>(ao).iter_mut().zip(quads) {
            *ao = quad.occlusion().0;
        }
        for (word, quad) in shapes.iter_mut().zip(quads) {
            *word = shape(*quad);
        }
        let mut found = 0;
        if format.palette_words() == 0 {
            materials
                .iter_mut()
                .zip(quads)
                .for_each(|(material, quad)| *material = quad.material().0);
            found = quads.len() as u32;
        } else {
            for (index, (entry, material)) in (0..).zip(materials.iter_mut().zip(palette)) {
                *entry = material.0;
                for (word, quad) in shapes.iter_mut().zip(quads) {
                    let is_it = u32::from(quad.material() == *material);
                    (*word, found) =
                        (*word | (is_it * index) << STORED_PALETTE_SHIFT, found + is_it);
                }
            }
        }
        let (mut rest, mut boxes) = (quads, boxes.iter_mut().step_by(2));
        for (number, &count) in counts.0.as_flattened().iter().enumerate() {
            let group;
            (group, rest) = rest.split_at(count.into());
            if CLUSTERED_GROUPS >> number & 1 == 1 {
                for (cluster, word) in group.chunks(CLUSTER_QUADS as usize).zip(&mut boxes) {
                    *word = cluster_box(cluster);
                }
            }
        }
        found as usize == quads.len()
    });
    is_whole.then_some(words)
}

/// The quads with each group in the order of [`morton`]. It is a radix sort, so ties keep their order.
fn sorted(mesh: &Mesh) -> Vec<Quad> {
    /// Above it is a key, and below it the quad's place in its group.
    const KEY_SHIFT: u32 = 16;
    const DIGIT_BITS: u32 = 5;
    let (mut keys, mut spare) = (vec![0; mesh.quads.len()], vec![0; mesh.quads.len()]);
    vectorised!(
        keys.iter_mut().zip(&mesh.quads).for_each(|(key, quad)| *key = morton(*quad) << KEY_SHIFT)
    );
    let mut sorted = Vec::with_capacity(mesh.quads.len());
    for &count in mesh.counts.0.as_flattened().iter().filter(|count| **count > 0) {
        let range = sorted.len()..sorted.len() + usize::from(count);
        let (group, mut from, mut to) =
            (&mesh.quads[range.clone()], &mut keys[range.clone()], &mut spare[range]);
        (0..).zip(from.iter_mut()).for_each(|(index, key)| *key |= index);
        if from.len() <= FEW_QUADS {
            // A key's place is the number of lesser ones, which vectors count without a branch.
            let mut padded = [u32::MAX; FEW_QUADS];
            padded[..from.len()].copy_from_slice(from);
            let padded = padded[..from.len().next_multiple_of(16)].as_chunks::<16>().0;
            vectorised!(for key in &*from {
                let mut lesser = 0;
                for sixteen in padded {
                    one_at_a_time();
                    lesser += sixteen.iter().map(|other| u32::from(other < key)).sum::<u32>();
                }
                to[lesser as usize] = *key;
            });
            from = to;
        } else {
            let digit = |key: u32, n: usize| {
                (key >> (KEY_SHIFT + n as u32 * DIGIT_BITS)) as usize % (1 << DIGIT_BITS)
            };
            let mut starts = [[0_u16; 1 << DIGIT_BITS]; 3];
            from.iter().for_each(|key| (0..3).for_each(|n| starts[n][digit(*key, n)] += 1));
            for (n, starts) in starts.iter_mut().enumerate() {
                starts.iter_mut().fold(0, |sum, start| sum + std::mem::replace(start, sum));
                for &key in &*from {
                    let start = &mut starts[digit(key, n)];
                    to[usize::from(*start)] = key;
                    *start += 1;
                }
                std::mem::swap(&mut from, &mut to);
            }
        }
        sorted.extend(from.iter().map(|key| group[*key as u16 as usize]));
    }
    sorted
}

/// The bits of the `u`, `v` and `w` of a quad's first cell, in turns.
#[inline(always)]
fn morton(quad: Quad) -> u32 {
    let spread = |field: u32| {
        let bits = (quad.0 as u32 >> (field * CELL_BITS)) & CELL_MASK;
        let bits = (bits | bits << 8) & 0x100f;
        let bits = (bits | bits << 4) & 0x10c3;
        (bits | bits << 2) & 0x1249
    };
    spread(0) | spread(1) << 1 | spread(2) << 2
}

/// The first and the last cell of some quads of one facing: x, y and z of each.
#[inline(always)]
fn cluster_box(cluster: &[Quad]) -> u32 {
    let mut words = [cluster[0].0 as u32; CLUSTER_QUADS as usize];
    words.iter_mut().zip(cluster).for_each(|(word, quad)| *word = quad.0 as u32);
    let (mut first, mut last) = ([CELL_MASK; 3], [0; 3]);
    for word in words {
        let field = |n: u32| word >> (n * CELL_BITS) & CELL_MASK;
        let (u, v, w) = (field(0), field(1), field(2));
        first = [first[0].min(u), first[1].min(v), first[2].min(w)];
        last = [last[0].max(u + field(3)), last[1].max(v + field(4)), last[2].max(w)];
    }
    let pack = |uvw| {
        let [x, y, z]: [u32; 3] = cluster[0].facing().axis().to_xyz(uvw);
        x | y << CELL_BITS | z << (2 * CELL_BITS)
    };
    pack(first) | pack(last) << (3 * CELL_BITS)
}

/// A quad's word, without its material. A cap lies on the node's side, which gives its `w`.
#[inline(always)]
fn shape(quad: Quad) -> u32 {
    let word = quad.0 as u32 & ((1 << STORED_PALETTE_SHIFT) - 1);
    let (facing, w_shift) = (word >> Quad::FACING_SHIFT, 2 * CELL_BITS);
    let cap = word & !(7 << Quad::FACING_SHIFT | CELL_MASK << w_shift)
        | (STORED_CAP_FACING + (facing & 1)) << Quad::FACING_SHIFT
        | (facing >> 1) << w_shift;
    if quad.is_cap() { cap } else { word }
}
