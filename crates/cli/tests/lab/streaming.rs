//! The figures of streaming and of edits, against the frames that a run keeps.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use farfield::engine::Camera;
use glam::DVec3;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::{TINY, columns, depths, expect, expect_json, runs};

const SIZE: [u32; 2] = [96, 54];

fn kept(folder: &Path, run: &Value, number: usize, extension: &str) -> std::path::PathBuf {
    folder.join(run["frames_dir"].as_str().unwrap()).join(format!("{number:06}.{extension}"))
}

fn colours(path: &Path) -> Vec<[u8; 3]> {
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(fs::read(path).unwrap())).read_info().unwrap();
    let mut colours = vec![[0; 3]; reader.output_buffer_size().unwrap() / 3];
    reader.next_frame(colours.as_flattened_mut()).unwrap();
    colours
}

/// The error of the node in each ground pixel of a frame of `--view lod`, from its hue and its depth.
fn errors_in_picture(
    folder: &Path,
    run: &Value,
    csv: &BTreeMap<String, Vec<f64>>,
    number: usize,
) -> Vec<f64> {
    let point = |name: &str| {
        DVec3::from(["x", "y", "z"].map(|axis| csv[&format!("{name}_{axis}")][number]))
    };
    let camera = Camera::look_at(point("camera"), point("look_at"), 70.0).unwrap();
    let hue = |level: u32| {
        DVec3::from([0.0, 2.1, 4.2].map(|phase| 0.6 + 0.4 * (2.4 * f64::from(level) + phase).cos()))
    };
    let pixels = colours(&kept(folder, run, number, "png"))
        .into_iter()
        .zip(depths(&kept(folder, run, number, "npy")));
    let ground = (0..).zip(pixels).filter(|(_, (_, depth))| depth.is_finite());
    let error = |(n, (colour, depth)): (u32, ([u8; 3], f32))| {
        let unlike = |level| hue(level).angle_between(colour.map(f64::from).into());
        let level = (0..8).min_by(|&a, &b| unlike(a).total_cmp(&unlike(b))).unwrap();
        let cell_blocks = f64::from(1 << level);
        let ray = camera.ray(SIZE, [n % SIZE[0], n / SIZE[0]]).normalize();
        let inside = camera.eye + ray * (f64::from(depth) + cell_blocks / 4.0);
        let low = (inside / (32.0 * cell_blocks)).floor() * 32.0 * cell_blocks;
        let nearest = camera.eye.distance(camera.eye.clamp(low, low + 32.0 * cell_blocks)).max(0.5);
        if level == 0 { 0.0 } else { cell_blocks * camera.focal_pixels(SIZE) / nearest }
    };
    ground.map(error).collect()
}

#[test]
fn a_paced_jump_repeats_exactly_and_its_coarse_pixels_are_those_in_its_frames() {
    let folder = tempdir().unwrap();
    let (out, view) = (
        &folder.path().join("out"),
        "--size 96x54 --distance 4096 --lod-pixels 1 --view lod --solid",
    );
    let args =
        format!("bench teleport {view} --nodes-per-frame 100 --frames 60 --keep-frames --warmup 1");
    let results = expect_json(0, folder.path(), &format!("{args} --sweep threads=1,5 -o out"));
    let [mut csv, other] = [0, 1].map(|n| columns(out, &runs(&results)[n]));
    csv.retain(|name, _| !name.ends_with("_ms"));
    csv.iter().for_each(|(name, values)| assert_eq!(*values, other[name], "{name}"));
    assert!(csv["nodes_resident"].array_windows().all(|[before, after]| after - before <= 104.0));

    let (run, shares) = (&runs(&results)[0], &csv["coarse_pixel_share"]);
    assert!(shares[1] > 0.9 && shares[59] == 0.0, "{shares:?}");
    assert!(shares.iter().filter(|share| (0.05..0.95).contains(*share)).count() > 2, "{shares:?}");
    for number in (0..60).filter(|&number| csv["covered"][number] == 1.0) {
        let errors = errors_in_picture(out, run, &csv, number);
        let share = errors.iter().filter(|pixels| **pixels > 1.0).count() as f64
            / errors.len().max(1) as f64;
        assert!(
            (share - shares[number]).abs() < 0.02,
            "frame {number}: {share} and {}",
            shares[number]
        );
        let (seen, achieved) =
            (errors.into_iter().fold(0.0, f64::max), csv["lod_pixels_achieved"][number]);
        assert!(
            achieved >= 0.9 * seen && (achieved <= 1.0) == (csv["complete"][number] == 1.0),
            "frame {number}"
        );
    }
    let detailed = (0..60).find(|&n| shares[n] <= 0.01 && csv["covered"][n] == 1.0);
    assert_eq!(run["frames_to_detail"], json!(detailed));
    assert!(out.join("plots/0-teleport-coarse-pixels-by-frame.svg").is_file());
}

#[test]
fn a_jump_lands_on_land_and_chosen_frames_get_their_error() {
    let folder = tempdir().unwrap();
    let (here, view) =
        (folder.path(), "--size 48x27 --distance 2048 --lod-pixels 1 --view albedo --warmup 1");
    let args = format!("bench teleport {view} --nodes-per-frame 128 --frames 25 --quality-every 4");
    assert!(expect(2, here, &args).1.contains("needs --quality"));
    let results = expect_json(0, here, &format!("{args} --quality 0.5"));
    let (run, out) = (&runs(&results)[0], here.join("out"));
    let errors = &columns(&out, run)["flip_ground"];
    assert!(
        (0..25).all(|n| errors[n].is_nan() == (n % 4 != 0)) && errors[4] > errors[24],
        "{errors:?}"
    );
    // Nothing is antialiased in this view, so the last frame is the run's picture.
    assert_eq!(run["quality"]["flip_ground"], errors[24]);
    assert_eq!(run["quality"]["reference_files"].as_object().unwrap().len(), 1);
    let picture = colours(&out.join(run["picture"].as_str().unwrap()));
    let is_land = |&&[red, green, blue]: &&[u8; 3]| red.max(green) > blue;
    assert!(picture.iter().filter(is_land).count() > picture.len() / 5);
}

#[test]
fn a_turn_that_streams_nothing_is_complete_in_every_frame() {
    let folder = tempdir().unwrap();
    let results = expect_json(
        0,
        folder.path(),
        &format!("bench turn about-face {TINY} --view lod --frames 4 --off visibility"),
    );
    for (run, degrees) in runs(&results).iter().zip([[3.0; 3], [180.0, 0.0, 0.0]]) {
        let csv = columns(&folder.path().join("out"), run);
        let ahead =
            |n: usize| {
                glam::DVec2::from(["x", "z"].map(|axis| {
                    csv[&format!("look_at_{axis}")][n] - csv[&format!("camera_{axis}")][n]
                }))
            };
        assert!((0..3).all(|n| {
            (ahead(n).angle_to(ahead(n + 1)).abs().to_degrees() - degrees[n]).abs() < 1e-3
        }));
        assert_eq!(csv["upload_bytes"], [0.0; 4]);
        assert_eq!(
            json!([run["incomplete_share"], run["frames_to_detail"], run["blocks_per_second"]]),
            json!([0.0, 0, 0.0])
        );
    }
}

#[test]
fn an_edits_latency_ends_with_the_first_frame_that_shows_it() {
    let folder = tempdir().unwrap();
    let (here, out) = (folder.path(), &folder.path().join("out"));
    let view = "--size 96x54 --distance 2048 --lod-pixels 0.5 --view lod --warmup 1 --keep-frames --overwrite";
    let results = expect_json(0, here, &format!("bench edit-storm {view} --frames 8"));
    let run = &runs(&results)[0];
    assert!(
        (1..8).all(|n| depths(&kept(out, run, n, "npy")) != depths(&kept(out, run, n - 1, "npy")))
    );
    assert!(run["edit_latency_frames"]["max"] == 1.0 && run["edit_latency_ms"] == run["frame_ms"]);
    assert_eq!(
        run["warnings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it.to_string().contains("edits"))
            .count(),
        0
    );

    // These edits are too large to be meshed at once, and so are streamed in.
    let storm = "world = 'flat'\nmode = 'streaming'\ncamera = [0, 150, 0]\nlook-at = [100, 0, 0]\n\
        [edits]\nper-frame = 40\nsize-blocks = 40";
    fs::write(here.join("a.toml"), storm).unwrap();
    let results =
        expect_json(0, here, &format!("bench a.toml {view} --frames 1 --nodes-per-frame 50"));
    let run = &runs(&results)[0];
    let before = format!(
        "render flat --camera 0,150,0 --look-at 100,0,0 {} -o a.png",
        view.split(" --warmup").next().unwrap()
    );
    expect(0, here, &before);
    assert!(colours(&kept(out, run, 0, "png")) == colours(&here.join("a.png")));
    assert!(
        run["edit_latency_frames"]["max"].as_f64() > Some(3.0),
        "{}",
        run["edit_latency_frames"]
    );
}

#[test]
fn the_devices_memory_and_the_processs_grow_by_the_pictures_targets() {
    let folder = tempdir().unwrap();
    let view = "--distance 64 --lod-pixels 0 --off shadows --frames 1 --warmup 0";
    let results = expect_json(
        0,
        folder.path(),
        &format!("bench orbit --world flat {view} --sweep size=64x64,1024x1024"),
    );
    let growth = |key: &str| {
        let [small, large] = [0, 1].map(|n| runs(&results)[n][key].as_f64().unwrap());
        (large - small) / (1024.0 * 1024.0)
    };
    // Without liquid or glass: 9 bytes of G-buffer, 28 of colours and history, and up to 8 of quad list.
    assert!((40.0..46.0).contains(&growth("device_bytes")), "{}", growth("device_bytes"));
    // A software driver's memory is the process's own, so the kernel counts the same bytes.
    let ratio = growth("peak_resident_bytes") / growth("device_bytes");
    assert!(results["machine"]["software"] == false || (0.5..1.5).contains(&ratio), "{ratio}");
}
