//! Performs one run: plays its script, takes its picture, and measures its quality.

use std::num::NonZeroU32;
use std::time::Instant;

use farfield_engine::output::{write_npy, write_png};
use farfield_engine::{Engine, Error, Picture};
use farfield_files::OutputError;
use farfield_profile::zone;

use crate::files::RunFiles;
use crate::flicker::Flicker;
use crate::frames::{self, Frame};
use crate::measure::{Observer, Playback, play};
use crate::options::Parsed;
use crate::pictures::Spool;
use crate::quality::{Quality, flip_ground};
use crate::reference::{References, Subject};
use crate::results::Figures;
use crate::scenario::Mode;
use crate::script::Script;
use crate::setup::Setup;
use crate::statistics::mean;
use crate::steadiness::{Warmup, warm_up};
use crate::tabulate::figures;
use crate::timeline::{Measured, milliseconds};
use crate::{Job, Options};

/// A run of a distance sweep warns if its farthest visible ground is nearer than this share of the
/// distance.
const SEEN_SHARE: f64 = 0.5;

/// The engine and the measurements after a script has been played.
pub(crate) struct Played {
    pub(crate) engine: Engine,
    pub(crate) settle_ms: Option<f64>,
    pub(crate) warmup: Warmup,
    pub(crate) measured: Measured,
}

/// One run, once its world is open.
struct Run<'a> {
    job: &'a Job,
    files: RunFiles<'a>,
    setup: Setup,
    script: Script,
    flicker: Flicker,
    /// The frames that `--quality-every` chose.
    judged: Option<Spool>,
}

pub(crate) fn execute(
    job: &Job,
    options: Parsed,
    progress: &mut dyn FnMut([u32; 2]),
) -> Result<(Options, Figures), Error> {
    let (zone, files) = (zone!("run"), RunFiles(&job.stem));
    zone.tag(files.csv());
    let (setup, script) = Setup::open(&job.case.scenario, options)?;
    let mut run = Run { job, files, setup, script, flicker: Flicker::default(), judged: None };
    let mut played = run.measure(progress)?;
    frames::write(&job.folder.join(files.csv()), &played.measured.frames)?;
    let mut figures = figures(&run.setup, &played, files.csv());
    figures.frames_dir = run.setup.options.run.keep_frames.then(|| files.frames_dir());
    figures.warnings.extend(run.script_warnings());
    let (picture, cell_pixels) = run.take_picture(&mut played.engine, &mut figures)?;

    let Played { engine, warmup, mut measured, .. } = played;
    drop(engine);
    if let Some(lod_pixels) = run.setup.options.run.quality.filter(|_| job.is_first) {
        let quality = run.judge(&picture, lod_pixels, &mut measured.frames)?;
        figures
            .warnings
            .extend(quality.coarseness_warning(cell_pixels).or(quality.uncertainty_warning()));
        figures.quality = Some(quality);
    }
    figures.flicker_share = run.flicker.share();
    run.setup.gpu.check_validation()?;
    run.setup.source.check()?;
    Ok((run.setup.resolved(warmup.frames), figures))
}

impl Run<'_> {
    /// Plays the script and times it. Frames that are to be kept or judged are read back meanwhile.
    fn measure(&mut self, progress: &mut dyn FnMut([u32; 2])) -> Result<Played, Error> {
        let (options, folder) = (&self.setup.options.run, &self.job.folder);
        let judged_every = options.quality_every.filter(|_| self.job.is_first);
        let spool = judged_every.map(|_| Spool::in_folder(folder)).transpose();
        self.judged = spool.map_err(OutputError::at(folder))?;
        let kept = folder.join(self.files.frames_dir());
        let mut take = |number: u32, camera, picture: Picture| {
            let is_judged = judged_every.is_some_and(|every| number.is_multiple_of(every));
            if let Some(spool) = self.judged.as_mut().filter(|_| is_judged) {
                spool.push(number, &picture).map_err(OutputError::at(folder))?;
            }
            if options.keep_frames {
                std::fs::create_dir_all(&kept).map_err(OutputError::at(&kept))?;
                write_png(&kept.join(format!("{number:06}.png")), &picture)?;
                write_npy(&kept.join(format!("{number:06}.npy")), &picture)?;
                self.flicker.push(camera, picture);
            }
            Ok(())
        };
        let every = if options.keep_frames { Some(1) } else { judged_every };
        let (csv, observer) =
            (&self.files.csv(), every.map(|every| Observer { every, take: &mut take }));
        perform(
            &self.setup,
            &self.script,
            options.warmup,
            playback(&self.setup, csv, observer, progress),
        )
    }

    fn script_warnings(&self) -> impl Iterator<Item = String> {
        let Self { setup, script, job, .. } = self;
        let is_paced_in_vain =
            script.mode == Mode::Steady && setup.options.run.nodes_per_frame.is_some();
        let wanted = job.case.scenario.edits.map_or(0, |edits| edits.per_frame as usize);
        let missing: usize = script.edits.iter().map(|cubes| wanted - cubes.len()).sum();
        let warnings = [
            script.burial_warning(&*setup.source),
            is_paced_in_vain.then(|| "--nodes-per-frame has no effect in steady mode, which settles before each frame".into()),
            (missing > 0).then(|| format!("{missing} edits were left out, because the camera saw no surface to put them on")),
        ];
        warnings.into_iter().flatten()
    }

    /// Takes the run's picture, and adds what it shows to `figures`. Also returns how wide the
    /// picture's cells may be.
    fn take_picture(
        &self,
        engine: &mut Engine,
        figures: &mut Figures,
    ) -> Result<(Picture, f64), Error> {
        let (camera, target) = (self.script.picture_camera(), self.setup.settings.lod_pixels);
        let last = engine.settle(&camera, |_| {})?;
        let (picture, stats) = engine.picture(&camera)?;
        figures.lod_pixels_achieved = figures.lod_pixels_achieved.max(last.lod_pixels_achieved);
        figures.warnings.extend(stats.exhaustion_warning());
        figures.levels = stats.levels;
        figures.farthest_visible_blocks = Some(picture.farthest_visible_blocks());
        if figures.lod_pixels_achieved > target {
            figures.warnings.push(format!(
                "memory ran short, so cells are up to {:.2} pixels wide instead of {target}",
                figures.lod_pixels_achieved
            ));
        }
        if self.job.case.swept.get("distance").is_some() {
            figures.warnings.extend(short_view_warning(engine, &self.script, &picture)?);
        }
        if self.job.is_first {
            write_png(&self.job.folder.join(self.files.picture()), &picture)?;
            figures.picture = Some(self.files.picture());
        }
        Ok((picture, last.widest_cell_pixels.max(target)))
    }

    /// Measures flicker, and the error of `picture` and of the chosen `frames`.
    fn judge(
        &mut self,
        picture: &Picture,
        lod_pixels: f64,
        frames: &mut [Frame],
    ) -> Result<Quality, Error> {
        let Self { job, files, setup, script, flicker, judged } = self;
        // Reading every frame back would disturb the timing, so flicker is measured on a second
        // playback.
        if !setup.options.run.keep_frames && script.cameras.len() > 1 {
            let mut take = |_, camera, picture| {
                flicker.push(camera, picture);
                Ok(())
            };
            let (observer, progress) = (Some(Observer { every: 1, take: &mut take }), &mut |_| {});
            let playback =
                Playback { overlap: false, ..playback(setup, "flicker", observer, progress) };
            perform(setup, script, Some(1), playback)?;
        }
        let mut references = References::new(setup, lod_pixels, &job.folder, &job.earlier);
        let subject = Subject { camera: script.picture_camera(), edits: &script.edits };
        let truth = references.of_picture(picture, subject, files.reference())?;
        let in_motion =
            flicker.last_from(&subject.camera).map(|last| flip_ground(last, &truth.picture));
        let mut quality = Quality::of(picture, truth, &job.folder, files.error_map())?;
        (quality.flicker_share, quality.flip_ground_in_motion) = (flicker.share(), in_motion);

        if let Some(spool) = judged.take() {
            for frame in spool.into_frames(picture) {
                let (number, drawn) = frame.map_err(OutputError::at(&job.folder))?;
                let n = number as usize;
                let subject = Subject {
                    camera: script.cameras[n],
                    edits: script.edits.get(..=n).unwrap_or_default(),
                };
                let truth = references.of_frame(&drawn, subject, &files.frame_reference(number))?;
                frames[n].flip_ground = Some(flip_ground(&drawn, &truth));
            }
            quality.flip_ground_over_frames =
                Some(mean(frames.iter().filter_map(|frame| frame.flip_ground)));
            frames::write(&job.folder.join(files.csv()), frames)?;
        }
        Ok(Quality { reference_files: references.drawn, ..quality })
    }
}

fn playback<'a>(
    setup: &Setup,
    csv: &'a str,
    observer: Option<Observer<'a>>,
    progress: &'a mut dyn FnMut([u32; 2]),
) -> Playback<'a> {
    let run = &setup.options.run;
    let nodes_per_frame = run.nodes_per_frame.and_then(NonZeroU32::new);
    // Frames from one camera can share a reference only if waves and clouds stand still.
    let is_animated = run.quality_every.is_none();
    Playback { csv, overlap: run.overlap, nodes_per_frame, is_animated, observer, progress }
}

/// Plays a script on a new engine.
fn perform(
    setup: &Setup,
    script: &Script,
    warmup: Option<u32>,
    playback: Playback<'_>,
) -> Result<Played, Error> {
    let (mut engine, storm) = setup.engine(setup.settings.clone())?;
    let (mut settle_ms, mut warmed) = (None, Warmup::default());
    if script.mode != Mode::Cold {
        if warmup != Some(0) {
            engine.rehearse(&setup.pool)?;
        }
        let start = Instant::now();
        engine.settle(&script.start, |_| {})?;
        settle_ms = Some(milliseconds(start));
        warmed = warm_up(&mut engine, &script.start, warmup, playback.overlap)?;
    }
    let measured = play(script, &mut engine, storm, playback)?;
    Ok(Played { engine, settle_ms, warmup: warmed, measured })
}

/// Warns if neither the run's picture nor a few other frames show ground near the view distance.
fn short_view_warning(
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
