//! A run's CSV: a row for each measured frame.

use std::path::Path;

use farfield_engine::{COUNTERS, Camera, FrameStats};
use farfield_files::{OutputError, write_whole};

use crate::{Error, Figure};

/// The index of the `edited_blocks` column. It is fixed because scripts may read columns by
/// position.
const EDITS_COLUMN: usize = 16;

#[derive(Default)]
pub(crate) struct Frame {
    /// When the frame began, relative to the first measured frame.
    pub(crate) start_ms: f64,
    /// The time from the frame's start on the CPU until the GPU finished it. With `--overlap`, it
    /// is measured from the end of the previous frame.
    pub(crate) frame_ms: f64,
    pub(crate) edited_blocks: u64,
    pub(crate) camera: Option<Camera>,
    /// The error of the frame as it was drawn, if `--quality-every` chose it.
    pub(crate) flip_ground: Option<f64>,
    pub(crate) stats: FrameStats,
}

impl Frame {
    /// The name and value of each column between `frame` and the pass times. NaN is written as an
    /// empty field.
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

    /// The GPU time of the pass called `name`, or 0 if it did not run.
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

pub(crate) fn write(path: &Path, frames: &[Frame]) -> Result<(), OutputError> {
    let passes = passes(frames);
    let has_errors = frames.iter().any(|frame| frame.flip_ground.is_some());
    write_whole(path, |file| {
        let mut rows = csv::Writer::from_writer(file);
        let fixed = ["frame"]
            .into_iter()
            .chain(Frame::default().columns().into_iter().map(|(name, _)| name));
        let by_pass = passes.iter().map(|name| Figure::PassMs(name).name());
        rows.write_record(
            fixed.chain(has_errors.then_some("flip_ground")).map(str::to_owned).chain(by_pass),
        )?;
        for (number, frame) in frames.iter().enumerate() {
            let fixed = [number as f64]
                .into_iter()
                .chain(frame.columns().into_iter().map(|(_, value)| value));
            let by_pass = passes.iter().map(|name| frame.pass_ms(name));
            rows.write_record(
                fixed
                    .chain(has_errors.then(|| frame.flip_ground.unwrap_or(f64::NAN)))
                    .chain(by_pass)
                    .map(|value| if value.is_nan() { String::new() } else { value.to_string() }),
            )?;
        }
        rows.flush()
    })
}

/// Reads the column called `name`, as the number and the value of each frame that has a value.
pub(crate) fn read_column(path: &Path, name: &str) -> Result<Vec<[f64; 2]>, Error> {
    let read = || -> Result<_, Box<dyn std::error::Error>> {
        let (mut file, mut points) = (csv::Reader::from_path(path)?, Vec::new());
        let column = file.headers()?.iter().position(|header| header == name);
        for (number, row) in (0..).zip(file.records()) {
            let row = row?;
            if let Some(cell) = column.and_then(|n| row.get(n)).filter(|cell| !cell.is_empty()) {
                points.push([f64::from(number), cell.parse()?]);
            }
        }
        Ok(points)
    };
    read().map_err(|why| Error::read(path, why))
}
