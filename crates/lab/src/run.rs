//! Running one scenario once.

use std::time::Instant;

use farfield_engine::{Camera, Engine, Error, FrameStats, Picture, Settings};
use farfield_profile::zone;
use glam::DVec3;

use crate::{Percentiles, Scenario};

/// One row of a run's CSV.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MeasuredFrame {
    /// From the start of its recording until the GPU had finished it.
    pub frame_ms: f64,
    /// What the engine measured.
    pub stats: FrameStats,
}

/// A finished run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// What was run.
    pub scenario: Scenario,
    /// With which settings.
    pub settings: Settings,
    /// The camera of the first frame.
    pub camera: Camera,
    /// The picture from there.
    pub picture: Picture,
    /// The measured frames.
    pub frames: Vec<MeasuredFrame>,
}

impl Run {
    /// Runs `scenario` from `camera`. `centre` is that of a bounded world, and `progress` hears
    /// the number of frames measured.
    pub fn measure(
        scenario: &Scenario,
        engine: &mut Engine,
        camera: Camera,
        centre: Option<DVec3>,
        mut progress: impl FnMut(u32),
    ) -> Result<Self, Error> {
        engine.settle(&camera, |_| {})?;
        (0..scenario.warmup).try_for_each(|_| engine.draw(&camera))?;
        let (picture, _) = engine.snapshot(&camera)?;

        let mut frames = Vec::new();
        for frame in 0..scenario.frames {
            let camera = scenario.camera(camera, centre, frame);
            engine.settle(&camera, |_| {})?;
            let zone = zone!("measured frame");
            zone.tag(frame);
            let start = Instant::now();
            engine.draw(&camera)?;
            engine.flush()?;
            let frame_ms = start.elapsed().as_secs_f64() * 1e3;
            frames.extend(engine.take_finished().map(|stats| MeasuredFrame { frame_ms, stats }));
            progress(frame + 1);
        }
        Ok(Self {
            scenario: scenario.clone(),
            settings: engine.settings().clone(),
            camera,
            picture,
            frames,
        })
    }

    /// The distribution of its frame times.
    pub fn frame_ms(&self) -> Percentiles {
        Percentiles::of(self.frames.iter().map(|frame| frame.frame_ms))
    }
}
