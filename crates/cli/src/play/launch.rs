//! Starts a game. The GPU must be able to present to the window, and winit creates windows only
//! inside its event loop. So the loop starts first, with a hidden window, and then the game loads.

use std::sync::Arc;

use farfield_engine::{Gpu, GpuOptions};
use farfield_gpu::PresentMode;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use super::screen::Screen;
use super::session::Session;
use super::window::App;
use crate::Error;

/// A game that has ended.
pub(super) struct Ended {
    pub(super) gpu: Arc<Gpu>,
    pub(super) session: Session,
    /// The number of frames drawn, or the failure that ended the game.
    pub(super) frames: Result<u64, Error>,
}

struct Launcher<'a, F> {
    device: &'a GpuOptions,
    mode: PresentMode,
    start: Option<F>,
    started: Option<Result<(Arc<Gpu>, App), Error>>,
}

/// Opens a window and a GPU for it, calls `start` to load the game, and plays until the player
/// quits. An error means that the game never started.
pub(super) fn run(
    events: EventLoop<()>,
    device: &GpuOptions,
    mode: PresentMode,
    start: impl FnOnce(&Arc<Gpu>) -> Result<Session, Error>,
) -> Result<Ended, Error> {
    let mut launcher = Launcher { device, mode, start: Some(start), started: None };
    let ended = events.run_app(&mut launcher);
    let ended = ended.map_err(|cause| Error::Window(format!("the display was lost: {cause}")));
    let Some(started) = launcher.started else {
        return ended.and(Err(Error::Window("the display never allowed a window".into())));
    };
    let (gpu, app) = started?;
    let (session, frames) = app.finish();
    Ok(Ended { gpu, session, frames: frames.and_then(|frames| ended.map(|()| frames)) })
}

impl<F: FnOnce(&Arc<Gpu>) -> Result<Session, Error>> Launcher<'_, F> {
    fn launch(&self, events: &ActiveEventLoop, start: F) -> Result<(Arc<Gpu>, App), Error> {
        let attributes = Window::default_attributes().with_title("farfield").with_visible(false);
        let window = events.create_window(attributes);
        let window = window.map_err(|e| Error::Window(format!("cannot open a window: {e}")))?;
        let gpu = Gpu::for_window(self.device, &window)?;
        let session = start(&gpu)?;
        let size = session.engine.settings().size;
        let screen = Screen::open(Arc::new(window), &gpu, self.mode, size)?;
        Ok((gpu, App::new(session, screen)))
    }

    fn app(&mut self) -> Option<&mut App> {
        self.started.as_mut()?.as_mut().ok().map(|(_, app)| app)
    }
}

impl<F: FnOnce(&Arc<Gpu>) -> Result<Session, Error>> ApplicationHandler for Launcher<'_, F> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(start) = self.start.take() {
            self.started = Some(self.launch(events, start).inspect_err(|_| events.exit()));
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(app) = self.app() {
            app.window_event(events, event);
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let Some(app) = self.app() {
            app.device_event(&event);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if let Some(app) = self.app() {
            app.about_to_wait(events);
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(app) = self.app() {
            app.close_window();
        }
    }
}
