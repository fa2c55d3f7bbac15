//! The egui integration: takes pointer events, and produces the triangles of the HUD and panel.

use std::time::{Duration, Instant};

use egui::{ClippedPrimitive, Context, Event, Pos2, Rect, TexturesDelta, ViewportId};
use farfield_engine::Settings;
use farfield_profile::zone;
use winit::event::WindowEvent;
use winit::window::Window;

use super::hud;
use super::panel::Panel;
use super::session::Session;
use crate::terminal::say;

const NOTICE_TIME: Duration = Duration::from_secs(5);

/// The tessellated overlay of one frame.
pub(super) struct Shapes {
    pub(super) meshes: Vec<ClippedPrimitive>,
    pub(super) textures: TexturesDelta,
    pub(super) pixels_per_point: f32,
}

impl Drop for Shapes {
    fn drop(&mut self) {
        // egui requires texture updates to be applied or cleared. Some remain only after a failed
        // frame.
        self.textures.clear();
    }
}

pub(super) struct Overlay {
    pub(super) panel: Panel,
    /// A shader's compile error, shown until the shaders compile again.
    pub(super) shader_error: Option<String>,
    context: Context,
    input: egui_winit::State,
    started: Instant,
    pointer: Pos2,
    notice: Option<(String, Instant)>,
}

impl Overlay {
    pub(super) fn new(window: &Window) -> Self {
        let context = Context::default();
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(|style| style.interaction.selectable_labels = false);
        let input = egui_winit::State::new(
            context.clone(),
            ViewportId::ROOT,
            window,
            Some(window.scale_factor() as f32),
            None,
            None,
        );
        Self {
            panel: Panel::default(),
            shader_error: None,
            context,
            input,
            started: Instant::now(),
            pointer: Pos2::ZERO,
            notice: None,
        }
    }

    /// Shows a line for a few seconds, and writes it to standard error.
    pub(super) fn notify(&mut self, text: String) {
        if self.notice.as_ref().is_none_or(|(shown, _)| *shown != text) {
            say(&text);
        }
        self.notice = Some((text, Instant::now()));
    }

    /// Passes an event to egui while the mouse is not grabbed. Returns whether the event is the
    /// panel's: a key while text is typed, or anything else while the pointer is over the panel.
    pub(super) fn on_event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        let is_key = matches!(event, WindowEvent::KeyboardInput { .. });
        if is_key && !(self.panel.open && self.panel.controls.is_typing) {
            return false;
        }
        if let WindowEvent::CursorMoved { position, .. } = event {
            self.pointer =
                Pos2::new(position.x as f32, position.y as f32) / self.context.pixels_per_point();
        }
        let _ = self.input.on_window_event(window, event);
        let layer = self.context.layer_id_at(self.pointer).filter(|_| self.panel.open);
        is_key || layer.is_some_and(|layer| layer.order != egui::Order::Background)
    }

    /// Lays out one frame. The panel's controls change `settings`.
    pub(super) fn lay_out(
        &mut self,
        session: &mut Session,
        settings: &mut Settings,
        window: &Window,
        is_grabbed: bool,
    ) -> Shapes {
        let _zone = zone!("overlay");
        // `take_egui_input` asks the display for the window's size, and panics if the display is lost.
        let (mut input, scale) = (self.input.egui_input_mut().take(), window.scale_factor() as f32);
        input.time = Some(self.started.elapsed().as_secs_f64());
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale);
        // Use the picture's size, which lags behind the window's during a resize.
        let points = settings.size.map(|pixels| pixels as f32 / scale);
        input.screen_rect = Some(Rect::from_min_size(Pos2::ZERO, points.into()));
        // An egui slider misses a press that is released in the same frame, so the events after a
        // press are deferred to the next frame.
        let is_press = |event: &Event| matches!(event, Event::PointerButton { pressed: true, .. });
        if let Some(press) = input.events.iter().position(is_press) {
            self.input.egui_input_mut().events = input.events.split_off(press + 1);
        }
        self.notice.take_if(|(_, since)| since.elapsed() > NOTICE_TIME);
        let lasting = session.persistence.failure().or(self.shader_error.clone());
        let notice = lasting.or(self.notice.clone().map(|(text, _)| text));

        let output = self.context.run_ui(input, |ui| {
            let help = !is_grabbed && !self.panel.open;
            let room = hud::draw(ui.painter(), session, notice.as_deref(), help);
            self.panel.show(ui.ctx(), room, session, settings);
        });
        if let Some(Err(why)) =
            self.panel.controls.destination.take().map(|text| session.go_to(&text))
        {
            self.notify(why);
        }
        let pixels_per_point = output.pixels_per_point;
        let meshes = self.context.tessellate(output.shapes, pixels_per_point);
        Shapes { meshes, textures: output.textures_delta, pixels_per_point }
    }
}
