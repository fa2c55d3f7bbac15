//! Finds a straight and level flight between the surfaces of a world that has overhangs.

use farfield_engine::Camera;
use farfield_storage::VoxelSource;
use farfield_view::RayCaster;
use glam::DVec3;

/// The turns from the camera's direction that are tried, on each side, and the angle of one.
const TURNS: i32 = 12;
const TURN_DEGREES: f64 = 3.0;
/// The space that a flight keeps on each side of it.
const MARGIN_BLOCKS: f64 = 4.0;
/// The flight is clear for at least this many frames, so that shorter runs all take the same way.
const LEAST_FRAMES: f64 = 600.0;
/// A longer flight is checked only this far.
const LONGEST_BLOCKS: f64 = 131_072.0;
/// A flight that is blocked in every direction is raised by this, then by twice as much, and so on.
const FIRST_LIFT_BLOCKS: f64 = 32.0;
const LIFTS: i32 = 12;

/// `start`, turned and raised as little as gives it a clear way ahead for all its frames.
pub(super) fn cleared(
    source: &dyn VoxelSource,
    start: Camera,
    blocks_per_frame: f64,
    frames: u32,
) -> Camera {
    let length = (blocks_per_frame * f64::from(frames).max(LEAST_FRAMES)).min(LONGEST_BLOCKS);
    let lifts = (0..=LIFTS).map(|n| FIRST_LIFT_BLOCKS * (2_f64.powi(n) - 1.0));
    let turns = || {
        (0..=2 * TURNS)
            .map(|n| f64::from(if n % 2 == 0 { n / 2 } else { -(n + 1) / 2 }) * TURN_DEGREES)
    };
    let mut candidates = lifts.flat_map(|lift| {
        turns().map(move |degrees| Camera {
            eye: start.eye + lift * DVec3::Y,
            forward: start.forward.rotate_y(degrees.to_radians()),
            ..start
        })
    });
    let is_clear = |camera: &Camera| {
        let (mut caster, ahead) =
            (RayCaster::new(source), camera.forward.with_y(0.0).normalize_or(DVec3::X));
        let right = ahead.cross(DVec3::Y);
        [DVec3::ZERO, right, -right, DVec3::Y, -DVec3::Y].into_iter().all(|side| {
            let from = camera.eye + MARGIN_BLOCKS * side;
            caster.class_at(from).is_none()
                && caster.crossings(from, ahead, length).next().is_none()
        })
    };
    candidates.find(is_clear).unwrap_or(start)
}
