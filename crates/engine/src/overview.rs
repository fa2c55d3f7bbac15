//! The default view of a bounded world: the one that shows it whole and fills most of the picture.

use farfield_storage::{BlockBox, NodeKey, VoxelSource};
use farfield_view::Camera;
use glam::{BVec3, DVec3};

/// The direction from a bounded world to its default camera, before that is fitted to the world.
pub(crate) const OVERVIEW: DVec3 = DVec3::new(0.55, 0.62, 0.75);
/// The other directions that are tried. All see three sides of a cube, in the same light.
const OTHERS: [DVec3; 5] = [
    DVec3::new(0.75, 0.62, 0.55),
    DVec3::new(0.25, 0.9, 0.9),
    DVec3::new(0.9, 0.9, 0.25),
    DVec3::new(0.2, 1.35, 0.9),
    DVec3::new(0.9, 1.35, 0.2),
];
/// A ray that meets the world's top counts this many times as much as one that meets a side, since
/// the sides of most worlds are bare cuts through the ground.
const TOP_WEIGHT: usize = 2;
/// The world is outlined by the first level that has more occupied nodes than this.
const ENOUGH_NODES: usize = 256;
/// The world spans this share of the picture's width or height.
const SPAN: f64 = 0.97;
/// The rays along each side of the picture by which a view's coverage is estimated.
const RAYS: u32 = 20;

/// A camera that has all of the world within `bounds` in its picture. If the far corner would lie in
/// the fog at the edge of the view, the eye moves more directly above the world, and so nearer to
/// that corner.
pub(crate) fn overview(
    source: &dyn VoxelSource,
    bounds: BlockBox,
    size: [u32; 2],
    fov_degrees: f64,
    distance_blocks: f64,
) -> Camera {
    let outline = outline(source, bounds);
    let from = |back: DVec3| {
        let lens = Camera { eye: DVec3::ZERO, forward: -back.normalize(), fov_degrees };
        fitted(lens, size, &outline)
    };
    let scored =
        OTHERS.into_iter().chain([OVERVIEW]).map(|back| (back, hits(from(back), size, &outline)));
    let (best, _) = scored.max_by_key(|(_, hits)| *hits).expect("there are directions");
    let raised =
        (0..=8).map(|step| from(best.lerp(DVec3::new(0.0, 1.0, 0.25), f64::from(step) / 8.0)));
    let reach = |camera: &Camera| {
        let to_corner = (camera.eye - bounds.centre()).abs() + bounds.size().as_dvec3() / 2.0;
        to_corner.length().max(0.8 * distance_blocks)
    };
    raised.min_by(|a, b| reach(a).total_cmp(&reach(b))).expect("there are steps")
}

/// Boxes that together hold every block within `bounds`, each as its lowest and its highest corner.
fn outline(source: &dyn VoxelSource, bounds: BlockBox) -> Vec<[DVec3; 2]> {
    let mut keys = NodeKey::roots().to_vec();
    loop {
        keys.retain(|&key| !key.blocks().intersection(bounds).is_empty() && !source.is_air(key));
        if keys.len() > ENOUGH_NODES || keys.first().is_none_or(|key| key.level == 0) {
            break;
        }
        keys = keys.into_iter().flat_map(NodeKey::children).collect();
    }
    // A coarse node's cells may lack thin things, so only full detail is read.
    let blocks = |key: NodeKey| match key.level {
        0 => source.node(key).chunk.occupancy(key).1.intersection(bounds),
        _ => key.blocks().intersection(bounds),
    };
    let mut boxes = Vec::from_iter(keys.into_iter().map(blocks).filter(|one| !one.is_empty()));
    boxes.extend(boxes.is_empty().then_some(bounds));
    boxes.into_iter().map(|one| [one.min.0.as_dvec3(), one.max.0.as_dvec3()]).collect()
}

/// Moves a camera as close as it can be with all of `outline` in its picture, and centres that.
fn fitted(lens: Camera, size: [u32; 2], outline: &[[DVec3; 2]]) -> Camera {
    // Each side of the frustum is pushed inwards until it touches the outline.
    let touch = |inwards: DVec3| {
        let is_rising: BVec3 = inwards.cmpge(DVec3::ZERO);
        let nearest = outline.iter().map(|&[low, high]| DVec3::select(is_rising, low, high));
        nearest.map(|corner| corner.dot(inwards)).fold(f64::INFINITY, f64::min)
    };
    let [(ahead_x, right), (ahead_y, up)] = lens.half_extents(size).map(|extent| {
        let side = extent / (SPAN * extent.length_squared());
        let [one, other] = [side, -side].map(|side| touch(lens.forward + side));
        ((one + other) / 2.0, SPAN * extent * (one - other) / 2.0)
    });
    let ahead = ahead_x.min(ahead_y).min(touch(lens.forward) - 2.0 * Camera::NEAR_BLOCKS);
    Camera { eye: ahead * lens.forward + right + up, ..lens }
}

/// The weighted count of the rays of a grid that meet the outline.
fn hits(camera: Camera, size: [u32; 2], outline: &[[DVec3; 2]]) -> usize {
    let [right, up] = camera.half_extents(size);
    let across = |n: u32| f64::from(2 * n + 1) / f64::from(RAYS) - 1.0;
    let weight = |n: u32| {
        let per_block = (camera.forward + across(n % RAYS) * right + across(n / RAYS) * up).recip();
        let entries = outline.iter().filter_map(|corners| {
            let [a, b] = corners.map(|corner| (corner - camera.eye) * per_block);
            Some(a.min(b)).filter(|entry| entry.max_element() < a.max(b).min_element())
        });
        let first = entries.min_by(|a, b| a.max_element().total_cmp(&b.max_element()))?;
        Some(if first.y == first.max_element() { TOP_WEIGHT } else { 1 })
    };
    (0..RAYS * RAYS).filter_map(weight).sum()
}
