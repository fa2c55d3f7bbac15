//! A run's CSV: a row for each measured frame.

use std::path::Path;

use farfield_engine::FrameStats;
use farfield_engine::output::write_whole;

use crate::Error;

pub(crate) struct Frame {
    /// When it began, after the first measured frame did.
    pub(crate) start_ms: f64,
    /// From the start of its edits and its recording until the GPU had finished it.
    pub(crate) frame_ms: f64,
    pub(crate) edited_blocks: u64,
    pub(crate) stats: FrameStats,
}

type Column = (&'static str, fn(&Frame) -> f64);

/// The columns between `frame` and those of the passes.
const COLUMNS: &[Column] = &[
    ("frame_ms", |frame| frame.frame_ms),
    ("cpu_ms", |frame| frame.stats.cpu_ms),
    ("gpu_ms", |frame| frame.stats.gpu_ms()),
    ("start_ms", |frame| frame.start_ms),
    ("quads_resident", |frame| frame.stats.residency.quads_resident as f64),
    ("quads_listed", |frame| frame.stats.funnel.quads_listed.into()),
    ("quads_in_range", |frame| frame.stats.funnel.quads_in_range.into()),
    ("quads_in_frustum", |frame| frame.stats.funnel.quads_in_frustum.into()),
    ("quads_facing", |frame| frame.stats.funnel.quads_facing.into()),
    ("quads_drawn", |frame| frame.stats.funnel.quads_drawn.into()),
    ("shadow_quads", |frame| frame.stats.funnel.shadow_quads.into()),
    ("indirect_commands", |frame| frame.stats.funnel.commands.into()),
    ("terrain_draw_calls", |frame| frame.stats.terrain_draw_calls.into()),
    ("upload_bytes", |frame| frame.stats.upload_bytes as f64),
    ("pending_nodes", |frame| frame.stats.residency.pending_nodes as f64),
    ("nodes_resident", |frame| frame.stats.residency.nodes_resident as f64),
    ("edited_blocks", |frame| frame.edited_blocks as f64),
    ("covered", |frame| frame.stats.residency.covered.into()),
    ("complete", |frame| frame.stats.residency.settled.into()),
    ("lod_pixels_achieved", |frame| frame.stats.residency.lod_pixels_achieved),
    ("arena_bytes", |frame| frame.stats.residency.arena_bytes as f64),
    ("cpu_bytes", |frame| frame.stats.residency.cpu_bytes as f64),
    ("gpu_bytes", |frame| frame.stats.residency.gpu_bytes as f64),
];

impl Frame {
    /// 0 if the pass did not run.
    pub(crate) fn pass_ms(&self, name: &str) -> f64 {
        let passes = self.stats.passes.iter().filter(|pass| pass.name == name);
        passes.fold(0.0, |sum, pass| sum + pass.gpu_ms)
    }
}

/// Every pass that ran, in the order of their first appearance.
pub(crate) fn passes(frames: &[Frame]) -> Vec<&'static str> {
    let mut names = Vec::new();
    for pass in frames.iter().flat_map(|frame| &frame.stats.passes) {
        if !names.contains(&pass.name) {
            names.push(pass.name);
        }
    }
    names
}

pub(crate) fn write(path: &Path, frames: &[Frame]) -> Result<(), farfield_engine::Error> {
    let passes = passes(frames);
    write_whole(path, |file| {
        let mut rows = csv::Writer::from_writer(file);
        let fixed = ["frame"].into_iter().chain(COLUMNS.iter().map(|(name, _)| *name));
        let by_pass = passes.iter().map(|name| format!("gpu_{}_ms", name.replace(' ', "_")));
        rows.write_record(fixed.map(str::to_owned).chain(by_pass))?;
        for (number, frame) in frames.iter().enumerate() {
            let fixed = [number as f64].into_iter().chain(COLUMNS.iter().map(|(_, of)| of(frame)));
            let by_pass = passes.iter().map(|name| frame.pass_ms(name));
            rows.write_record(fixed.chain(by_pass).map(|value| value.to_string()))?;
        }
        rows.flush()
    })
}

/// The `frame_ms` column.
pub(crate) fn read_times(path: &Path) -> Result<Vec<f64>, Error> {
    #[derive(serde::Deserialize)]
    struct Row {
        frame_ms: f64,
    }
    let times = csv::Reader::from_path(path).and_then(|mut file| {
        file.deserialize().map(|row| row.map(|Row { frame_ms }| frame_ms)).collect()
    });
    times.map_err(|why| Error::read(path, why))
}
