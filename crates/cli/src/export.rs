//! `farfield export`

use std::path::PathBuf;

use clap::Args;
use farfield_engine::{MesherChoice, ViewOptions, World};
use farfield_export::Model;
use farfield_files::{Guard, Kind};
use farfield_mesher_compute::{BlockingMesher, PackedNode};
use farfield_options::tags::MESHING;
use serde_json::json;

use crate::Error;
use crate::args::{Flags, Shared, WORLD_HELP};
use crate::terminal::{Report, progress_bar};

#[derive(Args)]
pub(crate) struct Export {
    #[arg(help = WORLD_HELP)]
    world: PathBuf,
    /// The binary glTF file to write
    #[arg(short, long, value_name = "FILE.glb")]
    output: PathBuf,
    #[command(flatten, next_help_heading = "Meshing")]
    view: Flags<ViewOptions, MESHING>,
    #[command(flatten)]
    shared: Shared,
}

impl Export {
    pub(crate) fn run(self) -> Result<Report, Error> {
        if self.output.extension().is_some_and(|end| !end.eq_ignore_ascii_case("glb")) {
            let why = "export writes binary glTF, so the file's name should end in .glb";
            return Err(Error::Usage(format!("{}: {why}", self.output.display())));
        }
        Guard::default()
            .world(World::files(&self.world, &self.shared.world))
            .output(&self.output, Kind::GLB)?;
        let mesher = self.view.mesher.unwrap_or_default();
        let (world, pool) = self.shared.open_world(&self.world)?;
        let gpu = (mesher == MesherChoice::Compute).then(|| self.shared.open_gpu()).transpose()?;
        let (bar, off) = (progress_bar("meshing"), self.view.off.unwrap_or_default());
        let show = |done, total| bar.show(done, total);
        let model = match gpu {
            None => Model::mesh_on_cpu(world.source, mesher, off, &pool, show)?,
            Some(gpu) => {
                let (mut compute, options) = (BlockingMesher::new(&gpu)?, mesher.options(off));
                let model = Model::mesh_with(&world.source, options.ao, show, |batch| {
                    let source = world.source.clone();
                    let pack = move |key, _: &mut _| PackedNode::new(&source.node(key), options);
                    Ok::<_, Error>(compute.mesh(&pool.map(batch.iter().copied(), pack)?)?)
                });
                gpu.check_validation()?;
                model?
            }
        };
        drop(bar);
        let bytes = model.write_glb(&self.output)?;
        Ok(Report::listing(json!({
            "file": self.output.to_string_lossy(),
            "quads": model.quads(),
            "triangles": 2 * model.quads(),
            "vertices": 4 * model.quads(),
            "bytes": bytes,
        })))
    }
}
