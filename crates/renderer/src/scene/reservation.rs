//! What the CPU knows of a mesh: enough to find room for it, to write its record, and to draw it.

use farfield_gpu::Address;
use farfield_layout::CELL_BITS;
use farfield_mesher::{Layer, PackedFormat, QuadCounts};
use farfield_shaders::constants::{NODE_IS_NEW, NODE_WHOLE};
use farfield_shaders::shared::NodeRecord;
use farfield_storage::{BlockBox, BlockPos, Facing, NodeKey};
use glam::I64Vec3;

use super::Batch;
use crate::NodeTree;

/// A mesh that needs room.
#[derive(Clone, Copy, Debug)]
pub struct Reservation {
    pub(crate) summary: Summary,
    counts: QuadCounts,
    format: PackedFormat,
    bytes: u64,
}

/// What the CPU keeps of a mesh for as long as the mesh is resident.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    pub(crate) key: NodeKey,
    /// The bounds of the occupied cells, packed as in [`NodeRecord::bounds`].
    cells: u32,
    pub(crate) layer_quads: [u32; Layer::ALL.len()],
    /// The most indirect commands that the mesh can need in each batch.
    pub(crate) commands: [u8; 4],
    /// The [`NodeTree::classes`] of a tree, or 0 for a mesh of quads.
    pub(crate) tree_classes: u8,
    /// Whether the mesh is at full detail, and has faces of liquid that are not tops.
    pub(crate) has_liquid_walls: bool,
    /// Where the appearance map starts, after the geometry, or 0 if there is none.
    pub(crate) appearance_at_bytes: u32,
}

impl Reservation {
    /// A reservation for a mesh that is not empty, of a node whose occupied cells span `bounds`.
    pub fn new(key: NodeKey, bounds: BlockBox, counts: QuadCounts, format: PackedFormat) -> Self {
        let [first, last] = [bounds.min.0, bounds.max.0 - 1].map(|block| {
            let cell = ((block - key.origin().0) >> key.level).as_uvec3();
            cell.x | cell.y << CELL_BITS | cell.z << (2 * CELL_BITS)
        });
        let liquid = counts.0[Layer::Liquid as usize];
        let summary = Summary {
            key,
            cells: first | last << (3 * CELL_BITS),
            layer_quads: counts.0.map(|groups| groups.map(u32::from).iter().sum()),
            commands: most_commands(&counts),
            tree_classes: 0,
            has_liquid_walls: key.level == 0
                && liquid.iter().map(|&n| u32::from(n)).sum::<u32>()
                    > liquid[Facing::PosY as usize].into(),
            appearance_at_bytes: 0,
        };
        Self { summary, counts, format, bytes: format.bytes() }
    }

    /// A reservation for a node's tree.
    pub fn of_tree(key: NodeKey, bounds: BlockBox, tree: &NodeTree) -> Self {
        let empty = Self::new(key, bounds, QuadCounts::default(), PackedFormat::default());
        let summary = Summary { tree_classes: tree.classes, ..empty.summary };
        Self { summary, bytes: size_of_val(&*tree.words) as u64, ..empty }
    }

    /// Adds room for the words of a packed appearance map, if there are any.
    #[must_use]
    pub fn with_appearance(mut self, words: &[u32]) -> Self {
        if !words.is_empty() {
            self.summary.appearance_at_bytes = self.bytes as u32;
            self.bytes += size_of_val(words) as u64;
        }
        self
    }

    /// The mesh's size in the arena.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(crate) fn record(&self, address: Address) -> NodeRecord<Address> {
        let Summary { key, cells, appearance_at_bytes, .. } = self.summary;
        NodeRecord {
            origin: key.origin().0.as_ivec3().into(),
            level: key.level.into(),
            mesh: address,
            bounds: cells | NODE_IS_NEW,
            // A new node most likely replaces one that was an occluder.
            visible: NODE_WHOLE,
            counts: bytemuck::cast(self.counts.0),
            format: self.format.bits(),
            appearance: address.offset(appearance_at_bytes.into()),
            has_appearance: (appearance_at_bytes > 0).into(),
            unused: 0,
        }
    }
}

/// Neighbouring groups share a command, so at most every other group has one. Liquid is never split.
fn most_commands(counts: &QuadCounts) -> [u8; 4] {
    let mut groups = [0_u8; 4];
    for (layer, counts) in Layer::ALL.into_iter().zip(counts.0) {
        groups[Batch::of(layer) as usize] += counts.iter().filter(|&&n| n > 0).count() as u8;
    }
    groups[Batch::Liquid as usize] = groups[Batch::Liquid as usize].min(1);
    groups.map(|groups| groups.div_ceil(2))
}

impl Summary {
    pub(crate) fn quads(&self) -> u64 {
        self.layer_quads.map(u64::from).iter().sum()
    }

    pub(crate) fn bounds(&self) -> BlockBox {
        let [min, max] = [0, 1].map(|end: u32| {
            let along =
                |axis| self.cells >> ((3 * end + axis) * CELL_BITS) & ((1 << CELL_BITS) - 1);
            let cell = I64Vec3::from([0, 1, 2].map(|axis| i64::from(along(axis) + end)));
            BlockPos(self.key.origin().0 + (cell << self.key.level))
        });
        BlockBox::new(min, max)
    }
}
