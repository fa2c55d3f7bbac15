//! Checks the tint of glass. A block's light is isolated by subtracting a picture in which blocks
//! are black. That light must equal the block's light without glass, tinted once for each pane that
//! the ray enters.

use farfield_engine::{Error, Technique};
use farfield_storage::Class;
use farfield_view::RayCaster;
use glam::DVec3;

use crate::paint::{GLASS, Paint};
use crate::shaded::{PixelRay, Setup, ShadedCheck, is_close, linear, too_large};
use crate::water::transmittance;
use crate::{Check, Finding};

pub(crate) const CHECK: ShadedCheck = ShadedCheck {
    check: Check::Glass,
    technique: Some(Technique::Glass),
    subject: &[Class::Glass],
    absent: "no glass with a block behind it is in view",
    compare,
};

const PAINT: Paint = Paint { black: false, without: &[] };
/// Room for the rounding of each pane's tint to 8 bits.
const TOLERANCE: f64 = 0.05;

fn compare(setup: &Setup<'_>) -> Result<Finding, Error> {
    let setup = setup.by_day();
    let pixel_rays = setup.pixel_rays(&mut RayCaster::new(&**setup.source));
    let mut finding = Finding::new(Check::Glass);
    if pixel_rays.iter().all(|pixel_ray| panes(pixel_ray).next().is_none()) {
        return Ok(finding);
    }
    let draw = |paint| {
        setup.pictures(paint, [&[Technique::Shadows], &[Technique::Shadows, Technique::Glass]])
    };
    let (Some([glazed, bare]), Some([black_glazed, black_bare])) =
        (draw(PAINT)?, draw(Paint { black: true, ..PAINT })?)
    else {
        return too_large(Check::Glass);
    };
    for pixel_ray in &pixel_rays {
        let [Some(glazed), Some(black_glazed), Some(bare), Some(black_bare)] =
            [&glazed, &black_glazed, &bare, &black_bare].map(|picture| pixel_ray.light(picture))
        else {
            continue;
        };
        let got = glazed - black_glazed;
        let right = (bare - black_bare).max(DVec3::ZERO) * panes(pixel_ray).product::<DVec3>();
        finding.count((!is_close(got, right, TOLERANCE, glazed)).then(|| {
            let (place, panes) = (setup.place(pixel_ray), panes(pixel_ray).count());
            format!("{place} has {got:.3} of light through {panes} panes, not {right:.3}")
        }));
    }
    Ok(finding)
}

/// The share of light that each pane on the ray lets through, as docs/verify.md gives it.
fn panes(pixel_ray: &PixelRay) -> impl Iterator<Item = DVec3> {
    let surface_blocks = pixel_ray.liquid().map_or(f64::INFINITY, |liquid| liquid.distance_blocks);
    pixel_ray.crossings.iter().filter(|pass| pass.class == Some(Class::Glass)).map(move |pane| {
        // A pane's tint weakens with the depth of liquid in front of it.
        let strength = 0.75 * transmittance((pane.distance_blocks - surface_blocks).max(0.0)).y;
        DVec3::ONE.lerp(linear(GLASS), strength) * (1.0 - 0.3 * strength)
    })
}
