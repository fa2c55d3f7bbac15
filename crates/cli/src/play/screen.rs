//! The window and its swapchain: draws and presents each frame.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use farfield_engine::output::write_png;
use farfield_engine::{Camera, Gpu};
use farfield_files::Guard;
use farfield_gpu::{PresentMode, Swapchain};
use winit::dpi::PhysicalSize;
use winit::window::Window;

use super::overlay::Overlay;
use super::painter::Painter;
use super::scale::render_scale;
use super::session::Session;
use super::shaders::Watcher;
use crate::Error;
use crate::terminal::warn;

/// The swapchain is recreated once the window's size has been stable for this long. Until then the
/// old picture is stretched.
const RESIZE_DEBOUNCE: Duration = Duration::from_millis(100);
const TITLE_PERIOD: Duration = Duration::from_millis(500);

pub(super) struct Screen {
    pub(super) overlay: Overlay,
    pub(super) hidden: bool,
    pub(super) wants_screenshot: bool,
    pub(super) window: Arc<Window>,
    gpu: Arc<Gpu>,
    swapchain: Swapchain,
    painter: Painter,
    frozen: Option<Camera>,
    /// Set while winit waits for a Wayland frame callback that cannot come, because the present that
    /// would have asked for it failed. winit sends no redraw until another present succeeds.
    pub(super) is_redraw_stalled: bool,
    /// The size that the window last reported, and when.
    resized: ([u32; 2], Instant),
    titled: Instant,
    next_title: Option<String>,
}

impl Screen {
    /// Shows `window`, which is still hidden, at `size`.
    pub(super) fn open(
        window: Arc<Window>,
        gpu: &Arc<Gpu>,
        mode: PresentMode,
        size: [u32; 2],
    ) -> Result<Self, Error> {
        // If the size cannot be set at once, an event reports it.
        let _ = window.request_inner_size(PhysicalSize::<u32>::from(size));
        window.set_visible(true);
        let swapchain = Swapchain::new(gpu, &window, mode)?;
        if swapchain.mode() != mode {
            warn("this display lacks that --present-mode, so frames wait for it (fifo)");
        }
        Ok(Self {
            overlay: Overlay::new(&window),
            hidden: false,
            wants_screenshot: false,
            resized: (window.inner_size().into(), Instant::now()),
            window,
            gpu: Arc::clone(gpu),
            swapchain,
            painter: Painter::new(gpu)?,
            frozen: None,
            is_redraw_stalled: false,
            titled: Instant::now(),
            next_title: None,
        })
    }

    pub(super) fn note_resize(&mut self, size: [u32; 2]) {
        self.resized = (size, Instant::now());
    }

    fn reload_shaders(&mut self, session: &mut Session) -> Result<(), Error> {
        let compiled = session.shaders.as_ref().and_then(Watcher::take);
        let Some(compiled) = compiled else { return Ok(()) };
        self.overlay.shader_error = compiled.as_ref().err().inspect(|why| warn(why)).cloned();
        if let Ok(shaders) = compiled {
            self.gpu.replace_shaders(shaders);
            session.engine.reload_shaders()?;
            self.painter.reload_shaders()?;
            self.overlay.notify("the shaders are reloaded".into());
        }
        Ok(())
    }

    /// Waits for the GPU and acquires a swapchain image, which is all the waiting that a frame
    /// does. Returns the image's size, or `None` if the window is hidden or has no area.
    pub(super) fn wait_for_image(&mut self) -> Result<Option<[u32; 2]>, Error> {
        let (window_size, since) = self.resized;
        if since.elapsed() >= RESIZE_DEBOUNCE
            || window_size.contains(&0)
            || self.swapchain.size().is_none()
        {
            self.swapchain.fit(window_size)?;
        }
        let is_seen = !self.hidden && self.window.is_minimized() != Some(true);
        let has_image = is_seen && self.swapchain.acquire()?;
        Ok(self.swapchain.size().filter(|_| has_image))
    }

    /// Presents the frame. Under FIFO, winit then holds redraws back until the compositor asks for a
    /// frame, so that a hidden window never blocks in the driver. The other modes must not be paced.
    fn present(&mut self) -> Result<(), Error> {
        let is_paced = self.swapchain.mode() == PresentMode::Fifo;
        if is_paced {
            self.window.pre_present_notify();
        }
        self.is_redraw_stalled = !self.swapchain.present()? && is_paced;
        Ok(())
    }

    /// Draws and presents a frame. Returns false if the window is hidden or has no area.
    pub(super) fn frame(&mut self, session: &mut Session, is_grabbed: bool) -> Result<bool, Error> {
        // `set_title` panics if the display is lost, so it runs right after winit has polled for
        // events.
        if let Some(title) = self.next_title.take() {
            self.window.set_title(&title);
        }
        // The image is already acquired, unless the system itself asked for this redraw.
        let Some(size) = self.wait_for_image()? else { return Ok(false) };

        self.reload_shaders(session)?;
        let mut settings = session.engine.settings().clone();
        settings.size = size;
        let scale = render_scale(self.gpu.adapter().kind, size);
        if session.chooses_scale && std::mem::replace(&mut settings.render_scale, scale) != scale {
            let text = format!(
                "drawing at {scale} of the window's size: --render-scale sets another share"
            );
            self.overlay.notify(text);
        }
        let shapes = self.overlay.lay_out(session, &mut settings, &self.window, is_grabbed);
        if settings != *session.engine.settings()
            && let Err(error) = session.engine.set_settings(settings)
        {
            self.overlay.notify(error.to_string());
        }
        let camera = session.camera();
        self.frozen = self.overlay.panel.controls.frozen.then(|| self.frozen.unwrap_or(camera));
        session.engine.freeze(self.frozen);
        session.engine.count_pixels(self.overlay.panel.open);
        session.engine.time_passes(self.overlay.panel.open);

        session.engine.draw_then(&camera, |recorder, picture| {
            self.painter.paint(recorder, picture, shapes)?;
            self.swapchain.record(recorder, picture)
        })?;
        self.present()?;
        while let Some(stats) = session.engine.take_finished() {
            self.overlay.panel.note_frame(stats);
        }
        if std::mem::take(&mut self.wants_screenshot) {
            let (picture, path) = (session.engine.picture(&camera)?.0, screenshot_path());
            let allowed = Guard::default().check_place(&path);
            let saved = allowed.and_then(|()| write_png(&path, &picture));
            let saved = saved.map(|()| format!("saved {}", path.display()));
            self.overlay.notify(saved.unwrap_or_else(|error| error.to_string()));
        }
        if self.titled.elapsed() >= TITLE_PERIOD {
            let ([width, height], feet) = (size, session.game.player.feet().floor().as_i64vec3());
            let (x, y, z, rate) = (feet.x, feet.y, feet.z, self.overlay.panel.frames_per_second());
            self.next_title =
                Some(format!("farfield - {x},{y},{z} - {width}x{height} - {rate:.0} fps"));
            self.titled = Instant::now();
        }
        self.gpu.check_validation()?;
        Ok(true)
    }
}

/// The first unused screenshot name in the working folder.
fn screenshot_path() -> PathBuf {
    let mut names = (1_u64..).map(|n| PathBuf::from(format!("farfield-{n:04}.png")));
    names.find(|path| path.symlink_metadata().is_err()).expect("the numbers do not run out")
}
