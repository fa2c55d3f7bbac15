//! farfield's mesher against other Rust meshers: the same cells, one thread, one process.
//!
//! `cargo bench -p farfield-benches --bench peers`

mod contenders;

use std::error::Error;
use std::sync::Arc;

use farfield_benches::{geometric_mean, interleaved_best, sample, write_results};
use farfield_import::WorldOptions;
use farfield_jobs::Pool;
use farfield_mesher::CpuPath;
use farfield_storage::VoxelSource;
use serde_json::{Map, Value, json};

use self::contenders::MeshSize;

const ROUNDS: usize = 25;
/// The scenes that the headline figures average.
const HEADLINE: [&str; 3] = ["terrain", "caves", "sphere"];

type Scene = (&'static str, Arc<dyn VoxelSource>);

fn scenes() -> Result<Vec<Scene>, Box<dyn Error>> {
    let mut scenes: Vec<Scene> = vec![("terrain", Arc::new(farfield_terrain::hills()))];
    for name in ["caves", "sphere", "checker", "random"] {
        scenes.push((name, farfield_terrain::builtin(name, 0, true).ok_or("no such world")?));
    }
    if let Some(path) = sample("anvil/mc1.21/r.0.0.mca") {
        let mut options = WorldOptions::default();
        options.solid = true;
        let pool = Pool::new(Pool::default_threads())?;
        scenes.push((
            "minecraft",
            farfield_import::open(&path, &options, &pool, &mut |_, _| {})?.source,
        ));
    } else {
        println!("FARFIELD_SAMPLES is not set: the Minecraft region is skipped");
    }
    Ok(scenes)
}

/// Times every mesher on one scene, and prints its table.
fn measure(name: &str, scene: &dyn VoxelSource) -> Value {
    let chunks = contenders::padded_chunks(scene);
    // On a CPU without AVX2, the portable path is measured instead.
    let avx2 = CpuPath::all().find(|path| path.avx2().is_some()).unwrap_or(CpuPath::PORTABLE);
    let mut entries = [
        ("fast_mesh", contenders::fast_mesh(&chunks)),
        ("block-mesh", contenders::block_mesh(&chunks)),
        ("block-mesh-bgm", contenders::block_mesh_bgm(&chunks)),
        ("farfield", contenders::farfield(scene, CpuPath::fastest(), false)),
        ("farfield-ao", contenders::farfield(scene, CpuPath::fastest(), true)),
        ("farfield-avx2", contenders::farfield(scene, avx2, false)),
        ("farfield-portable", contenders::farfield(scene, CpuPath::PORTABLE, false)),
    ];
    let mesh_sizes = entries.each_mut().map(|(_, mesh)| {
        let mut mesh_size = MeshSize::default();
        mesh(Some(&mut mesh_size));
        mesh_size
    });
    let times = {
        let mut tasks = entries.each_mut().map(|(_, mesh)| move || mesh(None));
        interleaved_best(ROUNDS, &mut tasks.each_mut().map(|task| task as &mut dyn FnMut()))
    };

    println!("\n{name}: {} faces", mesh_sizes[0].area);
    println!("  {:<18} {:>10} {:>10} {:>8}", "mesher", "µs", "quads", "speedup");
    let mut rows = Map::new();
    for (((mesher, _), mesh_size), time) in entries.iter().zip(mesh_sizes).zip(&times) {
        assert_eq!(mesh_size.area, mesh_sizes[0].area, "{mesher} covers another area in {name}");
        let (time_us, speedup) = (time.as_secs_f64() * 1e6, times[0].div_duration_f64(*time));
        println!("  {mesher:<18} {time_us:>10.0} {:>10} {speedup:>8.2}", mesh_size.quads);
        let row = json!({ "time_us": time_us, "quads": mesh_size.quads, "speedup": speedup });
        rows.insert((*mesher).to_owned(), row);
    }
    json!({ "faces": mesh_sizes[0].area, "meshers": rows })
}

fn main() -> Result<(), Box<dyn Error>> {
    println!(
        "best of {ROUNDS}, whole scene, one thread; farfield's path is {}",
        CpuPath::fastest()
    );
    let measured =
        scenes()?.into_iter().map(|(name, scene)| (name.to_owned(), measure(name, &*scene)));
    let scenes = Value::Object(measured.collect());
    let [no_ao, ao] = ["farfield", "farfield-ao"].map(|mesher| {
        let speedup = |scene: &str| scenes[scene]["meshers"][mesher]["speedup"].as_f64();
        geometric_mean(&HEADLINE.map(|scene| speedup(scene).expect("it was measured above")))
    });
    println!("\nspeedup_no_ao {no_ao:.2}\nspeedup_ao    {ao:.2}");
    let path = CpuPath::fastest().to_string();
    let results =
        json!({ "speedup_ao": ao, "speedup_no_ao": no_ao, "cpu_path": path, "scenes": scenes });
    Ok(write_results("peers", &results)?)
}
