//! Playing a script's frames on an engine, and timing them.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use farfield_engine::{Camera, Engine, Error, FrameStats, Picture};
use farfield_profile::{FrameSet, plot, zone};

use crate::frames::Frame;
use crate::scenario::Mode;
use crate::script::Script;
use crate::storm::Storm;

/// The rate that counts as real time.
pub(crate) const FRAMES_PER_SECOND: f64 = 60.0;
pub(crate) const FRAME_BUDGET_MS: f64 = 1000.0 / FRAMES_PER_SECOND;
/// How long a run goes on drawing after its last measured frame, to see the view complete.
const PATIENCE: Duration = Duration::from_secs(120);

/// Is given each measured frame's number, camera and picture, outside the clock.
pub(crate) type Observer<'a> = &'a mut dyn FnMut(usize, Camera, Picture) -> Result<(), Error>;

/// How a script is played.
pub(crate) struct Playback<'a> {
    /// The file that the frames will be written to, for their names in Tracy.
    pub(crate) csv: &'a str,
    pub(crate) overlap: bool,
    pub(crate) observer: Option<Observer<'a>>,
    pub(crate) progress: &'a mut dyn FnMut([u32; 2]),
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

/// A frame that has been submitted.
struct Started {
    began_ms: f64,
    has_changed: bool,
    /// `None` for a frame after the script's last.
    scripted: Option<Frame>,
}

/// The frames in flight, and what those that have finished add up to.
struct Timeline {
    is_steady: bool,
    overlap: bool,
    /// Where the clock reads 0. It moves on while the clock is stopped.
    origin: Instant,
    /// `None` is a frame that only keeps the GPU busy before or after those that count.
    in_flight: VecDeque<Option<Started>>,
    /// When the first frame began, the last that moved or edited did, and the last was seen to end.
    first_ms: Option<f64>,
    changed_ms: f64,
    ended_ms: f64,
    unshown_edits_ms: Vec<f64>,
    measured: Measured,
}

pub(crate) fn play(
    script: &Script,
    engine: &mut Engine,
    mut storm: Option<Storm>,
    Playback { csv, overlap, mut observer, progress }: Playback<'_>,
) -> Result<Measured, Error> {
    let (is_steady, tracy_frames) = (script.mode == Mode::Steady, FrameSet::new(csv));
    let mut timeline = Timeline::new(is_steady, overlap);
    let (mut camera, mut due, mut deadline) = (script.start, Instant::now(), None);
    for number in 0.. {
        let scripted = script.cameras.get(number);
        if scripted.is_none()
            && (is_steady
                || timeline.is_complete()
                || *deadline.get_or_insert(Instant::now() + PATIENCE) < Instant::now())
        {
            break;
        }
        let next = *scripted.unwrap_or(&camera);
        if is_steady && !engine.is_settled_for(&next) {
            timeline.drain(engine, &camera)?;
            engine.settle_between_frames(&next)?;
        } else if !is_steady && !overlap {
            // A fast GPU would otherwise fly faster, and leave the workers less time.
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        if overlap && timeline.in_flight.is_empty() {
            timeline.draw(engine, if is_steady { &next } else { &camera }, None)?;
        }
        let moved = std::mem::replace(&mut camera, next) != next;
        engine.set_clock(number as f64 / FRAMES_PER_SECOND);

        let zone = if scripted.is_some() { zone!("measured frame") } else { zone!("extra frame") };
        if scripted.is_some() {
            zone.tag(format_args!("frame {number} of {csv}"));
            plot("CSV frame", number as f64);
        }
        let began_ms = timeline.now_ms();
        due = Instant::now() + Duration::from_secs_f64(1.0 / FRAMES_PER_SECOND);
        let edits = storm.as_mut().zip(script.edits.get(number));
        let edited_blocks = edits.map_or(Ok(0), |(storm, cubes)| storm.apply(cubes, engine))?;
        let frame =
            scripted.map(|_| Frame { camera: Some(camera), edited_blocks, ..Frame::default() });
        let has_changed = number == 0 || moved || edited_blocks > 0;
        timeline.draw(engine, &camera, Some(Started { began_ms, has_changed, scripted: frame }))?;
        if !overlap || observer.is_some() {
            timeline.drain(engine, &camera)?;
        }
        drop(zone);

        if scripted.is_some() {
            tracy_frames.mark();
            let stopped = Instant::now();
            if let Some(observer) = &mut observer {
                observer(number, camera, engine.last_picture()?.expect("a frame was just drawn"))?;
                timeline.origin += stopped.elapsed();
            }
            progress([number as u32 + 1, script.cameras.len() as u32]);
        }
    }
    timeline.drain(engine, &camera)?;
    engine.set_clock(0.0);
    // These took longer still, and must not drop out of the percentiles.
    timeline.show_edits(timeline.now_ms());
    Ok(timeline.measured)
}

impl Timeline {
    fn new(is_steady: bool, overlap: bool) -> Self {
        Self {
            is_steady,
            overlap,
            origin: Instant::now(),
            in_flight: VecDeque::new(),
            first_ms: None,
            changed_ms: 0.0,
            ended_ms: 0.0,
            unshown_edits_ms: Vec::new(),
            measured: Measured::default(),
        }
    }

    fn now_ms(&self) -> f64 {
        milliseconds(self.origin)
    }

    fn is_complete(&self) -> bool {
        self.measured.full_detail_ms.is_some()
            && self.in_flight.iter().flatten().all(|one| !one.has_changed)
    }

    fn draw(
        &mut self,
        engine: &mut Engine,
        camera: &Camera,
        frame: Option<Started>,
    ) -> Result<(), Error> {
        if frame.is_some() { engine.draw(camera) } else { engine.draw_again(camera) }?;
        self.in_flight.push_back(frame);
        self.collect(engine);
        Ok(())
    }

    /// Finishes every frame. Overlapped ones get others behind them, as all their fellows had.
    fn drain(&mut self, engine: &mut Engine, camera: &Camera) -> Result<(), Error> {
        while self.overlap && self.in_flight.iter().any(Option::is_some) {
            self.draw(engine, camera, None)?;
        }
        engine.flush()?;
        self.collect(engine);
        Ok(())
    }

    fn collect(&mut self, engine: &mut Engine) {
        while let Some(stats) = engine.take_finished() {
            let now_ms = self.now_ms();
            if let Some(frame) = self.in_flight.pop_front().flatten() {
                self.finish(frame, stats, now_ms);
            }
            self.ended_ms = now_ms;
        }
    }

    fn finish(
        &mut self,
        Started { began_ms, has_changed, scripted }: Started,
        stats: FrameStats,
        now_ms: f64,
    ) {
        let first_ms = *self.first_ms.get_or_insert(began_ms);
        if has_changed {
            (self.changed_ms, self.measured.full_detail_ms) = (began_ms, None);
        }
        let has_edits = scripted.as_ref().is_some_and(|frame| frame.edited_blocks > 0);
        self.unshown_edits_ms.extend(has_edits.then_some(began_ms));
        if stats.residency.settled {
            self.show_edits(now_ms);
        }
        if !self.is_steady && stats.residency.covered {
            self.measured.first_cover_ms.get_or_insert(now_ms - first_ms);
        }
        if !self.is_steady && stats.residency.settled {
            self.measured.full_detail_ms.get_or_insert(now_ms - self.changed_ms);
        }
        let frames = &mut self.measured.frames;
        let (start_ms, frame_ms) = match self.overlap {
            true => (
                frames.last().map_or(0.0, |last| last.start_ms + last.frame_ms),
                now_ms - self.ended_ms,
            ),
            false => (began_ms - first_ms, now_ms - began_ms),
        };
        frames.extend(scripted.map(|frame| Frame { start_ms, frame_ms, stats, ..frame }));
    }

    fn show_edits(&mut self, now_ms: f64) {
        let latencies = self.unshown_edits_ms.drain(..).map(|began_ms| now_ms - began_ms);
        self.measured.edit_latencies_ms.extend(latencies);
    }
}

pub(crate) fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}
