//! Keeps the tree of resident nodes fitted to the camera.
//!
//! The [`Policy`] says what each node needs, the [`Scheduler`] orders the requests, and [`Fades`]
//! keeps replaced meshes on screen for a few frames. The streamer joins the three: it sweeps the
//! tree for needs, and puts what the backend delivers into the tree.

mod renewal;
mod sweep;

use farfield_profile::zone;
use farfield_storage::NodeKey;

use self::sweep::Sweep;
use crate::candidate::Candidate;
use crate::cover::is_covered;
use crate::detail::Errors;
use crate::fades::{Change, Fades};
use crate::list::DrawList;
use crate::policy::{Need, Policy};
use crate::scheduler::Scheduler;
use crate::sight::Showing;
use crate::tree::{State, Tree};
use crate::{Backend, Content, Delivery, Detail, DrawItem, FadeWindow, Occluders, Request, Viewer};

/// Where streaming stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Status {
    /// Whether nothing is left to do for the present view.
    pub settled: bool,
    /// Whether all space in range has a node. An outdated node that there is no memory to renew
    /// does not count.
    pub covered: bool,
    /// The pixel target in force: the viewer's, or a higher one if memory is short.
    pub lod_pixels_allowed: f64,
    /// Whether any detail, seen or unseen, has been given up for lack of memory.
    pub is_short_of_memory: bool,
    /// Nodes that are known to be wanted and have not arrived.
    pub pending_nodes: usize,
    /// Nodes in the tree, with or without a mesh.
    pub tree_nodes: usize,
    /// The families of eight nodes that the last update judged or freed.
    pub families_visited: usize,
}

/// Keeps the tree of resident nodes fitted to a [`Viewer`].
pub struct Streamer {
    families_per_update: usize,
    tree: Tree,
    policy: Policy,
    scheduler: Scheduler,
    fades: Fades,
    list: DrawList,
    sweep: Sweep,
    errors: Errors,
    /// Whether the queued splits and renewals are from an earlier camera, pixel target or world.
    is_requeue_due: bool,
    /// The finest cover level that any viewer has had.
    finest_cover_level: u8,
    status: Status,
}

impl Streamer {
    /// A streamer that holds nothing yet. One update judges or frees at most
    /// `families_per_update` families of eight nodes.
    pub fn new(families_per_update: usize) -> Self {
        Self {
            families_per_update,
            tree: Tree::new(),
            policy: Policy::default(),
            scheduler: Scheduler::default(),
            fades: Fades::default(),
            list: DrawList::default(),
            sweep: Sweep::default(),
            errors: Errors::default(),
            is_requeue_due: false,
            finest_cover_level: NodeKey::MAX_LEVEL,
            status: Status::default(),
        }
    }

    /// The meshes to draw, from near to far, and a version number that changes whenever they do.
    pub fn draw_list(&mut self) -> (&[DrawItem], u64) {
        self.list.refresh(&mut self.tree.families, self.policy.viewer.eye, &mut self.fades);
        (&self.list.items, self.list.version)
    }

    /// How many items at the start of the draw list are leaves of the tree. The rest are fading out.
    pub fn listed_leaves(&mut self) -> usize {
        self.draw_list();
        self.list.leaves
    }

    /// Sets whether changes of level cross-fade, and ends the fades that are due. Call this before
    /// each update.
    pub fn set_fading(&mut self, is_fading: bool, backend: &mut impl Backend) {
        self.fades.set_enabled(is_fading, &mut self.tree, backend);
    }

    /// The fade windows for a frame that is drawn now. If `advances` is false, the next frame gets
    /// the same ones.
    pub fn fade_windows(&mut self, advances: bool) -> &[FadeWindow] {
        self.fades.next_frame(advances)
    }

    /// Where streaming stands after the last update.
    pub fn status(&self) -> Status {
        self.status
    }

    /// How much detail the draw list has, from the last update's viewer.
    pub fn detail(&mut self) -> Detail {
        self.errors.refresh(&self.tree, &self.policy);
        let Errors { worst_pixels, widest_pixels, .. } = self.errors;
        let is_fine = worst_pixels <= self.policy.pressure.threshold_pixels;
        Detail {
            lod_pixels_achieved: worst_pixels,
            widest_cell_pixels: widest_pixels,
            complete: self.status.covered && is_fine && self.tree.stale_leaves == 0,
        }
    }

    /// The nodes on the draw list whose error is over the pixel target, including those that are
    /// fading out. Most of those outside the frustum are left out.
    pub fn coarse_nodes(&mut self) -> impl Iterator<Item = NodeKey> {
        self.errors.refresh(&self.tree, &self.policy);
        let Self { policy, tree, errors, fades, .. } = &*self;
        let is_coarse = |key: &NodeKey| {
            key.level > 0 && policy.project(tree, *key).error_pixels > policy.viewer.lod_pixels
        };
        let leaving = fades.leaving.iter().map(|&(.., key)| key).filter(is_coarse);
        errors.coarse.iter().copied().chain(leaving)
    }

    /// Replaces what is known to hide nodes.
    pub fn set_occluders(&mut self, occluders: Occluders) {
        self.policy.occluders = occluders;
        self.note_view_change();
    }

    /// Whether an update with this viewer would have nothing to do.
    pub fn is_settled_for(&self, viewer: &Viewer) -> bool {
        self.status.settled && *viewer == self.policy.viewer
    }

    /// Takes what has arrived, and requests what is wanted next. Once the view has settled, an
    /// update with the same viewer touches no node.
    pub fn update(&mut self, viewer: &Viewer, backend: &mut impl Backend) {
        let _zone = zone!("stream");
        let was_settled = self.is_settled_for(viewer);
        if *viewer != self.policy.viewer {
            self.policy.set_viewer(viewer);
            self.finest_cover_level = self.finest_cover_level.min(self.policy.cover_level);
            self.note_view_change();
        }
        self.scheduler.cancel(backend, |request| !self.policy.wants(&self.tree, request));
        while let Some(delivery) = backend.poll() {
            self.receive(delivery, backend);
        }
        let most = self.families_per_update;
        let freed = self.tree.free_detached(most / 2, |slot| self.fades.release(slot, backend));
        self.status.families_visited = freed + self.advance_sweep(most - freed, backend);
        if !was_settled {
            self.status.covered =
                !self.sweep.was_stuck && is_covered(&self.tree, viewer, self.finest_cover_level);
        }
        if std::mem::take(&mut self.is_requeue_due) {
            self.requeue(backend.is_roomy());
        }
        self.scheduler.request(&mut self.tree, &mut self.policy, backend);

        let may_relax = self.policy.pressure.may_relax() && backend.is_roomy();
        let has_work = !self.sweep.is_idle() || self.tree.has_detached() || may_relax;
        self.status = Status {
            settled: self.is_idle() && !has_work,
            lod_pixels_allowed: self.policy.pressure.threshold_pixels,
            is_short_of_memory: self.policy.pressure.is_short(),
            pending_nodes: self.scheduler.pending_nodes(),
            tree_nodes: self.tree.nodes(),
            ..self.status
        };
    }

    fn is_idle(&self) -> bool {
        self.scheduler.pending_nodes() == 0 && !self.policy.pressure.is_blocked()
    }

    fn note_view_change(&mut self) {
        (self.sweep.view_changed, self.is_requeue_due) = (true, true);
        (self.errors.is_current, self.status.settled) = (false, false);
    }

    /// Queues every leaf that should now be split or renewed.
    fn requeue(&mut self, is_roomy: bool) {
        self.errors.refresh(&self.tree, &self.policy);
        let mut stale = self.tree.leaves(|_| self.tree.stale_leaves > 0);
        stale.retain(|&key| self.policy.wants(&self.tree, Request::Renew(key)));
        let stale = Vec::from_iter(stale.into_iter().map(|key| self.candidate(key, is_roomy)));
        let threshold = self.policy.pressure.threshold_pixels;
        let splits =
            self.errors.over_target.iter().filter(|(_, seen)| seen.weighted_pixels > threshold);
        let splits = splits.map(|&(key, projection)| Candidate::new(projection, key, is_roomy));
        self.scheduler.requeue(splits, stale.into_iter());
    }

    fn candidate(&self, key: NodeKey, is_roomy: bool) -> Candidate {
        Candidate::new(self.policy.project(&self.tree, key), key, is_roomy)
    }

    fn receive(&mut self, delivery: Delivery, backend: &mut impl Backend) {
        let Delivery { request, contents, deviations } = delivery;
        self.scheduler.note_delivered(request);
        // An ancestor may have merged earlier in this update.
        if !self.policy.wants(&self.tree, request) {
            let slots = contents.into_iter().flatten().filter_map(Content::slot);
            return slots.for_each(|slot| backend.release(slot));
        }
        let Some(contents) = contents else {
            // Meshes that are fading out give way before any detail does.
            if self.fades.leaving.is_empty() {
                return self.policy.note_refusal(&self.tree, request);
            }
            self.sweep.view_changed = true;
            return self.fades.end_all(&mut self.tree, backend);
        };
        let key = request.key();
        let state = match request {
            Request::Node(_) if self.tree.is_split(key) => {
                self.policy.pressure.note_freeing();
                State::Leaf(contents[0])
            }
            Request::Node(_) | Request::Renew(_) => State::Leaf(contents[0]),
            Request::Children(_) => {
                self.tree.adopt(std::array::from_fn(|n| State::Leaf(contents[n])))
            }
        };
        if !matches!(request, Request::Renew(_)) {
            self.fades.begin(key, &contents, self.change_of(key), &mut self.tree, backend);
        }
        self.replace(key, state, backend);
        self.tree.fading_frame = None;
        for ((key, content), deviation) in request.keys().into_iter().zip(contents).zip(deviations)
        {
            self.tree.set_deviation(key, deviation);
            if self.policy.need(&self.tree, key, State::Leaf(content)) == Need::Split {
                self.scheduler.queue_split(self.candidate(key, backend.is_roomy()));
            }
        }
    }

    /// How the replacement of a node is seen.
    fn change_of(&self, key: NodeKey) -> Change {
        let Policy { viewer, pressure, .. } = &self.policy;
        let unseen_scale = viewer.outlook.map_or(0.0, |outlook| outlook.unseen_scale);
        let error_pixels = self.policy.project(&self.tree, key).error_pixels;
        if self.tree.is_split(key) || error_pixels > unseen_scale * pressure.threshold_pixels {
            Change::Plain
        } else if self.policy.frames(key) {
            Change::Revealed
        } else {
            Change::OutOfView
        }
    }

    fn replace(&mut self, key: NodeKey, state: State, backend: &mut impl Backend) {
        if let Some(slot) = self.tree.replace(key, state) {
            self.fades.release(slot, backend);
        }
        if matches!(state, State::Split(_)) {
            // A node that is split for any other reason than that it shows starts as long unseen.
            let age = if self.policy.showing(key) > Showing::Unseen { 0 } else { u16::MAX / 2 };
            self.tree.set_last_shown(key, self.policy.moves.wrapping_sub(age));
        } else {
            self.policy.pressure.note_change();
        }
        (self.sweep.tree_changed, self.errors.is_current) = (true, false);
    }
}
