//! What earlier releases wrote, against this build. Each folder of `fixtures` was made by
//! the release that it is named after, and must never be regenerated.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::{TINY, columns, expect_json, runs};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn read_json(name: &str) -> Value {
    serde_json::from_slice(&fs::read(fixture(name)).unwrap()).unwrap()
}

/// Asserts that `now` has every key of `released`, with a value of the same type. A value that was
/// null may now have any type, and the names of the GPU's passes may change.
fn assert_keys_kept(released: &Value, now: &Value, path: &str) {
    match (released, now) {
        (Value::Object(_), Value::Object(_)) if path.ends_with(".gpu_pass_mean_ms") => {}
        (Value::Object(released), Value::Object(now)) => {
            for (key, value) in released {
                let now = now.get(key).unwrap_or_else(|| panic!("{path}.{key} is gone"));
                assert_keys_kept(value, now, &format!("{path}.{key}"));
            }
        }
        (Value::Array(released), Value::Array(now)) => {
            let has_objects = released.first().is_some_and(Value::is_object);
            assert!(!has_objects || now.len() >= released.len(), "{path} has lost entries");
            for (n, (released, now)) in released.iter().zip(now).enumerate() {
                assert_keys_kept(released, now, &format!("{path}[{n}]"));
            }
        }
        (Value::Null, _) => {}
        // A build outside a repository has no commit.
        (_, Value::Null) if path.ends_with(".commit") => {}
        _ => assert!(
            std::mem::discriminant(released) == std::mem::discriminant(now),
            "{path} was {released}, and is {now}"
        ),
    }
}

/// A folder whose `old` is a copy of released results.
fn with_results(name: &str) -> TempDir {
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("old")).unwrap();
    for file in fixture(name).read_dir().unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join("old").join(file.file_name())).unwrap();
    }
    folder
}

#[test]
fn every_command_prints_its_released_keys() {
    let folder = with_results("fdd6234/sweep");
    let view = TINY.trim_end_matches(" --warmup 1");
    for (name, args) in [
        ("info", "info".into()),
        ("inspect", "inspect flat --region 0,-2,0,4,2,4".into()),
        ("import", "import flat --region 0,-2,0,4,2,4 -o a.farfield".into()),
        ("export", "export flat --region 0,-2,0,4,2,4 -o a.glb".into()),
        ("render", format!("render flat -o a.png {view}")),
        ("verify", format!("verify flat --region 0,-2,0,8,2,8 {view}")),
        ("bench-list", "bench --list".into()),
        ("compare", "compare old old".into()),
    ] {
        let now = expect_json(0, folder.path(), &args);
        assert_keys_kept(&read_json(&format!("fdd6234/json/{name}.json")), &now, name);
    }
    let names = |list: &Value| {
        BTreeSet::from_iter(
            list["scenarios"].as_array().unwrap().iter().map(|s| s["name"].to_string()),
        )
    };
    let now = expect_json(0, folder.path(), "bench --list");
    assert!(names(&now).is_superset(&names(&read_json("fdd6234/json/bench-list.json"))));
}

#[test]
fn released_results_open_whole() {
    for name in ["fdd6234/sweep", "fdd6234/scenarios", "99c7aea/quality"] {
        let opened = json!(farfield_lab::Results::open(&fixture(name)).unwrap());
        let mut stack = vec![(read_json(&format!("{name}/results.json")), &opened)];
        while let Some(pair) = stack.pop() {
            match pair {
                (Value::Object(keys), now) => {
                    stack.extend(keys.into_iter().map(|(key, value)| (value, &now[&key])));
                }
                (Value::Array(all), now) => {
                    stack.extend(all.into_iter().enumerate().map(|(n, value)| (value, &now[n])));
                }
                (released, now) => assert_eq!(&released, now, "in {name}"),
            }
        }
    }
}

/// Repeats a released experiment, which ends with `code`, and compares the two.
fn repeat_and_compare(name: &str, code: i32) {
    let (folder, old) = (with_results(name), read_json(&format!("{name}/results.json")));
    let here = folder.path();
    let new = expect_json(code, here, "bench old/results.json -o new");
    assert_keys_kept(&old, &new, name);
    assert_eq!(runs(&old).len(), runs(&new).len());
    for (old, new) in runs(&old).iter().zip(runs(&new)) {
        for key in ["scenario", "swept", "repeat", "status"] {
            assert_eq!(old[key], new[key], "{key}");
        }
        // Releases hashed other worlds under the rule `majority`, which took a second opening.
        if ["terrain", "flat"].iter().any(|world| old["options"]["world"] == *world) {
            assert_eq!(old["world_hash"], new["world_hash"]);
        }
        if old["status"] == "ok" {
            let (old, new) = (columns(&here.join("old"), old), columns(&here.join("new"), new));
            let is_pass = |name: &&String| {
                name.starts_with("gpu_") && name.ends_with("_ms") && *name != "gpu_ms"
            };
            for name in old.keys().filter(|name| !is_pass(name)) {
                assert!(new.contains_key(name), "the column {name} is gone");
            }
            assert!(new.keys().any(|name| is_pass(&name)) && old["frame"] == new["frame"]);
        }
    }
    // The times are of two machines, so no change in them counts.
    let comparison = expect_json(0, here, "compare old new --threshold 1000000000");
    let cases = comparison["cases"].as_array().unwrap();
    assert_eq!(cases.len(), old["experiment"]["cases"].as_array().unwrap().len());
    for case in cases.iter().filter(|case| case["failed_runs"] == json!([0, 0])) {
        assert!(case["metrics"][0]["ratio"].as_f64().unwrap() > 0.0, "{case}");
    }
}

#[test]
fn a_released_sweep_with_failed_runs_repeats_and_compares() {
    repeat_and_compare("fdd6234/sweep", 1);
}

#[test]
fn released_runs_of_every_mode_and_path_repeat_and_compare() {
    repeat_and_compare("fdd6234/scenarios", 0);
}

#[test]
fn released_runs_with_quality_repeat_and_compare() {
    repeat_and_compare("99c7aea/quality", 0);
}

#[test]
fn a_released_recording_replays_as_it_did() {
    for (release, results) in [("fdd6234", "scenarios"), ("99c7aea", "quality")] {
        let folder = with_results(&format!("{release}/{results}"));
        let (here, recording) = (folder.path(), fixture(release).join("recorded.toml"));
        fs::copy(recording, here.join("recorded.toml")).unwrap();
        let new = expect_json(0, here, &format!("bench recorded.toml --frames 3 {TINY} -o new"));
        assert!(runs(&new)[0]["quads_drawn_mean"].as_f64().unwrap() > 0.0);
        // The released results have a run of this file, and another path or world would be refused.
        let comparison = expect_json(0, here, "compare old new --threshold 1000000000");
        assert_eq!(comparison["cases"][0]["scenario"], "recorded");
    }
}
