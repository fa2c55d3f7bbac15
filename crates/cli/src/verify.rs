//! `farfield verify`

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use farfield_engine::{Gpu, Pool, ViewOptions, World};
use farfield_verify::{Finding, Verdict, Verifier};
use serde_json::json;

use crate::Error;
use crate::args::{Flags, Shared, WORLD_HELP};
use crate::terminal::{Report, progress_bar, warn};

#[derive(Args)]
pub(crate) struct Verify {
    #[arg(default_value = "terrain", help = WORLD_HELP)]
    world: PathBuf,
    #[command(flatten, next_help_heading = "View")]
    view: Flags<ViewOptions>,
    #[command(flatten)]
    shared: Shared,
}

impl Verify {
    /// Returns the report, and whether the run passed.
    pub(crate) fn run(self) -> Result<(Report, bool), Error> {
        self.view.check()?;
        let (world, pool) = self.shared.open_world(&self.world)?;
        let gpu = self.shared.open_gpu()?;
        let findings = run_checks(&gpu, &pool, world, &self.view)?;
        for finding in findings.iter().filter(|finding| finding.compared == 0) {
            let name = finding.check.name();
            let reason = finding.reason.as_deref().unwrap_or_default();
            warn(format_args!("{name} had nothing to compare: {reason}"));
        }
        let (verdict, adapter) = (Verdict::of(&findings), gpu.adapter());
        let passed = verdict == Verdict::Passed;
        let checks = findings.iter().map(|finding| {
            json!({
                "name": finding.check.name(),
                "passed": finding.passed(),
                "status": finding.status(),
                "reason": finding.reason,
                "compared": finding.compared,
                "compared_in_test_scene": finding.compared_in_test_scene,
                "mismatches": finding.mismatches,
                "allowed": finding.allowed,
                "first_mismatch": finding.first_mismatch,
            })
        });
        let json = json!({
            "passed": passed,
            "reason": (!passed).then(|| verdict.to_string()),
            "device": { "name": adapter.name, "software": adapter.is_software() },
            "checks": Vec::from_iter(checks),
        });
        let mut lines = Vec::from_iter(findings.iter().map(ToString::to_string));
        lines.push(if passed { verdict.to_string() } else { format!("FAILED: {verdict}") });
        Ok((Report { json, text: format!("{}\n{}", adapter.name, lines.join("\n")) }, passed))
    }
}

/// Runs every check that applies, with a progress bar.
pub(crate) fn run_checks(
    gpu: &Arc<Gpu>,
    pool: &Pool,
    world: World,
    view: &ViewOptions,
) -> Result<Vec<Finding>, Error> {
    let verifier = Verifier::new(gpu, pool, world.source, view)?;
    let (bar, checks) = (progress_bar("checking"), verifier.checks());
    let run = |(done, &check)| {
        bar.show(done, checks.len() as u64);
        Ok(verifier.check(check)?)
    };
    (0..).zip(&checks).map(run).collect()
}
