//! `farfield verify`

use std::path::PathBuf;

use clap::Args;
use farfield_engine::{Error, ViewOptions};
use farfield_verify::{Verdict, Verifier};
use serde_json::json;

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
    /// The report, and whether the run passed.
    pub(crate) fn run(self) -> Result<(Report, bool), Error> {
        self.view.check()?;
        let (world, pool) = self.shared.open_world(&self.world)?;
        let gpu = self.shared.open_gpu()?;
        let verifier = Verifier::new(&gpu, &pool, world.source, &self.view)?;

        let (bar, mut findings) = (progress_bar("checking"), Vec::new());
        let checks = verifier.checks();
        for (done, &check) in (0..).zip(&checks) {
            bar.show(done, checks.len() as u64);
            findings.push(verifier.check(check)?);
        }
        drop(bar);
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
