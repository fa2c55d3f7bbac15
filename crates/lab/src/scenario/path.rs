//! Camera paths. A camera depends on the frame's number and never on the clock.

use std::f64::consts::TAU;

use farfield_engine::Camera;
use farfield_storage::VoxelSource;
use farfield_view::{Bulk, RayCaster};
use glam::{DQuat, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::clearway;
use super::heights::Heights;
use super::viewpoint;

/// The fewest frames in which a cruise reaches the centre of a bounded world.
const LEAST_CRUISE_FRAMES: f64 = 240.0;
/// A height above all of `terrain`.
const SKY_BLOCKS: f64 = 5000.0;
/// The least spacing of the ground-height samples along a flight.
const GROUND_SAMPLE_BLOCKS: f64 = 16.0;
const MAX_GROUND_SAMPLES: f64 = 4096.0;
/// The steepest slope at which a flight climbs or descends.
const MAX_SLOPE: f64 = 0.6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "kebab-case")]
pub(crate) enum CameraPath {
    Still,
    Orbit { turns: f64, radius_blocks: f64 },
    Fly { blocks_per_frame: f64, clearance_blocks: f64 },
    Teleport { distance_blocks: f64, clearance_blocks: f64 },
    Waypoints { waypoints: Vec<Waypoint> },
    Vista { turns: f64, clearance_blocks: f64 },
    Cruise { blocks_per_frame: f64, clearance_blocks: f64 },
    Turn { degrees_per_frame: f64, clearance_blocks: f64 },
    AboutFace { clearance_blocks: f64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Waypoint {
    pub(crate) frame: f64,
    pub(crate) camera: [f64; 3],
    pub(crate) look_at: [f64; 3],
}

impl CameraPath {
    /// The eye and the target to start from, if the world's default view does not suit this path.
    pub(crate) fn viewpoint(&self, source: &dyn VoxelSource) -> Option<[DVec3; 2]> {
        let bulk = || Bulk::of(source).map(|bulk| bulk.bounds);
        match *self {
            _ if source.bounds().is_some_and(|bounds| bounds.is_empty()) => None,
            Self::Vista { clearance_blocks, .. }
            | Self::Turn { clearance_blocks, .. }
            | Self::AboutFace { clearance_blocks } => {
                Some(viewpoint::vista(source, bulk(), clearance_blocks))
            }
            Self::Cruise { clearance_blocks, .. } => {
                Some(viewpoint::cruise(source, bulk(), clearance_blocks))
            }
            Self::Fly { clearance_blocks, .. } => viewpoint::low(
                source,
                bulk().filter(|bulk| viewpoint::is_large(*bulk))?,
                clearance_blocks,
            ),
            _ => None,
        }
    }

    /// Returns the camera before the first frame, and the camera of each frame.
    pub(crate) fn cameras(
        &self,
        start: Camera,
        source: &dyn VoxelSource,
        frames: u32,
    ) -> (Camera, Vec<Camera>) {
        let bulk = Bulk::of(source).map(|bulk| bulk.bounds);
        let centre = bulk.map(|bounds| bounds.centre());
        let ahead = start.forward.with_y(0.0).normalize_or(DVec3::X);
        let each = |camera: &dyn Fn(f64) -> Camera| {
            (camera(0.0), (0..frames).map(|frame| camera(frame.into())).collect())
        };
        let last = f64::from(frames.max(2) - 1);
        // In a bounded world, fly to the centre and back, since a straight line would leave the
        // world.
        let span =
            centre.map_or(f64::INFINITY, |centre| (centre - start.eye).xz().length().max(1.0));
        let along = |blocks: f64| match blocks <= span {
            true => blocks,
            false => span - (blocks % (2.0 * span) - span).abs(),
        };
        match (self, centre) {
            (Self::Still, _) => each(&|_| start),
            (&Self::Orbit { turns, radius_blocks }, _) => {
                let pivot = centre.unwrap_or(start.eye + start.forward * radius_blocks);
                each(&|frame| turned(start, pivot, turns * frame / f64::from(frames)))
            }
            (&Self::Vista { turns, .. }, _) => {
                // Pan to one side and then the other, so that the first frame shows the chosen
                // view.
                let swing = |frame: f64| turns / 2.0 * (TAU * frame / f64::from(frames)).sin();
                each(&|frame| turned_in_place(start, swing(frame)))
            }
            (&Self::Turn { degrees_per_frame, .. }, _) => {
                each(&|frame| turned_in_place(start, frame * degrees_per_frame / 360.0))
            }
            (Self::AboutFace { .. }, _) => {
                each(&|frame| turned_in_place(start, frame.min(1.0) / 2.0))
            }
            (&(Self::Cruise { blocks_per_frame, .. } | Self::Fly { blocks_per_frame, .. }), _)
                if source.vista().is_some() =>
            {
                let start = clearway::cleared(source, start, blocks_per_frame, frames);
                let step = start.forward.with_y(0.0).normalize_or(DVec3::X) * blocks_per_frame;
                each(&|frame| Camera { eye: start.eye + step * frame, ..start })
            }
            (&Self::Cruise { blocks_per_frame, .. }, _) => {
                let speed = blocks_per_frame.min(span / LEAST_CRUISE_FRAMES);
                each(&|frame| Camera { eye: start.eye + ahead * along(frame * speed), ..start })
            }
            (&Self::Fly { blocks_per_frame, .. }, _)
                if bulk.is_some_and(|bulk| !viewpoint::is_large(bulk)) =>
            {
                each(&|frame| Camera {
                    eye: start.eye + ahead * along(frame * blocks_per_frame),
                    ..start
                })
            }
            (&Self::Fly { blocks_per_frame, clearance_blocks }, _) => {
                let length = (last * blocks_per_frame).min(span);
                let step = (length / MAX_GROUND_SAMPLES).max(GROUND_SAMPLE_BLOCKS);
                let places = (0..(length / step) as usize + 2).map(|n| n as f64 * step);
                let ground = places.map(|along| ground_at(source, start.eye + ahead * along));
                let heights = flyable(ground.map(|y| y + clearance_blocks).collect(), step);
                each(&|frame| {
                    let along = along(frame * blocks_per_frame);
                    let (n, part) = ((along / step) as usize, (along / step).fract());
                    let y = heights[n] + (heights[n + 1] - heights[n]) * part;
                    Camera { eye: (start.eye + ahead * along).with_y(y.max(start.eye.y)), ..start }
                })
            }
            (Self::Teleport { .. }, Some(centre)) => {
                (start, vec![turned(start, centre, 0.5); frames as usize])
            }
            (&Self::Teleport { distance_blocks, clearance_blocks }, None) => {
                let place = viewpoint::landing(source, start.eye.xz(), ahead.xz(), distance_blocks);
                let place = DVec3::new(place.x, 0.0, place.y);
                let eye = place.with_y(ground_at(source, place) + clearance_blocks);
                (start, vec![Camera { eye, ..start }; frames as usize])
            }
            // The waypoints are stretched over the number of frames that was asked for.
            (Self::Waypoints { waypoints }, _) => {
                let [first, end] = [waypoints.first(), waypoints.last()]
                    .map(|waypoint| waypoint.map_or(0.0, |waypoint| waypoint.frame));
                each(&|frame| between(waypoints, first + frame * (end - first) / last, start))
            }
        }
    }
}

fn turned(camera: Camera, pivot: DVec3, turns: f64) -> Camera {
    let turn = DQuat::from_rotation_y(TAU * turns);
    Camera { eye: pivot + turn * (camera.eye - pivot), forward: turn * camera.forward, ..camera }
}

fn turned_in_place(camera: Camera, turns: f64) -> Camera {
    turned(camera, camera.eye, turns)
}

/// The height of the land, or of the sea, under a place.
fn ground_at(source: &dyn VoxelSource, place: DVec3) -> f64 {
    if let Some(bounds) = source.bounds() {
        return Heights::new(source, 0).at(place.xz()).unwrap_or(bounds.min.0.y as f64);
    }
    if source.vista().is_some() {
        return Heights::new(source, 0).at(place.xz()).unwrap_or(0.0);
    }
    let hit = RayCaster::new(source).cast(place.with_y(SKY_BLOCKS), -DVec3::Y, SKY_BLOCKS);
    hit.map_or(0.0, |hit| SKY_BLOCKS - hit.distance_blocks)
}

/// The lowest flight path that stays at or above `heights` and within `MAX_SLOPE`.
fn flyable(mut heights: Vec<f64>, step_blocks: f64) -> Vec<f64> {
    for _ in 0..2 {
        for n in 1..heights.len() {
            heights[n] = heights[n].max(heights[n - 1] - MAX_SLOPE * step_blocks);
        }
        heights.reverse();
    }
    heights
}

fn between(waypoints: &[Waypoint], frame: f64, lens: Camera) -> Camera {
    let next = waypoints.partition_point(|waypoint| waypoint.frame <= frame);
    let Some(from) = waypoints.get(next.saturating_sub(1)) else { return lens };
    let to = waypoints.get(next).unwrap_or(from);
    let part = if to == from { 0.0 } else { (frame - from.frame) / (to.frame - from.frame) };
    let [a, b] =
        [from, to].map(|at| (DVec3::from(at.look_at) - DVec3::from(at.camera)).normalize());
    let eye = DVec3::from(from.camera).lerp(to.camera.into(), part);
    Camera { eye, forward: a.slerp(b, part).normalize_or(a), ..lens }
}

#[cfg(test)]
mod tests {
    use farfield_storage::BlockPos;
    use farfield_terrain::builtin;

    use super::*;

    #[test]
    fn half_an_orbit_looks_back_from_the_other_side() {
        let start = Camera::look_at(DVec3::new(10.0, 5.0, 0.0), DVec3::Y * 5.0, 70.0).unwrap();
        let orbit = CameraPath::Orbit { turns: 1.0, radius_blocks: 10.0 };
        let half = orbit.cameras(start, &*builtin("flat", 0, false).unwrap(), 8).1[4];
        assert!(half.eye.abs_diff_eq(DVec3::new(-10.0, 5.0, 0.0), 1e-9));
        assert!(half.forward.abs_diff_eq(DVec3::X, 1e-9));
    }

    #[test]
    fn a_flight_from_sea_level_keeps_its_speed_and_stays_out_of_the_hills() {
        let terrain = builtin("terrain", 0, false).unwrap();
        let [eye, target] = terrain.viewpoint().unwrap();
        let start = Camera::look_at(eye.with_y(0.0), target, 70.0).unwrap();
        let flight = CameraPath::Fly { blocks_per_frame: 20.0, clearance_blocks: 48.0 };
        let cameras = flight.cameras(start, &*terrain, 200).1;
        for pair in cameras.windows(2) {
            assert!(((pair[1].eye - pair[0].eye).with_y(0.0).length() - 20.0).abs() < 1e-6);
            let (key, cell) = BlockPos::containing(pair[0].eye).locate(0);
            assert_eq!(terrain.node(key).chunk.class(cell), None);
        }
        assert!(cameras.iter().any(|camera| camera.eye.y > 100.0));
    }

    #[test]
    fn no_path_enters_a_wall_in_a_world_with_overhangs() {
        for (seed, name) in (4..).zip(["city", "islands", "sponge"]) {
            let world = builtin(name, seed, false).unwrap();
            let mut caster = RayCaster::new(&*world);
            for scenario in ["vista", "cruise", "flight", "turn", "edit-storm", "teleport"] {
                let scenario = crate::Scenario::open(scenario.as_ref()).unwrap();
                let [eye, target] = scenario.viewpoint(&*world).or(world.viewpoint()).unwrap();
                let start = Camera::look_at(eye, target, 70.0).unwrap();
                for camera in scenario.path.cameras(start, &*world, 600).1 {
                    assert_eq!(caster.class_at(camera.eye), None, "{name}, {:?}", scenario.path);
                }
            }
        }
    }
}
