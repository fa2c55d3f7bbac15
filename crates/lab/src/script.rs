//! All that happens in a run, worked out before any clock starts.

use farfield_engine::{Camera, RayCaster, Settings};
use farfield_storage::{BlockBox, VoxelSource};

use crate::Scenario;
use crate::scenario::Mode;
use crate::storm;

/// The most cameras of a path that are tried for being inside the ground.
const BURIAL_CHECKS: usize = 256;

pub(crate) struct Script {
    pub(crate) mode: Mode,
    /// The camera before the first frame.
    pub(crate) start: Camera,
    pub(crate) cameras: Vec<Camera>,
    /// The cubes that each frame edits, if any does.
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

    /// At most `count` of its frames, evenly spread, each with its number.
    pub(crate) fn spread(&self, count: usize) -> impl Iterator<Item = (usize, &Camera)> {
        self.cameras.iter().enumerate().step_by(self.cameras.len().div_ceil(count))
    }

    /// Says so if the path leads through the ground.
    pub(crate) fn burial_warning(&self, source: &dyn VoxelSource) -> Option<String> {
        let mut caster = RayCaster::new(source);
        self.spread(BURIAL_CHECKS).find_map(|(number, camera)| {
            Some(format!("in frame {number}, {}", caster.burial_warning(camera.eye)?))
        })
    }
}
