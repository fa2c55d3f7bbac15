//! Saves whose files have moved or changed since they were made.

use std::fs;
use std::path::Path;

use farfield_content::Playable;

use crate::run::*;
use crate::worlds::{open, options, play, pool, write_png, write_tile};

const TERRARIUM: (&str, &str) = ("encoding", "terrarium");

fn blocks_wide(save: &Path) -> i64 {
    open(save, &options(&[])).source.bounds().unwrap().size().x
}

#[test]
fn a_map_tile_keeps_the_place_that_its_old_path_gave_it() {
    // At zoom 11 and 36° N, a tile is about 15.8 km wide.
    for (world, tile, saves, wide) in [
        ("tiles/11/385/803.png", "", "saves", 15_700..15_900),
        ("tiles/11/385", "803.png", "saves", 15_700..15_900),
        ("tiles/11/385", "803.png", "saves/14", 15_700..15_900),
        ("tiles/803.png", "", "saves/11/385", 32..33),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let [world, saves] = [world, saves].map(|name| folder.path().join(name));
        write_tile(&if tile.is_empty() { world.clone() } else { world.join(tile) });
        fs::create_dir_all(&saves).unwrap();
        let save = saves.join("a.farfield");
        play(&world, &options(&[TERRARIUM]), &save);
        let before = blocks_wide(&save);
        fs::rename(&world, saves.join(world.file_name().unwrap())).unwrap();
        assert!(wide.contains(&before) && blocks_wide(&save) == before, "{}", world.display());
    }
}

#[test]
fn map_tiles_that_were_renumbered_are_another_world() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    write_tile(&file("tiles/11/385/803.png"));
    play(&file("tiles"), &options(&[TERRARIUM]), &file("a.farfield"));
    fs::rename(file("tiles/11"), file("tiles/12")).unwrap();
    let errors = fail(&mut farfield(folder.path(), "inspect a.farfield"), 1);
    assert!(errors.contains("tiles, which has changed since"), "{errors}");
}

#[test]
fn a_colour_map_is_found_and_protected_beside_the_save_and_a_change_of_it_is_told() {
    let (old, new) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (save, names) = (new.path().join("a.farfield"), ["h.png", "c.png"]);
    let [heights, map] = names.map(|name| old.path().join(name));
    write_png(&heights, 8, |x, _| [9 + x as u8; 3]);
    write_png(&map, 8, |_, _| [200, 0, 0]);
    play(&heights, &options(&[("colour-map", map.to_str().unwrap())]), &save);
    let before = figures(new.path(), "a.farfield");
    names.iter().for_each(|it| fs::rename(old.path().join(it), new.path().join(it)).unwrap());
    assert_eq!(figures(new.path(), "a.farfield"), before);

    let [heights, map] = names.map(|name| new.path().join(name));
    let picture = fs::read(&map).unwrap();
    for name in names {
        let errors = fail(&mut farfield(new.path(), &format!("render a.farfield -o {name}")), 2);
        assert!(errors.contains("is the world"), "{errors}");
    }
    assert_eq!(fs::read(&map).unwrap(), picture);
    let moved = options(&[("colour-map", map.to_str().unwrap())]);
    let resumed = Playable::open(Some(&heights), Some(&save), &moved, &pool(), &mut |_, _| {});
    assert_eq!(resumed.map(|it| it.warnings).unwrap(), [""; 0]);

    write_png(&map, 8, |_, _| [0, 0, 200]);
    let (after, log) = succeed(&mut farfield(new.path(), "inspect a.farfield"));
    assert!(log.contains("c.png has changed") && after["voxels"] == before["voxels"], "{log}");
}

#[test]
fn a_colour_map_within_a_folder_of_tiles_moves_with_it() {
    let (old, new) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (tiles, save) = (old.path().join("tiles"), new.path().join("a.farfield"));
    write_tile(&tiles.join("18-9-9.png"));
    let map = tiles.join("c.png");
    write_png(&map, 8, |_, _| [200, 0, 0]);
    play(&tiles, &options(&[TERRARIUM, ("colour-map", map.to_str().unwrap())]), &save);
    let before = figures(new.path(), "a.farfield");
    fs::rename(&tiles, new.path().join("tiles")).unwrap();
    assert_eq!(figures(new.path(), "a.farfield"), before);
}

#[test]
fn a_copy_of_a_save_is_tiled_or_refused_and_never_left_bounded() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    let copy = |from: &str, to: &str| {
        let (tile, quiet) = (options(&[("tile", "true")]), &mut |_, _| {});
        Playable::open(Some(&file(from)), Some(&file(to)), &tile, &pool(), quiet).map(drop)
    };
    play("sphere".as_ref(), &options(&[]), &file("whole.farfield"));
    play("sphere".as_ref(), &options(&[("region", "0,0,0,40,40,40")]), &file("part.farfield"));
    copy("whole.farfield", "a.farfield").unwrap();
    assert_eq!(open(&file("a.farfield"), &options(&[])).source.bounds(), None);
    let error = copy("part.farfield", "b.farfield").unwrap_err().to_string();
    assert!(error.contains("farfield import") && !file("b.farfield").exists(), "{error}");
}
