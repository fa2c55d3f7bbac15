//! `farfield render`

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use farfield_engine::guard::{Guard, Kind};
use farfield_engine::output::{write_npy, write_png};
use farfield_engine::{COUNTERS, Engine, Error, Unit, ViewOptions};
use serde_json::json;

use crate::args::{Flags, Shared, WORLD_HELP};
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
    #[command(flatten, next_help_heading = "View")]
    view: Flags<ViewOptions>,
    #[command(flatten)]
    shared: Shared,
}

impl Render {
    pub(crate) fn run(self) -> Result<Report, Error> {
        self.view.check()?;
        let mut guard = Guard::default();
        guard.world(&self.world).inputs(self.view.files()).output(&self.output, Kind::PNG)?;
        self.depth.iter().try_for_each(|path| guard.output(path, Kind::NPY).map(drop))?;
        let (world, pool) = self.shared.open_world(&self.world)?;
        let gpu = self.shared.open_gpu()?;
        let (camera, settings) = self.view.resolve(&*world.source, gpu.adapter())?;
        settings.warnings(world.source.materials()).iter().for_each(warn);
        let mut engine = Engine::new(&gpu, &pool, world.source, settings.clone())?;

        let (bar, start) = (progress_bar("settling"), Instant::now());
        engine.settle(&camera, |now| {
            bar.show(now.nodes_resident as u64, (now.nodes_resident + now.pending_nodes) as u64);
        })?;
        let settle_ms = start.elapsed().as_secs_f64() * 1e3;
        let (picture, stats) = engine.picture(&camera)?;
        drop((bar, engine));
        gpu.check_validation()?;

        let (residency, funnel) = (stats.residency, stats.funnel);
        warn_if_coarsened(&settings, &residency);
        if funnel.quads_drawn == 0 {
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
            "settle_ms": settle_ms,
            "memory_budget_bytes": settings.memory_budget_bytes,
        });
        for counter in COUNTERS {
            json[counter.name] = match (counter.unit, counter.of(&stats)) {
                (Unit::Pixels, pixels) => pixels.into(),
                (Unit::Flag, flag) => (flag != 0.0).into(),
                (_, whole) => (whole as u64).into(),
            };
        }
        // Of the whole command, and not of its last frame.
        json["cpu_bytes"] = residency.peak_cpu_bytes.into();
        json["gpu_bytes"] = residency.peak_gpu_bytes.into();
        Ok(Report::listing(json))
    }
}
