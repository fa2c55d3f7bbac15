//! Nodes that change level, for the frames in which the old and the new are both drawn.
//!
//! Each pixel shows the world as it was some number of frames ago, up to [`FADE_FRAMES`]. Every one
//! of those worlds was whole, so no pixel has a hole or two surfaces, however fades overlap.

use std::collections::VecDeque;

use farfield_layout::FADE_FRAMES;
use farfield_mesher::{DrawItem, FadeWindow, MeshSlot};
use farfield_storage::NodeKey;
use rustc_hash::FxHashMap;

use crate::tree::State;
use crate::{Backend, Content, Streamer};

#[derive(Default)]
pub(crate) struct Fades {
    /// The number of the frame that is drawn next.
    now: u64,
    /// The first frame of each mesh that some pixels do not show yet.
    births: FxHashMap<MeshSlot, u64>,
    /// The meshes that have left the tree, with the first frame without them. The oldest is first.
    pub(crate) leaving: VecDeque<(u64, DrawItem)>,
    /// Whether that has changed since it was last listed.
    pub(crate) has_changed: bool,
    /// The last frame that came after a jump.
    cut: Option<u64>,
    windows: Vec<FadeWindow>,
}

impl Fades {
    fn arrive(&mut self, slot: MeshSlot) {
        self.births.insert(slot, self.now);
    }

    /// Whether no frame has shown a mesh yet.
    fn is_unseen(&self, slot: MeshSlot) -> bool {
        self.births.get(&slot) == Some(&self.now)
    }

    fn leave(&mut self, item: DrawItem) {
        self.leaving.push_back((self.now, item));
        self.has_changed = true;
    }

    pub(crate) fn release(&mut self, slot: MeshSlot, backend: &mut impl Backend) {
        self.births.remove(&slot);
        backend.release(slot);
    }

    /// Makes every fade old enough to end.
    fn skip(&mut self) {
        self.now += u64::from(FADE_FRAMES);
    }

    /// The pixels, out of [`FADE_FRAMES`], that show the changes of `frame`.
    fn progress(&self, frame: u64) -> u32 {
        (self.now - frame + 1).min(FADE_FRAMES.into()) as u32
    }

    /// The last frame whose changes every pixel now shows.
    fn last_whole_frame(&self) -> Option<u64> {
        (self.now + 1).checked_sub(FADE_FRAMES.into())
    }

    /// Releases the meshes that no pixel shows any more.
    fn expire(&mut self, backend: &mut impl Backend) {
        let whole = self.last_whole_frame();
        while let Some((_, item)) = self.leaving.pop_front_if(|(left, _)| Some(*left) <= whole) {
            self.release(item.slot(), backend);
            self.has_changed = true;
        }
    }

    /// The windows of the frame that is drawn now. A mesh that has arrived gets a whole one, once.
    fn next_frame(&mut self, counts: bool) -> &[FadeWindow] {
        let mut windows = std::mem::take(&mut self.windows);
        windows.clear();
        let mut left =
            FxHashMap::from_iter(self.leaving.iter().map(|&(at, item)| (item.slot(), at)));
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
        (self.now, self.windows) = (self.now + u64::from(counts), windows);
        &self.windows
    }
}

impl Streamer {
    /// Says whether changes of level fade from now on, and ends the fades that are due. Call it
    /// before each update.
    pub fn set_fading(&mut self, is_fading: bool, backend: &mut impl Backend) {
        self.is_fading = is_fading;
        if is_fading { self.expire_fades(backend) } else { self.end_fades(backend) }
    }

    /// The windows of a frame that is drawn now, of the list as it is. If it `counts`, fades move on.
    pub fn fade_windows(&mut self, counts: bool) -> &[FadeWindow] {
        self.fades.next_frame(counts)
    }

    /// How many items at the start of the draw list are not fading out.
    pub fn listed_leaves(&mut self) -> usize {
        self.draw_list();
        self.list.leaves
    }

    pub(crate) fn end_fades(&mut self, backend: &mut impl Backend) {
        self.fades.skip();
        self.expire_fades(backend);
    }

    fn expire_fades(&mut self, backend: &mut impl Backend) {
        self.fades.expire(backend);
        self.fades
            .last_whole_frame()
            .into_iter()
            .for_each(|frame| self.tree.drop_lapsed_caps(frame));
    }

    /// Prepares for `contents` to replace a node. After a jump, nodes change by several levels
    /// between two frames. Then nothing fades, as the old ones would be far too coarse or too many.
    pub(crate) fn begin_fade(
        &mut self,
        key: NodeKey,
        contents: &[Content],
        backend: &mut impl Backend,
    ) {
        let is_seen = |state| match state {
            State::Unknown => false,
            State::Leaf(content) | State::Stale(content) => {
                !content.slot().is_some_and(|slot| self.fades.is_unseen(slot))
            }
            State::Split(_) => true,
        };
        let state = self.tree.state(key).expect("the node is in the tree");
        let may_fade = self.fades.cut != Some(self.fades.now) && is_seen(state);
        let Some(old) = may_fade.then(|| self.tree.take_meshes(key)).flatten() else {
            if state != State::Unknown {
                self.end_fades(backend);
                self.fades.cut = Some(self.fades.now);
            }
            return;
        };
        for (item, is_drawn) in old {
            if is_drawn { self.fades.leave(item) } else { self.fades.release(item.slot(), backend) }
        }
        contents
            .iter()
            .filter_map(|content| content.slot())
            .for_each(|slot| self.fades.arrive(slot));
        self.tree.fading_frame = Some(self.fades.now);
    }
}
