//! A node as a tree of bit masks, which the arena holds in place of a mesh. `ray_march/tree.glsl`
//! reads it.
//!
//! A tree has a *layer* for each class of cells. A layer has *sectors* of 4 × 2 × 4 bricks, and a brick has
//! 4³ cells. The opaque layer holds every opaque cell, so a ray that comes in through a seam stops at
//! once. The other layers hold only the cells with an exposed face.
//!
//! | 32-bit words | contents |
//! | --- | --- |
//! | 2 for each class | the bounds of the layer's cells; its first word, and its number of attribute planes |
//! | 1 | the index of the first opaque material in the palette, and the material of buried bricks |
//! | 1 for every 2 materials | the palette |
//! | 3 for each sector within the layer's heights | masks of its stored and its buried bricks, and its first entry |
//! | 1 for every 2 stored bricks | their entries, each of which points to a record |
//! | 3 or more for each distinct record | a brick's cells, and their attribute |
//!
//! A cell's *attribute* is its index into the palette. For glass and liquid, a bit for each exposed face
//! comes first. A record's third word has the attribute bits that the brick's exposed cells share, and in
//! its upper half those that vary. Each bit that varies adds a plane of two words, as does every bit
//! beyond the first 16. Equal records are stored once, so flat ground and walls take little room.

use farfield_jobs::Scratch;
use farfield_layout::CELL_BITS;
use farfield_profile::zone;
use farfield_shaders::constants::{
    BRICK_IS_OPEN, LAYER_IS_SOLID, LAYER_PLANES_SHIFT, SECTOR_WORDS, TREE_PALETTE_WORD,
};
use farfield_simd::{one_at_a_time, vectorised};
use farfield_storage::{Class, EDGE, Facing, Node, Plane, Slice};

use super::bricks::{BRICK, Bricks, Exposure};

/// The height of a sector, in cells.
const SECTOR_CELLS: usize = 2 * BRICK;
/// The attribute bits that a record can mark as shared.
const SHARED_BITS: usize = 16;

/// A node's tree, ready for the arena.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeTree {
    /// A bit for each [`Class`] that has a layer. A tree with none need not be stored.
    pub classes: u8,
    /// The data to upload. Its length is even.
    pub words: Box<[u32]>,
}

impl NodeTree {
    /// Makes the tree of a node, in a worker's reused memory.
    pub fn new(node: &Node, scratch: &mut Scratch) -> Self {
        let _zone = zone!("make tree");
        let (builder, materials) = (scratch.get::<LayerBuilder>(), node.chunk.materials());
        let mut words = std::mem::take(&mut builder.tree);
        words.clear();
        words.resize(TREE_PALETTE_WORD as usize + 1, 0);
        extend_by_halves(&mut words, materials.iter().map(|material| material.0));
        let mut classes = 0;
        for class in Class::ALL.into_iter().filter(|class| node.chunk.has(*class)) {
            if let Some(header) = vectorised!(builder.append(node, class, &mut words)) {
                words[2 * class as usize..][..2].copy_from_slice(&header);
                classes |= 1 << class as u8;
            }
            if class == Class::Opaque {
                let opaque = node.chunk.materials_of(class);
                words[TREE_PALETTE_WORD as usize] = (materials.len() - opaque.len()) as u32
                    | u32::from(opaque[builder.majority.0 as usize].0) << 16;
            }
        }
        words.resize(words.len().next_multiple_of(2), 0);
        let tree = Self { classes, words: words[..].into() };
        builder.tree = words;
        tree
    }
}

fn extend_by_halves(words: &mut Vec<u32>, mut halves: impl Iterator<Item = u16>) {
    while let Some(low) = halves.next() {
        words.push(u32::from(low) | u32::from(halves.next().unwrap_or(0)) << 16);
    }
}

/// One slab of a layer, in bricks.
struct Slab {
    cells: Bricks,
    exposed: Bricks,
    /// The attribute planes. They are valid only if `stored` is not 0.
    planes: Vec<Bricks>,
    /// A bit for each brick with an exposed cell, each other brick with any cell, and each brick that has
    /// an exposed face on a side of the node.
    stored: u64,
    buried: u64,
    open: u64,
}

impl Default for Slab {
    fn default() -> Self {
        let (cells, exposed) = (Bricks::EMPTY, Bricks::EMPTY);
        Self { cells, exposed, planes: Vec::new(), stored: 0, buried: 0, open: 0 }
    }
}

impl Slab {
    /// Reads the slab whose lowest slice is `y`, and writes the cells that the layer holds to `held`.
    #[inline(always)]
    fn read(&mut self, source: &LayerSource<'_>, y: usize, held: &mut [Slice]) {
        let (mut faces, mut exposed) = ([[[0; EDGE]; BRICK]; 6], [[0; EDGE]; BRICK]);
        let (mut sides, mut any) = ([0; EDGE], 0);
        for n in 0..BRICK {
            one_at_a_time();
            let slice = source.exposure.faces(y + n);
            for z in 0..EDGE {
                exposed[n][z] = slice.iter().fold(0, |any, facing| any | facing[z]);
                sides[z] |= slice[0][z] & 1 | slice[1][z] & 1 << 31;
                any |= exposed[n][z];
            }
            sides[0] |= slice[Facing::NegZ as usize][0];
            sides[EDGE - 1] |= slice[Facing::PosZ as usize][EDGE - 1];
            (0..source.face_planes).for_each(|facing| faces[facing][n] = slice[facing]);
        }
        held.copy_from_slice(if source.is_opaque {
            &source.cells.0[y..][..BRICK]
        } else {
            &exposed
        });
        (self.stored, self.buried, self.open) = (0, 0, 0);
        if held.as_flattened().iter().fold(0, |any, row| any | row) == 0 {
            return;
        }
        self.cells.set(held);
        if any != 0 {
            self.exposed.set(&exposed);
            self.stored = self.exposed.occupied();
            self.open = bricks_under(&sides);
            self.planes.resize(source.planes(), Bricks::EMPTY);
            let (face_planes, index_planes) = self.planes.split_at_mut(source.face_planes);
            for (bricks, slices) in face_planes.iter_mut().zip(&faces) {
                bricks.set(slices);
            }
            for (bricks, plane) in index_planes.iter_mut().zip(source.index_planes) {
                bricks.set(&plane.0[y..][..BRICK]);
            }
        }
        self.buried = self.cells.occupied() & !self.stored;
    }
}

/// A bit for each brick of a slab in which `slice` has a cell.
#[inline(always)]
fn bricks_under(slice: &Slice) -> u64 {
    let row = |rows: &[u32; BRICK]| {
        let cells = rows.iter().fold(0, |any, row| any | row);
        let bits = (cells | cells >> 1 | cells >> 2 | cells >> 3) & 0x1111_1111;
        let bits = (bits | bits >> 3) & 0x0303_0303;
        let bits = (bits | bits >> 6) & 0x000f_000f;
        u64::from((bits | bits >> 12) & 0xff)
    };
    slice.as_chunks().0.iter().rfold(0, |bits, rows| bits << 8 | row(rows))
}

/// What one layer is made from.
struct LayerSource<'a> {
    is_opaque: bool,
    cells: &'a Plane,
    exposure: Exposure<'a>,
    face_planes: usize,
    index_planes: &'a [Plane],
}

impl LayerSource<'_> {
    fn planes(&self) -> usize {
        self.face_planes + self.index_planes.len()
    }
}

#[derive(Default)]
struct LayerBuilder {
    tree: Vec<u32>,
    slabs: [Slab; 2],
    /// Each sector's masks, and the number of entries before it.
    sectors: Vec<[u32; SECTOR_WORDS as usize]>,
    /// Each stored brick's offset in `records`, with its [`BRICK_IS_OPEN`].
    entries: Vec<u16>,
    records: Vec<u32>,
    /// By hash, the offset of the latest record.
    recent: Vec<u16>,
    /// The Boyer–Moore vote for the commonest attribute of the bricks, and its lead.
    majority: (u32, u32),
}

impl LayerBuilder {
    /// Appends the layer of a class to `words`, and returns its header. `None` if it has no cells.
    #[inline(always)]
    fn append(&mut self, node: &Node, class: Class, words: &mut Vec<u32>) -> Option<[u32; 2]> {
        let (chunk, is_opaque) = (&node.chunk, class == Class::Opaque);
        let (mut own, mut with_opaque);
        let (mut cells, mut hiding) = (chunk.opaque(), chunk.opaque());
        if !is_opaque {
            own = Plane::EMPTY;
            chunk.write_mask(class, &mut own);
            cells = &own;
        }
        let has_faces = matches!(class, Class::Glass | Class::Liquid);
        if has_faces {
            with_opaque = cells.clone();
            with_opaque.combine(hiding, |own, opaque| own | opaque);
            hiding = &with_opaque;
        }
        let exposure = Exposure::new(class, cells, hiding, &node.apron);
        let (face_planes, index_planes) = (6 * usize::from(has_faces), chunk.planes());
        let source = LayerSource { is_opaque, cells, exposure, face_planes, index_planes };
        let start = words.len() as u32;
        self.majority = (0, 0);
        if is_opaque && chunk.is_all(class) && source.exposure.is_walled_in() {
            words.extend([0, !0, 0]);
            return Some([pack_bounds([!0; 3]), start | LAYER_IS_SOLID]);
        }

        let seen = self.collect(&source);
        let heights = (seen[1] != 0).then(|| [seen[1].trailing_zeros(), seen[1].ilog2()])?;
        let [first, last] = heights.map(|y| y as usize / SECTOR_CELLS);
        let sectors = &self.sectors[4 * first..4 * last + 4];
        let entries_at = start + SECTOR_WORDS * sectors.len() as u32;
        for [stored, buried, before] in sectors {
            words.extend([*stored, *buried, 2 * entries_at + before]);
        }
        let records_at = (entries_at - start) as u16 + self.entries.len().div_ceil(2) as u16;
        extend_by_halves(words, self.entries.iter().map(|entry| entry + records_at));
        words.extend_from_slice(&self.records);
        Some([pack_bounds(seen), start | (source.planes() as u32) << LAYER_PLANES_SHIFT])
    }

    /// Fills in the sectors, entries and records. Returns a bit for each x, y and z that has a cell.
    #[inline(always)]
    fn collect(&mut self, source: &LayerSource<'_>) -> [u32; 3] {
        self.sectors.clear();
        self.entries.clear();
        self.records.clear();
        self.recent.clear();
        self.recent.resize(256, 0);
        let (mut heights, mut shadow) = (0, [0; EDGE]);
        for floor in (0..EDGE).step_by(SECTOR_CELLS) {
            for (slab, y) in self.slabs.iter_mut().zip([floor, floor + BRICK]) {
                (slab.stored, slab.buried) = (0, 0);
                let rows = source.cells.0[y..][..BRICK].as_flattened();
                if rows.iter().fold(0, |any, row| any | row) == 0 {
                    continue;
                }
                let mut held = [[0; EDGE]; BRICK];
                slab.read(source, y, &mut held);
                for (y, slice) in (y..).zip(&held) {
                    one_at_a_time();
                    (0..EDGE).for_each(|z| shadow[z] |= slice[z]);
                    heights |= u32::from(slice.iter().fold(0, |any, row| any | row) != 0) << y;
                }
            }
            // The sectors' first bricks within a slab.
            for first in [0, 4, 32, 36] {
                self.add_sector(first);
            }
        }
        let depths = shadow.iter().rfold(0, |bits, row| bits << 1 | u32::from(*row != 0));
        [shadow.iter().fold(0, |bits, row| bits | row), heights, depths]
    }

    #[inline(always)]
    fn add_sector(&mut self, first: usize) {
        let part = |bricks: u64| {
            let bits = (bricks >> first) as u32 & 0x0f0f_0f0f;
            let bits = (bits | bits >> 4) & 0x00ff_00ff;
            (bits | bits >> 8) & 0xffff
        };
        let [lower, upper] = &self.slabs;
        let mut stored = part(lower.stored) | part(upper.stored) << 16;
        let buried = part(lower.buried) | part(upper.buried) << 16;
        self.sectors.push([stored, buried, self.entries.len() as u32]);
        while stored != 0 {
            let bit = stored.trailing_zeros() as usize;
            self.add_brick(bit / 16, first + bit % 4 + bit / 4 % 4 * 8);
            stored &= stored - 1;
        }
    }

    #[inline(always)]
    fn add_brick(&mut self, slab: usize, index: usize) {
        let (slab, start) = (&self.slabs[slab], self.records.len());
        let (cells, exposed) = (slab.cells.get(index), slab.exposed.get(index));
        let mix = |hash: u64, bits: u64| {
            (hash.rotate_left(23) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let (mut hash, mut value, mut varying) = (mix(0, cells), 0, 0);
        // Each plane is written, and is kept only if it varies. That takes no branch.
        self.records.resize(start + 3 + 2 * slab.planes.len(), 0);
        let (record, mut length) = (&mut self.records[start..], 3);
        for (bit, plane) in slab.planes.iter().enumerate() {
            // Hidden cells take the attribute of the highest exposed one.
            let ones = plane.get(index) & exposed;
            let is_set = ones > exposed ^ ones;
            let varies = ones != 0 && ones != exposed || bit >= SHARED_BITS;
            let bits = ones | !exposed & u64::from(is_set).wrapping_neg();
            (record[length], record[length + 1]) = (bits as u32, (bits >> 32) as u32);
            length += 2 * usize::from(varies);
            (value, varying) =
                (value | u32::from(is_set) << bit, varying | u32::from(varies) << bit);
            hash = mix(hash, bits);
        }
        let summary = value & !varying | varying << SHARED_BITS;
        record[..3].copy_from_slice(&[cells as u32, (cells >> 32) as u32, summary]);

        let known = &mut self.recent[(hash >> 56) as usize];
        let (earlier, record) =
            (&self.records[usize::from(*known)..], &self.records[start..][..length]);
        let is_repeat =
            usize::from(*known) < start && earlier.iter().zip(record).all(|(a, b)| a == b);
        if !is_repeat {
            *known = start as u16;
        }
        self.records.truncate(if is_repeat { start } else { start + length });
        self.entries.push(*known | ((slab.open >> index & 1) as u32 * BRICK_IS_OPEN) as u16);
        self.majority = match self.majority {
            (_, 0) => (value, 1),
            (leader, lead) => (leader, if leader == value { lead + 1 } else { lead - 1 }),
        };
    }
}

/// Packs the first and the last set bit of x, y and z, as a node record's bounds are packed.
fn pack_bounds(seen: [u32; 3]) -> u32 {
    let ends = seen.map(u32::trailing_zeros).into_iter().chain(seen.map(u32::ilog2));
    ends.rfold(0, |bounds, cell| bounds << CELL_BITS | cell)
}
