//! A run's CSV: a row for each measured frame.

use std::path::Path;

use farfield_engine::output::write_whole;
use farfield_engine::{COUNTERS, Camera, FrameStats};

use crate::{Error, Figure};

/// Where `edited_blocks` stands among the counters. Scripts may read columns by their place.
const EDITS_COLUMN: usize = 16;

#[derive(Default)]
pub(crate) struct Frame {
    /// When it began, after the first measured frame did.
    pub(crate) start_ms: f64,
    /// Until the GPU had finished it: from the start of its work, or with overlap from the end of
    /// the frame before.
    pub(crate) frame_ms: f64,
    pub(crate) edited_blocks: u64,
    pub(crate) camera: Option<Camera>,
    pub(crate) stats: FrameStats,
}

impl Frame {
    /// Its name and value in each column between `frame` and those of the passes. NaN is an empty field.
    fn columns(&self) -> Vec<(&'static str, f64)> {
        let Self { start_ms, frame_ms, ref stats, .. } = *self;
        let gpu_ms = if stats.passes.is_empty() { f64::NAN } else { stats.gpu_ms() };
        let times = [frame_ms, stats.cpu_ms, gpu_ms, start_ms];
        let mut columns =
            Vec::from_iter(["frame_ms", "cpu_ms", "gpu_ms", "start_ms"].into_iter().zip(times));
        columns.extend(COUNTERS.iter().map(|counter| (counter.name, counter.of(stats))));
        columns.insert(EDITS_COLUMN, ("edited_blocks", self.edited_blocks as f64));
        columns.push(("submit_ms", stats.submit_ms));
        let view = self.camera.map(|camera| [camera.eye, camera.eye + 1000.0 * camera.forward]);
        let names = ["camera_x", "camera_y", "camera_z", "look_at_x", "look_at_y", "look_at_z"];
        columns.extend(
            names
                .into_iter()
                .zip(view.unwrap_or_default().into_iter().flat_map(|at| at.to_array())),
        );
        columns
    }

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
        let fixed = ["frame"]
            .into_iter()
            .chain(Frame::default().columns().into_iter().map(|(name, _)| name));
        let by_pass = passes.iter().map(|name| Figure::PassMs(name).name());
        rows.write_record(fixed.map(str::to_owned).chain(by_pass))?;
        for (number, frame) in frames.iter().enumerate() {
            let fixed = [number as f64]
                .into_iter()
                .chain(frame.columns().into_iter().map(|(_, value)| value));
            let by_pass = passes.iter().map(|name| frame.pass_ms(name));
            rows.write_record(
                fixed
                    .chain(by_pass)
                    .map(|value| if value.is_nan() { String::new() } else { value.to_string() }),
            )?;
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
