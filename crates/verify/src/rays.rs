//! The depths of a full-detail picture against the CPU's ray cast.

use farfield_engine::{Camera, Error, Hit, RayCaster};
use farfield_storage::{BlockPos, Class};

use crate::verifier::{pixels, rays_around};
use crate::{Check, Finding, Verifier};

/// Full detail is affordable to here, on any device.
const DISTANCE_BLOCKS: f64 = 256.0;
/// The eye moves up to within this of what it looks at.
const STAND_OFF_BLOCKS: f64 = 96.0;
/// How far the renderer grows a quad on screen, and the most that slant multiplies that in space.
const GROWTH_PIXELS: f64 = 1.0 / 192.0;
const GROWTH_LIMIT: f64 = 512.0;
/// A sliver of a block that lies between a pixel's rays can still cover its centre.
const ERRORS_PER_10_000: u64 = 1;

pub(crate) fn check(verifier: &Verifier) -> Result<Finding, Error> {
    let (source, mut settings) = (&*verifier.source, verifier.settings.clone());
    let mut caster = RayCaster::new(source);
    let camera = close_up(verifier, &mut caster);
    (settings.lod_pixels, settings.distance_blocks) = (0.0, DISTANCE_BLOCKS);
    let size = settings.size;
    let (picture, stats) = verifier.engine(settings, &[], &camera)?.picture(&camera)?;
    if stats.residency.lod_pixels_achieved > 0.0 {
        let why = "the ray-cast check needs full detail, which does not fit: raise --memory-budget";
        return Err(Error::Usage(why.into()));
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
        let nearest = hits.iter().map(distance).fold(reach, f64::min);
        let farthest = hits.iter().map(distance).fold(0.0, f64::max);
        // Leaves have holes that the rays know nothing of, and the near plane cuts what touches it.
        let may_show_more = hits.iter().flatten().any(|hit| {
            source.materials().class(hit.material, 0) == Some(Class::Cutout)
                || hit.distance_blocks < 4.0 * Camera::NEAR_BLOCKS
        });
        // A face that is seen nearly edge on grows a long way towards the eye.
        let slant = camera.ray(size, pixel).normalize().abs().min_element().recip();
        let growth = GROWTH_PIXELS * slant.min(GROWTH_LIMIT) * got / camera.focal_pixels(size);
        let agrees = got >= nearest - slack - growth && (got <= farthest + slack || may_show_more);
        finding.count((!agrees).then(|| {
            let (eye, right) = (camera.eye, distance(&centre));
            format!("pixel {pixel:?} from {eye:.1} is at {got:.3}, and its ray ends at {right:.3}")
        }));
    }
    finding.allowed = finding.compared * ERRORS_PER_10_000 / 10_000;
    Ok(finding)
}

/// The verifier's camera, moved along the ray of a sample of its pixels that ends soonest. From
/// inside a block it rises into the open first.
fn close_up(verifier: &Verifier, caster: &mut RayCaster<'_>) -> Camera {
    let (mut camera, settings) = (verifier.camera, &verifier.settings);
    let is_buried = |camera: &Camera| {
        let (key, cell) = BlockPos::containing(camera.eye).locate(0);
        verifier.source.node(key).chunk.class(cell) == Some(Class::Opaque)
    };
    for _ in 0..1024 {
        if !is_buried(&camera) {
            break;
        }
        camera.eye.y += 8.0;
    }
    let reach =
        settings.distance_blocks.min(if verifier.source.bounds().is_some() { 1e7 } else { 4096.0 });
    let coarse = [9 * settings.size[0] / settings.size[1] + 1, 9];
    let rays = pixels(coarse).map(|pixel| camera.ray(coarse, pixel).normalize());
    let ends =
        rays.filter_map(|ray| Some((caster.cast(camera.eye, ray, reach)?.distance_blocks, ray)));
    match ends.min_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((blocks, ray)) if blocks > STAND_OFF_BLOCKS => {
            Camera { eye: camera.eye + ray * (blocks - STAND_OFF_BLOCKS), forward: ray, ..camera }
        }
        _ => camera,
    }
}
