//! A source with edits on top, and the ways to make them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use farfield_profile::zone;
use farfield_storage::{
    BlockBox, BlockPos, CellPos, Material, MaterialId, MaterialTable, NodeKey, TooManyMaterials,
    VoxelSource,
};
use glam::{DVec3, IVec3};
use rpds::HashTrieMapSync;
use rustc_hash::FxHashSet;

use crate::building;
use crate::patch::{ChangedCells, Changes, Patch};

/// The most chunks that one bulk edit may span: a cube of 2,048 blocks.
const MAX_EDIT_CHUNKS: i128 = 1 << 18;
/// Edits stay inside this box, which holds everything that a player can reach.
pub(crate) const EDITABLE: BlockBox = {
    let limit = BlockPos::LIMIT + (1 << 25);
    BlockBox::new(BlockPos::new(-limit, -limit, -limit), BlockPos::new(limit, limit, limit))
};

/// The result of an edit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changed {
    /// The number of blocks that changed.
    pub blocks: u64,
    /// The tight bounding box of the changed blocks.
    pub bounds: BlockBox,
}

/// A bulk edit spans too many chunks.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("one edit may span {MAX_EDIT_CHUNKS} chunks, and this spans {0}. Make it in parts")]
pub struct EditTooLarge(i128);

/// What all snapshots of one world have in common.
pub(crate) struct Base {
    pub(crate) source: Arc<dyn VoxelSource>,
    /// The source's materials, under the same ids, followed by those that only edits use.
    pub(crate) materials: MaterialTable,
    pub(crate) source_bytes: OnceLock<usize>,
    building: [MaterialId; 9],
}

/// A source and the blocks that differ from it.
///
/// A clone is a snapshot: it copies nothing, and later edits do not show in it. Give clones to
/// the engine and to the saver, and keep one to edit.
#[derive(Clone)]
pub struct Edited {
    pub(crate) base: Arc<Base>,
    /// Every node, of every level, that has a changed block in it.
    patches: HashTrieMapSync<NodeKey, Arc<Patch>>,
    /// A bounding box of every block that was ever changed.
    pub(crate) reach: BlockBox,
    pub(crate) patch_bytes: usize,
    version: u64,
}

fn next_version() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

/// The indices from `first` to `last`, both included.
pub(crate) fn indices(first: IVec3, last: IVec3) -> impl Iterator<Item = IVec3> {
    (first.z..=last.z).flat_map(move |z| {
        (first.x..=last.x).flat_map(move |x| (first.y..=last.y).map(move |y| IVec3::new(x, y, z)))
    })
}

impl Edited {
    /// A world without edits. With `solid`, the blocks that it adds for building are all opaque.
    pub fn new(source: Arc<dyn VoxelSource>, solid: bool) -> Result<Self, TooManyMaterials> {
        Self::with_materials(source, Vec::new(), solid)
    }

    pub(crate) fn with_materials(
        source: Arc<dyn VoxelSource>,
        more: Vec<Material>,
        solid: bool,
    ) -> Result<Self, TooManyMaterials> {
        let (mut materials, mut building) = (source.materials().clone(), [MaterialId::AIR; 9]);
        for (id, material) in building.iter_mut().zip(building::materials()) {
            *id = materials.add(material)?;
        }
        more.into_iter().try_for_each(|material| materials.add(material).map(drop))?;
        materials.add_blends();
        if solid {
            materials = materials.all_opaque();
        }
        Ok(Self {
            base: Arc::new(Base { source, materials, source_bytes: OnceLock::new(), building }),
            patches: HashTrieMapSync::new_sync(),
            reach: BlockBox::default(),
            patch_bytes: 0,
            version: next_version(),
        })
    }

    /// Materials to build with, which every world has.
    pub fn building_blocks(&self) -> [MaterialId; 9] {
        self.base.building
    }

    /// A number that grows with each change. Snapshots with the same version hold the same blocks.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Every block that differs from the source, in no order.
    pub fn edits(&self) -> impl Iterator<Item = (BlockPos, MaterialId)> {
        self.chunks().flat_map(|(key, _)| {
            let blocks = self.blocks(key).into_iter().flat_map(|blocks| blocks.iter());
            blocks.map(move |(cell, material)| (key.block_of(cell), material))
        })
    }

    /// Sets one block. Like the other edits, it panics on a material that the world lacks, and does
    /// nothing once [`VoxelSource::check`] has failed.
    pub fn set_block(&mut self, block: BlockPos, material: MaterialId) -> Changed {
        let one = BlockBox::new(block, BlockPos(block.0.saturating_add([1; 3].into())));
        self.fill_box(one, material).expect("a block lies in one chunk")
    }

    /// Sets every block of a box.
    pub fn fill_box(
        &mut self,
        blocks: BlockBox,
        material: MaterialId,
    ) -> Result<Changed, EditTooLarge> {
        self.fill_where(blocks, material, |_| true)
    }

    /// Sets every block whose centre is in a sphere.
    pub fn fill_sphere(
        &mut self,
        centre: DVec3,
        radius_blocks: f64,
        material: MaterialId,
    ) -> Result<Changed, EditTooLarge> {
        let [min, max] = [-radius_blocks, radius_blocks + 1.0];
        let around = [min, max].map(|offset| BlockPos::containing(centre + offset));
        self.fill_where(BlockBox::new(around[0], around[1]), material, |block| {
            (block.0.as_dvec3() + 0.5).distance(centre) <= radius_blocks
        })
    }

    fn fill_where(
        &mut self,
        within: BlockBox,
        material: MaterialId,
        inside: impl Fn(BlockPos) -> bool,
    ) -> Result<Changed, EditTooLarge> {
        let _zone = zone!("edit");
        let (within, mut changed) = (within.intersection(EDITABLE), Changed::default());
        if within.min.0.cmpge(within.max.0).any() {
            return Ok(changed);
        }
        let [first, last] = [within.min.0, within.max.0 - 1].map(|c| BlockPos(c).locate(0).0.index);
        let span = (last - first + 1).to_array().map(i128::from).iter().product();
        if span > MAX_EDIT_CHUNKS {
            return Err(EditTooLarge(span));
        }
        let mut patches = Vec::new();
        for key in indices(first, last).map(|index| NodeKey::new(0, index)) {
            let (source, before) = (self.base.source.node(key).chunk, changed.blocks);
            let mut blocks =
                self.blocks(key).map_or_else(|| Changes::new([]), ChangedCells::unpacked);
            let part = within.intersection(key.blocks());
            let [low, high] = [part.min.0, part.max.0 - 1].map(|c| (c - key.origin().0).as_ivec3());
            for cell in indices(low, high).filter_map(CellPos::checked) {
                let (block, original) = (key.block_of(cell), source.material(cell));
                if !inside(block) {
                    continue;
                }
                let old = blocks.replace(cell, (material != original).then_some(material));
                if old.unwrap_or(original) != material {
                    changed.blocks += 1;
                    changed.bounds =
                        changed.bounds.union(BlockBox::new(block, BlockPos(block.0 + 1)));
                }
            }
            if changed.blocks > before {
                patches.push((key, Patch::of_blocks(key, &blocks, &self.base.materials)));
            }
        }
        // Edits are stored as differences from the source. A failed source returned air, so these
        // are wrong.
        if self.base.source.check().is_err() {
            return Ok(Changed::default());
        }
        self.install(patches);
        Ok(changed)
    }

    /// Replaces the patches of full-detail nodes, and remakes those of their ancestors.
    pub(crate) fn install(&mut self, mut patches: Vec<(NodeKey, Option<Patch>)>) {
        if !patches.is_empty() {
            self.version = next_version();
        }
        while !patches.is_empty() {
            let mut parents = FxHashSet::default();
            for (key, patch) in patches {
                parents.extend((key.level < NodeKey::ROOT_LEVEL).then(|| key.parent()));
                self.patch_bytes -= self.patch(key).map_or(0, |old| old.bytes);
                if let Some(patch) = patch {
                    self.patch_bytes += patch.bytes;
                    self.reach = self.reach.union(patch.bounds);
                    self.patches.insert_mut(key, Arc::new(patch));
                } else {
                    self.patches.remove_mut(&key);
                }
            }
            let remake = |key: NodeKey| {
                (
                    key,
                    Patch::of_children(key, key.children().map(|c| self.patch(c).map(Arc::as_ref))),
                )
            };
            patches = parents.into_iter().map(remake).collect();
        }
    }

    pub(crate) fn patch(&self, key: NodeKey) -> Option<&Arc<Patch>> {
        self.patches.get(&key)
    }

    /// The patches of full-detail nodes.
    pub(crate) fn chunks(&self) -> impl Iterator<Item = (NodeKey, &Arc<Patch>)> {
        self.patches.iter().filter(|(key, _)| key.level == 0).map(|(key, patch)| (*key, patch))
    }
}
