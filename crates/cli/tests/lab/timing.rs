//! How frames are timed. These tests check what the columns mean, and never how fast anything is.

use tempfile::tempdir;

use crate::{TINY, columns, expect_json, runs};

#[test]
fn a_run_warms_up_by_time_unless_it_is_given_frames_and_says_how_long() {
    let folder = tempdir().unwrap();
    let view = "--world flat --size 16x9 --distance 64 --view lod --frames 1";
    let timed = expect_json(0, folder.path(), &format!("bench orbit {view} -o a"));
    let timed = &runs(&timed)[0];
    assert!(timed["warmup_settled"].is_boolean() && timed["warmup_ms"].as_f64() >= Some(800.0));
    assert_eq!(timed["warmup_frames"], timed["options"]["warmup"]);
    let given = expect_json(0, folder.path(), &format!("bench orbit {view} --warmup 2 -o b"));
    assert!(runs(&given)[0]["warmup_frames"] == 2 && runs(&given)[0]["warmup_settled"].is_null());
}

#[test]
fn overlapped_frames_follow_each_other_and_draw_what_the_others_do() {
    let folder = tempdir().unwrap();
    let args = format!("bench vista orbit edit-storm {TINY} --world flat --frames 6");
    let results =
        expect_json(0, folder.path(), &format!("{args} --sweep overlap=false,true -o out"));
    assert_eq!(runs(&results).len(), 6);
    for [apart, overlapped] in runs(&results).as_chunks().0 {
        assert!(apart["swept"]["overlap"] == false && overlapped["swept"]["overlap"] == true);
        let [a, b] = [apart, overlapped].map(|run| columns(&folder.path().join("out"), run));
        for key in ["frame", "camera_x", "look_at_z", "quads_resident", "edited_blocks"] {
            assert!(
                a[key] == b[key] || (key == "quads_resident" && a["edited_blocks"][0] > 0.0),
                "{key}"
            );
        }
        for n in 0..5 {
            assert!((b["start_ms"][n] + b["frame_ms"][n] - b["start_ms"][n + 1]).abs() < 1e-6);
            assert!(
                a["submit_ms"][n] > 0.0 && a["submit_ms"][n] + a["cpu_ms"][n] < a["frame_ms"][n]
            );
        }
        assert_eq!(apart["edit_latency_ms"].is_object(), overlapped["edit_latency_ms"].is_object());
    }
}
