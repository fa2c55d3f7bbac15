//! `farfield bench`

use std::fmt::Write;
use std::path::PathBuf;

use clap::{Args, value_parser};
use farfield_engine::{Engine, Error};
use farfield_lab::{Results, Run, Scenario};
use farfield_storage::BlockBox;
use serde_json::json;

use crate::args::{DeviceArgs, TechniqueArgs, ViewArgs, WORLD_HELP, WorldArgs};
use crate::terminal::{Report, progress_bar, warn_if_coarsened};

#[derive(Args)]
pub(crate) struct Bench {
    /// Built-in scenarios
    #[arg(value_name = "SCENARIO", default_value = "orbit")]
    scenarios: Vec<String>,
    /// The folder for the results
    #[arg(short, long, value_name = "DIR", required_unless_present = "list")]
    output: Option<PathBuf>,
    /// List the built-in scenarios
    #[arg(long)]
    list: bool,
    #[arg(long, help = WORLD_HELP)]
    world: Option<String>,
    /// Frames to measure [default: the scenario's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Frames to draw before measuring [default: the scenario's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=1_000_000))]
    warmup: Option<u32>,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    world_args: WorldArgs,
    #[command(flatten)]
    techniques: TechniqueArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

impl Bench {
    pub(crate) fn run(self) -> Result<Report, Error> {
        let Some(folder) = self.output.as_ref().filter(|_| !self.list) else { return Ok(list()) };
        let scenarios: Vec<_> =
            self.scenarios.iter().map(|name| Scenario::named(name)).collect::<Result<_, _>>()?;
        let (options, pool) = (self.view.options(&self.techniques)?, self.techniques.pool()?);
        let gpu = self.device.open()?;
        let mut results = Results::create(folder, gpu.adapter())?;

        let mut text = gpu.adapter().name.clone();
        if gpu.adapter().is_software() {
            text += ": a software driver, so these are not a GPU's times";
        }
        for mut scenario in scenarios {
            scenario.world = self.world.clone().unwrap_or(scenario.world);
            scenario.frames = self.frames.unwrap_or(scenario.frames);
            scenario.warmup = self.warmup.unwrap_or(scenario.warmup);
            let world = self.world_args.open(scenario.world.as_ref(), &pool)?;
            let (camera, settings) = options.resolve(&*world.source, gpu.adapter())?;
            let centre = world.source.bounds().map(BlockBox::centre);
            let mut engine = Engine::new(&gpu, &pool, world.source, settings)?;

            let bar = progress_bar(&scenario.name);
            let show = |done: u32| bar.show(done.into(), scenario.frames.into());
            let run = Run::measure(&scenario, &mut engine, camera, centre, show)?;
            drop(bar);
            warn_if_coarsened(engine.settings(), &engine.residency());
            let (picture, times) = (results.add(&run)?, run.frame_ms());
            let _ = write!(
                text,
                "\n{}: frame ms p50 {:.2}, p95 {:.2}, p99 {:.2}, max {:.2}\npicture: {}",
                scenario.name,
                times.p50,
                times.p95,
                times.p99,
                times.max,
                picture.display(),
            );
        }
        let _ = write!(text, "\nresults: {}", folder.join("results.json").display());
        Ok(Report { json: results.json(), text })
    }
}

fn list() -> Report {
    let scenarios = Scenario::builtin();
    let lines: Vec<_> =
        scenarios.iter().map(|s| format!("{:<14}{}", s.name, s.description)).collect();
    let entries: Vec<_> =
        scenarios.iter().map(|s| json!({ "name": s.name, "description": s.description })).collect();
    Report { json: json!({ "scenarios": entries }), text: lines.join("\n") }
}
