//! Which world a save opens, and when it refuses.

use std::path::Path;

use farfield_content::Playable;
use farfield_engine::*;
use farfield_storage::BlockPos;
use farfield_world::{Origin, Recipe, SaveFile};

fn pool() -> Pool {
    Pool::new(1.try_into().unwrap()).unwrap()
}

fn play(name: Option<&Path>, save: Option<&Path>, seed: u64) -> Result<Playable, String> {
    let mut options = WorldOptions::default();
    options.seed = seed;
    Playable::open(name, save, &options, &pool(), &mut |_, _| {}).map_err(|e| e.to_string())
}

/// Adds a block and saves. Returns how many edits there were before.
fn build(playable: Result<Playable, String>) -> usize {
    let Playable { mut world, save, .. } = playable.unwrap();
    let before = world.edits().count();
    world.set_block(BlockPos::new(before as i64, 900, 0), world.building_blocks()[0]);
    save.unwrap().save(&world, None).unwrap();
    before
}

fn refusal(save: &Path) -> String {
    let before = std::fs::read(save).unwrap();
    let opened = World::open(save, &WorldOptions::default(), &pool(), &mut |_, _| {});
    assert!(play(Some(save), None, 0).is_err() && std::fs::read(save).unwrap() == before);
    opened.err().unwrap().to_string()
}

#[test]
fn a_save_is_resumed_or_copied_and_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b] = ["a.farfield", "b.farfield"].map(|name| folder.path().join(name));
    let (flat, a, b) = (Some(Path::new("flat")), Some(&*a), Some(&*b));
    assert_eq!(build(play(flat, a, 3)), 0);
    assert_eq!(build(play(flat, a, 3)), 1);
    assert_eq!(build(play(None, a, 0)), 2);
    assert_eq!(build(play(a, None, 0)), 3);
    assert_eq!(build(play(a, b, 0)), 4);
    for (name, seed) in [(flat, 4), (Some("sphere".as_ref()), 3), (b, 0)] {
        assert!(play(name, a, seed).err().unwrap().contains("holds another world"));
    }
    assert_eq!([build(play(a, a, 0)), build(play(b, None, 0))], [4, 5]);
    assert!(play(flat, Some("world.vox".as_ref()), 0).err().unwrap().contains("ends in .farfield"));
}

#[test]
fn a_save_of_an_import_needs_its_original_in_place_or_beside_it() {
    let (folder, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let [save, beside] = ["a.farfield", "hill.png"].map(|name| folder.path().join(name));
    let original = elsewhere.path().join("hill.png");
    let draw = |path: &Path, height| {
        let encoder = png::Encoder::new(std::fs::File::create(path).unwrap(), 2, 2);
        encoder.write_header().unwrap().write_image_data(&[height; 4]).unwrap();
    };
    draw(&original, 5);
    assert_eq!(build(play(Some(&original), Some(&save), 0)), 0);
    draw(&original, 6);
    assert!(refusal(&save).contains("hill.png, which has changed since"));
    std::fs::remove_file(&original).unwrap();
    assert!(refusal(&save).contains("hill.png, which is no longer there"));
    draw(&beside, 5);
    assert_eq!(build(play(Some(&save), None, 0)), 1);
}

#[test]
fn a_save_of_another_generator_version_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (save, name) = (folder.path().join("a.farfield"), "terrain".into());
    let origin = Origin::Generated { name, version: 999, options: <_>::default() };
    drop(SaveFile::create(&save, &Recipe { origin, solid: false, region: None }).unwrap());
    assert!(refusal(&save).contains("version 999 of the generator \"terrain\""));
}
