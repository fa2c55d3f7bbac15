//! A folder of results: `results.json`, and a CSV and a picture for each run.

use std::path::{Path, PathBuf};

use farfield_engine::output::{write_png, write_whole};
use farfield_engine::text::Named;
use farfield_engine::{Adapter, Error};
use serde_json::{Value, json};

use crate::{MeasuredFrame, Run};

/// The version of `results.json`.
const SCHEMA: u32 = 1;

type Column = (&'static str, fn(&MeasuredFrame) -> String);

/// The CSV's columns after `frame`.
const COLUMNS: &[Column] = &[
    ("frame_ms", |frame| frame.frame_ms.to_string()),
    ("cpu_ms", |frame| frame.stats.cpu_ms.to_string()),
    ("gpu_ms", |frame| frame.stats.gpu_ms().to_string()),
    ("quads_drawn", |frame| frame.stats.funnel.quads_drawn.to_string()),
    ("upload_bytes", |frame| frame.stats.upload_bytes.to_string()),
    ("pending_nodes", |frame| frame.stats.residency.pending_nodes.to_string()),
];

/// A folder that runs are added to.
pub struct Results {
    folder: PathBuf,
    machine: Value,
    runs: Vec<Value>,
}

impl Results {
    /// Makes the folder.
    pub fn create(folder: &Path, adapter: &Adapter) -> Result<Self, Error> {
        std::fs::create_dir_all(folder)
            .map_err(|cause| Error::Write { path: folder.into(), cause })?;
        let machine = json!({ "gpu": adapter.name, "driver": adapter.driver, "software": adapter.is_software() });
        Ok(Self { folder: folder.into(), machine, runs: Vec::new() })
    }

    /// Writes a run's files, and `results.json` with it. Returns the path of its picture.
    pub fn add(&mut self, run: &Run) -> Result<PathBuf, Error> {
        let stem = format!("{:03}-{}", self.runs.len(), run.scenario.name);
        let (csv, picture) = (format!("{stem}.csv"), format!("{stem}.png"));
        write_png(&self.folder.join(&picture), &run.picture)?;
        write_whole(&self.folder.join(&csv), |file| {
            let mut rows = csv::Writer::from_writer(file);
            rows.write_record(["frame"].into_iter().chain(COLUMNS.iter().map(|(name, _)| *name)))?;
            for (number, frame) in run.frames.iter().enumerate() {
                let cells = COLUMNS.iter().map(|(_, cell)| cell(frame));
                rows.write_record([number.to_string()].into_iter().chain(cells))?;
            }
            rows.flush()
        })?;
        let settings = &run.settings;
        let options = json!({
            "world": run.scenario.world,
            "frames": run.scenario.frames,
            "warmup": run.scenario.warmup,
            "size": format!("{}x{}", settings.size[0], settings.size[1]),
            "distance": settings.distance_blocks,
            "lod_pixels": settings.lod_pixels,
            "mesher": settings.mesher.name(),
            "off": settings.off.names(),
        });
        self.runs.push(json!({
            "scenario": run.scenario.name,
            "options": options,
            "frames_csv": csv,
            "picture": picture,
            "frame_ms": run.frame_ms(),
        }));
        write_whole(&self.folder.join("results.json"), |file| writeln!(file, "{:#}", self.json()))?;
        Ok(self.folder.join(picture))
    }

    /// What `results.json` holds.
    pub fn json(&self) -> Value {
        json!({ "schema": SCHEMA, "machine": self.machine, "runs": self.runs })
    }
}
