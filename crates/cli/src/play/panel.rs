//! The F3 panel: measurements, and the live controls.

use std::collections::{BTreeSet, VecDeque};
use std::time::Instant;

use egui::{
    Align2, CollapsingHeader, Color32, Context, FontId, Grid, Rect, RichText, Sense, Slider, Ui,
    vec2,
};
use farfield_engine::{COUNTERS, Counter, FrameStats, LevelStats, Settings, Technique, Unit, View};
use farfield_options::Named;
use farfield_options::text::MAX_DISTANCE_BLOCKS;
use indicatif::{HumanBytes, HumanCount};

use super::session::Session;

const GRAPH_FRAMES: usize = 120;
const WIDTH_POINTS: f32 = 240.0;
const FRAME_COLOUR: Color32 = Color32::from_rgb(0x4f, 0x8f, 0xd0);
const GPU_COLOUR: Color32 = Color32::from_rgb(0xe8, 0xa8, 0x48);

#[derive(Default)]
pub(super) struct Panel {
    pub(super) open: bool,
    /// Whether culling and streaming are frozen at an earlier camera.
    pub(super) frozen: bool,
    /// The frame time and the GPU time of each recent frame, in milliseconds.
    times: VecDeque<[f32; 2]>,
    last: Option<(Instant, FrameStats)>,
}

impl Panel {
    pub(super) fn note_frame(&mut self, stats: FrameStats) {
        if let Some((before, _)) = &self.last {
            self.times.push_back([before.elapsed().as_secs_f32() * 1e3, stats.gpu_ms() as f32]);
            self.times.drain(..self.times.len().saturating_sub(GRAPH_FRAMES));
        }
        self.last = Some((Instant::now(), stats));
    }

    /// The mean frame rate of the last 20 frames.
    pub(super) fn frames_per_second(&self) -> f32 {
        let recent = self.times.iter().rev().take(20).map(|[frame_ms, _]| frame_ms);
        1e3 * recent.len() as f32 / recent.sum::<f32>().max(1e-3)
    }

    pub(super) fn show(&mut self, context: &Context, session: &Session, settings: &mut Settings) {
        if !self.open {
            return;
        }
        let height = context.content_rect().height() - 32.0;
        let window = |title, corner: Align2| {
            let frame = egui::Frame::new().fill(Color32::from_black_alpha(215));
            egui::Window::new(title)
                .frame(frame.corner_radius(6).inner_margin(8))
                .anchor(corner, corner.to_sign() * -8.0)
                .title_bar(false)
                .resizable(false)
                .fade_in(false)
                .default_width(WIDTH_POINTS)
        };
        window("measurements", Align2::LEFT_TOP).show(context, |ui| {
            let area = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
            area.show(ui, |ui| self.measurements(ui, session, settings));
        });
        window("controls", Align2::RIGHT_TOP).show(context, |ui| self.controls(ui, settings));
    }

    fn measurements(&self, ui: &mut Ui, session: &Session, settings: &Settings) {
        let Some((_, stats)) = &self.last else { return };
        let feet = session.game.player.feet();
        ui.spacing_mut().interact_size.y = 12.0;
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.strong(format!("{:.1}, {:.1}, {:.1}", feet.x, feet.y, feet.z));
        let (rate, cpu_ms, gpu_ms) = (self.frames_per_second(), stats.cpu_ms, stats.gpu_ms());
        let gpu =
            if stats.passes.is_empty() { "not timed".into() } else { format!("{gpu_ms:.2} ms") };
        ui.label(format!("{rate:.1} fps, CPU {cpu_ms:.2} ms, GPU {gpu}"));
        ui.label(format!("Memory budget: {}", HumanBytes(settings.memory_budget_bytes)));
        self.graph(ui);

        // A pass that runs several times, such as the shadows', gets one row.
        let mut passes = Vec::<(&str, f64)>::new();
        for pass in &stats.passes {
            match passes.iter_mut().find(|(name, _)| *name == pass.name) {
                Some((_, ms)) => *ms += pass.gpu_ms,
                None => passes.push((pass.name, pass.gpu_ms)),
            }
        }
        let row = |counter: &Counter| {
            let text = match (counter.unit, counter.of(stats)) {
                (Unit::Bytes, bytes) => HumanBytes(bytes as u64).to_string(),
                (Unit::Pixels, pixels) => format!("{pixels:.1} px"),
                (Unit::Mean, mean) => format!("{mean:.1}"),
                (Unit::Share, share) => format!("{:.1}%", 100.0 * share),
                (_, count) => HumanCount(count as u64).to_string(),
            };
            (counter.name, text)
        };
        // This table is the legend of the `lod` view, so it opens with that view.
        CollapsingHeader::new(RichText::new("By level").strong())
            .open((settings.view == View::Lod).then_some(true))
            .show(ui, |ui| levels(ui, &stats.levels));
        for group in BTreeSet::from_iter(COUNTERS.iter().map(|counter| counter.group)) {
            table(ui, group, COUNTERS.iter().filter(|counter| counter.group == group).map(row));
        }
        // This table is last because its length varies, which would make any rows below it jump.
        let passes = passes.into_iter().map(|(name, ms)| (name, format!("{ms:.2} ms")));
        table(ui, "GPU time by pass", passes);
    }

    fn graph(&self, ui: &mut Ui) {
        let (area, _) = ui.allocate_exact_size(vec2(WIDTH_POINTS, 44.0), Sense::hover());
        let most_ms = self.times.iter().map(|[frame_ms, _]| *frame_ms).fold(1.0, f32::max);
        let (painter, width) = (ui.painter_at(area), area.width() / GRAPH_FRAMES as f32);
        painter.rect_filled(area, 0.0, Color32::from_white_alpha(6));
        for (age, times) in self.times.iter().rev().enumerate() {
            let foot = area.right_bottom() - vec2(age as f32 * width, 0.0);
            for (ms, colour) in times.iter().zip([FRAME_COLOUR, GPU_COLOUR]) {
                let top = foot - vec2(width, 0.7 * area.height() * (ms / most_ms).min(1.0));
                painter.rect_filled(Rect::from_two_pos(foot, top), 0.0, colour);
            }
        }
        let (font, frame) = (FontId::proportional(11.0), format!("frame, up to {most_ms:.1} ms"));
        painter.text(area.left_top(), Align2::LEFT_TOP, frame, font.clone(), FRAME_COLOUR);
        painter.text(area.right_top(), Align2::RIGHT_TOP, "GPU", font, GPU_COLOUR);
    }

    fn controls(&mut self, ui: &mut Ui, settings: &mut Settings) {
        ui.set_max_width(WIDTH_POINTS);
        ui.spacing_mut().slider_width = WIDTH_POINTS;
        let slider = |value, range| {
            Slider::new(value, range)
                .clamping(egui::SliderClamping::Edits)
                .logarithmic(true)
                .show_value(false)
        };
        ui.strong(format!("Distance: {} blocks", HumanCount(settings.distance_blocks as u64)));
        ui.add(slider(&mut settings.distance_blocks, 32.0..=MAX_DISTANCE_BLOCKS));
        ui.strong(format!("Pixel target: {}", settings.lod_pixels));
        ui.add(slider(&mut settings.lod_pixels, 0.5..=64.0));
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
}

fn choice<T: Named>(ui: &mut Ui, title: &str, value: &mut T) {
    ui.strong(title);
    ui.horizontal_wrapped(|ui| {
        for (name, option) in T::known() {
            ui.selectable_value(value, option, name);
        }
    });
}

fn levels(ui: &mut Ui, levels: &[LevelStats]) {
    Grid::new("levels").min_col_width(0.0).spacing([8.0, 1.0]).show(ui, |ui| {
        for title in ["level", "nodes", "quads", "drawn", "MiB", "pixels", "gen ms", "mesh ms"] {
            ui.small(title);
        }
        for one in levels.iter().filter(|one| one.nodes > 0) {
            ui.end_row();
            let [r, g, b] = one.colour().0;
            let name = RichText::new(format!("{:^4}", one.level)).monospace().color(Color32::BLACK);
            ui.label(name.background_color(Color32::from_rgb(r, g, b)));
            let counts = [one.nodes as u64, one.quads_resident, one.quads_drawn];
            let rest = [one.pixels, one.generate_ms as u64, one.mesh_ms as u64];
            let [counts, rest] = [counts, rest].map(|all| all.map(|n| HumanCount(n).to_string()));
            let mib = format!("{:.1}", one.bytes as f64 / f64::from(1 << 20));
            counts.into_iter().chain([mib]).chain(rest).for_each(|text| drop(ui.small(text)));
        }
    });
}

fn table(ui: &mut Ui, title: &str, rows: impl IntoIterator<Item = (&'static str, String)>) {
    CollapsingHeader::new(RichText::new(title).strong()).default_open(true).show(ui, |ui| {
        Grid::new(title).min_col_width(100.0).show(ui, |ui| {
            for (name, value) in rows {
                ui.label(name);
                ui.monospace(format!("{value:>12}"));
                ui.end_row();
            }
        });
    });
}
