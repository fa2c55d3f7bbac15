//! Whole worlds give the CPU's survey, `mesh_hash` included.

use std::path::PathBuf;
use std::sync::Arc;

use farfield_gpu::Gpu;
use farfield_import::WorldOptions;
use farfield_jobs::Pool;
use farfield_mesher::{MeshOptions, Survey};
use farfield_mesher_compute::survey;
use farfield_storage::*;

use crate::common::*;

fn pool() -> Pool {
    Pool::new(Pool::default_threads()).unwrap()
}

fn all_keys(source: &Arc<dyn VoxelSource>) -> Vec<NodeKey> {
    occupied_nodes(&**source, source.bounds().unwrap()).collect()
}

/// Returns the number of quads.
fn assert_same(
    gpu: &Arc<Gpu>,
    name: &str,
    source: &Arc<dyn VoxelSource>,
    keys: &[NodeKey],
    options: MeshOptions,
) -> u64 {
    let (pool, mut done) = (pool(), 0);
    let expected = Survey::run(source, keys, options, &pool, |_| {}).unwrap();
    let found = survey(gpu, source, keys, options, &pool, |nodes| done = nodes).unwrap();

    assert_eq!((&found, done), (&expected, keys.len()), "{name}");
    found.quads
}

#[test]
fn stress_volumes() {
    validated(|gpu| {
        for name in ["caves", "sphere", "random", "checker"] {
            let source = farfield_terrain::builtin(name, 0, false).unwrap();
            assert!(assert_same(gpu, name, &source, &all_keys(&source), options(true, false)) > 0);
        }
    });
}

#[test]
fn generated_terrain_at_fine_and_coarse_levels() {
    let source = farfield_terrain::builtin("terrain", 0, false).unwrap();
    let [_, target] = source.viewpoint().unwrap();
    let around = |level| {
        let (centre, _) = BlockPos::containing(target).locate(level);
        (0..27).map(move |n| centre.offset(glam::IVec3::new(n % 3, n / 3 % 3, n / 9) - 1))
    };
    let keys = Vec::from_iter([0, 1, 3, 6, 10].into_iter().flat_map(around));
    validated(|gpu| assert!(assert_same(gpu, "terrain", &source, &keys, options(true, true)) > 0));
}

/// Compares the `wanted` .vox and Anvil samples, solid and not.
fn samples(wanted: impl Fn(&str) -> bool) {
    let folder =
        PathBuf::from(std::env::var_os("FARFIELD_SAMPLES").expect("FARFIELD_SAMPLES is set"));
    let list = std::fs::read(folder.join("expected.json")).unwrap();
    let list: Vec<serde_json::Value> = serde_json::from_slice(&list).unwrap();
    let names = list.iter().map(|entry| entry["path"].as_str().unwrap());
    validated(|gpu| {
        let mut quads = 0;
        for name in names.filter(|name| !name.ends_with(".png") && wanted(name)) {
            for solid in [false, true] {
                let mut import = WorldOptions::default();
                import.solid = solid;
                let world =
                    farfield_import::open(&folder.join(name), &import, &pool(), &mut |_, _| {});
                let source = world.unwrap().source;
                quads += assert_same(gpu, name, &source, &all_keys(&source), options(true, !solid));
            }
        }
        assert!(quads > 0);
    });
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn vox_samples() {
    samples(|name| name.ends_with(".vox"));
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn anvil_samples() {
    samples(|name| !name.ends_with(".vox"));
}
