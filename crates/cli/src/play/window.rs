//! The window's events, and when frames are drawn.

use std::time::{Duration, Instant};

use farfield_game::Command;
use winit::event::{DeviceEvent, KeyEvent, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::{Key, NamedKey, PhysicalKey};

use super::mouse::Mouse;
use super::screen::Screen;
use super::session::Session;
use crate::Error;
use crate::signals::QuitRequest;

/// The interval between physics updates while nothing can be drawn.
const IDLE_TICK: Duration = Duration::from_millis(30);
/// The travel of a touchpad that counts as a notch of the wheel.
const NOTCH_PIXELS: f64 = 50.0;

pub(super) struct App {
    session: Session,
    screen: Option<Screen>,
    mouse: Mouse,
    quit: QuitRequest,
    last_tick: Instant,
    next_draw: Instant,
    frames: u64,
    failure: Option<Error>,
}

impl App {
    pub(super) fn new(session: Session, screen: Screen) -> Self {
        Self {
            session,
            screen: Some(screen),
            mouse: Mouse::default(),
            quit: QuitRequest::catch(),
            last_tick: Instant::now(),
            next_draw: Instant::now(),
            frames: 0,
            failure: None,
        }
    }

    /// The session, and the number of frames drawn or the failure that ended the game.
    pub(super) fn finish(self) -> (Session, Result<u64, Error>) {
        (self.session, self.failure.map_or(Ok(self.frames), Err))
    }

    fn fail(&mut self, events: &ActiveEventLoop, error: Error) {
        self.failure.get_or_insert(error);
        events.exit();
    }

    fn draw(&mut self, events: &ActiveEventLoop) {
        let Some(screen) = self.screen.as_mut().filter(|_| !events.exiting()) else { return };
        match screen.frame(&mut self.session, self.mouse.is_grabbed()) {
            Ok(true) => self.frames += 1,
            Ok(false) => self.next_draw = Instant::now() + IDLE_TICK,
            Err(error) => self.fail(events, error),
        }
    }

    /// Advances physics to the present, so that a key press takes effect from when it arrived.
    fn tick(&mut self) {
        let now = Instant::now();
        self.session.advance(now - std::mem::replace(&mut self.last_tick, now));
    }

    /// Waits for the GPU and the display, and only then asks for a redraw. The input that arrives
    /// during the wait is handled before that redraw, and so shows in its frame.
    fn prepare_frame(&mut self, events: &ActiveEventLoop) {
        let Some(screen) = self.screen.as_mut().filter(|_| !events.exiting()) else { return };
        match screen.wait_for_image() {
            Ok(Some(_)) if screen.is_redraw_stalled => self.draw(events),
            // A compositor withholds the redraw while the window is hidden. The game keeps running.
            Ok(Some(_)) => screen.window.request_redraw(),
            Ok(None) => self.next_draw = Instant::now() + IDLE_TICK,
            Err(error) => self.fail(events, error),
        }
    }

    pub(super) fn window_event(&mut self, events: &ActiveEventLoop, event: WindowEvent) {
        self.tick();
        if event == WindowEvent::RedrawRequested {
            return self.draw(events);
        }
        let Some(screen) = &mut self.screen else { return };
        let is_for_panel =
            !self.mouse.is_grabbed() && screen.overlay.on_event(&screen.window, &event);
        let game = &mut self.session.game;
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::Resized(size) => screen.note_resize(size.into()),
            WindowEvent::Occluded(hidden) => screen.hidden = hidden,
            WindowEvent::Focused(false) => {
                game.release_keys();
                self.mouse.free(&screen.window);
            }
            WindowEvent::KeyboardInput { .. } if is_for_panel => game.release_keys(),
            // On gaining focus, winit sends a synthetic press for each held key, in arbitrary
            // order. Only modifiers are taken from these, since other held keys repeat anyway.
            WindowEvent::KeyboardInput { is_synthetic: true, ref event, .. }
                if event.state.is_pressed()
                    && !matches!(
                        event.logical_key,
                        Key::Named(NamedKey::Control | NamedKey::Shift)
                    ) => {}
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. },
                ..
            } => match game.key(key, state.is_pressed()) {
                Some(Command::Quit) => events.exit(),
                Some(Command::FreeMouse) => self.mouse.free(&screen.window),
                Some(Command::Screenshot) => screen.wants_screenshot = true,
                Some(Command::ToggleOverlay) => screen.overlay.panel.open ^= true,
                Some(Command::ToggleFreeze) => screen.overlay.panel.controls.frozen ^= true,
                None => {}
            },
            _ if is_for_panel => {}
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => {
                if self.mouse.is_grabbed() {
                    self.session.click(button);
                } else {
                    self.mouse.grab(&screen.window);
                }
            }
            WindowEvent::MouseWheel { delta, .. } => game.wheel(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches.into(),
                MouseScrollDelta::PixelDelta(travel) => travel.y / NOTCH_PIXELS,
            }),
            _ => {}
        }
    }

    pub(super) fn device_event(&mut self, event: &DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta } = *event
            && let Some(motion) = self.mouse.filter(delta.into())
        {
            self.session.game.look(motion);
        }
    }

    pub(super) fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.tick();
        if self.quit.is_made() {
            events.exit();
        }
        if Instant::now() >= self.next_draw {
            self.prepare_frame(events);
        }
        events.set_control_flow(ControlFlow::wait_duration(IDLE_TICK));
    }

    /// Destroys the Vulkan surface, which must happen while the display is still connected.
    pub(super) fn close_window(&mut self) {
        self.screen = None;
    }
}
