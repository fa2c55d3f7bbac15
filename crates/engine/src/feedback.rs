//! What drawn frames tell streaming: how the camera moves, and what hides nodes.

use farfield_gpu::FRAMES_IN_FLIGHT;
use farfield_stream::{Motion, Viewer};
use farfield_view::Camera;
use glam::{DQuat, DVec3};

#[derive(Default)]
pub(crate) struct Feedback {
    /// The camera of the last frame, and its step from the frame before.
    last: Option<(Camera, Motion)>,
    pub(crate) motion: Motion,
    /// The viewer and the version of the draw list whose depths were last asked for.
    pub(crate) depths_of: Option<(Viewer, u64)>,
    /// Which submissions in flight read back their depths.
    pub(crate) awaited: [bool; FRAMES_IN_FLIGHT],
}

impl Feedback {
    /// Notes the camera of the next frame. A step counts as motion only if it resembles the one
    /// before, so a jump predicts nothing.
    pub(crate) fn follow(&mut self, camera: &Camera) {
        let (last, before) = self.last.unwrap_or((*camera, Motion::default()));
        let turn = DQuat::from_rotation_arc(last.forward.normalize(), camera.forward.normalize())
            .to_scaled_axis();
        let step = Motion { velocity: camera.eye - last.eye, turn };
        let if_steady = |now: DVec3, before: DVec3| {
            if now.distance(before) < now.length() / 2.0 { now } else { DVec3::ZERO }
        };
        self.motion = Motion {
            velocity: if_steady(step.velocity, before.velocity),
            turn: if_steady(step.turn, before.turn),
        };
        self.last = Some((*camera, step));
    }

    /// Forgets all motion, as for a camera that has always been here.
    pub(crate) fn rest_at(&mut self, camera: &Camera) {
        (self.last, self.motion) = (Some((*camera, Motion::default())), Motion::default());
    }
}
