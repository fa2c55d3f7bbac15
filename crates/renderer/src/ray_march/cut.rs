//! The *cut*: a pointer octree whose leaves are the nodes of the draw list, at their mixed levels.
//! `ray_march/cut.glsl` reads it.
//!
//! A *branch* has an entry for each of its eight children, and then its parent's number. An entry says
//! which classes of cells lie under it, so a ray that looks for water skips dry land in large steps.
//!
//! During a cross-fade, old and new nodes overlap. An entry may then point to a *fork*, which has an entry
//! for each of the eight dither thresholds. So each pixel's ray walks one whole cut.

use std::ops::Range;

use farfield_layout::{CELL_BITS, FADE_FRAMES};
use farfield_profile::zone;
use farfield_shaders::constants::{
    BRANCH_PARENT, BRANCH_WORDS, ENTRY_INDEX_SHIFT, ENTRY_IS_BRANCH, ENTRY_IS_FORK,
};
use farfield_storage::{BlockBox, BlockPos, Class};
use glam::UVec3;
use rustc_hash::FxHashMap;

use crate::FrameLists;

/// Each child of the root is 2 to this power blocks wide.
const ROOT_BIT: u32 = 31;
const CLASS_BITS: u32 = ENTRY_IS_BRANCH - 1;
/// The word of a fork that points to the branch under it, if it has one.
const FORK_BRANCH: usize = BRANCH_PARENT as usize;
const WHOLE_WINDOW: Range<u32> = 0..FADE_FRAMES;
const _: () = assert!(FADE_FRAMES == BRANCH_PARENT);

/// A branch or a fork.
type Table = [u32; BRANCH_WORDS as usize];

/// An entry's place: its table, and its index there.
type Place = (usize, usize);

#[derive(Default)]
pub(super) struct Cut {
    /// The root comes first.
    pub(super) tables: Vec<Table>,
    /// For each class, a box around the nodes that have it.
    pub(super) bounds: [BlockBox; Class::ALL.len()],
}

impl Cut {
    /// Makes this the cut of a frame's draw list.
    pub(super) fn rebuild(&mut self, lists: &FrameLists<'_>) {
        let _zone = zone!("build cut");
        let windows = FxHashMap::from_iter(lists.windows.iter().map(|window| window.parts()));
        self.tables.clear();
        self.tables.push(Table::default());
        self.bounds = Default::default();
        // The list is in the order of the octree, so each descent starts on the trail of the one before.
        let (mut trail, mut last, mut reached) =
            ([0; ROOT_BIT as usize + 1], UVec3::ZERO, ROOT_BIT);
        for item in lists.items {
            let node = lists.meshes().mesh(item.slot());
            let (block, leaf_bit) =
                (unsigned(node.key.origin()), u32::from(node.key.level) + CELL_BITS);
            let parting = ((block ^ last).max_element() | 1).ilog2();
            for bit in (leaf_bit + 1..=parting.max(reached)).rev() {
                let branch = trail[bit as usize];
                trail[bit as usize - 1] = self.branch_at((branch, child(block, bit)), branch);
            }
            (last, reached) = (block, leaf_bit);

            let leaf = item.slot().0 << ENTRY_INDEX_SHIFT | u32::from(node.tree_classes);
            let place = (trail[leaf_bit as usize], child(block, leaf_bit));
            match windows.get(&item.slot()).cloned().unwrap_or(WHOLE_WINDOW) {
                WHOLE_WINDOW if self.tables[place.0][place.1] == 0 => {
                    self.tables[place.0][place.1] = leaf
                }
                window => {
                    let fork = self.fork_at(place);
                    window.for_each(|threshold| self.tables[fork][threshold as usize] = leaf);
                }
            }
            let occupied = node.bounds();
            for (class, bounds) in self.bounds.iter_mut().enumerate() {
                if node.tree_classes >> class & 1 == 1 {
                    *bounds = bounds.union(occupied);
                }
            }
        }
        self.gather_classes(0);
    }

    /// The branch at an entry, which is made if there is none.
    fn branch_at(&mut self, place: Place, parent: usize) -> usize {
        let entry = self.tables[place.0][place.1];
        let is_plain = entry == 0 || entry & ENTRY_IS_BRANCH != 0;
        let (table, index) = if is_plain { place } else { (self.fork_at(place), FORK_BRANCH) };
        if self.tables[table][index] == 0 {
            let branch = self.add([0, 0, 0, 0, 0, 0, 0, 0, parent as u32], ENTRY_IS_BRANCH);
            self.tables[table][index] = branch;
            if !is_plain {
                self.tables[table]
                    .iter_mut()
                    .filter(|entry| **entry == 0)
                    .for_each(|entry| *entry = branch);
            }
        }
        target(self.tables[table][index])
    }

    /// The fork at an entry. A new one has the old entry at every threshold.
    fn fork_at(&mut self, (table, index): Place) -> usize {
        let entry = self.tables[table][index];
        if entry & ENTRY_IS_FORK == 0 {
            let mut fork = [entry; _];
            fork[FORK_BRANCH] = if entry & ENTRY_IS_BRANCH == 0 { 0 } else { entry };
            self.tables[table][index] = self.add(fork, ENTRY_IS_FORK);
        }
        target(self.tables[table][index])
    }

    /// Appends a table, and returns an entry of this `kind` that points to it.
    fn add(&mut self, table: Table, kind: u32) -> u32 {
        self.tables.push(table);
        (self.tables.len() as u32 - 1) << ENTRY_INDEX_SHIFT | kind
    }

    /// Sets the classes of every entry in and under a table, and returns them all.
    fn gather_classes(&mut self, table: usize) -> u32 {
        let (mut all, mut known) = (0, (0, 0));
        for index in 0..BRANCH_PARENT as usize {
            let entry = self.tables[table][index];
            if entry & (ENTRY_IS_BRANCH | ENTRY_IS_FORK) != 0 {
                // A fork points to the same branch at several thresholds.
                if entry != known.0 {
                    known = (entry, self.gather_classes(target(entry)));
                }
                self.tables[table][index] |= known.1;
            }
            all |= self.tables[table][index] & CLASS_BITS;
        }
        all
    }

    /// The deepest branch above all forks that holds `eye`, and the bit that picks its children.
    pub(super) fn home(&self, eye: BlockPos) -> (u32, u32) {
        let (mut branch, mut bit) = (0, ROOT_BIT);
        loop {
            let entry = self.tables[branch][child(unsigned(eye), bit)];
            if entry & ENTRY_IS_BRANCH == 0 {
                return (branch as u32, bit);
            }
            (branch, bit) = (target(entry), bit - 1);
        }
    }
}

/// A block's coordinates from the lowest corner of the root.
fn unsigned(block: BlockPos) -> UVec3 {
    (block.0 + (1 << ROOT_BIT)).as_uvec3()
}

fn child(block: UVec3, bit: u32) -> usize {
    let side = block >> bit & 1;
    (side.x | side.y << 1 | side.z << 2) as usize
}

fn target(entry: u32) -> usize {
    (entry >> ENTRY_INDEX_SHIFT) as usize
}
