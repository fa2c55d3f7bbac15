//! The event loop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use farfield_engine::{Error, Gpu};
use farfield_game::Command;
use farfield_gpu::PresentMode;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, KeyEvent, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{Key, NamedKey, PhysicalKey};
use winit::window::WindowId;

use super::mouse::Mouse;
use super::screen::Screen;
use super::session::Session;
use crate::signals::QuitRequest;

/// How often the game goes on while nothing can be drawn.
const IDLE_TICK: Duration = Duration::from_millis(30);
/// The travel of a touchpad that counts as a notch of the wheel.
const NOTCH_PIXELS: f64 = 50.0;

struct App<'a> {
    gpu: &'a Arc<Gpu>,
    mode: PresentMode,
    session: &'a mut Session,
    screen: Option<Screen>,
    mouse: Mouse,
    quit: QuitRequest,
    last_tick: Instant,
    next_draw: Instant,
    frames: u64,
    failure: Option<Error>,
}

/// Plays until the player quits, and returns the number of frames drawn.
pub(super) fn run(
    events: EventLoop<()>,
    gpu: &Arc<Gpu>,
    mode: PresentMode,
    session: &mut Session,
) -> Result<u64, Error> {
    let (mouse, quit, last_tick) = (Mouse::default(), QuitRequest::catch(), Instant::now());
    let mut app = App {
        gpu,
        mode,
        session,
        screen: None,
        mouse,
        quit,
        last_tick,
        next_draw: last_tick,
        frames: 0,
        failure: None,
    };
    let ended = events.run_app(&mut app);
    app.failure.map_or(Ok(()), Err)?;
    ended.map_err(|cause| Error::Window(format!("the display was lost: {cause}")))?;
    Ok(app.frames)
}

impl App<'_> {
    fn fail(&mut self, events: &ActiveEventLoop, error: Error) {
        self.failure.get_or_insert(error);
        events.exit();
    }

    fn draw(&mut self, events: &ActiveEventLoop) {
        let Some(screen) = self.screen.as_mut().filter(|_| !events.exiting()) else { return };
        match screen.frame(self.session, self.mouse.is_grabbed()) {
            Ok(true) => self.frames += 1,
            Ok(false) => self.next_draw = Instant::now() + IDLE_TICK,
            Err(error) => self.fail(events, error),
        }
    }

    /// Brings physics up to now, so that a key counts from when it arrived.
    fn tick(&mut self) {
        let now = Instant::now();
        self.session.advance(now - std::mem::replace(&mut self.last_tick, now));
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.screen.is_none() {
            match Screen::open(events, self.gpu, self.mode, self.session.engine.settings().size) {
                Ok(screen) => (self.screen, self.last_tick) = (Some(screen), Instant::now()),
                Err(error) => self.fail(events, error),
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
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
            // With the focus comes a press for each key that is down, in no useful order and ahead
            // of the real ones. Only modifiers are taken from those: other keys repeat.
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
                Some(Command::ToggleFreeze) => screen.overlay.panel.frozen ^= true,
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

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta } = event
            && let Some(motion) = self.mouse.filter(delta.into())
        {
            self.session.game.look(motion);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.tick();
        if self.quit.is_made() {
            events.exit();
        }
        // A compositor holds the request back while the window is hidden, and the game goes on.
        if let Some(screen) = self.screen.as_ref().filter(|_| Instant::now() >= self.next_draw) {
            screen.window.request_redraw();
        }
        events.set_control_flow(ControlFlow::wait_duration(IDLE_TICK));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface goes while the display is still connected.
        self.screen = None;
    }
}
