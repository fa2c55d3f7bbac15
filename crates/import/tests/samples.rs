//! Real files, against the figures of an independent reader. `FARFIELD_SAMPLES` names their folder.

mod common;

use std::path::PathBuf;

use common::{figures, ground_at, open, options};
use farfield_import::{Encoding, Imported};
use serde_json::{Value, json};

/// The samples of one format: each one's path and expected figures.
fn samples(wanted: impl Fn(&str) -> bool) -> Vec<(PathBuf, Value)> {
    let folder =
        PathBuf::from(std::env::var_os("FARFIELD_SAMPLES").expect("FARFIELD_SAMPLES is set"));
    let all = std::fs::read(folder.join("expected.json")).unwrap();
    let all: Vec<Value> = serde_json::from_slice(&all).unwrap();
    let entries = all.into_iter().filter(|entry| wanted(entry["path"].as_str().unwrap()));
    let samples: Vec<_> =
        entries.map(|entry| (folder.join(entry["path"].as_str().unwrap()), entry)).collect();
    assert!(!samples.is_empty());
    samples
}

fn check(wanted: impl Fn(&str) -> bool) {
    for (path, entry) in samples(wanted) {
        for (finished_only, expected) in [(false, &entry), (true, &entry["finished_only"])] {
            let Some(expected) = expected.as_object() else { continue };
            let options = options(|o| (o.solid, o.finished_only) = (true, finished_only));
            let found = figures(&open(&path, &options).unwrap());
            let found = json!({
                "voxels": found.voxels,
                "min": found.bounds.min.0.to_array(),
                "size": found.bounds.size().to_array(),
                "materials": found.materials.len(),
                "faces": found.faces,
            });
            for (key, value) in expected {
                if key != "path" && key != "finished_only" {
                    assert_eq!(&found[key], value, "{key} of {path:?}, {finished_only}");
                }
            }
        }
    }
}

fn is_minecraft(path: &str) -> bool {
    !path.ends_with(".vox") && !path.ends_with(".png")
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn scenes_match() {
    check(|path| path.ends_with(".vox"));
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn heightmaps_match() {
    check(|path| path.ends_with(".png"));
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn minecraft_worlds_match() {
    check(is_minecraft);
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn every_block_of_the_real_worlds_is_known() {
    for (path, _) in samples(is_minecraft) {
        let warnings = open(&path, &options(|_| {})).unwrap().warnings;
        assert!(warnings.iter().all(|text| !text.contains("unknown")), "{path:?}: {warnings:?}");
    }
}

/// Asserts GDAL's heights for a file whose first cell is this many columns into a world.
fn assert_heights(world: &Imported, expected: &Value, columns_before: f64) {
    let number = |value: &Value| value.as_f64().unwrap();
    let cell =
        ["east_west", "north_south"].map(|way| number(&expected[format!("metres_per_cell_{way}")]));
    for sample in
        expected["samples"].as_array().unwrap().iter().filter(|it| !it["height"].is_null())
    {
        let x = (columns_before + number(&sample["column"]) + 0.5) * cell[0];
        let z = (number(&sample["row"]) + 0.5) * cell[1];
        // The centre of a cell is within half a block of a column's.
        let around = [-1.0, 1.0]
            .map(|dx| [-1.0, 1.0].map(|dz| ground_at(world, (x + dx) as i64, (z + dz) as i64)));
        let tops = around
            .as_flattened()
            .iter()
            .flatten()
            .copied()
            .chain(ground_at(world, x as i64, z as i64));
        let range = tops.clone().min().unwrap() as f64 - 0.6..=tops.max().unwrap() as f64 + 0.6;
        assert!(range.contains(&number(&sample["height"])), "{sample}: {range:?}");
    }
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn elevation_models_match_alone_and_beside_their_neighbours() {
    let folder = PathBuf::from(std::env::var_os("FARFIELD_SAMPLES").unwrap()).join("dem");
    let all: Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let mut pairs = 0;
    for (name, expected) in all["files"].as_object().unwrap() {
        println!("{name}");
        let encodings = [("terrarium", Encoding::Terrarium), ("terrain-rgb", Encoding::TerrainRgb)];
        let encoding = encodings.into_iter().find(|(word, _)| name.contains(word)).map(|it| it.1);
        let options = options(|o| (o.encoding, o.sea_level) = (encoding, Some(-20_000.0)));
        let world = open(&folder.join(name), &options).unwrap();
        let size = world.source.bounds().unwrap().size();
        for (blocks, cells, way) in
            [(size.x, "width", "east_west"), (size.z, "height", "north_south")]
        {
            let metres = expected[cells].as_f64().unwrap()
                * expected[format!("metres_per_cell_{way}")].as_f64().unwrap();
            assert!((blocks as f64 - metres).abs() < 0.6 + 1e-5 * metres, "{blocks} for {metres}");
        }
        assert_heights(&world, expected, 0.0);
        if let Some(neighbour) = expected["east_neighbour"]["file"].as_str() {
            let both = tempfile::tempdir().unwrap();
            for name in [name, neighbour] {
                std::fs::copy(folder.join(name), both.path().join(name)).unwrap();
            }
            let world = open(both.path(), &options).unwrap();
            assert_heights(&world, expected, 0.0);
            assert_heights(
                &world,
                &all["files"][neighbour],
                expected["east_neighbour"]["column_offset"].as_f64().unwrap(),
            );
            pairs += 1;
        }
    }
    assert_eq!(pairs, 3);
}
