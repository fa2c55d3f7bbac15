//! The stages around the mesher, each as a ratio within one run.
//!
//! `cargo bench -p farfield-benches --bench pipeline`

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;

use farfield_benches::{interleaved_best, sample, write_results};
use farfield_engine::{Pool, World, WorldOptions};
use farfield_mesher::{Mesh, MeshOptions, Mesher, Survey};
use farfield_storage::{BlockPos, Fill, NodeKey, VoxelSource, occupied_nodes};
use fastnoise_lite::{FastNoiseLite, FractalType, NoiseType};
use glam::IVec3;
use serde_json::{Value, json};

type Outcome = Result<Value, Box<dyn Error>>;

/// Columns of nodes along each side of a patch. A patch is far larger than the generator's cache.
const PATCH: i32 = 24;

/// The nodes that may have faces in a patch around the default view, a column at a time.
fn patch(terrain: &dyn VoxelSource, level: u8) -> Vec<Vec<NodeKey>> {
    let eye = BlockPos::containing(terrain.viewpoint().expect("terrain has a viewpoint")[0]);
    let [low, high] = [-2000, 5000].map(|y| BlockPos::new(0, y, 0).locate(level).0.index.y);
    let column = |n: i32| {
        let place = eye.locate(level).0.index + IVec3::new(n % PATCH, 0, n / PATCH) - PATCH / 2;
        let stack = (low..=high).map(|y| NodeKey::new(level, place.with_y(y)));
        stack.filter(|&key| terrain.fill(key) == Fill::Mixed).collect()
    };
    (0..PATCH * PATCH).map(column).collect()
}

/// Times generation. Only one surface node is taken from each column, so that none reuses the
/// cached ground of another.
fn generation(terrain: &dyn VoxelSource) -> Value {
    let mut noise = FastNoiseLite::new();
    noise.set_noise_type(Some(NoiseType::Perlin));
    noise.set_fractal_type(Some(FractalType::FBm));
    noise.set_fractal_octaves(Some(8));
    println!(
        "a finished surface node of terrain, over fastnoise-lite's 32x32 heights of 8 octaves"
    );
    let (mut mesher, mut mesh) = (Mesher::default(), Mesh::default());
    let rows = [0, 1, 2, 3, 4, 6, 8, 11, 15].map(|level| {
        let mut quads = |key: &&NodeKey| {
            mesher.mesh(&terrain.node(**key), MeshOptions::default(), &mut mesh);
            mesh.quads().len()
        };
        let keys: Vec<_> = patch(terrain, level)
            .iter()
            .filter_map(|column| column.iter().max_by_key(&mut quads).copied())
            .collect();
        let mut ours =
            || keys.iter().for_each(|&key| drop(black_box((terrain.fill(key), terrain.node(key)))));
        let mut theirs = || {
            for n in 0..keys.len() * 1024 {
                black_box(
                    noise.get_noise_2d((n % 32 + n / 1024 * 32) as f32, (n / 32 % 32) as f32),
                );
            }
        };
        let times = interleaved_best(7, &mut [&mut ours, &mut theirs]);
        let (node_us, ratio) =
            (times[0].as_secs_f64() * 1e6 / keys.len() as f64, times[0].div_duration_f64(times[1]));
        println!("  level {level:>2}: {node_us:>5.1} µs, {ratio:.2}");
        json!({ "level": level, "node_us": node_us, "ratio": ratio })
    });
    rows.into()
}

fn scaling(terrain: &Arc<dyn VoxelSource>) -> Outcome {
    let keys: Vec<_> =
        [0, 2, 5, 8].into_iter().flat_map(|level| patch(&**terrain, level).concat()).collect();
    let pools = [Pool::new(1.try_into()?)?, Pool::new(2.try_into()?)?];
    let [mut one, mut two] = pools.each_ref().map(|pool| {
        || {
            drop(
                Survey::run(terrain, &keys, MeshOptions::default(), pool, |_| {})
                    .expect("no job panics"),
            )
        }
    });
    // The control: threads that share nothing, each of which does all the work.
    let [mut alone, mut together] = [1, 2].map(|threads| {
        let keys = &keys;
        let work = move || {
            let (mut mesher, mut mesh) = (Mesher::default(), Mesh::default());
            for &key in keys {
                mesher.mesh(&terrain.node(key), MeshOptions::default(), black_box(&mut mesh));
            }
        };
        move || std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))))
    });
    let times = interleaved_best(25, &mut [&mut one, &mut two, &mut alone, &mut together]);
    let speedup = times[0].div_duration_f64(times[1]);
    let ceiling = 2.0 * times[2].div_duration_f64(times[3]);
    println!("generating and meshing on 2 workers over 1: {speedup:.2}");
    println!("  this machine's ceiling, on threads that share nothing: {ceiling:.2}");
    Ok(json!({ "speedup": speedup, "ceiling": ceiling }))
}

fn allocations(terrain: &dyn VoxelSource) -> Value {
    let nodes: Vec<_> =
        patch(terrain, 0).concat().into_iter().map(|key| terrain.node(key)).collect();
    let (mut mesher, mut mesh, mut options) =
        (Mesher::default(), Mesh::default(), MeshOptions::default());
    options.caps = true;
    let [cold, warm] = [(); 2].map(|()| {
        let mesh_all = || nodes.iter().for_each(|node| mesher.mesh(node, options, &mut mesh));
        allocation_counter::measure(mesh_all).count_total
    });
    assert!(cold > 0, "allocations are not being counted");
    println!("heap allocations of a warm mesher over {} nodes: {warm}", nodes.len());
    warm.into()
}

fn storage(pool: &Pool) -> Outcome {
    let Some(path) = sample("anvil/mc1.21/r.0.0.mca") else {
        println!("FARFIELD_SAMPLES is not set: the stored size is skipped");
        return Ok(Value::Null);
    };
    let mut ratios = serde_json::Map::new();
    for (name, solid) in [("default", false), ("solid", true)] {
        let mut options = WorldOptions::default();
        options.solid = solid;
        let region = World::open(&path, &options, pool, &mut |_, _| {})?.source;
        let keys: Vec<_> =
            occupied_nodes(&*region, region.bounds().ok_or("a region is bounded")?).collect();
        let sizes = keys
            .iter()
            .map(|&key| (key, region.node(key).chunk))
            .filter(|(key, chunk)| chunk.occupancy(*key).0 > 0);
        let sizes: Vec<_> = sizes.map(|(_, chunk)| chunk.bytes()).collect();
        let ratio = sizes.iter().sum::<usize>() as f64 / (sizes.len() * 2 * 32 * 32 * 32) as f64;
        println!(
            "stored bytes of the Minecraft region over dense 16-bit cells, {name}: {ratio:.3}"
        );
        ratios.insert(name.into(), ratio.into());
    }
    Ok(ratios.into())
}

fn main() -> Result<(), Box<dyn Error>> {
    let pool = Pool::new(Pool::default_threads())?;
    let terrain =
        World::open("terrain".as_ref(), &WorldOptions::default(), &pool, &mut |_, _| {})?.source;
    let results = json!({
        "generation": generation(&*terrain),
        "two_workers_over_one": scaling(&terrain)?,
        "warm_allocations": allocations(&*terrain),
        "stored_over_dense": storage(&pool)?,
    });
    Ok(write_results("pipeline", &results)?)
}
