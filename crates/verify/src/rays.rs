//! The depths of a full-detail picture against the CPU's ray cast.

use farfield_engine::{Camera, Error, Hit, RayCaster};
use farfield_shaders::constants::{GROWTH_DIVISOR, MAX_GROWTH_SLANT};
use farfield_storage::Class;

use crate::verifier::{NO_FULL_DETAIL, pixels, rays_around};
use crate::{Check, Finding, Verifier, close_up};

/// Full detail is affordable to here, on any device.
const DISTANCE_BLOCKS: f64 = 256.0;
/// The eye moves up to within this of what it looks at.
const STAND_OFF_BLOCKS: f64 = 96.0;
/// A sliver of a block that lies between a pixel's rays can still cover its centre.
const ERRORS_PER_10_000: u64 = 1;

pub(crate) fn check(verifier: &Verifier) -> Result<Finding, Error> {
    let (source, mut settings) = (&*verifier.source, verifier.settings.clone());
    let mut caster = RayCaster::new(source);
    let camera = close_up::of_solids(verifier, STAND_OFF_BLOCKS);
    (settings.lod_pixels, settings.distance_blocks) = (0.0, DISTANCE_BLOCKS);
    let size = settings.size;
    let (picture, stats) = verifier.engine(settings, &[], &camera)?.picture(&camera)?;
    if stats.residency.lod_pixels_achieved > 0.0 {
        return Ok(Finding::skipped(Check::RayCast, NO_FULL_DETAIL));
    }

    // Beyond this, the picture may have left a node out for its distance.
    let reach = 0.9 * DISTANCE_BLOCKS;
    let mut finding = Finding::new(Check::RayCast);
    for (pixel, &got) in pixels(size).zip(&picture.distances) {
        let got = f64::from(got).min(reach);
        let mut cast = |ray| caster.cast(camera.eye, ray, reach);
        let distance = |hit: &Option<Hit>| hit.map_or(reach, |hit| hit.distance_blocks);
        let slack = 1e-3 * (1.0 + got);
        let centre = cast(camera.ray(size, pixel));
        if (distance(&centre) - got).abs() <= slack {
            if centre.is_some() {
                finding.count(None);
            }
            continue;
        }
        let hits = Vec::from_iter(rays_around(&camera, size, pixel).map(cast));
        // The near plane cuts away what touches it, so such a pixel may show anything.
        let near = 2.0 * Camera::NEAR_BLOCKS * camera.ray(size, pixel).length();
        if hits.iter().any(|hit| distance(hit) < near) {
            continue;
        }
        let nearest = hits.iter().map(distance).fold(reach, f64::min);
        let farthest = hits.iter().map(distance).fold(0.0, f64::max);
        // Leaves have holes that the rays know nothing of.
        let may_show_more = hits
            .iter()
            .flatten()
            .any(|hit| source.materials().class(hit.material, 0) == Some(Class::Cutout));
        // A face that is seen nearly edge on grows a long way towards the eye.
        let slant = camera.ray(size, pixel).normalize().abs().min_element().recip();
        let growth_pixels = slant.min(MAX_GROWTH_SLANT.into()) / f64::from(GROWTH_DIVISOR);
        let growth = growth_pixels * got / camera.focal_pixels(size);
        let agrees = got >= nearest - slack - growth && (got <= farthest + slack || may_show_more);
        finding.count((!agrees).then(|| {
            let (eye, right) = (camera.eye, distance(&centre));
            format!("pixel {pixel:?} from {eye:.1} is at {got:.3}, and its ray ends at {right:.3}")
        }));
    }
    finding.allowed = finding.compared * ERRORS_PER_10_000 / 10_000;
    Ok(finding)
}
