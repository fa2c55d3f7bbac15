//! The time and the peak memory to open 10 and 100 SRTM tiles of 3,601² heights, and to see them whole.
//!
//! `cargo bench -p farfield-benches --bench country`
//!
//! The tiles are generated, and take 2.6 GB under `TMPDIR`. Each world opens in a process of its own.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use farfield_benches::{peak_bytes, run_apart, write_results};
use farfield_engine::{Engine, Gpu, GpuOptions, Pool, ViewOptions, World, WorldOptions};
use serde_json::{Value, json};

const WORLD_VARIABLE: &str = "FARFIELD_BENCH_COUNTRY";
const SIDE: usize = 3601;

/// Mountains and seas with a rough surface, and a small void in every 500 cells each way.
fn tile([east, north]: [usize; 2]) -> Vec<u8> {
    let waves = |first: usize, n: usize| {
        let at = (first * (SIDE - 1) + n) as f32;
        [1900.0, 310.0, 47.0, 7.3, 1.1].map(|length: f32| (at / length).sin() * length.powf(0.48))
    };
    let columns = Vec::from_iter((0..SIDE).map(|x| waves(east, x)));
    let rows = (0..SIDE).flat_map(|z| {
        let row = waves(9 - north, z);
        columns.iter().enumerate().map(move |(x, column)| {
            let height: f32 = column.iter().zip(row).map(|(a, b)| a * b).sum();
            if x % 500 / 4 == 60 && z % 500 / 4 == 60 {
                i16::MIN
            } else {
                (height + 500.0).max(0.0) as i16
            }
        })
    });
    rows.flat_map(i16::to_be_bytes).collect()
}

fn open_and_see(folder: &Path) -> Result<Value, Box<dyn Error>> {
    let (pool, start) = (Pool::new(Pool::default_threads())?, Instant::now());
    let world = World::open(folder, &WorldOptions::default(), &pool, &mut |_, _| {})?;
    let (open_seconds, open_peak_bytes) = (start.elapsed().as_secs_f64(), peak_bytes()?);

    let (gpu, mut view) = (Gpu::new(&GpuOptions::default())?, ViewOptions::default());
    let centre = world.source.bounds().ok_or("a landscape has bounds")?.centre();
    (view.size, view.distance_blocks) = (Some([1920, 1080]), Some(1_048_576.0));
    (view.camera, view.look_at) = (Some(centre.with_y(9000.0)), Some(centre.with_x(0.0)));
    let (camera, settings) = view.resolve(&*world.source, gpu.adapter())?;
    let (mut engine, start) = (Engine::new(&gpu, &pool, world.source, settings)?, Instant::now());
    engine.settle(&camera, |_| {})?;
    Ok(json!({
        "open_seconds": open_seconds,
        "open_peak_bytes": open_peak_bytes,
        "settle_seconds": start.elapsed().as_secs_f64(),
        "peak_bytes": peak_bytes()?,
    }))
}

fn main() -> Result<(), Box<dyn Error>> {
    if let Some(folder) = std::env::var_os(WORLD_VARIABLE) {
        println!("{}", open_and_see(folder.as_ref())?);
        return Ok(());
    }
    let (folder, mut runs) = (tempfile::tempdir()?, Vec::new());
    for n in 0..100 {
        let name = format!("N4{}E00{}.hgt", n / 10, n % 10);
        std::fs::write(folder.path().join(name), tile([n % 10, n / 10]))?;
        if n == 9 || n == 99 {
            let run = run_apart(WORLD_VARIABLE, folder.path())?;
            println!("{:>3} tiles: {run}", n + 1);
            runs.push(json!({ "tiles": n + 1, "figures": run }));
        }
    }
    Ok(write_results("country", &json!({ "runs": runs }))?)
}
