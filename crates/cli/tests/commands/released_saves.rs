//! Saves that release 99c7aea wrote. Never regenerate `fixtures/99c7aea/saves`. Its `expected.json`
//! holds that release's `inspect` output for each save, or for the source of the one save that the
//! release could not open.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::run::*;
use crate::worlds::{anvil, options, play};

/// The saves, and beside them the files that some were made on.
fn copy_of_the_fixtures() -> TempDir {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/99c7aea/saves");
    let folder = tempfile::tempdir().unwrap();
    for file in fixtures.read_dir().unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    folder
}

#[test]
fn each_kind_of_released_save_opens_with_its_blocks_and_its_edits() {
    let folder = copy_of_the_fixtures();
    let listed = fs::read(folder.path().join("expected.json")).unwrap();
    let expected: serde_json::Map<String, Value> = serde_json::from_slice(&listed).unwrap();
    assert!(expected.len() >= 7);
    for (args, wanted) in expected {
        let found = figures(folder.path(), &args);
        // The colours of the cover on heights may change, and the quads with them.
        let is_on_heights =
            ["landscape", "map-tile", "tiled-file"].iter().any(|it| args.starts_with(it));
        let is_kept =
            |key: &str| !is_on_heights || !["materials", "quads", "mesh_hash"].contains(&key);
        for (key, value) in wanted.as_object().unwrap().iter().filter(|(key, _)| is_kept(key)) {
            assert_eq!(&found[key], value, "{key} of {args}");
        }
    }
}

#[test]
fn a_row_that_is_really_lost_is_an_error_even_in_a_save_that_lacks_some_by_design() {
    const FIRST_BRANCH: &str =
        "rowid = (SELECT rowid FROM branches WHERE level = 1 ORDER BY x, y, z LIMIT 1)";
    let children = format!(
        "DELETE FROM nodes WHERE level = 0 AND (x >> 1, y >> 1, z >> 1) =
            (SELECT x, y, z FROM branches WHERE {FIRST_BRANCH});"
    );
    let branch = format!("DELETE FROM branches WHERE {FIRST_BRANCH};");
    let high_branch = "DELETE FROM branches WHERE level = 21".to_owned();
    for loss in [branch.clone(), children.clone(), children + &branch, high_branch] {
        let folder = copy_of_the_fixtures();
        let db = rusqlite::Connection::open(folder.path().join("childless.farfield")).unwrap();
        db.execute_batch(&loss).unwrap();
        assert!(db.total_changes() > 0);
        let errors = fail(&mut farfield(folder.path(), "inspect childless.farfield"), 1);
        assert!(errors.contains("is missing"), "{loss}: {errors}");
    }
}

#[test]
fn every_coarse_node_of_a_new_save_has_its_list_of_children() {
    let folder = copy_of_the_fixtures();
    succeed(&mut farfield(folder.path(), "import grey.png --height-scale 0.8 -o new.farfield"));
    let unlisted = |save: &str| -> u32 {
        let db = rusqlite::Connection::open(folder.path().join(save)).unwrap();
        let count = "SELECT count(*) FROM nodes WHERE level > 0
            AND (level, x, y, z) NOT IN (SELECT level, x, y, z FROM branches)";
        db.query_row(count, [], |row| row.get(0)).unwrap()
    };
    assert!(unlisted("childless.farfield") > 0 && unlisted("new.farfield") == 0);
}

#[test]
fn a_save_from_before_tints_and_supports_keeps_its_blocks_and_its_edits() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    let names = ["air", "grass_block", "oak_fence", "white_wool"];
    let stall = |n: usize| {
        [1, 2, 2, 3].get(n / 256).copied().filter(|_| n < 256 || n.is_multiple_of(256)).unwrap_or(0)
    };
    let fastnbt::Value::Compound(mut section) = anvil::section(0, anvil::palette(&names), stall)
    else {
        unreachable!()
    };
    section.insert("biomes".into(), fastnbt::nbt!({ "palette": ["minecraft:swamp"] }));
    let chunk = anvil::chunk([0, 0], vec![fastnbt::Value::Compound(section)]);
    let (world, old, new) =
        (here.join("r.0.0.mca"), here.join("old.farfield"), here.join("new.farfield"));
    anvil::write(&world, &anvil::region([0, 0], &chunk));

    // Earlier releases read blocks as `--plain-blocks` does, and their recipes lack that member.
    play(&world, &options(&[("plain-blocks", "true")]), &old);
    let db = rusqlite::Connection::open(&old).unwrap();
    let recipe: String = db
        .query_row("SELECT json FROM records WHERE name = 'source'", [], |row| row.get(0))
        .unwrap();
    let released = recipe.replace(r#""plain_blocks":true,"#, "");
    assert_ne!(released, recipe);
    let mut crc = flate2::Crc::new();
    crc.update(released.as_bytes());
    db.execute(
        "UPDATE records SET json = ?, crc32 = ? WHERE name = 'source'",
        (released, crc.sum()),
    )
    .unwrap();
    drop(db);
    play(&world, &options(&[]), &new);

    // Each has the floor, the roof and the block that was built, and the new one also the post.
    assert_eq!(
        [&old, &new].map(|save| figures(here, save.to_str().unwrap())["voxels"].clone()),
        [258, 260]
    );
    // The command that made the old save still resumes it.
    play(&world, &options(&[]), &old);
    assert_eq!(figures(here, "old.farfield")["voxels"], 258);
}
