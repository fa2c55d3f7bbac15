//! How `import` scales: the time and the peak memory for ten times the regions.
//!
//! `cargo bench -p farfield-benches --bench import`
//!
//! Each import runs in a process of its own, whose peak resident memory Linux reports.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use farfield_benches::{peak_bytes, run_apart, write_results, write_world};
use farfield_content::Import;
use farfield_engine::Pool;
use serde_json::{Value, json};

const WORLD_VARIABLE: &str = "FARFIELD_BENCH_IMPORT";
/// Regions along X and Z.
const SIZES: [[i32; 2]; 2] = [[2, 2], [8, 5]];
const ROUNDS: usize = 3;

type Outcome = Result<Value, Box<dyn Error>>;

fn import(world: &Path) -> Outcome {
    let (output, start) = (tempfile::tempdir()?, Instant::now());
    let import = Import::new(world, output.path().join("world.farfield"));
    let report = import.run(&Pool::new(Pool::default_threads())?, &mut |_, _, _| {})?;
    let seconds = start.elapsed().as_secs_f64();
    let (nodes, bytes) = (report.nodes, report.bytes);
    Ok(json!({ "seconds": seconds, "peak_bytes": peak_bytes()?, "nodes": nodes, "bytes": bytes }))
}

fn main() -> Result<(), Box<dyn Error>> {
    if let Some(world) = std::env::var_os(WORLD_VARIABLE) {
        println!("{}", import(world.as_ref())?);
        return Ok(());
    }
    let (worlds, mut runs) = ([tempfile::tempdir()?, tempfile::tempdir()?], [vec![], vec![]]);
    for (world, regions) in worlds.iter().zip(SIZES) {
        write_world(world.path(), regions.map(|regions| 32 * regions))?;
    }
    for n in (0..2 * ROUNDS).map(|turn| turn % 2) {
        let run = run_apart(WORLD_VARIABLE, worlds[n].path())?;
        println!("{:>2} regions: {run}", SIZES[n][0] * SIZES[n][1]);
        runs[n].push(run);
    }
    let [time, memory] = ["seconds", "peak_bytes"].map(|key| {
        let [small, large] = runs.each_ref().map(|runs| {
            let mut values = Vec::from_iter(runs.iter().filter_map(|run| run[key].as_f64()));
            *values.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
        });
        large / small
    });
    println!("ten times the regions, by medians: {time:.2} times the time, {memory:.2} the memory");
    let results = json!({ "time_ratio": time, "memory_ratio": memory, "runs": runs });
    Ok(write_results("import", &results)?)
}
