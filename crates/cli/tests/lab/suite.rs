//! `bench suite`

use std::fs;

use serde_json::Value;
use tempfile::tempdir;

use crate::{expect, expect_json, runs};

#[test]
fn the_suite_verifies_runs_what_the_device_can_and_compares_within_its_version() {
    let folder = tempdir().unwrap();
    let here = folder.path();
    for more in ["--size 64x36", "--sweep threads=1,2", "vista"] {
        assert!(expect(2, here, &format!("bench suite {more}")).1.contains("pins its own"));
    }
    let table = expect(0, here, "bench suite --without mesh-shaders,int64-atomics").0;
    assert!(table.contains("verify: passed") && table.contains("no score"), "{table}");
    assert!(
        table.contains("lacks a feature: far-hybrid, far-mesh-shader")
            && table.lines().count() < 30
    );

    let mut results: Value =
        serde_json::from_slice(&fs::read(here.join("out/results.json")).unwrap()).unwrap();
    for run in runs(&results) {
        let has_quads = run["quads_drawn_mean"].as_f64() > Some(0.0);
        assert_eq!(has_quads, run["scenario"] != "far-ray-march", "{}", run["scenario"]);
        assert!(table.contains(run["scenario"].as_str().unwrap()));
    }
    let comparison = expect_json(0, here, "compare out out");
    assert_eq!(comparison["cases"].as_array().unwrap().len(), runs(&results).len());
    results["experiment"]["suite"]["version"] = 0.into();
    fs::write(here.join("older.json"), results.to_string()).unwrap();
    assert!(expect(1, here, "compare older.json out").1.contains("suite 0"));
}
