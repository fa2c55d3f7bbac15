//! `farfield import`

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use farfield_content::ImportStage;
use farfield_engine::{WorkerOptions, WorldOptions};
use serde_json::json;

use crate::Error;
use crate::args::{Flags, WORLD_HELP};
use crate::terminal::{Progress, Report, progress_bar, say, warn};

#[derive(Args)]
pub(crate) struct Import {
    #[arg(help = WORLD_HELP)]
    world: PathBuf,
    /// The save to write. An interrupted import to the same file is resumed
    #[arg(short, long, value_name = "FILE.farfield")]
    output: PathBuf,
    /// Replace an existing save, including its edits, or a partial import that cannot be resumed
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    workers: Flags<WorkerOptions>,
    #[command(flatten, next_help_heading = "World")]
    options: Flags<WorldOptions>,
}

impl Import {
    pub(crate) fn run(self) -> Result<Report, Error> {
        let pool = self.workers.pool()?;
        let mut import = farfield_content::Import::new(self.world, &self.output);
        (import.options, import.overwrite) = (self.options.clone(), self.overwrite);

        let (mut meter, start) = (None, Instant::now());
        let outcome = import.run(&pool, &mut |stage, done, total| {
            meter.take_if(|meter: &mut Meter| meter.stage != stage);
            meter.get_or_insert_with(|| Meter::new(stage)).show(done, total);
        });
        let has_begun = meter.take().is_some();
        if outcome.is_err() && has_begun && import.partial().is_file() {
            warn(format_args!("the work so far is kept in {}", import.partial().display()));
        }
        let report = outcome?;
        report.warnings.iter().for_each(warn);
        Ok(Report::listing(json!({
            "file": self.output.to_string_lossy(),
            "min": report.bounds.min.0.to_array(),
            "size": report.bounds.size().to_array(),
            "chunks": report.chunks,
            "nodes": report.nodes,
            "resumed_nodes": report.resumed_nodes,
            "bytes": report.bytes,
            "import_ms": start.elapsed().as_secs_f64() * 1e3,
        })))
    }
}

/// Shows the progress of one import stage. Imports can take hours, so when standard error is not a
/// terminal, a line is logged at every 10%.
struct Meter {
    stage: ImportStage,
    label: &'static str,
    bar: Progress,
    tenths: u64,
}

impl Meter {
    fn new(stage: ImportStage) -> Self {
        let label = match stage {
            ImportStage::Reading => "reading",
            ImportStage::Coarsening => "coarsening",
            _ => "storing",
        };
        Self { stage, label, bar: progress_bar(label), tenths: 0 }
    }

    fn show(&mut self, done: u64, total: u64) {
        self.bar.show(done, total);
        let tenths = 10 * done / total.max(1);
        if std::mem::replace(&mut self.tenths, tenths) != tenths && !std::io::stderr().is_terminal()
        {
            say(format_args!("{}: {}%", self.label, 10 * tenths));
        }
    }
}
