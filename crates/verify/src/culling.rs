//! Compares culled with unculled pictures, just after the camera has moved, when the previous
//! frame's visibility is stale.

use std::f64::consts::PI;

use farfield_engine::{Camera, DrawMode, Error, Picture, Technique};
use glam::{DQuat, DVec3};

use crate::equal::Pairs;
use crate::{Check, Finding, Verifier};

const CULLING: [Technique; 3] = [Technique::Frustum, Technique::Facing, Technique::Occlusion];

/// Checks node culling. Most pictures are the first frame after a sharp turn, when the previous
/// frame's visibility is most wrong.
pub(crate) fn check(verifier: &Verifier) -> Result<Finding, Error> {
    let (start, settings) = (verifier.camera, &verifier.settings);
    // Direct draws are culled by the frustum alone.
    let stages = if settings.draw == DrawMode::Direct { &CULLING[..1] } else { &CULLING };
    if stages.iter().all(|&stage| settings.off.contains(stage)) {
        return Ok(Finding::skipped(Check::Culling, "--off leaves no culling to check"));
    }
    let forwards = [0.0, PI, 0.0, 0.6].map(|angle| turned(start, angle).forward);
    let cameras =
        forwards.into_iter().chain([-DVec3::Y]).map(|forward| Camera { forward, ..start });
    against(verifier, Check::Culling, &Vec::from_iter(cameras), &CULLING)
}

/// Checks cluster and quad culling. Sub-pixel steps change which quads cover a sample, and larger
/// steps disocclude quads and clusters.
pub(crate) fn check_fine(verifier: &Verifier) -> Result<Finding, Error> {
    let (start, settings) = (verifier.camera, &verifier.settings);
    let needed = [Technique::Occlusion, Technique::FineCulling];
    if settings.draw == DrawMode::Direct || needed.iter().any(|&one| settings.off.contains(one)) {
        return Ok(Finding::skipped(Check::FineCulling, "--off or --draw leaves it out"));
    }
    let pixel = start.focal_pixels(settings.size).recip();
    let raised = |blocks: f64| Camera { eye: start.eye + blocks * DVec3::Y, ..start };
    let cameras =
        [start, start, turned(start, 0.4 * pixel), raised(0.7), turned(raised(9.0), 0.2), start];
    against(verifier, Check::FineCulling, &cameras, &[Technique::FineCulling])
}

pub(crate) fn turned(camera: Camera, radians: f64) -> Camera {
    Camera { forward: DQuat::from_rotation_y(radians) * camera.forward, ..camera }
}

/// Draws a frame from each of `cameras`, with the nodes chosen for the first. Compares each frame
/// with the same frame drawn with the techniques in `off` switched off.
fn against(
    verifier: &Verifier,
    check: Check,
    cameras: &[Camera],
    off: &[Technique],
) -> Result<Finding, Error> {
    let mut settings = verifier.settings.clone();
    // Without culling, the hybrid path rasterises nothing in compute. It has a check of its own,
    // and so has the ray marcher, which culls nothing.
    if matches!(settings.draw, DrawMode::Hybrid | DrawMode::RayMarch) {
        settings.draw = DrawMode::Indirect;
    }
    let pictures = |off: &[Technique]| -> Result<Vec<Picture>, Error> {
        let mut engine = verifier.engine(settings.clone(), off, &cameras[0])?;
        engine.hold_nodes(true);
        cameras.iter().map(|camera| Ok(engine.snapshot(camera)?.0)).collect()
    };
    let mut pairs = Pairs::new(check, verifier.settings.view);
    for ((camera, got), right) in cameras.iter().zip(pictures(&[])?).zip(pictures(off)?) {
        let when = format!("from {:.1} looking along {:.4}", camera.eye, camera.forward);
        pairs.compare(&got, &right, &when);
    }
    Ok(pairs.finding())
}
