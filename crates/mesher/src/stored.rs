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
use farfield_storage::MaterialId;

use crate::{Mesh, Quad, QuadCounts};

const MAX_PALETTE: usize = 1 << (u32::BITS - STORED_PALETTE_SHIFT);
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
        let has_ao = ao || mesh.quads.iter().any(|quad| quad.occlusion().0 != 0);
        let store = |materials: &[MaterialId]| {
            let format = StoredFormat::new(&mesh.counts, has_ao, materials.len());
            words(mesh, format, materials).map(|words| Self { counts: mesh.counts, format, words })
        };
        store(materials).or_else(|| store(&[])).expect("without a palette, any material fits")
    }
}

/// `None` if the format has a palette, and a quad's material is not in `palette`.
fn words(mesh: &Mesh, format: StoredFormat, palette: &[MaterialId]) -> Option<Box<[u32]>> {
    let size = if mesh.quads.is_empty() { 0 } else { format.bytes() as usize / 4 };
    let mut words = vec![0; size].into_boxed_slice();
    let palette = if format.palette_words() == 0 || size == 0 { &[] } else { palette };
    let (ao_at, materials_at) = (format.quads(), format.materials_at());
    for (n, material) in palette.iter().enumerate() {
        words[materials_at + n / 2] |= u32::from(material.0) << (n % 2 * 16);
    }

    let (mut n, mut cluster_at, mut order) = (0, format.clusters_at(), Vec::new());
    for (number, &count) in mesh.counts.0.as_flattened().iter().enumerate() {
        let group = &mesh.quads[n..][..usize::from(count)];
        order.clear();
        order.extend((0..).zip(group).map(|(index, &quad)| morton(quad) << 16 | index));
        order.sort_unstable();
        for cluster in order.chunks(CLUSTER_QUADS as usize) {
            let (mut first, mut last) = ([CELL_MASK; 3], [0; 3]);
            for quad in cluster.iter().map(|key| group[(key & 0xffff) as usize]) {
                words[n] = shape(quad);
                if palette.is_empty() {
                    words[materials_at + n / 2] |= u32::from(quad.material().0) << (n % 2 * 16);
                } else {
                    let index = palette.iter().position(|&one| one == quad.material())?;
                    words[n] |= (index as u32) << STORED_PALETTE_SHIFT;
                }
                if format.has_ao() {
                    words[ao_at + n / 4] |= u32::from(quad.occlusion().0) << (n % 4 * 8);
                }
                let [low, high] = corner_cells(quad);
                first = [0, 1, 2].map(|axis| first[axis].min(low[axis]));
                last = [0, 1, 2].map(|axis| last[axis].max(high[axis]));
                n += 1;
            }
            let pack = |[x, y, z]: [u32; 3]| x | y << CELL_BITS | z << (2 * CELL_BITS);
            if CLUSTERED_GROUPS >> number & 1 == 1 {
                words[cluster_at] = pack(first) | pack(last) << (3 * CELL_BITS);
                cluster_at += 2;
            }
        }
    }
    Some(words)
}

fn fields(quad: Quad) -> [u32; 5] {
    [0, 1, 2, 3, 4].map(|n| (quad.0 as u32) >> (n * CELL_BITS) & CELL_MASK)
}

/// The bits of the `u`, `v` and `w` of a quad's first cell, in turns.
fn morton(quad: Quad) -> u32 {
    const SPREAD: [u32; 32] = {
        let (mut table, mut n) = ([0; 32], 0);
        while n < 32 {
            table[n as usize] =
                (n & 1) | (n & 2) << 2 | (n & 4) << 4 | (n & 8) << 6 | (n & 16) << 8;
            n += 1;
        }
        table
    };
    let [u, v, w, ..] = fields(quad).map(|field| SPREAD[field as usize]);
    u | v << 1 | w << 2
}

/// The first and the last of a quad's cells, as x, y and z.
fn corner_cells(quad: Quad) -> [[u32; 3]; 2] {
    let ([u, v, w, wider, taller], axis) = (fields(quad), quad.facing().axis());
    [axis.to_xyz([u, v, w]), axis.to_xyz([u + wider, v + taller, w])]
}

/// A quad's word, without its material. A cap lies on the node's side, which gives its `w`.
fn shape(quad: Quad) -> u32 {
    let word = quad.0 as u32 & ((1 << STORED_PALETTE_SHIFT) - 1);
    if !quad.is_cap() {
        return word;
    }
    let (facing, w_shift) = (word >> Quad::FACING_SHIFT, 2 * CELL_BITS);
    word & !(7 << Quad::FACING_SHIFT | CELL_MASK << w_shift)
        | (STORED_CAP_FACING + (facing & 1)) << Quad::FACING_SHIFT
        | (facing >> 1) << w_shift
}
