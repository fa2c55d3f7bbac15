//! The research commands, run as a user runs them.

mod bench;
#[path = "../common/mod.rs"]
mod common;
mod compare;
mod far;
mod quality;
mod release;
mod shaders;
mod streaming;
mod suite;
mod sweeps;
mod timing;
mod tracy;
mod worlds;

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::common::farfield;

/// A view that a software driver draws in a moment.
const TINY: &str = "--size 64x36 --distance 512 --shadow-distance 48 --warmup 1";

/// What a command printed, once it has exited with `code`: standard output, and standard error.
#[track_caller]
fn expect(code: i32, folder: &Path, args: &str) -> (String, String) {
    let output = farfield(folder, args).output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert_eq!(output.status.code(), Some(code), "farfield {args}\n{out}\n{error}");
    (out, error)
}

#[track_caller]
fn expect_json(code: i32, folder: &Path, args: &str) -> Value {
    serde_json::from_str(&expect(code, folder, &format!("{args} --json")).0).unwrap()
}

fn runs(results: &Value) -> &[Value] {
    results["runs"].as_array().unwrap()
}

/// The columns of a run's CSV. An empty cell is NaN.
fn columns(folder: &Path, run: &Value) -> BTreeMap<String, Vec<f64>> {
    let mut file =
        csv::Reader::from_path(folder.join(run["frames_csv"].as_str().unwrap())).unwrap();
    let mut columns = BTreeMap::<_, Vec<_>>::new();
    for row in file.deserialize::<BTreeMap<String, Option<f64>>>() {
        row.unwrap().into_iter().for_each(|(name, cell)| {
            columns.entry(name).or_default().push(cell.unwrap_or(f64::NAN))
        });
    }
    columns
}

/// The values of a `.npy` file.
fn depths(path: &Path) -> Vec<f32> {
    let file = std::fs::read(path).unwrap();
    file[128..].as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}
