//! `import`, and the saves that it makes, against the worlds that they came from.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use farfield_benches::write_world;
use farfield_content::Playable;
use farfield_engine::WorldOptions;
use farfield_storage::{BlockPos, Chunk, MaterialId, NodeKey, VoxelSource};
use serde_json::{Value, json};

use crate::run::*;
use crate::worlds::{open, pool};

/// A folder with a Minecraft world `w` of this many chunks.
fn minecraft(chunks: [i32; 2]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_world(&folder.path().join("w"), chunks).unwrap();
    folder
}

/// Compares every node of every level, in and beside the original's bounds.
fn assert_same_nodes(original: &dyn VoxelSource, save: &dyn VoxelSource) {
    let (reach, mut stack) = (original.bounds().unwrap().grown(1), NodeKey::roots().to_vec());
    let mut levels = std::collections::BTreeSet::new();
    while let Some(key) = stack.pop() {
        if key.blocks().intersection(reach).is_empty() {
            continue;
        } else if key.level <= NodeKey::MAX_LEVEL {
            let (wanted, found) = (original.node(key), save.node(key));
            assert!(wanted.chunk == found.chunk, "the cells of {key}");
            assert_eq!(original.fill(key), save.fill(key), "{key}");
            if wanted.chunk != Chunk::AIR {
                assert!(wanted.apron == found.apron, "the apron of {key}");
                levels.insert(key.level);
            }
        }
        stack.extend((key.level > 0).then(|| key.children()).into_iter().flatten());
    }
    assert!(levels.len() > 4 && save.check().is_ok(), "{levels:?}");
    assert!(original.materials().iter().all(|(id, one)| save.materials().get(id) == Some(one)));
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn a_save_has_the_nodes_of_a_real_scene_at_every_level() {
    let (folder, scene) = (tempfile::tempdir().unwrap(), samples().join("vox/bevy_study.vox"));
    succeed(farfield(folder.path(), "import -o a.farfield").arg(&scene));
    let [scene, save] = [scene, folder.path().join("a.farfield")]
        .map(|path| open(&path, &WorldOptions::default()).source);
    assert_same_nodes(&*scene, &*save);
}

#[test]
fn a_save_is_viewed_edited_and_copied_without_its_original() {
    let folder = minecraft([6, 6]);
    let (folder, view) = (folder.path(), "--size 96x64 --lod-pixels 3 --off shadows");
    let picture = |world| {
        succeed(&mut farfield(folder, &format!("render {world} -o a.png {view}")));
        read_png(&folder.join("a.png"))
    };
    let wanted = (figures(folder, "w"), picture("w"));
    let (report, log) = succeed(&mut farfield(folder, "import w -o a.farfield"));
    assert_eq!((&report["min"], &report["chunks"]), (&wanted.0["min"], &json!(36)));
    assert!(
        ["reading: 100%", "coarsening: 100%", "example:tin_ore"].iter().all(|w| log.contains(w))
    );
    std::fs::remove_dir_all(folder.join("w")).unwrap();
    assert!((figures(folder, "a.farfield"), picture("a.farfield")) == wanted);

    let [a, b] = ["a.farfield", "b.farfield"].map(|name| folder.join(name));
    for (y, save) in [(-64, &a), (-63, &b)] {
        let (options, quiet) = (WorldOptions::default(), &mut |_, _| {});
        let Playable { mut world, save, .. } =
            Playable::open(Some(&a), Some(save), &options, &pool(), quiet).unwrap();
        world.set_block(BlockPos::new(3, y, 3), MaterialId::AIR);
        save.unwrap().save(&world, None).unwrap();
    }
    let dug = |save| {
        wanted.0["voxels"].as_u64().unwrap() - figures(folder, save)["voxels"].as_u64().unwrap()
    };
    assert_eq!(dug("a.farfield"), 1);
    std::fs::remove_file(a).unwrap();
    assert_eq!(dug("b.farfield"), 2);
}

/// Runs an import until its log has a line that starts with `line`, and kills it a moment later.
fn interrupt(folder: &Path, args: &str, line: &str) {
    use std::io::{BufRead, BufReader};
    let mut command = farfield(folder, args);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(log.any(|own| own.unwrap().starts_with(line)), "{line}");
    std::thread::sleep(Duration::from_millis(2));
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success() && !folder.join("a.farfield").exists());
}

#[test]
fn a_killed_import_goes_on_but_only_with_the_same_world_and_options() {
    let folder = minecraft([40, 24]);
    let (folder, import) = (folder.path(), "import w -o a.farfield");
    interrupt(folder, &format!("{import} --threads 1"), "reading: 30%");
    for args in ["inspect a.farfield", "inspect a.farfield.partial"] {
        assert!(fail(&mut farfield(folder, args), 1).contains("import is unfinished"));
    }
    assert!(fail(&mut farfield(folder, &format!("{import} --solid")), 1).contains("other options"));
    let (region, aside) = (folder.join("w/region/r.1.0.mca"), folder.join("aside"));
    std::fs::rename(&region, &aside).unwrap();
    assert!(fail(&mut farfield(folder, import), 1).contains("have changed since"));
    std::fs::rename(&aside, &region).unwrap();

    interrupt(folder, &format!("{import} --threads 3"), "reading: 80%");
    interrupt(folder, &format!("{import} --threads 1"), "coarsening: 20%");
    let (report, log) = succeed(&mut farfield(folder, import));
    assert!(report["resumed_nodes"].as_u64() >= report["chunks"].as_u64(), "{report}");
    let [world, save] =
        ["w", "a.farfield"].map(|name| open(&folder.join(name), &Default::default()));
    assert!(log.contains(&world.warnings[0]) && !folder.join("a.farfield.partial").exists());
    assert_same_nodes(&*world.source, &*save.source);
}

#[test]
fn nothing_is_replaced_unasked_and_a_failed_import_leaves_no_save() {
    let folder = minecraft([2, 2]);
    let (folder, region) = (folder.path(), folder.path().join("w/region/r.0.0.mca"));
    succeed(&mut farfield(folder, "import flat --region 0,-1,0,2,0,2 -o a.farfield"));
    let earlier = std::fs::read(folder.join("a.farfield")).unwrap();
    std::fs::write(folder.join("notes.farfield"), "mine").unwrap();
    let mut bytes = std::fs::read(&region).unwrap();
    bytes[8192 + 40] ^= 0xff;
    std::fs::write(&region, &bytes).unwrap();
    for (args, code, complaint) in [
        ("w -o a.farfield", 1, "--overwrite"),
        ("w -o a.farfield --overwrite", 1, "--skip-damaged"),
        ("w -o notes.farfield --overwrite", 2, "is not a farfield save"),
        ("w -o b.farfield", 1, "r.0.0.mca"),
        ("w -o b.vox", 2, "ends in .farfield"),
        ("a.farfield -o ./a.farfield --overwrite", 2, "is the world"),
        ("terrain -o b.farfield", 2, "--region"),
        ("nowhere -o b.farfield", 1, "nowhere"),
        ("sphere -o no/folder.farfield", 1, "no/folder.farfield"),
    ] {
        let errors = fail(&mut farfield(folder, &format!("import {args}")), code);
        assert!(errors.contains(complaint), "{args}: {errors}");
    }
    assert_eq!(std::fs::read(folder.join("a.farfield")).unwrap(), earlier);
    assert_eq!(std::fs::read(folder.join("notes.farfield")).unwrap(), b"mine");
    assert!(!folder.join("b.farfield").exists());
    let (_, log) = succeed(&mut farfield(folder, "import w -o b.farfield --skip-damaged"));
    assert!(log.contains("skipped 1 unreadable part") && std::fs::read(&region).unwrap() == bytes);
    assert_eq!(figures(folder, "b.farfield"), figures(folder, "w --skip-damaged"));
}

#[test]
fn a_damaged_save_is_an_error_and_never_another_world() {
    let folder = minecraft([4, 4]);
    let (folder, save) = (folder.path(), folder.path().join("a.farfield"));
    succeed(&mut farfield(folder, "import w -o a.farfield"));
    let (good, wanted) = (std::fs::read(&save).unwrap(), figures(folder, "w"));
    let used = Vec::from_iter((0..good.len()).filter(|at| good[*at] != 0));
    let mut refused = 0;
    for at in used.iter().step_by(used.len() / 60) {
        let mut bytes = good.clone();
        bytes[*at] ^= 1 << (at % 8);
        std::fs::write(&save, bytes).unwrap();
        let output = farfield(folder, "inspect a.farfield --json").output().unwrap();
        if let Ok(found) = serde_json::from_slice::<Value>(&output.stdout) {
            assert_eq!(found["mesh_hash"], wanted["mesh_hash"], "byte {at}");
        } else {
            let names_it = String::from_utf8_lossy(&output.stderr).contains("a.farfield");
            assert!(output.status.code() == Some(1) && names_it, "byte {at}: {output:?}");
            refused += 1;
        }
    }
    assert!(refused > 20, "{refused}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_world_too_large_to_open_points_to_import_and_its_save_is_read_only_where_needed() {
    use std::process::Command;

    use farfield_storage::Fill;
    let folder = minecraft([64, 32]);
    let capped = |args: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-c", "ulimit -d 32768 && exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_farfield")]);
        shell.args(args.split(' ')).args(["--threads", "1"]).current_dir(&folder);
        shell
    };
    assert!(fail(&mut capped("inspect w"), 1).contains("farfield import w -o"));
    let (report, _) = succeed(&mut capped("import w -o a.farfield"));

    let bytes_read = || {
        let counts = std::fs::read_to_string("/proc/thread-self/io").unwrap();
        counts.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap()
    };
    let before = bytes_read();
    let save = open(&folder.path().join("a.farfield"), &WorldOptions::default()).source;
    for key in [0, 6].map(|level| BlockPos::new(500, 20, 200).locate(level).0) {
        assert!(save.fill(key) == Fill::Mixed && save.node(key).chunk != Chunk::AIR);
    }
    let read = bytes_read() - before;
    assert!(read < report["bytes"].as_u64().unwrap() / 10, "{read} of {report}");
}

#[test]
fn importing_a_save_again_remakes_its_levels_by_the_rule_that_is_given() {
    let folder = tempfile::tempdir().unwrap();
    let run = |args: &str| succeed(&mut farfield(folder.path(), args));
    let picture = |world: &str| {
        let log =
            run(&format!("render {world} -o a.png --size 96x54 --view albedo --lod-pixels 4")).1;
        (read_png(&folder.path().join("a.png")), log)
    };
    run("import random --downsample majority -o old.farfield");
    run("import old.farfield -o new.farfield");
    let [majority, coverage] =
        ["random --downsample majority", "random"].map(|world| picture(world).0);
    assert!(
        majority != coverage
            && picture("old.farfield").0 == majority
            && picture("new.farfield").0 == coverage
    );
    let (kept, log) = picture("old.farfield --downsample any");
    assert!(kept == majority && log.contains("holds its own coarse levels"), "{log}");
}

#[test]
fn a_tiled_world_repeats_whether_it_is_opened_or_imported() {
    let folder = tempfile::tempdir().unwrap();
    let run = |args: &str| succeed(&mut farfield(folder.path(), args)).0;
    let once = run("inspect sphere")["voxels"].as_u64().unwrap();
    run("import sphere --tile -o tiled.farfield");
    run("import sphere -o plain.farfield");
    for world in ["sphere --tile", "tiled.farfield", "plain.farfield --tile"] {
        let far = "--region 1000000,-9,-777,1000512,99,-521";
        assert_eq!(run(&format!("inspect {world} {far}"))["voxels"], 2 * once, "{world}");
    }
    assert!(
        fail(&mut farfield(folder.path(), "render flat --tile -o a.png"), 2).contains("--region")
    );

    let view =
        "--camera 0,20000,0 --look-at 9000,19000,4000 --fov 20 --size 64x64 --distance 1048576";
    run(&format!("render sphere --tile {view} --view albedo -o a.png --depth a.npy"));
    // From 2° below the horizon downwards there is ground. The spheres do not touch, so a few rays
    // pass between them at every level.
    let below = &read_npy(&folder.path().join("a.npy")).1[64 * 20..];
    let gaps = below.iter().filter(|blocks| !blocks.is_finite()).count();
    assert!(gaps <= below.len() / 200, "{gaps}");
}

#[test]
#[cfg(target_os = "linux")]
fn an_import_that_cannot_write_leaves_no_journal_and_goes_on_when_it_can() {
    let folder = tempfile::tempdir().unwrap();
    let names = || {
        let entries = folder.path().read_dir().unwrap();
        Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()))
    };
    for sectors in [1, 40, 400] {
        let limit = format!("trap '' XFSZ && ulimit -f {sectors} && exec \"$0\" \"$@\"");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &limit, env!("CARGO_BIN_EXE_farfield")]).current_dir(&folder);
        let errors = fail(shell.args(["import", "random", "-o", "a.farfield"]), 1);
        let is_kept = names().contains(&"a.farfield.partial".into());
        assert!(is_kept || names().is_empty(), "{:?}", names());
        assert_eq!(errors.contains("the work so far is kept"), is_kept, "{errors}");
    }
    succeed(&mut farfield(folder.path(), "import random -o a.farfield"));
    assert_eq!(names(), ["a.farfield"]);
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn a_part_of_each_real_height_field_opens_with_the_figures_of_its_source() {
    let folder = tempfile::tempdir().unwrap();
    for (name, options) in [
        ("heightmap/srtm_N44W072_white_mountains.png", "--region 400,0,400,560,2000,560"),
        ("heightmap/srtm_N44E033_crimea_fullrange.png", "--height-scale 0.002"),
        ("dem/N00E010.hgt", "--region 50000,-50,50000,50200,900,50200"),
        ("dem/terrarium-11-385-803.png", "--encoding terrarium --cell-size 1 --height-scale 0.1"),
    ] {
        let source = format!("{} {options}", samples().join(name).display());
        succeed(&mut farfield(
            folder.path(),
            &format!("import {source} -o a.farfield --overwrite"),
        ));
        assert_eq!(figures(folder.path(), "a.farfield"), figures(folder.path(), &source), "{name}");
    }
}
