//! Computes a run's figures from its measured frames.

use farfield_engine::{COUNTERS, Counter};

use crate::execute::Played;
use crate::frames::{self, Frame};
use crate::measure::FRAME_BUDGET_MS;
use crate::results::{Device, Figures, METHOD};
use crate::setup::Setup;
use crate::statistics::{Percentiles, mean, share};
use crate::steadiness::{drift, drift_warning};

pub(crate) fn figures(setup: &Setup, played: &Played, frames_csv: String) -> Figures {
    let (measured, peaks, adapter) =
        (&played.measured, played.engine.residency(), setup.gpu.adapter());
    let (frames, mut warnings) = (&measured.frames, setup.warnings.clone());
    if frames.iter().all(|frame| frame.stats.is_blank()) {
        warnings.push("no measured frame drew any of the world".into());
    }
    let is_timed = adapter.has(farfield_engine::Feature::Timestamps);
    warnings.extend(
        (!is_timed).then(|| "the device has no timestamps, so there are no GPU times".into()),
    );
    warnings.extend(drift(frames).and_then(drift_warning));
    let times = |time: fn(&Frame) -> f64| {
        Percentiles::of(frames.iter().map(time)).expect("a run has at least one frame")
    };
    let pass = |name: &str| (name.into(), mean(frames.iter().map(|f| f.pass_ms(name))).into());
    let counter =
        |one: &Counter| (one.name.into(), mean(frames.iter().map(|f| one.of(&f.stats))).into());
    let complete = frames.iter().map(|frame| frame.stats.residency).filter(|now| now.complete);
    Figures {
        method: METHOD,
        frames_csv,
        frames_dir: None,
        picture: None,
        device: Device { name: adapter.name.clone(), software: adapter.is_software() },
        world_hash: setup.world_hash.clone(),
        frame_ms: times(|frame| frame.frame_ms),
        cpu_ms: times(|frame| frame.stats.cpu_ms),
        submit_ms: Some(times(|frame| frame.stats.submit_ms)),
        gpu_ms: is_timed.then(|| times(|frame| frame.stats.gpu_ms())),
        gpu_pass_mean_ms: frames::passes(frames).into_iter().map(pass).collect(),
        missed_60_fps_share: share(frames.iter().map(|frame| frame.frame_ms > FRAME_BUDGET_MS)),
        incomplete_share: share(frames.iter().map(|frame| !frame.stats.residency.complete)),
        uncovered_share: share(frames.iter().map(|frame| !frame.stats.residency.covered)),
        settle_ms: played.settle_ms,
        warmup_frames: Some(played.warmup.frames),
        warmup_ms: Some(played.warmup.ms),
        warmup_settled: played.warmup.settled,
        drift: drift(frames),
        first_cover_ms: measured.first_cover_ms,
        full_detail_ms: measured.full_detail_ms,
        frames_to_detail: measured.frames_to_detail,
        edit_latency_ms: Percentiles::of(measured.edit_latencies.iter().map(|edit| edit.ms)),
        edit_latency_frames: Percentiles::of(
            measured.edit_latencies.iter().map(|edit| edit.frames.into()),
        ),
        blocks_per_second: blocks_per_second(frames),
        lod_pixels_achieved: complete.map(|now| now.lod_pixels_achieved).fold(0.0, f64::max),
        quads_drawn_mean: mean(frames.iter().map(|frame| frame.stats.culling.quads_drawn.into())),
        counter_means: COUNTERS.iter().map(counter).collect(),
        cpu_bytes: peaks.peak_cpu_bytes,
        gpu_bytes: peaks.peak_gpu_bytes,
        device_bytes: frames.iter().map(|frame| frame.stats.residency.device_bytes).max(),
        peak_resident_bytes: farfield_profile::peak_resident_bytes(),
        farthest_visible_blocks: None,
        levels: Vec::new(),
        flicker_share: None,
        quality: None,
        warnings,
    }
}

/// The length of the camera's path, divided by the time from the first frame's start to the last's.
fn blocks_per_second(frames: &[Frame]) -> Option<f64> {
    let eyes = Vec::from_iter(frames.iter().filter_map(|frame| Some(frame.camera?.eye)));
    let blocks: f64 = eyes.array_windows().map(|[from, to]| from.distance(*to)).sum();
    let seconds = frames.last()?.start_ms / 1e3;
    (seconds > 0.0).then(|| blocks / seconds)
}
