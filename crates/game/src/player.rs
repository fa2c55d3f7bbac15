//! Walking, swimming and flying, one fixed step at a time. Speeds are in blocks a second.

use farfield_storage::{BlockPos, Class};
use glam::DVec3;

use crate::body::Body;
use crate::{Blocks, Intent};

/// The length of one step of physics.
pub const STEP_SECONDS: f64 = 1.0 / 60.0;
/// The height of the eye above the feet.
pub const EYE_BLOCKS: f64 = 1.62;

const GRAVITY: f64 = 30.0;
const JUMP_SPEED: f64 = 8.4;
const FASTEST_FALL: f64 = 80.0;
const WALK_SPEED: f64 = 4.3;
const SPRINT_SPEED: f64 = 7.0;
const SWIM_SPEED: f64 = 3.0;
/// The upward speed that lifts a swimmer onto a bank one block above the water.
const CLIMB_OUT_SPEED: f64 = 10.0;
const SINK_SPEED: f64 = 1.0;
/// In water, each step closes this share of the gap to the target vertical speed.
const WATER_DRAG: f64 = 0.15;
/// The player swims when there is water this far above the feet.
const WADING_BLOCKS: f64 = 0.4;
const FLIGHT_SPEEDS: [f64; 2] = [2.0, 8192.0];
/// How far upwards a player who starts inside the ground searches for free space.
const LIFT_BLOCKS: usize = 8192;

/// A box of 0.6 × 1.8 × 0.6 blocks that never enters a solid block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Player {
    /// Whether gravity is off. A flying player still collides with blocks.
    pub flying: bool,
    body: Body,
    rise_speed: f64,
    flight_speed: f64,
    on_ground: bool,
    /// Whether the last step was stopped sideways.
    at_wall: bool,
}

impl Player {
    /// A player at rest at `feet`, or in the first free space above it. `None` if there is none
    /// within 8,192 blocks.
    pub fn new(feet: DVec3, blocks: &mut impl Blocks) -> Option<Self> {
        let places = std::iter::successors(Some(Body::at(feet)), |body| Some(body.lifted()));
        let body = places.take(LIFT_BLOCKS).find(|body| !body.is_stuck(blocks))?;
        let (rise_speed, flight_speed) = (0.0, 16.0);
        Some(Self {
            flying: false,
            body,
            rise_speed,
            flight_speed,
            on_ground: false,
            at_wall: false,
        })
    }

    /// The centre of the base of the player's box.
    pub fn feet(&self) -> DVec3 {
        self.body.feet()
    }

    /// Whether the last step ended on a block.
    pub fn is_on_ground(&self) -> bool {
        self.on_ground
    }

    /// Whether the player's box overlaps `block`.
    pub fn overlaps(&self, block: BlockPos) -> bool {
        self.body.blocks().contains(block)
    }

    /// The speed of flight, in blocks a second.
    pub fn flight_speed(&self) -> f64 {
        self.flight_speed
    }

    /// Sets the speed of flight, within 2 to 8,192 blocks a second.
    pub fn set_flight_speed(&mut self, speed: f64) {
        self.flight_speed = FLIGHT_SPEEDS[0].max(speed).min(FLIGHT_SPEEDS[1]);
    }

    /// Moves for [`STEP_SECONDS`], looking along the unit vector `forward`.
    pub fn step(&mut self, intent: Intent, forward: DVec3, blocks: &mut impl Blocks) {
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        let ahead = if self.flying { forward } else { DVec3::Y.cross(right) };
        let heading = (ahead * intent.ahead + right * intent.right).normalize_or_zero();
        let climb = f64::from(intent.jump) - f64::from(intent.shift);
        let waist = BlockPos::containing(self.feet() + DVec3::Y * WADING_BLOCKS);

        let velocity = if self.flying {
            self.rise_speed = 0.0;
            (heading + DVec3::Y * climb).normalize_or_zero() * self.flight_speed
        } else if blocks(waist) == Some(Class::Liquid) {
            let wanted = if climb == 0.0 { -SINK_SPEED } else { climb * SWIM_SPEED };
            self.rise_speed += (wanted - self.rise_speed) * WATER_DRAG;
            let head = BlockPos::containing(self.feet() + DVec3::Y * EYE_BLOCKS);
            if intent.jump && self.at_wall && blocks(head).is_none() {
                self.rise_speed = CLIMB_OUT_SPEED;
            }
            heading * SWIM_SPEED + DVec3::Y * self.rise_speed
        } else {
            let before = if intent.jump && self.on_ground { JUMP_SPEED } else { self.rise_speed };
            self.rise_speed = (before - GRAVITY * STEP_SECONDS).max(-FASTEST_FALL);
            // Using the step's mean speed integrates gravity exactly.
            heading * if intent.shift { SPRINT_SPEED } else { WALK_SPEED }
                + DVec3::Y * (before + self.rise_speed) / 2.0
        };
        let stopped = self.body.slide(velocity * STEP_SECONDS, blocks);
        (self.on_ground, self.at_wall) = (stopped.y && velocity.y < 0.0, stopped.x || stopped.z);
        if stopped.y {
            self.rise_speed = 0.0;
        }
    }
}
