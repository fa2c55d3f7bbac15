//! One run, with a device, workers and a world of its own, in this process or in a child.

use std::hash::Hasher;
use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Instant;

use farfield_engine::output::write_png;
use farfield_engine::{COUNTERS, Counter, Engine, Error, Gpu, World};
use farfield_profile::zone;
use farfield_storage::{BlockPos, CellPos, VoxelSource};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::Options;
use crate::experiment::Case;
use crate::frames::{self, Frame};
use crate::measure::{FRAME_BUDGET_MS, Script, milliseconds};
use crate::options::Parsed;
use crate::quality::Quality;
use crate::results::{Device, Figures};
use crate::scenario::Mode;
use crate::statistics::{Percentiles, mean, share};
use crate::storm::Storm;

/// One run of an experiment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub(crate) case: Case,
    pub(crate) folder: PathBuf,
    pub(crate) stem: String,
    /// The first run of a case also gives its picture and its quality.
    pub(crate) is_first: bool,
    /// Its number from 1, and the number of runs.
    pub(crate) place: [usize; 2],
}

/// What a [`Job`] measured, or why it failed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome(pub(crate) Result<(Options, Figures), String>);

impl Outcome {
    /// Why it failed, if it did.
    pub fn error(&self) -> Option<&str> {
        self.0.as_ref().err().map(String::as_str)
    }
}

impl Job {
    /// As `run 2 of 6: orbit distance=1024`.
    pub fn label(&self) -> String {
        format!("run {} of {}: {}", self.place[0], self.place[1], self.case.label())
    }

    /// Runs it in this process. `progress` is given the frames measured and the total.
    pub fn run(&self, mut progress: impl FnMut([u32; 2])) -> Outcome {
        Outcome(self.case.scenario.options.parse().and_then(|options| {
            let run = catch_unwind(AssertUnwindSafe(|| self.measure(options, &mut progress)));
            let run = run.map_err(|_| "the engine panicked: see its message on standard error")?;
            run.map_err(|error| error.to_string())
        }))
    }

    /// Runs it in a child that calls [`Self::serve`], so that it shares no memory with other runs
    /// and a crash fails it alone.
    pub fn run_in(&self, child: &mut Command) -> Outcome {
        let mut attempt = || -> io::Result<Outcome> {
            let mut child = child.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
            let mut lifeline = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
            let sent = writeln!(lifeline, "{}", serde_json::to_string(self)?);
            let output = child.wait_with_output()?;
            // A driver or a layer may print there too.
            let text = String::from_utf8_lossy(&output.stdout);
            let outcome = text.lines().rev().find_map(|line| serde_json::from_str(line).ok());
            let outcome = outcome.filter(|_| sent.is_ok() && output.status.success());
            Ok(outcome.unwrap_or(Outcome(Err(format!("its process ended with {}", output.status)))))
        };
        attempt().unwrap_or_else(|why| Outcome(Err(format!("cannot start its process: {why}"))))
    }

    /// The child's side of [`Self::run_in`]: runs the job on standard input, and gives the line to
    /// print. The process ends if its parent does.
    pub fn serve(progress: impl FnMut([u32; 2])) -> io::Result<String> {
        let mut line = String::new();
        io::stdin().read_line(&mut line)?;
        let job: Self = serde_json::from_str(&line)?;
        std::thread::spawn(|| {
            let _ = io::stdin().read(&mut [0]);
            farfield_world::Temporary::remove_all_and(|| std::process::exit(1))
        });
        Ok(format!("\n{}", serde_json::to_string(&job.run(progress))?))
    }

    fn measure(
        &self,
        mut options: Parsed,
        progress: &mut dyn FnMut([u32; 2]),
    ) -> Result<(Options, Figures), Error> {
        let (zone, scenario) = (zone!("run"), &self.case.scenario);
        let frames_csv = format!("{}.csv", self.stem);
        zone.tag(&frames_csv);
        let pool = options.workers.pool()?;
        let gpu = Gpu::new(&(&options.device).into())?;
        let World { source, mut warnings, .. } =
            World::open(&options.run.world, &options.world, &pool, &mut |_, _| {})?;
        let (camera, settings) = options.view.resolve(&*source, gpu.adapter())?;
        warnings.extend(settings.warnings(source.materials()));
        if scenario.mode == Mode::Cold {
            options.run.warmup = 0;
        }
        let script = Script::new(scenario, &options, camera, &settings, &*source);

        let start_engine = |settings| {
            let solid = options.world.solid;
            let storm = scenario.edits.map(|_| Storm::new(source.clone(), solid)).transpose()?;
            let edited = storm.as_ref().map(|storm| Arc::new(storm.world.clone()) as _);
            Ok::<_, Error>((
                Engine::new(&gpu, &pool, edited.unwrap_or(source.clone()), settings)?,
                storm,
            ))
        };
        let (mut engine, storm) = start_engine(settings.clone())?;
        let start = Instant::now();
        let settled = (scenario.mode != Mode::Cold).then(|| engine.settle(&script.start, |_| {}));
        let settle_ms = settled.transpose()?.map(|_| milliseconds(start));
        let measured = script.play(&mut engine, storm, &frames_csv, progress)?;
        let peaks = engine.residency();
        let frames = &measured.frames;
        frames::write(&self.folder.join(&frames_csv), frames)?;

        let view = script.picture_camera();
        let last = engine.settle(&view, |_| {})?;
        let settled = frames.iter().map(|frame| frame.stats.residency).filter(|now| now.settled);
        let achieved = settled.chain([last]).map(|now| now.lod_pixels_achieved).fold(0.0, f64::max);
        let picture = self.is_first.then(|| engine.picture(&view)).transpose()?;
        let picture = picture.map(|(picture, _)| (format!("{}.png", self.stem), picture));
        picture
            .iter()
            .try_for_each(|(name, picture)| write_png(&self.folder.join(name), picture))?;
        drop(engine);

        let mut quality = None;
        if let (Some(lod_pixels), Some((_, picture))) = (options.run.quality, &picture) {
            let _zone = zone!("reference picture");
            // What an experiment varies is left out, so that its cases share a reference.
            let mut finer = options.view.clone();
            (finer.lod_pixels, finer.memory_budget_bytes) = (Some(lod_pixels), None);
            finer.mesher = None;
            if self.case.swept.get("off").is_some() {
                finer.off = None;
            }
            let finer = finer.resolve(&*source, gpu.adapter())?.1;
            let (mut engine, storm) = start_engine(finer)?;
            storm.map(|mut storm| storm.apply(&script.edits.concat(), &mut engine)).transpose()?;
            let reached = engine.settle(&view, |_| {})?.lod_pixels_achieved;
            quality = Some(Quality::of(picture, &engine.picture(&view)?.0, [lod_pixels, reached]));
            if reached > lod_pixels || lod_pixels > settings.lod_pixels {
                warnings.push(format!(
                    "the reference for quality has cells of up to {reached:.2} pixels, so it may \
                     be no finer than the run: check --quality, or shorten --distance"
                ));
            }
        }
        gpu.check_validation()?;

        if achieved > settings.lod_pixels {
            warnings.push(format!(
                "memory ran short, so cells are up to {achieved:.2} pixels wide instead of {}",
                settings.lod_pixels
            ));
        }
        if frames.iter().all(|frame| frame.stats.funnel.quads_drawn == 0) {
            warnings.push("no measured frame drew any of the world".into());
        }
        let times = |time: fn(&Frame) -> f64| {
            Percentiles::of(frames.iter().map(time)).expect("a run has at least one frame")
        };
        let pass = |name: &str| (name.into(), mean(frames.iter().map(|f| f.pass_ms(name))).into());
        let counter =
            |one: &Counter| (one.name.into(), mean(frames.iter().map(|f| one.of(&f.stats))).into());
        let figures = Figures {
            frames_csv,
            picture: picture.map(|(name, _)| name),
            device: Device {
                name: gpu.adapter().name.clone(),
                software: gpu.adapter().is_software(),
            },
            world_hash: format!("{:016x}", world_hash(&*source)),
            frame_ms: times(|frame| frame.frame_ms),
            cpu_ms: times(|frame| frame.stats.cpu_ms),
            gpu_ms: times(|frame| frame.stats.gpu_ms()),
            gpu_pass_mean_ms: frames::passes(frames).into_iter().map(pass).collect(),
            missed_60_fps_share: share(frames.iter().map(|frame| frame.frame_ms > FRAME_BUDGET_MS)),
            incomplete_share: share(frames.iter().map(|frame| !frame.stats.residency.settled)),
            uncovered_share: share(frames.iter().map(|frame| !frame.stats.residency.covered)),
            settle_ms,
            first_cover_ms: measured.first_cover_ms,
            full_detail_ms: measured.full_detail_ms,
            edit_latency_ms: Percentiles::of(measured.edit_latencies_ms),
            lod_pixels_achieved: achieved,
            quads_drawn_mean: mean(
                frames.iter().map(|frame| frame.stats.funnel.quads_drawn.into()),
            ),
            counter_means: COUNTERS.iter().map(counter).collect(),
            cpu_bytes: peaks.peak_cpu_bytes,
            gpu_bytes: peaks.peak_gpu_bytes,
            quality,
            warnings,
        };
        source.check()?;
        // A target that was given is kept: one made from the camera differs in its last digits.
        let target = options.view.look_at;
        options.view = settings.options(&camera);
        options.view.look_at = target.or(options.view.look_at);
        Ok((options.options(), figures))
    }
}

/// Tells worlds apart wherever their files lie: a hash of the box and of the cells around its
/// middle, at every other level up to 10.
fn world_hash(source: &dyn VoxelSource) -> u64 {
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    let bounds = source.bounds().unwrap_or_default();
    for corner in [bounds.min.0, bounds.max.0] {
        corner.to_array().into_iter().for_each(|coordinate| hash.write_i64(coordinate));
    }
    for level in (0..=10).step_by(2) {
        for below in [0.0, 1.0] {
            let block = BlockPos::containing(bounds.centre() - below * DVec3::Y);
            let cells = source.node(block.locate(level).0).chunk;
            for material in CellPos::all().map(|cell| source.materials().get(cells.material(cell)))
            {
                hash.write(material.map_or("", |material| &material.name).as_bytes());
                hash.write_u8(0);
            }
        }
    }
    hash.finish()
}
