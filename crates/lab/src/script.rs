//! A run's cameras and edits, computed before any timing starts.

use farfield_engine::{Camera, Settings};
use farfield_profile::zone;
use farfield_storage::{BlockBox, VoxelSource};
use farfield_view::RayCaster;

use crate::Scenario;
use crate::scenario::Mode;
use crate::storm;

/// The most cameras of a path that are checked for being inside the ground.
const BURIAL_CHECKS: usize = 256;

pub(crate) struct Script {
    pub(crate) mode: Mode,
    /// The camera before the first frame.
    pub(crate) start: Camera,
    pub(crate) cameras: Vec<Camera>,
    /// The cubes that each frame edits. Empty if the scenario has no edits.
    pub(crate) edits: Vec<Vec<BlockBox>>,
}

impl Script {
    pub(crate) fn new(
        scenario: &Scenario,
        frames: u32,
        camera: Camera,
        settings: &Settings,
        source: &dyn VoxelSource,
    ) -> Self {
        let _zone = zone!("plan path");
        let (start, cameras) = scenario.path.cameras(camera, source, frames);
        let plan =
            |edits| storm::plan(edits, &cameras, settings.size, settings.distance_blocks, source);
        let edits = scenario.edits.map(plan).unwrap_or_default();
        Self { mode: scenario.mode, start, cameras, edits }
    }

    /// The camera of the run's picture.
    pub(crate) fn picture_camera(&self) -> Camera {
        self.cameras[if self.mode == Mode::Steady { 0 } else { self.cameras.len() - 1 }]
    }

    /// At most `count` evenly spaced cameras, each with its frame number.
    pub(crate) fn spread(&self, count: usize) -> impl Iterator<Item = (usize, &Camera)> {
        self.cameras.iter().enumerate().step_by(self.cameras.len().div_ceil(count))
    }

    /// Warns if the path leads through the ground.
    pub(crate) fn burial_warning(&self, source: &dyn VoxelSource) -> Option<String> {
        let (_zone, mut caster) = (zone!("check path"), RayCaster::new(source));
        self.spread(BURIAL_CHECKS).find_map(|(number, camera)| {
            Some(format!("in frame {number}, {}", caster.burial_warning(camera.eye)?))
        })
    }
}
