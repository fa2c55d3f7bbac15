//! Making the coarse levels of a draft from its own chunks, a level at a time.

use std::sync::Arc;

use farfield_jobs::Pool;
use farfield_storage::{Chunk, MaterialTable, NodeKey, downsample};
use glam::IVec3;
use serde::Serialize;

use super::branch::Kind;
use super::rows::{BRANCHES, NODES, numbers};
use super::{Draft, cells};
use crate::{SaveError, SaveFault};

const BATCH_NODES_PER_WORKER: usize = 16;

/// A coarse node, and the bytes of the stored nodes that it is made from.
struct Family {
    key: NodeKey,
    kind: Kind,
    finer: Vec<(NodeKey, Vec<u8>)>,
}

impl Family {
    fn downsample(self, materials: &MaterialTable) -> Result<(NodeKey, Kind, Vec<u8>), SaveFault> {
        let decode = |(key, data): &(_, Vec<u8>)| Ok((*key, cells::decode(*key, data, materials)?));
        let finer = self.finer.iter().map(decode).collect::<Result<Vec<_>, SaveFault>>()?;
        let find = |key| finer.iter().find(|(own, _)| *own == key).map_or(&Chunk::AIR, |it| &it.1);
        Ok((self.key, self.kind, cells::encode(&downsample(self.key, find, materials))))
    }
}

impl Draft {
    /// Makes the coarse levels, once every chunk has been added. `bookmark` is the reader's at its
    /// end. `progress` is given the coarse nodes done and the total.
    pub fn downsample(
        &mut self,
        materials: &MaterialTable,
        bookmark: impl Serialize,
        pool: &Pool,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<(), SaveError> {
        let materials = Arc::new(materials.clone());
        let run = || {
            self.commit_at(bookmark)?;
            loop {
                progress(self.progress.nodes - self.progress.chunks, self.progress.parents);
                let families = self.next_families(BATCH_NODES_PER_WORKER * pool.threads())?;
                let Some(last) = families.last().map(|family| family.key) else { return Ok(()) };
                let materials = Arc::clone(&materials);
                let job = move |family: Family, _: &mut _| family.downsample(&materials);
                pool.for_each(families, job, |made| {
                    made.and_then(|(key, kind, data)| self.put(key, kind, &data))
                })?;
                self.progress.last_coarse = Some(numbers(last));
                if self.end_batch() {
                    self.commit()?;
                }
            }
        };
        run().map_err(|fault| self.error(fault))
    }

    /// The next nodes to make. They are of one level, so all their children have been made.
    fn next_families(&self, count: usize) -> Result<Vec<Family>, SaveFault> {
        let after = self.progress.last_coarse.unwrap_or_default();
        let keys = BRANCHES.keys_after(&self.db, after, count)?;
        let is_due = |key: &&NodeKey| key.level == keys[0].level && key.level <= NodeKey::MAX_LEVEL;
        keys.iter().take_while(is_due).map(|key| self.family(*key)).collect()
    }

    fn family(&self, key: NodeKey) -> Result<Family, SaveFault> {
        let over = key.offset(IVec3::Y);
        let [own, upper] = [self.branch(key)?, self.branch(over)?].map(|b| b.unwrap_or_default().0);
        let lowest_above = over.children().into_iter().zip(upper).filter(|c| c.0.index.y & 1 == 0);
        let finer = key.children().into_iter().zip(own).chain(lowest_above);
        let finer = finer.filter(|(_, kind)| *kind != Kind::Air);
        let finer = finer.map(|(child, _)| Ok((child, NODES.get(&self.db, child)?)));
        let kind = if own == [Kind::Opaque; 8] { Kind::Opaque } else { Kind::Mixed };
        Ok(Family { key, kind, finer: finer.collect::<Result<_, SaveFault>>()? })
    }
}
