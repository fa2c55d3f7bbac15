//! Error against the reference picture, kept frames and flicker.

use std::fs;

use serde_json::Value;
use tempfile::tempdir;

use crate::{TINY, columns, depths, expect, expect_json, runs};

fn is_too_coarse(run: &Value) -> bool {
    run["warnings"].to_string().contains("too coarse")
}

#[test]
fn error_grows_with_the_pixel_target_against_one_truth() {
    let folder = tempdir().unwrap();
    let sweep = "--frames 1 --quality 1 --sweep lod-pixels=1,4,16";
    // From the summit, nearly all ground is farther away than the other tests see.
    let view = "--size 96x54 --distance 16384 --shadow-distance 48 --warmup 1";
    let results = expect_json(0, folder.path(), &format!("bench vista {view} {sweep} -o out"));
    let each = |key: &str| [0, 1, 2].map(|n| runs(&results)[n]["quality"][key].clone());
    for key in ["pixel_rmse", "depth_error_mean", "flip", "flip_ground"] {
        let errors = each(key).map(|error| error.as_f64().unwrap());
        assert!(errors[0] < errors[1] && errors[1] < errors[2], "{key}: {errors:?}");
        // At the reference's own pixel target only edges differ in depth, but the colours differ.
        assert_eq!(errors[0] < errors[1] / 10.0, key == "depth_error_mean", "{key}: {errors:?}");
    }
    let [a, b, c] = each("reference");
    assert!(a == b && b == c);
    assert_eq!([0, 1, 2].map(|n| is_too_coarse(&runs(&results)[n])), [true, false, false]);
    let report = fs::read_to_string(folder.path().join("out/report.html")).unwrap();
    assert!(report.matches("<img").count() == 9 && report.contains("Error against quads"));
}

#[test]
fn the_truth_is_what_render_makes_of_it_whatever_the_runs_techniques() {
    let folder = tempdir().unwrap();
    let here = folder.path();
    let scene = "--size 48x27 --distance 100 --sun 1,1,0 --camera 60,70,60 --look-at 0,0,0 --region 0,0,0,64,64,64";
    let techniques = "--off ao,shadows,fog --mesher culled --lod-metric error --shadow-distance 9";
    let args = format!(
        "bench orbit --world sphere {scene} {techniques} --frames 1 --warmup 1 --quality 0 -o out"
    );
    let results = expect_json(0, here, &args);
    let run = &runs(&results)[0];
    expect(
        0,
        here,
        &format!(
            "render sphere {scene} --draw ray-march --lod-pixels 0 --off smoothing --samples 16 -o a.png"
        ),
    );
    let reference = here.join("out").join(run["quality"]["reference"].as_str().unwrap());
    assert!(fs::read(reference).unwrap() == fs::read(here.join("a.png")).unwrap());
    assert_eq!(run["quality"]["reference_kind"], "ray-marched");
    assert!(!is_too_coarse(run) && run["quality"]["flip_ground"].as_f64() > Some(0.0));
}

#[test]
fn a_kept_frame_is_the_picture_of_the_camera_in_its_row() {
    let folder = tempdir().unwrap();
    let (here, view) = (folder.path(), "--size 48x27 --distance 300 --lod-pixels 0 --view normals");
    let args =
        format!("bench orbit --world sphere {view} --frames 5 --warmup 1 --keep-frames -o out");
    for overlap in ["", "--overlap --overwrite"] {
        let results = expect_json(0, here, &format!("{args} --camera 124,200,260 {overlap}"));
        let run = &runs(&results)[0];
        let (csv, frames) = (
            columns(&here.join("out"), run),
            here.join("out").join(run["frames_dir"].as_str().unwrap()),
        );
        let [eye, target] = ["camera", "look_at"].map(|name| {
            ["x", "y", "z"].map(|axis| csv[&format!("{name}_{axis}")][3].to_string()).join(",")
        });
        expect(
            0,
            here,
            &format!(
                "render sphere {view} --camera {eye} --look-at {target} -o a.png --depth a.npy"
            ),
        );
        assert!(
            fs::read(here.join("a.png")).unwrap() == fs::read(frames.join("000003.png")).unwrap()
        );
        let (kept, rendered) = (depths(&frames.join("000003.npy")), depths(&here.join("a.npy")));
        assert!(kept.iter().zip(rendered).all(|(a, b)| *a == b || (a / b - 1.0).abs() < 1e-4));
        assert_eq!(frames.read_dir().unwrap().count(), 10);
    }
    expect(0, here, &format!("bench orbit --world flat {TINY} --frames 1 --overwrite -o out"));
    assert!(!here.join("out/000-orbit-run0-frames").exists());
}

#[test]
fn flicker_is_what_changes_once_motion_is_taken_out() {
    let folder = tempdir().unwrap();
    let path = "world = 'flat'\ncamera = [0, 9, 0]\nlook-at = [4, 0, 0]\nframes = 4\n\
        [path]\nkind = 'orbit'\nturns = 0.1\nradius-blocks = 3";
    fs::write(folder.path().join("a.toml"), path).unwrap();
    // Each node's one quad has a colour of its own, whose edges move across many pixels.
    let view = "--size 160x90 --distance 64 --lod-pixels 0 --view quads --warmup 1";
    let flicker = |more: &str| {
        let results = expect_json(
            0,
            folder.path(),
            &format!("bench a.toml {view} {more} --overwrite -o out"),
        );
        let run = &runs(&results)[0];
        assert!(
            run["quality"].is_null() || run["quality"]["flicker_share"] == run["flicker_share"]
        );
        run["flicker_share"]["max"].as_f64().unwrap()
    };
    let steady = flicker("--keep-frames");
    assert!(0.0 < steady && steady < 0.03, "{steady}");
    assert_eq!(flicker("--quality 0"), steady);
    // A chequerboard of faces that are smaller than pixels does flicker.
    assert!(
        flicker("--keep-frames --world checker --region 0,-200,-40,60,2,40 --camera 0,50,0") > 0.3
    );
}

#[test]
fn a_sweep_shares_one_view_and_one_truth_unless_it_says_that_the_scene_differs() {
    let folder = tempdir().unwrap();
    let (here, view) = (
        folder.path(),
        "--size 48x27 --distance 8192 --view normals --frames 1 --warmup 0 --quality 0.25",
    );
    let results = expect_json(
        0,
        here,
        &format!("bench vista --world caves --tile {view} --sweep downsample=any,majority"),
    );
    let [a, b] = [0, 1].map(|n| &runs(&results)[n]);
    assert!(
        ["camera", "look-at", "sun"].iter().all(|name| a["options"][name] == b["options"][name])
    );
    assert!(
        a["quality"]["reference"] == b["quality"]["reference"]
            && a["world_hash"] == b["world_hash"]
    );
    assert!(a["quality"]["reference_flip"].as_f64() > Some(0.0));
    assert!(!fs::read_to_string(here.join("out/report.html")).unwrap().contains("another scene"));

    let table =
        expect(0, here, &format!("bench orbit --world sphere {view} --sweep fov=50,60 -o b")).0;
    assert!(table.contains("fov=60 (another scene)"), "{table}");
    let mut summary = csv::Reader::from_path(here.join("b/summary.csv")).unwrap();
    let row: std::collections::BTreeMap<String, String> =
        summary.deserialize().nth(1).unwrap().unwrap();
    assert_eq!(row["scene_differs_in"], "fov");
    for name in [
        "frame_ms_p95",
        "gpu_solid_ms",
        "upload_bytes_mean",
        "cpu_bytes",
        "reference_flip",
        "meshes_mib",
    ] {
        assert!(row[name].parse::<f64>().is_ok(), "{name}");
    }
}
