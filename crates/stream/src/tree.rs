//! The octree of resident nodes, the caps that close its seams, and its draw list.

use farfield_mesher::{DrawItem, MeshSlot};
use farfield_storage::{Facing, NodeKey};
use glam::DVec3;

use crate::Content;

/// The place of eight siblings in the tree's table. The roots are at 0.
pub(crate) type FamilyId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    /// Never asked for: too coarse to mesh, or out of sight.
    Unknown,
    Leaf(Content),
    /// A leaf that is out of date. It is drawn until it is replaced.
    Stale(Content),
    Split(FamilyId),
}

#[derive(Clone, Copy)]
struct Node {
    state: State,
    /// The sides of a leaf whose caps are drawn, a bit for each facing.
    caps: u8,
}

pub(crate) struct Tree {
    families: Vec<[Node; 8]>,
    free: Vec<FamilyId>,
    /// Families cut off from the tree, whose meshes and descendants are still to be freed.
    fallen: Vec<FamilyId>,
}

impl Tree {
    pub(crate) const FAMILY_BYTES: usize = size_of::<([Node; 8], [FamilyId; 2], [DrawItem; 8])>();

    pub(crate) fn new() -> Self {
        let roots = [Node { state: State::Unknown, caps: 0 }; 8];
        Self { families: vec![roots], free: Vec::new(), fallen: Vec::new() }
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
            let capacity = needed.max(capacity + capacity / 4).max(256);
            if !admit(capacity) {
                return false;
            }
            self.families.reserve_exact(capacity - len);
        }
        true
    }

    fn find(&self, key: NodeKey) -> Option<(usize, usize)> {
        let depth = NodeKey::ROOT_LEVEL - key.level;
        let path = (key.index + (1 << depth)).as_uvec3();
        if path.max_element() >> depth > 1 {
            return None;
        }
        let octant = |shift: u8| {
            (path.x >> shift & 1 | (path.y >> shift & 1) << 1 | (path.z >> shift & 1) << 2) as usize
        };
        let mut family = 0;
        for shift in (1..=depth).rev() {
            let State::Split(children) = self.families[family][octant(shift)].state else {
                return None;
            };
            family = children as usize;
        }
        Some((family, octant(0)))
    }

    /// The state of a node, unless it lies inside a coarser leaf.
    pub(crate) fn state(&self, key: NodeKey) -> Option<State> {
        self.find(key).map(|(family, n)| self.families[family][n].state)
    }

    pub(crate) fn family(&self, family: FamilyId) -> [State; 8] {
        self.families[family as usize].map(|node| node.state)
    }

    /// The leaves that `accept` takes. It is asked about their ancestors first.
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
        let state = &mut self.families[family][n].state;
        if let State::Leaf(content) = *state {
            *state = State::Stale(content);
        }
    }

    /// A state for [`Self::replace`] that has these children.
    pub(crate) fn adopt(&mut self, children: [State; 8]) -> State {
        let nodes = children.map(|state| Node { state, caps: 0 });
        let family = self.free.pop().unwrap_or_else(|| {
            self.families.push(nodes);
            self.families.len() as FamilyId - 1
        });
        self.families[family as usize] = nodes;
        State::Split(family)
    }

    /// Puts `state` in the place of a node and its descendants, and mends the seams around it.
    /// Returns the node's own mesh. Those of its descendants come from [`Self::clear_fallen`].
    pub(crate) fn replace(&mut self, key: NodeKey, state: State) -> Option<MeshSlot> {
        let (family, n) = self.find(key).expect("the node is in the tree");
        let old = std::mem::replace(&mut self.families[family][n].state, state);
        for side in Facing::ALL {
            self.mend(key, side, true);
            self.mend(key.offset(side.normal()), side.opposite(), false);
        }
        self.discard(old)
    }

    fn discard(&mut self, state: State) -> Option<MeshSlot> {
        match state {
            State::Unknown => {}
            State::Leaf(content) | State::Stale(content) => return content.slot(),
            State::Split(family) => self.fallen.push(family),
        }
        None
    }

    /// Decides the cap on `side` for the leaves under `key`: `all`, or those that touch that side.
    fn mend(&mut self, key: NodeKey, side: Facing, all: bool) {
        let Some((family, n)) = self.find(key) else { return };
        let needed = match self.families[family][n].state {
            State::Split(_) => {
                for (n, child) in key.children().into_iter().enumerate() {
                    if all || (n >> side.axis() as usize & 1 == 1) == side.is_positive() {
                        self.mend(child, side, all);
                    }
                }
                return;
            }
            State::Leaf(Content::Mixed(Some(_))) | State::Stale(Content::Mixed(Some(_))) => {
                matches!(self.state(key.offset(side.normal())), None | Some(State::Split(_)))
            }
            // Finer cells that touch a solid node are opaque. Coarser ones need not be.
            State::Leaf(Content::Solid(Some(_))) | State::Stale(Content::Solid(Some(_))) => {
                self.find(key.offset(side.normal())).is_none()
            }
            State::Leaf(_) | State::Stale(_) | State::Unknown => return,
        };
        let caps = &mut self.families[family][n].caps;
        *caps = *caps & !(1 << side as u8) | u8::from(needed) << side as u8;
    }

    pub(crate) fn has_fallen(&self) -> bool {
        !self.fallen.is_empty()
    }

    /// Frees up to `most` fallen families, and returns how many.
    pub(crate) fn clear_fallen(&mut self, most: usize, mut release: impl FnMut(MeshSlot)) -> usize {
        for cleared in 0..most {
            let Some(family) = self.fallen.pop() else { return cleared };
            self.family(family)
                .into_iter()
                .filter_map(|state| self.discard(state))
                .for_each(&mut release);
            self.free.push(family);
        }
        most
    }

    /// Lists the leaves that have anything to draw, from near to far.
    pub(crate) fn list(&self, eye: DVec3, items: &mut Vec<DrawItem>) {
        items.clear();
        self.list_family(0, eye, (16_u64 << NodeKey::ROOT_LEVEL) as f64, items);
    }

    /// `eye` is relative to the family's centre, and `quarter` is a quarter of its width.
    fn list_family(&self, family: FamilyId, eye: DVec3, quarter: f64, items: &mut Vec<DrawItem>) {
        let nearest = eye.cmpge(DVec3::ZERO).bitmask() as usize;
        for n in (0..8).map(|n| n ^ nearest) {
            let node = self.families[family as usize][n];
            match node.state {
                State::Split(children) => {
                    let centre = DVec3::from(
                        [1, 2, 4].map(|bit| if n & bit == 0 { -quarter } else { quarter }),
                    );
                    self.list_family(children, eye - centre, quarter / 2.0, items);
                }
                State::Leaf(Content::Solid(_)) | State::Stale(Content::Solid(_))
                    if node.caps == 0 => {}
                State::Leaf(content) | State::Stale(content) => {
                    items.extend(content.slot().map(|slot| DrawItem::new(slot, node.caps)))
                }
                State::Unknown => {}
            }
        }
    }
}
