//! `verify` and `export`. Their own crates test what they find and write.

use tempfile::tempdir;

use crate::{expect, expect_json};

const CORNER: &str = "caves --region 0,0,0,40,40,40";

#[test]
fn verify_compares_something_in_every_check() {
    let folder = tempdir().unwrap();
    // The region is wide enough for its default view to have coarse cells.
    let args = "verify caves --region 0,0,0,64,64,64 --size 96x54";
    let found = expect_json(0, folder.path(), args);
    let checks = found["checks"].as_array().unwrap();
    let ways = expect_json(0, folder.path(), "info")["devices"][0]["paths"]["draw"].take();
    // Each draw path has a check, except `indirect` and `direct`.
    assert_eq!(checks.len(), 13 + ways.as_array().unwrap().len() - 2);
    assert!(
        checks.iter().all(|check| check["passed"] == true && check["compared"] != 0),
        "{found}"
    );
}

#[test]
fn verify_fails_on_a_region_of_air_and_says_which_checks_did_not_run() {
    let folder = tempdir().unwrap();
    let found =
        expect_json(1, folder.path(), "verify flat --region 0,100,0,10,110,10 --size 96x54");
    assert!(found["passed"] == false && found["reason"].is_string(), "{found}");
    for check in &found["checks"].as_array().unwrap()[..5] {
        assert!(check["status"] == "skipped" && check["reason"].is_string(), "{check}");
    }
}

#[test]
fn export_writes_the_quads_that_inspect_counts() {
    let folder = tempdir().unwrap();
    let here = folder.path();
    let written = expect_json(0, here, &format!("export {CORNER} -o caves.glb"));
    assert_eq!(written["quads"], expect_json(0, here, &format!("inspect {CORNER}"))["quads"]);
    assert_eq!(written["bytes"], here.join("caves.glb").metadata().unwrap().len());
    assert!(expect(2, here, "export terrain -o all.glb").1.contains("--region"));
    assert!(expect(2, here, "export flat -o castle.vox").1.contains(".glb"));
    assert!(expect(1, here, "export flat --region 0,8,0,9,9,9 -o air.glb").1.contains("empty"));
    assert_eq!(here.read_dir().unwrap().count(), 1);
}
