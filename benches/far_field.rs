//! Measures a view of a million blocks at 1080p: memory, quads, and the savings from the shadow
//! cache and from fine culling. Each ratio is taken within one run.
//!
//! `cargo bench -p farfield-benches --bench far_field`

use std::error::Error;

use farfield_benches::write_results;
use farfield_engine::{FrameStats, Viewport, ViewportOptions};
use farfield_lab::{Existing, Experiment};
use serde_json::{Value, json};

type Outcome<T> = Result<T, Box<dyn Error>>;

const VIEW: &str = "size=1920x1080 distance=1048576 lod-pixels=2";
const SUMMIT: &str = "camera=15533,3950,4461 look-at=25000,2400,-6000 sun=-0.75,0.33,-0.55";
const PATH: &str = "frames=20 warmup=1";
/// A scenario that turns by three degrees a frame.
const TURN: &str = "description = 'A fast turn'\nworld = 'terrain'\nmode = 'steady'\nframes = 20\n\
    [path]\nkind = 'orbit'\nturns = 0.1667\nradius-blocks = 48.0";

fn pairs(options: &str) -> impl Iterator<Item = (&str, &str)> {
    options.split_whitespace().filter_map(|pair| pair.split_once('='))
}

fn still(seed: u64, options: &str) -> Outcome<FrameStats> {
    let mut all = ViewportOptions::default();
    all.world.seed = seed;
    pairs(VIEW).chain(pairs(options)).try_for_each(|(name, text)| all.view.set(name, text))?;
    let Viewport { mut engine, camera, .. } = Viewport::open("terrain", &all)?;
    engine.settle(&camera, |_| {})?;
    engine.draw(&camera)?;
    Ok(engine.snapshot(&camera)?.1)
}

/// The highest peak memory among the default views of four seeds. Memory does not depend on the
/// picture's width, so the picture is narrow.
fn most_megabytes(lod_pixels: u32) -> Outcome<f64> {
    (0..4).try_fold(0.0, |most, seed| {
        let held = still(seed, &format!("size=8x1080 lod-pixels={lod_pixels}"))?.residency;
        Ok(f64::max(most, (held.peak_cpu_bytes + held.peak_gpu_bytes) as f64 / 1e6))
    })
}

/// The mean and the 99th percentile of `shadow_quads` over a scenario, and its mean `gpu_ms`.
fn path(scenario: &str, off: &str) -> Outcome<[f64; 3]> {
    let (mut experiment, folder) = (Experiment::open(&[scenario])?, tempfile::tempdir()?);
    for (name, text) in pairs(VIEW).chain(pairs(PATH)).chain([("off", off)]) {
        experiment.set(name, text)?;
    }
    let results = experiment.run(folder.path(), Existing::Keep, |job| job.run(|_| {}))?;
    let run = &serde_json::to_value(results)?["runs"][0];
    let csv = run["frames_csv"].as_str().ok_or_else(|| format!("{scenario}: {}", run["error"]))?;
    let rows: Vec<Row> =
        csv::Reader::from_path(folder.path().join(csv))?.deserialize().collect::<Result<_, _>>()?;
    let mean = |of: fn(&Row) -> f64| rows.iter().map(of).sum::<f64>() / rows.len() as f64;
    // With so few frames, the 99th percentile is the maximum.
    let p99 = rows.iter().map(|row| row.shadow_quads).fold(0.0, f64::max);
    Ok([mean(|row| row.shadow_quads), p99, mean(|row| row.gpu_ms)])
}

#[derive(serde::Deserialize)]
struct Row {
    shadow_quads: f64,
    gpu_ms: f64,
}

fn savings(scenario: &str) -> Outcome<Value> {
    let (kept, anew) =
        (path(scenario, "visibility")?, path(scenario, "visibility,shadow-cache,fine-culling")?);
    Ok(json!({
        "shadow_quads_mean_share": kept[0] / anew[0],
        "shadow_quads_p99_share": kept[1] / anew[1],
        "gpu_speedup": anew[2] / kept[2],
    }))
}

fn main() -> Outcome<()> {
    let (summit, folder) = (still(0, SUMMIT)?.culling, tempfile::tempdir()?);
    let turn = folder.path().join("turn.toml");
    std::fs::write(&turn, TURN)?;
    let results = json!({
        "megabytes_at_1_px": most_megabytes(1)?,
        "megabytes_at_2_px": most_megabytes(2)?,
        "summit_quads_facing": summit.quads_facing,
        "summit_quads_tested": summit.quads_tested,
        "summit_quads_drawn": summit.quads_drawn,
        "summit_shadow_quads": summit.shadow_quads,
        "flight": savings("flight")?,
        "cruise": savings("cruise")?,
        "turn": savings(&turn.to_string_lossy())?,
    });
    println!("{results:#}");
    Ok(write_results("far_field", &results)?)
}
