//! Which caps close the seams between levels.

use farfield_storage::{Facing, NodeKey};

use super::{State, Tree};
use crate::Content;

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
        let caps = &mut self.families[family].nodes[n].caps;
        match self.fading_frame {
            _ if (*caps >> side as u8 & 1 == 1) == needed => {}
            Some(frame) if !needed => {
                if self.last_lapses.insert((key, side), frame) != Some(frame) {
                    self.lapsed_caps.push_back((frame, key, side));
                }
            }
            _ => {
                *caps ^= 1 << side as u8;
                self.touch(key);
            }
        }
    }

    /// Decides again the caps that stayed on for the changes up to those of `frame`.
    pub(crate) fn drop_lapsed_caps(&mut self, frame: u64) {
        while let Some((at, key, side)) = self.lapsed_caps.pop_front_if(|cap| cap.0 <= frame) {
            if self.last_lapses[&(key, side)] == at {
                self.last_lapses.remove(&(key, side));
                // The children of a node that has split since have lapses of their own.
                if !self.is_split(key) {
                    self.update_caps(key, side);
                }
            }
        }
    }
}
