//! Saves that hold their whole world, at every level: writing one, and reading it node by node.
//!
//! Two tables make an octree. `nodes` has the cells, and `branches` says which children each node
//! has. So a row that is lost is an error, and never taken for air.

mod branch;
mod cache;
mod cells;
mod coarse;
mod copy;
mod draft;
mod rows;
mod source;

use farfield_storage::{BlockBox, BlockPos, MaterialTable};
use serde::{Deserialize, Serialize};

pub use self::draft::{Draft, Figures};
pub(super) use self::rows::{PAGE_BYTES, TABLES, copy_rows};
pub(super) use self::source::Stored;
use super::SaveFault;
use super::records::SavedMaterial;
use crate::edited::EDITABLE;

/// The record `stored`: what a reader needs before any node.
#[derive(Serialize, Deserialize)]
struct Contents {
    /// By id, from 1, without the blends.
    materials: Vec<(String, SavedMaterial)>,
    /// How many of those come before the blends, if there are any.
    #[serde(default)]
    blends_after: Option<usize>,
    bounds: [[i64; 3]; 2],
    nodes: u64,
}

fn corners(blocks: BlockBox) -> [[i64; 3]; 2] {
    [blocks.min.0.into(), blocks.max.0.into()]
}

fn between([min, max]: [[i64; 3]; 2]) -> BlockBox {
    BlockBox::new(BlockPos(min.into()), BlockPos(max.into()))
}

impl Contents {
    fn new(materials: &MaterialTable, bounds: BlockBox, nodes: u64) -> Self {
        let blends = materials.blends();
        let listed = materials.iter().filter(|(id, _)| !blends.contains(&id.0));
        Self {
            materials: listed.map(|(_, one)| (one.name.clone(), SavedMaterial::of(one))).collect(),
            blends_after: (!blends.is_empty()).then(|| usize::from(blends.start) - 1),
            bounds: corners(bounds),
            nodes,
        }
    }

    fn materials(&self) -> Result<MaterialTable, SaveFault> {
        let mut table = MaterialTable::default();
        for (n, (name, saved)) in (1..).zip(&self.materials) {
            table.add(saved.next_of(&table, name)?).map_err(SaveFault::damaged)?;
            if self.blends_after == Some(n) {
                table.add_blends();
            }
        }
        let is_whole = table.iter().len() == self.materials.len() + table.blends().len();
        is_whole.then_some(table).ok_or_else(|| SaveFault::damaged("a material is there twice"))
    }

    fn bounds(&self) -> Result<BlockBox, SaveFault> {
        let bounds = between(self.bounds);
        let fits = [bounds.min, bounds.max].into_iter().all(|c| EDITABLE.grown(1).contains(c));
        fits.then_some(bounds).ok_or_else(|| SaveFault::damaged("its box lies outside the world"))
    }
}
