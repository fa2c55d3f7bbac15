//! Real files, against the figures of an independent reader. `FARFIELD_SAMPLES` names their folder.

mod common;

use std::path::PathBuf;

use common::{figures, open, options};
use serde_json::{Value, json};

/// The samples of one format: each one's path and expected figures.
fn samples(wanted: impl Fn(&str) -> bool) -> Vec<(PathBuf, Value)> {
    let folder =
        PathBuf::from(std::env::var_os("FARFIELD_SAMPLES").expect("FARFIELD_SAMPLES is set"));
    let all = std::fs::read(folder.join("expected.json")).unwrap();
    let all: Vec<Value> = serde_json::from_slice(&all).unwrap();
    let entries = all.into_iter().filter(|entry| wanted(entry["path"].as_str().unwrap()));
    let samples: Vec<_> =
        entries.map(|entry| (folder.join(entry["path"].as_str().unwrap()), entry)).collect();
    assert!(!samples.is_empty());
    samples
}

fn check(wanted: impl Fn(&str) -> bool) {
    for (path, entry) in samples(wanted) {
        for (finished_only, expected) in [(false, &entry), (true, &entry["finished_only"])] {
            let Some(expected) = expected.as_object() else { continue };
            let options = options(|o| (o.solid, o.finished_only) = (true, finished_only));
            let found = figures(&open(&path, &options).unwrap());
            let found = json!({
                "voxels": found.voxels,
                "min": found.bounds.min.0.to_array(),
                "size": found.bounds.size().to_array(),
                "materials": found.materials.len(),
                "faces": found.faces,
            });
            for (key, value) in expected {
                if key != "path" && key != "finished_only" {
                    assert_eq!(&found[key], value, "{key} of {path:?}, {finished_only}");
                }
            }
        }
    }
}

fn is_minecraft(path: &str) -> bool {
    !path.ends_with(".vox") && !path.ends_with(".png")
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn scenes_match() {
    check(|path| path.ends_with(".vox"));
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn heightmaps_match() {
    check(|path| path.ends_with(".png"));
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn minecraft_worlds_match() {
    check(is_minecraft);
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn every_block_of_the_real_worlds_is_known() {
    for (path, _) in samples(is_minecraft) {
        let warnings = open(&path, &options(|_| {})).unwrap().warnings;
        assert!(warnings.iter().all(|text| !text.contains("unknown")), "{path:?}: {warnings:?}");
    }
}
