//! The live controls of the F3 panel.

use std::ops::RangeInclusive;

use egui::{Key, Slider, SliderClamping, TextEdit, Ui};
use farfield_engine::{Settings, Technique};
use farfield_options::Named;
use farfield_options::text::MAX_DISTANCE_BLOCKS;
use glam::DVec3;
use indicatif::HumanCount;

use super::panel::WIDTH_POINTS;
use super::session::Session;

#[derive(Default)]
pub(super) struct Controls {
    /// Whether culling and streaming are frozen at an earlier camera.
    pub(super) frozen: bool,
    /// Whether keys go to the field of the place to go to, and not to the game.
    pub(super) is_typing: bool,
    /// The text of that field, from when Enter is pressed until it is taken.
    pub(super) destination: Option<String>,
    typed: String,
}

impl Controls {
    pub(super) fn show(&mut self, ui: &mut Ui, session: &mut Session, settings: &mut Settings) {
        ui.set_max_width(WIDTH_POINTS);
        ui.spacing_mut().slider_width = WIDTH_POINTS;
        let title = format!("Distance: {} blocks", HumanCount(settings.distance_blocks as u64));
        add(
            ui,
            title,
            slider(&mut settings.distance_blocks, 32.0..=MAX_DISTANCE_BLOCKS).logarithmic(true),
        );
        let title = format!("Pixel target: {}", settings.lod_pixels);
        add(ui, title, slider(&mut settings.lod_pixels, 0.5..=64.0).logarithmic(true));
        let title = format!("Render scale: {}", settings.render_scale);
        session.chooses_scale &=
            !add(ui, title, slider(&mut settings.render_scale, 0.25..=1.0).max_decimals(2));
        let title = format!("Field of view: {:.0}°", session.fov_degrees);
        add(ui, title, slider(&mut session.fov_degrees, 10.0..=140.0).max_decimals(0));
        sun(ui, &mut settings.sun);
        self.place(ui);
        choice(ui, "Metric", &mut settings.lod_metric);
        choice(ui, "Mesher", &mut settings.mesher);
        choice(ui, "Draw", &mut settings.draw);
        choice(ui, "View", &mut settings.view);
        ui.strong("Techniques");
        ui.horizontal_wrapped(|ui| {
            let is_off = |&&(name, technique): &&(&str, Technique)| {
                let mut on = !settings.off.contains(technique);
                ui.checkbox(&mut on, name);
                !on
            };
            settings.off = Technique::ALL.iter().filter(is_off).map(|(_, one)| *one).collect();
        });
        ui.separator();
        ui.checkbox(&mut self.frozen, "Freeze culling (F4)");
    }

    fn place(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.strong("Go to");
            let field = ui.add(TextEdit::singleline(&mut self.typed).hint_text("X,Y,Z and Enter"));
            self.is_typing = field.has_focus();
            if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                self.destination = Some(self.typed.clone());
            }
        });
    }
}

fn slider(value: &mut f64, range: RangeInclusive<f64>) -> Slider<'_> {
    Slider::new(value, range).clamping(SliderClamping::Edits).show_value(false)
}

/// Adds a slider under its title, and returns whether the user has moved it.
fn add(ui: &mut Ui, title: String, slider: Slider<'_>) -> bool {
    ui.strong(title);
    ui.add(slider).changed()
}

/// Sliders for the sun's height, and for its bearing from north towards east.
fn sun(ui: &mut Ui, sun: &mut DVec3) {
    let mut height = sun.normalize().y.asin().to_degrees();
    let mut bearing = sun.x.atan2(-sun.z).to_degrees().rem_euclid(360.0);
    let title = format!("Sun: {height:.0}° high, at a bearing of {bearing:.0}°");
    // A sun straight overhead would lose its bearing.
    if add(ui, title, slider(&mut height, 0.0..=89.0))
        | ui.add(slider(&mut bearing, 0.0..=359.0)).changed()
    {
        let ((up, level), (east, north)) =
            (height.to_radians().sin_cos(), bearing.to_radians().sin_cos());
        *sun = DVec3::new(east * level, up, -north * level);
    }
}

fn choice<T: Named>(ui: &mut Ui, title: &str, value: &mut T) {
    ui.strong(title);
    ui.horizontal_wrapped(|ui| {
        for (name, option) in T::known() {
            ui.selectable_value(value, option, name);
        }
    });
}
