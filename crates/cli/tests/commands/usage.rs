//! Errors, and what works without a driver.

use crate::run::*;

#[test]
fn wrong_usage_exits_2_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (args, complaint) in [
        ("render -o a.png --size 0x10", "--size"),
        ("render -o a.png --fov nan", "--fov"),
        ("render -o a.png --distance -1", "--distance"),
        ("render -o a.png --camera 1,2,3 --look-at 1,2,3", "target"),
        ("render -o a.png --sun 0,0,0", "--sun"),
        ("render -o a.png --fog 9,3", "START"),
        ("render -o a.png --off ao,magic", "magic"),
        ("inspect", "--region"),
        ("inspect caves --threads 0", "--threads"),
    ] {
        assert!(fail(&mut farfield(folder.path(), args), 2).contains(complaint), "{args}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_failed_run_exits_1_and_names_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("junk.png"), "not a picture").unwrap();
    for (args, complaint) in [
        ("inspect nowhere.vox", "nowhere.vox"),
        ("inspect junk.png", "junk.png"),
        ("render sphere -o a.png --atlas junk.png", "junk.png"),
        ("render sphere -o a.png --gpu no-such-gpu", "no-such-gpu"),
        ("render sphere -o a.png --region -9,-9,-9,-1,-1,-1", "empty"),
        ("render flat -o no/folder/a.png --size 8x8", "no/folder/a.png"),
    ] {
        assert!(fail(&mut farfield(folder.path(), args), 1).contains(complaint), "{args}");
    }
    assert!(
        fail(&mut farfield(folder.path(), "render junk.png -o ./junk.png"), 2)
            .contains("is the world")
    );
    assert_eq!(std::fs::read(folder.path().join("junk.png")).unwrap(), b"not a picture");
}

#[test]
fn without_a_driver_only_what_needs_one_fails_and_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    let driverless = |args| {
        let mut command = farfield(folder.path(), args);
        command.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json");
        command
    };
    assert_eq!(succeed(&mut driverless("inspect sphere")).0["voxels"], 1_809_664);
    assert_eq!(succeed(&mut driverless("info")).0["devices"], serde_json::json!([]));
    for args in ["render -o a.png", "inspect sphere --mesher compute"] {
        assert!(fail(&mut driverless(args), 1).contains("mesa-vulkan-drivers"));
    }
    let (info, _) = succeed(&mut farfield(folder.path(), "info"));
    assert!(info["devices"].as_array().unwrap().iter().any(|device| device["default"] == true));
}
