//! Comparison, on real results whose times have been replaced by known ones.

use std::fs;

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::{TINY, expect, expect_json, runs};

#[test]
fn changes_are_told_from_noise_and_other_scenes_are_refused() {
    let folder = tempdir().unwrap();
    let here = folder.path();
    let real = expect_json(0, here, &format!("bench orbit {TINY} --world flat --frames 1 -o real"));
    let save = |name: &str, times: &[f64], change: fn(&mut Value)| {
        let mut results = real.clone();
        let timed = |ms: &f64| {
            let mut run = runs(&real)[0].clone();
            run["frame_ms"] = json!({ "p50": ms, "p95": ms, "p99": ms, "max": ms });
            run
        };
        results["runs"] = times.iter().map(timed).collect();
        change(&mut results);
        fs::create_dir(here.join(name)).unwrap();
        fs::write(here.join(name).join("results.json"), results.to_string()).unwrap();
    };
    let median = |code, args: &str| {
        expect_json(code, here, &format!("compare {args}"))["cases"][0]["metrics"][0].clone()
    };
    save("a", &[8.0, 10.0, 12.5], |_| {});
    save("slow", &[16.0, 20.0, 25.0], |_| {});
    save("noisy", &[7.0, 12.0, 20.0], |_| {});
    save("once", &[20.0], |_| {});

    // Each side's logarithms have a deviation of ln 1.25, and t is 2.776 at 4 degrees of freedom.
    let (slow, half) =
        (median(1, "a slow"), (2.776 * 1.25_f64.ln() * (2.0_f64 / 3.0).sqrt()).exp());
    for (got, right) in [
        (&slow["ratio"], 2.0),
        (&slow["interval"][0], 2.0 / half),
        (&slow["interval"][1], 2.0 * half),
    ] {
        assert!((got.as_f64().unwrap() - right).abs() < 1e-3, "{slow}");
    }
    assert_eq!(median(0, "a slow --threshold 110")["verdict"], "worse");
    assert_eq!(median(0, "slow a")["verdict"], "better");
    assert_eq!(median(0, "a noisy --threshold 1")["verdict"], "within noise");
    assert!(expect(0, here, "compare a once").1.contains("one run gives no confidence interval"));
    assert!(median(1, "a once --threshold 50")["interval"].is_null());

    save("elsewhere", &[10.0], |results| results["machine"]["cpu"] = "another".into());
    assert!(expect(0, here, "compare a elsewhere").1.contains("different machines"));
    save("culled", &[10.0], |results| results["runs"][0]["options"]["mesher"] = "culled".into());
    assert!(
        expect(0, here, "compare a culled").0.contains("mesher is greedy in A and culled in B")
    );
    save("nearer", &[10.0], |results| results["runs"][0]["options"]["distance"] = 8.into());
    assert!(expect(1, here, "compare a nearer").1.contains("different scenes: in orbit, distance"));
    save("changed", &[10.0], |results| results["runs"][0]["world_hash"] = "0".into());
    assert!(expect(1, here, "compare a changed").1.contains("different blocks"));
    save("broken", &[10.0], |results| {
        results["runs"][0]["frame_ms"] = Value::Null;
        results["runs"][0]["status"] = "failed".into();
    });
    assert!(expect(1, here, "compare a broken").1.contains("runs failed"));
    assert!(expect(1, here, "compare a nowhere").1.contains("cannot read nowhere"));
}
