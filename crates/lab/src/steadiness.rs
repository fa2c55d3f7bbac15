//! Warming up until frame times settle, and noticing when they drift afterwards.

use std::time::Instant;

use farfield_engine::{Camera, Engine, Error};
use farfield_profile::zone;

use crate::frames::Frame;
use crate::statistics::{Percentiles, mean};
use crate::timeline::milliseconds;

/// The warm-up is judged in stretches of frames, each at least this long and this many frames.
const STRETCH_MS: f64 = 400.0;
const STRETCH_FRAMES: usize = 3;
/// Frame times have settled once the medians of two consecutive stretches are within this ratio.
const SETTLED_RATIO: f64 = 1.05;
/// A warm-up gives up after this long.
const MOST_MS: f64 = 10_000.0;
/// Drift beyond this ratio gets a warning.
const DRIFT_RATIO: f64 = 1.2;

#[derive(Clone, Copy, Default)]
pub(crate) struct Warmup {
    pub(crate) frames: u32,
    pub(crate) ms: f64,
    /// Whether frame times settled. `None` if the number of frames was given.
    pub(crate) settled: Option<bool>,
}

/// Draws `frames` frames, or by default draws until frame times settle. With `overlap`, it does not
/// wait for the GPU between frames.
pub(crate) fn warm_up(
    engine: &mut Engine,
    camera: &Camera,
    frames: Option<u32>,
    overlap: bool,
) -> Result<Warmup, Error> {
    let warmup = repeat(frames, || {
        let (_zone, start) = (zone!("warm-up frame"), Instant::now());
        engine.draw(camera)?;
        (!overlap).then(|| engine.flush()).transpose()?;
        Ok(milliseconds(start))
    })?;
    if frames != Some(0) {
        engine.fill_history(camera)?;
    }
    engine.flush()?;
    while engine.take_finished().is_some() {}
    Ok(warmup)
}

fn repeat(
    frames: Option<u32>,
    mut draw: impl FnMut() -> Result<f64, Error>,
) -> Result<Warmup, Error> {
    let (mut warmup, mut stretch, mut stretch_ms) = (Warmup::default(), Vec::new(), 0.0);
    let mut before: Option<f64> = None;
    while frames.map_or(warmup.settled.is_none(), |frames| warmup.frames < frames) {
        let ms = draw()?;
        (warmup.frames, warmup.ms, stretch_ms) =
            (warmup.frames + 1, warmup.ms + ms, stretch_ms + ms);
        stretch.push(ms);
        if frames.is_none() && stretch.len() >= STRETCH_FRAMES && stretch_ms >= STRETCH_MS {
            let now = median(stretch.drain(..));
            let is_level = |before: f64| now.max(before) <= SETTLED_RATIO * now.min(before);
            (warmup.settled, stretch_ms) =
                (before.replace(now).is_some_and(is_level).then_some(true), 0.0);
        }
        // The first frame may be spent compiling shaders, so it never ends the warm-up.
        if frames.is_none() && warmup.ms >= MOST_MS && warmup.frames > 1 {
            warmup.settled.get_or_insert(false);
        }
    }
    Ok(warmup)
}

fn median(times: impl IntoIterator<Item = f64>) -> f64 {
    Percentiles::of(times).map_or(0.0, |times| times.p50)
}

/// The median frame time of a run's last third divided by that of its first, discounting what the
/// change in quads could explain. `None` if the run is too short, or streams while it draws.
pub(crate) fn drift(frames: &[Frame]) -> Option<f64> {
    let third = frames.len() / 3;
    let ends = [&frames[..third], &frames[frames.len() - third..]];
    let incomplete =
        ends.map(|end| mean(end.iter().map(|frame| f64::from(!frame.stats.residency.complete))));
    (third >= STRETCH_FRAMES && (incomplete[0] - incomplete[1]).abs() < 0.25).then_some(())?;
    let quads = |frame: &Frame| {
        1.0 + f64::from(frame.stats.culling.quads_drawn)
            + f64::from(frame.stats.culling.shadow_quads)
    };
    let [first, last] = ends
        .map(|end| [median(end.iter().map(|frame| frame.frame_ms)), median(end.iter().map(quads))]);
    let [time, work] = [0, 1].map(|n| last[n] / first[n]);
    Some(time / time.clamp(work.min(1.0), work.max(1.0)))
}

pub(crate) fn drift_warning(drift: f64) -> Option<String> {
    (drift.max(drift.recip()) > DRIFT_RATIO).then(|| {
        format!(
            "frame times drift: the run's last third took {drift:.2} times as long as its first, for \
             the same work. Fix the GPU's clocks, or stop what else is running"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warm(frames: Option<u32>, time: impl Fn(f64) -> f64) -> Warmup {
        let mut now = 0.0;
        let draw = || {
            let ms = time(now);
            now += ms;
            Ok(ms)
        };
        repeat(frames, draw).unwrap()
    }

    #[test]
    fn a_warm_up_outlasts_a_clock_that_rises_and_gives_up_on_one_that_never_holds() {
        let rising = |now: f64| 2.0 + 4.0 * (1.0 - now / 2000.0).max(0.0);
        let warmup = warm(None, rising);
        assert!(warmup.settled == Some(true) && (2000.0..3300.0).contains(&warmup.ms));
        assert!(warm(None, |_| 2.0).ms <= 800.0);
        assert_eq!(warm(None, |now| 2.0 * 1.2_f64.powf(now / 400.0)).settled, Some(false));
        let given = warm(Some(7), rising);
        assert_eq!((given.frames, given.settled), (7, None));
    }

    #[test]
    fn slower_frames_are_drift_unless_they_drew_more() {
        let run = |last_ms: f64, last_quads: u32| {
            let frame = |n| {
                let mut frame =
                    Frame { frame_ms: if n < 6 { 10.0 } else { last_ms }, ..Frame::default() };
                frame.stats.culling.quads_drawn = if n < 6 { 999 } else { last_quads };
                frame
            };
            drift(&Vec::from_iter((0..12).map(frame))).unwrap()
        };
        assert_eq!(
            [run(15.0, 999), run(15.0, 1999), run(5.0, 999), run(10.0, 1999)],
            [1.5, 1.0, 0.5, 1.0]
        );
        assert!(
            drift_warning(1.5).is_some()
                && drift_warning(0.5).is_some()
                && drift_warning(1.1).is_none()
        );
    }
}
