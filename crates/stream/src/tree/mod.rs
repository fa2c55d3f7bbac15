//! The octree of resident nodes.

mod caps;

use std::cell::Cell;
use std::collections::VecDeque;

use farfield_storage::{Facing, NodeKey};
use glam::UVec3;
use rustc_hash::FxHashMap;

use self::caps::Caps;
use crate::{Content, Deviation, DrawItem, MeshSlot};

/// The index of a *family* of eight siblings in the tree's table. The roots are family 0.
pub(crate) type FamilyId = u32;
/// Where a node is in the tree's table: its family, and its number among its siblings.
type Place = (usize, usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    /// The node has not been requested, because it is too coarse to mesh or is out of range.
    Unknown,
    Leaf(Content),
    /// A leaf that is out of date. It is drawn until it is replaced.
    Stale(Content),
    Split(FamilyId),
}

impl State {
    /// The content of a leaf, whether or not it is out of date.
    pub(crate) fn content(self) -> Option<Content> {
        if let Self::Leaf(content) | Self::Stale(content) = self { Some(content) } else { None }
    }

    pub(crate) fn is_stale(self) -> bool {
        matches!(self, Self::Stale(_))
    }

    /// Whether the node `key` is a coarse leaf whose descendants have faces.
    pub(crate) fn is_refinable(self, key: NodeKey) -> bool {
        key.level > 0 && matches!(self.content(), Some(Content::Mixed(_)))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub(crate) state: State,
    pub(crate) caps: Caps,
    /// A split node keeps its deviation, which decides when it merges.
    pub(crate) deviation: Deviation,
    /// When a split node last showed, on the policy's count of the camera's moves.
    pub(crate) last_shown: u16,
}

/// Where a family's leaves are in the draw list.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    /// The span's start, relative to the start of the parent's span.
    pub(crate) offset: u32,
    pub(crate) len: u32,
    /// The child that came first, being nearest to the eye.
    pub(crate) nearest: u8,
    /// Any change under the family clears this flag, here and in every ancestor.
    pub(crate) is_current: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Family {
    pub(crate) nodes: [Node; 8],
    pub(crate) span: Span,
}

impl Family {
    fn new(states: [State; 8]) -> Self {
        let (caps, deviation) = (Caps::default(), Deviation::UNKNOWN);
        let nodes = states.map(|state| Node { state, caps, deviation, last_shown: 0 });
        Self { nodes, span: Span::default() }
    }
}

pub(crate) struct Tree {
    pub(crate) families: Vec<Family>,
    free: Vec<FamilyId>,
    /// How many leaves are out of date.
    pub(crate) stale_leaves: usize,
    /// Families cut off from the tree, whose meshes and descendants are still to be freed.
    detached: Vec<FamilyId>,
    /// The frame's number, while a node is replaced with a fade. Caps that the replacement makes
    /// needless then *lapse*: they stay on until the fade ends.
    pub(crate) fading_frame: Option<u64>,
    /// The lapsed caps, oldest first, each with the frame in which it lapsed.
    lapsed_caps: VecDeque<(u64, NodeKey, Facing)>,
    /// The latest frame in which each cap lapsed.
    last_lapses: FxHashMap<(NodeKey, Facing), u64>,
    /// Where the last search ended: its [`path`], and the level that it reached. Searches come in
    /// clusters, so the next one starts from the common ancestor of the two nodes.
    last_search: Cell<(UVec3, u8)>,
    /// The family at each level of the last search's path.
    trail: [Cell<FamilyId>; NodeKey::ROOT_LEVEL as usize + 1],
}

impl Tree {
    pub(crate) const FAMILY_BYTES: usize = size_of::<(Family, [FamilyId; 2], [[DrawItem; 8]; 2])>();

    pub(crate) fn new() -> Self {
        let roots = Family::new([State::Unknown; 8]);
        let (last_search, trail) =
            (Cell::new((UVec3::ZERO, NodeKey::ROOT_LEVEL)), Default::default());
        Self {
            families: vec![roots],
            free: Vec::new(),
            stale_leaves: 0,
            detached: Vec::new(),
            fading_frame: None,
            lapsed_caps: VecDeque::new(),
            last_lapses: FxHashMap::default(),
            last_search,
            trail,
        }
    }

    /// The nodes in the tree, leaves or not.
    pub(crate) fn nodes(&self) -> usize {
        8 * (self.families.len() - self.free.len())
    }

    /// Makes room for `more` families, if `admit` allows the capacity that this takes.
    pub(crate) fn reserve(&mut self, more: usize, admit: impl FnOnce(usize) -> bool) -> bool {
        let (len, capacity) = (self.families.len(), self.families.capacity());
        let needed = len + more.saturating_sub(self.free.len());
        if needed > capacity {
            let capacity = needed.max(capacity + capacity / 8).max(256);
            if !admit(capacity) {
                return false;
            }
            self.families.reserve_exact(capacity - len);
        }
        true
    }

    fn find(&self, key: NodeKey) -> Option<Place> {
        let (path, (last, reached)) = (path(key)?, self.last_search.get());
        let parting = ((path ^ last).max_element() | 1).ilog2() as u8;
        let mut level = parting.max(reached).max(key.level);
        loop {
            let bits = path >> level & 1;
            let n = (bits.x | bits.y << 1 | bits.z << 2) as usize;
            let family = self.trail[usize::from(level)].get() as usize;
            if level > key.level
                && let State::Split(children) = self.families[family].nodes[n].state
            {
                level -= 1;
                self.trail[usize::from(level)].set(children);
            } else {
                self.last_search.set((path, level));
                return (level == key.level).then_some((family, n));
            }
        }
    }

    /// The state of a node, unless it lies inside a coarser leaf.
    pub(crate) fn state(&self, key: NodeKey) -> Option<State> {
        self.find(key).map(|(family, n)| self.families[family].nodes[n].state)
    }

    pub(crate) fn node(&self, key: NodeKey) -> Option<&Node> {
        self.find(key).map(|(family, n)| &self.families[family].nodes[n])
    }

    pub(crate) fn set_last_shown(&mut self, key: NodeKey, moves: u16) {
        let (family, n) = self.find(key).expect("the node is in the tree");
        self.families[family].nodes[n].last_shown = moves;
    }

    pub(crate) fn set_deviation(&mut self, key: NodeKey, deviation: Deviation) {
        let (family, n) = self.find(key).expect("the node is in the tree");
        self.families[family].nodes[n].deviation = deviation;
    }

    /// Forgets how far a node and its ancestors deviate, after an edit within it.
    pub(crate) fn forget_deviations(&mut self, mut key: NodeKey) {
        while key.level <= NodeKey::MAX_LEVEL {
            self.set_deviation(key, Deviation::UNKNOWN);
            key = key.parent();
        }
    }

    /// Whether a node is in the tree and has children.
    pub(crate) fn is_split(&self, key: NodeKey) -> bool {
        matches!(self.state(key), Some(State::Split(_)))
    }

    pub(crate) fn family(&self, family: FamilyId) -> [State; 8] {
        self.families[family as usize].nodes.map(|node| node.state)
    }

    /// The leaves that `accept` passes. A subtree is skipped if `accept` rejects its root.
    pub(crate) fn leaves(&self, accept: impl Fn(NodeKey) -> bool) -> Vec<NodeKey> {
        let (mut leaves, mut stack) = (Vec::new(), vec![(NodeKey::roots(), 0)]);
        while let Some((keys, family)) = stack.pop() {
            for (key, state) in keys.into_iter().zip(self.family(family)) {
                match state {
                    State::Split(children) if accept(key) => stack.push((key.children(), children)),
                    State::Leaf(_) | State::Stale(_) if accept(key) => leaves.push(key),
                    _ => {}
                }
            }
        }
        leaves
    }

    /// Marks a leaf as out of date.
    pub(crate) fn outdate(&mut self, key: NodeKey) {
        let (family, n) = self.find(key).expect("the node is in the tree");
        let state = &mut self.families[family].nodes[n].state;
        if let State::Leaf(content) = *state {
            *state = State::Stale(content);
            self.stale_leaves += 1;
        }
    }

    /// Allocates a family, and returns the state that makes a node its parent.
    pub(crate) fn adopt(&mut self, children: [State; 8]) -> State {
        let nodes = Family::new(children);
        self.stale_leaves += children.iter().filter(|child| child.is_stale()).count();
        let family = self.free.pop().unwrap_or_else(|| {
            self.families.push(nodes);
            self.families.len() as FamilyId - 1
        });
        self.families[family as usize] = nodes;
        State::Split(family)
    }

    /// Puts `state` in the place of a node and its descendants, and updates the caps around it.
    /// Returns the node's own mesh. Those of its descendants come from [`Self::free_detached`].
    pub(crate) fn replace(&mut self, key: NodeKey, state: State) -> Option<MeshSlot> {
        let (family, n) = self.find(key).expect("the node is in the tree");
        let node = &mut self.families[family].nodes[n];
        let old = std::mem::replace(&mut node.state, state);
        if matches!(state, State::Split(_) | State::Unknown) {
            node.caps = Caps::default();
        }
        self.touch(key);
        self.update_caps_around(key, (family, n));
        self.discard(old)
    }

    fn discard(&mut self, state: State) -> Option<MeshSlot> {
        self.stale_leaves -= usize::from(state.is_stale());
        match state {
            State::Unknown => {}
            State::Leaf(content) | State::Stale(content) => return content.slot(),
            State::Split(family) => self.detached.push(family),
        }
        None
    }

    /// Takes the meshes of a node and its descendants out of the tree, which must then replace it.
    /// Each mesh comes with its node, and with whether it was being drawn. If the descendants are more
    /// than two levels deep, nothing is taken and the result is `None`.
    pub(crate) fn take_meshes(&mut self, root: NodeKey) -> Option<Vec<(NodeKey, DrawItem, bool)>> {
        let (mut stack, mut leaves) = (vec![(root, self.find(root)?)], Vec::new());
        while let Some((key, (family, n))) = stack.pop() {
            match self.families[family].nodes[n].state {
                State::Split(_) if key.level + 2 == root.level => return None,
                State::Split(children) => stack
                    .extend(key.children().into_iter().zip((0..8).map(|n| (children as usize, n)))),
                _ => leaves.push((key, family, n)),
            }
        }
        let take = |(key, family, n): (NodeKey, usize, usize)| {
            let node = &mut self.families[family].nodes[n];
            let content = node.state.content()?;
            self.stale_leaves -= usize::from(node.state.is_stale());
            node.state = State::Leaf(Content::Empty);
            let is_drawn = node.caps.shown() != 0 || !matches!(content, Content::Solid(_));
            Some((key, DrawItem::new(content.slot()?, node.caps.shown()), is_drawn))
        };
        Some(leaves.into_iter().filter_map(take).collect())
    }

    pub(crate) fn has_detached(&self) -> bool {
        !self.detached.is_empty()
    }

    /// Frees up to `most` detached families, and returns how many.
    pub(crate) fn free_detached(
        &mut self,
        most: usize,
        mut release: impl FnMut(MeshSlot),
    ) -> usize {
        for cleared in 0..most {
            let Some(family) = self.detached.pop() else { return cleared };
            self.family(family)
                .into_iter()
                .filter_map(|state| self.discard(state))
                .for_each(&mut release);
            self.free.push(family);
        }
        most
    }

    /// Marks a family's span as out of date if `nearest` is not the sibling that it lists first.
    pub(crate) fn set_nearest(&mut self, child: NodeKey, family: FamilyId, nearest: usize) {
        let span = self.families[family as usize].span;
        if span.is_current && usize::from(span.nearest) != nearest {
            self.touch(child);
        }
    }

    /// Marks the spans as out of date, from the family of `key` up to the roots.
    fn touch(&mut self, key: NodeKey) {
        self.find(key).expect("the node is in the tree");
        for family in &self.trail[usize::from(key.level)..] {
            if !std::mem::take(&mut self.families[family.get() as usize].span.is_current) {
                return;
            }
        }
    }
}

/// The path from the roots to a node, or `None` if the node is outside them. Bit `n` of x, y and z
/// says which child the node's ancestor at level `n` is.
fn path(key: NodeKey) -> Option<UVec3> {
    let depth = NodeKey::ROOT_LEVEL - key.level;
    let bits = (key.index + (1 << depth)).as_uvec3();
    (bits.max_element() >> depth <= 1).then(|| bits << key.level)
}
