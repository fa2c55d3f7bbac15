//! What lies behind glass. A block's light is the picture less the same with black blocks. It must
//! be that light with no glass drawn, tinted once for each pane that the ray enters.

use farfield_engine::{Error, RayCaster, Technique};
use farfield_storage::Class;
use glam::DVec3;

use crate::paint::{GLASS, Paint};
use crate::shaded::{ShadedCheck, Sight, Stage, is_close, linear, too_large};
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

fn compare(stage: &Stage<'_>) -> Result<Finding, Error> {
    let stage = stage.by_day();
    let sights = stage.sights(&mut RayCaster::new(&**stage.source));
    let mut finding = Finding::new(Check::Glass);
    if sights.iter().all(|sight| panes(sight).next().is_none()) {
        return Ok(finding);
    }
    let draw = |paint| {
        stage.pictures(paint, [&[Technique::Shadows], &[Technique::Shadows, Technique::Glass]])
    };
    let (Some([glazed, bare]), Some([black_glazed, black_bare])) =
        (draw(PAINT)?, draw(Paint { black: true, ..PAINT })?)
    else {
        return too_large(Check::Glass);
    };
    for sight in &sights {
        let [Some(glazed), Some(black_glazed), Some(bare), Some(black_bare)] =
            [&glazed, &black_glazed, &bare, &black_bare].map(|picture| sight.light(picture))
        else {
            continue;
        };
        let got = glazed - black_glazed;
        let right = (bare - black_bare).max(DVec3::ZERO) * panes(sight).product::<DVec3>();
        finding.count((!is_close(got, right, TOLERANCE, glazed)).then(|| {
            let (place, panes) = (stage.place(sight), panes(sight).count());
            format!("{place} has {got:.3} of light through {panes} panes, not {right:.3}")
        }));
    }
    Ok(finding)
}

/// The share of light that each pane on the ray lets through, as docs/verify.md gives it.
fn panes(sight: &Sight) -> impl Iterator<Item = DVec3> {
    let surface_blocks = sight.liquid().map_or(f64::INFINITY, |liquid| liquid.distance_blocks);
    sight.passes.iter().filter(|pass| pass.class == Some(Class::Glass)).map(move |pane| {
        // A pane fades with the liquid before it.
        let strength = 0.75 * transmittance((pane.distance_blocks - surface_blocks).max(0.0)).y;
        DVec3::ONE.lerp(linear(GLASS), strength) * (1.0 - 0.3 * strength)
    })
}
