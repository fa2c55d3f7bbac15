//! Checks shadows by comparing pictures with and without them, at the pixels where rays to the sun
//! find a surface fully lit or fully shadowed.

use farfield_engine::{Error, Technique};
use farfield_shaders::constants::{CASCADE_RATIO, FIRST_CASCADE_BLOCKS};
use farfield_storage::{Class, EDGE, Srgb};
use farfield_view::RayCaster;
use glam::DVec3;

use crate::paint::Paint;
use crate::shaded::{DISTANCE_BLOCKS, PixelRay, Setup, ShadedCheck, linear, too_large};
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
/// Below this N·L, or this height of the sun, direct light is too weak to judge shadows by.
const LEAST_FACING: f64 = 0.3;
const LEAST_SUN_HEIGHT: f64 = 0.03;
/// In the red channel, a shadowed surface keeps less than `SHADED_SHARE` of its unshadowed light,
/// and a lit one keeps more than `LIT_SHARE`.
const SHADED_SHARE: f64 = 0.75;
const LIT_SHARE: f64 = 0.85;

fn compare(setup: &Setup<'_>) -> Result<Finding, Error> {
    let sun = setup.settings.sun.normalize_or(DVec3::Y);
    if sun.y < LEAST_SUN_HEIGHT {
        return Ok(Finding::skipped(Check::Shadows, "the sun is too low to cast shadows"));
    }
    let Some([shadowed, plain]) = setup.pictures(PAINT, [&[], &[Technique::Shadows]])? else {
        return too_large(Check::Shadows);
    };
    let source = PAINT.on(setup.source);
    let (mut caster, mut finding) = (RayCaster::new(&*source), Finding::new(Check::Shadows));
    // Skip distant leaves. Their inner faces show through the outer ones along the seams, which is
    // negligible only while a block is a few pixels wide.
    let leaf_blocks = setup.camera.focal_pixels(setup.settings.size) / 2.0;
    let is_small_leaf = |pixel_ray: &PixelRay| {
        pixel_ray.end.class == Some(Class::Cutout) && pixel_ray.end.distance_blocks > leaf_blocks
    };
    for pixel_ray in
        setup.pixel_rays(&mut caster).into_iter().filter(|pixel_ray| !is_small_leaf(pixel_ray))
    {
        let Some(is_lit) = is_lit(&mut caster, setup.camera.eye, &pixel_ray, sun) else { continue };
        let [got, full] =
            [&shadowed, &plain].map(|picture| linear(Srgb(picture.colours[pixel_ray.index])).x);
        let agrees = if is_lit { got > LIT_SHARE * full } else { got < SHADED_SHARE * full };
        finding.count((!agrees).then(|| {
            let (place, right) = (setup.place(&pixel_ray), if is_lit { "sun" } else { "shadow" });
            format!("{place} is in the {right}, and has {got:.3} of the {full:.3} of full light")
        }));
    }
    Ok(finding)
}

/// Whether the sun reaches the surface. `None` if that varies within the shadow filter's footprint.
fn is_lit(
    caster: &mut RayCaster<'_>,
    eye: DVec3,
    pixel_ray: &PixelRay,
    sun: DVec3,
) -> Option<bool> {
    let (normal, blocks) =
        (pixel_ray.end.facing.normal().as_dvec3(), pixel_ray.end.distance_blocks);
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
            eye + pixel_ray.ray * blocks + normal * lift + aside
                - sun * (aside.dot(normal) / facing)
        })
    });
    let mut sees_sun = |start: DVec3| {
        if caster.class_at(start).is_some() {
            return None;
        }
        // Shadows are cast by the faces towards the sun, where this ray leaves a solid. Near the
        // view distance those faces may not be resident, so the result there is unknown.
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
