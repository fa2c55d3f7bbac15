//! Mistaken, cut, mutated and oversized input: always a world or a clear error, never a panic.

mod common;

use common::anvil::{GZIP, LZ4, RAW, ZLIB, floor};
use common::elevation::{Tiff, hgt, zip};
use common::{anvil, assert_refused, grey_png, open, open_bytes, options, pool, vox};
use farfield_import::ImportError;
use fastnbt::{ByteArray, Value, nbt};
use fastrand::Rng;

/// NBT with its keys in order, so that a seed always mutates the same bytes.
fn stable_nbt(value: &Value) -> Vec<u8> {
    #[derive(serde::Serialize)]
    #[serde(untagged)]
    enum Sorted<'a> {
        Compound(std::collections::BTreeMap<&'a str, Self>),
        List(Vec<Self>),
        Leaf(&'a Value),
    }
    fn sorted(value: &Value) -> Sorted<'_> {
        match value {
            Value::Compound(all) => {
                Sorted::Compound(all.iter().map(|(k, v)| (&**k, sorted(v))).collect())
            }
            Value::List(all) => Sorted::List(all.iter().map(sorted).collect()),
            leaf => Sorted::Leaf(leaf),
        }
    }
    fastnbt::to_bytes(&sorted(value)).unwrap()
}

/// A valid file of each kind, and where the bytes that matter begin.
fn seeds() -> Vec<(&'static str, Vec<u8>, usize)> {
    let scene = vox::file(&[
        vox::model([3, 3, 3], &[[0, 1, 2, 3], [2, 2, 2, 9]]),
        vox::transform(0, &[], 1, !0, &[&[]]),
        vox::group(1, &[2]),
        vox::transform(2, &[("_name", "a")], 3, 0, &[&[("_r", "17"), ("_t", "1 -2 30")]]),
        vox::shape(3, 0),
        vox::layer(0, &[("_hidden", "0")]),
        vox::material(3, "_glass"),
    ]);
    let mut seeds =
        vec![("a.vox", scene, 0), ("a.png", grey_png([3, 2], &[1, 2, 3, 4, 5, 600]), 0)];
    let tiff = Tiff::new([3, 2], |x, z| (x * z) as f32).placed([9.0; 2], 30.0).text(42_113, "2");
    seeds.extend([
        ("a.tif", tiff.bytes(), 0),
        ("a.zip", zip(&[("N01E001.hgt", &hgt(2, |_, _| 9))]), 0),
    ]);
    let plain = stable_nbt(&floor([0, 0], "stone"));
    for scheme in [GZIP, ZLIB, RAW, LZ4] {
        let file = anvil::region_of(&[([0, 0], scheme, anvil::compress(scheme, &plain))]);
        seeds.push(("r.0.0.mca", file, 8192));
    }
    let (palette, indices) = (anvil::palette(&["air", "stone"]), anvil::words(4, false, |n| n % 2));
    let bytes = |length| Value::ByteArray(ByteArray::new(vec![1; length]));
    for section in [
        nbt!({ "Y": 0_i8, "Palette": palette, "BlockStates": indices }),
        nbt!({ "Y": 0_i8, "Blocks": bytes(4096), "Data": bytes(2048) }),
    ] {
        let older = nbt!({ "Level": { "xPos": 0, "zPos": 0, "Sections": [section] } });
        seeds.push(("r.0.0.mca", anvil::region_of(&[([0, 0], RAW, stable_nbt(&older))]), 8192));
    }
    seeds
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for (name, bytes, start) in seeds() {
        open_bytes(name, &bytes, &options(|_| {})).unwrap();
        for length in [1, 7].into_iter().chain((start..bytes.len()).rev().step_by(3)) {
            assert_refused(open_bytes(name, &bytes[..length], &options(|_| {})), &[name]);
        }
    }
}

#[test]
fn mutated_files_never_panic() {
    let (mut rng, pool, folder) = (Rng::with_seed(9), pool(1), tempfile::tempdir().unwrap());
    let (mut opened, mut refused) = (0, 0);
    for (name, seed, start) in seeds() {
        let path = folder.path().join(name);
        for _ in 0..if name == "a.tif" || name == "a.zip" { 800 } else { 2500 } {
            let mut bytes = seed.clone();
            for _ in 0..rng.u8(1..4) {
                // Mostly the two ends, where a chunk's structure is, and at times its location.
                let (length, reach) = (bytes.len(), (bytes.len() - start).min(130));
                let at = match rng.u8(..10) {
                    0 => rng.usize(..4),
                    1..4 => start + rng.usize(..reach),
                    4..7 => length - 1 - rng.usize(..reach),
                    _ => rng.usize(start..length),
                };
                match rng.u8(..6) {
                    0 => bytes[at..(at + 4).min(length)].fill(0xff),
                    1 => bytes[at] = rng.u8(..13),
                    2 => bytes[at] = rng.u8(..),
                    3 => drop(bytes.remove(at)),
                    _ => bytes[at] ^= 1 << rng.u8(..8),
                }
            }
            std::fs::write(&path, &bytes).unwrap();
            match farfield_import::open(&path, &options(|_| {}), &pool, &mut |_, _| {}) {
                Ok(_) => opened += 1,
                error => {
                    assert_refused(error, &[name]);
                    refused += 1;
                }
            }
        }
    }
    assert!(opened > 500 && refused > 5000, "{opened} opened, {refused} refused");
}

#[test]
fn mistaken_paths_are_explained() {
    let text = b"Not a world, but long enough to have a header. ".repeat(200);
    for (name, bytes, cause) in [
        ("a.vox", &grey_png([1, 1], &[1])[..], "holds a PNG"),
        ("a.mca", &vox::file(&[]), "holds a MagicaVoxel"),
        ("a.vox", b"VOX \x2c\x01\0\0", "version 300"),
        ("a.png", &[], "empty file"),
        ("a.png", &text, "does not start as"),
        ("a.mca", &text, "may be no region"),
        ("a.txt", &text, "format is unknown"),
        ("a.schem", &text, "Minecraft schematic"),
        ("a.r16", &text, "RAW16"),
        ("a.png", b"\xff\xd8\xff\xe0 JFIF", "JPEG"),
        ("N00E010.hgt", &text, "cut short"),
        ("level.dat", &text, "world folder"),
        ("r.0.0.mcr", &text, "McRegion"),
    ] {
        assert_refused(open_bytes(name, bytes, &options(|_| {})), &[name, cause]);
    }
    let folder = tempfile::tempdir().unwrap();
    let missing = open(&folder.path().join("nowhere.vox"), &options(|_| {}));
    assert!(matches!(missing, Err(ImportError::Io { .. })));
    anvil::write(&folder.path().join("region/r.0.0.mcr"), &text);
    assert_refused(open(folder.path(), &options(|_| {})), &["McRegion"]);
}

/// Runs itself again in a process that may have 128 MiB, as under `ulimit`.
#[test]
#[cfg(target_os = "linux")]
fn worlds_too_large_for_memory_point_to_region() {
    use farfield_storage::{BlockBox, BlockPos};
    const NAME: &str = "worlds_too_large_for_memory_point_to_region";
    let Some(folder) = std::env::var_os(NAME).map(std::path::PathBuf::from) else {
        let folder = tempfile::tempdir().unwrap();
        write_large_worlds(folder.path());
        let mut child = std::process::Command::new("sh");
        child.args(["-c", "ulimit -d 131072 && exec \"$0\" --exact \"$1\""]);
        let output = child.arg(std::env::current_exe().unwrap()).arg(NAME).env(NAME, folder.path());
        let output = output.output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
        return;
    };
    let part = BlockBox::new(BlockPos::new(0, 0, -32), BlockPos::new(64, 64, 32));
    for name in ["r.0.0.mca", "a.vox"] {
        assert_refused(open(&folder.join(name), &options(|_| {})), &[name, "memory", "--region"]);
        let world = open(&folder.join(name), &options(|o| o.region = Some(part))).unwrap();
        assert!(common::figures(&world).voxels > 0);
    }
    assert_refused(open(&folder.join("a.png"), &options(|_| {})), &["a.png", "memory"]);
}

/// Small files that would each take over 128 MiB, or nearly.
#[cfg(target_os = "linux")]
fn write_large_worlds(folder: &std::path::Path) {
    let names: Vec<_> = (0..16).map(|n| format!("test:{n}")).collect();
    let sections = (0..24).map(|n| anvil::section(2 * n, anvil::palette(&names), |n| n % 16));
    let sections: Vec<_> = sections.collect();
    let chunks = (0..256).map(|n| {
        let position = [n % 16 * 2, n / 16 * 2];
        let plain = anvil::bytes(&anvil::chunk(position, sections.clone()));
        (position, ZLIB, anvil::compress(ZLIB, &plain))
    });
    anvil::write(&folder.join("r.0.0.mca"), &anvil::region_of(&chunks.collect::<Vec<_>>()));

    let ids: Vec<_> = (2..30_000).collect();
    let mut scene =
        vec![vox::model([1; 3], &[[0, 0, 0, 1]]), vox::group(0, &ids), vox::shape(1, 0)];
    let moved =
        |id: &u32| vox::transform(*id, &[], 1, 0, &[&[("_t", &format!("{} 0 0", (id - 2) * 32))]]);
    scene.extend(ids.iter().map(moved));
    anvil::write(&folder.join("a.vox"), &vox::file(&scene));

    let grey = (png::ColorType::Grayscale, png::BitDepth::One);
    anvil::write(&folder.join("a.png"), &common::png([8000; 2], grey, &[], &vec![0; 8_000_000]));
}
