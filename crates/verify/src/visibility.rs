//! Compares a settled picture with the one that has full detail in every direction.

use farfield_engine::{Error, Technique};

use crate::culling::turned;
use crate::verifier::pixels;
use crate::{Check, Finding, Verifier};

/// A depth is wrong if it is off by more than this share.
const DEPTH_TOLERANCE: f32 = 1e-4;
/// Settling stops drawing depth pictures while a few nodes may still be uncovered by the last splits.
const ERRORS_PER_1000: u64 = 10;

/// Checks the verifier's view, and then the view behind it, to which the same engine turns.
pub(crate) fn check(verifier: &Verifier) -> Result<Finding, Error> {
    let mut settings = verifier.settings.clone();
    if !verifier.follows_visibility || settings.lod_pixels == 0.0 {
        return Ok(Finding::skipped(Check::Visibility, "--off or --lod-pixels 0 leaves it out"));
    }
    let mut oracle = verifier.engine(settings.clone(), &[], &verifier.camera)?;
    if oracle.residency().lod_pixels_achieved > settings.lod_pixels {
        return Ok(Finding::skipped(
            Check::Visibility,
            "detail in every direction does not fit: raise --memory-budget",
        ));
    }
    settings.off = settings.off.iter().filter(|one| *one != Technique::Visibility).collect();
    let mut engine = verifier.engine(settings, &[], &verifier.camera)?;
    let mut finding = Finding::new(Check::Visibility);
    for camera in [verifier.camera, turned(verifier.camera, std::f64::consts::PI)] {
        engine.settle(&camera, |_| {})?;
        // A custom metric may depend on the direction of view.
        oracle.settle(&camera, |_| {})?;
        let (got, right) = (engine.snapshot(&camera)?.0, oracle.snapshot(&camera)?.0);
        for ((pixel, got), right) in pixels(got.size).zip(got.distances).zip(right.distances) {
            if got.is_finite() || right.is_finite() {
                let wrong = || {
                    format!("pixel {pixel:?} along {:.4} is at {got}, not {right}", camera.forward)
                };
                finding.count(((got / right - 1.0).abs() > DEPTH_TOLERANCE).then(wrong));
            }
        }
    }
    finding.allowed = finding.compared * ERRORS_PER_1000 / 1000;
    Ok(finding)
}
