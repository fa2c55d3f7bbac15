//! Sweeps that fail in part, are interrupted, or meet a folder that is in use.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use farfield_lab::{Existing, Experiment};
use serde_json::json;
use tempfile::tempdir;

use crate::{TINY, expect, expect_json, farfield, runs};

#[test]
fn a_run_that_fails_is_a_row_among_the_others() {
    let folder = tempdir().unwrap();
    let args = format!(
        "bench orbit {TINY} --world flat --frames 2 --sweep memory-budget=1MiB,64MiB -o out"
    );
    let results = expect_json(1, folder.path(), &args);
    let [failed, fine] = runs(&results) else { panic!("{results}") };
    assert_eq!(json!([failed["status"], fine["status"]]), json!(["failed", "ok"]));
    assert!(failed["error"].as_str().unwrap().contains("too small"));
    assert!(failed["frame_ms"].is_null() && fine["frame_ms"].is_object());
    assert!(
        fs::read_to_string(folder.path().join("out/report.html")).unwrap().contains("too small")
    );
}

#[test]
fn the_same_command_tries_a_failed_run_again() {
    let folder = tempdir().unwrap();
    let (here, blocks) = (folder.path(), folder.path().join("blocks.toml"));
    let args = format!("bench orbit {TINY} --world flat --frames 1 --blocks blocks.toml -o out");
    fs::write(&blocks, "not a list").unwrap();
    assert_eq!(runs(&expect_json(1, here, &args))[0]["status"], "failed");
    fs::write(&blocks, "grass = { all = 0 }").unwrap();
    let results = expect_json(0, here, &args);
    assert_eq!(json!([runs(&results).len(), runs(&results)[0]["status"]]), json!([1, "ok"]));
}

#[test]
fn a_killed_sweep_resumes_and_finished_results_are_kept_until_asked() {
    let folder = tempdir().unwrap();
    let (here, file) = (folder.path(), &folder.path().join("out/results.json"));
    let base = "bench orbit --size 64x36 --world flat --frames 2 -o out";
    let args = &format!("{base} --sweep distance=64,256 --runs 2");
    let mut child =
        farfield(here, args).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line.starts_with("run 2 of 4")).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    // The pipe closes once the run's own process has noticed.
    lines.for_each(drop);
    let part: serde_json::Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    assert!(part["complete"] == false && !runs(&part).is_empty());

    assert!(expect(1, here, base).1.contains("another experiment"));
    let (table, log) = expect(0, here, args);
    assert_eq!(log.matches(" of 4: ").count(), 4 - runs(&part).len());
    assert!(table.contains("60 FPS at p99") && !table.contains("One run"), "{table}");
    let before = fs::read(file).unwrap();
    let whole = serde_json::from_slice(&before).unwrap();
    assert!(runs(&whole).len() == 4 && runs(&part).iter().all(|run| runs(&whole).contains(run)));

    assert!(expect(1, here, args).1.contains("--overwrite"));
    assert_eq!(fs::read(file).unwrap(), before);
    fs::write(here.join("out/notes.csv"), "mine").unwrap();
    assert!(expect(0, here, &format!("{base} --distance 64 --overwrite")).0.contains("One run"));
    let names = fs::read_dir(here.join("out")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names = Vec::from_iter(names.filter(|name| !name.to_string_lossy().starts_with('.')));
    names.sort();
    let left = [
        "000-orbit-run0.csv",
        "000-orbit-run0.png",
        "notes.csv",
        "plots",
        "report.html",
        "results.json",
        "summary.csv",
    ];
    assert_eq!(names, left);
}

#[test]
fn each_case_has_its_ratio_to_the_first_from_the_runs_of_the_same_round() {
    let folder = tempdir().unwrap();
    let here = folder.path();
    fs::write(here.join("=1+1.toml"), "world = 'flat'").unwrap();
    let args = format!("bench =1+1.toml {TINY} --frames 1 --runs 3 --sweep lod-pixels=4,1 -o out");
    let results = expect_json(0, here, &args);
    let time = |n: usize| runs(&results)[n]["frame_ms"]["p50"].as_f64().unwrap();
    let logs = [0, 1, 2].map(|round| (time(3 + round) / time(round)).ln());
    let mean = logs.iter().sum::<f64>() / 3.0;
    // Student's t is 4.303 at 2 degrees of freedom.
    let half = 4.303 * (logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / 6.0).sqrt();

    let mut summary = csv::Reader::from_path(here.join("out/summary.csv")).unwrap();
    let rows: Vec<BTreeMap<String, String>> = summary.deserialize().map(Result::unwrap).collect();
    assert_eq!(
        [&*rows[1]["scenario"], &rows[1]["lod-pixels"], &rows[0]["quads_drawn_ratio"]],
        ["'=1+1", "1", "1"]
    );
    let ratio = &results["ratios"][1]["figures"]["frame_ms.p50"];
    for (end, key, log) in
        [("", &ratio["value"], mean), ("_high", &ratio["interval"][1], mean + half)]
    {
        let cell: f64 = rows[1][&format!("frame_ms_p50_ratio{end}")].parse().unwrap();
        assert!(*key == cell && (cell.ln() - log).abs() < 0.01, "{ratio}");
    }
    assert!(rows.len() == 2 && rows[1]["nodes_resident_ratio"].parse::<f64>().unwrap() > 1.0);
}

#[test]
fn runs_of_one_experiment_never_read_two_versions_of_a_file() {
    let folder = tempdir().unwrap();
    let (here, out) = (folder.path(), &folder.path().join("out"));
    let draw = |name: &str, grey: u8| {
        let encoder = png::Encoder::new(fs::File::create(here.join(name)).unwrap(), 4, 4);
        encoder.write_header().unwrap().write_image_data(&[grey; 16]).unwrap();
    };
    let [heights, colours] = ["h.png", "c.png"].map(|name| here.join(name).display().to_string());
    let mut experiment = Experiment::open(&["orbit"]).unwrap();
    experiment.runs = 3;
    let given =
        [("world", &*heights), ("colour-map", &colours), ("size", "64x36"), ("frames", "1")];
    given.iter().for_each(|(name, value)| experiment.set(name, value).unwrap());
    experiment.set("warmup", "1").unwrap();
    // Runs the experiment, and changes the heights during the run with this label.
    let attempt = |changed_in: &str| {
        experiment.clone().run(out, Existing::Keep, |job| {
            if job.label().starts_with(changed_in) {
                draw("h.png", 10);
            }
            job.run(|_| {})
        })
    };
    draw("h.png", 9);
    draw("c.png", 99);
    let error = attempt("run 2 ").unwrap_err().to_string();
    assert!(error.contains("h.png changed while the benchmark ran"), "{error}");
    let before = fs::read(out.join("results.json")).unwrap();
    for (name, [height, colour]) in [("h.png", [10, 99]), ("c.png", [9, 100])] {
        draw("h.png", height);
        draw("c.png", colour);
        let error = attempt("none").unwrap_err().to_string();
        assert!(error.contains("holds runs from before") && error.contains(name), "{error}");
        assert_eq!(fs::read(out.join("results.json")).unwrap(), before);
    }
    draw("c.png", 99);
    let results = json!(attempt("none").unwrap());
    assert!(results["complete"] == true && runs(&results).len() == 3);
    assert!(runs(&results).iter().all(|run| run["world_hash"] == runs(&results)[0]["world_hash"]));
}
