//! Playing a scenario's frames on an engine, and timing them.

use std::time::{Duration, Instant};

use farfield_engine::{Camera, Engine, Error, FrameStats, Settings};
use farfield_profile::{plot, zone};
use farfield_storage::{BlockBox, VoxelSource};

use crate::Scenario;
use crate::frames::Frame;
use crate::options::Parsed;
use crate::scenario::Mode;
use crate::storm::{self, Storm};

/// The rate that counts as real time.
pub(crate) const FRAMES_PER_SECOND: f64 = 60.0;
pub(crate) const FRAME_BUDGET_MS: f64 = 1000.0 / FRAMES_PER_SECOND;
/// How long a run goes on drawing after its last measured frame, to see the view complete.
const PATIENCE: Duration = Duration::from_secs(120);

/// All that happens in a run, worked out before any clock starts.
pub(crate) struct Script {
    mode: Mode,
    warmup: u32,
    /// The camera before the first frame.
    pub(crate) start: Camera,
    cameras: Vec<Camera>,
    /// The cubes that each frame edits, if any does.
    pub(crate) edits: Vec<Vec<BlockBox>>,
}

#[derive(Default)]
pub(crate) struct Measured {
    pub(crate) frames: Vec<Frame>,
    /// From the start of the first frame to the end of the first that covered the view.
    pub(crate) first_cover_ms: Option<f64>,
    /// From the last move or edit to the end of the first complete frame after it.
    pub(crate) full_detail_ms: Option<f64>,
    /// From the start of each frame with edits to the end of the first complete frame.
    pub(crate) edit_latencies_ms: Vec<f64>,
}

impl Script {
    pub(crate) fn new(
        scenario: &Scenario,
        options: &Parsed,
        camera: Camera,
        settings: &Settings,
        source: &dyn VoxelSource,
    ) -> Self {
        let (start, cameras) = scenario.path.cameras(camera, source, options.run.frames);
        let plan =
            |edits| storm::plan(edits, &cameras, settings.size, settings.distance_blocks, source);
        let edits = scenario.edits.map(plan).unwrap_or_default();
        Self { mode: scenario.mode, warmup: options.run.warmup, start, cameras, edits }
    }

    /// The camera of the run's picture.
    pub(crate) fn picture_camera(&self) -> Camera {
        self.cameras[if self.mode == Mode::Steady { 0 } else { self.cameras.len() - 1 }]
    }

    /// `csv` is the file that the frames will be written to, for their tags in Tracy.
    pub(crate) fn play(
        &self,
        engine: &mut Engine,
        mut storm: Option<Storm>,
        csv: &str,
        progress: &mut dyn FnMut([u32; 2]),
    ) -> Result<Measured, Error> {
        for _ in 0..self.warmup {
            let _zone = zone!("warm-up frame");
            draw(engine, &self.start)?;
        }
        let (mut measured, count) = (Measured::default(), self.cameras.len());
        let (mut camera, mut due, mut deadline) = (self.start, Instant::now(), None);
        // When the first frame began, and the last that moved or edited.
        let (mut start, mut changed) = (due, due);
        let mut unshown_edits = Vec::new();
        for number in 0.. {
            let scripted = self.cameras.get(number);
            if scripted.is_none()
                && (self.mode == Mode::Steady
                    || measured.full_detail_ms.is_some()
                    || *deadline.get_or_insert(Instant::now() + PATIENCE) < Instant::now())
            {
                break;
            }
            let moved = scripted.is_some_and(|&next| std::mem::replace(&mut camera, next) != next);
            if self.mode == Mode::Steady {
                engine.settle(&camera, |_| {})?;
            } else {
                // A fast GPU would otherwise fly faster, and leave the workers less time.
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
            }

            let zone =
                if scripted.is_some() { zone!("measured frame") } else { zone!("extra frame") };
            if scripted.is_some() {
                zone.tag(format_args!("frame {number} of {csv}"));
                plot("CSV frame", number as f64);
            }
            let began = Instant::now();
            due = began + Duration::from_secs_f64(1.0 / FRAMES_PER_SECOND);
            let edits = storm.as_mut().zip(self.edits.get(number));
            let edited_blocks = edits.map_or(Ok(0), |(storm, cubes)| storm.apply(cubes, engine))?;
            let stats = draw(engine, &camera)?;
            let frame_ms = milliseconds(began);
            drop(zone);

            if number == 0 {
                start = began;
            }
            if number == 0 || moved || edited_blocks > 0 {
                (changed, measured.full_detail_ms) = (began, None);
            }
            unshown_edits.extend((edited_blocks > 0).then_some(began));
            if stats.residency.settled {
                measured.edit_latencies_ms.extend(unshown_edits.drain(..).map(milliseconds));
            }
            if self.mode != Mode::Steady && stats.residency.covered {
                measured.first_cover_ms.get_or_insert(milliseconds(start));
            }
            if self.mode != Mode::Steady && stats.residency.settled {
                measured.full_detail_ms.get_or_insert(milliseconds(changed));
            }
            if scripted.is_some() {
                let start_ms = (began - start).as_secs_f64() * 1e3;
                measured.frames.push(Frame { start_ms, frame_ms, edited_blocks, stats });
                progress([number as u32 + 1, count as u32]);
            }
        }
        // These took longer still, and must not drop out of the percentiles.
        measured.edit_latencies_ms.extend(unshown_edits.into_iter().map(milliseconds));
        Ok(measured)
    }
}

/// Draws one frame, and waits until the GPU has finished it.
fn draw(engine: &mut Engine, camera: &Camera) -> Result<FrameStats, Error> {
    engine.draw(camera)?;
    engine.flush()?;
    Ok(engine.take_finished().expect("a frame was just drawn"))
}

pub(crate) fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}
