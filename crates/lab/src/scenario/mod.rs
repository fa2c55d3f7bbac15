//! What to run: a world, a camera path that advances by frame number, and options.

mod clearway;
mod file;
mod heights;
mod path;
mod recording;
mod viewpoint;

use std::path::Path;

use farfield_storage::VoxelSource;
use glam::DVec3;
use serde::{Deserialize, Serialize};

pub(crate) use self::path::CameraPath;
pub use self::recording::Recording;
use crate::error::unknown;
use crate::{Error, Options};

/// A benchmark, as its TOML file gives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    /// The name of the scenario's file, without the extension.
    pub name: String,
    /// A one-line description of what the scenario measures.
    pub description: String,
    pub(crate) mode: Mode,
    pub(crate) path: CameraPath,
    pub(crate) edits: Option<Edits>,
    pub(crate) options: Options,
    /// Options that override `options` on a software driver.
    #[serde(skip)]
    pub(crate) software: Options,
}

/// How much of the view is loaded when a frame is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Mode {
    /// The view is settled before each frame.
    Steady,
    /// The first view is settled. After that, streaming runs in real time.
    Streaming,
    /// The engine starts empty, and streaming runs in real time.
    Cold,
}

/// Cubes that are dug and built where the camera looks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Edits {
    pub(crate) per_frame: u32,
    pub(crate) size_blocks: u32,
}

impl Scenario {
    /// The eye and the target to start from, if the world's default view does not suit the scenario.
    pub(crate) fn viewpoint(&self, source: &dyn VoxelSource) -> Option<[DVec3; 2]> {
        let _zone = farfield_profile::zone!("choose viewpoint");
        match self.path {
            CameraPath::Still if self.edits.is_some() => viewpoint::building_site(source),
            ref path => path.viewpoint(source),
        }
    }

    /// Every built-in scenario.
    pub fn builtin() -> Vec<Self> {
        let parse = |&(name, text): &(&str, &str)| {
            file::parse(name.as_ref(), text).expect("a test parses every built-in scenario")
        };
        farfield_scenarios::ALL.iter().map(parse).collect()
    }

    /// The built-in scenario called `name`, or else the TOML file at that path.
    pub fn open(name: &Path) -> Result<Self, Error> {
        if let Some(builtin) = Self::builtin().into_iter().find(|one| name == &*one.name) {
            return Ok(builtin);
        }
        if !name.exists() && name.extension().is_none() {
            let names = farfield_scenarios::ALL.iter().map(|(name, _)| *name);
            let why = unknown("scenario", &name.to_string_lossy(), names);
            return Err(Error::Usage(format!("{why}. See farfield bench --list")));
        }
        file::read(name)
    }
}
