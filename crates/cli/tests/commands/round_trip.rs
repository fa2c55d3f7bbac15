//! An imported save equals its source, for every kind of source and every world option.

use std::path::{Path, PathBuf};

use farfield_content::{Import, is_save};
use farfield_engine::{World, WorldOptions};
use farfield_options::OptionSet;
use farfield_storage::{BlockBox, BlockPos, Chunk, NodeKey, VoxelSource};
use fastrand::Rng;

use crate::worlds::{open, options, play, pool, write_every_kind, write_scenes};

const CASES_PER_SOURCE: usize = 8;
/// Cells are compared in this many nodes of each level. Fills are compared in every node.
const SAMPLED_NODES: usize = 12;

/// Seeded options for `source`. Each is given about half of the time, unless the source needs it.
fn draw_options(rng: &mut Rng, folder: &Path, source: &Path) -> WorldOptions {
    let name = source.to_string_lossy();
    let mut drawn = WorldOptions::default();
    for option in WorldOptions::HELP {
        let mut one_of = |values: &[&str]| rng.choice(values).unwrap().to_string();
        let (value, is_needed) = match option.name {
            "seed" => (one_of(&["1", "77"]), false),
            "region" => (draw_region(rng, &name), name.ends_with(".hgt")),
            "dimension" => (one_of(&["overworld"]), false),
            "height-scale" => (one_of(&["0.4", "2.5"]), false),
            "cell-size" => (one_of(&["1", "0.5", "3.3"]), name.ends_with(".hgt")),
            "sea-level" => (one_of(&["-100", "45"]), false),
            "encoding" if !name.contains("tiles") => continue,
            "encoding" => (one_of(&["terrarium"]), true),
            "colour-map" => (folder.join("colours.png").display().to_string(), false),
            "resolution" => (one_of(&["45", "130"]), true),
            "up" => (one_of(&["y", "z"]), false),
            "threshold" => (one_of(&["0.25", "30"]), false),
            "downsample" => (one_of(&["majority", "any"]), false),
            // A tiled SRTM tile is stored whole, which takes too long.
            "tile" if name.ends_with(".hgt") => continue,
            "seamless" if !drawn.tile => continue,
            "param" => continue,
            _ if option.value.is_empty() => ("true".into(), false),
            other => panic!("this test has no values for --{other}"),
        };
        if is_needed || rng.bool() {
            drawn.set(option.name, &value).unwrap();
        }
    }
    drawn
}

fn draw_region(rng: &mut Rng, source: &str) -> String {
    let [x, z] = if source == "terrain" { [23_744, -9_984] } else { [0, 0] };
    let min = [x + rng.i64(-60..60), rng.i64(-70..10), z + rng.i64(-60..60)];
    let max = min.map(|least| least + rng.i64(1..170));
    Vec::from_iter(min.iter().chain(&max).map(i64::to_string)).join(",")
}

/// Compares two worlds in and around their bounds, or near the origin if they are endless. Returns
/// how many nodes with blocks in them were compared cell by cell.
fn compare(source: &dyn VoxelSource, save: &dyn VoxelSource, levels: u8, rng: &mut Rng) -> usize {
    let bounds = |world: &dyn VoxelSource| world.bounds().map(|it| (!it.is_empty()).then_some(it));
    assert_eq!((bounds(source), source.viewpoint()), (bounds(save), save.viewpoint()));
    assert!(source.materials().iter().all(|(id, one)| save.materials().get(id) == Some(one)));
    let near = BlockBox::new(BlockPos::new(-130, -100, -130), BlockPos::new(130, 300, 130));
    let reach = source.bounds().unwrap_or(near).grown(1);
    let (mut keys, mut compared) = (NodeKey::roots().to_vec(), 0);
    for level in (0..NodeKey::ROOT_LEVEL).rev() {
        keys = keys.iter().flat_map(|key| key.children()).collect();
        keys.retain(|key| !key.blocks().intersection(reach).is_empty());
        if level >= levels {
            continue;
        }
        if levels > 1 {
            keys.iter().for_each(|&key| assert_eq!(source.fill(key), save.fill(key), "{key}"));
        }
        rng.shuffle(&mut keys);
        let is_occupied = |key: &&NodeKey| !(source.is_air(**key) && save.is_air(**key));
        for &key in keys.iter().filter(is_occupied).take(SAMPLED_NODES) {
            let (wanted, found) = (source.node(key), save.node(key));
            assert!(wanted.chunk == found.chunk, "the cells of {key}");
            if wanted.chunk != Chunk::AIR {
                assert!(wanted.apron == found.apron, "the apron of {key}");
                compared += 1;
            }
        }
    }
    save.check().unwrap();
    compared
}

fn round_trip(folder: &Path, sources: impl IntoIterator<Item = PathBuf>, seed: u64) {
    let (pool, mut rng, quiet) = (pool(), Rng::with_seed(seed), &mut |_, _| {});
    for source in sources {
        let mut compared = 0;
        for _ in 0..CASES_PER_SOURCE {
            let mut import = Import::new(&source, folder.join("imported.farfield"));
            (import.options, import.overwrite) = (draw_options(&mut rng, folder, &source), true);
            eprintln!("{} {:?}", source.display(), import.options.entries());
            let opened = World::open(&source, &import.options, &pool, quiet);
            let (world, imported) = match (opened, import.run(&pool, &mut |_, _, _| {})) {
                (Ok(world), Ok(_)) => (world.source, open(&import.output, &options(&[])).source),
                (Err(opening), Err(importing)) => {
                    assert_eq!(opening.to_string(), importing.to_string());
                    continue;
                }
                (Ok(world), Err(error)) if world.source.bounds().is_none() => {
                    assert!(error.to_string().contains("is endless"), "{error}");
                    continue;
                }
                (opened, imported) => panic!("{:?} against {:?}", opened.err(), imported.err()),
            };
            // Importing a save rebuilds its coarse levels with the edits, so only level 0 is equal.
            let levels = if is_save(&source) { 1 } else { NodeKey::MAX_LEVEL + 1 };
            compared += compare(&*world, &*imported, levels, &mut rng);
        }
        assert!(compared > 0, "no case of {} had a block", source.display());
    }
}

#[test]
fn a_save_equals_its_built_in_world() {
    let folder = tempfile::tempdir().unwrap();
    round_trip(folder.path(), World::names().into_iter().map(PathBuf::from), 1);
}

#[test]
fn a_save_equals_its_file_or_folder() {
    let folder = tempfile::tempdir().unwrap();
    let names = write_every_kind(folder.path());
    round_trip(folder.path(), names.map(|name| folder.path().join(name)), 2);
}

#[test]
fn a_save_equals_its_mesh_its_points_or_its_array() {
    let folder = tempfile::tempdir().unwrap();
    write_every_kind(folder.path());
    round_trip(folder.path(), write_scenes(folder.path()), 4);
}

#[test]
fn a_save_has_the_blocks_of_the_save_that_it_was_imported_from() {
    let folder = tempfile::tempdir().unwrap();
    write_every_kind(folder.path());
    let file = |name: &str| folder.path().join(name);
    Import::new(file("minecraft"), file("stored.farfield"))
        .run(&pool(), &mut |_, _, _| {})
        .unwrap();
    let window = [("tile", "true"), ("region", "-30,0,-30,70,99,50")];
    let saves = [
        ("flat".into(), &[][..], "endless.farfield"),
        ("flat".into(), &window[1..], "cropped.farfield"),
        (file("scene.vox"), &window[..1], "repeated.farfield"),
        (file("grey.png"), &window, "window.farfield"),
        (file("stored.farfield"), &[], "edited.farfield"),
    ];
    let saves = saves.map(|(world, given, save)| {
        play(&world, &options(given), &file(save));
        file(save)
    });
    round_trip(folder.path(), saves, 3);
}
