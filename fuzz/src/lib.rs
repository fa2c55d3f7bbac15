//! What the fuzz targets share. Each goes through the public way to open a world, and then reads
//! that world as the engine would. `CONTRIBUTING.md` says how to run them.

#[path = "../../crates/import/tests/common/mod.rs"]
mod fixtures;

pub mod anvil;
pub mod elevation;
pub mod heightmap;
mod probe;
pub mod save;
pub mod scene;
pub mod stored;
pub mod text_grid;
pub mod vox;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use farfield_import::{ImportError, WorldOptions};
use farfield_jobs::Pool;

/// Adds a target's seeds to its corpus, which `cargo fuzz` has made by now.
pub fn sow(target: &str, seeds: Vec<Vec<u8>>) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    for (n, seed) in seeds.iter().enumerate() {
        fixtures::anvil::write(&corpus.join(format!("seed-{n}")), seed);
    }
}

/// Writes a file in this process's own folder, under `TMPDIR`.
fn write(name: &str, bytes: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
    let path = FOLDER.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

/// A file must give a world that can be read, or an error that names it.
fn import(name: &str, bytes: &[u8], options: &WorldOptions) {
    static POOL: LazyLock<Pool> = LazyLock::new(|| fixtures::pool(1));
    let mut progress = |done, total| assert!(done <= total);
    match farfield_import::open(&write(name, bytes), options, &POOL, &mut progress) {
        Ok(world) => probe::corners(&*world.source),
        Err(ImportError::Job(panic)) => panic!("{panic}"),
        Err(error) => assert!(error.to_string().contains(name), "{error}"),
    }
}
