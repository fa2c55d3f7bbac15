//! Holds the ray marcher to the indirect picture, and to the CPU's rays through blocks, shadows, water
//! and glass.

use farfield_engine::{DrawMode, Error, Technique, View};

use crate::draw_paths::against_indirect;
use crate::finding::combined;
use crate::verifier::without;
use crate::{Check, Finding, Verifier, close_up, glass, rays, shaded, shadows, water};

/// The shaded pictures are at full detail, this close to a surface and with this view radius.
const STAND_OFF_BLOCKS: f64 = 16.0;
const DISTANCE_BLOCKS: f64 = 96.0;
/// At this size a block is no narrower than a pixel. Enlarged quads would hide much finer faces.
const NEAR_SIZE: [u32; 2] = [240, 135];

pub(crate) fn check(verifier: &Verifier) -> Result<Finding, Error> {
    let mut far = verifier.clone();
    far.settings.draw = DrawMode::RayMarch;
    // In the other views, rays and quads rightly differ.
    if matches!(far.settings.view, View::Shaded | View::Quads | View::Overdraw) {
        far.settings.view = View::Albedo;
    }
    // Full detail has textures and the AO of corners. Shadows are sharper by rays, and waves magnify any
    // difference in what they bend.
    let mut near = far.clone();
    near.camera = close_up::of_solids(verifier, STAND_OFF_BLOCKS);
    near.settings =
        without(near.settings, &[Technique::Shadows, Technique::Reflection, Technique::Refraction]);
    (near.settings.view, near.settings.lod_pixels) = (View::Shaded, 0.0);
    (near.settings.distance_blocks, near.settings.size) = (DISTANCE_BLOCKS, NEAR_SIZE);

    let parts: [&dyn Fn() -> Result<Finding, Error>; 6] = [
        &|| against_indirect(&far, Check::RayMarch, DrawMode::RayMarch),
        &|| against_indirect(&near, Check::RayMarch, DrawMode::RayMarch),
        &|| rays::check(&far),
        &|| shaded::check(&far, &shadows::CHECK),
        &|| shaded::check(&far, &water::CHECK),
        &|| shaded::check(&far, &glass::CHECK),
    ];
    let mut findings: Vec<Finding> = Vec::new();
    for part in parts {
        if findings.iter().all(Finding::passed) {
            findings.push(part()?);
        }
    }
    let finding = combined(Check::RayMarch, findings);
    let saw_world = finding.compared > finding.compared_in_test_scene;
    Ok(Finding {
        reason: (finding.passed() && !saw_world).then(|| "nothing is in view".into()),
        ..finding
    })
}
