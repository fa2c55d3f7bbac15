//! What lies under water. The bed's light is the picture less the same with a black bed. It must
//! be the light of the drained bed, less what the surface mirrors and the ray's way absorbs.

use farfield_engine::{Error, RayCaster, Technique};
use farfield_storage::Class;
use glam::DVec3;

use crate::paint::{LIQUID, Paint};
use crate::shaded::{ShadedCheck, Sight, Stage, is_close, too_large};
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
/// At a lower angle the waves decide how much is mirrored.
const LEAST_COSINE: f64 = 0.45;
/// Room for the waves at the angles above that.
const TOLERANCE: f64 = 0.12;

fn compare(stage: &Stage<'_>) -> Result<Finding, Error> {
    let (stage, source) = (stage.by_day(), WET.on(stage.source));
    let sights = stage.sights(&mut RayCaster::new(&*source));
    let mut finding = Finding::new(Check::Water);
    if sights.iter().all(|sight| sight.liquid().is_none()) {
        return Ok(finding);
    }
    let draw = |paint| stage.pictures(paint, [&[Technique::Shadows]]);
    let (Some([wet]), Some([black]), Some([drained])) =
        (draw(WET)?, draw(Paint { black: true, ..WET })?, draw(DRAINED)?)
    else {
        return too_large(Check::Water);
    };
    for sight in &sights {
        let lights = [&wet, &black, &drained].map(|picture| sight.light(picture));
        let (Some(share), [Some(wet), Some(black), Some(drained)]) = (bed_share(sight), lights)
        else {
            continue;
        };
        let (got, right) = (wet - black, share * drained);
        // With every block black, only water has any light.
        let is_wet = black.max_element() > 2e-3;
        let mismatch = match (is_wet, sight.liquid().is_some()) {
            (false, true) => Some("shows no water, and its ray meets some".into()),
            (true, false) => Some("shows water, and its ray meets none".into()),
            _ => (!is_close(got, right, TOLERANCE, wet))
                .then(|| format!("has {got:.3} of light from the bed, not {right:.3}")),
        };
        finding.count(mismatch.map(|how| format!("{} {how}", stage.place(sight))));
    }
    Ok(finding)
}

/// The share of the light of the ray's end that reaches the eye, as docs/verify.md gives it.
fn bed_share(sight: &Sight) -> Option<DVec3> {
    let Some(surface) = sight.liquid() else { return Some(DVec3::ONE) };
    let cosine = -sight.ray.dot(surface.facing.normal().as_dvec3());
    let length = sight.end.distance_blocks - surface.distance_blocks;
    let depth = length * cosine;
    let mirrored = 0.03 + 0.72 * (1.0 - cosine).max(0.0).powf(4.5);
    let way = 1.5 + depth + length.min(2.0 * depth + 1.0);
    (cosine >= LEAST_COSINE).then(|| 0.85 * (1.0 - mirrored) * transmittance(way))
}

/// The share of light that crosses so many blocks of the painted liquid.
pub(crate) fn transmittance(blocks: f64) -> DVec3 {
    let colour = DVec3::from(LIQUID.0.map(f64::from));
    let lacking = 1.0 - colour / colour.max_element();
    (-blocks * (0.045 + 0.3 * lacking * lacking)).exp()
}
