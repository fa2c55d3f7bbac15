//! Bringing edits into the picture, ahead of streaming.
//!
//! The nodes that a small edit touches are meshed on the main thread, so busy workers cannot
//! delay them. They are uploaded before anything else, and are swapped in together. In the rare
//! case that they exceed the frame's upload cap, streaming pauses until all have been uploaded.

use std::sync::Arc;

use farfield_gpu::{Account, Charge};
use farfield_jobs::Scratch;
use farfield_profile::zone;
use farfield_storage::{BlockBox, Fill, NodeKey, VoxelSource};
use farfield_stream::{Content, Streamer};

use crate::loader::{Build, Loader};

/// The most nodes that the main thread builds for one frame's edits. Larger edits are left to the
/// workers.
const NODES_AT_ONCE: usize = 256;
/// An edit of up to this many blocks is taken to be a player's.
const BY_HAND_BLOCKS: f64 = 16.0;
/// A player's edit must show even where streaming has barely begun, so it may build enough nodes to
/// refine eight from the coarsest level down to level 0.
const NODES_BY_HAND: usize = 8 + 8 * 7 * NodeKey::MAX_LEVEL as usize;

/// Nodes that are to be swapped in together.
struct Batch {
    source: Arc<dyn VoxelSource>,
    keys: Vec<NodeKey>,
    /// A node that is meshed and not wholly uploaded.
    build: Option<Build>,
    placed: Vec<(NodeKey, Content)>,
}

pub(crate) struct Edits {
    /// The edited boxes that the streamer has not been told of yet.
    changed: Vec<BlockBox>,
    remeshing: bool,
    restarting: bool,
    batch: Option<Batch>,
    scratch: Scratch,
    first_source_bytes: usize,
    /// The budget's charge for what edits have added to `first_source_bytes`.
    growth: Option<Charge>,
}

impl Edits {
    pub(crate) fn new(loader: &Loader) -> Self {
        Self {
            changed: Vec::new(),
            remeshing: false,
            restarting: false,
            batch: None,
            scratch: Scratch::default(),
            first_source_bytes: loader.source.resident_bytes(),
            growth: loader.memory.budget.charge(Account::Cpu, 0),
        }
    }

    pub(crate) fn note(&mut self, source: &dyn VoxelSource, changed: BlockBox) {
        self.changed.extend((!changed.is_empty()).then_some(changed));
        let bytes = source.resident_bytes().saturating_sub(self.first_source_bytes);
        // An edit is never given up for want of memory: one that does not fit goes uncounted.
        let _ = self.growth.as_mut().map(|growth| growth.resize(bytes as u64));
    }

    pub(crate) fn note_remeshing(&mut self) {
        self.remeshing = true;
    }

    pub(crate) fn note_restart(&mut self) {
        self.restarting = true;
    }

    /// Whether the streamer knows of every change, and may go on.
    pub(crate) fn is_idle(&self) -> bool {
        self.batch.is_none() && self.changed.is_empty() && !self.remeshing && !self.restarting
    }

    /// Applies as many of the changes as this submission can upload.
    pub(crate) fn apply(&mut self, streamer: &mut Streamer, loader: &mut Loader) {
        while !self.is_idle() {
            let _zone = zone!("apply edits");
            if let Some(batch) = self.batch.take() {
                self.batch = batch.advance(streamer, loader, &mut self.scratch);
                if self.batch.is_some() {
                    return;
                }
            } else if std::mem::take(&mut self.restarting) {
                streamer.forget_all(loader);
            } else if std::mem::take(&mut self.remeshing) {
                streamer.outdate_all(loader);
            } else {
                let (changed, source) = (std::mem::take(&mut self.changed), loader.source.clone());
                streamer.outdate(&changed, loader);
                let is_mixed = |key| source.fill(key) == Fill::Mixed;
                let blocks =
                    changed.iter().map(|blocks| blocks.size().as_dvec3().element_product());
                let by_hand = blocks.sum::<f64>() <= BY_HAND_BLOCKS;
                let most = if by_hand { NODES_BY_HAND } else { NODES_AT_ONCE };
                let keys = streamer.successors(&changed, most, is_mixed);
                self.batch = keys.map(|keys| Batch { source, keys, build: None, placed: vec![] });
            }
        }
    }
}

impl Batch {
    /// Returns the batch if it has to wait for the next submission.
    fn advance(
        mut self,
        streamer: &mut Streamer,
        loader: &mut Loader,
        scratch: &mut Scratch,
    ) -> Option<Self> {
        while let Some(&key) = self.keys.get(self.placed.len()) {
            let make = || loader.make_now(key, &*self.source, scratch);
            let mut build = self.build.take().unwrap_or_else(make);
            let Some(delivery) = build.place(&mut loader.store, 0) else {
                return Some(Self { build: Some(build), ..self });
            };
            build.dispose(&mut loader.store);
            let Some(contents) = delivery.contents else {
                // The arena is full. The leaves stay stale, so streaming frees memory and renews them.
                let slots = self.placed.iter().filter_map(|(_, content)| content.slot());
                slots.for_each(|slot| loader.store.meshes.release(slot));
                return None;
            };
            self.placed.push((key, contents[0]));
        }
        streamer.swap(&self.placed, loader);
        None
    }
}
