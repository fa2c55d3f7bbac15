//! Shadows: the picture with them against the picture without, where rays to the sun say that a
//! surface is wholly lit or wholly shaded.

use farfield_engine::{Error, RayCaster, Technique};
use farfield_shaders::constants::{CASCADE_RATIO, FIRST_CASCADE_BLOCKS};
use farfield_storage::{Class, EDGE, Srgb};
use glam::DVec3;

use crate::paint::Paint;
use crate::shaded::{DISTANCE_BLOCKS, ShadedCheck, Sight, Stage, linear, too_large};
use crate::verifier::pixels;
use crate::{Check, Finding};

pub(crate) const CHECK: ShadedCheck = ShadedCheck {
    check: Check::Shadows,
    technique: Some(Technique::Shadows),
    subject: &[Class::Opaque, Class::Cutout],
    absent: "no surface in view faces the sun, clear of the edges of shadows",
    compare,
};

pub(crate) const PAINT: Paint = Paint { black: false, without: &[Class::Liquid, Class::Glass] };
/// The least N·L, and the least height of the sun, at which it gives much of a surface's light.
const LEAST_FACING: f64 = 0.3;
const LEAST_SUN_HEIGHT: f64 = 0.03;
/// Of its red light without shadows, a shaded surface keeps less than the first share, and a lit
/// one more than the second.
const SHADED_SHARE: f64 = 0.75;
const LIT_SHARE: f64 = 0.85;

fn compare(stage: &Stage<'_>) -> Result<Finding, Error> {
    let sun = stage.settings.sun.normalize_or(DVec3::Y);
    if sun.y < LEAST_SUN_HEIGHT {
        return Ok(Finding::skipped(Check::Shadows, "the sun is too low to cast shadows"));
    }
    let Some([shadowed, plain]) = stage.pictures(PAINT, [&[], &[Technique::Shadows]])? else {
        return too_large(Check::Shadows);
    };
    let source = PAINT.on(stage.source);
    let (mut caster, mut finding) = (RayCaster::new(&*source), Finding::new(Check::Shadows));
    // The inner faces of leaves grow through the outer ones, in a share of the pixels that is
    // negligible only while a block is a few pixels wide.
    let leaf_blocks = stage.camera.focal_pixels(stage.settings.size) / 2.0;
    let is_small_leaf = |sight: &Sight| {
        sight.end.class == Some(Class::Cutout) && sight.end.distance_blocks > leaf_blocks
    };
    for sight in stage.sights(&mut caster).into_iter().filter(|sight| !is_small_leaf(sight)) {
        let Some(is_lit) = is_lit(&mut caster, stage.camera.eye, &sight, sun) else { continue };
        let [got, full] =
            [&shadowed, &plain].map(|picture| linear(Srgb(picture.colours[sight.index])).x);
        let agrees = if is_lit { got > LIT_SHARE * full } else { got < SHADED_SHARE * full };
        finding.count((!agrees).then(|| {
            let (place, right) = (stage.place(&sight), if is_lit { "sun" } else { "shadow" });
            format!("{place} is in the {right}, and has {got:.3} of the {full:.3} of full light")
        }));
    }
    Ok(finding)
}

/// Whether the sun reaches the surface, if that is the same all over the shadow map's filter.
fn is_lit(caster: &mut RayCaster<'_>, eye: DVec3, sight: &Sight, sun: DVec3) -> Option<bool> {
    let (normal, blocks) = (sight.end.facing.normal().as_dvec3(), sight.end.distance_blocks);
    let facing = normal.dot(sun);
    if facing < LEAST_FACING {
        return None;
    }
    // The coarsest cascade that can serve this point is at least 1,024 texels across twice its
    // reach. A lookup steps about two texels off the surface, and filters two to each side.
    let reach = (1.25 * f64::from(CASCADE_RATIO) * blocks).max(FIRST_CASCADE_BLOCKS.into());
    let radius = 2.2 * reach / 512.0;
    let (across, along) = sun.any_orthonormal_pair();
    let mut starts = [1e-3, radius].into_iter().flat_map(|lift| {
        pixels([3, 3]).map(move |[u, v]| {
            let aside = radius * (across * (f64::from(u) - 1.0) + along * (f64::from(v) - 1.0));
            eye + sight.ray * blocks + normal * lift + aside - sun * (aside.dot(normal) / facing)
        })
    });
    let mut sees_sun = |start: DVec3| {
        if caster.class_at(start).is_some() {
            return None;
        }
        // The faces that cast are those towards the sun, where the ray leaves a solid. Around the
        // edge of the view they may or may not be drawn.
        let beyond_any_node = 2.0 * (DISTANCE_BLOCKS + EDGE as f64);
        let mut crossings = caster.crossings(start, sun, beyond_any_node);
        if crossings.next().is_none() {
            return Some(true);
        }
        let exit = crossings.find(|crossing| crossing.class.is_none())?;
        (eye.distance(start + sun * exit.distance_blocks) < 0.9 * DISTANCE_BLOCKS).then_some(false)
    };
    let first = sees_sun(starts.next()?)?;
    starts.all(|start| sees_sun(start) == Some(first)).then_some(first)
}
