//! `farfield export`

use std::path::PathBuf;

use clap::Args;
use farfield_engine::guard::{Guard, Kind};
use farfield_engine::{Error, MesherChoice};
use farfield_export::Model;
use serde_json::json;

use crate::args::{DeviceArgs, TechniqueArgs, WORLD_HELP, WorldArgs};
use crate::terminal::{Report, progress_bar};

#[derive(Args)]
pub(crate) struct Export {
    #[arg(help = WORLD_HELP)]
    world: PathBuf,
    /// The binary glTF file to write
    #[arg(short, long, value_name = "FILE.glb")]
    output: PathBuf,
    #[command(flatten)]
    world_args: WorldArgs,
    #[command(flatten)]
    techniques: TechniqueArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

impl Export {
    pub(crate) fn run(self) -> Result<Report, Error> {
        if self.output.extension().is_some_and(|end| !end.eq_ignore_ascii_case("glb")) {
            let why = "export writes binary glTF, so the file's name should end in .glb";
            return Err(Error::Usage(format!("{}: {why}", self.output.display())));
        }
        Guard::default().world(&self.world).output(&self.output, Kind::GLB)?;
        let (pool, mesher) = (self.techniques.pool()?, self.techniques.mesher.unwrap_or_default());
        let world = self.world_args.open(&self.world, &pool)?;
        let gpu = (mesher == MesherChoice::Compute).then(|| self.device.open()).transpose()?;
        let (bar, off) = (progress_bar("meshing"), self.techniques.off());
        let show = |done, total| bar.show(done, total);
        let model = Model::mesh(world.source, (mesher, off), gpu.as_ref(), &pool, show)?;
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
