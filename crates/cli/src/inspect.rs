//! `farfield inspect`

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use farfield_engine::{MesherChoice, ViewOptions};
use farfield_mesher::Survey;
use farfield_options::tags::MESHING;
use farfield_storage::occupied_nodes;
use serde_json::json;

use crate::Error;
use crate::args::{Flags, Shared, WORLD_HELP};
use crate::terminal::{Report, progress_bar, warn};

/// The most chunks that `inspect` will mesh: 5 × 10¹¹ cells, or about an hour of work.
const MAX_CHUNKS: usize = 1 << 24;

#[derive(Args)]
pub(crate) struct Inspect {
    #[arg(default_value = "terrain", help = WORLD_HELP)]
    world: PathBuf,
    #[command(flatten, next_help_heading = "Meshing")]
    view: Flags<ViewOptions, MESHING>,
    #[command(flatten)]
    shared: Shared,
}

impl Inspect {
    pub(crate) fn run(self) -> Result<Report, Error> {
        let name = self.world.display();
        let (world, pool) = self.shared.open_world(&self.world)?;
        let choose = |why: &str| {
            Error::Usage(format!(
                "{name} {why}: choose a part with --region, such as --region 0,-64,0,256,512,256"
            ))
        };
        let bounds = world.source.bounds().ok_or_else(|| choose("is endless"))?;
        let keys: Vec<_> = occupied_nodes(&*world.source, bounds).take(MAX_CHUNKS + 1).collect();
        if keys.len() > MAX_CHUNKS {
            return Err(choose(&format!("has more than {MAX_CHUNKS} chunks")));
        }

        let in_compute = self.view.mesher == Some(MesherChoice::Compute);
        let gpu = in_compute.then(|| self.shared.open_gpu()).transpose()?;
        let (bar, start) = (progress_bar("meshing"), Instant::now());
        let options =
            self.view.mesher.unwrap_or_default().options(self.view.off.unwrap_or_default());
        let show = |done| bar.show(done as u64, keys.len() as u64);
        let survey = match &gpu {
            Some(gpu) => {
                farfield_mesher_compute::survey(gpu, &world.source, &keys, options, &pool, show)?
            }
            None => Survey::run(&world.source, &keys, options, &pool, show)?,
        };
        let mesh_ms = start.elapsed().as_secs_f64() * 1e3;
        drop(bar);
        world.source.check()?;
        gpu.iter().try_for_each(|gpu| gpu.check_validation())?;
        if survey.voxels == 0 && world.warnings.is_empty() {
            warn(format_args!("{name} is empty"));
        }
        Ok(Report::listing(json!({
            "voxels": survey.voxels,
            "min": survey.bounds.min.0.to_array(),
            "size": survey.bounds.size().to_array(),
            "materials": survey.materials.len(),
            "faces": survey.faces,
            "quads": survey.quads,
            "mesh_hash": format!("{:016x}", survey.mesh_hash),
            "storage_bytes": survey.storage_bytes,
            "mesh_ms": mesh_ms,
        })))
    }
}
