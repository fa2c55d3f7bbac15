//! What the benchmarks share: interleaved timing, a world to import, and where results go.

mod regions;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub use regions::write_world;

/// The best time of each task over `rounds` rounds. The tasks are interleaved, so that noise
/// affects all alike. Each timed run follows an untimed one, which warms the caches.
pub fn interleaved_best(rounds: usize, tasks: &mut [&mut dyn FnMut()]) -> Vec<Duration> {
    let mut best = vec![Duration::MAX; tasks.len()];
    for _ in 0..rounds {
        for (task, best) in tasks.iter_mut().zip(&mut best) {
            task();
            let start = Instant::now();
            task();
            *best = start.elapsed().min(*best);
        }
    }
    best
}

/// The geometric mean.
pub fn geometric_mean(values: &[f64]) -> f64 {
    values.iter().product::<f64>().powf(1.0 / values.len() as f64)
}

/// The peak resident memory of this process. Linux only.
pub fn peak_bytes() -> Result<u64, Box<dyn Error>> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(peak.ok_or("the kernel gives no peak")?.trim().parse::<u64>()? << 10)
}

/// Runs this program again with `variable` set to `path`, and returns the JSON that it prints.
pub fn run_apart(variable: &str, path: &Path) -> Result<serde_json::Value, Box<dyn Error>> {
    let output = Command::new(std::env::current_exe()?).env(variable, path).output()?;
    serde_json::from_slice(&output.stdout)
        .map_err(|_| String::from_utf8_lossy(&output.stderr).into())
}

/// A path under `FARFIELD_SAMPLES`, if that is set. A relative one starts at the workspace.
pub fn sample(path: &str) -> Option<PathBuf> {
    Some(workspace().join(std::env::var_os("FARFIELD_SAMPLES")?).join(path))
}

/// Writes `target/NAME.json` in the workspace, and prints its path.
pub fn write_results(name: &str, results: &serde_json::Value) -> std::io::Result<()> {
    let folder = workspace().join("target");
    std::fs::create_dir_all(&folder)?;
    std::fs::write(folder.join(format!("{name}.json")), format!("{results:#}\n"))?;
    println!("\nwritten to target/{name}.json");
    Ok(())
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("benches/ is in the workspace")
}
