//! Replacing leaves after the world, or the way to mesh it, has changed.
//!
//! A stale leaf stays drawn until its successor arrives, so there is never a hole. Streaming
//! renews stale leaves one by one. A small edit need not wait for that: its maker asks for the
//! [`Streamer::successors`], meshes them at once, and swaps them in together.

use farfield_profile::zone;
use farfield_storage::{BlockBox, NodeKey};

use crate::tree::State;
use crate::{Backend, Content, Streamer};

/// Whether any of the blocks may change the node or its apron. A coarse cell depends on what touches it.
fn touches(key: NodeKey, changed: &[BlockBox]) -> bool {
    let padded = key.blocks().grown(key.cell_blocks() << key.level.min(1));
    changed.iter().any(|blocks| !blocks.intersection(padded).is_empty())
}

impl Streamer {
    /// Marks as stale the leaves that depend on the `changed` blocks, and cancels the requests
    /// that do, so that nothing made from the old cells arrives.
    pub fn outdate(&mut self, changed: &[BlockBox], backend: &mut impl Backend) {
        let leaves = self.outdate_where(|key| touches(key, changed), backend);
        leaves.into_iter().for_each(|key| self.tree.forget_deviations(key));
    }

    /// Drops every node, so that the view streams in afresh.
    pub fn forget_all(&mut self, backend: &mut impl Backend) {
        self.end_fades(backend);
        self.in_flight.drain(..).for_each(|request| backend.cancel(request));
        NodeKey::roots().into_iter().for_each(|key| self.replace(key, State::Unknown, backend));
        (self.view_changed, self.status.settled) = (true, false);
    }

    /// Marks every leaf as stale, and cancels every request.
    pub fn outdate_all(&mut self, backend: &mut impl Backend) {
        self.outdate_where(|_| true, backend);
    }

    /// Returns the leaves.
    fn outdate_where(
        &mut self,
        is_stale: impl Fn(NodeKey) -> bool,
        backend: &mut impl Backend,
    ) -> Vec<NodeKey> {
        let _zone = zone!("outdate");
        self.end_fades(backend);
        self.in_flight
            .extract_if(.., |request| is_stale(request.key()))
            .for_each(|request| backend.cancel(request));
        let leaves = self.tree.leaves(is_stale);
        leaves.iter().for_each(|&key| self.tree.outdate(key));
        self.pressure.start_afresh();
        (self.view_changed, self.status.settled) = (true, false);
        leaves
    }

    /// The nodes that should replace the leaves that depend on the `changed` blocks, or `None` if
    /// they are more than `most`. A leaf is refined as far as the view wants, since an edit may
    /// give faces to a large node of air or rock. `is_mixed` says whether a node may have any.
    pub fn successors(
        &self,
        changed: &[BlockBox],
        most: usize,
        is_mixed: impl Fn(NodeKey) -> bool,
    ) -> Option<Vec<NodeKey>> {
        let (mut stack, mut keys) = (self.tree.leaves(|key| touches(key, changed)), Vec::new());
        while let Some(key) = stack.pop() {
            if touches(key, changed) && self.would_split(key) && is_mixed(key) {
                stack.extend(key.children());
            } else {
                keys.push(key);
            }
            (keys.len() + stack.len() <= most).then_some(())?;
        }
        Some(keys)
    }

    /// Puts all the [`Self::successors`] in place. There must have been no update since they
    /// were listed. If the tables have no room, it releases them and leaves the stale leaves.
    pub fn swap(&mut self, nodes: &[(NodeKey, Content)], backend: &mut impl Backend) {
        if !self.reserve_families(nodes.len() / 7, backend) {
            let slots = nodes.iter().filter_map(|(_, content)| content.slot());
            return slots.for_each(|slot| backend.release(slot));
        }
        for &(key, content) in nodes {
            self.make_place(key, backend);
            self.replace(key, State::Leaf(content), backend);
        }
    }

    /// Splits the leaf that holds `key` until that is a node of the tree.
    fn make_place(&mut self, key: NodeKey, backend: &mut impl Backend) {
        if self.tree.state(key).is_none() {
            self.make_place(key.parent(), backend);
            let children = self.tree.adopt([State::Stale(Content::Empty); 8]);
            self.replace(key.parent(), children, backend);
        }
    }
}
