//! Saves that store their whole world, at every level: writing one, and reading it node by node.
//!
//! Two tables form an octree. `nodes` has the cells, and `branches` says which children each node
//! has. So a lost row is detected as an error, and is never read as air.

mod branch;
mod cache;
mod cells;
mod coarse;
mod copy;
mod draft;
mod rows;
mod source;

use farfield_options::Named;
use farfield_storage::{BlockBox, BlockPos, Downsample, MaterialTable};
use serde::{Deserialize, Serialize};

pub use self::draft::{Draft, ImportTotals};
pub(super) use self::rows::{PAGE_BYTES, TABLES, copy_rows};
pub(super) use self::source::Stored;
use super::SaveFault;
use super::records::SavedMaterial;
use crate::edited::EDITABLE;

/// The `stored` record: what a reader needs before it reads any node.
#[derive(Serialize, Deserialize)]
struct Contents {
    /// The materials in order of id, from 1, without the blends.
    materials: Vec<(String, SavedMaterial)>,
    /// How many of `materials` come before the blends, if there are blends.
    #[serde(default)]
    blends_after: Option<usize>,
    bounds: [[i64; 3]; 2],
    nodes: u64,
    /// The name of the rule that made the coarse levels. Tiling and edits go on with the same rule.
    #[serde(default)]
    downsample: Option<String>,
    /// The eye and the target of the default view, if the source had its own.
    #[serde(default)]
    viewpoint: Option<[[f64; 3]; 2]>,
}

fn corners(blocks: BlockBox) -> [[i64; 3]; 2] {
    [blocks.min.0.into(), blocks.max.0.into()]
}

fn between([min, max]: [[i64; 3]; 2]) -> BlockBox {
    BlockBox::new(BlockPos(min.into()), BlockPos(max.into()))
}

impl Contents {
    fn new(draft: &Draft, materials: &MaterialTable) -> Self {
        let blends = materials.blends();
        let listed = materials.iter().filter(|(id, _)| !blends.contains(&id.0));
        Self {
            materials: listed.map(|(_, one)| (one.name.clone(), SavedMaterial::of(one))).collect(),
            blends_after: (!blends.is_empty()).then(|| usize::from(blends.start) - 1),
            bounds: draft.progress.bounds,
            nodes: draft.progress.nodes,
            downsample: Some(draft.rule.name().into()),
            viewpoint: draft.viewpoint.map(|points| points.map(Into::into)),
        }
    }

    /// The rule of the coarse levels, or the default if this program has no rule of that name.
    fn downsample(&self) -> Downsample {
        self.downsample.as_deref().and_then(|name| Downsample::parse(name).ok()).unwrap_or_default()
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
