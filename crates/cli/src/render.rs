//! `farfield render`

use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, value_parser};
use farfield_engine::output::{write_npy, write_png};
use farfield_engine::{COUNTERS, Unit, View, ViewOptions, Viewport, World};
use farfield_files::{Guard, Kind};
use serde_json::json;

use crate::Error;
use crate::args::{Flags, Shared, WORLD_HELP};
use crate::extension::warn_if_misnamed;
use crate::terminal::{Report, progress_bar, warn, warn_if_coarsened};

#[derive(Args)]
pub(crate) struct Render {
    #[arg(default_value = "terrain", help = WORLD_HELP)]
    world: PathBuf,
    /// The picture to write
    #[arg(short, long, value_name = "FILE.png")]
    output: PathBuf,
    /// Also write each pixel's distance to the nearest opaque surface, as float32, inf for none
    #[arg(long, value_name = "FILE.npy")]
    depth: Option<PathBuf>,
    /// The mean, in linear light, of this many shaded pictures through different points of each pixel
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=256))]
    samples: u32,
    #[command(flatten, next_help_heading = "View")]
    view: Flags<ViewOptions>,
    #[command(flatten)]
    shared: Shared,
}

impl Render {
    pub(crate) fn run(self) -> Result<Report, Error> {
        self.view.check()?;
        let mut guard = Guard::default();
        guard.world(World::files(&self.world, &self.shared.world)).inputs(self.view.files());
        guard.output(&self.output, Kind::PNG)?;
        self.depth.iter().try_for_each(|path| guard.output(path, Kind::NPY).map(drop))?;
        warn_if_misnamed(&self.output, "a PNG", "png");
        self.depth.iter().for_each(|path| warn_if_misnamed(path, "a NumPy array", "npy"));
        let (options, bar) = (self.shared.with_view(&self.view), progress_bar("reading"));
        let Viewport { mut engine, camera, gpu, warnings, .. } =
            Viewport::open_with_progress(&self.world, &options, &mut |done, all| {
                bar.show(done, all)
            })?;
        drop(bar);
        warnings.iter().for_each(warn);
        let settings = engine.settings().clone();
        let samples = if settings.view == View::Shaded { self.samples } else { 1 };
        if samples < self.samples {
            warn("--samples is for the shaded view: the others are one ray through each pixel");
        }

        let (bar, start) = (progress_bar("settling"), Instant::now());
        engine.settle(&camera, |now| {
            bar.show(now.nodes_resident as u64, (now.nodes_resident + now.pending_nodes) as u64);
        })?;
        let settle_ms = start.elapsed().as_secs_f64() * 1e3;
        let (picture, stats) = engine.sampled_picture(&camera, samples)?;
        drop((bar, engine));
        gpu.check_validation()?;

        let residency = stats.residency;
        warn_if_coarsened(&settings, &residency);
        stats.exhaustion_warning().iter().for_each(warn);
        if stats.is_blank() {
            warn("nothing is in view: check --camera, --look-at and --distance");
        }
        write_png(&self.output, &picture)?;
        self.depth.iter().try_for_each(|path| write_npy(path, &picture))?;
        let mut json = json!({
            "picture": self.output.to_string_lossy(),
            "device": { "name": gpu.adapter().name, "software": gpu.adapter().is_software() },
            "camera": camera.eye.to_array(),
            "look_at": (camera.eye + camera.forward * 1000.0).to_array(),
            "distance_blocks": settings.distance_blocks,
            "lod_pixels": settings.lod_pixels,
            "samples": samples,
            "farthest_visible_blocks": picture.farthest_visible_blocks(),
            "settle_ms": settle_ms,
            "memory_budget_bytes": settings.memory_budget_bytes,
        });
        for counter in COUNTERS {
            json[counter.name] = match (counter.unit, counter.of(&stats)) {
                (Unit::Pixels | Unit::Share | Unit::Mean, number) => number.into(),
                (Unit::Flag, flag) => (flag != 0.0).into(),
                (_, whole) => (whole as u64).into(),
            };
        }
        // These two are the peaks of the whole command, and not the values of its last frame.
        json["cpu_bytes"] = residency.peak_cpu_bytes.into();
        json["gpu_bytes"] = residency.peak_gpu_bytes.into();
        json["peak_resident_bytes"] = farfield_profile::peak_resident_bytes().into();
        let mut report = Report::listing(json);
        report.text += &format!("\n\n{}", farfield_lab::level_table(&stats.levels).trim_end());
        report.json["levels"] = json!(stats.levels);
        Ok(report)
    }
}
