//! The order in which nodes are requested: cover and merges first, and then the largest errors.
//!
//! The camera may have moved since a node was queued, so the policy judges each node again before
//! it is requested.

use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use farfield_storage::NodeKey;
use glam::IVec3;
use rustc_hash::FxHashSet;

use crate::candidate::Candidate;
use crate::policy::Policy;
use crate::tree::Tree;
use crate::{Backend, Request};

/// How many nodes below a split, and how many above it, may be requested with it.
const STACK_REACH: i32 = 3;
/// What the queues may hold for each family of the tree.
const QUEUE_BYTES: usize = 8 * size_of::<Candidate>();

#[derive(Default)]
pub(crate) struct Scheduler {
    /// The leaves to split.
    splits: BinaryHeap<Candidate>,
    /// The nodes to cover or to merge.
    singles: Vec<NodeKey>,
    /// The leaves whose meshes are out of date.
    stale: BinaryHeap<Candidate>,
    in_flight: FxHashSet<Request>,
}

impl Scheduler {
    /// Replaces the queued splits and renewals. Those that are in flight are left out.
    pub(crate) fn requeue(
        &mut self,
        splits: impl Iterator<Item = Candidate>,
        stale: impl Iterator<Item = Candidate>,
    ) {
        let is_new = |request| !self.in_flight.contains(&request);
        self.splits = splits.filter(|leaf| is_new(Request::Children(leaf.key))).collect();
        self.stale = stale.filter(|leaf| is_new(Request::Renew(leaf.key))).collect();
    }

    pub(crate) fn queue_split(&mut self, leaf: Candidate) {
        self.splits.push(leaf);
    }

    pub(crate) fn queue_single(&mut self, key: NodeKey) {
        self.singles.push(key);
    }

    /// Empties the queue of cover and merges, which a new sweep will fill.
    pub(crate) fn clear_singles(&mut self) {
        self.singles.clear();
    }

    pub(crate) fn has_splits(&self) -> bool {
        !self.splits.is_empty()
    }

    /// Drops all queued cover, and returns whether any merge is queued or in flight.
    pub(crate) fn keep_only_merges(&mut self, tree: &Tree) -> bool {
        self.singles.retain(|&key| tree.is_split(key));
        !self.singles.is_empty() || self.in_flight.iter().any(|one| tree.is_split(one.key()))
    }

    /// The nodes that are queued or in flight.
    pub(crate) fn pending_nodes(&self) -> usize {
        8 * self.splits.len() + self.singles.len() + self.stale.len() + self.nodes_in_flight()
    }

    fn nodes_in_flight(&self) -> usize {
        self.in_flight.iter().map(|request| request.nodes()).sum()
    }

    /// Cancels the requests in flight that `is_unwanted` picks.
    pub(crate) fn cancel(
        &mut self,
        backend: &mut impl Backend,
        is_unwanted: impl Fn(Request) -> bool,
    ) {
        let unwanted = self.in_flight.extract_if(|request| is_unwanted(*request));
        unwanted.for_each(|request| backend.cancel(request));
    }

    pub(crate) fn note_delivered(&mut self, request: Request) {
        self.in_flight.remove(&request);
    }

    /// Makes room in the tree for `more` families, beyond those that the requests in flight may
    /// bring. Returns whether the backend had the memory.
    pub(crate) fn reserve_families(
        &self,
        more: usize,
        tree: &mut Tree,
        backend: &mut impl Backend,
    ) -> bool {
        let admit = |families| backend.admit_tables(families * (Tree::FAMILY_BYTES + QUEUE_BYTES));
        tree.reserve(self.in_flight.len() + more, admit)
    }

    /// Hands the backend as many of the most urgent requests as it takes.
    pub(crate) fn request(
        &mut self,
        tree: &mut Tree,
        policy: &mut Policy,
        backend: &mut impl Backend,
    ) {
        let mut spare_nodes = backend.max_nodes().saturating_sub(self.nodes_in_flight());
        // A few requests are left unused, so that the next stack of splits fits whole.
        let stack_room = (2 * STACK_REACH as usize).min(backend.max_requests() / 4);
        while self.in_flight.len() + stack_room < backend.max_requests()
            && spare_nodes > 0
            && let Some((request, urgency)) = self.pop(policy)
        {
            let is_due =
                |request| policy.wants(tree, request) && !self.in_flight.contains(&request);
            if !is_due(request) {
                continue;
            }
            for step in self.stack_around(request, is_due, spare_nodes, backend) {
                let request = match request {
                    Request::Children(key) => Request::Children(key.offset(IVec3::Y * step)),
                    single => single,
                };
                let is_split = matches!(request, Request::Children(_));
                if is_split && !self.reserve_families(1, tree, backend) {
                    policy.note_refusal(tree, request);
                    break;
                }
                self.in_flight.insert(request);
                spare_nodes = spare_nodes.saturating_sub(request.nodes());
                backend.request(request, urgency);
            }
        }
    }

    /// Takes the most urgent entry of all the queues. While memory is short, that is never a split
    /// or a renewal.
    fn pop(&mut self, policy: &Policy) -> Option<(Request, f32)> {
        if let Some(key) = self.singles.pop() {
            return Some((Request::Node(key), f32::INFINITY));
        } else if policy.pressure.is_blocked() {
            return None;
        } else if self.stale.peek() >= self.splits.peek()
            && let Some(leaf) = self.stale.pop()
        {
            return Some((Request::Renew(leaf.key), leaf.error_pixels));
        }
        let leaf = self.splits.pop()?;
        Some((Request::Children(leaf.key), leaf.error_pixels))
    }

    /// The vertical offsets, in nodes, of the requests that go with `request`. While memory is
    /// plentiful, [stacked](Request::is_stacked_on) splits go together, whatever their errors.
    fn stack_around(
        &self,
        request: Request,
        is_due: impl Fn(Request) -> bool,
        spare_nodes: usize,
        backend: &impl Backend,
    ) -> RangeInclusive<i32> {
        let (Request::Children(key), true) = (request, backend.is_roomy()) else { return 0..=0 };
        let is_due = |step| is_due(Request::Children(key.offset(IVec3::Y * step)));
        let reach = |sign: i32| (1..=STACK_REACH).take_while(|n| is_due(n * sign)).count() as i32;
        let spare_requests = backend.max_requests() - self.in_flight.len();
        let room = spare_requests.min(spare_nodes.div_ceil(8)) as i32 - 1;
        let below = reach(-1).min(room);
        -below..=reach(1).min(room - below)
    }
}
