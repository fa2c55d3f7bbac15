//! Streaming without drawing, until a view is complete.

use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use farfield_profile::zone;
use farfield_stream::{Motion, Occluders};
use farfield_view::Camera;

use crate::counters::plot_counters;
use crate::drawing::Shot;
use crate::loader::Pacing;
use crate::{Engine, Error, FrameStats, Residency};

/// A released mesh's memory is back in the budget after this many steps: one frees its range of the
/// arena, and the next frees the page.
const RETIRING_STEPS: usize = 2;
/// The most depth pictures that one settling draws.
const MOST_PICTURES: usize = 3;
/// Settling draws no further depth picture once the last one has added less than this share of nodes.
const LEAST_GROWTH: f64 = 0.1;

impl Engine {
    /// Whether [`Self::settle`] would have nothing to do.
    pub fn is_settled_for(&self, camera: &Camera) -> bool {
        let viewer =
            self.settings.viewer(self.drawing.frozen.as_ref().unwrap_or(camera), Motion::default());
        self.residency().settled && self.streaming.streamer.is_settled_for(&viewer)
    }

    /// Streams, without drawing a frame, until the view from `camera` is as complete as memory allows.
    /// On a new engine, the outcome does not depend on the number or the timing of the workers.
    pub fn settle(
        &mut self,
        camera: &Camera,
        mut progress: impl FnMut(&Residency),
    ) -> Result<Residency, Error> {
        self.in_rounds(camera, |engine| {
            engine.settle_with(camera, false, &mut progress).map(|_| true)
        })?;
        Ok(self.residency())
    }

    /// Settles between two frames of a moving picture. The following frames cross-fade the changes.
    /// What is hidden is known from the last frame, as it is when streaming runs freely.
    pub fn settle_between_frames(&mut self, camera: &Camera) -> Result<Residency, Error> {
        self.settle_with(camera, true, |_| {})
    }

    pub(crate) fn settle_with(
        &mut self,
        camera: &Camera,
        fades: bool,
        mut progress: impl FnMut(&Residency),
    ) -> Result<Residency, Error> {
        let _zone = zone!("settle");
        self.flush()?;
        let mut settled_steps = 0;
        loop {
            self.gpu.wait_idle()?;
            let residency = self.stream_step(camera, fades, Pacing::Lockstep)?;
            progress(&residency);
            settled_steps = if residency.settled { settled_steps + 1 } else { 0 };
            // Memory that is still being freed may bring detail back. That must happen here, and
            // not during the frames of a picture.
            let is_short = self.streaming.streamer.status().is_short_of_memory;
            if settled_steps > if is_short { RETIRING_STEPS } else { 0 } {
                self.flush()?;
                return if residency.covered { Ok(residency) } else { Err(Error::Uncovered) };
            }
        }
    }

    /// Paces the next frame. Waits for the GPU, has the workers make the first `nodes` nodes that
    /// streaming has asked for, and waits for those. The next frame takes in only them, and asks for as
    /// many again. Frames that are all paced are the same on any machine.
    pub fn pace(&mut self, nodes: NonZeroU32) -> Result<(), Error> {
        let _zone = zone!("pace");
        self.gpu.wait_idle()?;
        self.next_pacing = Pacing::Paced(nodes.get() as usize);
        Ok(self.streaming.loader.builder.make_next(nodes.get() as usize)?)
    }

    /// Streams, without drawing, until the view is complete or about `limit` has passed.
    pub fn preload(&mut self, camera: &Camera, limit: Duration) -> Result<(), Error> {
        let start = Instant::now();
        self.in_rounds(camera, |engine| {
            while start.elapsed() < limit {
                if engine.stream_step(camera, false, Pacing::Free)?.settled {
                    return Ok(true);
                }
                engine.streaming.loader.builder.wait();
            }
            Ok(false)
        })
    }

    /// Calls `stream` as if nothing showed, and again after each of a few depth pictures. `stream`
    /// returns whether streaming came to rest.
    fn in_rounds(
        &mut self,
        camera: &Camera,
        mut stream: impl FnMut(&mut Self) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        self.flush()?;
        let is_known =
            self.is_settled_for(camera) && self.streaming.has_depths_of(&self.settings, camera);
        if is_known || !self.takes_depths() {
            return stream(self).map(drop);
        }
        self.streaming.streamer.set_occluders(Occluders::Everything);
        let outcome = stream(self);
        self.streaming.streamer.set_occluders(Occluders::Nothing);
        if !outcome? {
            return Ok(());
        }
        for _ in 0..MOST_PICTURES {
            let nodes = self.residency().nodes_resident as f64;
            self.draw_depths(camera)?;
            if !stream(self)? {
                return Ok(());
            } else if self.residency().nodes_resident as f64 <= (1.0 + LEAST_GROWTH) * nodes {
                break;
            }
        }
        self.streaming.note_depths_of(&self.settings, camera);
        Ok(())
    }

    /// Draws only the depths of what is resident, and hands them to streaming.
    fn draw_depths(&mut self, camera: &Camera) -> Result<(), Error> {
        let _zone = zone!("depth picture");
        self.flush()?;
        let (mut recorder, shot) = (self.frames.begin()?, Shot::occluders());
        self.drawing.draw(&mut recorder, &mut self.streaming, &self.settings, camera, shot)?;
        self.drawing.last_camera = None;
        self.streaming.feedback.awaited[recorder.submit()?] = true;
        self.flush()
    }

    /// Makes one submission that streams and draws nothing.
    fn stream_step(
        &mut self,
        camera: &Camera,
        fades: bool,
        pacing: Pacing,
    ) -> Result<Residency, Error> {
        let _zone = zone!("stream step");
        let camera = self.streaming_camera(camera)?;
        self.streaming.feedback.rest_at(&camera);
        self.collect(self.frames.next_frame_index())?;
        let mut recorder = self.frames.begin()?;
        let upload_bytes =
            self.streaming.step(&mut recorder, &self.settings, &camera, fades, pacing)?;
        recorder.submit()?;
        let residency = self.residency();
        plot_counters(&FrameStats { upload_bytes, residency, ..FrameStats::default() }, false);
        Ok(residency)
    }
}
