//! Splitting and merging nodes as the eye moves, largest error first.
//!
//! A *sweep* walks the tree, a capped part in each update, and queues what should change.
//! Whatever is queued or in flight is judged again before it is acted on.

use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use farfield_mesher::DrawItem;
use farfield_profile::zone;
use farfield_storage::NodeKey;
use glam::{DVec3, IVec3};

use crate::candidate::Candidate;
use crate::cover::is_covered;
use crate::fades::Fades;
use crate::list::DrawList;
use crate::pressure::Pressure;
use crate::tree::{State, Tree};
use crate::viewer::Sight;
use crate::{Backend, Content, Delivery, Deviation, LodMetric, Request, Viewer};

/// In view radii: where detail merges, where cover is fetched ahead, and where it is dropped.
const MERGE_RANGE: f64 = 1.1;
const COVER_RANGE: f64 = 1.25;
const FORGET_RANGE: f64 = 1.5;
/// The new requests that one update may always make.
const LEAST_REQUESTS: usize = 8;
/// How many nodes below a split, and above it, may be split with it.
const STACK_REACH: i32 = 3;
/// What the queues may hold for each family, on top of the tree itself.
const QUEUE_BYTES: usize = 8 * size_of::<Candidate>();

/// Where streaming stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Status {
    /// Whether nothing is left to do for the present view.
    pub settled: bool,
    /// Whether all space in view has a node. One that is out of date, with no room left to renew
    /// it, does not count.
    pub covered: bool,
    /// The largest error of a coarse node, as of the last sweep.
    pub lod_pixels_achieved: f64,
    /// The widest coarse cell on screen, likewise.
    pub widest_cell_pixels: f64,
    /// The pixel target in force: that of the viewer, or more if memory is short.
    pub lod_pixels_allowed: f64,
    /// Nodes that are known to be wanted and have not arrived.
    pub pending_nodes: usize,
    /// Nodes in the tree, with or without a mesh.
    pub tree_nodes: usize,
    /// Families judged or freed by the last update.
    pub families_visited: usize,
}

/// What should happen to a node.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Nothing,
    /// Give it children that are not meshed either.
    Divide,
    Cover,
    Split,
    Merge,
    Renew,
    /// Drop it and its descendants, with nothing in their place.
    Forget,
}

/// A walk over the tree, and what it has found so far.
#[derive(Default)]
struct Sweep {
    /// Split nodes whose children are still to be judged.
    stack: Vec<NodeKey>,
    splits: BinaryHeap<Candidate>,
    worst_pixels: f64,
    widest_pixels: f64,
    is_stuck: bool,
}

/// Keeps the tree of resident nodes fitted to a [`Viewer`].
pub struct Streamer {
    families_per_update: usize,
    viewer: Viewer,
    cover_level: u8,
    finest_cover_level: u8,
    /// Whether the last sweep met a stale node in view, with no room left to renew it.
    is_stuck: bool,
    pub(crate) tree: Tree,
    pub(crate) pressure: Pressure,
    sweep: Option<Sweep>,
    /// Whether the viewer or the threshold, and whether the tree, changed since a sweep began.
    pub(crate) view_changed: bool,
    tree_changed: bool,
    splits: BinaryHeap<Candidate>,
    /// Nodes to cover or to merge.
    singles: Vec<NodeKey>,
    stale: BinaryHeap<Candidate>,
    pub(crate) in_flight: Vec<Request>,
    pub(crate) list: DrawList,
    pub(crate) fades: Fades,
    /// Whether changes of level fade.
    pub(crate) is_fading: bool,
    pub(crate) status: Status,
}

impl Streamer {
    /// A streamer that holds nothing yet. One update judges or frees at most
    /// `families_per_update` families of eight nodes.
    pub fn new(families_per_update: usize) -> Self {
        Self {
            families_per_update,
            viewer: Viewer::default(),
            cover_level: 0,
            finest_cover_level: NodeKey::MAX_LEVEL,
            is_stuck: false,
            tree: Tree::new(),
            pressure: Pressure::default(),
            sweep: None,
            view_changed: true,
            tree_changed: false,
            splits: BinaryHeap::new(),
            singles: Vec::new(),
            stale: BinaryHeap::new(),
            in_flight: Vec::new(),
            list: DrawList::default(),
            fades: Fades::default(),
            is_fading: false,
            status: Status::default(),
        }
    }

    /// What to draw, from near to far, and a number that changes whenever that does.
    pub fn draw_list(&mut self) -> (&[DrawItem], u64) {
        self.list.refresh(&mut self.tree.families, self.viewer.eye, &mut self.fades);
        (&self.list.items, self.list.version)
    }

    /// Where streaming stands after the last update.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether an update with this viewer would have nothing to do.
    pub fn is_settled_for(&self, viewer: &Viewer) -> bool {
        self.status.settled && *viewer == self.viewer
    }

    /// Takes what has arrived, and asks for what is wanted next. Once settled, an update with the
    /// same viewer touches no node.
    pub fn update(&mut self, viewer: &Viewer, backend: &mut impl Backend) {
        let _zone = zone!("stream");
        let was_settled = self.is_settled_for(viewer);
        if *viewer != self.viewer {
            (self.viewer, self.cover_level, self.view_changed) =
                (*viewer, viewer.cover_level(), true);
            self.finest_cover_level = self.finest_cover_level.min(self.cover_level);
            self.pressure.set_target(viewer.lod_pixels);
        }
        self.cancel_stale(backend);
        while let Some(delivery) = backend.poll() {
            self.receive(delivery, backend);
        }
        let most = self.families_per_update;
        let freed = self.tree.free_detached(most / 2, |slot| self.fades.release(slot, backend));
        if self.sweep.is_none() {
            self.consider_sweep(backend);
        }
        self.status.families_visited = freed + self.continue_sweep(most - freed, backend);
        if !was_settled {
            self.status.covered =
                !self.is_stuck && is_covered(&self.tree, viewer, self.finest_cover_level);
        }
        self.ask(backend);

        let may_relax = self.pressure.may_relax() && backend.is_roomy();
        let has_work =
            self.view_changed || self.tree_changed || self.tree.has_detached() || may_relax;
        self.status.settled = self.is_idle() && self.sweep.is_none() && !has_work;
        self.status.lod_pixels_allowed = self.pressure.threshold_pixels;
        self.status.tree_nodes = self.tree.nodes();
        let nodes = |request: &Request| if matches!(request, Request::Children(_)) { 8 } else { 1 };
        self.status.pending_nodes = 8 * self.splits.len()
            + self.singles.len()
            + self.stale.len()
            + self.in_flight.iter().map(nodes).sum::<usize>();
    }

    fn is_idle(&self) -> bool {
        self.in_flight.is_empty()
            && self.splits.is_empty()
            && self.singles.is_empty()
            && self.stale.is_empty()
            && !self.pressure.is_blocked()
    }

    fn see(&self, key: NodeKey) -> Sight {
        let is_used = self.viewer.metric != LodMetric::Width;
        self.viewer.see(key, if is_used { self.tree.deviation(key) } else { Deviation::UNKNOWN })
    }

    fn need(&self, key: NodeKey, state: State) -> Need {
        let refinable =
            matches!(state, State::Leaf(Content::Mixed(_)) | State::Stale(Content::Mixed(_)))
                && key.level > 0;
        if key.level < self.cover_level && matches!(state, State::Leaf(_)) && !refinable {
            return Need::Nothing;
        }
        let (sight, threshold) = (self.see(key), self.pressure.threshold_pixels);
        let unwanted = sight.error_pixels < (1.0 - self.viewer.hysteresis) * threshold
            || sight.range > MERGE_RANGE;
        match state {
            State::Unknown if sight.range > COVER_RANGE => Need::Nothing,
            State::Unknown if key.level > self.cover_level => Need::Divide,
            State::Unknown => Need::Cover,
            _ if key.level >= self.cover_level && sight.range > FORGET_RANGE => Need::Forget,
            State::Split(_) if key.level <= self.cover_level && unwanted => Need::Merge,
            _ if refinable && sight.error_pixels > threshold && sight.range <= 1.0 => Need::Split,
            State::Stale(_) => Need::Renew,
            _ => Need::Nothing,
        }
    }

    /// Whether a node with faces would be split at once.
    pub(crate) fn would_split(&self, key: NodeKey) -> bool {
        self.need(key, State::Leaf(Content::Mixed(None))) == Need::Split
    }

    fn is_wanted(&self, request: Request) -> bool {
        let need = self.tree.state(request.key()).map(|state| self.need(request.key(), state));
        match request {
            Request::Children(_) => need == Some(Need::Split),
            Request::Node(_) => matches!(need, Some(Need::Cover | Need::Merge)),
            Request::Renew(_) => need == Some(Need::Renew),
        }
    }

    fn cancel_stale(&mut self, backend: &mut impl Backend) {
        let mut in_flight = std::mem::take(&mut self.in_flight);
        in_flight
            .extract_if(.., |request| !self.is_wanted(*request))
            .for_each(|stale| backend.cancel(stale));
        self.in_flight = in_flight;
    }

    fn receive(&mut self, delivery: Delivery, backend: &mut impl Backend) {
        let Delivery { request, contents, deviations } = delivery;
        self.in_flight.retain(|other| *other != request);
        let (key, wanted) = (request.key(), self.is_wanted(request));
        let Some(contents) = contents else {
            // What is fading out gives way before any detail does.
            if wanted && !self.fades.leaving.is_empty() {
                self.end_fades(backend);
                self.view_changed = true;
            } else if wanted {
                self.refuse(request);
            }
            return;
        };
        // An ancestor may have merged earlier in this update.
        if !wanted {
            return contents
                .iter()
                .filter_map(|content| content.slot())
                .for_each(|slot| backend.release(slot));
        }
        let state = match request {
            Request::Node(_) if self.tree.is_split(key) => {
                self.pressure.note_freeing();
                State::Leaf(contents[0])
            }
            Request::Node(_) | Request::Renew(_) => State::Leaf(contents[0]),
            Request::Children(_) => {
                self.tree.adopt(std::array::from_fn(|n| State::Leaf(contents[n])))
            }
        };
        if self.is_fading && !matches!(request, Request::Renew(_)) {
            self.begin_fade(key, &contents, backend);
        }
        self.replace(key, state, backend);
        self.tree.fading_frame = None;
        for ((key, content), deviation) in request.keys().into_iter().zip(contents).zip(deviations)
        {
            self.tree.set_deviation(key, deviation);
            if self.need(key, State::Leaf(content)) == Need::Split {
                let candidate = Candidate::new(self.see(key).error_pixels, key, backend.is_roomy());
                self.splits.push(candidate);
                self.sweep.iter_mut().for_each(|sweep| sweep.splits.push(candidate));
            }
        }
    }

    fn refuse(&mut self, request: Request) {
        let sight = self.see(request.key());
        let error_pixels = match request {
            // A refused merge is found again by the next sweep. It says nothing about errors.
            _ if self.tree.is_split(request.key()) => return,
            // Neither a hole in view nor what is out of date may stay, so any detail gives way.
            Request::Node(_) if sight.range <= 1.0 => f64::INFINITY,
            Request::Renew(_) => f64::INFINITY,
            _ => sight.error_pixels,
        };
        self.pressure.note_refusal(error_pixels);
    }

    pub(crate) fn replace(&mut self, key: NodeKey, state: State, backend: &mut impl Backend) {
        self.tree
            .replace(key, state)
            .into_iter()
            .for_each(|slot| self.fades.release(slot, backend));
        if !matches!(state, State::Split(_)) {
            self.pressure.note_change();
        }
        self.tree_changed = true;
    }

    fn consider_sweep(&mut self, backend: &mut impl Backend) {
        if self.pressure.is_blocked() {
            // Merges may make the room, so they get their turn before a new sweep drops them.
            let is_merge = |key| self.tree.is_split(key);
            self.singles.retain(|&key| is_merge(key));
            if !self.singles.is_empty() || self.in_flight.iter().any(|asked| is_merge(asked.key()))
            {
                return;
            }
            self.pressure.answer_refusal(self.tree.has_detached());
            self.view_changed = true;
        } else if self.splits.is_empty() && self.pressure.may_relax() && backend.is_roomy() {
            self.pressure.relax();
            self.view_changed = true;
        }
        if self.view_changed || (self.tree_changed && self.is_idle()) {
            (self.view_changed, self.tree_changed) = (false, false);
            self.singles.clear();
            self.stale.clear();
            let mut sweep = Sweep::default();
            self.tree.face(
                NodeKey::roots()[0],
                0,
                self.viewer.eye.cmpge(DVec3::ZERO).bitmask() as usize,
            );
            for (key, state) in NodeKey::roots().into_iter().zip(self.tree.family(0)) {
                self.judge(key, state, &mut sweep, backend);
            }
            self.sweep = Some(sweep);
        }
    }

    /// Returns the number of families visited.
    fn continue_sweep(&mut self, most: usize, backend: &mut impl Backend) -> usize {
        let Some(mut sweep) = self.sweep.take() else { return 0 };
        let _zone = zone!("sweep");
        for visited in 0..most {
            let Some(parent) = sweep.stack.pop() else {
                // Errors in the old queue date from an older eye.
                self.splits = sweep.splits;
                self.status.lod_pixels_achieved = sweep.worst_pixels;
                (self.status.widest_cell_pixels, self.is_stuck) =
                    (sweep.widest_pixels, sweep.is_stuck);
                return visited;
            };
            if let Some(State::Split(family)) = self.tree.state(parent) {
                // The nearest child goes on the stack last, so the ground underfoot comes first.
                let farthest = self.viewer.eye.cmplt(parent.blocks().centre()).bitmask() as usize;
                let (keys, states) = (parent.children(), self.tree.family(family));
                self.tree.face(keys[0], family, farthest ^ 7);
                for n in (0..8).map(|n| n ^ farthest) {
                    self.judge(keys[n], states[n], &mut sweep, backend);
                }
            }
        }
        self.sweep = Some(sweep);
        most
    }

    fn judge(&mut self, key: NodeKey, state: State, sweep: &mut Sweep, backend: &mut impl Backend) {
        let need = self.need(key, state);
        match need {
            Need::Divide if self.reserve_families(1, backend) => {
                let children = self.tree.adopt([State::Unknown; 8]);
                self.replace(key, children, backend);
                return sweep.stack.push(key);
            }
            Need::Divide => self.pressure.note_refusal(f64::INFINITY),
            Need::Cover | Need::Merge => self.singles.push(key),
            Need::Renew => {
                let sight = self.see(key);
                self.stale.push(Candidate::new(sight.error_pixels, key, backend.is_roomy()));
                sweep.is_stuck |= sight.range <= 1.0 && self.pressure.is_spent();
            }
            Need::Forget => return self.replace(key, State::Unknown, backend),
            Need::Split | Need::Nothing => {}
        }
        match state {
            State::Split(_) if need == Need::Nothing => sweep.stack.push(key),
            State::Leaf(Content::Mixed(_)) | State::Stale(Content::Mixed(_)) if key.level > 0 => {
                let sight = self.see(key);
                if sight.range <= 1.0 {
                    sweep.worst_pixels = sweep.worst_pixels.max(sight.error_pixels);
                    sweep.widest_pixels = sweep.widest_pixels.max(sight.cell_pixels);
                }
                if need == Need::Split {
                    sweep.splits.push(Candidate::new(sight.error_pixels, key, backend.is_roomy()));
                }
            }
            _ => {}
        }
    }

    /// Makes sure of `more` families than the requests in flight may bring.
    pub(crate) fn reserve_families(&mut self, more: usize, backend: &mut impl Backend) -> bool {
        let admit = |families| backend.admit_tables(families * (Tree::FAMILY_BYTES + QUEUE_BYTES));
        self.tree.reserve(self.in_flight.len() + more, admit)
    }

    fn ask(&mut self, backend: &mut impl Backend) {
        // Nodes cross the threshold in rows. Spreading a small burst over a few updates keeps
        // frames even. A long queue, and the first cover, go as fast as the backend takes them.
        let queued = self.splits.len() + self.singles.len() + self.stale.len();
        let burst = if self.status.covered { queued / 16 } else { queued };
        let most = backend.max_requests().min(self.in_flight.len() + burst.max(LEAST_REQUESTS));
        while self.in_flight.len() < most {
            let (request, urgency) = if let Some(key) = self.singles.pop() {
                (Request::Node(key), f32::INFINITY)
            } else if let Some(Candidate { error_pixels, key, .. }) = self.next_stale() {
                (Request::Renew(key), error_pixels)
            } else if let Some(Candidate { error_pixels, key, .. }) = self.next_split() {
                (Request::Children(key), error_pixels)
            } else {
                return;
            };
            if !self.is_due(request) {
                continue;
            }
            for step in self.stack_around(request, backend) {
                let request = match request {
                    Request::Children(key) => Request::Children(key.offset(IVec3::Y * step)),
                    single => single,
                };
                if matches!(request, Request::Children(_)) && !self.reserve_families(1, backend) {
                    self.refuse(request);
                    break;
                }
                self.in_flight.push(request);
                backend.request(request, urgency);
            }
        }
    }

    fn is_due(&self, request: Request) -> bool {
        self.is_wanted(request) && !self.in_flight.contains(&request)
    }

    /// The steps up from a request to those that go with it. While there is room for all, splits
    /// that are [stacked](Request::is_stacked_on) are asked for together, whatever their errors.
    fn stack_around(&self, request: Request, backend: &impl Backend) -> RangeInclusive<i32> {
        let (Request::Children(key), true) = (request, backend.is_roomy()) else { return 0..=0 };
        let is_due = |step| self.is_due(Request::Children(key.offset(IVec3::Y * step)));
        let reach = |way: i32| (1..=STACK_REACH).take_while(|n| is_due(n * way)).count() as i32;
        let room = backend.max_requests().saturating_sub(self.in_flight.len() + 1) as i32;
        let below = reach(-1).min(room);
        -below..=reach(1).min(room - below)
    }

    /// The nearest stale leaf, unless a split matters more.
    fn next_stale(&mut self) -> Option<Candidate> {
        let is_next = !self.pressure.is_blocked() && self.stale.peek() >= self.splits.peek();
        is_next.then(|| self.stale.pop()).flatten()
    }

    /// The largest error known, to the last sweep or to the one under way.
    fn next_split(&mut self) -> Option<Candidate> {
        match &mut self.sweep {
            _ if self.pressure.is_blocked() => None,
            Some(sweep) if sweep.splits.peek() > self.splits.peek() => sweep.splits.pop(),
            _ => self.splits.pop(),
        }
    }
}
