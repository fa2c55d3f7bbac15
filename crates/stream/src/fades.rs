//! A change of level is a dithered cross-fade: for [`FADE_FRAMES`] frames both the old and the new
//! meshes are drawn, and more and more pixels show the new ones.
//!
//! In effect each pixel shows the tree as it was a fixed number of frames ago. Each of those trees
//! partitioned space exactly, so no pixel has a hole or two surfaces, however fades overlap.

use std::collections::VecDeque;

use farfield_layout::FADE_FRAMES;
use farfield_storage::NodeKey;
use rustc_hash::FxHashMap;

use crate::tree::{State, Tree};
use crate::{Backend, Content, DrawItem, FadeWindow, MeshSlot};

/// How the replacement of a node is seen.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Change {
    /// A merge, or a split of a node that is too coarse even to be unseen.
    Plain,
    /// A split in the frustum, of a node that is as fine as an unseen one.
    Revealed,
    /// A split outside the frustum, of a node that is as fine as an unseen one.
    OutOfView,
}

#[derive(Default)]
pub(crate) struct Fades {
    is_enabled: bool,
    /// The number of the frame that is drawn next.
    now: u64,
    /// The meshes that are fading in, each with the first frame that draws it.
    births: FxHashMap<MeshSlot, u64>,
    /// The meshes that are fading out, oldest first, each with the frame in which it left the tree.
    pub(crate) leaving: VecDeque<(u64, DrawItem, NodeKey)>,
    /// Whether `leaving` has changed since the draw list was last built.
    pub(crate) has_changed: bool,
    /// The last frame that followed a jump of the camera. Nothing starts to fade in that frame.
    cut: Option<u64>,
    windows: Vec<FadeWindow>,
}

impl Fades {
    /// Switches fading on or off, and ends the fades that are due.
    pub(crate) fn set_enabled(
        &mut self,
        is_enabled: bool,
        tree: &mut Tree,
        backend: &mut impl Backend,
    ) {
        self.is_enabled = is_enabled;
        if is_enabled { self.expire(tree, backend) } else { self.end_all(tree, backend) }
    }

    /// Starts the fade from a node's present meshes to `contents`, which must then replace it.
    ///
    /// After a jump, nodes change by several levels between two frames. Then nothing fades, because
    /// the old meshes would be far too coarse or too many. A node that was only unseen does fade across
    /// several levels. A split out of view starts no fade, which would redraw its shadow twice.
    pub(crate) fn begin(
        &mut self,
        key: NodeKey,
        contents: &[Content],
        change: Change,
        tree: &mut Tree,
        backend: &mut impl Backend,
    ) {
        let state = tree.state(key).expect("the node is in the tree");
        if !self.is_enabled || state == State::Unknown {
            return;
        }
        let slot = state.content().and_then(Content::slot);
        let birth = slot.and_then(|slot| self.births.get(&slot).copied());
        let was_drawn = birth != Some(self.now);
        if change == Change::OutOfView && slot.is_some() || change == Change::Revealed && !was_drawn
        {
            // The new meshes take over the fade of the one that they replace, if it has one.
            self.births.extend(contents.iter().filter_map(|content| content.slot().zip(birth)));
            tree.fading_frame = birth.map(|_| self.now);
            return;
        }
        let may_fade = was_drawn && self.cut != Some(self.now);
        let Some(old) = may_fade.then(|| tree.take_meshes(key)).flatten() else {
            self.end_all(tree, backend);
            self.cut = Some(self.now);
            return;
        };
        for (key, item, is_drawn) in old {
            if is_drawn {
                self.leaving.push_back((self.now, item, key));
                self.has_changed = true;
            } else {
                self.release(item.slot(), backend);
            }
        }
        self.births.extend(contents.iter().filter_map(|content| Some((content.slot()?, self.now))));
        tree.fading_frame = Some(self.now);
    }

    /// Gives a mesh back to the backend, whether or not it is fading in.
    pub(crate) fn release(&mut self, slot: MeshSlot, backend: &mut impl Backend) {
        self.births.remove(&slot);
        backend.release(slot);
    }

    /// Ends every fade at once.
    pub(crate) fn end_all(&mut self, tree: &mut Tree, backend: &mut impl Backend) {
        self.now += u64::from(FADE_FRAMES);
        self.expire(tree, backend);
    }

    /// How many of the [`FADE_FRAMES`] dither thresholds show the changes made in `frame`.
    fn progress(&self, frame: u64) -> u32 {
        (self.now - frame + 1).min(FADE_FRAMES.into()) as u32
    }

    /// The last frame whose changes every pixel now shows.
    fn last_whole_frame(&self) -> Option<u64> {
        (self.now + 1).checked_sub(FADE_FRAMES.into())
    }

    /// Releases the meshes, and drops the caps, that no pixel shows any more.
    fn expire(&mut self, tree: &mut Tree, backend: &mut impl Backend) {
        let Some(whole) = self.last_whole_frame() else { return };
        while let Some((_, item, _)) = self.leaving.pop_front_if(|(left, ..)| *left <= whole) {
            self.release(item.slot(), backend);
            self.has_changed = true;
        }
        tree.drop_lapsed_caps(whole);
    }

    /// The windows for the frame that is drawn now. The renderer keeps a mesh's window until it gets
    /// another, so a mesh that has finished fading in gets a whole window once.
    pub(crate) fn next_frame(&mut self, advances: bool) -> &[FadeWindow] {
        let mut windows = std::mem::take(&mut self.windows);
        windows.clear();
        let mut left =
            FxHashMap::from_iter(self.leaving.iter().map(|&(at, item, _)| (item.slot(), at)));
        for (&slot, &born) in &self.births {
            let from = left.remove(&slot).map_or(0, |left| self.progress(left));
            windows.push(FadeWindow::new(slot, from..self.progress(born)));
        }
        windows.extend(
            left.into_iter()
                .map(|(slot, left)| FadeWindow::new(slot, self.progress(left)..FADE_FRAMES)),
        );
        let whole = self.last_whole_frame();
        self.births.retain(|_, born| Some(*born) > whole);
        (self.now, self.windows) = (self.now + u64::from(advances), windows);
        &self.windows
    }
}
