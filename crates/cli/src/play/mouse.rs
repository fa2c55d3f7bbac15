//! Grabs the mouse for mouse look.

use winit::window::{CursorGrabMode, Window};

use crate::terminal::warn;

#[derive(Default)]
pub(super) struct Mouse {
    grab: Option<CursorGrabMode>,
    /// The last motion event, kept until its duplicate arrives. See [`Self::filter`].
    last_motion: Option<[f64; 2]>,
}

impl Mouse {
    pub(super) fn is_grabbed(&self) -> bool {
        self.grab.is_some()
    }

    pub(super) fn grab(&mut self, window: &Window) {
        let modes = [CursorGrabMode::Locked, CursorGrabMode::Confined];
        let mode = modes.into_iter().find(|mode| window.set_cursor_grab(*mode).is_ok());
        if mode.is_none() {
            warn("the display does not let the mouse be held, so it can leave the window");
        }
        (self.grab, self.last_motion) = (mode.or(Some(CursorGrabMode::None)), None);
        window.set_cursor_visible(false);
    }

    pub(super) fn free(&mut self, window: &Window) {
        if self.grab.take().is_some() {
            // This fails only if the window is gone, and then the mouse is free already.
            let _ = window.set_cursor_grab(CursorGrabMode::None);
            window.set_cursor_visible(true);
        }
    }

    /// Returns `motion` if it should turn the view. X11 reports each motion twice while the mouse
    /// is confined, so the duplicate is dropped.
    pub(super) fn filter(&mut self, motion: [f64; 2]) -> Option<[f64; 2]> {
        let echoes = cfg!(all(unix, not(target_os = "macos")));
        if self.grab? == CursorGrabMode::Confined && echoes {
            if self.last_motion.take() == Some(motion) {
                return None;
            }
            self.last_motion = Some(motion);
        }
        Some(motion)
    }
}
