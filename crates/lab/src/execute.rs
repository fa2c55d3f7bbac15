//! One run from its start to its figures.

use std::time::Instant;

use farfield_engine::output::{write_npy, write_png};
use farfield_engine::{COUNTERS, Counter, Engine, Error, Picture};
use farfield_profile::zone;

use crate::files::RunFiles;
use crate::flicker::Flicker;
use crate::frames::{self, Frame};
use crate::measure::{FRAME_BUDGET_MS, Measured, Observer, Playback, milliseconds, play};
use crate::options::Parsed;
use crate::quality::{Quality, flip_ground};
use crate::results::{Device, Figures};
use crate::scenario::Mode;
use crate::script::Script;
use crate::stage::Stage;
use crate::statistics::{Percentiles, mean, share};
use crate::steadiness::{Warmup, drift, drift_warning, warm_up};
use crate::truth::{Shelf, Truth};
use crate::{Job, Options};

/// A view that sees less than this share of a swept distance gets a warning.
const SEEN_SHARE: f64 = 0.5;

/// A script that has been played to its end.
struct Played {
    engine: Engine,
    settle_ms: Option<f64>,
    warmup: Warmup,
    measured: Measured,
}

pub(crate) fn execute(
    job: &Job,
    options: Parsed,
    progress: &mut dyn FnMut([u32; 2]),
) -> Result<(Options, Figures), Error> {
    let (zone, files) = (zone!("run"), RunFiles(&job.stem));
    zone.tag(files.csv());
    let stage = Stage::open(&job.case.scenario, options)?;
    let (run, settings) = (&stage.options.run, &stage.settings);
    let script =
        Script::new(&job.case.scenario, run.frames, stage.camera, settings, &*stage.source);

    let (mut flicker, kept) = (Flicker::default(), job.folder.join(files.frames_dir()));
    let mut keep = |number: usize, camera, picture: Picture| {
        std::fs::create_dir_all(&kept)
            .map_err(|cause| Error::Write { path: kept.clone(), cause })?;
        write_png(&kept.join(format!("{number:06}.png")), &picture)?;
        write_npy(&kept.join(format!("{number:06}.npy")), &picture)?;
        flicker.push(camera, picture);
        Ok(())
    };
    let observer = run.keep_frames.then_some(&mut keep as Observer<'_>);
    let playback = Playback { csv: &files.csv(), overlap: run.overlap, observer, progress };
    let mut played = perform(&stage, &script, run.warmup, playback)?;
    frames::write(&job.folder.join(files.csv()), &played.measured.frames)?;
    let mut figures = figures(&stage, &played, files.csv());
    figures.frames_dir = run.keep_frames.then(|| files.frames_dir());
    figures.warnings.extend(script.burial_warning(&*stage.source));

    let (engine, camera) = (&mut played.engine, script.picture_camera());
    let last = engine.settle(&camera, |_| {})?;
    let (picture, stats) = engine.picture(&camera)?;
    figures.lod_pixels_achieved = figures.lod_pixels_achieved.max(last.lod_pixels_achieved);
    (figures.levels, figures.farthest_visible_blocks) =
        (stats.levels, Some(picture.farthest_visible_blocks()));
    if figures.lod_pixels_achieved > settings.lod_pixels {
        figures.warnings.push(format!(
            "memory ran short, so cells are up to {:.2} pixels wide instead of {}",
            figures.lod_pixels_achieved, settings.lod_pixels
        ));
    }
    if job.case.swept.get("distance").is_some() {
        figures.warnings.extend(short_sight_warning(engine, &script, &picture)?);
    }
    let warmup_frames = played.warmup.frames;
    drop(played);

    if job.is_first {
        write_png(&job.folder.join(files.picture()), &picture)?;
        figures.picture = Some(files.picture());
    }
    if let Some(lod_pixels) = run.quality.filter(|_| job.is_first) {
        // Reading frames back would disturb those that are timed, so the path is played again.
        if !run.keep_frames && script.cameras.len() > 1 {
            let mut watch = |_, camera, picture| {
                flicker.push(camera, picture);
                Ok(())
            };
            let (observer, progress) = (Some(&mut watch as Observer<'_>), &mut |_| {});
            perform(
                &stage,
                &script,
                Some(1),
                Playback { csv: "flicker", overlap: false, observer, progress },
            )?;
        }
        let shelf = Shelf { folder: &job.folder, file: files.reference(), earlier: &job.earlier };
        let truth = Truth::of(&picture, &stage, &script, lod_pixels, shelf)?;
        let flip_ground_in_motion =
            flicker.last_from(&camera).map(|last| flip_ground(last, &truth.picture));
        let quality = Quality::of(&picture, truth, &job.folder, files.error_map())?;
        figures
            .warnings
            .extend(quality.coarseness_warning(last.widest_cell_pixels.max(settings.lod_pixels)));
        figures.quality =
            Some(Quality { flicker_share: flicker.share(), flip_ground_in_motion, ..quality });
    }
    figures.flicker_share = flicker.share();
    stage.gpu.check_validation()?;
    stage.source.check()?;
    Ok((stage.resolved(warmup_frames), figures))
}

/// Plays a script on a new engine.
fn perform(
    stage: &Stage,
    script: &Script,
    warmup: Option<u32>,
    playback: Playback<'_>,
) -> Result<Played, Error> {
    let (mut engine, storm) = stage.engine(stage.settings.clone())?;
    let (mut settle_ms, mut warmed, start) = (None, Warmup::default(), Instant::now());
    if script.mode != Mode::Cold {
        engine.settle(&script.start, |_| {})?;
        settle_ms = Some(milliseconds(start));
        warmed = warm_up(&mut engine, &script.start, warmup, playback.overlap)?;
    }
    let measured = play(script, &mut engine, storm, playback)?;
    Ok(Played { engine, settle_ms, warmup: warmed, measured })
}

/// Says so if neither the run's picture nor a few other frames show ground near the view's edge.
fn short_sight_warning(
    engine: &mut Engine,
    script: &Script,
    picture: &Picture,
) -> Result<Option<String>, Error> {
    let (distance, mut farthest) =
        (engine.settings().distance_blocks, picture.farthest_visible_blocks());
    for (_, camera) in script.spread(4) {
        if farthest < SEEN_SHARE * distance && *camera != script.picture_camera() {
            engine.settle(camera, |_| {})?;
            farthest = farthest.max(engine.snapshot(camera)?.0.farthest_visible_blocks());
        }
    }
    Ok((farthest < SEEN_SHARE * distance).then(|| {
        format!(
            "the farthest ground that this view sees is {farthest:.0} blocks away, so it does not \
             show the cost of a distance of {distance}. The scenarios vista and cruise see far"
        )
    }))
}

/// All that follows from the measured frames.
fn figures(stage: &Stage, played: &Played, frames_csv: String) -> Figures {
    let (measured, peaks, adapter) =
        (&played.measured, played.engine.residency(), stage.gpu.adapter());
    let (frames, mut warnings) = (&measured.frames, stage.warnings.clone());
    if frames.iter().all(|frame| frame.stats.funnel.quads_drawn == 0) {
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
    let settled = frames.iter().map(|frame| frame.stats.residency).filter(|now| now.settled);
    Figures {
        frames_csv,
        frames_dir: None,
        picture: None,
        device: Device { name: adapter.name.clone(), software: adapter.is_software() },
        world_hash: stage.world_hash.clone(),
        frame_ms: times(|frame| frame.frame_ms),
        cpu_ms: times(|frame| frame.stats.cpu_ms),
        submit_ms: Some(times(|frame| frame.stats.submit_ms)),
        gpu_ms: is_timed.then(|| times(|frame| frame.stats.gpu_ms())),
        gpu_pass_mean_ms: frames::passes(frames).into_iter().map(pass).collect(),
        missed_60_fps_share: share(frames.iter().map(|frame| frame.frame_ms > FRAME_BUDGET_MS)),
        incomplete_share: share(frames.iter().map(|frame| !frame.stats.residency.settled)),
        uncovered_share: share(frames.iter().map(|frame| !frame.stats.residency.covered)),
        settle_ms: played.settle_ms,
        warmup_frames: Some(played.warmup.frames),
        warmup_ms: Some(played.warmup.ms),
        warmup_settled: played.warmup.settled,
        drift: drift(frames),
        first_cover_ms: measured.first_cover_ms,
        full_detail_ms: measured.full_detail_ms,
        edit_latency_ms: Percentiles::of(measured.edit_latencies_ms.iter().copied()),
        lod_pixels_achieved: settled.map(|now| now.lod_pixels_achieved).fold(0.0, f64::max),
        quads_drawn_mean: mean(frames.iter().map(|frame| frame.stats.funnel.quads_drawn.into())),
        counter_means: COUNTERS.iter().map(counter).collect(),
        cpu_bytes: peaks.peak_cpu_bytes,
        gpu_bytes: peaks.peak_gpu_bytes,
        farthest_visible_blocks: None,
        levels: Vec::new(),
        flicker_share: None,
        quality: None,
        warnings,
    }
}
