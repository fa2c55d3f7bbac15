//! Input and real time in, a pose and edit requests out.

use std::f64::consts::FRAC_PI_2;

use farfield_profile::zone;
use farfield_storage::BlockPos;
use glam::DVec3;
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

use crate::body::is_solid;
use crate::keys::{Binding, Keys};
use crate::{Blocks, Command, EYE_BLOCKS, Pick, Player, STEP_SECONDS, pick};

/// The turn for one count of the mouse.
const RADIANS_PER_COUNT: f64 = 0.0025;
/// Just short of straight up or down, where the heading would be lost.
const STEEPEST_RADIANS: f64 = FRAC_PI_2 - 1e-4;
/// The factor on the speed of flight for one notch of the wheel.
const NOTCH: f64 = std::f64::consts::SQRT_2;
/// Time beyond this in one frame is skipped, so that a stall does not cause another.
const LONGEST_FRAME_SECONDS: f64 = 2.0;

/// Where the eye is and where it looks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// In blocks.
    pub eye: DVec3,
    /// A unit vector.
    pub forward: DVec3,
}

/// A change that the player asks of the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditRequest {
    /// Turn this block into air.
    Break(BlockPos),
    /// Put the block of the chosen slot here.
    Place(BlockPos),
}

/// One player at the controls.
#[derive(Debug)]
pub struct Game {
    /// The body.
    pub player: Player,
    /// The chosen building block, 0 to 8.
    pub slot: usize,
    keys: Keys,
    /// From north, to the east.
    yaw_radians: f64,
    pitch_radians: f64,
    /// Where the feet were one step ago.
    previous_feet: DVec3,
    /// Time that has passed and has not been stepped yet.
    owed_seconds: f64,
    /// Where a player is put back who falls below a height.
    rescue: Option<(DVec3, f64)>,
}

impl Game {
    /// A game in which `player` looks along `forward`.
    pub fn new(player: Player, forward: DVec3) -> Self {
        let forward = forward.normalize_or(DVec3::NEG_Z);
        Self {
            player,
            slot: 0,
            keys: Keys::default(),
            yaw_radians: forward.x.atan2(0.0 - forward.z),
            pitch_radians: forward
                .y
                .clamp(-1.0, 1.0)
                .asin()
                .clamp(-STEEPEST_RADIANS, STEEPEST_RADIANS),
            previous_feet: player.feet(),
            owed_seconds: 0.0,
            rescue: None,
        }
    }

    /// From now on, a player who falls below `lowest_y` is put back at `feet`.
    pub fn set_rescue(&mut self, feet: DVec3, lowest_y: f64) {
        self.rescue = Some((feet, lowest_y));
    }

    /// Takes a key's press or release, and passes on what it asks of the window.
    pub fn key(&mut self, key: KeyCode, pressed: bool) -> Option<Command> {
        match self.keys.set(key, pressed)? {
            Binding::Window(command) => return Some(command),
            Binding::ToggleFlight => self.player.flying ^= true,
            Binding::Slot(slot) => self.slot = slot,
        }
        None
    }

    /// Lets go of every key, as when the window loses focus.
    pub fn release_keys(&mut self) {
        self.keys = Keys::default();
    }

    /// Turns by a motion of the mouse, to the right and down.
    pub fn look(&mut self, [right, down]: [f64; 2]) {
        self.yaw_radians += right * RADIANS_PER_COUNT;
        self.pitch_radians = (self.pitch_radians - down * RADIANS_PER_COUNT)
            .clamp(-STEEPEST_RADIANS, STEEPEST_RADIANS);
    }

    /// Changes the speed of flight by notches of the wheel.
    pub fn wheel(&mut self, notches: f64) {
        self.player.set_flight_speed(self.player.flight_speed() * NOTCH.powf(notches));
    }

    /// What a click asks of the world.
    pub fn click(&self, button: MouseButton, blocks: &mut impl Blocks) -> Option<EditRequest> {
        let Pick { block, facing, .. } = self.target(blocks)?;
        let beside = BlockPos(block.0 + facing.normal().as_i64vec3());
        match button {
            MouseButton::Left => Some(EditRequest::Break(block)),
            MouseButton::Right if !self.player.overlaps(beside) && !is_solid(blocks(beside)) => {
                Some(EditRequest::Place(beside))
            }
            _ => None,
        }
    }

    /// The block under the crosshair.
    pub fn target(&self, blocks: &mut impl Blocks) -> Option<Pick> {
        let pose = self.pose();
        pick(pose.eye, pose.forward, blocks)
    }

    /// Runs the steps of physics that fall within the next `seconds`.
    pub fn advance(&mut self, seconds: f64, blocks: &mut impl Blocks) {
        let _zone = zone!("physics");
        self.owed_seconds += seconds.clamp(0.0, LONGEST_FRAME_SECONDS);
        while self.owed_seconds >= STEP_SECONDS {
            self.owed_seconds -= STEP_SECONDS;
            self.previous_feet = self.player.feet();
            self.player.step(self.keys.take_intent(), self.forward(), blocks);
            if let Some((feet, lowest_y)) = self.rescue
                && !self.player.flying
                && self.player.feet().y < lowest_y
                && let Some(mut rescued) = Player::new(feet, blocks)
            {
                rescued.set_flight_speed(self.player.flight_speed());
                (self.player, self.previous_feet) = (rescued, rescued.feet());
            }
        }
    }

    /// The view, between the last two steps.
    pub fn pose(&self) -> Pose {
        let moved = (self.player.feet() - self.previous_feet) * (self.owed_seconds / STEP_SECONDS);
        Pose { eye: self.previous_feet + moved + DVec3::Y * EYE_BLOCKS, forward: self.forward() }
    }

    fn forward(&self) -> DVec3 {
        let ((east, north), (up, level)) =
            (self.yaw_radians.sin_cos(), self.pitch_radians.sin_cos());
        DVec3::new(east * level, up, -north * level)
    }
}
