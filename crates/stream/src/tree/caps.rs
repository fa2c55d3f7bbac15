//! Which caps close the seams between levels.

use farfield_storage::{Facing, NodeKey};

use super::{Place, State, Tree};
use crate::Content;

/// The caps of a leaf. Each set has a bit for each facing.
///
/// A fade keeps only the caps that a frame has drawn. A cap that comes and goes between two frames
/// leaves no trace, so what is drawn does not depend on the order in which nodes arrive.
#[derive(Clone, Copy, Default)]
pub(crate) struct Caps {
    needed: u8,
    /// The caps that were needed when the leaf was last listed.
    listed: u8,
    /// The caps that stay on until a fade ends.
    lapsed: u8,
}

impl Caps {
    /// Records that the leaf enters the draw list, and returns the caps to draw.
    pub(crate) fn list(&mut self) -> u8 {
        self.listed = self.needed;
        self.shown()
    }

    /// The caps that are being drawn.
    pub(super) fn shown(self) -> u8 {
        self.listed | self.lapsed
    }
}

impl Tree {
    /// Decides the caps on both sides of each face of the node `key`, which is at `place`.
    pub(super) fn update_caps_around(&mut self, key: NodeKey, place: Place) {
        for side in Facing::ALL {
            let neighbour = key.offset(side.normal());
            let beyond = self.find(neighbour);
            self.update_caps(key, place, side, beyond);
            if let Some(beyond) = beyond {
                self.update_caps(neighbour, beyond, side.opposite(), Some(place));
            }
        }
    }

    /// Decides the cap on `side` for the leaves under `key` that touch that side. `beyond` is the place of
    /// the neighbour on that side, unless it lies inside a coarser leaf. New siblings are all leaves, so
    /// they need no caps between them.
    fn update_caps(
        &mut self,
        key: NodeKey,
        (family, n): Place,
        side: Facing,
        beyond: Option<Place>,
    ) {
        let children_beyond =
            beyond.and_then(|(family, n)| match self.families[family].nodes[n].state {
                State::Split(children) => Some(children as usize),
                _ => None,
            });
        let needed = match self.families[family].nodes[n].state {
            State::Split(children) => {
                let axis_bit = 1 << side.axis() as usize;
                for (n, child) in key.children().into_iter().enumerate() {
                    if (n & axis_bit != 0) == side.is_positive() {
                        let beyond = children_beyond.map(|family| (family, n ^ axis_bit));
                        self.update_caps(child, (children as usize, n), side, beyond);
                    }
                }
                return;
            }
            State::Leaf(Content::Mixed(Some(_))) | State::Stale(Content::Mixed(Some(_))) => {
                beyond.is_none() || children_beyond.is_some()
            }
            // Finer cells that touch a solid node are opaque. Coarser ones need not be.
            State::Leaf(Content::Solid(Some(_))) | State::Stale(Content::Solid(Some(_))) => {
                beyond.is_none()
            }
            State::Leaf(_) | State::Stale(_) | State::Unknown => return,
        };
        let (caps, bit) = (&mut self.families[family].nodes[n].caps, 1 << side as u8);
        if (caps.needed & bit != 0) == needed {
            return;
        }
        caps.needed ^= bit;
        if let Some(frame) = self.fading_frame.filter(|_| !needed && caps.listed & bit != 0) {
            caps.lapsed |= bit;
            if self.last_lapses.insert((key, side), frame) != Some(frame) {
                self.lapsed_caps.push_back((frame, key, side));
            }
        }
        self.touch(key);
    }

    /// Drops the caps that lapsed in `frame` or earlier.
    pub(crate) fn drop_lapsed_caps(&mut self, frame: u64) {
        while let Some((at, key, side)) = self.lapsed_caps.pop_front_if(|cap| cap.0 <= frame) {
            if self.last_lapses[&(key, side)] == at {
                self.last_lapses.remove(&(key, side));
                if let Some((family, n)) = self.find(key) {
                    self.families[family].nodes[n].caps.lapsed &= !(1 << side as u8);
                    self.touch(key);
                }
            }
        }
    }
}
