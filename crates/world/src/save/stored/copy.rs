//! Filling a draft from a source that has every level, so that its own coarse nodes are kept.

use std::sync::Arc;

use farfield_jobs::Pool;
use farfield_storage::{BlockBox, Fill, NodeKey, VoxelSource, occupied_nodes};

use super::branch::Kind;
use super::{Draft, cells, corners};
use crate::save::error::MAX_COPIED_NODES;
use crate::{SaveError, SaveFault};

const BATCH_NODES_PER_WORKER: usize = 128;

/// The nodes of every level that may hold anything but air, in a fixed order.
fn nodes(source: &dyn VoxelSource, bounds: BlockBox) -> impl Iterator<Item = (NodeKey, Kind)> {
    let mut stack = NodeKey::roots().to_vec();
    std::iter::from_fn(move || {
        loop {
            let key = stack.pop()?;
            if key.blocks().intersection(bounds).is_empty() {
                continue;
            } else if key.level > NodeKey::MAX_LEVEL {
                stack.extend(key.children().into_iter().filter(|&child| !source.is_air(child)));
                continue;
            }
            let kind = match source.fill(key) {
                Fill::Air => continue,
                Fill::Mixed => Kind::Mixed,
                Fill::Solid => Kind::Solid,
                Fill::Submerged => Kind::Submerged,
            };
            stack.extend((key.level > 0).then(|| key.children()).into_iter().flatten());
            return Some((key, kind));
        }
    })
}

impl Draft {
    /// Copies a source's bounds and default view into the draft, and returns the bounds.
    fn adopt(&mut self, source: &dyn VoxelSource) -> Result<BlockBox, SaveError> {
        let bounds = source.bounds().expect("only a bounded world can be stored");
        // Resuming skips nodes by count, and their order depends on the bounds.
        if self.progress.nodes > 0 && self.progress.bounds != corners(bounds) {
            let why = "this unfinished import was begun on another part of the world";
            return Err(self.error(SaveFault::Draft(why.into())));
        }
        (self.progress.bounds, self.viewpoint) = (corners(bounds), source.viewpoint());
        Ok(bounds)
    }

    /// Adds every full-detail chunk of a bounded source, ready for [`Self::downsample`]. `progress`
    /// receives the chunks done and the total.
    pub fn copy_blocks(
        &mut self,
        source: &Arc<dyn VoxelSource>,
        pool: &Pool,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<(), SaveError> {
        let bounds = self.adopt(&**source)?;
        let total = occupied_nodes(&**source, bounds).take(MAX_COPIED_NODES + 1).count() as u64;
        if total > MAX_COPIED_NODES as u64 {
            return Err(SaveFault::TooLarge.at(&self.output));
        }
        // The bookmark is the number of nodes read. Downsampling clears it.
        let resumed = self.bookmark::<u64>()?;
        let mut done = resumed.unwrap_or(if self.progress.chunks == 0 { 0 } else { total });
        let mut rest = occupied_nodes(&**source, bounds).skip(done as usize).peekable();
        while rest.peek().is_some() {
            progress(done, total);
            let (mut chunks, own) = (Vec::new(), Arc::clone(source));
            let keys = rest.by_ref().take(BATCH_NODES_PER_WORKER * pool.threads());
            let read = move |key, _: &mut _| (key, own.node(key).chunk);
            let keep = |chunk| {
                chunks.push(chunk);
                Ok(())
            };
            pool.for_each(keys, read, keep).map_err(|fault| self.error(fault))?;
            source.check().map_err(|cause| SaveFault::Input(cause).at(&self.output))?;
            done += chunks.len() as u64;
            self.add(chunks, || done, pool)?;
        }
        progress(total, total);
        source.check().map_err(|cause| SaveFault::Input(cause).at(&self.output))
    }

    /// Stores every node of a bounded source, at every level. `progress` receives the nodes done
    /// and the total.
    pub fn copy(
        &mut self,
        source: &Arc<dyn VoxelSource>,
        pool: &Pool,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<(), SaveError> {
        let bounds = self.adopt(&**source)?;
        let total = nodes(&**source, bounds).take(MAX_COPIED_NODES + 1).count();
        if total > MAX_COPIED_NODES {
            return Err(SaveFault::TooLarge.at(&self.output));
        }
        let output = self.output.clone();
        let check = || source.check().map_err(|cause| SaveFault::Input(cause).at(&output));
        self.rule = source.downsample();
        let mut rest = nodes(&**source, bounds).skip(self.progress.nodes as usize).peekable();
        while rest.peek().is_some() {
            progress(self.progress.nodes, total as u64);
            let (batch, own) = (BATCH_NODES_PER_WORKER * pool.threads(), Arc::clone(source));
            let job =
                move |(key, kind), _: &mut _| (key, kind, cells::encode(&own.node(key).chunk));
            let put = |(key, kind, data): (_, _, Vec<u8>)| self.put(key, kind, &data);
            pool.for_each(rest.by_ref().take(batch), job, put).map_err(|f| self.error(f))?;
            check()?;
            if self.end_batch() {
                self.commit().map_err(|fault| self.error(fault))?;
            }
        }
        progress(self.progress.nodes, total as u64);
        check()
    }
}
