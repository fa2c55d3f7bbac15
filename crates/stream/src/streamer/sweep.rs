//! A *sweep* walks the whole tree, and finds the nodes to cover, to merge and to drop. Each update
//! does a capped part of the walk, so that a large tree does not lengthen a frame.

use farfield_profile::zone;
use farfield_storage::NodeKey;
use glam::DVec3;

use super::Streamer;
use crate::Backend;
use crate::policy::Need;
use crate::sight::Showing;
use crate::tree::State;

#[derive(Default)]
pub(super) struct Sweep {
    /// Whether the viewer or the pixel target has changed since the last sweep began.
    pub(super) view_changed: bool,
    /// Whether the tree has changed since the last sweep began.
    pub(super) tree_changed: bool,
    /// Whether the last whole sweep met an outdated leaf in range, with no memory left to renew it.
    pub(super) was_stuck: bool,
    /// Whether the sweep under way has met such a leaf.
    is_stuck: bool,
    is_running: bool,
    /// The split nodes whose children are still to be judged.
    stack: Vec<NodeKey>,
}

impl Sweep {
    /// Whether no sweep is under way or due.
    pub(super) fn is_idle(&self) -> bool {
        !self.is_running && !self.view_changed && !self.tree_changed
    }
}

impl Streamer {
    /// Starts a sweep if one is due, judges at most `most` families, and returns how many it judged.
    pub(super) fn advance_sweep(&mut self, most: usize, backend: &mut impl Backend) -> usize {
        if !(self.sweep.is_running || self.begin_sweep(backend)) {
            return 0;
        }
        let _zone = zone!("sweep");
        for visited in 0..most {
            let Some(parent) = self.sweep.stack.pop() else {
                self.sweep.was_stuck = std::mem::take(&mut self.sweep.is_stuck);
                self.sweep.is_running = false;
                return visited;
            };
            if let Some(State::Split(family)) = self.tree.state(parent) {
                // The nearest child goes on the stack last, so the ground underfoot comes first.
                let eye = self.policy.viewer.eye;
                let farthest = eye.cmplt(parent.blocks().centre()).bitmask() as usize;
                let (keys, states) = (parent.children(), self.tree.family(family));
                self.tree.set_nearest(keys[0], family, farthest ^ 7);
                for n in (0..8).map(|n| n ^ farthest) {
                    self.judge(keys[n], states[n], backend);
                }
            }
        }
        most
    }

    /// Adjusts the pixel target to the memory there is, and then judges the roots if a sweep is due.
    /// Returns whether one was.
    fn begin_sweep(&mut self, backend: &mut impl Backend) -> bool {
        let pressure = &mut self.policy.pressure;
        if pressure.is_blocked() {
            // Merges may free enough memory, so they get their turn before a new sweep drops them.
            if self.scheduler.keep_only_merges(&self.tree) {
                return false;
            }
            pressure.answer_refusal(self.tree.has_detached());
        } else if !self.scheduler.has_splits() && pressure.may_relax() && backend.is_roomy() {
            pressure.relax();
        } else if !(self.sweep.view_changed || self.sweep.tree_changed && self.is_idle()) {
            return false;
        }
        (self.sweep.view_changed, self.sweep.tree_changed) = (false, false);
        (self.sweep.is_running, self.is_requeue_due) = (true, true);
        self.scheduler.clear_singles();
        let nearest = self.policy.viewer.eye.cmpge(DVec3::ZERO).bitmask() as usize;
        self.tree.set_nearest(NodeKey::roots()[0], 0, nearest);
        for (key, state) in NodeKey::roots().into_iter().zip(self.tree.family(0)) {
            self.judge(key, state, backend);
        }
        true
    }

    fn judge(&mut self, key: NodeKey, state: State, backend: &mut impl Backend) {
        let is_watched = self.policy.sight.is_some() && matches!(state, State::Split(_));
        if is_watched && self.policy.showing(key) > Showing::Unseen {
            self.tree.set_last_shown(key, self.policy.moves);
        }
        match self.policy.need(&self.tree, key, state) {
            Need::Divide if self.scheduler.reserve_families(1, &mut self.tree, backend) => {
                let children = self.tree.adopt([State::Unknown; 8]);
                self.replace(key, children, backend);
                self.sweep.stack.push(key);
            }
            Need::Divide => self.policy.pressure.note_refusal(f64::INFINITY),
            Need::Cover | Need::Merge => self.scheduler.queue_single(key),
            Need::Renew => {
                let is_in_range = self.policy.project(&self.tree, key).range <= 1.0;
                self.sweep.is_stuck |= is_in_range && self.policy.pressure.is_spent();
            }
            Need::Forget => self.replace(key, State::Unknown, backend),
            Need::Nothing if matches!(state, State::Split(_)) => self.sweep.stack.push(key),
            Need::Split | Need::Nothing => {}
        }
    }
}
