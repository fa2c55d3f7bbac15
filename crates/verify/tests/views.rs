//! Correct pictures pass from unusual views, and a view of nothing does not pass.

mod common;

use std::sync::Arc;

use farfield_engine::{Pool, ViewOptions};
use farfield_storage::VoxelSource;
use farfield_verify::{Check, Finding, Verdict, Verifier};

const DEPTH_CHECKS: [Check; 4] = [Check::Culling, Check::FineCulling, Check::RayCast, Check::Holes];

fn builtin(name: &str) -> Arc<dyn VoxelSource> {
    farfield_terrain::builtin(name, 0, false).unwrap()
}

/// `view` is `name=value` pairs.
fn findings(world: &str, view: &str, checks: impl IntoIterator<Item = Check>) -> Vec<Finding> {
    let mut options = ViewOptions::default();
    for pair in ["size=96x54", "distance=512"].into_iter().chain(view.split_whitespace()) {
        let (name, text) = pair.split_once('=').unwrap();
        options.set(name, text).unwrap();
    }
    let gpu = common::gpu();
    let pool = Pool::new(Pool::default_threads()).unwrap();
    let verifier = Verifier::new(&gpu, &pool, builtin(world), &options).unwrap();
    checks.into_iter().map(|check| verifier.check(check).unwrap()).collect()
}

#[test]
fn wide_views_and_eyes_that_touch_the_ground_pass() {
    for (world, view) in [
        ("sphere", "size=320x180 fov=150"),
        (
            "sphere",
            "size=320x180 fov=170 camera=205.67,123.06,235.37 look-at=-286.38,-431.61,-435.61",
        ),
        ("sphere", "view=overdraw"),
        ("flat", "camera=0,0.01,0 look-at=10,0,0"),
        ("flat", "camera=0,0.1,0 look-at=10,0,3 fov=170"),
    ] {
        for finding in findings(world, view, DEPTH_CHECKS) {
            assert_eq!(finding.status(), "ok", "{world} {view}: {finding}");
        }
    }
}

#[test]
fn coarse_levels_and_the_hybrid_pass_where_pixels_are_wide_and_from_inside_rock() {
    let lake = "camera=23877,6,-9560 look-at=23600,70,-9000 distance=262144";
    for (world, view, check) in [
        ("sphere", "size=320x180 fov=170".into(), Check::Levels),
        ("terrain", format!("{lake} size=160x90 fov=150"), Check::Levels),
        ("terrain", format!("{lake} size=160x90 camera=20000,100,16000"), Check::Levels),
        ("terrain", format!("{lake} size=32x18"), Check::Hybrid),
        ("sphere", "size=7x5 distance=16384".into(), Check::Hybrid),
    ] {
        let finding = findings(world, &view, [check]).remove(0);
        assert_eq!(finding.status(), "ok", "{world} {view}: {finding}");
    }
}

#[test]
fn meshes_and_the_test_scene_alone_do_not_pass_a_run() {
    let findings = findings("flat", "camera=0,9000,0 look-at=0,9999,1", Check::all());
    assert_eq!(Verdict::of(&findings), Verdict::NoPicture);
    let statuses = Vec::from_iter(findings.iter().map(Finding::status));
    assert_eq!(
        statuses.join(" "),
        "ok ok skipped skipped skipped ok ok ok skipped skipped ok skipped skipped ok ok skipped"
    );
    assert!(findings[2..].iter().all(|finding| finding.reason.is_some()));
}

#[test]
fn a_check_of_what_is_switched_off_is_skipped() {
    for (view, check, status) in [
        ("off=frustum,facing,occlusion", Check::Culling, "skipped"),
        ("off=frustum draw=direct", Check::Culling, "skipped"),
        ("off=frustum,occlusion", Check::Culling, "ok"),
        ("off=shadows", Check::Shadows, "skipped"),
        ("off=occlusion", Check::FineCulling, "skipped"),
        ("off=shadow-cache", Check::ShadowCache, "skipped"),
        ("off=antialiasing", Check::FinalPicture, "skipped"),
        ("off=glass", Check::Glass, "skipped"),
    ] {
        let finding = findings("flat", view, [check]).remove(0);
        assert_eq!(finding.status(), status, "{view}: {finding}");
        assert_eq!(finding.to_string().contains("--off"), status == "skipped", "{finding}");
    }
}
