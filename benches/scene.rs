//! Opens a generated mesh at 65,536 blocks and settles a view of it at 1080p, against the same for
//! `terrain`. The mesh has a million triangles, and then ten million. Each world has a process of its own.
//!
//! `cargo bench -p farfield-benches --bench scene`

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use farfield_benches::{peak_bytes, run_apart, write_results};
use farfield_engine::{Viewport, ViewportOptions};
use serde_json::json;

const WORLD: &str = "FARFIELD_BENCH_WORLD";

/// Writes a PLY of coloured hills, with about this many triangles.
fn write_hills(path: &Path, triangles: u32) -> std::io::Result<()> {
    let (side, mut file) = ((triangles / 2).isqrt(), BufWriter::new(File::create(path)?));
    let (vertices, faces) = ((side + 1).pow(2), 2 * side.pow(2));
    let properties =
        "float x,float y,float z,uchar red,uchar green,uchar blue".replace(',', "\nproperty ");
    writeln!(
        file,
        "ply\nformat binary_little_endian 1.0\nelement vertex {vertices}\nproperty {properties}"
    )?;
    writeln!(file, "element face {faces}\nproperty list uchar uint vertex_indices\nend_header")?;
    for n in 0..vertices {
        let [x, z] = [n % (side + 1), n / (side + 1)].map(|step| step as f32 / side as f32);
        let wave = |rate: f32| (rate * x + (rate * z).cos()).sin() * (0.8 * rate * z).sin() / rate;
        let y = 0.5 * (wave(14.0) + wave(53.0) + wave(211.0));
        file.write_all([x, y, z].map(f32::to_le_bytes).as_flattened())?;
        file.write_all(&[(120.0 + 2000.0 * y) as u8, 140, (60.0 + 60.0 * x) as u8])?;
    }
    for first in (0..side * side).map(|n| n + n / side) {
        for corners in [[0, side + 1, 1], [1, side + 1, side + 2]] {
            file.write_all(&[3])?;
            file.write_all(corners.map(|step| (first + step).to_le_bytes()).as_flattened())?;
        }
    }
    file.flush()
}

fn measure(world: &str) -> Result<serde_json::Value, Box<dyn Error>> {
    let mut options = ViewportOptions::default();
    let mut view = vec![("size", "1920x1080"), ("lod-pixels", "2"), ("distance", "131072")];
    if world != "terrain" {
        options.world.resolution = Some(65_536);
        view.extend([("camera", "20000,6000,20000"), ("look-at", "40000,2000,40000")]);
    }
    view.into_iter().try_for_each(|(name, text)| options.view.set(name, text))?;
    let start = Instant::now();
    let Viewport { mut engine, camera, .. } = Viewport::open(world, &options)?;
    let open_seconds = start.elapsed().as_secs_f64();
    engine.settle(&camera, |_| {})?;
    Ok(
        json!({ "open_seconds": open_seconds, "seconds": start.elapsed().as_secs_f64(), "peak_bytes": peak_bytes()? }),
    )
}

fn main() -> Result<(), Box<dyn Error>> {
    if let Ok(world) = std::env::var(WORLD) {
        println!("{}", measure(&world)?);
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let mut results = json!({ "terrain": run_apart(WORLD, "terrain".as_ref())? });
    for (name, triangles) in [("million", 1_000_000), ("ten_million", 10_000_000)] {
        let path = folder.path().join("hills.ply");
        write_hills(&path, triangles)?;
        results[name] = run_apart(WORLD, &path)?;
    }
    let ratio =
        |a: &str, b: &str, key: &str| Some(results[a][key].as_f64()? / results[b][key].as_f64()?);
    results["ratios"] = json!({
        "time_over_terrain": ratio("million", "terrain", "seconds"),
        "time_of_ten_times": ratio("ten_million", "million", "seconds"),
        "memory_of_ten_times": ratio("ten_million", "million", "peak_bytes"),
    });
    println!("{results:#}");
    Ok(write_results("scene", &results)?)
}
