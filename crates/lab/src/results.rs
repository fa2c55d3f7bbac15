//! What `results.json` holds.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::experiment::Case;
use crate::machine::Machine;
use crate::quality::Quality;
use crate::statistics::{Estimate, Percentiles};
use crate::{Error, Experiment, Options};

pub(crate) const FILE: &str = "results.json";
const SCHEMA: u32 = 1;

/// An experiment and its runs so far. It serializes as `results.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    schema: u32,
    /// Whether every run has been tried.
    pub(crate) complete: bool,
    pub(crate) machine: Machine,
    pub(crate) runs: Vec<Run>,
    pub(crate) experiment: Experiment,
    #[serde(skip)]
    pub(crate) folder: PathBuf,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    pub(crate) scenario: String,
    /// Its place among the experiment's cases.
    pub(crate) case: usize,
    pub(crate) repeat: u32,
    /// How many runs came before it.
    pub(crate) order: usize,
    pub(crate) status: Status,
    pub(crate) error: Option<String>,
    pub(crate) swept: Options,
    /// Every option, defaults included. Of a failed run, those that were given.
    pub(crate) options: Options,
    #[serde(flatten)]
    pub(crate) figures: Option<Figures>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Ok,
    Failed,
}

/// What a run measured.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Figures {
    pub(crate) frames_csv: String,
    pub(crate) picture: Option<String>,
    pub(crate) device: Device,
    /// Of the world's box, materials and a sample of its cells.
    pub(crate) world_hash: String,
    pub(crate) frame_ms: Percentiles,
    pub(crate) cpu_ms: Percentiles,
    pub(crate) gpu_ms: Percentiles,
    pub(crate) gpu_pass_mean_ms: Map<String, Value>,
    pub(crate) missed_60_fps_share: f64,
    pub(crate) incomplete_share: f64,
    pub(crate) uncovered_share: f64,
    pub(crate) settle_ms: Option<f64>,
    pub(crate) first_cover_ms: Option<f64>,
    pub(crate) full_detail_ms: Option<f64>,
    pub(crate) edit_latency_ms: Option<Percentiles>,
    /// The worst of any settled view.
    pub(crate) lod_pixels_achieved: f64,
    pub(crate) quads_drawn_mean: f64,
    #[serde(default)]
    pub(crate) counter_means: Map<String, Value>,
    pub(crate) cpu_bytes: u64,
    pub(crate) gpu_bytes: u64,
    pub(crate) quality: Option<Quality>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Device {
    pub(crate) name: String,
    pub(crate) software: bool,
}

/// The runs of one case.
pub(crate) struct Group<'a> {
    pub(crate) case: &'a Case,
    pub(crate) runs: Vec<&'a Run>,
    /// Those of the runs that did not fail.
    pub(crate) figures: Vec<&'a Figures>,
}

impl Results {
    pub(crate) fn new(folder: &Path, machine: Machine, experiment: Experiment) -> Self {
        let folder = folder.into();
        Self { schema: SCHEMA, complete: false, machine, runs: Vec::new(), experiment, folder }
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
        let groups = self.groups();
        groups.iter().filter_map(Group::picture).map(|name| self.folder.join(name)).collect()
    }

    pub(crate) fn groups(&self) -> Vec<Group<'_>> {
        let group = |(index, case)| {
            let runs = Vec::from_iter(self.runs.iter().filter(|run| run.case == index));
            let figures = runs.iter().filter_map(|run| run.figures.as_ref()).collect();
            Group { case, runs, figures }
        };
        self.experiment.cases.iter().enumerate().map(group).collect()
    }
}

impl<'a> Group<'a> {
    /// Every option, if a run got far enough to know them.
    pub(crate) fn options(&self) -> Option<&'a Options> {
        self.runs.iter().find(|run| run.figures.is_some()).map(|run| &run.options)
    }

    pub(crate) fn picture(&self) -> Option<&'a str> {
        self.figures.iter().find_map(|figures| figures.picture.as_deref())
    }

    pub(crate) fn quality(&self) -> Option<Quality> {
        self.figures.iter().find_map(|figures| figures.quality)
    }

    pub(crate) fn values(&self, figure: impl Fn(&Figures) -> f64) -> Vec<f64> {
        self.figures.iter().map(|figures| figure(figures)).collect()
    }

    pub(crate) fn estimate(&self, figure: impl Fn(&Figures) -> f64) -> Estimate {
        Estimate::mean(&self.values(figure))
    }

    pub(crate) fn worst(&self, figure: impl Fn(&Figures) -> f64) -> f64 {
        self.values(figure).into_iter().fold(0.0, f64::max)
    }

    /// Whether memory kept it from the detail that was asked for.
    pub(crate) fn is_coarsened(&self) -> bool {
        let asked = self.options().and_then(|options| options.get("lod-pixels")?.parse().ok());
        asked.is_some_and(|asked: f64| self.worst(|run| run.lod_pixels_achieved) > asked)
    }
}

impl Figures {
    pub(crate) fn memory_mib(&self) -> f64 {
        (self.cpu_bytes as f64 + self.gpu_bytes as f64) / f64::from(1 << 20)
    }
}
