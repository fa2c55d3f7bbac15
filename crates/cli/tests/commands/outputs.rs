//! No output destroys an input, and no failing log stops the work.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use farfield_content::Playable;
use farfield_engine::{Pool, WorldOptions};

use crate::run::*;

const TINY: &str = "--size 16x16 --view albedo --distance 64";

/// Every file under `folder`, with its bytes.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let of = |path: PathBuf| match path.is_dir() {
        true => contents(&path),
        false => BTreeMap::from([(path.clone(), fs::read(path).unwrap_or_default())]),
    };
    entries.flat_map(of).collect()
}

fn write_grey_png(path: &Path) {
    let encoder = png::Encoder::new(File::create(path).unwrap(), 16, 16);
    encoder.write_header().unwrap().write_image_data(&[9; 256]).unwrap();
}

#[test]
fn an_output_that_would_destroy_something_is_refused_before_a_driver_is_needed() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    farfield_benches::write_world(&here.join("w"), [1, 1]).unwrap();
    fs::write(here.join("w/level.dat"), "the world's settings").unwrap();
    for name in ["hill.png", "atlas.png", "w/icon.png"] {
        write_grey_png(&here.join(name));
    }
    for name in ["notes", "notes.glb", "notes.farfield"] {
        fs::write(here.join(name), "mine").unwrap();
    }
    let (pool, options) = (Pool::new(1.try_into().unwrap()).unwrap(), WorldOptions::default());
    let [hill, save] = ["hill.png", "a.farfield"].map(|name| here.join(name));
    Playable::open(Some(&hill), Some(&save), &options, &pool, &mut |_, _| {}).unwrap();
    fs::hard_link(&hill, here.join("hard.png")).unwrap();
    symlink("w", here.join("link")).unwrap();
    symlink("new.png", here.join("dangling")).unwrap();

    let before = contents(here);
    for (args, complaint) in [
        ("render flat -o a.farfield", "is not a PNG"),
        ("render flat -o new.png --depth notes", "is not a NumPy array"),
        ("render flat -o new.png --depth ./new.png", "another output"),
        ("render flat -o new.png --depth dangling", "another output"),
        ("render flat -o w", "is a folder"),
        ("render flat --atlas atlas.png -o ./atlas.png", "is an input"),
        ("render hill.png -o hard.png", "is the world"),
        ("render a.farfield -o hill.png", "is the world"),
        ("render w -o link/region/r.0.0.mca", "inside the world"),
        ("render w/region/r.0.0.mca -o w/icon.png", "inside the world"),
        ("export w -o w/new.glb", "inside the world"),
        ("export sphere -o notes.glb", "is not a binary glTF"),
        ("import w -o link/new.farfield", "inside the world"),
        ("import sphere -o notes.farfield --overwrite", "is not a farfield save"),
        ("play flat --save r.farfield --record ./r.farfield", "another output"),
        ("play flat --record notes", "is in use"),
        ("play w --save w/new.farfield", "inside the world"),
    ] {
        let mut command = farfield(here, args);
        command.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json");
        let errors = fail(&mut command, 2);
        assert!(errors.contains(complaint), "{args}: {errors}");
    }
    assert!(
        fail(&mut farfield(here, "bench orbit --world w -o w/new/out"), 2)
            .contains("inside the world")
    );
    assert!(contents(here) == before && !here.join("w/new").exists());
}

#[test]
fn an_output_that_is_named_for_another_format_is_warned_of_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    let errors = |args: &str| {
        let mut command = farfield(folder.path(), args);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        String::from_utf8(command.output().unwrap().stderr).unwrap()
    };
    let (render, bench) =
        (format!("render flat {TINY}"), format!("bench orbit --world flat --frames 1 {TINY}"));
    for (args, complaint) in [
        (format!("{render} -o a.exr"), "warning: a.exr ends in .exr, but will be written as a PNG"),
        (
            format!("{render} -o b.png --depth c.png"),
            "c.png ends in .png, but will be written as a NumPy",
        ),
        (
            format!("{bench} -o d.json"),
            "warning: d.json ends in .json, but will be written as a folder",
        ),
        ("play flat --record e.mp4".into(), "warning: e.mp4 ends in .mp4"),
        ("export sphere -o f.obj".into(), "should end in .glb"),
        ("import sphere -o g.vox".into(), "ends in .farfield"),
    ] {
        let errors = errors(&args);
        assert!(errors.contains(complaint), "{args}: {errors}");
    }
    assert!(fs::read(folder.path().join("a.exr")).unwrap().starts_with(b"\x89PNG"));
    for args in [
        format!("{render} -o h.PNG --depth depths"),
        format!("{render} -o frame.0001 --depth i.npy"),
        format!("{bench} -o lod-0.5px"),
    ] {
        let errors = errors(&args);
        assert!(!errors.contains("ends in") && !errors.contains("error"), "{args}: {errors}");
    }
}

#[test]
fn a_benchmark_replaces_only_what_a_benchmark_wrote() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    let bench = format!("bench orbit --world flat --frames 1 {TINY} -o . --overwrite");
    fs::write(here.join("report.html"), "<p>mine").unwrap();
    assert!(fail(&mut farfield(here, &bench), 2).contains("report.html exists"));
    fs::remove_file(here.join("report.html")).unwrap();
    succeed(&mut farfield(here, &bench));
    succeed(&mut farfield(here, &bench));
    let before = contents(here);
    let again = "bench results.json -o . --overwrite";
    assert!(fail(&mut farfield(here, again), 2).contains("results.json is an input"));
    assert!(contents(here) == before);
}

#[test]
fn a_link_is_followed_and_the_file_keeps_its_mode() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    for (name, args, signature) in [
        ("png", format!("render flat {TINY} --depth /dev/null"), &b"\x89PNG"[..]),
        ("glb", "export flat --region 0,-1,0,1,0,1".into(), b"glTF"),
        ("farfield", "import flat --region 0,-1,0,1,0,1 --overwrite".into(), b"SQLite"),
    ] {
        let [link, target] = ["link", "target"].map(|stem| here.join(format!("{stem}.{name}")));
        symlink(&target, &link).unwrap();
        let write = || succeed(farfield(here, &args).arg("-o").arg(&link));
        write();
        fs::set_permissions(&target, Permissions::from_mode(0o600)).unwrap();
        write();
        assert!(link.is_symlink() && fs::read(&target).unwrap().starts_with(signature), "{name}");
        assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o600, "{name}");
    }
    assert_eq!(contents(here).len(), 6);
}

#[test]
fn a_signal_while_a_file_is_being_written_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let mut export = farfield(folder.path(), "export random -o a.glb").spawn().unwrap();
    let has_begun = |entry: std::io::Result<fs::DirEntry>| {
        entry.and_then(|entry| entry.metadata()).is_ok_and(|file| file.len() > 0)
    };
    while !folder.path().read_dir().unwrap().any(has_begun) {
        assert!(export.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    let kill = format!("kill {}", export.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    assert_eq!(export.wait().unwrap().signal(), Some(15));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_signal_while_a_zipped_world_is_read_removes_the_unpacked_copy() {
    let (folder, scratch) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    farfield_benches::write_world(&folder.path().join("w"), [32, 16]).unwrap();
    let region = fs::read(folder.path().join("w/region/r.0.0.mca")).unwrap();
    let zip = crate::worlds::zip(&[("w/region/r.0.0.mca", &region)]);
    fs::write(folder.path().join("w.zip"), zip).unwrap();
    let mut inspect = farfield(folder.path(), "inspect w.zip --threads 1");
    let mut inspect = inspect.env("TMPDIR", scratch.path()).spawn().unwrap();
    while scratch.path().read_dir().unwrap().count() == 0 {
        assert!(inspect.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let kill = format!("kill {}", inspect.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    assert_eq!(inspect.wait().unwrap().signal(), Some(15));
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_log_that_cannot_be_written_stops_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (args, code) in [
        (format!("bench orbit --world flat --frames 1 --runs 2 {TINY} -o out"), 0),
        (format!("render flat -o a.png {TINY} --camera 0,999,0"), 0),
        ("inspect nowhere.vox".into(), 1),
    ] {
        let closed = std::io::pipe().unwrap().1;
        let output = farfield(folder.path(), &args).stderr(closed).output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{args}");
    }
    assert!(["out/report.html", "a.png"].iter().all(|name| folder.path().join(name).exists()));
}
