//! The contents of `results.json`.

use std::path::{Path, PathBuf};

use farfield_engine::LevelStats;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::case::{CaseResults, Ratios};
use crate::flicker::FlickerShare;
use crate::inputs::Inputs;
use crate::machine::Machine;
use crate::quality::Quality;
use crate::statistics::Percentiles;
use crate::{Error, Experiment, Options};

pub(crate) const FILE: &str = "results.json";
const SCHEMA: u32 = 1;
/// The version of the way in which runs are measured. Results without one measured streaming and edits
/// wrongly, placed jumps and edits differently, and hashed their world under another downsampling rule.
pub(crate) const METHOD: u32 = 2;

/// An experiment and its runs so far. It serializes as `results.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    schema: u32,
    /// Whether every run has been tried.
    pub(crate) complete: bool,
    pub(crate) machine: Machine,
    pub(crate) runs: Vec<Run>,
    /// Empty until the experiment is complete.
    #[serde(default)]
    pub(crate) ratios: Vec<Ratios>,
    /// The score of a suite, if it has one.
    #[serde(default)]
    pub(crate) score: Option<f64>,
    pub(crate) experiment: Experiment,
    #[serde(skip)]
    pub(crate) folder: PathBuf,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    pub(crate) scenario: String,
    /// The index of the run's case in the experiment.
    pub(crate) case: usize,
    pub(crate) repeat: u32,
    /// The run's position in the running order, from 0.
    pub(crate) order: usize,
    pub(crate) status: Status,
    pub(crate) error: Option<String>,
    pub(crate) swept: Options,
    /// Every option, with defaults resolved. A failed run has only the options that were given.
    pub(crate) options: Options,
    /// The fingerprints of the files that the run read.
    #[serde(default)]
    pub(crate) inputs: Inputs,
    #[serde(flatten)]
    pub(crate) figures: Option<Figures>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Ok,
    Failed,
}

/// What a run measured. A new field must have a default, so that released results still open.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Figures {
    #[serde(default)]
    pub(crate) method: u32,
    pub(crate) frames_csv: String,
    pub(crate) frames_dir: Option<String>,
    pub(crate) picture: Option<String>,
    pub(crate) device: Device,
    /// A hash of the world's bounds and of the materials in a sample of its cells.
    pub(crate) world_hash: String,
    pub(crate) frame_ms: Percentiles,
    pub(crate) cpu_ms: Percentiles,
    pub(crate) submit_ms: Option<Percentiles>,
    /// Null on a device without timestamps.
    pub(crate) gpu_ms: Option<Percentiles>,
    pub(crate) gpu_pass_mean_ms: Map<String, Value>,
    pub(crate) missed_60_fps_share: f64,
    pub(crate) incomplete_share: f64,
    pub(crate) uncovered_share: f64,
    pub(crate) settle_ms: Option<f64>,
    pub(crate) warmup_frames: Option<u32>,
    pub(crate) warmup_ms: Option<f64>,
    pub(crate) warmup_settled: Option<bool>,
    pub(crate) drift: Option<f64>,
    pub(crate) first_cover_ms: Option<f64>,
    pub(crate) full_detail_ms: Option<f64>,
    pub(crate) frames_to_detail: Option<u32>,
    pub(crate) edit_latency_ms: Option<Percentiles>,
    pub(crate) edit_latency_frames: Option<Percentiles>,
    pub(crate) blocks_per_second: Option<f64>,
    /// The coarsest pixel target that any complete frame reached.
    pub(crate) lod_pixels_achieved: f64,
    pub(crate) quads_drawn_mean: f64,
    #[serde(default)]
    pub(crate) counter_means: Map<String, Value>,
    pub(crate) cpu_bytes: u64,
    pub(crate) gpu_bytes: u64,
    /// The most of any measured frame.
    pub(crate) device_bytes: Option<u64>,
    /// The peak of the run's process, up to the end of its measured frames.
    pub(crate) peak_resident_bytes: Option<u64>,
    /// This and `levels` describe the run's picture.
    pub(crate) farthest_visible_blocks: Option<f64>,
    #[serde(default)]
    pub(crate) levels: Vec<LevelStats>,
    pub(crate) flicker_share: Option<FlickerShare>,
    pub(crate) quality: Option<Quality>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Device {
    pub(crate) name: String,
    pub(crate) software: bool,
}

impl Results {
    pub(crate) fn new(folder: &Path, machine: Machine, experiment: Experiment) -> Self {
        let folder = folder.into();
        Self {
            schema: SCHEMA,
            complete: false,
            machine,
            runs: Vec::new(),
            ratios: Vec::new(),
            score: None,
            experiment,
            folder,
        }
    }

    /// Reads a `results.json`, or the one in a folder.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = if path.is_dir() { path.join(FILE) } else { path.into() };
        let wrong = |why: String| {
            Error::read(&file, format!("{why}. Give a folder that farfield bench wrote"))
        };
        let text = std::fs::read_to_string(&file).map_err(|why| wrong(why.to_string()))?;
        let json: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|why| wrong(why.to_string()))?;
        if json["schema"] != SCHEMA {
            return Err(wrong(format!("its schema is {}, and not {SCHEMA}", json["schema"])));
        }
        let results = Self::deserialize(json).map_err(|why| wrong(why.to_string()))?;
        let is_damaged = |run: &Run| {
            run.case >= results.experiment.cases.len()
                || run.figures.is_some() != (run.status == Status::Ok)
        };
        if let Some(run) = results.runs.iter().position(is_damaged) {
            return Err(wrong(format!("runs[{run}] is damaged")));
        }
        Ok(Self { folder: file.parent().unwrap_or(&file).into(), ..results })
    }

    /// How many runs failed.
    pub fn failures(&self) -> usize {
        self.runs.iter().filter(|run| run.status == Status::Failed).count()
    }

    /// The picture of each case that has one.
    pub fn pictures(&self) -> Vec<PathBuf> {
        let groups = self.cases();
        groups.iter().filter_map(CaseResults::picture).map(|name| self.folder.join(name)).collect()
    }

    /// Each case with its runs, in the order of the scenarios and the sweeps.
    pub fn cases(&self) -> Vec<CaseResults<'_>> {
        let group = |(index, case)| {
            let runs = Vec::from_iter(self.runs.iter().filter(|run| run.case == index));
            let figures = runs.iter().filter_map(|run| run.figures.as_ref()).collect();
            CaseResults { case, runs, figures }
        };
        self.experiment.cases.iter().enumerate().map(group).collect()
    }
}

impl Figures {
    pub(crate) fn memory_mib(&self) -> f64 {
        (self.cpu_bytes as f64 + self.gpu_bytes as f64) / f64::from(1 << 20)
    }
}
