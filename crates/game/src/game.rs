//! Turns input and elapsed time into the camera's pose and requests for edits.

use std::f64::consts::FRAC_PI_2;

use farfield_profile::zone;
use farfield_storage::BlockPos;
use glam::DVec3;
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

use crate::body::is_solid;
use crate::keys::{Binding, Keys};
use crate::{Blocks, Command, EYE_BLOCKS, Pick, Player, STEP_SECONDS, pick};

/// Mouse sensitivity.
const RADIANS_PER_COUNT: f64 = 0.0025;
/// The pitch limit, just short of vertical, where the yaw would be undefined.
const STEEPEST_RADIANS: f64 = FRAC_PI_2 - 1e-4;
/// The factor by which one notch of the wheel changes the flight speed.
const NOTCH: f64 = std::f64::consts::SQRT_2;
/// Time beyond this in one frame is skipped, so that a stall does not cause another.
const LONGEST_FRAME_SECONDS: f64 = 2.0;

/// Where the eye is and where it looks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// The eye's position, in blocks.
    pub eye: DVec3,
    /// The unit direction of view.
    pub forward: DVec3,
}

/// A change that the player asks of the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditRequest {
    /// Turn this block into air.
    Break(BlockPos),
    /// Put the block in the selected hotbar slot here.
    Place(BlockPos),
}

/// A player, with the state of the controls and the fixed-timestep clock.
#[derive(Debug)]
pub struct Game {
    /// The player's physical state.
    pub player: Player,
    /// The selected hotbar slot, 0 to 8.
    pub hotbar_slot: usize,
    keys: Keys,
    /// The yaw, from north towards east.
    yaw_radians: f64,
    pitch_radians: f64,
    /// Where the feet were one step ago.
    previous_feet: DVec3,
    /// The fixed-timestep accumulator: time that has passed but has not been simulated.
    accumulator_seconds: f64,
    /// The respawn point, and the height below which a falling player respawns.
    respawn: Option<(DVec3, f64)>,
}

impl Game {
    /// A game in which `player` looks along `forward`.
    pub fn new(player: Player, forward: DVec3) -> Self {
        let forward = forward.normalize_or(DVec3::NEG_Z);
        Self {
            player,
            hotbar_slot: 0,
            keys: Keys::default(),
            yaw_radians: forward.x.atan2(0.0 - forward.z),
            pitch_radians: forward
                .y
                .clamp(-1.0, 1.0)
                .asin()
                .clamp(-STEEPEST_RADIANS, STEEPEST_RADIANS),
            previous_feet: player.feet(),
            accumulator_seconds: 0.0,
            respawn: None,
        }
    }

    /// From now on, a player who falls below `lowest_y` is put back at `feet`.
    pub fn set_respawn(&mut self, feet: DVec3, lowest_y: f64) {
        self.respawn = Some((feet, lowest_y));
    }

    /// Puts the player at rest at `feet`, or in the first free space above it. Returns whether there is any.
    pub fn teleport(&mut self, feet: DVec3, blocks: &mut impl Blocks) -> bool {
        let Some(mut moved) = Player::new(feet, blocks) else { return false };
        moved.flying = self.player.flying;
        moved.set_flight_speed(self.player.flight_speed());
        (self.player, self.previous_feet) = (moved, moved.feet());
        true
    }

    /// Handles a key's press or release. Returns the command for the window, if the key has one.
    pub fn key(&mut self, key: KeyCode, pressed: bool) -> Option<Command> {
        match self.keys.set(key, pressed)? {
            Binding::Window(command) => return Some(command),
            Binding::ToggleFlight => self.player.flying ^= true,
            Binding::HotbarSlot(slot) => self.hotbar_slot = slot,
        }
        None
    }

    /// Releases every key, as when the window loses focus.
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

    /// The edit that a click requests, if any.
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
        self.accumulator_seconds += seconds.clamp(0.0, LONGEST_FRAME_SECONDS);
        while self.accumulator_seconds >= STEP_SECONDS {
            self.accumulator_seconds -= STEP_SECONDS;
            self.previous_feet = self.player.feet();
            self.player.step(self.keys.take_intent(), self.forward(), blocks);
            if let Some((feet, lowest_y)) = self.respawn
                && !self.player.flying
                && self.player.feet().y < lowest_y
            {
                self.teleport(feet, blocks);
            }
        }
    }

    /// The camera's pose, interpolated between the last two physics steps.
    pub fn pose(&self) -> Pose {
        let moved =
            (self.player.feet() - self.previous_feet) * (self.accumulator_seconds / STEP_SECONDS);
        Pose { eye: self.previous_feet + moved + DVec3::Y * EYE_BLOCKS, forward: self.forward() }
    }

    fn forward(&self) -> DVec3 {
        let ((east, north), (up, level)) =
            (self.yaw_radians.sin_cos(), self.pitch_radians.sin_cos());
        DVec3::new(east * level, up, -north * level)
    }
}
