//! The depths of a full-detail picture against the CPU's ray cast.

use farfield_engine::{Camera, Error};
use farfield_shaders::constants::{GROWTH_DIVISOR, MAX_GROWTH_SLANT};
use farfield_storage::Class;
use farfield_view::{Hit, RayCaster};

use crate::verifier::{NO_FULL_DETAIL, RAY_STEPS, pixels, rays_around};
use crate::{Check, Finding, Verifier, close_up};

/// The view distance of the check. Any device can afford full detail this far.
const DISTANCE_BLOCKS: f64 = 256.0;
/// The eye is moved to within this distance of the nearest visible solid.
const STAND_OFF_BLOCKS: f64 = 96.0;
/// A sliver of a block that lies between a pixel's rays can still cover its centre.
const ERRORS_PER_10_000: u64 = 1;
/// The rays to each side of a pixel's centre in a second try, which finds most slivers.
const FINE_STEPS: u32 = 32;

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

    // Beyond this distance, a node may be out of range and missing from the picture.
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
        // Quads are enlarged to close cracks. At a grazing angle, that moves their depth towards
        // the eye.
        let slant = camera.ray(size, pixel).normalize().abs().min_element().recip();
        let growth_pixels = slant.min(MAX_GROWTH_SLANT.into()) / f64::from(GROWTH_DIVISOR);
        let growth = growth_pixels * got / camera.focal_pixels(size);
        // The near plane clips a block that touches it, so such a pixel may show anything.
        let near = 2.0 * Camera::NEAR_BLOCKS * camera.ray(size, pixel).length();
        let mut hits_around =
            |steps| Vec::from_iter(rays_around(&camera, size, pixel, steps).map(&mut cast));
        let hits = hits_around(RAY_STEPS);
        if hits.iter().any(|hit| distance(hit) < near) {
            continue;
        }
        let explain = |hits: &[Option<Hit>]| {
            let nearest = hits.iter().map(distance).fold(reach, f64::min);
            let farthest = hits.iter().map(distance).fold(0.0, f64::max);
            // Cut-out textures have holes that the ray cast does not model.
            let is_cutout =
                |hit: &Hit| source.materials().class(hit.material, 0) == Some(Class::Cutout);
            let may_show_more = hits.iter().flatten().any(is_cutout);
            got >= nearest - slack - growth && (got <= farthest + slack || may_show_more)
        };
        let may_pass =
            finding.mismatches <= u64::from(size[0] * size[1]) * ERRORS_PER_10_000 / 10_000;
        let agrees = explain(&hits) || may_pass && explain(&hits_around(FINE_STEPS));
        finding.count((!agrees).then(|| {
            let (eye, right) = (camera.eye, distance(&centre));
            format!("pixel {pixel:?} from {eye:.1} is at {got:.3}, and its ray ends at {right:.3}")
        }));
    }
    finding.allowed = finding.compared * ERRORS_PER_10_000 / 10_000;
    Ok(finding)
}
