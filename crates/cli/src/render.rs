//! `farfield render`

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use farfield_engine::guard::{Guard, Kind};
use farfield_engine::output::{write_npy, write_png};
use farfield_engine::{Engine, Error};
use serde_json::json;

use crate::args::{DeviceArgs, TechniqueArgs, ViewArgs, WORLD_HELP, WorldArgs};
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
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    world_args: WorldArgs,
    #[command(flatten)]
    techniques: TechniqueArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

impl Render {
    pub(crate) fn run(self) -> Result<Report, Error> {
        let (options, pool) = (self.view.options(&self.techniques)?, self.techniques.pool()?);
        let mut guard = Guard::default();
        guard.world(&self.world).view(&options).output(&self.output, Kind::PNG)?;
        self.depth.iter().try_for_each(|path| guard.output(path, Kind::NPY).map(drop))?;
        let world = self.world_args.open(&self.world, &pool)?;
        let gpu = self.device.open()?;
        let (camera, settings) = options.resolve(&*world.source, gpu.adapter())?;
        settings.warnings(world.source.materials()).iter().for_each(warn);
        let mut engine = Engine::new(&gpu, &pool, world.source, settings.clone())?;

        let (bar, start) = (progress_bar("settling"), Instant::now());
        engine.settle(&camera, |now| {
            bar.show(now.nodes_resident as u64, (now.nodes_resident + now.pending_nodes) as u64);
        })?;
        let settle_ms = start.elapsed().as_secs_f64() * 1e3;
        let (picture, stats) = engine.picture(&camera)?;
        let shadow_bytes = engine.shadow_bytes();
        drop((bar, engine));
        gpu.check_validation()?;

        let (residency, funnel) = (stats.residency, stats.funnel);
        warn_if_coarsened(&settings, &residency);
        if funnel.quads_drawn == 0 {
            warn("nothing is in view: check --camera, --look-at and --distance");
        }
        write_png(&self.output, &picture)?;
        self.depth.iter().try_for_each(|path| write_npy(path, &picture))?;
        Ok(Report::listing(json!({
            "picture": self.output.to_string_lossy(),
            "device": { "name": gpu.adapter().name, "software": gpu.adapter().is_software() },
            "camera": camera.eye.to_array(),
            "look_at": (camera.eye + camera.forward * 1000.0).to_array(),
            "distance_blocks": settings.distance_blocks,
            "lod_pixels": settings.lod_pixels,
            "lod_pixels_achieved": residency.lod_pixels_achieved,
            "settle_ms": settle_ms,
            "nodes_resident": residency.nodes_resident,
            "quads_resident": residency.quads_resident,
            "quads_in_range": funnel.quads_in_range,
            "quads_in_frustum": funnel.quads_in_frustum,
            "quads_facing": funnel.quads_facing,
            "quads_drawn": funnel.quads_drawn,
            "shadow_quads": funnel.shadow_quads,
            "terrain_draw_calls": stats.terrain_draw_calls,
            "cpu_bytes": residency.peak_cpu_bytes,
            "gpu_bytes": residency.peak_gpu_bytes,
            "shadow_bytes": shadow_bytes,
            "memory_budget_bytes": settings.memory_budget_bytes,
        })))
    }
}
