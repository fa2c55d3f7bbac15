//! Looks for holes in the ground, at every level of detail and in the seams between levels.
//!
//! If a point is opaque at every level that may be drawn there, it lies inside the drawn ground
//! whichever level the streamer chose. A ray that reaches such a point before the picture's depth
//! has gone through a hole.

use farfield_engine::{Camera, Error};
use farfield_storage::{BlockPos, Chunk, Class, Fill, NodeKey, VoxelSource};
use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::verifier::{RAY_STEPS, pixels, rays_around};
use crate::{Check, Finding, Verifier};

/// The length of each step along a ray, as a share of the distance so far.
const STEP: f64 = 1.0 / 48.0;

pub(crate) fn check(verifier: &Verifier) -> Result<Finding, Error> {
    let (start, settings) = (verifier.camera, &verifier.settings);
    let mut engine = verifier.engine(settings.clone(), &[], &start)?;
    let mut ground = Ground { source: &*verifier.source, chunks: FxHashMap::default() };
    let mut finding = Finding::new(Check::Holes);
    // From inside the ground, every ray leaves through the back of a face.
    if ground.is_solid(start.eye, 0) {
        return Ok(finding.or_skipped("the eye is inside a block"));
    }
    let behind = DVec3::new(-start.forward.x, start.forward.y - 0.4, -start.forward.z);
    for camera in [start, Camera { forward: behind.normalize_or(-DVec3::Y), ..start }] {
        let (picture, stats) = engine.picture(&camera)?;
        let widest = stats.residency.widest_cell_pixels / camera.focal_pixels(picture.size);
        for (pixel, &depth) in pixels(picture.size).zip(&picture.distances) {
            let end = (0.999 * f64::from(depth) - 0.01).min(0.9 * settings.distance_blocks);
            let (ray, length) = camera.ray(picture.size, pixel).normalize_and_length();
            let near = Camera::NEAR_BLOCKS * length;
            let steps = std::iter::successors(Some(near.max(0.5)), |at: &f64| {
                Some(at + (at * STEP).max(0.5))
            });
            let hole = steps.take_while(|at| *at < end).find(|&at| {
                let coarsest =
                    ((at * widest * 1.001).max(1.0).log2() as u8).min(NodeKey::MAX_LEVEL);
                let mut is_solid = |ray: DVec3| ground.is_solid(camera.eye + ray * at, coarsest);
                is_solid(ray) && rays_around(&camera, picture.size, pixel, RAY_STEPS).all(is_solid)
            });
            // Where the near plane cuts into the ground, the picture correctly starts inside it.
            let starts_inside = |ray: DVec3| {
                ground
                    .is_solid(camera.eye + ray * (Camera::NEAR_BLOCKS / ray.dot(camera.forward)), 0)
            };
            if hole.is_some()
                && rays_around(&camera, picture.size, pixel, RAY_STEPS).any(starts_inside)
            {
                continue;
            }
            if depth.is_finite() || hole.is_some() {
                finding.count(hole.map(|at| {
                    let (forward, inside) = (camera.forward, camera.eye + ray * at);
                    format!("pixel {pixel:?}, looking along {forward:.2}, sees past {inside:.1}")
                }));
            }
        }
    }
    Ok(finding)
}

struct Ground<'a> {
    source: &'a dyn VoxelSource,
    /// Each visited node's chunk, or for a uniform node, whether it is opaque.
    chunks: FxHashMap<NodeKey, Result<Chunk, bool>>,
}

impl Ground<'_> {
    /// Whether a point is opaque at every level up to `coarsest`.
    fn is_solid(&mut self, point: DVec3, coarsest: u8) -> bool {
        (0..=coarsest).rev().all(|level| {
            let (key, cell) = BlockPos::containing(point).locate(level);
            let chunk = self.chunks.entry(key).or_insert_with(|| match self.source.fill(key) {
                Fill::Mixed => Ok(self.source.node(key).chunk),
                fill => Err(fill == Fill::Solid),
            });
            chunk
                .as_ref()
                .map_or_else(|solid| *solid, |chunk| chunk.class(cell) == Some(Class::Opaque))
        })
    }
}
