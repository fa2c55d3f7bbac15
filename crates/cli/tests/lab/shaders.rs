//! `--shaders` in a sweep.

use std::fs;
use std::process::Command;

use tempfile::tempdir;

use crate::{expect, expect_json, runs};

#[test]
fn a_changed_shader_meets_the_built_in_one_against_one_truth() {
    let folder = tempdir().unwrap();
    let (here, glsl) = (folder.path(), concat!(env!("CARGO_MANIFEST_DIR"), "/../../shaders/glsl"));
    assert!(
        Command::new("cp").args(["-R", glsl]).arg(here.join("mine")).status().unwrap().success()
    );
    let file = here.join("mine/surfaces/surface.frag");
    let text = fs::read_to_string(&file).unwrap();
    fs::write(&file, text.replace("= surface_colour();", "= surface_colour().brga;")).unwrap();

    let view = "--size 32x18 --distance 64 --lod-pixels 0 --view albedo";
    let args = format!("bench orbit --world flat {view} --frames 1 --warmup 0 --quality 0");
    let results = expect_json(0, here, &format!("{args} --sweep shaders=builtin,mine"));
    let [built_in, mine] = [0, 1].map(|n| &runs(&results)[n]["quality"]);
    assert_eq!(built_in["reference"], mine["reference"]);
    assert!(
        mine["flip_ground"].as_f64().unwrap() > 2.0 * built_in["flip_ground"].as_f64().unwrap()
    );

    fs::write(&file, "no GLSL").unwrap();
    let error = expect(1, here, &format!("render flat {view} --shaders mine -o a.png")).1;
    assert!(error.contains("surface.frag does not compile"), "{error}");
}
