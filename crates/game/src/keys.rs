//! The key bindings. Keys are physical, so WASD is in the same place on every layout.

use winit::keyboard::KeyCode;

/// How the player wants to move in one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Intent {
    /// 1 forwards, −1 backwards.
    pub ahead: f64,
    /// 1 to the right, −1 to the left.
    pub right: f64,
    /// Jump, or rise in water and in flight.
    pub jump: bool,
    /// Sprint, or descend in water and in flight.
    pub shift: bool,
}

/// What a key asks of the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Save and leave.
    Quit,
    /// Release the mouse.
    FreeMouse,
    /// Write the picture to a file.
    Screenshot,
    /// Show or hide the overlay.
    ToggleOverlay,
    /// Freeze or unfreeze culling and streaming.
    ToggleFreeze,
}

/// What the press of a key does.
pub(crate) enum Binding {
    Window(Command),
    ToggleFlight,
    HotbarSlot(usize),
}

const HOTBAR_KEYS: [KeyCode; 9] = {
    use KeyCode::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]
};

/// The keys that are down.
#[derive(Debug, Default)]
pub(crate) struct Keys {
    held: Vec<KeyCode>,
    /// The keys pressed since the last step, so that a tap between two steps is not lost.
    tapped: Vec<KeyCode>,
}

impl Keys {
    /// Records a key's press or release, and returns the binding of a new press. Auto-repeats are
    /// ignored.
    pub(crate) fn set(&mut self, key: KeyCode, pressed: bool) -> Option<Binding> {
        if !pressed {
            self.held.retain(|other| *other != key);
            return None;
        } else if self.held.contains(&key) {
            return None;
        }
        self.held.push(key);
        self.tapped.push(key);
        let control = [KeyCode::ControlLeft, KeyCode::ControlRight];
        Some(match key {
            KeyCode::KeyQ if control.iter().any(|key| self.held.contains(key)) => {
                Binding::Window(Command::Quit)
            }
            KeyCode::Escape => Binding::Window(Command::FreeMouse),
            KeyCode::F2 => Binding::Window(Command::Screenshot),
            KeyCode::F3 => Binding::Window(Command::ToggleOverlay),
            KeyCode::F4 => Binding::Window(Command::ToggleFreeze),
            KeyCode::KeyF => Binding::ToggleFlight,
            _ => Binding::HotbarSlot(HOTBAR_KEYS.iter().position(|slot| *slot == key)?),
        })
    }

    /// The intent for the next step.
    pub(crate) fn take_intent(&mut self) -> Intent {
        let tapped = std::mem::take(&mut self.tapped);
        let down = |key| self.held.contains(&key) || tapped.contains(&key);
        Intent {
            ahead: f64::from(down(KeyCode::KeyW)) - f64::from(down(KeyCode::KeyS)),
            right: f64::from(down(KeyCode::KeyD)) - f64::from(down(KeyCode::KeyA)),
            jump: down(KeyCode::Space),
            shift: down(KeyCode::ShiftLeft) || down(KeyCode::ShiftRight),
        }
    }
}
