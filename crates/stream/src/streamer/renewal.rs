//! Replacing leaves after the world, or the way to mesh it, has changed.
//!
//! A stale leaf stays drawn until its successor arrives, so there is never a hole. Streaming
//! renews stale leaves one by one. A small edit need not wait for that: the engine asks for the
//! [`Streamer::successors`], meshes them at once, and swaps them in together.

use farfield_profile::zone;
use farfield_storage::{BlockBox, NodeKey};

use crate::policy::Need;
use crate::tree::State;
use crate::{Backend, Content, Streamer};

/// Whether any of the blocks may change the node or its apron. A coarse cell also depends on the
/// cells next to it.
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
        self.fades.end_all(&mut self.tree, backend);
        self.scheduler.cancel(backend, |_| true);
        NodeKey::roots().into_iter().for_each(|key| self.replace(key, State::Unknown, backend));
        self.note_view_change();
    }

    /// Marks every leaf as stale, and cancels every request.
    pub fn outdate_all(&mut self, backend: &mut impl Backend) {
        self.outdate_where(|_| true, backend);
    }

    /// Returns the leaves that it marked.
    fn outdate_where(
        &mut self,
        is_stale: impl Fn(NodeKey) -> bool,
        backend: &mut impl Backend,
    ) -> Vec<NodeKey> {
        let _zone = zone!("outdate");
        self.fades.end_all(&mut self.tree, backend);
        self.scheduler.cancel(backend, |request| is_stale(request.key()));
        let leaves = self.tree.leaves(is_stale);
        leaves.iter().for_each(|&key| self.tree.outdate(key));
        self.policy.pressure.start_afresh();
        self.note_view_change();
        leaves
    }

    /// The parts of `blocks` whose leaves are out of date, or are still to be split.
    pub fn unshown_parts(&self, blocks: BlockBox) -> impl Iterator<Item = BlockBox> {
        let is_behind = |key: &NodeKey| {
            let state = self.tree.state(*key).expect("a leaf is in the tree");
            state.is_stale() || self.policy.need(&self.tree, *key, state) == Need::Split
        };
        let leaves = self.tree.leaves(|key| !key.blocks().intersection(blocks).is_empty());
        leaves.into_iter().filter(is_behind).map(move |key| key.blocks().intersection(blocks))
    }

    /// The nodes that should replace the leaves that depend on the `changed` blocks, or `None` if
    /// they are more than `most`. A leaf is refined as far as the view wants, since an edit may
    /// give faces to a large node of air or rock. `is_mixed` says whether a node may have faces.
    pub fn successors(
        &self,
        changed: &[BlockBox],
        most: usize,
        is_mixed: impl Fn(NodeKey) -> bool,
    ) -> Option<Vec<NodeKey>> {
        let (mut stack, mut keys) = (self.tree.leaves(|key| touches(key, changed)), Vec::new());
        while let Some(key) = stack.pop() {
            if touches(key, changed) && self.policy.would_split(&self.tree, key) && is_mixed(key) {
                stack.extend(key.children());
            } else {
                keys.push(key);
            }
            (keys.len() + stack.len() <= most).then_some(())?;
        }
        Some(keys)
    }

    /// Puts all the [`Self::successors`] in place. There must have been no update since they
    /// were listed. If the tree has no room, their meshes are released and the stale leaves stay.
    pub fn swap(&mut self, nodes: &[(NodeKey, Content)], backend: &mut impl Backend) {
        if !self.scheduler.reserve_families(nodes.len() / 7, &mut self.tree, backend) {
            let slots = nodes.iter().filter_map(|(_, content)| content.slot());
            return slots.for_each(|slot| backend.release(slot));
        }
        for &(key, content) in nodes {
            self.make_place(key, backend);
            self.replace(key, State::Leaf(content), backend);
        }
    }

    /// Splits the leaf that contains `key`, again and again, until `key` is a node of the tree.
    fn make_place(&mut self, key: NodeKey, backend: &mut impl Backend) {
        if self.tree.state(key).is_none() {
            self.make_place(key.parent(), backend);
            let children = self.tree.adopt([State::Stale(Content::Empty); 8]);
            self.replace(key.parent(), children, backend);
            self.tree.set_last_shown(key.parent(), self.policy.moves);
        }
    }
}
