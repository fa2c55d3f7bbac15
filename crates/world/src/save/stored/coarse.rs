//! Making the coarse levels of a draft from its own chunks, a level at a time.

use std::collections::hash_map::Entry;
use std::sync::{Arc, OnceLock};

use farfield_jobs::Pool;
use farfield_storage::{Chunk, Downsample, Family, MaterialId, MaterialTable, NodeKey};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::branch::{Branch, Kind, place_of};
use super::rows::{BRANCHES, NODES, numbers};
use super::{Draft, cells};
use crate::{SaveError, SaveFault};

const BATCH_NODES_PER_WORKER: usize = 16;

/// A finer node that several jobs of a batch read. The first job to need it decodes it.
struct Finer {
    key: NodeKey,
    data: Vec<u8>,
    chunk: OnceLock<Chunk>,
}

/// A coarse node, and the stored nodes that it is made from.
struct Job {
    key: NodeKey,
    kind: Kind,
    finer: Vec<Arc<Finer>>,
}

impl Job {
    fn run(
        self,
        rule: Downsample,
        materials: &MaterialTable,
    ) -> Result<(NodeKey, Kind, Vec<u8>), SaveFault> {
        for Finer { key, data, chunk } in self.finer.iter().map(Arc::as_ref) {
            let mut failure = None;
            chunk.get_or_init(|| {
                cells::decode(*key, data, materials)
                    .map_err(|fault| failure = Some(fault))
                    .unwrap_or(Chunk::AIR)
            });
            failure.map_or(Ok(()), Err)?;
        }
        let find = |key| {
            self.finer
                .iter()
                .find(|one| one.key == key)
                .map_or(Some(&Chunk::AIR), |one| one.chunk.get())
        };
        Ok((
            self.key,
            self.kind,
            cells::encode(&rule.chunk(&Family::new(self.key, materials, find))),
        ))
    }
}

impl Draft {
    /// Makes the coarse levels, once every chunk has been added. `bookmark` is the reader's final
    /// bookmark. `progress` receives the coarse nodes done and the total.
    pub fn downsample(
        &mut self,
        materials: &MaterialTable,
        bookmark: impl Serialize,
        pool: &Pool,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<(), SaveError> {
        let (rule, mut materials) = (self.rule, materials.clone());
        if rule == Downsample::Coverage {
            let surfaces = &self.progress.surfaces;
            materials.add_blends();
            materials.add_surfaces(surfaces.iter().map(|&(liquid, y)| (MaterialId(liquid), y)));
        }
        let materials = Arc::new(materials);
        let run = || {
            self.commit_at(bookmark)?;
            loop {
                progress(self.progress.nodes - self.progress.chunks, self.progress.parents);
                let jobs = self.next_jobs(BATCH_NODES_PER_WORKER * pool.threads())?;
                let Some(last) = jobs.last().map(|job| job.key) else { return Ok(()) };
                let materials = Arc::clone(&materials);
                let work = move |job: Job, _: &mut _| job.run(rule, &materials);
                pool.for_each(jobs, work, |made| {
                    made.and_then(|(key, kind, data)| self.put(key, kind, &data))
                })?;
                self.progress.last_coarse = Some(numbers(last));
                if self.end_batch() {
                    self.commit()?;
                }
            }
        };
        run().map_err(|fault| self.error(fault))?;
        self.all_materials = Some(Arc::unwrap_or_clone(materials));
        Ok(())
    }

    /// The next nodes to make. They are all of one level, so all their children are already stored.
    fn next_jobs(&self, count: usize) -> Result<Vec<Job>, SaveFault> {
        let after = self.progress.last_coarse.unwrap_or_default();
        let keys = BRANCHES.keys_after(&self.db, after, count)?;
        let is_due = |key: &&NodeKey| key.level == keys[0].level && key.level <= NodeKey::MAX_LEVEL;
        let (mut branches, mut read) = (FxHashMap::<_, Branch>::default(), FxHashMap::default());
        let job = |&key: &NodeKey| {
            let mut finer = Vec::new();
            for member in Family::members(key) {
                let Some((parent, place)) = place_of(member) else { continue };
                if let Entry::Vacant(unknown) = branches.entry(parent) {
                    unknown.insert(self.branch(parent)?.unwrap_or_default());
                }
                if branches[&parent].0[place] == Kind::Air {
                    continue;
                } else if let Entry::Vacant(unread) = read.entry(member) {
                    let data = NODES.get(&self.db, member)?;
                    unread.insert(Arc::new(Finer { key: member, data, chunk: OnceLock::new() }));
                }
                finer.push(Arc::clone(&read[&member]));
            }
            let kind =
                if branches[&key].0 == [Kind::Opaque; 8] { Kind::Opaque } else { Kind::Mixed };
            Ok(Job { key, kind, finer })
        };
        keys.iter().take_while(is_due).map(job).collect()
    }
}
