//! Follows a run's frames from their start until the GPU has finished them, and takes their times.

use std::collections::VecDeque;
use std::time::Instant;

use farfield_engine::FrameStats;

use crate::frames::Frame;

/// A frame has its detail once at most this share of its ground is too coarse.
const DETAILED_SHARE: f64 = 0.01;

#[derive(Default)]
pub(crate) struct Measured {
    pub(crate) frames: Vec<Frame>,
    /// The time from the start of the first frame to the end of the first frame that covered the
    /// view.
    pub(crate) first_cover_ms: Option<f64>,
    /// The time from the last move or edit to the end of the next complete frame.
    pub(crate) full_detail_ms: Option<f64>,
    /// The frames from the last move to the first frame that has its detail.
    pub(crate) frames_to_detail: Option<u32>,
    /// For each frame with edits, how long it took until a frame had shown them all.
    pub(crate) edit_latencies: Vec<Latency>,
}

#[derive(Clone, Copy)]
pub(crate) struct Latency {
    pub(crate) ms: f64,
    /// This is 1 if the frame in which an edit is made shows it.
    pub(crate) frames: u32,
}

/// A frame's number in the run, and the time at which it began.
#[derive(Clone, Copy, Default)]
pub(crate) struct Moment {
    pub(crate) number: u32,
    pub(crate) ms: f64,
}

/// A frame that has been submitted.
pub(crate) struct Started {
    pub(crate) began: Moment,
    pub(crate) has_moved: bool,
    /// The earlier frames, or this one, whose edits this frame is the first to show in full.
    pub(crate) shows_edits_of: Vec<Moment>,
    /// The frame's CSV row, or `None` for an extra frame after the script has ended.
    pub(crate) scripted: Option<Frame>,
}

impl Started {
    fn has_changed(&self) -> bool {
        self.has_moved || self.scripted.as_ref().is_some_and(|frame| frame.edited_blocks > 0)
    }
}

pub(crate) struct Timeline {
    is_steady: bool,
    overlap: bool,
    /// The zero of the run's clock. It is moved forward to leave out time that is not measured.
    origin: Instant,
    /// `None` is an unmeasured frame that only keeps the GPU busy around the measured ones.
    pub(crate) in_flight: VecDeque<Option<Started>>,
    /// The start of the first frame.
    first_ms: Option<f64>,
    /// The start of the last frame that moved or edited.
    changed_ms: f64,
    /// The number of the last frame that moved.
    moved_number: u32,
    /// The end of the last frame that has finished.
    ended_ms: f64,
    /// How many frames in a row have been complete.
    complete_frames: u32,
    pub(crate) measured: Measured,
}

impl Timeline {
    pub(crate) fn new(is_steady: bool, overlap: bool) -> Self {
        Self {
            is_steady,
            overlap,
            origin: Instant::now(),
            in_flight: VecDeque::new(),
            first_ms: None,
            changed_ms: 0.0,
            moved_number: 0,
            ended_ms: 0.0,
            complete_frames: 0,
            measured: Measured::default(),
        }
    }

    pub(crate) fn now_ms(&self) -> f64 {
        milliseconds(self.origin)
    }

    /// Runs `work` with the clock stopped.
    pub(crate) fn unmeasured<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let stopped = Instant::now();
        let result = work();
        self.origin += stopped.elapsed();
        result
    }

    /// Whether further frames from the same camera could change none of the figures. When memory is
    /// short, a complete view stays coarse after its last cross-fade has ended.
    pub(crate) fn has_come_to_rest(&self) -> bool {
        let has_faded = self.complete_frames > farfield_layout::FADE_FRAMES;
        self.measured.full_detail_ms.is_some()
            && (self.measured.frames_to_detail.is_some() || has_faded)
            && !self.in_flight.iter().flatten().any(Started::has_changed)
    }

    /// Records that the oldest frame in flight has just finished.
    pub(crate) fn finish(&mut self, stats: FrameStats) {
        let now_ms = self.now_ms();
        let previous_ms = std::mem::replace(&mut self.ended_ms, now_ms);
        let Some(started) = self.in_flight.pop_front().flatten() else { return };
        let first_ms = *self.first_ms.get_or_insert(started.began.ms);
        if !self.is_steady {
            self.follow_streaming(&started, &stats, first_ms);
        }
        let Started { began, shows_edits_of, scripted, .. } = started;
        self.note_shown(&shows_edits_of, began.number, now_ms);
        let frames = &mut self.measured.frames;
        let (start_ms, frame_ms) = match self.overlap {
            true => (
                frames.last().map_or(0.0, |last| last.start_ms + last.frame_ms),
                now_ms - previous_ms,
            ),
            false => (began.ms - first_ms, now_ms - began.ms),
        };
        frames.extend(scripted.map(|frame| Frame { start_ms, frame_ms, stats, ..frame }));
    }

    /// Records that the edits made at each of `edits` showed in frame `number`, which ended at `end_ms`.
    pub(crate) fn note_shown(&mut self, edits: &[Moment], number: u32, end_ms: f64) {
        let latency =
            |made: &Moment| Latency { ms: end_ms - made.ms, frames: number + 1 - made.number };
        self.measured.edit_latencies.extend(edits.iter().map(latency));
    }

    fn follow_streaming(&mut self, started: &Started, stats: &FrameStats, first_ms: f64) {
        let (measured, Moment { number, ms }) = (&mut self.measured, started.began);
        if started.has_changed() {
            (self.changed_ms, measured.full_detail_ms, self.complete_frames) = (ms, None, 0);
        }
        if started.has_moved {
            (self.moved_number, measured.frames_to_detail) = (number, None);
        }
        if stats.residency.covered {
            measured.first_cover_ms.get_or_insert(self.ended_ms - first_ms);
            if stats.coarse_pixel_share <= DETAILED_SHARE {
                measured.frames_to_detail.get_or_insert(number - self.moved_number);
            }
        }
        self.complete_frames = if stats.residency.complete { self.complete_frames + 1 } else { 0 };
        if stats.residency.complete {
            measured.full_detail_ms.get_or_insert(self.ended_ms - self.changed_ms);
        }
    }
}

pub(crate) fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}
