//! `farfield compare`

use std::path::PathBuf;

use clap::Args;
use farfield_lab::{Comparison, Results};
use farfield_options::Parser;
use serde_json::json;

use crate::Error;
use crate::terminal::{Report, warn};

#[derive(Args)]
pub(crate) struct Compare {
    /// The baseline: a folder that `farfield bench` wrote
    dir_a: PathBuf,
    /// The results to compare with the baseline
    dir_b: PathBuf,
    /// Fail if B's frames are this much slower, beyond noise [default: 5]. Noise cannot be
    /// estimated from single runs, so they fail only if this flag is given
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    threshold: Option<f64>,
}

fn percent(value: &str) -> Result<f64, String> {
    (0.0..=1e9).parse(value.trim_end_matches('%'))
}

impl Compare {
    /// Returns the report, and whether B is free of regressions.
    pub(crate) fn run(self) -> Result<(Report, bool), Error> {
        let (a, b) = (Results::open(&self.dir_a)?, Results::open(&self.dir_b)?);
        let comparison = Comparison::new(&a, &b, self.threshold)?;
        comparison.warnings.iter().for_each(warn);
        let (a, b) = (self.dir_a.display(), self.dir_b.display());
        let text = format!("A: {a}\nB: {b}\n{}", comparison.table());
        Ok((Report { json: json!(comparison), text }, !comparison.regression))
    }
}
