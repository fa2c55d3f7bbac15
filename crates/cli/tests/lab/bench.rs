//! Scenarios, and what is measured in them.

use std::fs;

use serde_json::json;
use tempfile::tempdir;

use crate::{TINY, columns, expect, expect_json, runs};

#[test]
fn every_scenario_runs_and_its_figures_follow_from_its_frames() {
    let folder = tempdir().unwrap();
    let (here, out) = (folder.path(), &folder.path().join("out"));
    let list = expect_json(0, here, "bench --list");
    let names =
        list["scenarios"].as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap());
    let names = Vec::from_iter(names).join(" ");
    let released = "orbit flight cold-start teleport edit-storm tight-budget worst-case";
    assert_eq!(names, format!("{released} vista cruise turn about-face suite"));
    // A small region of the chequerboard is still the worst case for meshing.
    let corner = "--frames 5 --region 0,0,0,24,24,24";
    let worst = expect_json(0, here, &format!("bench worst-case {TINY} {corner} -o worst"));
    assert_eq!(
        columns(&here.join("worst"), &runs(&worst)[0])["quads_listed"],
        [24.0 * 24.0 * 72.0; 5]
    );

    let others = released.trim_end_matches("worst-case");
    let results = expect_json(0, here, &format!("bench {others} {TINY} --frames 5 -o out"));
    let saved = fs::read_to_string(out.join("results.json")).unwrap();
    assert_eq!(results, serde_json::from_str::<serde_json::Value>(&saved).unwrap());
    assert_eq!((runs(&results).len(), &results["machine"]["validation"]), (6, &json!(true)));
    for run in runs(&results) {
        let (name, mut csv) = (run["scenario"].as_str().unwrap(), columns(out, run));
        assert_eq!(csv["frame"], [0.0, 1.0, 2.0, 3.0, 4.0]);
        let mut times = csv.remove("frame_ms").unwrap();
        times.sort_by(f64::total_cmp);
        let [p50, max] = [times[2], times[4]];
        assert_eq!(run["frame_ms"], json!({ "p50": p50, "p95": max, "p99": max, "max": max }));
        let missed = times.iter().filter(|ms| **ms > 1000.0 / 60.0).count();
        assert_eq!(run["missed_60_fps_share"], missed as f64 / 5.0);
        let passes =
            csv.iter().filter(|(name, _)| name.starts_with("gpu_") && name.ends_with("_ms"));
        assert!((passes.map(|(_, ms)| ms[4]).sum::<f64>() - 2.0 * csv["gpu_ms"][4]).abs() < 1e-6);
        let incomplete = csv["complete"].iter().filter(|complete| **complete == 0.0).count();
        assert_eq!(run["incomplete_share"], incomplete as f64 / 5.0);
        assert_eq!(run["options"]["distance"], 512);

        let [cover, detail] = ["first_cover_ms", "full_detail_ms"].map(|key| run[key].as_f64());
        assert_eq!(detail.is_none(), name == "orbit", "{name}");
        assert_eq!(run["edit_latency_ms"].is_object(), name == "edit-storm", "{name}");
        match name {
            "orbit" => assert_eq!(csv["pending_nodes"], [0.0; 5]),
            "cold-start" | "teleport" => assert!(csv["complete"][0] == 0.0 && cover <= detail),
            "edit-storm" => assert!(csv["edited_blocks"].iter().all(|blocks| *blocks > 0.0)),
            "tight-budget" => assert_eq!(run["options"]["memory-budget"], 32 << 20),
            _ => assert!(csv["quads_drawn"].iter().all(|quads| *quads > 0.0)),
        }
    }
    let report = fs::read_to_string(out.join("report.html")).unwrap();
    assert_eq!((report.matches("<svg").count(), report.matches("<img").count()), (47, 6));
    assert_eq!(fs::read_dir(out.join("plots")).unwrap().count(), 47);
    assert_eq!(report.contains("not a GPU&#39;s times"), results["machine"]["software"] == true);
}

#[test]
fn an_experiment_reruns_from_its_results_with_the_same_counts() {
    let folder = tempdir().unwrap();
    let here = folder.path();
    let first = expect_json(
        0,
        here,
        &format!("bench orbit {TINY} --frames 4 --seed 7 --sweep threads=1,3 -o a"),
    );
    let second = expect_json(0, here, "bench a/results.json -o b");
    let quads = |name: &str, run| columns(&here.join(name), run)["quads_drawn"].clone();
    let expected = quads("a", &runs(&first)[0]);
    assert!(expected[0] > 0.0 && expected[0] != expected[1] && runs(&second).len() == 2);
    for (a, b) in runs(&first).iter().zip(runs(&second)) {
        assert_eq!(a["options"], b["options"]);
        assert_eq!([&quads("a", a), &quads("b", b)], [&expected; 2]);
    }
}

#[test]
fn a_users_file_gives_way_to_flags_and_its_words_stay_text() {
    let folder = tempdir().unwrap();
    let (here, name) = (folder.path(), "a&b'.toml");
    let text = "\u{feff}description = '<script>alert(1)</script>'\r\nworld = 'flat'\r\n\
        mesher = 'culled'\r\nframes = 2\r\nfov = 50\r\n";
    fs::write(here.join(name), text).unwrap();
    let results = expect_json(0, here, &format!("bench {name} {TINY} --fov 60 -o out"));
    let options = &runs(&results)[0]["options"];
    assert_eq!(
        json!([options["mesher"], options["frames"], options["fov"]]),
        json!(["culled", 2, 60])
    );
    let report = fs::read_to_string(here.join("out/report.html")).unwrap();
    assert!(report.contains("&lt;script&gt;alert(1)") && report.contains("a&amp;b&#39; on "));
    assert!(!report.contains("<script") && !report.contains("a&b"));

    fs::write(here.join(name), text.replace("frames", "frmaes")).unwrap();
    let error = expect(2, here, &format!("bench {name} -o other")).1;
    assert!(error.contains(r#"line 4: unknown key "frmaes": the nearest valid key is "frames""#));
    assert!(expect(2, here, "bench orbti -o other").1.contains("\"orbit\""));
    assert!(expect(1, here, "bench orbit --world lost.vox -o other").1.contains("lost.vox"));
    assert!(!here.join("other").exists());
}
