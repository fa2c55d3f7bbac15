//! Checks the light that passes through water. The bed's light is isolated by subtracting a picture
//! with a black bed. It must equal the light of the drained bed, less what the surface reflects and
//! the water absorbs.

use farfield_engine::{Error, Technique};
use farfield_storage::Class;
use farfield_view::{Crossing, RayCaster};
use glam::DVec3;

use crate::paint::{LIQUID, Paint};
use crate::shaded::{PixelRay, Setup, ShadedCheck, is_close, too_large};
use crate::{Check, Finding};

pub(crate) const CHECK: ShadedCheck = ShadedCheck {
    check: Check::Water,
    technique: None,
    subject: &[Class::Liquid],
    absent: "no water with a bed is in view",
    compare,
};

const WET: Paint = Paint { black: false, without: &[Class::Glass] };
const DRAINED: Paint = Paint { black: false, without: &[Class::Glass, Class::Liquid] };
/// At more grazing angles than this, reflectance depends too much on the waves to predict.
const LEAST_COSINE: f64 = 0.45;
/// The relative tolerance, which allows for the waves.
const TOLERANCE: f64 = 0.12;

fn compare(setup: &Setup<'_>) -> Result<Finding, Error> {
    let (setup, source) = (setup.by_day(), WET.on(setup.source));
    let pixel_rays = setup.pixel_rays(&mut RayCaster::new(&*source));
    let mut finding = Finding::new(Check::Water);
    if pixel_rays.iter().all(|pixel_ray| pixel_ray.liquid().is_none()) {
        return Ok(finding);
    }
    let draw = |paint| setup.pictures(paint, [&[Technique::Shadows]]);
    let (Some([wet]), Some([black]), Some([drained])) =
        (draw(WET)?, draw(Paint { black: true, ..WET })?, draw(DRAINED)?)
    else {
        return too_large(Check::Water);
    };
    for pixel_ray in &pixel_rays {
        let lights = [&wet, &black, &drained].map(|picture| pixel_ray.light(picture));
        let (Some(share), [Some(wet), Some(black), Some(drained)]) = (bed_share(pixel_ray), lights)
        else {
            continue;
        };
        let (got, right) = (wet - black, share * drained);
        // With every block black, only water has any light.
        let is_wet = black.max_element() > 2e-3;
        let mismatch = match (is_wet, pixel_ray.liquid().is_some()) {
            (false, true) => Some("shows no water, and its ray meets some".into()),
            (true, false) => Some("shows water, and its ray meets none".into()),
            _ => (!is_close(got, right, TOLERANCE, wet))
                .then(|| format!("has {got:.3} of light from the bed, not {right:.3}")),
        };
        finding.count(mismatch.map(|how| format!("{} {how}", setup.place(pixel_ray))));
    }
    Ok(finding)
}

/// The share of the bed's light that reaches the eye, by the formula in docs/verify.md.
fn bed_share(pixel_ray: &PixelRay) -> Option<DVec3> {
    let Some(surface) = pixel_ray.liquid() else { return Some(DVec3::ONE) };
    let cosine = -pixel_ray.ray.dot(surface.facing.normal().as_dvec3());
    let length = pixel_ray.end.distance_blocks - surface.distance_blocks;
    let depth = length * cosine;
    let mirrored = 0.03 + 0.72 * (1.0 - cosine).max(0.0).powf(4.5);
    let is_exit = |at: &&Crossing| {
        at.distance_blocks > surface.distance_blocks && at.class != Some(Class::Liquid)
    };
    let way = match pixel_ray.crossings.iter().find(is_exit) {
        Some(exit) => 1.5 + exit.distance_blocks - surface.distance_blocks,
        None => 1.5 + depth + length.min(2.0 * depth + 1.0),
    };
    (cosine >= LEAST_COSINE).then(|| 0.85 * (1.0 - mirrored) * transmittance(way))
}

/// The share of light that passes through `blocks` of the painted liquid.
pub(crate) fn transmittance(blocks: f64) -> DVec3 {
    let colour = DVec3::from(LIQUID.0.map(f64::from));
    let lacking = 1.0 - colour / colour.max_element();
    (-blocks * (0.045 + 0.3 * lacking * lacking)).exp()
}
