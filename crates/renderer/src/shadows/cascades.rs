//! The placement of the shadow cascades.
//!
//! Each cascade serves the part of the view within some distance of the eye, its reach. The
//! cascades are stable: their size depends only on the field of view, and their texels are fixed in
//! the world, so shadows do not shimmer as the camera moves. Nothing here depends on earlier
//! frames.

use farfield_shaders::constants::{
    CASCADE_RATIO, FIRST_CASCADE_BLOCKS, MAX_CASCADES, SHADOW_TILES,
};
use farfield_shaders::shared::Cascade;
use farfield_view::Camera;
use glam::{DMat3, DVec3};

/// A cascade's depths are measured from an anchor, which lies on a grid of this many reaches. A
/// wider grid would invalidate the cascade less often, but resolve depth less well.
const ANCHOR_REACHES: f64 = 3.0;
/// The distance from a cascade's anchor to the farthest point that it serves, in reaches, with a
/// margin.
const DEPTH_REACHES: f64 = 0.87 * ANCHOR_REACHES + 1.1;

/// The cascades of one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cascades {
    pub(crate) count: u32,
    /// The width and height of each cascade.
    pub(crate) texels: u32,
    /// The axes of light space: the map's two axes, and the direction to the sun.
    pub(crate) axes: DMat3,
    pub(crate) each: [Cascade; MAX_CASCADES as usize],
}

fn reach_blocks(cascade: u32) -> f64 {
    f64::from(FIRST_CASCADE_BLOCKS * CASCADE_RATIO.pow(cascade))
}

/// The side of a cascade whose texels are about as wide as the pixels of a frame of `size`.
pub(crate) fn map_texels(size: [u32; 2]) -> u32 {
    (size[0].max(size[1]) * 4 / 5).next_multiple_of(256).clamp(1024, 2048)
}

impl Cascades {
    /// Enough cascades of `texels` a side to reach `shadow_blocks`, for a picture of `size`.
    pub(crate) fn fit(
        camera: &Camera,
        size: [u32; 2],
        texels: u32,
        sun: DVec3,
        shadow_blocks: f64,
    ) -> Self {
        let sun = sun.normalize_or(DVec3::Y);
        let (x, y) = sun.any_orthonormal_pair();
        let axes = DMat3::from_cols(x, y, sun);
        let count = (0..MAX_CASCADES)
            .find(|&n| reach_blocks(n) >= shadow_blocks)
            .map_or(MAX_CASCADES, |n| n + 1);

        // The bounding sphere of a cone through the picture's corners, with a spherical cap of
        // radius 1.
        let [right, up] = camera.half_extents(size);
        let cosine = (1.0 + (right + up).length_squared()).sqrt().recip();
        let ahead = cosine.min(0.5 / cosine);
        let radius = (1.0 + ahead * ahead - 2.0 * ahead * cosine).sqrt();
        // The margin holds half a tile and the filter. Rounding keeps the size constant as the
        // camera turns.
        let width = 2.0 * (radius * 1.03 * 64.0).ceil() / 64.0;
        let (side, tiles) = (f64::from(texels), f64::from(SHADOW_TILES));
        let each = std::array::from_fn(|n| {
            let reach = reach_blocks(n as u32);
            let (texel_blocks, depth_blocks) = (width * reach / side, 2.0 * DEPTH_REACHES * reach);
            let anchor = (camera.eye / (ANCHOR_REACHES * reach)).round() * (ANCHOR_REACHES * reach);
            let along = |vector: DVec3| {
                axes.transpose() * vector / DVec3::new(texel_blocks, texel_blocks, depth_blocks)
            };
            let anchor_place = along(anchor).truncate().map(|texel| texel.rem_euclid(side));
            let eye_place = anchor_place.extend(0.5) + along(camera.eye - anchor);
            let centre = (eye_place + along(camera.forward * ahead * reach)).truncate();
            Cascade {
                eye_place: eye_place.as_vec3().into(),
                texel_blocks: texel_blocks as f32,
                anchor: anchor.as_i64vec3().as_ivec3().into(),
                depth_blocks: depth_blocks as f32,
                anchor_place: anchor_place.as_vec2().into(),
                window: ((centre / side - 0.5) * tiles).round().as_ivec2().into(),
            }
        });
        Self { count, texels, axes, each }
    }

    /// A bit for each cascade whose mapping of the world to texels differs from that in `before`.
    pub(crate) fn moved_since(&self, before: &Self) -> u32 {
        let grid = |of: &Self, n: usize| {
            let Cascade { texel_blocks, anchor, anchor_place, .. } = of.each[n];
            (of.count, of.texels, of.axes, texel_blocks, anchor, anchor_place)
        };
        (0..self.each.len()).map(|n| u32::from(grid(self, n) != grid(before, n)) << n).sum()
    }
}

#[cfg(test)]
mod tests {
    use glam::{IVec2, Vec3};

    use super::*;

    #[test]
    fn cascades_hold_their_part_of_the_picture_and_their_texels_stay_in_place() {
        let (size, sun, point) =
            ([1920, 1080], DVec3::new(0.3, 0.5, -0.7), DVec3::new(1e9, 3.0, -1e9));
        for fov in [10.0, 70.0, 140.0] {
            let phases = [0.0, 0.37, 5.1, 900.7].map(|t: f64| {
                let camera = Camera::look_at(
                    point + DVec3::new(t, t / 3.0, -t),
                    point + 9.0 * DVec3::Z,
                    fov,
                )
                .unwrap();
                let cascades = Cascades::fit(&camera, size, map_texels(size), sun, 1000.0);
                assert_eq!(cascades.count, 5);
                let Cascade { eye_place, texel_blocks, depth_blocks, window, .. } =
                    cascades.each[2];
                let scale = Vec3::new(texel_blocks, texel_blocks, depth_blocks).as_dvec3();
                let place = |position: DVec3| {
                    Vec3::from(eye_place).as_dvec3() + cascades.axes.transpose() * position / scale
                };
                let first =
                    IVec2::from(window).as_dvec2() * f64::from(cascades.texels / SHADOW_TILES);
                let rays = [[0, 0], [1919, 1079], [960, 540], [0, 1079]]
                    .map(|pixel| camera.ray(size, pixel));
                for position in rays
                    .map(|ray| ray.normalize() * reach_blocks(2))
                    .into_iter()
                    .chain([DVec3::ZERO])
                {
                    let within = (place(position).truncate() - first) / f64::from(cascades.texels);
                    assert!((within.extend(place(position).z) - 0.5).abs().max_element() < 0.4975);
                }
                place(point - camera.eye).truncate().fract_gl()
            });
            assert!(phases.iter().all(|phase| phase.abs_diff_eq(phases[0], 1e-3)), "{phases:?}");
        }
    }
}
