//! Saves under crashes, damage and competing writers.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use farfield_storage::{BlockPos, Class, MaterialId, VoxelSource};
use farfield_world::*;
use fastrand::Rng;

/// If this variable is set, the test binary acts as the writer that gets killed.
const VICTIM: &str = "FARFIELD_TEST_SAVE_FOREVER";

fn recipe() -> Recipe {
    let options = Members::from_iter([("seed".into(), 0.into())]);
    let origin = Origin::Generated { name: "flat".into(), version: 1, options };
    Recipe { origin, solid: false, region: None }
}

fn restore(saved: &Saved) -> Result<Edited, SaveError> {
    saved.restore(farfield_terrain::builtin("flat", 0, false).unwrap(), false)
}

fn new_save() -> (tempfile::TempDir, PathBuf, SaveFile, Edited) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.farfield");
    let file = SaveFile::create(&path, &recipe()).unwrap();
    let world = restore(&Saved::read(&path).unwrap()).unwrap();
    (folder, path, file, world)
}

/// What save number `n` sets: a block in each of 12 chunks, which no other save sets.
fn blocks_of(n: usize) -> impl Iterator<Item = (BlockPos, usize)> {
    let n = n as i64;
    (0..12).map(move |k| {
        (BlockPos::new(32 * (k - 6) + n % 32, n / 1024, n / 32 % 32), (n + k) as usize % 9)
    })
}

fn build(world: &mut Edited, n: usize) -> SavedPlayer {
    for (block, slot) in blocks_of(n) {
        world.set_block(block, world.building_blocks()[slot]);
    }
    SavedPlayer { slot: n, ..SavedPlayer::default() }
}

/// The number of the save that the file holds, having checked that it holds exactly that.
fn whole_save(path: &Path) -> Result<usize, SaveError> {
    let saved = Saved::read(path)?;
    let (world, last) = (restore(&saved)?, saved.player.map_or(0, |player| player.slot));
    let wanted =
        (1..=last).flat_map(blocks_of).map(|(at, slot)| (at, world.building_blocks()[slot]));
    assert!(world.edits().collect::<HashMap<_, _>>() == wanted.collect(), "save {last} is torn");
    assert_eq!(saved.recipe, recipe());
    Ok(last)
}

fn save_forever(path: &Path) -> ! {
    let (file, saved) = SaveFile::open(path).unwrap();
    let mut world = restore(&saved).unwrap();
    let mut file = file.holding(&world);
    for n in saved.player.map_or(0, |player| player.slot) + 1.. {
        let player = build(&mut world, n);
        println!("\nsaving {n}");
        file.save(&world, Some(player)).unwrap();
        println!("saved {n}");
    }
    unreachable!()
}

#[test]
fn killing_the_writer_at_50_moments_loses_no_completed_save() {
    if let Some(path) = std::env::var_os(VICTIM) {
        save_forever(path.as_ref());
    }
    let (_folder, path, file, _) = new_save();
    drop(file);
    let (mut rng, journal) = (Rng::with_seed(50), path.with_extension("farfield-journal"));
    let (mut rounds, mut interrupted) = (0, 0);
    // A kill counts only if it leaves a journal, which proves that it came in mid-transaction.
    while interrupted < 50 {
        let mut writer = Command::new(std::env::current_exe().unwrap())
            .args(["killing_the_writer", "--nocapture"])
            .env(VICTIM, &path)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(writer.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut next = |word| lines.find_map(|line| line.strip_prefix(word)?.parse::<usize>().ok());
        // Time one save, and then kill the writer a seeded fraction of that time into the next.
        let start = next("saving ").map(|_| Instant::now()).unwrap();
        let (mut completed, length) = (next("saved ").unwrap(), start.elapsed());
        next("saving ").unwrap();
        std::thread::sleep(length.mul_f64(rng.f64()));
        writer.kill().unwrap();
        writer.wait().unwrap();
        while let Some(n) = next("saved ") {
            completed = n;
        }
        (rounds, interrupted) = (rounds + 1, interrupted + u32::from(journal.exists()));
        assert!((completed..=completed + 1).contains(&whole_save(&path).unwrap()));
        assert!(rounds < 2000, "only {interrupted} kills came during a save");
        // A journal that SQLite left alone had not been put to use yet.
        drop(std::fs::remove_file(&journal));
    }
    println!("{interrupted} of {rounds} kills came in mid-transaction");
}

#[test]
fn a_second_writer_is_refused_and_a_reader_is_not() {
    let (_folder, path, mut file, mut world) = new_save();
    for n in 1..3 {
        let error = SaveFile::open(&path).err().unwrap();
        assert!(
            error.to_string().contains("world.farfield: another program is writing"),
            "{error}"
        );
        assert!(SaveFile::create(&path, &recipe()).is_err());
        let player = build(&mut world, n);
        file.save(&world, Some(player)).unwrap();
        assert_eq!(whole_save(&path).unwrap(), n);
    }
    drop(file);
    assert!(SaveFile::open(&path).is_ok());
}

#[test]
fn autosave_ends_with_the_last_snapshot_and_undone_edits_leave_the_file() {
    let (_folder, path, file, mut world) = new_save();
    let (autosave, stray) = (Autosave::start(file).unwrap(), BlockPos::new(0, 500, 0));
    world.set_block(stray, world.building_blocks()[0]);
    for n in 1..20 {
        let player = build(&mut world, n);
        autosave.request(&world, player);
    }
    std::iter::repeat_with(|| autosave.outcome()).flatten().next().unwrap().unwrap();
    world.set_block(stray, MaterialId::AIR);
    let player = build(&mut world, 20);
    autosave.finish(&world, player).unwrap();
    assert_eq!(whole_save(&path).unwrap(), 20);
}

#[test]
fn newer_foreign_and_damaged_files_are_refused_and_left_as_they_are() {
    let (_folder, path, mut file, mut world) = new_save();
    let player = (1..=40).map(|n| build(&mut world, n)).last();
    file.save(&world, player).unwrap();
    drop(file);
    let good = std::fs::read(&path).unwrap();
    let outcome = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        let written = SaveFile::open(&path).and_then(|(_, saved)| restore(&saved)).map(drop);
        let read = whole_save(&path).map(|n| assert_eq!(n, 40));
        assert!(std::fs::read(&path).unwrap() == bytes);
        written.and(read).map_err(|error| error.to_string())
    };
    let mut newer = good.clone();
    // The last byte of SQLite's `user_version`.
    newer[63] = 4;
    assert!(outcome(&newer).unwrap_err().contains("save format 4"));
    assert!(outcome(b"").unwrap_err().contains("not a farfield save"));
    assert!(outcome(&[b'x'; 5000]).unwrap_err().contains("not a farfield save"));
    assert!(outcome(&good[..good.len() - 4096]).unwrap_err().contains("damaged"));

    // A flipped bit is either refused or harmless: `whole_save` panics on a wrong world.
    let (mut rng, mut refused) = (Rng::with_seed(4), 0);
    let used: Vec<_> = (0..good.len()).filter(|at| good[*at] != 0).collect();
    for _ in 0..300 {
        let mut bytes = good.clone();
        bytes[used[rng.usize(..used.len())]] ^= 1 << rng.u8(..8);
        refused += u32::from(outcome(&bytes).is_err());
    }
    assert!(refused > 150, "{refused}");
}

/// The fixture was written by `farfield play`, and must never be made again.
#[test]
fn a_save_of_format_1_opens() {
    let saved = Saved::read(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1.farfield"),
    )
    .unwrap();
    assert_eq!(saved.recipe, recipe());
    let player = saved.player.unwrap();
    assert_eq!((player.feet, player.slot, player.flying), ([0.5, 0.0, 0.5], 8, false));
    let world = restore(&saved).unwrap();
    let describe = |id| world.materials().get(id).map(|m| (m.name.as_str(), m.class));
    let mut edits: Vec<_> = world.edits().map(|(at, id)| (at.0.to_array(), describe(id))).collect();
    edits.sort();
    let wanted = [
        ([-2, 0, -4], Some(("glass", Class::Glass))),
        ([0, 0, -4], Some(("bricks", Class::Opaque))),
        ([1, 0, -2], Some(("water", Class::Liquid))),
        ([2, -1, -4], None),
    ];
    assert_eq!(edits, wanted);
}

/// Written by `farfield import flat --region -8,-6,-8,8,2,8`, and never to be made again.
#[test]
fn a_stored_world_of_format_1_opens() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let saved = Saved::read(&fixtures.join("format-1-stored.farfield")).unwrap();
    let world = saved.restore(saved.stored(false).unwrap(), false).unwrap();
    let mut reader = BlockReader::default();
    let mut name = |x, y| {
        let id = reader.material(&world, BlockPos::new(x, y, -8));
        world.materials().get(id).map_or("air", |material| &material.name)
    };
    assert_eq!([0, -1, -2, -6, -7].map(|y| name(7, y)), ["air", "grass", "dirt", "stone", "air"]);
    assert_eq!([-9, -8, 8].map(|x| name(x, -1)), ["air", "grass", "air"]);
    let coarse = BlockPos::new(0, -1, 0).locate(1).0;
    assert!(world.node(coarse).chunk != farfield_storage::Chunk::AIR && world.check().is_ok());
}
