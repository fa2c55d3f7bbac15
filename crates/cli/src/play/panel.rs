//! The F3 panel: measurements, beside the live controls.

use std::collections::{BTreeSet, VecDeque};
use std::time::Instant;

use egui::style::ScrollStyle;
use egui::{
    Align2, CollapsingHeader, Color32, Context, FontId, Grid, Rect, RichText, ScrollArea, Sense,
    Ui, vec2,
};
use farfield_engine::{COUNTERS, Counter, FrameStats, LevelStats, Settings, Unit, View};
use indicatif::{HumanBytes, HumanCount};

use super::controls::Controls;
use super::session::Session;

const GRAPH_FRAMES: usize = 120;
pub(super) const WIDTH_POINTS: f32 = 240.0;
const MARGIN_POINTS: f32 = 8.0;
const FRAME_COLOUR: Color32 = Color32::from_rgb(0x4f, 0x8f, 0xd0);
const GPU_COLOUR: Color32 = Color32::from_rgb(0xe8, 0xa8, 0x48);

#[derive(Default)]
pub(super) struct Panel {
    pub(super) open: bool,
    pub(super) controls: Controls,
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

    /// Lays the panel out within `room`. Its two halves share one column if they do not fit side by side.
    pub(super) fn show(
        &mut self,
        context: &Context,
        room: Rect,
        session: &mut Session,
        settings: &mut Settings,
    ) {
        if !self.open {
            return;
        }
        let height = (room.height() - 4.0 * MARGIN_POINTS).max(MARGIN_POINTS);
        let column = |title, corner: Align2, contents: &mut dyn FnMut(&mut Ui)| {
            let frame = egui::Frame::new().fill(Color32::from_black_alpha(215));
            let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
            egui::Window::new(title)
                .frame(frame.corner_radius(6).inner_margin(MARGIN_POINTS))
                .anchor(corner, corner.to_sign() * -MARGIN_POINTS + vec2(0.0, room.top()))
                .title_bar(false)
                .resizable(false)
                .fade_in(false)
                .constrain(false)
                .default_width(WIDTH_POINTS)
                .show(context, |ui| {
                    ui.spacing_mut().scroll = ScrollStyle::solid();
                    area.show(ui, contents);
                });
        };
        let has_two_columns = room.width() >= 2.6 * WIDTH_POINTS;
        column("controls", Align2::RIGHT_TOP, &mut |ui| {
            self.controls.show(ui, session, settings);
            if !has_two_columns {
                self.measurements(ui, session, settings);
            }
        });
        if has_two_columns {
            column("measurements", Align2::LEFT_TOP, &mut |ui| {
                self.measurements(ui, session, settings)
            });
        }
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
