//! The scenarios that see far, and the warning for those that do not.

use serde_json::Value;
use tempfile::tempdir;

use crate::{TINY, columns, depths, expect, expect_json, runs};

const QUICK: &str = "--view albedo --warmup 1";

fn warnings(run: &Value) -> String {
    run["warnings"].to_string()
}

#[test]
fn vista_and_cruise_see_the_far_field_in_every_frame_of_any_seed() {
    let folder = tempdir().unwrap();
    let view = "--size 320x180 --distance 1048576 --lod-pixels 4 --frames 4 --keep-frames";
    let args = format!("bench vista cruise {view} {QUICK} --sweep seed=0,5 -o out");
    for run in runs(&expect_json(0, folder.path(), &args)) {
        let frames = folder.path().join("out").join(run["frames_dir"].as_str().unwrap());
        for number in 0..4 {
            let mut ground = depths(&frames.join(format!("{number:06}.npy")));
            ground.retain(|blocks| blocks.is_finite());
            let beyond = |blocks: f32| ground.iter().filter(|one| **one > blocks).count();
            let found = (beyond(65_536.0) as f64 / ground.len() as f64, beyond(0.9 * 1_048_576.0));
            assert!(found.0 >= 0.05 && found.1 > 0, "{}, {number}: {found:?}", frames.display());
        }
        assert!(!warnings(run).contains("inside the ground"));
    }
}

#[test]
fn a_sweep_of_distances_warns_of_a_view_that_does_not_see_them() {
    let folder = tempdir().unwrap();
    let view = format!("{QUICK} --size 96x54 --frames 1 --sweep distance=4096,262144");
    let results = expect_json(0, folder.path(), &format!("bench orbit vista {view} -o out"));
    let warned = runs(&results).iter().map(|run| warnings(run).contains("farthest ground"));
    assert_eq!(Vec::from_iter(warned), [false, true, false, false]);
    let [near, far] = [2, 3].map(|n| &runs(&results)[n]);
    for key in ["quads_drawn", "nodes_resident"] {
        assert!(far["counter_means"][key].as_f64() > near["counter_means"][key].as_f64(), "{key}");
    }
    assert!(far["levels"].as_array().unwrap().len() > near["levels"].as_array().unwrap().len());
}

#[test]
fn an_eye_inside_the_ground_gets_a_warning() {
    let folder = tempdir().unwrap();
    for (y, is_buried) in [(-3, true), (3, false)] {
        let view = format!("--size 16x9 --distance 64 --view lod --camera 0,{y},0 --look-at 9,0,0");
        for command in [
            "render flat -o a.png",
            "bench orbit --world flat --frames 1 --warmup 0 --overwrite -o out",
        ] {
            let log = expect(0, folder.path(), &format!("{command} {view}")).1;
            assert_eq!(log.contains("inside the ground"), is_buried, "{command}: {log}");
        }
    }
}

#[test]
fn far_scenes_and_flights_suit_a_bounded_world_of_any_size() {
    let folder = tempdir().unwrap();
    let large = "--region 20000,-900,-14000,28000,5000,-6000";
    for (name, world) in [("large", large), ("small", "--world sphere")] {
        let args =
            format!("bench vista cruise flight {world} {QUICK} --size 64x36 --frames 3 -o {name}");
        for run in runs(&expect_json(0, folder.path(), &args)) {
            let csv = columns(&folder.path().join(name), run);
            assert!(csv["quads_drawn"].iter().all(|quads| *quads > 0.0), "{}", run["scenario"]);
            assert!(!warnings(run).contains("inside the ground"));
            let pixels =
                run["levels"].as_array().unwrap().iter().map(|one| one["pixels"].as_u64().unwrap());
            assert!(pixels.sum::<u64>() > 64 * 36 / 10, "{name} {}", run["scenario"]);
            // Low enough for detail to stream.
            assert!(name == "small" || run["scenario"] != "flight" || csv["camera_y"][2] < 1500.0);
        }
    }
}

#[test]
fn a_cold_start_is_covered_long_before_it_is_complete() {
    let folder = tempdir().unwrap();
    let view =
        TINY.replace("--distance 512", "--distance 1048576 --lod-pixels 1 --view lod --threads 1");
    let results =
        expect_json(0, folder.path(), &format!("bench cold-start {view} --frames 400 -o out"));
    let csv = columns(&folder.path().join("out"), &runs(&results)[0]);
    let first = csv["covered"].iter().position(|covered| *covered == 1.0).unwrap();
    let nodes = &csv["nodes_resident"];
    assert!(first > 0 && 5.0 * nodes[first] < nodes[399], "{first}: {}", nodes[first]);
    assert!(!csv["covered"][first..].contains(&0.0));
}
