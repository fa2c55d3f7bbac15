//! Simulates other devices, with `--without` and with a driver whose GPU is absent.

use std::path::Path;

use serde_json::{Value, json};

use crate::run::{farfield, succeed};

#[test]
fn info_names_the_paths_that_a_device_will_use() {
    let paths =
        |flags| succeed(&mut farfield(Path::new("."), flags)).0["devices"][0]["paths"].take();
    let all = paths("info");
    assert!(
        all["draw_count"] == true && all["draw"].as_array().unwrap().contains(&json!("hybrid"))
    );
    let few = paths("info --without draw-count,timestamps,mesh-shaders,int64-atomics");
    assert_eq!(
        json!([few["draw"], few["draw_count"], few["timestamps"]]),
        json!([["indirect", "direct", "ray-march"], false, false])
    );
}

#[test]
fn a_sweep_goes_on_past_a_way_that_the_device_lacks_and_says_that_nothing_was_timed() {
    let folder = tempfile::tempdir().unwrap();
    let bench = "bench orbit -o out --json --size 64x36 --distance 256 --view albedo --frames 2 --warmup 1 \
        --without draw-count,timestamps,mesh-shaders --sweep draw=mesh-shader,indirect";
    let output = farfield(folder.path(), bench).output().unwrap();
    let results: Value = serde_json::from_slice(&output.stdout).unwrap();
    let run = |draw: &str| {
        results["runs"].as_array().unwrap().iter().find(|run| run["swept"]["draw"] == draw).unwrap()
    };
    assert!(run("mesh-shader")["error"].as_str().unwrap().contains("lacks mesh-shaders"));
    let run = run("indirect");
    assert!(run["gpu_ms"].is_null() && run["frame_ms"]["p50"].as_f64() > Some(0.0), "{run}");
    let read = |name: &str| std::fs::read_to_string(folder.path().join("out").join(name)).unwrap();
    assert!(read("report.html").contains("no GPU times"));
    assert_eq!(
        read(run["frames_csv"].as_str().unwrap()).lines().nth(1).unwrap().split(',').nth(3),
        Some("")
    );
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn every_shader_compiles_for_an_amd_gpu_without_a_spill() {
    let mut script = std::process::Command::new(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../tools/shader-stats"
    ));
    let shaders =
        succeed(script.env("FARFIELD", env!("CARGO_BIN_EXE_farfield"))).0["shaders"].take();
    // Mesa 22.3 has no mesh shaders without a real GPU.
    let is_there = |file: &str| !file.starts_with("mesh_shader/") || shaders[file].is_object();
    for shader in farfield_shaders::ALL.iter().filter(|shader| is_there(shader.file)) {
        let figures = &shaders[shader.file];
        for name in ["Spilled SGPRs", "Spilled VGPRs", "Scratch size"] {
            assert_eq!(figures[name], 0.0, "{name} of {}: {figures}", shader.file);
        }
    }
}
