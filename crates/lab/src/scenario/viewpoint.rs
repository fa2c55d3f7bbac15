//! Chooses where a camera path starts when no camera is given, as an eye and its target.

use std::f64::consts::TAU;

use farfield_storage::{BlockBox, VoxelSource};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::heights::Heights;

/// Ground beyond this counts as far.
const FAR_BLOCKS: f64 = 65_536.0;
/// The least slope by which near ground must stay below the horizon. At the default field of view,
/// this leaves a sixteenth of the ground's pixels for far ground.
const FAR_SLOPE: f64 = 0.042;
/// An endless world is searched at this level, for the highest point in each of 8 × 8 districts.
const SEARCH_LEVEL: u8 = 8;
/// Land is told from sea at this level.
const LAND_LEVEL: u8 = 3;
const DISTRICT_BLOCKS: f64 = 16_384.0;
const SUMMITS: usize = 12;
/// The number of bearings sampled around a summit, and the number on each side of a view's centre.
const BEARINGS: usize = 72;
const HALF_VIEW_BEARINGS: usize = 10;
/// A flight through a bounded world that is wider than this stays near the ground.
const LARGE_BLOCKS: f64 = 1024.0;

fn bearing(n: usize) -> DVec2 {
    DVec2::from_angle(TAU * n as f64 / BEARINGS as f64)
}

fn at_height(place: DVec2, y: f64) -> DVec3 {
    DVec3::new(place.x, y, place.y)
}

fn width_blocks(bounds: BlockBox) -> f64 {
    bounds.size().xz().max_element() as f64
}

pub(super) fn is_large(bounds: BlockBox) -> bool {
    width_blocks(bounds) > LARGE_BLOCKS
}

/// A level at which a bounded world is a few hundred cells wide.
fn map_level(bounds: BlockBox) -> u8 {
    ((width_blocks(bounds) / 256.0).log2() as u8).min(farfield_storage::NodeKey::MAX_LEVEL)
}

/// The highest block near a summit that was found at `level`.
fn refined(source: &dyn VoxelSource, mut summit: DVec3, mut level: u8) -> DVec3 {
    while level > 0 {
        let radius_blocks = f64::from(1 << level);
        level = level.saturating_sub(4);
        summit = Heights::new(source, level).summit(summit.xz(), radius_blocks).unwrap_or(summit);
    }
    summit
}

/// An eye just behind and above a summit, which puts the summit in the foreground.
fn behind(summit: DVec3, ahead: DVec2, clearance_blocks: f64) -> DVec3 {
    at_height(summit.xz() - 2.0 * clearance_blocks * ahead, summit.y + clearance_blocks)
}

pub(super) fn vista(
    source: &dyn VoxelSource,
    bulk: Option<BlockBox>,
    clearance: f64,
) -> [DVec3; 2] {
    if let Some(own) = source.vista() {
        return own;
    }
    let Some(bounds) = bulk else {
        let (summit, ahead, lift_blocks) = far_view(source);
        let eye = behind(summit, ahead, clearance) + lift_blocks * DVec3::Y;
        // Look slightly down. Otherwise, in a small picture, the horizon's row misses the farthest
        // ground.
        return [eye, eye + at_height(1000.0 * ahead, -1.0)];
    };
    let (level, centre) = (map_level(bounds), bounds.centre());
    let mut heights = Heights::new(source, level);
    let summit = heights.summit(centre.xz(), width_blocks(bounds) / 2.0);
    let summit = summit.map_or(centre, |summit| refined(source, summit, level));
    let is_low = summit.xz().cmplt(centre.xz());
    let corner = DVec2::select(is_low, bounds.max.0.xz().as_dvec2(), bounds.min.0.xz().as_dvec2());
    let (ahead, halfway) =
        ((corner - summit.xz()).normalize_or(DVec2::X), corner.midpoint(summit.xz()));
    let ground = heights.at(halfway).unwrap_or(centre.y).min(summit.y);
    [
        behind(summit, ahead, clearance.min(2.0 + width_blocks(bounds) / 16.0)),
        at_height(halfway, ground),
    ]
}

pub(super) fn cruise(
    source: &dyn VoxelSource,
    bulk: Option<BlockBox>,
    clearance: f64,
) -> [DVec3; 2] {
    if let Some(own) = source.vista() {
        return own;
    }
    let Some(bounds) = bulk else {
        let (summit, ahead, lift_blocks) = far_view(source);
        let eye = summit + clearance.max(lift_blocks) * DVec3::Y;
        return [eye, eye + at_height(1000.0 * ahead, 0.0)];
    };
    let y = bounds.max.0.y as f64 + clearance.min(2.0 + width_blocks(bounds) / 16.0);
    [bounds.min.0.as_dvec3().with_y(y), bounds.centre()]
}

/// An eye over the lowest ground on a ring around a large world's centre, looking at the centre.
pub(super) fn low(
    source: &dyn VoxelSource,
    bounds: BlockBox,
    clearance: f64,
) -> Option<[DVec3; 2]> {
    let (centre, radii) = (bounds.centre().xz(), 0.3 * bounds.size().xz().as_dvec2());
    let mut heights = Heights::new(source, 0);
    let ring = (0..BEARINGS).step_by(6).map(|n| centre + radii * bearing(n));
    let eyes = ring.filter_map(|place| Some(at_height(place, heights.at(place)? + clearance)));
    let eye = eyes.min_by(|a, b| a.y.total_cmp(&b.y))?;
    Some([eye, at_height(centre, eye.y)])
}

/// The first of `places` that is on land, and has the most land at the given distances `ahead`.
fn most_land(
    source: &dyn VoxelSource,
    places: impl DoubleEndedIterator<Item = DVec2>,
    ahead: DVec2,
    distances_blocks: [f64; 3],
) -> Option<DVec2> {
    let mut heights = Heights::new(source, LAND_LEVEL);
    let scored = places.rev().filter_map(|place| {
        heights.is_land(place).then_some(())?;
        let land =
            distances_blocks.into_iter().filter(|&blocks| heights.is_land(place + blocks * ahead));
        Some((land.count(), place))
    });
    scored.max_by_key(|(score, _)| *score).map(|(_, place)| place)
}

/// Where a jump of `distance_blocks` lands: straight ahead, or on the first bearing that has land.
pub(super) fn landing(
    source: &dyn VoxelSource,
    from: DVec2,
    ahead: DVec2,
    distance_blocks: f64,
) -> DVec2 {
    let places = (0..BEARINGS).map(|n| from + distance_blocks * bearing(n).rotate(ahead));
    most_land(source, places, ahead, [256.0, 1024.0, 4096.0])
        .unwrap_or(from + distance_blocks * ahead)
}

/// An eye that looks down at land near an endless world's default view, from close enough to edit it.
pub(crate) fn building_site(source: &dyn VoxelSource) -> Option<[DVec3; 2]> {
    let [eye, target] = source.viewpoint().filter(|_| source.bounds().is_none())?;
    let ahead = (target - eye).xz().normalize_or(DVec2::X);
    let spiral =
        (0..4 * BEARINGS).map(|n| eye.xz() + 8.0 * n as f64 * bearing(7 * n).rotate(ahead));
    let place = most_land(source, spiral, ahead, [48.0, 96.0, 192.0])?;
    let (mut heights, site) = (Heights::new(source, 0), place + 96.0 * ahead);
    let (below, there) = (heights.at(place)?, heights.at(site)?);
    Some([at_height(place, below.max(there) + 48.0), at_height(site, there)])
}

/// Finds a summit near the origin, a direction, and the extra height that an eye needs to see far
/// from there. Of the views that see far, the most varied is chosen.
fn far_view(source: &dyn VoxelSource) -> (DVec3, DVec2, f64) {
    let mut heights = Heights::new(source, SEARCH_LEVEL);
    let districts =
        (0..64).map(|n| (DVec2::new(f64::from(n % 8), f64::from(n / 8)) - 3.5) * DISTRICT_BLOCKS);
    let mut summits =
        Vec::from_iter(districts.filter_map(|at| heights.summit(at, DISTRICT_BLOCKS / 2.0)));
    summits.sort_by(|a, b| b.y.total_cmp(&a.y).then(a.length().total_cmp(&b.length())));
    let summits = summits.into_iter().take(SUMMITS).map(|one| refined(source, one, SEARCH_LEVEL));
    let summits = Vec::from_iter(summits);
    for lift_blocks in [0.0, 250.0, 500.0, 1000.0, 2000.0, 4000.0, 8000.0] {
        let mut views = Vec::new();
        for &summit in &summits {
            let eye = summit + lift_blocks * DVec3::Y;
            let scores: [DVec2; BEARINGS] =
                std::array::from_fn(|n| score(&mut heights, eye, bearing(n)));
            for n in 0..BEARINGS {
                let around = (0..=2 * HALF_VIEW_BEARINGS)
                    .map(|k| scores[(n + BEARINGS + k - HALF_VIEW_BEARINGS) % BEARINGS]);
                let [slope, score] =
                    (around.sum::<DVec2>() / (2 * HALF_VIEW_BEARINGS + 1) as f64).to_array();
                views.extend((slope >= FAR_SLOPE).then_some((score, summit, bearing(n))));
            }
        }
        if let Some((_, summit, ahead)) = views.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
            return (summit, ahead, lift_blocks);
        }
    }
    (summits.first().copied().unwrap_or_default(), DVec2::X, 0.0)
}

/// Samples the ground along one bearing, out to `FAR_BLOCKS`. Returns the slope from the eye down
/// to the skyline, and a score that favours green land nearby with mountains behind it.
fn score(heights: &mut Heights<'_>, eye: DVec3, direction: DVec2) -> DVec2 {
    const STEPS: u32 = 256;
    let (mut slope, mut score) = (1.0_f64, 0.0);
    for blocks in (3..=STEPS).map(|step| f64::from(step) * FAR_BLOCKS / f64::from(STEPS)) {
        if let Some(y) = heights.at(eye.xz() + blocks * direction) {
            let is_near = blocks < FAR_BLOCKS / 4.0;
            score += if is_near {
                3.0 * f64::from(0.0 < y && y < eye.y / 3.0)
            } else {
                y / eye.y.max(1.0)
            };
            slope = slope.min((eye.y - y) / blocks);
        }
    }
    DVec2::new(slope.max(0.0), score)
}
