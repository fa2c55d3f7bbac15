//! egui's side of the window: pointer events in, triangles out.

use std::time::{Duration, Instant};

use egui::{ClippedPrimitive, Context, Event, PointerButton, Pos2, RawInput, Rect, TexturesDelta};
use farfield_engine::Settings;
use farfield_profile::zone;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};

use super::hud;
use super::panel::Panel;
use super::session::Session;
use crate::terminal::say;

const NOTICE_TIME: Duration = Duration::from_secs(5);

/// What to draw over one picture.
pub(super) struct Shapes {
    pub(super) meshes: Vec<ClippedPrimitive>,
    pub(super) textures: TexturesDelta,
    pub(super) pixels_per_point: f32,
}

impl Drop for Shapes {
    fn drop(&mut self) {
        // egui insists that changes are applied or dismissed. Only a failed frame leaves any.
        self.textures.clear();
    }
}

pub(super) struct Overlay {
    pub(super) panel: Panel,
    context: Context,
    events: Vec<Event>,
    pointer: Pos2,
    notice: Option<(String, Instant)>,
    start: Instant,
}

impl Overlay {
    pub(super) fn new() -> Self {
        let (context, start) = (Context::default(), Instant::now());
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(|style| style.interaction.selectable_labels = false);
        Self {
            panel: Panel::default(),
            context,
            events: vec![],
            pointer: Pos2::ZERO,
            notice: None,
            start,
        }
    }

    /// Shows a line for a few seconds, and writes it to standard error.
    pub(super) fn notify(&mut self, text: String) {
        if self.notice.as_ref().is_none_or(|(shown, _)| *shown != text) {
            say(&text);
        }
        self.notice = Some((text, Instant::now()));
    }

    /// Takes an event of the free mouse, and says whether it was meant for the panel.
    pub(super) fn hear(&mut self, event: &WindowEvent) -> bool {
        let (modifiers, scale) = (egui::Modifiers::NONE, self.context.pixels_per_point());
        if let WindowEvent::CursorMoved { position, .. } = event {
            self.pointer = Pos2::new(position.x as f32, position.y as f32) / scale;
        }
        let layer = self.context.layer_id_at(self.pointer).filter(|_| self.panel.open);
        let is_over = layer.is_some_and(|layer| layer.order != egui::Order::Background);
        let pos = self.pointer;
        self.events.push(match *event {
            WindowEvent::CursorMoved { .. } => Event::PointerMoved(pos),
            WindowEvent::CursorLeft { .. } => Event::PointerGone,
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. }
                if is_over || !state.is_pressed() =>
            {
                let (button, pressed) = (PointerButton::Primary, state.is_pressed());
                Event::PointerButton { pos, button, pressed, modifiers }
            }
            WindowEvent::MouseWheel { delta, .. } if is_over => {
                let (unit, down) = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => (egui::MouseWheelUnit::Line, lines),
                    MouseScrollDelta::PixelDelta(by) => {
                        (egui::MouseWheelUnit::Point, by.y as f32 / scale)
                    }
                };
                let (delta, phase) = (egui::vec2(0.0, down), egui::TouchPhase::Move);
                Event::MouseWheel { unit, delta, phase, modifiers }
            }
            _ => return is_over,
        });
        is_over
    }

    /// The events for one frame. A slider sees a press only if it outlasts a frame, so a release
    /// waits for the next.
    fn take_events(&mut self) -> Vec<Event> {
        let is_press = |event: &Event| matches!(event, Event::PointerButton { pressed: true, .. });
        let end = self.events.iter().position(is_press).map_or(self.events.len(), |at| at + 1);
        self.events.drain(..end).collect()
    }

    /// Lays out one frame. The panel's controls change `settings`.
    pub(super) fn lay_out(
        &mut self,
        session: &mut Session,
        settings: &mut Settings,
        scale: f32,
        is_grabbed: bool,
    ) -> Shapes {
        let _zone = zone!("overlay");
        let points = egui::Vec2::from(settings.size.map(|pixels| pixels as f32 / scale));
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, points)),
            time: Some(self.start.elapsed().as_secs_f64()),
            events: self.take_events(),
            ..RawInput::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(scale);
        self.notice.take_if(|(_, since)| since.elapsed() > NOTICE_TIME);
        let notice = session.persistence.failure().or(self.notice.clone().map(|(text, _)| text));

        let output = self.context.run_ui(input, |ui| {
            hud::draw(ui.painter(), session, notice.as_deref(), !is_grabbed && !self.panel.open);
            self.panel.show(ui.ctx(), session, settings);
        });
        let pixels_per_point = output.pixels_per_point;
        let meshes = self.context.tessellate(output.shapes, pixels_per_point);
        Shapes { meshes, textures: output.textures_delta, pixels_per_point }
    }
}
