//! Which caps close the seams between levels.

use farfield_storage::{Facing, NodeKey};

use super::{State, Tree};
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
    /// Decides the cap on `side` for the leaves under `key` that touch that side. New siblings are
    /// all leaves, so they need none between them.
    pub(super) fn update_caps(&mut self, key: NodeKey, side: Facing) {
        let Some((family, n)) = self.find(key) else { return };
        let needed = match self.families[family].nodes[n].state {
            State::Split(_) => {
                for (n, child) in key.children().into_iter().enumerate() {
                    if (n >> side.axis() as usize & 1 == 1) == side.is_positive() {
                        self.update_caps(child, side);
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
