//! Plays a script's frames on an engine.

use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use farfield_engine::{Camera, Engine, Error, Picture};
use farfield_gpu::FRAMES_IN_FLIGHT;
use farfield_profile::{FrameSet, OpenFrame, Zone, plot, zone};
use farfield_storage::BlockBox;

use crate::frames::Frame;
use crate::scenario::Mode;
use crate::script::Script;
use crate::storm::EditStorm;
use crate::timeline::{Measured, Moment, Started, Timeline};

/// The frame rate that counts as real time.
pub(crate) const FRAMES_PER_SECOND: f64 = 60.0;
pub(crate) const FRAME_BUDGET_MS: f64 = 1000.0 / FRAMES_PER_SECOND;
/// The longest that a run keeps drawing after its last measured frame, waiting for full detail.
const FULL_DETAIL_TIMEOUT: Duration = Duration::from_secs(120);
/// The most frames that a paced run draws after its last measured one. Its figures must not depend
/// on a clock.
const FULL_DETAIL_FRAMES: u32 = 2000;

/// Reads frames back, with the clock stopped.
pub(crate) struct Observer<'a> {
    /// Frames whose number is a multiple of this are read back.
    pub(crate) every: u32,
    /// Receives each frame's number, camera and picture.
    pub(crate) take: &'a mut dyn FnMut(u32, Camera, Picture) -> Result<(), Error>,
}

/// How a script is played.
pub(crate) struct Playback<'a> {
    /// The name of the run's CSV, which labels its frames in Tracy.
    pub(crate) csv: &'a str,
    pub(crate) overlap: bool,
    pub(crate) nodes_per_frame: Option<NonZeroU32>,
    /// Whether waves and clouds move.
    pub(crate) is_animated: bool,
    pub(crate) observer: Option<Observer<'a>>,
    pub(crate) progress: &'a mut dyn FnMut([u32; 2]),
}

struct Player<'a> {
    engine: &'a mut Engine,
    timeline: Timeline,
    overlap: bool,
    csv: &'a str,
    tracy_frames: FrameSet,
    /// For each frame whose edits are not all shown yet, the parts of them that are missing.
    unshown: Vec<(Moment, Vec<BlockBox>)>,
}

pub(crate) fn play(
    script: &Script,
    engine: &mut Engine,
    mut storm: Option<EditStorm>,
    Playback { csv, overlap, nodes_per_frame, is_animated, mut observer, progress }: Playback<'_>,
) -> Result<Measured, Error> {
    let (is_steady, frames) = (script.mode == Mode::Steady, script.cameras.len() as u32);
    let (timeline, tracy_frames) = (Timeline::new(is_steady, overlap), FrameSet::new(csv));
    let mut player = Player { engine, timeline, overlap, csv, tracy_frames, unshown: Vec::new() };
    let (mut camera, mut due, mut deadline) = (script.start, Instant::now(), None);
    let mut has_timed_out = |number| match nodes_per_frame {
        Some(_) => number >= frames + FULL_DETAIL_FRAMES,
        None => *deadline.get_or_insert(Instant::now() + FULL_DETAIL_TIMEOUT) < Instant::now(),
    };
    let mut number = 0;
    while number < frames || !(is_steady || player.is_at_rest() || has_timed_out(number)) {
        let scripted = script.cameras.get(number as usize);
        let next = *scripted.unwrap_or(&camera);
        if is_steady {
            if !player.engine.is_settled_for(&next) {
                player.drain(&camera)?;
                player.timeline.unmeasured(|| player.engine.settle_between_frames(&next))?;
            }
        } else if let Some(nodes) = nodes_per_frame {
            player.timeline.unmeasured(|| player.engine.pace(nodes))?;
        } else if !overlap {
            // Cap the frame rate. A fast GPU would otherwise fly faster, and leave the workers less
            // time.
            let _zone = zone!("wait for the next frame");
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        if overlap && player.timeline.in_flight.is_empty() {
            player.draw_filler(if is_steady { &next } else { &camera })?;
        }
        let has_moved = std::mem::replace(&mut camera, next) != next || number == 0;
        player.engine.set_clock(if is_animated {
            f64::from(number) / FRAMES_PER_SECOND
        } else {
            0.0
        });

        let zone = player.open_zone(scripted.map(|_| number));
        let began = Moment { number, ms: player.timeline.now_ms() };
        due = Instant::now() + Duration::from_secs_f64(1.0 / FRAMES_PER_SECOND);
        let edits = storm.as_mut().zip(script.edits.get(number as usize));
        let changes = edits.map(|(storm, cubes)| storm.apply(cubes, player.engine)).transpose()?;
        let (edited_blocks, changed) = changes.unwrap_or_default();
        player.unshown.extend((edited_blocks > 0).then_some((began, changed)));
        let scripted =
            scripted.map(|_| Frame { camera: Some(camera), edited_blocks, ..Frame::default() });
        player.draw(&camera, Started { began, has_moved, shows_edits_of: Vec::new(), scripted })?;
        drop(zone);

        if number < frames {
            if let Some(observer) = observer.as_mut().filter(|it| number.is_multiple_of(it.every)) {
                player.drain(&camera)?;
                let _zone = zone!("read frame back");
                player.timeline.unmeasured(|| {
                    let picture = player.engine.last_picture()?.expect("a frame was just drawn");
                    (observer.take)(number, camera, picture)
                })?;
            }
            progress([number + 1, frames]);
        }
        number += 1;
    }
    player.drain(&camera)?;
    let Player { engine, mut timeline, unshown, .. } = player;
    engine.set_clock(0.0);
    // Edits that never showed are the slowest of all, and must count in the percentiles.
    let never_shown = Vec::from_iter(unshown.into_iter().map(|(made, _)| made));
    timeline.note_shown(&never_shown, number, timeline.now_ms());
    Ok(timeline.measured)
}

impl Player<'_> {
    fn is_at_rest(&self) -> bool {
        self.unshown.is_empty() && self.timeline.has_come_to_rest()
    }

    /// Opens Tracy's zone and frame for the submission of frame `number`. They are labelled with the
    /// CSV row whose `frame_ms` they span. With overlap, that is the frame which finishes meanwhile.
    fn open_zone(&self, number: Option<u32>) -> (Zone, Option<OpenFrame>) {
        let in_flight = &self.timeline.in_flight;
        let oldest = in_flight.front().filter(|_| in_flight.len() == FRAMES_IN_FLIGHT);
        let finishing = oldest.and_then(Option::as_ref).filter(|frame| frame.scripted.is_some());
        let timed = if self.overlap { finishing.map(|frame| frame.began.number) } else { number };
        let Some(number) = timed else { return (zone!("extra frame"), None) };
        let zone = zone!("measured frame");
        zone.tag(format_args!("frame {number} of {}", self.csv));
        plot("CSV frame", number.into());
        // Tracy numbers a set's frames from 1, so frame 0 is left out of the set.
        (zone, (number > 0).then(|| self.tracy_frames.begin()))
    }

    /// Submits a frame. Without overlap, it also waits for the frame to finish.
    fn draw(&mut self, camera: &Camera, mut started: Started) -> Result<(), Error> {
        self.engine.draw(camera)?;
        self.unshown.retain_mut(|(made, parts)| {
            *parts = parts.iter().flat_map(|&part| self.engine.unshown_parts(part)).collect();
            started.shows_edits_of.extend(parts.is_empty().then_some(*made));
            !parts.is_empty()
        });
        self.timeline.in_flight.push_back(Some(started));
        if !self.overlap {
            self.engine.flush()?;
        }
        self.collect();
        Ok(())
    }

    fn draw_filler(&mut self, camera: &Camera) -> Result<(), Error> {
        let _zone = self.open_zone(None);
        self.engine.draw_again(camera)?;
        self.timeline.in_flight.push_back(None);
        self.collect();
        Ok(())
    }

    /// Waits for every frame in flight. With overlap, filler frames are queued behind the measured
    /// ones, so that all are timed under the same load.
    fn drain(&mut self, camera: &Camera) -> Result<(), Error> {
        while self.timeline.in_flight.iter().any(Option::is_some) {
            self.draw_filler(camera)?;
        }
        self.engine.flush()?;
        self.collect();
        Ok(())
    }

    fn collect(&mut self) {
        while let Some(stats) = self.engine.take_finished() {
            self.timeline.finish(stats);
        }
    }
}
