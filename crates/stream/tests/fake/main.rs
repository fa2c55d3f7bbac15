//! The streamer against a backend that delays, reorders and refuses.

mod visibility;

use std::collections::{HashMap, HashSet};

use farfield_storage::{BlockPos, Facing, NodeKey};
use farfield_stream::*;
use fastrand::Rng;
use glam::DVec3;

const REQUESTS: usize = 24;
const FAMILIES_PER_UPDATE: usize = 200;
/// The ground is the plane of blocks at this height.
const GROUND_Y: i64 = 5;

struct Fake {
    rng: Rng,
    waiting: Vec<(Request, f32)>,
    /// How many requests the current update may still be given.
    allowance: usize,
    meshes: HashMap<MeshSlot, NodeKey>,
    capacity: usize,
    requests: usize,
    /// Whether requests are answered oldest first, as workers do, and not at random.
    is_in_order: bool,
    refusal_odds: f64,
    /// A request that is refused however much room there is.
    too_large: Option<Request>,
    /// How far under the ground there are faces.
    caves_blocks: i64,
    /// The deviation of every node, as a share of its cell.
    roughness: f64,
    next_slot: u32,
    asked: Vec<(Request, f32)>,
    cancelled: usize,
}

impl Backend for Fake {
    fn max_requests(&self) -> usize {
        self.requests
    }

    fn request(&mut self, request: Request, urgency: f32) {
        assert!(self.waiting.iter().all(|(other, _)| *other != request), "asked twice");
        self.waiting.push((request, urgency));
        self.asked.push((request, urgency));
        assert!(self.waiting.len() <= REQUESTS);
    }

    fn cancel(&mut self, request: Request) {
        let at = self.waiting.iter().position(|(other, _)| *other == request).unwrap();
        self.waiting.remove(at);
        self.cancelled += 1;
    }

    fn poll(&mut self) -> Option<Delivery> {
        self.allowance = self.allowance.checked_sub(1)?;
        let any = self.rng.choice(0..self.waiting.len())?;
        let (request, _) = self.waiting.remove(if self.is_in_order { 0 } else { any });
        let needs = if matches!(request, Request::Children(_)) { 8 + 16 } else { 1 };
        let fits = self.meshes.len() + needs <= self.capacity
            && self.rng.f64() >= self.refusal_odds
            && self.too_large != Some(request);
        let contents = fits.then(|| request.keys().into_iter().map(|key| self.make(key)).collect());
        let deviation = Deviation::new(
            self.roughness * (request.keys()[0].cell_blocks() as f64),
            request.keys()[0],
        );
        Some(Delivery { request, contents, deviations: [deviation; 8] })
    }

    fn release(&mut self, slot: MeshSlot) {
        self.meshes.remove(&slot).expect("released twice");
    }

    fn admit_tables(&mut self, _bytes: usize) -> bool {
        true
    }

    fn is_roomy(&self) -> bool {
        self.meshes.len() < self.capacity / 4 * 3
    }
}

impl Fake {
    fn make(&mut self, key: NodeKey) -> Content {
        let blocks = key.blocks();
        if blocks.min.0.y > GROUND_Y {
            return Content::Empty;
        }
        self.next_slot += 1;
        let slot = MeshSlot(self.next_slot);
        self.meshes.insert(slot, key);
        if blocks.max.0.y <= GROUND_Y - self.caves_blocks {
            Content::Solid(Some(slot))
        } else {
            Content::Mixed(Some(slot))
        }
    }
}

struct Rig {
    streamer: Streamer,
    fake: Fake,
    viewer: Viewer,
}

impl Rig {
    fn new(seed: u64, capacity: usize) -> Self {
        let fake = Fake {
            rng: Rng::with_seed(seed),
            waiting: vec![],
            allowance: 0,
            meshes: HashMap::new(),
            capacity,
            requests: REQUESTS,
            is_in_order: false,
            refusal_odds: 0.0,
            too_large: None,
            caves_blocks: 0,
            roughness: 1.0,
            next_slot: 0,
            asked: vec![],
            cancelled: 0,
        };
        let eye = DVec3::new(-1000.3, 7.0, 333.3);
        let viewer = Viewer {
            eye,
            focal_pixels: 200.0,
            lod_pixels: 4.0,
            hysteresis: 0.2,
            distance_blocks: 20_000.0,
            ..Viewer::default()
        };
        Self { streamer: Streamer::new(FAMILIES_PER_UPDATE), fake, viewer }
    }

    fn step(&mut self) -> Status {
        self.fake.allowance = self.fake.rng.usize(..20);
        self.streamer.update(&self.viewer, &mut self.fake);
        let status = self.streamer.status();
        assert!(status.families_visited <= FAMILIES_PER_UPDATE);
        status
    }

    fn settle(&mut self) -> Status {
        (0..100_000).map(|_| self.step()).find(|status| status.settled).expect("it never settled")
    }

    /// The nodes on the draw list, each of which must be resident, with their caps.
    fn drawn(&mut self) -> HashMap<NodeKey, u8> {
        let items = self.streamer.draw_list().0;
        let drawn: HashMap<_, _> =
            items.iter().map(|i| (self.fake.meshes[&i.slot()], i.caps())).collect();
        assert_eq!(drawn.len(), items.len());
        drawn
    }

    /// The levels at which the ground at `x` and `z` is drawn.
    fn levels_at(drawn: &HashMap<NodeKey, u8>, at: DVec3) -> Vec<u8> {
        let block = BlockPos::containing(at.with_y(GROUND_Y as f64));
        (0..=NodeKey::MAX_LEVEL)
            .filter(|&level| drawn.contains_key(&block.locate(level).0))
            .collect()
    }
}

#[test]
fn every_place_is_drawn_exactly_once_in_every_frame() {
    for seed in 0..4 {
        let (mut rig, mut rng) =
            (Rig::new(seed, [usize::MAX, 500][seed as usize % 2]), Rng::with_seed(seed));
        while !rig.step().covered {}
        rig.fake.refusal_odds = 0.02 * (seed / 2) as f64;
        for frame in 0..1500 {
            rig.viewer.eye += DVec3::new(60.0, 9.0 * (f64::from(frame) / 40.0).sin(), -35.0);
            rig.step();
            let drawn = rig.drawn();
            for _ in 0..20 {
                let (angle, reach) = (rng.f64() * 6.3, rng.f64().powi(4) * 19_000.0);
                let at = rig.viewer.eye + reach * DVec3::new(angle.cos(), 0.0, angle.sin());
                assert_eq!(Rig::levels_at(&drawn, at).len(), 1, "seed {seed}, frame {frame}, {at}");
            }
        }
        assert!(rig.fake.cancelled > 0, "the flight left no request stale");
    }
}

#[test]
fn caps_are_drawn_exactly_where_levels_differ() {
    let mut rig = Rig::new(1, usize::MAX);
    for frame in 0..600 {
        rig.viewer.eye.x += if frame % 200 == 199 { 3000.0 } else { 7.0 };
        rig.step();
        let drawn = rig.drawn();
        let on_ground = |key: &NodeKey| key.blocks().max.0.y > GROUND_Y;
        for (key, caps) in drawn.iter().filter(|(key, _)| on_ground(key) && frame % 10 == 0) {
            for side in [Facing::NegX, Facing::PosX, Facing::NegZ, Facing::PosZ] {
                let across = key.offset(side.normal());
                let levels = Rig::levels_at(&drawn, across.origin().0.as_dvec3());
                if let [level] = levels[..] {
                    assert_eq!(caps >> side as u8 & 1 == 1, level != key.level, "{key}, {side:?}");
                }
            }
        }
    }
}

#[test]
fn a_settled_view_meets_its_target_and_then_costs_nothing() {
    let mut rig = Rig::new(2, usize::MAX);
    let status = rig.settle();
    assert!(
        status.covered && (3.0..=4.0).contains(&rig.streamer.detail().lod_pixels_achieved),
        "{status:?}"
    );
    for key in rig.drawn().keys().filter(|key| key.level > 0 && key.blocks().max.0.y > GROUND_Y) {
        let distance = key.blocks().distance_from(rig.viewer.eye);
        assert!(distance > 20_000.0 || key.cell_blocks() as f64 * 200.0 / distance <= 4.0);
    }
    assert!(matches!(rig.fake.asked[0], (Request::Node(_), f32::INFINITY)), "cover comes first");

    let (asked, version) = (rig.fake.asked.len(), rig.streamer.draw_list().1);
    assert_eq!((rig.step().families_visited, rig.streamer.draw_list().1), (0, version));
    // Hysteresis: once both ends of a small shuffle are loaded, shuffling asks for nothing.
    let shuffle = |rig: &mut Rig| {
        for step in [5.0, -5.0] {
            rig.viewer.eye.x += step;
            rig.settle();
        }
        rig.fake.asked.len()
    };
    let once = shuffle(&mut rig);
    assert!(once >= asked && shuffle(&mut rig) == once);
}

#[test]
fn the_splits_of_a_column_are_asked_for_together_and_change_no_result() {
    let settle = |requests| {
        let mut rig = Rig::new(0, usize::MAX);
        (rig.fake.caves_blocks, rig.fake.requests, rig.fake.is_in_order) = (150, requests, true);
        rig.settle();
        let stacked =
            rig.fake.asked.array_windows().filter(|[a, b]| b.0.is_stacked_on(a.0)).count();
        let splits = rig.fake.asked.iter().filter(|(one, _)| matches!(one, Request::Children(_)));
        let keys = Vec::from_iter(splits.map(|(request, _)| request.key()));
        let columns = keys.iter().map(|key| (key.level, key.index.x, key.index.z));
        let above_others = keys.len() - columns.collect::<HashSet<_>>().len();
        (stacked as f64 / above_others as f64, rig.drawn())
    };
    let ((share, drawn), (_, drawn_singly)) = (settle(REQUESTS), settle(1));
    assert!(share > 0.7 && drawn == drawn_singly, "{share}");
}

#[test]
fn a_tiny_budget_keeps_the_ground_underfoot_and_says_so() {
    let mut rig = Rig::new(3, 150);
    for _ in 0..5 {
        let status = rig.settle();
        assert!(status.covered && rig.streamer.detail().lod_pixels_achieved > 8.0, "{status:?}");
        assert_eq!(Rig::levels_at(&rig.drawn(), rig.viewer.eye), [0]);
        rig.viewer.eye += DVec3::new(4321.0, 0.0, -777.0);
    }
    rig.fake.capacity = usize::MAX;
    rig.settle();
    assert!(rig.streamer.detail().lod_pixels_achieved <= 4.0, "detail comes back with memory");
}

#[test]
fn a_node_that_never_fits_does_not_keep_the_view_from_settling() {
    let mut rig = Rig::new(3, usize::MAX);
    rig.settle();
    let near = BlockPos::containing(rig.viewer.eye + DVec3::X * 1500.0).0.with_y(GROUND_Y);
    rig.fake.too_large = Some(Request::Children(BlockPos(near).locate(1).0));
    rig.viewer.eye.x += 1450.0;
    let status = rig.settle();
    assert!(status.covered && rig.streamer.detail().lod_pixels_achieved > 4.0, "{status:?}");
}

#[test]
fn no_room_at_all_settles_as_uncovered() {
    for requests in [1, REQUESTS] {
        let mut rig = Rig::new(4, 0);
        rig.fake.requests = requests;
        assert!(!rig.settle().covered);
    }
}

#[test]
fn a_looped_flight_ends_with_what_it_started_with() {
    let mut rig = Rig::new(5, usize::MAX);
    let home = rig.viewer;
    rig.settle();
    let start = (rig.fake.meshes.len(), rig.drawn());
    for frame in 0..2000 {
        let angle = f64::from(frame) / 100.0;
        rig.viewer.eye = home.eye + 1e5 * DVec3::new(angle.cos(), 0.001, angle.sin());
        rig.viewer.distance_blocks = [20_000.0, 300.0, 1e6][frame as usize / 100 % 3];
        rig.step();
    }
    // Hysteresis would rightly keep more than a cold start, so the way home is from far off.
    rig.viewer = Viewer { eye: DVec3::splat(1e9), ..home };
    rig.settle();
    rig.viewer = home;
    rig.settle();
    assert_eq!((rig.fake.meshes.len(), rig.drawn()), start);
}

#[test]
fn outdated_meshes_are_all_replaced_and_never_leave_a_hole() {
    let (mut rig, mut rng) = (Rig::new(6, usize::MAX), Rng::with_seed(6));
    while !rig.step().covered {}
    rig.settle();
    rig.viewer.eye.x += 500.0;
    while rig.fake.waiting.is_empty() {
        rig.step();
    }
    let (last_old_slot, waiting) = (rig.fake.next_slot, rig.fake.waiting.len());
    rig.streamer.outdate_all(&mut rig.fake);
    assert!(waiting > 0 && rig.fake.waiting.is_empty(), "what was in flight is cancelled");
    while !rig.step().settled {
        let (angle, reach) = (rng.f64() * 6.3, rng.f64().powi(4) * 19_000.0);
        let at = rig.viewer.eye + reach * DVec3::new(angle.cos(), 0.0, angle.sin());
        assert_eq!(Rig::levels_at(&rig.drawn(), at).len(), 1, "{at}");
    }
    assert!(rig.fake.meshes.keys().all(|slot| slot.0 > last_old_slot));
}

#[test]
fn an_edit_renews_only_the_chunks_that_it_touches() {
    let mut rig = Rig::new(7, usize::MAX);
    rig.settle();
    for (x, z, chunks) in [(-1000, 333, 1), (-993, 333, 2), (-993, 320, 4)] {
        let changed = [farfield_storage::BlockBox::new(
            BlockPos::new(x, 5, z),
            BlockPos::new(x + 1, 6, z + 1),
        )];
        rig.fake.asked.clear();
        rig.streamer.outdate(&changed, &mut rig.fake);
        let on_ground =
            |key: NodeKey| key.blocks().contains(BlockPos(key.origin().0.with_y(GROUND_Y)));
        let successors = rig.streamer.successors(&changed, 16, on_ground).unwrap();
        // The others are large nodes of rock, whose aprons reach as far as the edit.
        assert_eq!(successors.iter().filter(|key| on_ground(**key)).count(), chunks);
        rig.settle();
        assert_eq!(rig.fake.asked.len(), successors.len());
    }
}

#[test]
fn the_list_that_is_mended_frame_by_frame_stays_in_order_from_near_to_far() {
    let mut rig = Rig::new(6, usize::MAX);
    for _ in 0..300 {
        rig.viewer.eye += DVec3::new(9.0, 0.1, -4.0);
        rig.step();
        rig.drawn();
    }
    rig.settle();
    let items = rig.streamer.draw_list().0;
    let keys = Vec::from_iter(items.iter().map(|item| rig.fake.meshes[&item.slot()]));
    // Below the node where their paths part, the one on the eye's side of the last axis comes first.
    for pair in keys.windows(2) {
        let ancestors = |level| [pair[0], pair[1]].map(|key| key.origin().locate(level).0);
        let level = (pair[0].level.max(pair[1].level)..=NodeKey::ROOT_LEVEL)
            .rfind(|&level| ancestors(level)[0] != ancestors(level)[1]);
        let [first, second] = ancestors(level.unwrap()).map(|key| key.blocks().centre());
        let axis = (0..3).rfind(|&axis| first[axis] != second[axis]).unwrap();
        let eye = rig.viewer.eye[axis];
        assert!((first[axis] - eye).abs() <= (second[axis] - eye).abs(), "{pair:?}");
    }
}

#[test]
fn the_view_counts_as_covered_exactly_when_no_ground_in_range_is_missing() {
    let mut rig = Rig::new(9, usize::MAX);
    for jump in [0.0, 1e6] {
        rig.viewer.eye.x += jump;
        let (eye, mut steps) = (rig.viewer.eye, Vec::new());
        let places =
            (0..64).map(|n| eye + DVec3::new((n as f64).cos(), 0.0, (n as f64).sin()) * 19_900.0);
        while steps.is_empty() || !rig.streamer.status().settled {
            steps.push(rig.step().covered);
            let drawn = rig.drawn();
            let is_whole = places.clone().all(|at| Rig::levels_at(&drawn, at).len() == 1);
            assert!(is_whole || steps.last() == Some(&false));
        }
        let first = steps.iter().position(|covered| *covered).unwrap();
        assert!(first > 0 && 5 * first < steps.len() && !steps[first..].contains(&false));
    }
}

#[test]
fn the_error_metric_refines_by_deviation_and_merges_by_it_too() {
    let nodes = |metric, roughness, lod_pixels| {
        let mut rig = Rig::new(3, usize::MAX);
        (rig.viewer.metric, rig.fake.roughness) = (metric, roughness);
        (rig.viewer.lod_pixels, rig.viewer.hysteresis) = (lod_pixels / 2.0, 0.0);
        rig.settle();
        rig.viewer.lod_pixels = lod_pixels;
        rig.settle();
        assert!(rig.streamer.detail().lod_pixels_achieved <= lod_pixels);
        rig.drawn()
    };
    assert_eq!(nodes(LodMetric::Error, 1.0, 8.0), nodes(LodMetric::Width, 0.0, 8.0));
    // A third is a whole number of 255ths.
    assert_eq!(nodes(LodMetric::Error, 0.333, 4.0), nodes(LodMetric::Width, 1.0, 12.0));
    assert_eq!(nodes(LodMetric::Error, 0.0, 2.0), nodes(LodMetric::Width, 1.0, 16.0));
}

#[test]
fn while_levels_fade_every_pixel_shows_every_place_once_with_its_seams_closed() {
    for (seed, capacity) in [(0, usize::MAX), (1, 700)] {
        let (mut rig, mut rng) = (Rig::new(seed, capacity), Rng::with_seed(seed));
        rig.settle();
        let (mut windows, mut fading_frames) = (HashMap::new(), 0);
        for frame in 0..300 {
            rig.viewer.eye += DVec3::new(11.0, 0.0, -7.0);
            rig.streamer.set_fading(true, &mut rig.fake);
            rig.step();
            windows.extend(rig.streamer.fade_windows(true).iter().map(|window| window.parts()));
            let (leaves, items) = (rig.streamer.listed_leaves(), rig.streamer.draw_list().0);
            fading_frames += u32::from(items.len() > leaves);
            let threshold = frame % 8;
            let is_shown = |slot| windows.get(&slot).is_none_or(|range| range.contains(&threshold));
            let shown = items.iter().filter(|item| is_shown(item.slot()));
            let shown = HashMap::from_iter(shown.map(|i| (rig.fake.meshes[&i.slot()], i.caps())));
            for _ in 0..200 {
                let (angle, reach) = (rng.f64() * 6.3, rng.f64().powi(4) * 19_000.0);
                let at = rig.viewer.eye + reach * DVec3::new(angle.cos(), 0.0, angle.sin());
                assert_eq!(Rig::levels_at(&shown, at).len(), 1, "seed {seed}, frame {frame}, {at}");
            }
            for (key, caps) in shown.iter().filter(|(key, _)| key.blocks().max.0.y > GROUND_Y) {
                for side in [Facing::NegX, Facing::PosX, Facing::NegZ, Facing::PosZ] {
                    let across = key.offset(side.normal()).origin().0.as_dvec3();
                    let differs = Rig::levels_at(&shown, across).iter().any(|&n| n != key.level);
                    assert!(
                        !differs || caps >> side as u8 & 1 == 1,
                        "frame {frame}: {key}, {side:?}"
                    );
                }
            }
        }
        assert!(fading_frames > 100, "{fading_frames}");
        rig.streamer.set_fading(false, &mut rig.fake);
        assert_eq!(rig.streamer.listed_leaves(), rig.streamer.draw_list().0.len());
        rig.viewer.eye.y = 1e9;
        rig.settle();
        assert!(rig.fake.meshes.is_empty(), "{} meshes were never released", rig.fake.meshes.len());
    }
}

#[test]
fn a_flight_that_settles_between_frames_draws_the_same_whatever_the_order_of_arrival() {
    let fly = |seed| {
        let (mut rig, mut windows) = (Rig::new(seed, usize::MAX), HashMap::new());
        rig.settle();
        Vec::from_iter((0..60).map(|_| {
            rig.viewer.eye += DVec3::new(11.0, 0.0, -7.0);
            rig.streamer.set_fading(true, &mut rig.fake);
            rig.settle();
            windows.extend(rig.streamer.fade_windows(true).iter().map(|window| window.parts()));
            let drawn = rig.streamer.draw_list().0.iter().map(|item| {
                let window = windows.get(&item.slot()).map(|range| (range.start, range.end));
                (rig.fake.meshes[&item.slot()], item.caps(), window.unwrap_or((0, 8)))
            });
            HashSet::<_>::from_iter(drawn)
        }))
    };
    let first = fly(0);
    assert!(first.iter().flatten().filter(|(.., window)| *window != (0, 8)).count() > 1000);
    for seed in 1..4 {
        assert_eq!(fly(seed).iter().zip(&first).position(|(a, b)| a != b), None, "seed {seed}");
    }
}

#[test]
fn the_detail_of_every_frame_is_that_of_the_nodes_that_it_draws() {
    let mut rig = Rig::new(8, usize::MAX);
    while !rig.step().covered {}
    let mut complete_frames = 0;
    for frame in 0..900 {
        rig.viewer.eye.x += [0.0, 3.0, 0.0][frame / 300] + if frame == 450 { 5000.0 } else { 0.0 };
        rig.step();
        let (eye, drawn) = (rig.viewer.eye, rig.drawn());
        let pixels = |key: &NodeKey| {
            let distance = key.blocks().distance_from(eye);
            let counts = key.level > 0 && key.blocks().max.0.y > GROUND_Y && distance <= 20_000.0;
            if counts { key.cell_blocks() as f64 * 200.0 / distance.max(0.5) } else { 0.0 }
        };
        let (worst, detail) = (drawn.keys().map(pixels).fold(0.0, f64::max), rig.streamer.detail());
        assert_eq!([detail.lod_pixels_achieved, detail.widest_cell_pixels], [worst; 2], "{frame}");
        assert_eq!(detail.complete, worst <= 4.0, "{frame}");
        let coarse = HashSet::<_>::from_iter(drawn.into_keys().filter(|key| pixels(key) > 4.0));
        assert_eq!(HashSet::from_iter(rig.streamer.coarse_nodes()), coarse, "{frame}");
        complete_frames += u32::from(detail.complete);
    }
    assert!((100..800).contains(&complete_frames), "{complete_frames}");
}

#[test]
fn the_backend_is_kept_full_while_anything_is_wanted() {
    let mut rig = Rig::new(8, usize::MAX);
    rig.settle();
    rig.viewer.eye.x += 300.0;
    let mut busy_steps = 0;
    while rig.step().pending_nodes > 8 * REQUESTS {
        assert!(rig.fake.waiting.len() >= REQUESTS / 4 * 3);
        busy_steps += 1;
    }
    assert!(busy_steps > 0);
}
