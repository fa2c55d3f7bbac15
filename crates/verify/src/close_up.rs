//! Moves the camera for the checks that need open air, or need full detail, which is affordable
//! only near the eye.

use farfield_engine::Camera;
use farfield_storage::Class;
use farfield_view::RayCaster;
use glam::DVec3;

use crate::Verifier;
use crate::verifier::pixels;

/// The verifier's camera, moved to within `stand_off_blocks` of the nearest solid that it sees.
pub(crate) fn of_solids(verifier: &Verifier, stand_off_blocks: f64) -> Camera {
    let mut caster = RayCaster::new(&*verifier.source);
    let camera = risen(verifier.camera, &mut caster, |class| class == Class::Opaque);
    let ends = probes(verifier).filter_map(|ray| {
        Some((caster.cast(camera.eye, ray, reach_blocks(verifier))?.distance_blocks, ray))
    });
    match ends.min_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((blocks, ray)) if blocks > stand_off_blocks => {
            Camera { eye: camera.eye + ray * (blocks - stand_off_blocks), forward: ray, ..camera }
        }
        _ => camera,
    }
}

/// A camera in the air that faces the nearest visible block of a `wanted` class, from at most
/// `stand_off_blocks` away, and not at a grazing angle.
pub(crate) fn of_class(
    verifier: &Verifier,
    wanted: &[Class],
    stand_off_blocks: f64,
) -> Option<Camera> {
    if !verifier.source.materials().iter().any(|(_, material)| wanted.contains(&material.class)) {
        return None;
    }
    let mut caster = RayCaster::new(&*verifier.source);
    let camera = risen(verifier.camera, &mut caster, |_| true);
    let ends = probes(verifier).filter_map(|ray| {
        let (class, crossing) = caster
            .crossings(camera.eye, ray, reach_blocks(verifier))
            .filter_map(|crossing| Some((crossing.class?, crossing)))
            .find(|(class, _)| wanted.contains(class) || *class == Class::Opaque)?;
        wanted.contains(&class).then_some((crossing, ray))
    });
    let (end, ray) = ends.min_by(|a, b| a.0.distance_blocks.total_cmp(&b.0.distance_blocks))?;

    let target = camera.eye + ray * (end.distance_blocks - 1e-3);
    let back = (0.7 * end.facing.normal().as_dvec3() - ray).normalize();
    let obstacle = caster.crossings(target, back, stand_off_blocks).find(|to| to.class.is_some());
    let blocks = obstacle.map_or(stand_off_blocks, |obstacle| 0.8 * obstacle.distance_blocks);
    let close = Camera { eye: target + back * blocks, forward: -back, ..camera };
    Some(risen(close, &mut caster, |_| true))
}

/// The verifier's camera, raised until neither its eye nor its near plane is in an opaque block.
/// `None` if the rock goes on too far.
pub(crate) fn out_of_rock(verifier: &Verifier, size: [u32; 2]) -> Option<Camera> {
    let (camera, mut caster) = (verifier.camera, RayCaster::new(&*verifier.source));
    let corners = pixels([2, 2]).map(|[x, y]| [x * (size[0] - 1), y * (size[1] - 1)]);
    let corners = corners.map(|pixel| Camera::NEAR_BLOCKS * camera.ray(size, pixel));
    let offsets = Vec::from_iter(corners.chain([DVec3::ZERO]));
    let is_clear = |eye: &DVec3| {
        offsets.iter().all(|offset| caster.class_at(eye + offset) != Some(Class::Opaque))
    };
    let eye = rising(camera.eye).find(is_clear)?;
    Some(Camera { eye, ..camera })
}

/// Positions from `eye` upwards, at which to look for open air.
fn rising(eye: DVec3) -> impl Iterator<Item = DVec3> {
    (0..=1024).map(move |step| eye + 8.0 * f64::from(step) * DVec3::Y)
}

/// Raises the camera until it is out of any block for whose class `buries` is true.
fn risen(camera: Camera, caster: &mut RayCaster<'_>, buries: fn(Class) -> bool) -> Camera {
    let eye = rising(camera.eye).find(|&eye| !caster.class_at(eye).is_some_and(buries));
    Camera { eye: eye.unwrap_or(camera.eye), ..camera }
}

/// Unit rays through a coarse grid of pixels. An endless world gets fewer, because its rays cost
/// more.
fn probes(verifier: &Verifier) -> impl Iterator<Item = DVec3> {
    let (camera, [width, height]) = (verifier.camera, verifier.settings.size);
    let rows = if verifier.source.bounds().is_some() { 45 } else { 9 };
    let size = [(rows * width / height).min(4 * rows) | 1, rows];
    pixels(size).map(move |pixel| camera.ray(size, pixel).normalize())
}

fn reach_blocks(verifier: &Verifier) -> f64 {
    let most = if verifier.source.bounds().is_some() { 1e7 } else { 4096.0 };
    verifier.settings.distance_blocks.min(most)
}
