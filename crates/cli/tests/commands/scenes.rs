//! Meshes together with saves and `export`.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use farfield_engine::World;
use farfield_storage::{CellPos, VoxelSource, occupied_nodes};

use crate::worlds::{open, options, play, pool, write_scenes};

/// The world's blocks, counted from its lowest corner.
fn blocks(source: &dyn VoxelSource) -> BTreeSet<[i64; 3]> {
    let (bounds, mut blocks) = (source.bounds().unwrap(), BTreeSet::new());
    for key in occupied_nodes(source, bounds) {
        let chunk = source.node(key).chunk;
        let cells = CellPos::all().filter(|cell| chunk.class(*cell).is_some());
        blocks.extend(cells.map(|cell| (key.block_of(cell).0 - bounds.min.0).to_array()));
    }
    blocks
}

#[test]
fn a_save_keeps_the_options_of_its_mesh_and_notices_a_changed_library() {
    let folder = tempfile::tempdir().unwrap();
    let ([mesh, ..], save) = (write_scenes(folder.path()), folder.path().join("a.farfield"));
    play(&mesh, &options(&[("resolution", "100"), ("up", "z")]), &save);
    assert_eq!(open(&save, &options(&[])).source.bounds().unwrap().max.0.to_array(), [100, 82, 66]);
    assert!(World::files(&save, &options(&[])).contains(&folder.path().join("a.mtl")));
    fs::write(folder.path().join("a.mtl"), "newmtl red\nd 0.5\n").unwrap();
    let error = World::open(&save, &options(&[]), &pool(), &mut |_, _| {}).err().unwrap();
    assert!(error.to_string().contains("names a file that has"), "{error}");
}

#[test]
fn an_exported_world_opens_as_its_exposed_blocks() {
    let folder = tempfile::tempdir().unwrap();
    let ([_, _, array, _], glb) = (write_scenes(folder.path()), folder.path().join("a.glb"));
    let mut export = Command::new(env!("CARGO_BIN_EXE_farfield"));
    assert!(
        export.arg("export").arg(&array).arg("-o").arg(&glb).output().unwrap().status.success()
    );
    let original = open(&array, &options(&[])).source;
    let (longest, all) = (original.bounds().unwrap().size().max_element(), blocks(&*original));
    let is_exposed = |&&[x, y, z]: &&[i64; 3]| {
        [-1, 1]
            .iter()
            .flat_map(|by| [[x + by, y, z], [x, y + by, z], [x, y, z + by]])
            .any(|it| !all.contains(&it))
    };
    let exposed = BTreeSet::from_iter(all.iter().filter(is_exposed).copied());
    assert!(exposed.len() > 1000);
    assert!(
        blocks(&*open(&glb, &options(&[("resolution", &longest.to_string())])).source) == exposed
    );
}
