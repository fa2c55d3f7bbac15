//! The main thread's work in a frame, as ratios within one run.
//!
//! `cargo bench -p farfield-benches --bench frames`
//!
//! The picture is 1,080 pixels high, so the tree of nodes is that of 1920x1080, and 8 wide, so
//! that a software driver draws it quickly. The main thread's work does not depend on the width.

use std::error::Error;
use std::hint::black_box;

use farfield_benches::{interleaved_best, write_results};
use farfield_engine::{Camera, Engine, Viewport, ViewportOptions};
use farfield_lab::{Existing, Experiment};
use serde_json::json;

const VIEW: [(&str, &str); 2] = [("size", "8x1080"), ("lod-pixels", "2")];
const FAR: &str = "1048576";
const STILL_FRAMES: usize = 101;

/// The main thread's median milliseconds for a still frame, at 1,024 blocks and at 1,048,576. The
/// two are measured alternately.
fn still_frames() -> Result<[f64; 2], Box<dyn Error>> {
    let settled = |distance| -> Result<(Engine, Camera, Vec<f64>), Box<dyn Error>> {
        let mut options = ViewportOptions::default();
        VIEW.into_iter().try_for_each(|(name, text)| options.view.set(name, text))?;
        options.view.set("distance", distance)?;
        let Viewport { mut engine, camera, gpu, .. } = Viewport::open("terrain", &options)?;
        println!(
            "{distance} blocks on {}: {} nodes",
            gpu.adapter().name,
            engine.settle(&camera, |_| {})?.nodes_resident
        );
        Ok((engine, camera, Vec::new()))
    };
    let mut views = [settled("1024")?, settled(FAR)?];
    for _ in 0..STILL_FRAMES {
        for (engine, camera, times) in &mut views {
            engine.draw(camera)?;
            engine.flush()?;
            times.extend(engine.take_finished().map(|frame| frame.cpu_ms));
        }
    }
    Ok(views
        .map(|(_, _, mut times)| *times.select_nth_unstable_by(STILL_FRAMES / 2, f64::total_cmp).1))
}

/// The 99th percentile of the main thread's milliseconds a frame, in the scenario `flight`.
fn flight() -> Result<f64, Box<dyn Error>> {
    let (mut experiment, folder) = (Experiment::open(&["flight"])?, tempfile::tempdir()?);
    for (name, text) in VIEW.into_iter().chain([("distance", FAR), ("frames", "600")]) {
        experiment.set(name, text)?;
    }
    let results = serde_json::to_value(
        experiment.run(folder.path(), Existing::Keep, |job| job.run(|_| {}))?,
    )?;
    let run = &results["runs"][0];
    Ok(run["cpu_ms"]["p99"]
        .as_f64()
        .ok_or_else(|| format!("the flight failed: {}", run["error"]))?)
}

fn copy_ms() -> f64 {
    let (from, mut to) = (vec![1_u8; 16 << 20], vec![0; 16 << 20]);
    interleaved_best(25, &mut [&mut || black_box(&mut to).copy_from_slice(black_box(&from))])[0]
        .as_secs_f64()
        * 1e3
}

fn main() -> Result<(), Box<dyn Error>> {
    let [near_ms, far_ms] = still_frames()?;
    println!(
        "a still frame: {far_ms:.3} ms at {FAR} blocks over {near_ms:.3} ms at 1024: {:.2}",
        far_ms / near_ms
    );
    let (flight_ms, copy_ms) = (flight()?, copy_ms());
    println!(
        "p99 in flight: {flight_ms:.3} ms over {copy_ms:.3} ms to copy 16 MiB: {:.2}",
        flight_ms / copy_ms
    );
    let results = json!({
        "still_near_ms": near_ms,
        "still_far_ms": far_ms,
        "still_far_over_near": far_ms / near_ms,
        "flight_p99_ms": flight_ms,
        "copy_16_mib_ms": copy_ms,
        "flight_p99_over_copy": flight_ms / copy_ms,
    });
    Ok(write_results("frames", &results)?)
}
